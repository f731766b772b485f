"""The activities as data: a cue generator and the options that the state machine applies."""

from collections.abc import Callable
from random import Random
from typing import NamedTuple

from makeaface.domain.activities import cues
from makeaface.domain.records import PromptLevel
from makeaface_firmware.controls import Button


class Activity(NamedTuple):
    """The rules of one kind of round.

    Attributes:
        name: The stored `activity` value, and the suffix of its translation keys.
        icon_name: An icon of `ui.icons`.
        is_pupil_selectable: If True, it can be part of a plan or be offered to a child.
        has_prompt_hierarchy: If True, a failed attempt is repeated with more help, and the round
            ends on a success. Otherwise each cue has one attempt.
        min_prompt_level: The least help with which a cue is presented.
        has_feedback: If False, there is no gauge or result and all attempts have equal duration.
        time_limit_seconds: If set, an adult guesses the expressions for this long. Cues are
            silent, and an attempt ends only on a button press. Reports count points, not trials.
        is_free_play: If True, there are no cues and no attempt is stored.
        uses_camera: If False, the cues are questions that are answered with buttons.
        start_button: The button that starts the activity; its LED is lit during the round.
    """

    name: str
    icon_name: str
    generate_cues: Callable[[cues.CueContext, Random], list[cues.Cue]]
    is_pupil_selectable: bool = True
    has_prompt_hierarchy: bool = False
    min_prompt_level: PromptLevel = PromptLevel.INDEPENDENT
    has_feedback: bool = True
    time_limit_seconds: int | None = None
    is_free_play: bool = False
    uses_camera: bool = True
    start_button: Button | None = None


# In display order.
ACTIVITIES = {
    activity.name: activity
    for activity in (
        Activity(
            "request",
            "request",
            cues.generate_request_cues,
            has_prompt_hierarchy=True,
            start_button=Button.REQUEST,
        ),
        Activity(
            "imitate",
            "imitate",
            cues.generate_imitation_cues,
            has_prompt_hierarchy=True,
            start_button=Button.IMITATE,
        ),
        Activity("story", "book", cues.generate_story_cues, has_prompt_hierarchy=True),
        Activity("recognize", "search", cues.generate_recognition_cues, uses_camera=False),
        Activity("mirror", "mirror", lambda context, rng: [], is_free_play=True),
        Activity(
            "charades",
            "question",
            cues.generate_charades_cues,
            min_prompt_level=PromptLevel.SYMBOL,
            time_limit_seconds=cues.CHARADES_SECONDS,
        ),
        Activity(
            "assessment",
            "list",
            cues.generate_assessment_cues,
            is_pupil_selectable=False,
            has_feedback=False,
        ),
    )
}
PUPIL_ACTIVITIES = tuple(
    name for name, activity in ACTIVITIES.items() if activity.is_pupil_selectable
)
ACTIVITIES_BY_START_BUTTON = {
    activity.start_button: activity for activity in ACTIVITIES.values() if activity.start_button
}
