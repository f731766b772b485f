"""Parses and validates the config file."""

import json
import os
import re
import tomllib
from pathlib import Path

from makeaface.config.schema import (
    MAINS_FREQUENCIES_HZ,
    CameraConfig,
    Config,
    DisplayConfig,
    PanelConfig,
    SpeakerConfig,
)
from makeaface.config.table_reader import TableReader
from makeaface.errors import ConfigError
from makeaface.locales import LANGUAGES
from makeaface_firmware.controls import GAUGE_STEP_COUNT
from makeaface_firmware.panel.pins import ButtonPins, LedPins, PinConfig

DEVICE_TREE_MODEL_PATH = Path("/proc/device-tree/model")
_BUILT_IN_SCORERS = ("network", "movement")
_PIN_RANGE = (2, 27)  # The header's GPIO lines; 0 and 1 are reserved for add-on boards.
_MAX_FILE_BYTES = 100_000


def load_config(path: Path | None) -> Config:
    """Load the config at `path`. Absent keys, or a `path` of None, give this machine's defaults.

    Raises:
        ConfigError: If the file is unreadable or invalid. The message starts with `path`.
    """
    if path is None:
        return _read_config(TableReader({}), Path())
    try:
        with path.open("rb") as file:
            content = file.read(_MAX_FILE_BYTES + 1)
        if len(content) > _MAX_FILE_BYTES:
            raise ConfigError(f"larger than {_MAX_FILE_BYTES // 1000} kB, so it is not a config")
        text = content.decode(json.detect_encoding(content))  # Notepad writes a BOM or UTF-16.
        return _read_config(TableReader(tomllib.loads(text)), path.absolute().parent)
    except OSError as error:
        raise ConfigError(f"{path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise ConfigError(f"{path}: not UTF-8 text. Save it again, choosing UTF-8") from error
    except tomllib.TOMLDecodeError as error:
        advice = 'Each line is key = value, with text in "straight quotes"'
        raise ConfigError(f"{path}: {error}. {advice}") from error
    except ConfigError as error:
        raise ConfigError(f"{path}: {error}") from error


def parse_camera_source(text: str, base_directory: Path = Path()) -> str | int | Path:
    """Return "pi", a webcam index, or the path of a video relative to `base_directory`."""
    if text.strip().lower() == "pi":
        return "pi"
    match = re.fullmatch(r"(?:/dev/video)?(\d+)", text.strip())
    return int(match[1]) if match else _resolve_path(base_directory, text)


def _resolve_path(base_directory: Path, text: str) -> Path:
    # Path.expanduser raises RuntimeError for an unknown user; this form does not.
    return base_directory / os.path.expanduser(text)  # noqa: PTH111


def _is_raspberry_pi() -> bool:
    path = DEVICE_TREE_MODEL_PATH
    return path.is_file() and b"Raspberry Pi" in path.read_bytes()


def _read_config(root: TableReader, base_directory: Path) -> Config:
    is_pi = _is_raspberry_pi()
    config = Config(
        scorer=_read_scorer(root, base_directory),
        language=root.read_choice("language", Config.language, LANGUAGES),
        retention_days=root.read_integer("retention_days", Config.retention_days, (1, 3650)),
        camera=_read_camera(root.read_table("camera"), base_directory, is_pi),
        panel=_read_panel(root.read_table("panel"), is_pi),
        display=_read_display(root.read_table("display"), is_pi),
        speaker=_read_speaker(root.read_table("speaker"), base_directory),
    )
    root.reject_unknown_keys()
    return config


def _read_scorer(root: TableReader, base_directory: Path) -> str:
    scorer = root.read_text("scorer", Config.scorer).strip()
    if scorer.lower() in _BUILT_IN_SCORERS:
        return scorer.lower()
    if not Path(scorer).suffix:
        raise ConfigError(f'scorer must be "network", "movement" or a file, not "{scorer}"')
    return str(_resolve_path(base_directory, scorer))


def _read_camera(table: TableReader, base_directory: Path, is_pi: bool) -> CameraConfig:
    expected = '"pi", a webcam index or a video file'
    value = table.read_value("source", "pi" if is_pi else 0, (str, int), expected)
    source = parse_camera_source(str(value), base_directory)
    if isinstance(source, Path) and not Path(str(value)).suffix:
        raise ConfigError(f"camera.source must be {expected}, not {json.dumps(value)}")
    is_upside_down = table.read_value("upside_down", False, (bool,), "true or false")
    frequency_hz = table.read_value(
        "mains_frequency_hz", CameraConfig.mains_frequency_hz, (int,), "50 or 60"
    )
    if frequency_hz not in MAINS_FREQUENCIES_HZ:
        raise ConfigError(f"camera.mains_frequency_hz must be 50 or 60, not {frequency_hz}")
    return CameraConfig(source, is_upside_down, frequency_hz)


def _read_panel(table: TableReader, is_pi: bool) -> PanelConfig:
    kind = table.read_choice("kind", "gpio" if is_pi else "keyboard", ("gpio", "keyboard", "fake"))
    sections = {name: table.read_table(name) for name in ("buttons", "leds")}
    keys_by_pin: dict[int, str] = {}

    def register_pin(pin: int, key: str) -> int:
        if pin in keys_by_pin:
            raise ConfigError(f"GPIO {pin} is used twice: by {keys_by_pin[pin]} and by {key}")
        keys_by_pin[pin] = key
        return pin

    def read_pin(section: str, key: str, default: int) -> int:
        pin = sections[section].read_integer(key, default, _PIN_RANGE)
        return register_pin(pin, f"panel.{section}.{key}")

    gauge_pins = sections["leds"].read_integers(
        "gauge", LedPins.gauge, [_PIN_RANGE] * GAUGE_STEP_COUNT
    )
    buttons = ButtonPins(
        request=read_pin("buttons", "request", ButtonPins.request),
        imitate=read_pin("buttons", "imitate", ButtonPins.imitate),
        next=read_pin("buttons", "next", ButtonPins.next),
        ok=read_pin("buttons", "ok", ButtonPins.ok),
        break_=read_pin("buttons", "break", ButtonPins.break_),
    )
    leds = LedPins(
        request=read_pin("leds", "request", LedPins.request),
        imitate=read_pin("leds", "imitate", LedPins.imitate),
        camera=read_pin("leds", "camera", LedPins.camera),
        fault=read_pin("leds", "fault", LedPins.fault),
        gauge=tuple(register_pin(pin, "panel.leds.gauge") for pin in gauge_pins),
    )
    return PanelConfig(kind, PinConfig(table.read_text("chip", ""), buttons, leds))


def _read_display(table: TableReader, is_pi: bool) -> DisplayConfig:
    width, height = table.read_integers("size", DisplayConfig.size, [(800, 1920), (480, 1200)])
    kinds = ("kmsdrm", "window", "fullscreen", "fake")
    kind = table.read_choice("kind", "kmsdrm" if is_pi else "window", kinds)
    return DisplayConfig(kind, (width, height))


def _read_speaker(table: TableReader, base_directory: Path) -> SpeakerConfig:
    recordings = table.read_text("recordings", "")
    recordings_directory = _resolve_path(base_directory, recordings) if recordings else None
    if recordings_directory and not recordings_directory.is_dir():
        raise ConfigError(f"speaker.recordings: there is no directory {recordings_directory}")
    return SpeakerConfig(
        table.read_choice("kind", SpeakerConfig.kind, ("card", "none", "fake")),
        table.read_text("card", SpeakerConfig.card),
        table.read_integer("volume_percent", SpeakerConfig.volume_percent, (0, 100)),
        recordings_directory,
    )
