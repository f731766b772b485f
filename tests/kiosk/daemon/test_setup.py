"""The on-screen set-up, driven through the buttons of the real controller."""

from dataclasses import replace
from functools import partial

import pytest

from makeaface import devices
from makeaface.config.preferences import apply_preferences
from makeaface.config.schema import CameraConfig, Config, SpeakerConfig
from makeaface.daemon.runtime.event_loop import SimulatedEventLoop
from makeaface.daemon.services import setup as setup_service
from makeaface.daemon.services.setup import SetupEnvironment, SetupService
from makeaface.daemon.vision.view_measurement import measure_view
from makeaface.diagnostics.setup_checks import run_setup_checks
from makeaface.domain.checks import LED_TESTS, CameraObservation, CheckResult, CheckStatus
from makeaface.domain.faults import Component
from makeaface.domain.settings import KioskPreferences
from makeaface.game.events import FaultRaised
from makeaface.game.setup.camera_advice import list_advice
from makeaface.game.setup.first_pages import SetupLanguagePage
from makeaface.game.setup.last_pages import SetupResultsPage, SoundTestPage
from makeaface.game.setup.messages import CameraViewMeasured, LoadSetupOptions
from makeaface_firmware.camera.base import Frame
from makeaface_firmware.controls import Button
from makeaface_firmware.sound_outputs import SoundOutput, SoundOutputKind
from makeaface_firmware.speaker import FakeSpeaker
from tests.support.daemon import DaemonHarness
from tests.support.game import STAFF_CODE, GameHarness, choose_date
from tests.support.scenes import render_pupil

OUTPUTS = [
    SoundOutput("hdmi:CARD=vc4hdmi0", SoundOutputKind.HDMI, "HDMI 0"),
    SoundOutput("plughw:CARD=Speaker", SoundOutputKind.USB, "Speaker"),
]


@pytest.fixture
def speakers(monkeypatch):
    """The fake speaker that the daemon last created for each card name."""
    speakers = {}

    def create_speaker(config):
        speakers[config.card] = FakeSpeaker()
        return speakers[config.card]

    monkeypatch.setattr(devices, "create_speaker", create_speaker)
    monkeypatch.setattr(setup_service, "list_sound_outputs", lambda: OUTPUTS)
    return speakers


@pytest.fixture
def start_kiosk(tmp_path, monkeypatch, speakers):
    harnesses = []

    def start_harness(*, is_new_image=True):
        if harnesses:
            harnesses[-1].stop()
        harnesses.append(kiosk := DaemonHarness(tmp_path, fps=12))
        kiosk.setup_environment = SetupEnvironment(
            is_new_image, partial(run_setup_checks, tmp_path)
        )
        monkeypatch.setattr(devices, "create_camera", lambda config: kiosk.camera)
        return kiosk.start()

    yield start_harness
    harnesses[-1].stop()


def open_camera_page(kiosk):
    choose_date(kiosk.select_entries("language.fr"), kiosk.start_date)
    return kiosk.select_entries("setup.mains_60").run_for(2)


def get_results(kiosk):
    """Choose the staff code, which is the last step before the results."""
    kiosk.press_buttons(*STAFF_CODE * 2)
    kiosk.run_until(lambda: kiosk.state.scene.results is not None)
    return {result.name: result for result in kiosk.state.scene.results}


def test_setup_at_first_boot_keeps_choices_and_never_returns(start_kiosk, speakers):
    kiosk = open_camera_page(start_kiosk())
    assert kiosk.camera.is_on and kiosk.leds.is_camera_lit
    kiosk.select_entries("button.go_on", "setup.panel_keyboard").press_buttons(*Button)
    assert not kiosk.camera.is_on
    kiosk.select_entries("setup.output_hdmi", "setup.try_another", "setup.output_usb")
    for output in OUTPUTS:
        (clip_path,) = speakers[output.card_name].played_clips
        assert clip_path.parts[-3:] == ("fr", "voice", "ask.happy.ogg")
    results = get_results(kiosk.select_entries("setup.yes"))
    assert [results[name].status for name in ("buttons", "sound", "models", "store")] == ["ok"] * 4
    assert "leds" not in results
    assert kiosk.state.scene.observations.camera.fps == pytest.approx(12, abs=1)
    assert kiosk.select_entries("setup.finish").screen_name == "rest"

    kiosk = start_kiosk()
    config = kiosk.controller.config
    assert (kiosk.screen_name, kiosk.status_text) == ("rest", "Ready")
    assert (config.language, config.camera.mains_frequency_hz) == ("fr", 60)
    assert config.speaker.card == "plughw:CARD=Speaker"


def test_setup_names_miswired_button_dead_button_dark_led_and_silence(start_kiosk):
    kiosk = open_camera_page(start_kiosk()).select_entries("button.go_on", "setup.panel_wired")
    kiosk.press_buttons(Button.IMITATE, Button.REQUEST, Button.NEXT, Button.OK).run_for(16)
    for name, led_state in LED_TESTS.items():
        assert kiosk.leds == led_state
        kiosk.select_entries("setup.no" if name == "gauge_2" else "setup.yes")
    kiosk.select_entries("setup.output_usb", "setup.try_another", "setup.no_sound")
    results = get_results(kiosk)
    assert results["buttons"].message == (
        "REQUEST acts as IMITATE: wire it between GPIO 5 and ground; "
        "IMITATE acts as REQUEST: wire it between GPIO 6 and ground; "
        "BREAK does nothing: wire it between GPIO 26 and ground"
    )
    assert results["leds"].message.startswith("gauge step 2 (GPIO 25): ")
    assert results["sound"].status == "failed"
    assert kiosk.controller.config.speaker.card == ""


def test_setup_without_camera_can_be_finished_and_reports_it(start_kiosk):
    kiosk = start_kiosk()
    kiosk.camera.is_connected = False
    open_camera_page(kiosk).select_entries("button.go_on", "setup.panel_keyboard")
    kiosk.press_buttons(*Button).select_entries("setup.no_sound")
    assert get_results(kiosk)["camera"].message == "Camera not found"


def test_setup_left_by_break_turns_camera_off_and_returns_at_next_boot(start_kiosk):
    kiosk = open_camera_page(start_kiosk()).press_buttons(Button.BREAK)
    assert (kiosk.screen_name, kiosk.camera.is_on) == ("rest", False)
    assert isinstance(start_kiosk().run_for(400).state.scene, SetupLanguagePage)


def test_setup_does_not_finish_without_staff_code(start_kiosk):
    kiosk = open_camera_page(start_kiosk()).select_entries("button.go_on", "setup.panel_keyboard")
    kiosk.press_buttons(*Button).select_entries("setup.no_sound")
    kiosk.press_buttons(*STAFF_CODE, Button.BREAK)
    assert isinstance(start_kiosk().state.scene, SetupLanguagePage)


def test_configured_kiosk_opens_setup_only_from_the_menu(start_kiosk):
    kiosk = start_kiosk(is_new_image=False)
    assert kiosk.screen_name == "rest"
    assert isinstance(kiosk.open_menu("page.kiosk", "setup.title").state.scene, SetupLanguagePage)


def test_apply_preferences_keeps_devices_that_the_file_names():
    config = Config(camera=CameraConfig(mains_frequency_hz=60), speaker=SpeakerConfig(card="a"))
    preferences = KioskPreferences(language="fr", mains_frequency_hz=50, sound_output="b")
    assert apply_preferences(config, preferences) == replace(config, language="fr")


@pytest.mark.parametrize(
    ("face", "expected"),
    [
        ((0.3, 0.5, 0), ("height_good", "distance_good")),
        ((0.1, 0.5, 25), ("height_raise", "distance_closer")),
        ((0.8, 0.5, -25), ("height_lower", "distance_farther")),
        ((0.3, 0.2, 0), ("height_tilt_up", "distance_good")),
        ((0.3, 0.8, None), ("height_tilt_down", "distance_good")),
        ((None, None, None), ("height_unknown", "distance_unknown")),
    ],
)
def test_camera_advice_follows_face_size_position_and_pitch(face, expected):
    view = CameraViewMeasured(CameraObservation(640, 480, 30, 120), "backlit", *face)
    assert list_advice(view) == (*expected, "light_backlit")


def load_options(config):
    events = []
    service = SetupService(SimulatedEventLoop(), events.append, SetupEnvironment())
    service.apply_effect(LoadSetupOptions(), GameHarness().state, config, config)
    options = events[0].options
    return options.mains_frequencies_hz, [output.card_name for output in options.sound_outputs]


def test_setup_offers_only_what_the_config_leaves_open(speakers, monkeypatch):
    assert load_options(Config()) == ((50, 60), [output.card_name for output in OUTPUTS])
    config = Config(camera=CameraConfig(mains_frequency_hz=60), speaker=SpeakerConfig(card="a"))
    assert load_options(config) == ((60,), ["a"])
    assert load_options(Config(speaker=SpeakerConfig(kind="none")))[1] == []
    monkeypatch.setattr(setup_service, "list_sound_outputs", list)
    assert load_options(Config())[1] == [""]  # ALSA's default.


def test_setup_does_not_open_while_the_store_is_unreadable():
    service = SetupService(SimulatedEventLoop(), print, SetupEnvironment(is_new_image=True))
    game = GameHarness()
    assert isinstance(service.get_initial_state(game.state).scene, SetupLanguagePage)
    state = game.send_event(FaultRaised(Component.STORE, "busy")).state
    assert service.get_initial_state(state) is state


def test_measure_view_gives_face_size_and_position_as_fractions_of_frame_height():
    image = render_pupil()
    result = devices.create_pipeline("network").process_image(image)
    view = measure_view(Frame(image, 0), result, 12)
    _, top, _, height = result.location.box
    assert view.face_size == pytest.approx(height / 480)
    assert view.face_center_y == pytest.approx((top + height / 2) / 480)
    assert view.pitch_degrees == result.location.pose.pitch
    assert (view.observation.width, view.observation.height) == (640, 480)
    assert view.observation.mean_level == pytest.approx(image.mean(), abs=15)


def test_setup_results_list_failures_first_and_say_that_there_is_a_problem():
    results = tuple(map(CheckResult, ("disk", "clock", "sound"), CheckStatus, "abc"))
    page, state = SetupResultsPage(results=results), GameHarness().state
    keys = [entry.label.key for entry in page.generate_entries(state)]
    assert keys == ["setup.finish", "check.sound", "check.clock", "check.disk"]
    assert page.get_message(state).key == "setup.some_problems"
    assert replace(page, results=results[:1]).get_message(state).key == "setup.no_problems"


def test_setup_plays_the_test_sound_again_on_request():
    game = GameHarness()
    game.state = replace(game.state, scene=SoundTestPage())
    assert game.select_entries("setup.play_again").played_voice_prompts == ["ask.happy"]
