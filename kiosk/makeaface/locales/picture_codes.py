"""Picture codes as people read and type them, in every language."""

from collections.abc import Iterable
from functools import cache

from makeaface.domain.pupils import ANIMALS, COLORS, PICTURE_CODES, Pupil, build_pupil_labels
from makeaface.errors import KioskError
from makeaface.locales import LANGUAGES, load_language_info
from makeaface.locales.words import split_words


def translate_picture_code(code: str, language: str) -> str:
    color, animal = code.split()
    genders = load_language_info(language).picture_codes
    words = next(words for words in genders if animal in words["animals"])
    return words["format"].format(color=words["colors"][color], animal=words["animals"][animal])


def format_picture_code(code: str, language: str) -> str:
    """Return the translated `code` with a capital initial, as the screen displays it."""
    text = translate_picture_code(code, language)
    return text[0].upper() + text[1:]


def translate_pupil_label(label: str, language: str) -> str:
    """Translate the picture code in a value of `build_pupil_labels`."""
    color, animal, *id_prefix = label.split()
    return " ".join([translate_picture_code(f"{color} {animal}", language), *id_prefix])


def parse_picture_code(text: str) -> tuple[str, str]:
    """Return the picture code at the start of `text`, and the normalized remainder.

    Case, accents, separators, word order and language are ignored.
    """
    normalized_text = _normalize_text(text)
    codes_by_spelling = _list_spellings()
    for spelling in sorted(codes_by_spelling, key=len, reverse=True):
        if normalized_text.startswith(spelling):
            return codes_by_spelling[spelling], normalized_text.removeprefix(spelling)
    raise KioskError(
        f"{text[:60]!r} is not a picture code. A code is a colour ({', '.join(COLORS)}) "
        f"and an animal ({', '.join(ANIMALS)})."
    )


def find_pupil(pupils: Iterable[Pupil], text: str) -> Pupil:
    """Return the pupil whose code, label or id is `text`; raise KioskError unless it is unique."""
    pupils_by_id = {pupil.id: pupil for pupil in pupils}
    if pupil := pupils_by_id.get(text.strip().lower()):
        return pupil
    code, id_prefix = parse_picture_code(text)
    matches = [
        pupil
        for pupil in pupils_by_id.values()
        if pupil.code == code and pupil.id.startswith(id_prefix)
    ]
    if not matches:
        label = f"{code} {id_prefix}".strip()
        raise KioskError(f"no pupil has the code {label!r}: see `makeaface pupils list`")
    if len(matches) > 1:
        choices = " or ".join(repr(label) for label in build_pupil_labels(matches).values())
        raise KioskError(
            f"{code!r} is ambiguous: {len(matches)} pupils hold that code. Specify {choices}; "
            "`makeaface pupils list` shows the kiosk of each"
        )
    return matches[0]


@cache
def _list_spellings() -> dict[str, str]:
    """Map each normalized spelling to its code. Languages and genders may be mixed."""
    names: dict[str, set[str]] = {name: set() for name in (*COLORS, *ANIMALS)}
    for language in LANGUAGES:
        for words in load_language_info(language).picture_codes:
            for name, word in (words["colors"] | words["animals"]).items():
                names[name].add(_normalize_text(word))
    return {
        spelling: code
        for code in PICTURE_CODES
        for color, animal in [code.split()]
        for color_name in names[color]
        for animal_name in names[animal]
        for spelling in (color_name + animal_name, animal_name + color_name)
    }


def _normalize_text(text: str) -> str:
    return "".join(split_words(text))
