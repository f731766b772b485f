"""The activities as data: a cue generator and the options that the state machine applies."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from random import Random

from makeaface.domain.records import PromptLevel
from makeaface.game.activities import cues
from makeaface_firmware.controls import Button


@dataclass(frozen=True)
class Activity:
    """The rules of one kind of round.

    Attributes:
        name: The stored `activity` value, and the suffix of its translation keys.
        has_prompting: If True, a failed attempt is repeated with more help, and the round ends
            on a success. Otherwise each cue has one attempt.
        min_prompt_level: The least help with which a cue is presented.
        has_feedback: If False, there is no gauge or result and all tries have equal duration.
        time_limit_seconds: If set, an adult guesses the expressions for this long. Cues are
            silent, and a try ends only on a button press.
        is_free_play: If True, there are no cues and no try is stored.
        uses_camera: If False, the cues are questions that are answered with buttons.
        start_button: The button that starts the activity; its LED is lit during the round.
    """

    name: str
    generate_cues: Callable[[cues.CueContext, Random], list[cues.Cue]]
    _: KW_ONLY
    has_prompting: bool = False
    min_prompt_level: PromptLevel = PromptLevel.INDEPENDENT
    has_feedback: bool = True
    time_limit_seconds: int | None = None
    is_free_play: bool = False
    uses_camera: bool = True
    start_button: Button | None = None


ACTIVITIES = {
    activity.name: activity
    for activity in (
        Activity(
            "request", cues.generate_request_cues, has_prompting=True, start_button=Button.REQUEST
        ),
        Activity(
            "imitate", cues.generate_imitation_cues, has_prompting=True, start_button=Button.IMITATE
        ),
        Activity("story", cues.generate_story_cues, has_prompting=True),
        Activity("recognize", cues.generate_recognition_cues, uses_camera=False),
        Activity(
            "charades",
            cues.generate_charades_cues,
            min_prompt_level=PromptLevel.SYMBOL,
            time_limit_seconds=cues.CHARADES_SECONDS,
        ),
        Activity("mirror", lambda context, rng: [], is_free_play=True),
        Activity("assessment", cues.generate_assessment_cues, has_feedback=False),
    )
}
ACTIVITIES_BY_START_BUTTON = {
    activity.start_button: activity for activity in ACTIVITIES.values() if activity.start_button
}
