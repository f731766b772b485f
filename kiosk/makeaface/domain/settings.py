"""The settings that a teacher changes from the panel, for the class or for one pupil."""

from dataclasses import dataclass
from enum import StrEnum

from makeaface.domain.records import PromptLevel
from makeaface.domain.stories import StorySet
from makeaface_models.expressions import DEFAULT_EXPRESSIONS, Expression
from makeaface_models.scoring.levels import Level

MAX_PLAN_LENGTH = 4
VOLUME_PERCENTS = (25, 50, 75, 100)
# The activities that can be part of a plan or offered to a child, in display order.
PUPIL_ACTIVITIES = ("request", "imitate", "story", "recognize", "mirror", "charades")


class ScoreDisplay(StrEnum):
    NUMBER = "number"
    STARS = "stars"
    HIDDEN = "hidden"


class Theme(StrEnum):
    PLAYFUL = "playful"
    PLAIN = "plain"  # For older children.


@dataclass(frozen=True)
class Settings:
    """`storage.queries.settings` maps each field to its stored JSON key."""

    level: Level = Level.USUAL
    cue_count: int = 4  # In a short round: 2 or 4.
    expressions: tuple[Expression, ...] = DEFAULT_EXPRESSIONS
    wait_seconds: int = 8  # Timeout of a try; an estimate.
    is_sound_enabled: bool = True
    is_self_view_enabled: bool = True
    is_motion_enabled: bool = True
    score_display: ScoreDisplay = ScoreDisplay.STARS
    prompt_level: PromptLevel = PromptLevel.INDEPENDENT  # Of the first attempt at each cue.
    plan: tuple[str, ...] = ()  # At most MAX_PLAN_LENGTH of PUPIL_ACTIVITIES, in order.
    allowed_activities: tuple[str, ...] = ("story", "recognize", "mirror")  # The child's choice.
    story_set: StorySet = StorySet.YOUNGER
    disabled_stories: tuple[str, ...] = ()  # Values of Story.id.
    theme: Theme = Theme.PLAYFUL
    is_self_paced: bool = False  # "Wait for me": nothing advances without a button press.
    is_repeat_enabled: bool = False  # "Say it again": each instruction is spoken twice.
    volume_percent: int = 100  # One of VOLUME_PERCENTS.


def toggle_item(
    settings: Settings, field_name: str, item: str, is_included: bool
) -> tuple[str, ...]:
    """Return the set-valued field `field_name` with or without `item`, in display order.

    A round needs an expression to ask for, so the last one stays.
    """
    old_items: tuple[str, ...] = getattr(settings, field_name)
    items = {*old_items, item} if is_included else set(old_items) - {item}
    if field_name == "expressions":
        return tuple(expression for expression in Expression if expression in items) or old_items
    is_activity = field_name == "allowed_activities"
    return tuple(sorted(items, key=PUPIL_ACTIVITIES.index if is_activity else str))
