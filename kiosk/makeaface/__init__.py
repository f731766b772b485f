"""Score facial expressions in images, videos and live streams. See docs/api.md.

The public names are imported on first use, so that the command line starts fast.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from makeaface.api import FacePipeline, score_files, score_image
    from makeaface.errors import ScoringError

__all__ = ["FacePipeline", "ScoringError", "score_files", "score_image"]


def __getattr__(name: str) -> Any:
    if name in __all__:
        return getattr(import_module("makeaface.api"), name)
    if name == "__version__":
        return import_module("importlib.metadata").version("makeaface")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted([*globals(), *__all__, "__version__"])
