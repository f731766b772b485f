"""Typed, range-checked access to a parsed TOML table."""

import difflib
import json
from collections.abc import Collection
from typing import Any, TypeVar

from makeaface.errors import ConfigError

_Value = TypeVar("_Value")
IntRange = tuple[int, int]  # Inclusive minimum and maximum.


class TableReader:
    """Returns validated values, and records the keys read so that others can be rejected.

    Each `read_*` method returns `default` if `key` is absent, and raises ConfigError if its value
    is invalid.
    """

    def __init__(self, values: dict[str, Any], key_prefix: str = "") -> None:
        self._values = values
        self._key_prefix = key_prefix
        self._known_keys: list[str] = []
        self._children: list[TableReader] = []

    def read_value(
        self, key: str, default: _Value, allowed_types: tuple[type, ...], expected: str
    ) -> _Value:
        """`expected` describes the valid values in the error message."""
        self._known_keys.append(key)
        value: _Value = self._values.get(key, default)
        if type(value) not in allowed_types:
            raise self._create_value_error(key, expected)
        return value

    def read_table(self, key: str) -> "TableReader":
        name = f"{self._key_prefix}{key}"
        values: dict[str, Any] = self.read_value(key, {}, (dict,), f"a [{name}] section")
        self._children.append(TableReader(values, f"{name}."))
        return self._children[-1]

    def read_text(self, key: str, default: str) -> str:
        return self.read_value(key, default, (str,), "text in quotes")

    def read_choice(self, key: str, default: str, choices: Collection[str]) -> str:
        """Letter case and surrounding whitespace are ignored."""
        expected = "one of " + ", ".join(f'"{choice}"' for choice in choices)
        value = self.read_value(key, default, (str,), expected).strip().lower()
        if key in self._values and value not in choices:
            raise self._create_value_error(key, expected)
        return value

    def read_integer(self, key: str, default: int, value_range: IntRange) -> int:
        minimum, maximum = value_range
        expected = f"an integer from {minimum} to {maximum}"
        value = self.read_value(key, default, (int,), expected)
        if not minimum <= value <= maximum:
            raise self._create_value_error(key, expected)
        return value

    def read_integers(
        self, key: str, default: tuple[int, ...], value_ranges: list[IntRange]
    ) -> tuple[int, ...]:
        """Read a list that has one integer for each of `value_ranges`."""
        limits = dict.fromkeys(f"from {minimum} to {maximum}" for minimum, maximum in value_ranges)
        expected = f"a list of {len(value_ranges)} integers, {', then '.join(limits)}"
        values = self.read_value(key, list(default), (list,), expected)
        if len(values) != len(value_ranges) or not all(
            type(value) is int and minimum <= value <= maximum
            for value, (minimum, maximum) in zip(values, value_ranges, strict=True)
        ):
            raise self._create_value_error(key, expected)
        return tuple(values)

    def reject_unknown_keys(self) -> None:
        """Raise ConfigError for the first key, here or in a child table, that was never read."""
        tables = self._list_tables()
        for table in tables:
            for key in table._values:
                if key not in table._known_keys:
                    advice = table._suggest_correction(key, tables)
                    raise ConfigError(f"unknown key {table._key_prefix}{key}. {advice}")

    def _suggest_correction(self, key: str, tables: list["TableReader"]) -> str:
        for table in tables:
            if key in table._known_keys:
                if table._key_prefix:
                    return f"It belongs under [{table._key_prefix.removesuffix('.')}]"
                return "It belongs above the first [section]"
        if matches := difflib.get_close_matches(key.lower(), self._known_keys, 1):
            return f"Did you mean {matches[0]}?"
        return f"The keys here are {', '.join(self._known_keys)}"

    def _list_tables(self) -> list["TableReader"]:
        return [self, *(table for child in self._children for table in child._list_tables())]

    def _create_value_error(self, key: str, expected: str) -> ConfigError:
        actual = json.dumps(self._values[key], default=str, ensure_ascii=False)
        return ConfigError(f"{self._key_prefix}{key} must be {expected}, not {actual}")
