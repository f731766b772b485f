"""Read and write the class's and pupils' settings and the kiosk's preferences, as JSON."""

import json
import sqlite3
from collections.abc import Callable, Mapping
from dataclasses import asdict, fields, replace
from typing import Any

from makeaface.domain.preferences import KioskPreferences
from makeaface.domain.records import PromptLevel
from makeaface.domain.settings import PUPIL_ACTIVITIES, ScoreDisplay, Settings, Theme
from makeaface.domain.stories import StorySet
from makeaface_models.expressions import Expression
from makeaface_models.scoring.levels import Level


def _decode_activities(names: list[str]) -> tuple[str, ...]:
    if not set(names) <= set(PUPIL_ACTIVITIES):
        raise ValueError(f"names must be among {PUPIL_ACTIVITIES}, got {names}")
    return tuple(names)


# Field of Settings -> (stored JSON key, decoder). The keys are a released format.
STORED_SETTINGS: dict[str, tuple[str, Callable[[Any], Any]]] = {
    "level": ("level", Level),
    "cue_count": ("tries", int),
    "expressions": ("expressions", lambda names: tuple(map(Expression, names))),
    "wait_seconds": ("wait_seconds", int),
    "is_sound_enabled": ("sound", bool),
    "is_self_view_enabled": ("self_view", bool),
    "is_motion_enabled": ("motion", bool),
    "score_display": ("score_display", ScoreDisplay),
    "prompt_level": ("prompt_level", PromptLevel),
    "plan": ("plan", _decode_activities),
    "allowed_activities": ("allowed_activities", _decode_activities),
    "story_set": ("story_set", StorySet),
    "disabled_stories": ("disabled_stories", tuple),
    "theme": ("theme", Theme),
    "is_self_paced": ("self_paced", bool),
    "is_repeat_enabled": ("repeat", bool),
    "volume_percent": ("volume_percent", int),
}


def load_settings(connection: sqlite3.Connection) -> tuple[Settings, dict[str, Settings]]:
    """Return the class's settings, and by id those of each pupil who overrides any."""
    class_values = json.loads(connection.execute("SELECT settings FROM kiosk").fetchone()[0])
    rows = connection.execute("SELECT id, settings FROM pupils WHERE settings != '{}'")
    return decode_settings(class_values), {
        pupil_id: decode_settings(class_values | json.loads(text)) for pupil_id, text in rows
    }


def update_settings(
    connection: sqlite3.Connection, pupil_id: str | None, changes: Mapping[str, object]
) -> None:
    """Store the values that differ, so that a pupil follows the class in all others.

    A `pupil_id` of None means the class. `changes` is by field name of Settings.
    """
    settings = load_pupil_settings(connection, pupil_id)
    values = {
        STORED_SETTINGS[name][0]: value
        for name, value in changes.items()
        if value != getattr(settings, name)
    }
    table, condition = ("pupils", "id = :pupil_id") if pupil_id else ("kiosk", "true")
    connection.execute(
        f"UPDATE {table} SET settings = json_patch(settings, :values) WHERE {condition}",
        {"pupil_id": pupil_id, "values": json.dumps(values)},
    )


def load_pupil_settings(connection: sqlite3.Connection, pupil_id: str | None) -> Settings:
    class_settings, pupil_settings = load_settings(connection)
    return pupil_settings.get(pupil_id or "", class_settings)


def load_preferences(connection: sqlite3.Connection) -> KioskPreferences:
    values = json.loads(connection.execute("SELECT preferences FROM kiosk").fetchone()[0])
    names = {field.name for field in fields(KioskPreferences)}
    return KioskPreferences(**{name: values[name] for name in names & values.keys()})


def update_preferences(connection: sqlite3.Connection, **changes: Any) -> None:
    """Change the named fields of KioskPreferences."""
    values = asdict(replace(load_preferences(connection), **changes))
    connection.execute("UPDATE kiosk SET preferences = ?", [json.dumps(values)])


def decode_settings(values: dict[str, Any]) -> Settings:
    return Settings(
        **{
            name: decode(values[key])
            for name, (key, decode) in STORED_SETTINGS.items()
            if key in values
        }
    )
