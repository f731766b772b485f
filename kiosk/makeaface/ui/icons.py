"""Line icons on a 24x24 grid. Each Button and each unseen FaceStatus has one under its value."""

import pygame

from makeaface.art.cache import cache_result
from makeaface.art.raster import rasterize_svg
from makeaface.ui.palette import AMBER, GOLD

_HEAD = "M8 9a4 4.5 0 1 0 8 0a4 4.5 0 1 0-8 0M5.5 21a6.5 5.5 0 0 1 13 0"
_STAR = "M12 2.6l2.9 5.9 6.5.95-4.7 4.6 1.1 6.45L12 17.45 6.2 20.5l1.1-6.45L2.6 9.45l6.5-.95z"
_CAMERA = "M3 9a2 2 0 0 1 2-2h2l2-2.5h6L17 7h2a2 2 0 0 1 2 2v8a2 2 0 0 1-2 2H5a2 2 0 0 1-2-2z"
_LENS = "M8.8 12.7a3.2 3.2 0 1 0 6.4 0a3.2 3.2 0 1 0-6.4 0"
_RING = "M3 12a9 9 0 1 0 18 0a9 9 0 1 0-18 0"
_FRAME = (
    "M2 7V4a2 2 0 0 1 2-2h3M17 2h3a2 2 0 0 1 2 2v3M22 17v3a2 2 0 0 1-2 2h-3M7 22H4a2 2 0 0 1-2-2v-3"
)
_LOCK_BODY = "M5 13a2 2 0 0 1 2-2h10a2 2 0 0 1 2 2v6a2 2 0 0 1-2 2H7a2 2 0 0 1-2-2z"
_SMALL_HEAD = "M9.2 9.5a2.8 3.2 0 1 0 5.6 0a2.8 3.2 0 1 0-5.6 0M7.5 18.5a4.5 3.5 0 0 1 9 0"
_OUTLINE_PATHS = {
    "request": "M4 7a3 3 0 0 1 3-3h10a3 3 0 0 1 3 3v7a3 3 0 0 1-3 3h-6l-4 4v-4a3 3 0 0 1-3-3z"
    "M9.5 8.5v.1M14.5 8.5v.1M9 12q3 2.6 6 0",
    "imitate": "M3.5 8.5a3 3.3 0 1 0 6 0a3 3.3 0 1 0-6 0M2.5 19a4 4 0 0 1 8 0"
    "M14.5 8.5a3 3.3 0 1 0 6 0a3 3.3 0 1 0-6 0M13.5 19a4 4 0 0 1 8 0",
    "next": "M4 12h16M13 5l7 7-7 7",
    "ok": "M4.5 12.5l5 5.5 10-11.5",
    "break": "M8.5 5v14M15.5 5v14M7.5 5v14M16.5 5v14",
    "up": "M12 20V4M5 11l7-7 7 7",
    "down": "M12 4v16M5 13l7 7 7-7",
    "left": "M20 12H4M11 5l-7 7 7 7",
    "chevron": "M9 5l7 7-7 7",
    "person": _HEAD,
    "star": _STAR,
    "camera_off": _CAMERA + _LENS + "M3 3l18 18",
    "wrench": "M14.5 3.5a5.5 5.5 0 0 0-4.7 7.7L3.5 17.5a2.1 2.1 0 0 0 3 3l6.3-6.3"
    "a5.5 5.5 0 0 0 7.5-6L17 11.5 13.5 10.5 12.5 7l3.3-3.3z",
    "no_face": _FRAME + _SMALL_HEAD,
    "too_far": _SMALL_HEAD + "M2 6V2h4M18 2h4v4M22 18v4h-4M6 22H2v-4"
    "M2 2l4 4M22 2l-4 4M22 22l-3-3M2 22l3-3",
    "too_dark": "M9 16c0-2.5-3-3.5-3-7a6 6 0 0 1 12 0c0 3.5-3 4.5-3 7zM9.5 19h5M11 21.5h2",
    "turned_away": "M2 12q10-13 20 0q-10 13-20 0M9 12a3 3 0 1 0 6 0a3 3 0 1 0-6 0",
    "covered": _RING + "M9 9.5v.6M15 9.5v.6M8.5 14.5q3.5 3 7 0",
    "off_centre": _SMALL_HEAD + "M1.5 9l3 3-3 3M22.5 9l-3 3 3 3",
    "two_faces": "M4 9a4 4.5 0 1 0 8 0a4 4.5 0 1 0-8 0M1.5 21a6.5 5.5 0 0 1 13 0"
    "M17.5 8.5L20.5 6v11",
    "backlit": "M3 3h18v18H3zM12 3v18M3 12h18",
    "blurred": "M11 9a4 4.5 0 1 0 8 0a4 4.5 0 1 0-8 0M8.5 21a6.5 5.5 0 0 1 13 0"
    "M2 6h5M3.5 10H7M2 14h5",
    "speech": "M4 7a3 3 0 0 1 3-3h10a3 3 0 0 1 3 3v7a3 3 0 0 1-3 3h-6l-4 4v-4a3 3 0 0 1-3-3z"
    "M8.5 10.5v.1M12 10.5v.1M15.5 10.5v.1",
    "search": "M3.5 10a6.5 6.5 0 1 0 13 0a6.5 6.5 0 1 0-13 0M15 15l6 6",
    "question": "M7.5 8a4.5 4.5 0 1 1 6.5 4q-2 1-2 3.5M12 20v.1",
    "hourglass": "M6 3h12M6 21h12M7.5 3c0 6 4.5 6 4.5 9s-4.5 3-4.5 9M16.5 3c0 6-4.5 6-4.5 9"
    "s4.5 3 4.5 9",
    "play": "M8 4.5v15l12-7.5z",
    "book": "M12 6.5Q8 3.5 2.5 5v13.5Q8 17 12 20q4-3 9.5-1.5V5Q16 3.5 12 6.5V20",
    "mirror": "M5 9a7 7 0 0 1 14 0v12.5H5zM9 11.5l4-4.5M10 16.5l5-5.5",
    "list": "M4 6h.1M4 12h.1M4 18h.1M9 6h11M9 12h11M9 18h11",
    "undo": "M8 4L3.5 8.5 8 13M4 8.5h10.5a5.7 5.7 0 0 1 0 11.5H9",
    "chart": "M5 20v-6M12 20V9M19 20V4",
    "add": _RING + "M12 8v8M8 12h8",
    "sliders": "M3 7h18M3 17h18M9 4v6M15 14v6",
    "lock": _LOCK_BODY + "M8 11V7a4 4 0 0 1 8 0v4",
    "unlocked": _LOCK_BODY + "M8 11V6.5a4 4 0 0 1 7.9-.9",
    "calendar": "M4 7a2 2 0 0 1 2-2h12a2 2 0 0 1 2 2v11a2 2 0 0 1-2 2H6a2 2 0 0 1-2-2z"
    "M4 10h16M8 3v4M16 3v4",
}  # fmt: skip
_FILLED_ELEMENTS = {
    "gold_star": f'<path d="{_STAR}" fill="{GOLD}" stroke="{AMBER}" stroke-width=".8"/>',
    "empty_star": f'<path d="{_STAR}" fill="#fff" stroke-width=".8"/>',
    "silhouette": '<g fill="{color}" stroke="none"><ellipse cx="12" cy="9.5" rx="4.6" ry="5.4"/>'
    '<path d="M3.5 24a8.5 7.6 0 0 1 17 0z"/></g>',
    "cloud": '<path d="M6 18a4.2 4.2 0 0 1-.6-8.35a6 6 0 0 1 11.5-1.2A4.8 4.8 0 0 1 18 18z"'
    ' fill="{color}" stroke="none"/>',
}


@cache_result
def render_icon(name: str, color: str, size: int) -> pygame.Surface:
    """Return a cached square surface, which callers must not modify."""
    elements = _FILLED_ELEMENTS.get(name) or f'<path d="{_OUTLINE_PATHS[name]}"/>'
    return rasterize_svg(
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24" width="24" height="24">'
        f'<g fill="none" stroke="{color}" stroke-width="2.2" stroke-linecap="round"'
        f' stroke-linejoin="round">{elements.format(color=color)}</g></svg>',
        size,
    )
