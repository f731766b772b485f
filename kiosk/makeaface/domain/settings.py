"""What staff change from the panel: for the class, for one pupil, or for the kiosk."""

from dataclasses import dataclass, fields
from enum import StrEnum, auto
from typing import Annotated, Any, NamedTuple, get_args

from makeaface.domain.records import PromptLevel
from makeaface.domain.stories import StorySet
from makeaface_models.expressions import DEFAULT_EXPRESSIONS, Expression
from makeaface_models.scoring.levels import Level

MAX_PLAN_LENGTH = 4
_DEFAULT_CHOICE = ("mirror", "recognize", "story")


class ScoreDisplay(StrEnum):
    NUMBER = "number"
    STARS = "stars"
    HIDDEN = "hidden"


class Theme(StrEnum):
    PLAYFUL = "playful"
    PLAIN = "plain"  # For older children.


class SettingsGroup(StrEnum):
    """The pages of the staff menu that list settings."""

    DIFFICULTY = auto()
    PACE = auto()
    APPEARANCE = auto()
    ACTIVITIES = auto()


class Option(NamedTuple):
    """How a field of Settings is stored and edited."""

    storage_key: str  # A JSON key in the store, which is a released format.
    group: SettingsGroup | None = None  # None for a tuple, which has a page of its own.
    choices: tuple[int, ...] = ()  # Of an int. A bool or an enum offers all its values.


_DIFFICULTY, _PACE, _APPEARANCE, _ACTIVITIES = SettingsGroup


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The menu lists each group in this order, with the translation keys `setting.FIELD`."""

    expressions: Annotated[tuple[Expression, ...], Option("expressions")] = DEFAULT_EXPRESSIONS
    cue_count: Annotated[int, Option("tries", _DIFFICULTY, (2, 4))] = 4
    level: Annotated[Level, Option("level", _DIFFICULTY)] = Level.USUAL
    # Of the first attempt at each cue.
    prompt_level: Annotated[PromptLevel, Option("prompt_level", _DIFFICULTY)] = (
        PromptLevel.INDEPENDENT
    )

    is_sound_enabled: Annotated[bool, Option("sound", _PACE)] = True
    volume_percent: Annotated[int, Option("volume_percent", _PACE, (25, 50, 75, 100))] = 100
    # "Say it again": each instruction is spoken twice.
    is_repeat_enabled: Annotated[bool, Option("repeat", _PACE)] = False
    # "Wait for me": nothing advances without a button press.
    is_self_paced: Annotated[bool, Option("self_paced", _PACE)] = False
    # The timeout of an attempt; an estimate.
    wait_seconds: Annotated[int, Option("wait_seconds", _PACE, (5, 8, 12, 20, 30))] = 8

    score_display: Annotated[ScoreDisplay, Option("score_display", _APPEARANCE)] = (
        ScoreDisplay.STARS
    )
    is_self_view_enabled: Annotated[bool, Option("self_view", _APPEARANCE)] = True
    is_motion_enabled: Annotated[bool, Option("motion", _APPEARANCE)] = True
    theme: Annotated[Theme, Option("theme", _APPEARANCE)] = Theme.PLAYFUL

    # At most MAX_PLAN_LENGTH of PUPIL_ACTIVITIES, in order.
    plan: Annotated[tuple[str, ...], Option("plan")] = ()
    # Those of PUPIL_ACTIVITIES that the child may choose.
    allowed_activities: Annotated[tuple[str, ...], Option("allowed_activities")] = _DEFAULT_CHOICE
    story_set: Annotated[StorySet, Option("story_set", _ACTIVITIES)] = StorySet.YOUNGER
    disabled_stories: Annotated[tuple[str, ...], Option("disabled_stories")] = ()  # Of Story.id.


# Field name -> (type, Option).
SETTING_FIELDS: dict[str, tuple[Any, Option]] = {
    field.name: get_args(field.type) for field in fields(Settings)
}


@dataclass(frozen=True)
class KioskPreferences:
    """What staff choose for the kiosk itself. A restore applies it only to a new card.

    Field names are stored as JSON keys, so never rename one. Values must be JSON scalars.
    """

    language: str | None = None  # None means the config's.
    staff_code_hash: str | None = None  # None until a code is chosen, and after a reset.
    staff_code_failure_count: int = 0
    mains_frequency_hz: int | None = None
    sound_output: str | None = None
    is_setup_complete: bool = False


def toggle_item(
    settings: Settings, field_name: str, item: str, is_included: bool
) -> tuple[str, ...]:
    """Return the set-valued field `field_name` with or without `item`, sorted.

    A round needs an expression to ask for, so the last one stays.
    """
    old_items: tuple[str, ...] = getattr(settings, field_name)
    items = {*old_items, item} if is_included else set(old_items) - {item}
    if field_name == "expressions":
        return tuple(expression for expression in Expression if expression in items) or old_items
    return tuple(sorted(items))
