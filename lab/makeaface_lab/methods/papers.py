"""Every method that `lab compare` runs, with the result that its paper reports."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Paper:
    name: str
    nearest_tasks: tuple[str, ...]  # The keys of TASKS that resemble the paper's own task.
    data_description: str


@dataclass(frozen=True)
class PublishedResult:
    paper: Paper | None = None
    accuracies: Mapping[str, float] = field(default_factory=dict)  # By task name.
    certainty: float | None = None
    milliseconds: int | None = None


_SINGLE_RULE = Paper(
    "Single rule",
    ("happy-sad",),
    "436 posed photographs from Flickr, with dlib's landmarks; its networks trained on FER2013.",
)
_VIDEO_CALL = Paper(
    "Video call",
    ("happy-neutral",),
    "382 muxspace images drawn at random, so the same people can be in training; "
    "its time is for a full screenshot on a 2015 laptop.",
)
_JEMIME = Paper("JEMImE", ("four", "quality"), "a private set of 157 children, with three raters.")
_LIRIS_CSE = Paper(
    "LIRIS-CSE",
    ("four",),
    "VGG16 on five spontaneous expressions of 12 children, split by frame, so the same "
    "children can be in training.",
)
PUBLISHED_RESULTS = {  # By method name, in the order of the table.
    "network": PublishedResult(),
    "movement": PublishedResult(),
    "single-rule": PublishedResult(_SINGLE_RULE, {"happy-sad": 0.76}),
    "pixel-softmax": PublishedResult(_SINGLE_RULE, {"happy-sad": 0.514}),
    "pixel-cnn": PublishedResult(_SINGLE_RULE, {"happy-sad": 0.55}),
    "absolute-points": PublishedResult(_VIDEO_CALL, {"happy-neutral": 0.8063}, 0.7226, 737),
    "relative-points": PublishedResult(_VIDEO_CALL, {"happy-neutral": 0.822}, 0.7459, 727),
    "point-image": PublishedResult(_VIDEO_CALL, {"happy-neutral": 0.6702}, 0.5887, 768),
    "forest": PublishedResult(_JEMIME),
    "new-head": PublishedResult(_LIRIS_CSE, {"four": 0.75}),
    "fine-tune": PublishedResult(_LIRIS_CSE),
}
