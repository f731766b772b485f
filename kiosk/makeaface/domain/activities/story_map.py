"""The path of stories on a pupil's map, and the stories of their next round."""

from collections.abc import Sequence
from typing import NamedTuple

from makeaface.domain.settings import Settings
from makeaface.domain.stories import CHAPTERS, Chapter, Story, StorySet
from makeaface_models.expressions import Expression

CUSTOM_CHAPTER_ID = "custom"
_MIN_STORY_COUNT = 2  # A round with fewer continues into the next chapter.


class MapStop(NamedTuple):
    """A story on the map. `position` counts the disabled stories too, so that it is stable."""

    position: int
    chapter_id: str
    story: Story


def list_stories(story_set: StorySet, custom_stories: Sequence[Story]) -> list[tuple[str, Story]]:
    """Return every (chapter id, story) in map order, the disabled ones included."""
    chapters = [chapter for chapter in CHAPTERS if chapter.story_set == story_set]
    chapters.append(Chapter(CUSTOM_CHAPTER_ID, story_set, tuple(custom_stories)))
    return [(chapter.id, story) for chapter in chapters for story in chapter.stories]


def list_stops(settings: Settings, custom_stories: Sequence[Story]) -> list[MapStop]:
    """Return the enabled stories that one of the pupil's expressions fits, in map order."""
    entries = list_stories(settings.story_set, custom_stories)
    return [
        MapStop(position, chapter_id, story)
        for position, (chapter_id, story) in enumerate(entries)
        if story.id not in settings.disabled_stories and find_target(story, settings)
    ]


def find_target(story: Story, settings: Settings) -> Expression | None:
    """Return the expression that prompts teach: the most typical of those the pupil practises."""
    return next((target for target in story.expressions if target in settings.expressions), None)


def select_stops(stops: Sequence[MapStop], map_position: int, max_count: int) -> list[MapStop]:
    """Return the rest of the chapter at `map_position`. After the last one, the map restarts."""
    selected_stops: list[MapStop] = []
    for stop in sorted(stops, key=lambda stop: stop.position < map_position)[:max_count]:
        is_long_enough = len(selected_stops) >= _MIN_STORY_COUNT
        if is_long_enough and stop.chapter_id != selected_stops[-1].chapter_id:
            break
        selected_stops.append(stop)
    return selected_stops
