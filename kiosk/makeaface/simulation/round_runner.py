"""Runs one round through the kiosk's own controller, with scripted button presses."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import count
from pathlib import Path

from makeaface.art.synthetic_pupil import SyntheticPupil
from makeaface.config.schema import Config
from makeaface.daemon.controller import KioskController
from makeaface.daemon.runtime.event_loop import EventLoop, SimulatedEventLoop
from makeaface.daemon.runtime.systemd import SystemdNotifier
from makeaface.devices import Devices, create_speaker
from makeaface.domain.face_rig import FaceRig
from makeaface.domain.records import AttemptRecord, RecognitionAnswer
from makeaface.domain.settings import Settings
from makeaface.domain.store_commands import UpdateSettings
from makeaface.errors import KioskError
from makeaface.game.events import ButtonPressed, ButtonReleased, StartRound
from makeaface.game.state import GameState, RoundScene, SummaryScene
from makeaface.simulation import autoplayer
from makeaface.storage import BufferedStore
from makeaface_firmware.camera.base import Camera, Frame
from makeaface_firmware.display import Display
from makeaface_firmware.errors import DeviceError
from makeaface_firmware.panel.base import NullPanel
from makeaface_firmware.playback import PlaybackCamera, VideoFileCamera
from makeaface_firmware.speaker import NullSpeaker
from makeaface_models.expressions import Expression

IterationCallback = Callable[[KioskController], None]

_SYNTHETIC_CAMERA_FPS = 15  # As on a slow Pi.
_MAX_ITERATION_SECONDS = 0.1
_DEFAULT_LEAD_SECONDS = 2.0


class RoundRunner:
    """Runs one round. Attempts are stored only if `data_directory` is given.

    `on_iteration` is called after every iteration of the main loop.
    """

    def __init__(
        self,
        config: Config,
        devices: Devices,
        event_loop: EventLoop,
        *,
        data_directory: Path | None = None,
        on_iteration: IterationCallback | None = None,
    ) -> None:
        create_store = partial(
            BufferedStore, data_directory, config.retention_days, is_date_required=False
        )
        self.controller = KioskController(
            config, devices, create_store, event_loop, SystemdNotifier()
        )
        self.is_round_active = False  # False during the lead-in and the lead-out.
        self.answers: tuple[RecognitionAnswer, ...] = ()
        self._get_time = event_loop.get_time
        self._on_iteration = on_iteration

    @property
    def state(self) -> GameState:
        return self.controller.state

    def get_scripted_expression(self) -> Expression:
        """Return the expression of a pupil who follows every prompt. Safe in any thread."""
        return autoplayer.get_scripted_expression(self.state, self._get_time())

    def get_scripted_rig(self, behavior: autoplayer.PupilBehavior) -> FaceRig:
        """Return the pose of a pupil with `behavior`. Safe in any thread."""
        return autoplayer.get_scripted_rig(self.state, self._get_time(), behavior)

    def run_round(
        self,
        activity_name: str,
        *,
        settings: Settings | None = None,
        is_unattended: bool = True,
        lead_in_seconds: float = _DEFAULT_LEAD_SECONDS,
        lead_out_seconds: float = _DEFAULT_LEAD_SECONDS,
    ) -> Iterator[AttemptRecord]:
        """Start the controller, yield each attempt of the round as it ends, and shut down.

        `settings` replaces the stored class settings. If `is_unattended`, the adult's buttons
        are pressed too. The idle and summary screens stay for the lead-in and lead-out times.

        Raises:
            KioskError: On a critical fault.
        """
        with self.controller as controller:
            if settings:
                controller.storage.apply_effect(UpdateSettings(None, vars(settings)))
                self._run_until(lambda: self.state.classroom.settings == settings)
            self._run_for(lead_in_seconds)
            self._run_until(lambda: controller.is_running)
            controller.send_event(StartRound(activity_name))
            self.is_round_active = True
            self._run_iteration()
            yielded_count = 0
            while controller.is_in_round and not controller.is_stopping:
                if is_unattended:
                    self._press_scripted_button()
                self._run_iteration()
                if isinstance(scene := self.state.scene, RoundScene | SummaryScene):
                    yield from scene.round.attempts[yielded_count:]
                    yielded_count = len(scene.round.attempts)
                    self.answers = scene.round.answers
            self.is_round_active = False
            self._run_for(lead_out_seconds)

    def _press_scripted_button(self) -> None:
        if button := autoplayer.get_scripted_button(self.state, self._get_time()):
            self.controller.send_event(ButtonPressed(button))
            self.controller.send_event(ButtonReleased(button))

    def _run_for(self, duration_seconds: float) -> None:
        end_time = self._get_time() + duration_seconds
        self._run_until(lambda: self._get_time() >= end_time)

    def _run_until(self, is_done: Callable[[], bool]) -> None:
        while not is_done() and not self.controller.is_stopping:
            self._run_iteration()

    def _run_iteration(self) -> None:
        self.controller.run_once(_MAX_ITERATION_SECONDS)
        if self.controller.faults.has_critical_fault:
            raise KioskError(self.controller.faults.list_faults()[0].message)
        if self._on_iteration:
            self._on_iteration(self.controller)


def run_demo(
    config: Config,
    activity_name: str = "request",
    *,
    video_path: Path | None = None,
    data_directory: Path | None = None,
    behavior: autoplayer.PupilBehavior = autoplayer.PupilBehavior.SKILLED,
    is_headless: bool = False,
    on_iteration: IterationCallback | None = None,
    on_answer: Callable[[RecognitionAnswer], None] = lambda answer: None,
) -> Iterator[AttemptRecord]:
    """Yield the attempts of a round played by the synthetic pupil, or by the face in `video_path`.

    Without a window the round runs on a simulated clock, as fast as the processor allows.
    `on_answer` is called after the round, for each answer to a recognition question.
    """
    window = None if is_headless else probe_window_display(config)
    event_loop = EventLoop() if window else SimulatedEventLoop()
    camera: Camera
    if video_path:
        camera = VideoFileCamera(video_path, event_loop.get_time, event_loop.sleep)
        camera.check_connection()
    else:
        camera = create_synthetic_camera(lambda: runner.get_scripted_rig(behavior), event_loop)
    display = window or Display("fake", config.display.size)
    speaker = create_speaker(config.speaker) if window else NullSpeaker()
    runner: RoundRunner = RoundRunner(
        config,
        Devices(camera, NullPanel(), display, speaker),
        event_loop,
        data_directory=data_directory,
        on_iteration=on_iteration,
    )
    yield from runner.run_round(activity_name)
    for answer in runner.answers:
        on_answer(answer)


def create_synthetic_camera(
    get_pose: Callable[[], Expression | FaceRig], event_loop: EventLoop
) -> Camera:
    """Return a camera that shows the synthetic pupil making `get_pose()`."""

    def generate_frames() -> Iterator[Frame]:
        pupil = SyntheticPupil()
        for frame_index in count():
            timestamp = frame_index / _SYNTHETIC_CAMERA_FPS
            yield Frame(pupil.render_frame(get_pose(), timestamp), timestamp)

    return PlaybackCamera(generate_frames, event_loop.get_time, event_loop.sleep)


def probe_window_display(config: Config) -> Display | None:
    """Return a closed window display, or None if there is no screen or the service holds it."""
    try:
        with Display("window", config.display.size) as window:
            return window if window.is_visible else None
    except DeviceError:
        return None
