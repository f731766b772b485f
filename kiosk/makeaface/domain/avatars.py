"""Avatar names, voices and colors. Hair and clothes are in `art/assets/children/NAME.svg`."""

from dataclasses import dataclass
from typing import Literal

Color = tuple[int, int, int]  # Red, green and blue, each from 0 to 255.


@dataclass(frozen=True)
class Avatar:
    """A drawn child. `name` is stored with each attempt; `voice` prefixes its prompt keys."""

    name: str
    voice: Literal["girl", "boy"]
    skin_color: Color
    lip_color: Color
    brow_color: Color
    eye_color: Color


AVATARS = {
    avatar.name: avatar
    for avatar in (
        Avatar("mia", "girl", (247, 205, 176), (222, 128, 120), (122, 58, 30), (74, 128, 84)),
        Avatar("leo", "boy", (156, 102, 68), (138, 74, 62), (30, 20, 18), (84, 48, 26)),
        Avatar("zara", "girl", (200, 143, 101), (176, 94, 84), (40, 26, 26), (104, 60, 30)),
        Avatar("kai", "boy", (240, 197, 155), (212, 130, 112), (40, 34, 40), (88, 56, 36)),
    )
}
SYNTHETIC_PUPIL_AVATAR = Avatar(
    "sam", "boy", (236, 188, 156), (204, 122, 112), (74, 48, 32), (72, 108, 144)
)
