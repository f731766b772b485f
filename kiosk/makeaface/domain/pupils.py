"""Picture codes, such as "blue fox", and the pupils who hold them."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

COLORS = ("blue", "red", "green", "yellow", "purple", "orange")
ANIMALS = (
    "fox", "cat", "dog", "owl", "bear", "frog", "fish", "pig", "rabbit", "lion", "panda", "penguin",
)  # fmt: skip
# In order of issue. No animal repeats in the first twelve, so no two differ by color alone.
PICTURE_CODES = tuple(
    f"{COLORS[(index + color_offset) % len(COLORS)]} {animal}"
    for color_offset in range(len(COLORS))
    for index, animal in enumerate(ANIMALS)
)
_ID_PREFIX_LENGTH = 4


@dataclass(frozen=True)
class Pupil:
    id: str  # Random: a reissued code, or the same code on another kiosk, is another pupil.
    code: str  # One of PICTURE_CODES.


@dataclass(frozen=True)
class PupilProfile:
    """What a pupil keeps between visits. It does not depend on their rounds, which expire."""

    avatar: str | None = None  # A key of AVATARS; None until the pupil has chosen.
    map_position: int = 0  # The index of the next story on the map.
    sticker_count: int = 0  # One for each round played.


def build_pupil_labels(pupils: Iterable[Pupil]) -> dict[str, str]:
    """Map each pupil id to its code, followed by an id prefix if several pupils share the code."""
    ids_by_code = defaultdict[str, list[str]](list)
    for pupil in pupils:
        ids_by_code[pupil.code].append(pupil.id)
    labels: dict[str, str] = {}
    for code, pupil_ids in ids_by_code.items():
        prefixes = {pupil_id[:_ID_PREFIX_LENGTH] for pupil_id in pupil_ids}
        length = _ID_PREFIX_LENGTH if len(prefixes) == len(pupil_ids) else None
        for pupil_id in pupil_ids:
            labels[pupil_id] = f"{code} {pupil_id[:length]}" if len(pupil_ids) > 1 else code
    return labels
