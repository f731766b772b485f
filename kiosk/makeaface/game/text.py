"""Translatable text as a value, so that pages need no translator."""

from dataclasses import dataclass


@dataclass(frozen=True, init=False)
class Text:
    """A translation key and the values of its placeholders.

    A value may be a nested `Text`, a date, a pupil, a float, a tuple (joined with commas), or
    any other object, which is displayed verbatim.
    """

    key: str
    values: tuple[tuple[str, object], ...]

    def __init__(self, key: str, /, **values: object) -> None:
        object.__setattr__(self, "key", key)
        object.__setattr__(self, "values", tuple(values.items()))


def create_verbatim_text(value: object) -> Text:
    return Text("menu.verbatim", value=value)
