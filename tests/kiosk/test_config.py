import re
import tomllib
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from makeaface.config import loader
from makeaface.config.loader import load_config
from makeaface.config.schema import Config
from makeaface.errors import ConfigError
from makeaface_firmware.panel.pins import ButtonPins, LedPins

REPOSITORY_DIRECTORY = Path(__file__).parents[2]
SHIPPED_PATH = REPOSITORY_DIRECTORY / "kiosk/config.toml"
SHIPPED_TEXT = SHIPPED_PATH.read_text(encoding="utf-8")
MANUAL_TEXT = (REPOSITORY_DIRECTORY / "docs/config.md").read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def config_path(tmp_path_factory):
    return tmp_path_factory.mktemp("config") / "config.toml"


def load_content(config_path, content):
    config_path.write_bytes(content.encode() if isinstance(content, str) else content)
    return load_config(config_path)


@pytest.mark.parametrize("board", ["Raspberry Pi 4 Model B", "Another board"])
def test_load_config_without_file_gives_board_defaults(monkeypatch, tmp_path, board):
    (tmp_path / "model").write_text(board)
    monkeypatch.setattr(loader, "DEVICE_TREE_MODEL_PATH", tmp_path / "model")
    assert load_config(None) == (load_config(SHIPPED_PATH) if "Pi" in board else Config())


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
def test_load_config_accepts_notepad_encodings(config_path, encoding):
    text = "\ufeff" * (encoding == "utf-16-be") + "# école\n" + SHIPPED_TEXT
    content = text.replace("\n", "\r\n").encode(encoding)
    assert load_content(config_path, content) == load_config(SHIPPED_PATH)


def test_load_config_maps_released_pin_keys(config_path):
    content = """
        panel.buttons = {request = 2, imitate = 3, next = 4, ok = 5, break = 6}
        panel.leds = {request = 7, imitate = 8, camera = 9, fault = 10, gauge = [11,12,13,14,15]}
    """
    pins = load_content(config_path, content).panel.pins
    assert pins.buttons == ButtonPins(request=2, imitate=3, next=4, ok=5, break_=6)
    assert pins.leds == LedPins(
        request=7, imitate=8, camera=9, fault=10, gauge=(11, 12, 13, 14, 15)
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('langauge = "fr"', "unknown key langauge. Did you mean language?"),
        ('[camera]\nSource = "pi"', "unknown key camera.Source. Did you mean source?"),
        ("[camra]", "Did you mean camera?"),
        ('[speaker]\nlanguage = "fr"', "belongs above the first [section]"),
        ("upside_down = true", "belongs under [camera]"),
        ("[panel.leds]\nfault = 26", "GPIO 26 is used twice: by panel.buttons.break and by panel"),
        ("[panel.leds]\ngauge = [7, 8, 9, 7, 10]", "GPIO 7 is used twice"),
        ("[panel.leds]\ngauge = [7, 8]", "a list of 5 integers"),
        (
            "[panel.buttons]\nok = 37",
            "panel.buttons.ok must be an integer from 2 to 27, not 37",
        ),
        ("retention_days = 0", "from 1 to 3650"),
        ("retention_days = true", "not true"),
        ('language = "de"', 'one of "en", "fr", not "de"'),
        ('scorer = "netwrok"', 'not "netwrok"'),
        ("[camera]\nsource = -1", "camera.source must be"),
        ('[camera]\nsource = "picam"', 'not "picam"'),
        ('camera = "pi"', "a [camera] section"),
        ("[display]\nsize = [640, 480]", "from 800 to 1920"),
        ('[speaker]\nrecordings = "absent"', "no directory"),
        ("language = “fr”", "straight quotes"),
        ("# école".encode("cp1252"), "choosing UTF-8"),
        pytest.param("#" * 200_000, "not a config", id="huge"),
    ],
)
def test_load_config_with_mistake_names_file_and_cause(config_path, content, message):
    with pytest.raises(ConfigError, match=r"config\.toml: .*" + re.escape(message)):
        load_content(config_path, content)


def test_load_config_resolves_relative_paths_and_ignores_case(config_path):
    config = load_content(
        config_path, 'scorer = "study.tflite"\nlanguage = "FR"\n[camera]\nsource = "a.mp4"'
    )
    assert (config.scorer, config.language) == (str(config_path.parent / "study.tflite"), "fr")
    assert config.camera.source == config_path.parent / "a.mp4"
    assert load_content(config_path, '[camera]\nsource = "2"').camera.source == 2


TOML_VALUES = [
    *("0", "-1", "27", "1.5", "nan", "true", "2027-01-01"),
    *('""', '"pi"', '"~nobody_/x.y"', '"\\u0000.a"', "[]", "[1,2]", "{}", "{a=1}"),
]
ASSIGNMENT_LINES = [line for line in SHIPPED_TEXT.splitlines() if re.match(r"\w+ = ", line)]


@settings(max_examples=200)
@given(st.sampled_from(ASSIGNMENT_LINES), st.sampled_from(TOML_VALUES))
def test_load_config_with_any_value_succeeds_or_raises_config_error(config_path, line, value):
    try:
        assert isinstance(
            load_content(config_path, SHIPPED_TEXT.replace(line, f"{line.split()[0]} = {value}")),
            Config,
        )
    except ConfigError as error:
        assert "config.toml" in str(error)


def test_manual_lists_every_key_and_has_valid_examples(config_path):
    def list_keys(table, prefix=""):
        for key, value in table.items():
            if isinstance(value, dict):
                yield from list_keys(value, f"{prefix}{key}.")
            else:
                yield prefix + key

    keys = list_keys(tomllib.loads(SHIPPED_TEXT))
    assert [key for key in keys if f"`{key}`" not in MANUAL_TEXT] == []
    examples = re.findall(r"```toml\n(.*?)```", MANUAL_TEXT, re.DOTALL)
    assert examples
    assert all(load_content(config_path, example) != Config() for example in examples)


def test_mains_frequency_accepts_only_50_or_60(tmp_path):
    path = tmp_path / "config.toml"
    path.write_text("[camera]\nmains_frequency_hz = 60")
    assert load_config(path).camera.mains_frequency_hz == 60
    path.write_text("[camera]\nmains_frequency_hz = 55")
    with pytest.raises(ConfigError, match="mains_frequency_hz must be 50 or 60, not 55"):
        load_config(path)
