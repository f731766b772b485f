"""Records one round of the kiosk, and writes each prompt to the timeline. No score is stored."""

from makeaface.config.schema import Config
from makeaface.daemon.controller import KioskController
from makeaface.daemon.runtime.event_loop import EventLoop
from makeaface.devices import Devices
from makeaface.domain.settings import Settings
from makeaface.game.phases import ScoringPhase
from makeaface.game.selectors import is_camera_required
from makeaface.game.state import GameState, RoundScene
from makeaface.simulation.round_runner import RoundRunner
from makeaface_firmware.panel.base import NullPanel
from makeaface_firmware.speaker import Speaker
from makeaface_lab.recording.recording_devices import RecordingCamera, RecordingIndicatorDisplay
from makeaface_lab.recording.timeline import Span
from makeaface_models.expressions import Expression

_LEAD_OUT_SECONDS = 3.0


class RoundSession:
    def __init__(
        self,
        config: Config,
        camera: RecordingCamera,
        display: RecordingIndicatorDisplay,
        speaker: Speaker,
        event_loop: EventLoop,
    ) -> None:
        self._camera = camera
        self._prompt: tuple[float, Span] | None = None
        devices = Devices(camera, NullPanel(), display, speaker)
        self._runner = RoundRunner(config, devices, event_loop, on_iteration=self._update_timeline)
        display.should_record = self._should_record

    def get_scripted_expression(self) -> Expression:
        return self._runner.get_scripted_expression()

    def record_round(self, activity_name: str, settings: Settings, *, is_unattended: bool) -> None:
        """If `is_unattended`, the adult's button presses are scripted."""
        tries = self._runner.run_round(
            activity_name,
            settings=settings,
            is_unattended=is_unattended,
            lead_in_seconds=0,
            lead_out_seconds=_LEAD_OUT_SECONDS,
        )
        for _ in tries:
            pass

    def _should_record(self) -> bool:
        return self._runner.is_round_active and is_camera_required(self._runner.state)

    def _update_timeline(self, controller: KioskController) -> None:
        prompt = get_scored_prompt(controller.state) if self._runner.is_round_active else None
        if prompt != self._prompt:
            self._prompt = prompt
            self._camera.set_span(prompt and prompt[1])


def get_scored_prompt(state: GameState) -> tuple[float, Span] | None:
    """Return the start time and the span of the prompt that is being scored, if any."""
    match state.scene:
        case RoundScene(round=round_, phase=ScoringPhase(), start_time=start_time):
            cue = round_.cue
            return start_time, Span(
                cue.target,
                str(cue.task),
                cue.story.id if cue.story else cue.avatar or "",
                modality=str(cue.modality or ""),
                activity=round_.activity.name,
            )
    return None
