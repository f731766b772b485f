"""Read and write the class's and pupils' settings and the kiosk's preferences, as JSON."""

import json
import sqlite3
from collections.abc import Mapping
from dataclasses import asdict, fields, replace
from typing import Any, get_args

from makeaface.domain.activities.definitions import PUPIL_ACTIVITIES
from makeaface.domain.settings import SETTING_FIELDS, KioskPreferences, Settings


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
        SETTING_FIELDS[name][1].storage_key: value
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
    """Raises ValueError or TypeError if a value is invalid."""
    settings = Settings(
        **{
            name: _decode_value(value_type, values[option.storage_key])
            for name, (value_type, option) in SETTING_FIELDS.items()
            if option.storage_key in values
        }
    )
    if names := {*settings.plan, *settings.allowed_activities}.difference(PUPIL_ACTIVITIES):
        raise ValueError(f"activities must be among {PUPIL_ACTIVITIES}, got {names}")
    return settings


def _decode_value(value_type: Any, value: Any) -> Any:
    if isinstance(value_type, type):
        return value_type(value)
    item_type, _ = get_args(value_type)  # Of tuple[item_type, ...].
    return tuple(map(item_type, value))
