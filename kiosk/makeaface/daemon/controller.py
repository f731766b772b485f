"""The main loop: events go through the game's `step`, and the devices follow its state."""

import math
from collections import deque
from collections.abc import Collection
from concurrent.futures import Future
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Self

from makeaface import devices as factories
from makeaface.config.schema import Config
from makeaface.daemon.active_config import ActiveConfig
from makeaface.daemon.runtime.event_loop import Callback, EventLoop, Timer
from makeaface.daemon.runtime.fault_registry import FaultRegistry
from makeaface.daemon.runtime.systemd import SystemdNotifier, log_event
from makeaface.daemon.runtime.watchdog import check_for_crashes, check_for_stalls
from makeaface.daemon.services.audio import AudioService
from makeaface.daemon.services.display import DisplayController
from makeaface.daemon.services.drive import DriveService
from makeaface.daemon.services.panel import PanelController
from makeaface.daemon.services.setup import SetupEnvironment, SetupService, get_trial_preferences
from makeaface.daemon.services.storage import StorageService, StoreFactory
from makeaface.daemon.status import ServiceState, StatusSummary, summarize_status
from makeaface.daemon.vision.service import VisionService
from makeaface.devices import Devices, PipelineFactory
from makeaface.domain.classroom import ClassroomSnapshot
from makeaface.domain.drives import DriveJob, DriveTask
from makeaface.domain.faults import Component
from makeaface.domain.records import generate_id
from makeaface.domain.store_commands import StoreCommand
from makeaface.drive_jobs.context import DrivePaths
from makeaface.errors import FaultCause, KioskError
from makeaface.game import selectors
from makeaface.game.effects import Effect, LoadProgress, PlayVoicePrompt, StopAudio
from makeaface.game.events import (
    ButtonPressed,
    ButtonReleased,
    Event,
    FrameProcessed,
    StopRound,
    Tick,
)
from makeaface.game.machine import step
from makeaface.game.menu.drive_job_pages import RunDriveJob
from makeaface.game.setup.messages import LoadSetupOptions, RunSetupChecks
from makeaface.game.state import GameState
from makeaface.ipc.protocol import LeaseResource
from makeaface_firmware.board import poll_voltage_alarm
from makeaface_firmware.controls import Button, ButtonEdge
from makeaface_models.expressions import Expression
from makeaface_models.pipeline import FacePipeline

_HEALTH_INTERVAL_SECONDS = 1
_DEVICE_POLL_INTERVAL_SECONDS = 5
_MAINTENANCE_INTERVAL_SECONDS = 30


class KioskController:
    """A context manager: inside it, call `run_once` until `is_stopping`.

    Owned by the main thread; other threads use `event_loop.call_soon_threadsafe`.
    """

    def __init__(
        self,
        config: Config,
        devices: Devices,
        create_store: StoreFactory,
        event_loop: EventLoop,
        notifier: SystemdNotifier,
        *,
        history_directory: Path | None = None,
        drive_paths: DrivePaths | None = None,
        create_pipeline: PipelineFactory = factories.create_pipeline,
        setup_environment: SetupEnvironment | None = None,
    ) -> None:
        self.event_loop = event_loop
        self.service_state = ServiceState.STARTING
        self.state = GameState(
            classroom=ClassroomSnapshot(),
            scorer_name="",
            model_version="",
            session_seed=generate_id(),
        )
        self.faults = faults = FaultRegistry(event_loop, history_directory, self.send_event)
        self.vision = VisionService(
            event_loop, faults, self.send_event, devices.camera, create_pipeline
        )
        self.storage = StorageService(event_loop, faults, self.send_event, create_store)
        self._drives = DriveService(event_loop, faults, self.send_event, drive_paths)
        self.audio = AudioService(
            event_loop, faults, devices.speaker, config, self._drives.voice_directory
        )
        self.panel = PanelController(event_loop, faults, self._send_edge, devices.panel)
        self.display = DisplayController(faults, self._send_edge, devices.display, config.language)
        self._active_config = ActiveConfig(
            config, self.vision, self.storage, self.audio, self.panel, self.display
        )
        self._setup = SetupService(
            event_loop, self.send_event, setup_environment or SetupEnvironment()
        )
        self._notifier = notifier
        self._events: deque[Event] = deque()
        self._idle_callbacks: deque[Callback] = deque()
        self._starting_components = {Component.MODEL, Component.STORE, Component.CAMERA}
        self._scorer_expressions: Collection[Expression] | None = None  # None until one loads.
        self._rendered_state: GameState | None = None
        self._tick_timer: Timer | None = None
        self._maintenance_due_time = event_loop.get_time() + _MAINTENANCE_INTERVAL_SECONDS

    def __enter__(self) -> Self:
        self._load_missing_pipeline()
        self.storage.run_maintenance()
        for component, future in (
            (Component.CAMERA, self.vision.check_camera()),
            (Component.STORE, self.storage.refresh_classroom()),
        ):
            self.event_loop.call_when_done(
                future, partial(self._starting_components.discard, component)
            )
        self.audio.check_speaker()
        self._drives.start()
        self.event_loop.call_later(0, self._check_health)
        self.event_loop.call_periodically(_HEALTH_INTERVAL_SECONDS, self._check_health)
        self.event_loop.call_periodically(_DEVICE_POLL_INTERVAL_SECONDS, self._poll_devices)
        return self

    def __exit__(self, *exception_info: object) -> None:
        """The only shutdown path: for a signal, an exception and the window's close button."""
        self.request_stop()
        self._notifier.notify_stopping()
        try:
            self.send_event(StopRound())
            self._dispatch_events(self.event_loop.get_time())
        finally:
            self.vision.set_capture_enabled(False)
            self.audio.close()
            self._drives.close()
            self.storage.flush_store()
            self.event_loop.join_workers()
            self.storage.log_abandoned_attempts()
            # A stalled camera runs until the process exits, so its lamp must stay lit until then.
            if not self.vision.is_camera_active:
                self.panel.close()
            self.display.close()

    @property
    def config(self) -> Config:
        return self._active_config.config

    @property
    def is_running(self) -> bool:
        """True if started, and neither leased nor stopping."""
        return self.service_state is ServiceState.RUNNING

    @property
    def is_stopping(self) -> bool:
        return self.service_state is ServiceState.STOPPING

    @property
    def is_in_round(self) -> bool:
        return selectors.is_in_round(self.state)

    def get_status(self) -> StatusSummary:
        return summarize_status(self.service_state, self.state, self.faults)

    def accepts_button(self, button: Button) -> bool:
        """Without a screen a press cannot be deliberate, so only Break is always accepted."""
        return button == Button.BREAK or (self.is_running and self.display.is_open)

    def send_event(self, event: Event) -> None:
        if not isinstance(event, ButtonPressed) or self.accepts_button(event.button):
            self._events.append(event)

    def call_when_idle(self, callback: Callback) -> None:
        """Run `callback` after startup, once no round is in progress and the camera is off."""
        self._idle_callbacks.append(callback)

    def request_stop(self) -> None:
        self.service_state = ServiceState.STOPPING

    def run_once(self, timeout_seconds: float = math.inf) -> None:
        """Wait up to `timeout_seconds` for input or a timer, handle it, and update the outputs.

        Raises:
            WorkerError: If a worker thread has crashed.
        """
        timeout_seconds = min(
            0 if self._events else timeout_seconds,
            self.panel.poll_interval_seconds,
            self.display.get_poll_interval_seconds(has_panel_buttons=self.panel.has_buttons),
        )
        callbacks = self.event_loop.wait_for_callbacks(timeout_seconds)
        now = self.event_loop.get_time()
        for callback in callbacks:
            callback()
            self._dispatch_events(now)
        check_for_crashes(self.event_loop.workers)
        has_just_started = (
            self.service_state is ServiceState.STARTING and not self._starting_components
        )
        if has_just_started:
            self.service_state = ServiceState.RUNNING
            self.state = self._setup.get_initial_state(self.state)
        self.panel.poll_input(now)
        self.display.poll_input()
        self._dispatch_events(now)
        self.event_loop.run_due_timers()
        self._dispatch_events(now)
        while self._idle_callbacks and self._can_run_idle_callbacks:
            self._idle_callbacks.popleft()()
            self._dispatch_events(now)
        self._update_outputs(now)
        if has_just_started:
            self._notifier.notify_ready()
            log_event("started", "Started" if self.faults.has_critical_fault else "Ready")

    def begin_lease(self, resource: LeaseResource) -> Future[None]:
        """Stop using `resource`. Call only when idle. The future completes once it is free."""
        self.service_state = ServiceState.LEASED
        if resource == "store":
            self.storage.flush_store()
            return self.storage.refresh_classroom()
        self.panel.close()
        self.display.close()
        return self.audio.close()

    def end_lease(self) -> None:
        if self.service_state is ServiceState.LEASED:
            self.service_state = ServiceState.RUNNING
            self.storage.run_maintenance()
            self.storage.refresh_classroom()
            self.vision.check_camera()
            self._check_panel_and_display()

    def apply_config(self, config: Config, pipeline: FacePipeline) -> None:
        """Switch to `config`, recreating the devices that it changes. Call only when idle."""
        self._use_pipeline(pipeline)
        self._active_config.set_file_config(config)
        self._rendered_state = None
        self._check_panel_and_display()

    def _check_panel_and_display(self) -> None:
        if self.service_state is not ServiceState.LEASED:
            now = self.event_loop.get_time()
            self.panel.check_device(now)
            self.display.check_device(now)

    def _check_health(self) -> None:
        """Also runs the maintenance once it is due: a round or a lease postpones it."""
        now = self.event_loop.get_time()
        self._check_panel_and_display()
        check_for_stalls(self.event_loop.workers, self.faults, self._notifier, now)
        self._check_scorer()
        poll_voltage_alarm()
        if now >= self._maintenance_due_time and self.is_running and not self.is_in_round:
            self._maintenance_due_time = now + _MAINTENANCE_INTERVAL_SECONDS
            self.storage.run_maintenance()
            self.audio.check_speaker()
            self._load_missing_pipeline()

    def _poll_devices(self) -> None:
        if not self.is_running or self.is_in_round:
            return
        if Component.STORE in self.state.faults:
            self.storage.run_maintenance()
        self.storage.refresh_classroom()
        if not selectors.is_camera_required(self.state):  # A menu page can turn it on.
            self.vision.check_camera()
        self.audio.retry_failed_check()

    def _check_scorer(self) -> None:
        """A scorer from the lab may lack some expressions, which would always score zero."""
        if self._scorer_expressions is None:
            return
        error = None
        required = selectors.get_required_expressions(self.state)
        if unsupported := required.difference(self._scorer_expressions):
            error = KioskError(
                f"The scorer does not know {', '.join(sorted(unsupported))}: "
                "change the expressions in the staff menu",
                fault_cause=FaultCause.EXPRESSION_UNSUPPORTED,
            )
        self.faults.set_fault(Component.MODEL, error, "expressions")

    def _load_missing_pipeline(self) -> None:
        """Start loading the configured scorer, unless one is loaded."""
        if self._scorer_expressions is None:
            future = self.vision.load_pipeline(self.config.scorer)
            self.event_loop.call_when_done(future, partial(self._on_pipeline_loaded, future))

    @property
    def _can_run_idle_callbacks(self) -> bool:
        is_started = self.service_state in (ServiceState.RUNNING, ServiceState.LEASED)
        return is_started and not self.is_in_round and not self.vision.is_camera_active

    def _send_edge(self, edge: ButtonEdge) -> None:
        event_type = ButtonPressed if edge.is_pressed else ButtonReleased
        self.send_event(event_type(edge.button))

    def _dispatch_events(self, now: float) -> None:
        while self._events:
            event = self._events.popleft()
            self.state, effects = step(self.state, event, now)
            if isinstance(event, FrameProcessed):
                self._setup.report_view(
                    self.state,
                    self.vision.latest_frame,
                    event.result,
                    self.vision.frames_per_second,
                )
            elif not self.is_in_round:  # Before the effects, which may use a new device.
                self._active_config.set_preferences(get_trial_preferences(self.state))
            if not selectors.is_camera_required(self.state):
                self.vision.set_capture_enabled(False)
            for effect in effects:
                self._apply_effect(effect)

    def _apply_effect(self, effect: Effect) -> None:
        match effect:
            case PlayVoicePrompt(voice_prompt_key, volume_percent, recording_path):
                self.audio.play_voice_prompt(voice_prompt_key, volume_percent, recording_path)
            case RunDriveJob(job):
                self._start_drive_job(job)
            case StopAudio():
                self.audio.play_voice_prompt(None)
            case LoadSetupOptions() | RunSetupChecks():
                file_config = self._active_config.file_config
                self._setup.apply_effect(effect, self.state, self.config, file_config)
            case _:
                assert isinstance(effect, StoreCommand | LoadProgress), effect
                self.storage.apply_effect(effect)

    def _start_drive_job(self, job: DriveJob) -> None:
        """A restore leases the store, so that no round starts until it has finished."""
        is_restore = job.task == DriveTask.RESTORE_BACKUP
        store_ready = self.begin_lease("store") if is_restore else self.storage.refresh_classroom()
        on_finished = self.end_lease if is_restore else self.storage.refresh_classroom
        self._drives.start_job(job, self.config, self.state.classroom, store_ready, on_finished)

    def _update_outputs(self, now: float) -> None:
        state = self.state
        led_state = selectors.get_led_state(state)
        if not self.accepts_button(Button.REQUEST):
            led_state = replace(led_state, is_request_lit=False, is_imitate_lit=False)
        if self.vision.is_camera_active and not led_state.is_camera_lit:
            led_state = replace(led_state, is_camera_lit=True)
        self.panel.set_leds(led_state)  # The lamp must be lit before the camera starts.
        self.vision.set_baseline(selectors.get_baseline(state))
        self.vision.set_capture_enabled(selectors.is_camera_required(state))
        self.vision.update_metering(is_locked=selectors.is_exposure_locked(state))
        if state is not self._rendered_state or self.display.needs_redraw:
            self._rendered_state = state
            self._schedule_tick(selectors.get_next_tick_time(state, now))
            self.display.render_state(state, now, self.vision.latest_frame)
        if self.display.is_quit_requested:
            self.request_stop()
        if not self.is_stopping:
            self._notifier.set_status(self.get_status().text)

    def _schedule_tick(self, due_time: float) -> None:
        if self._tick_timer:
            self.event_loop.cancel_timer(self._tick_timer)
        self._tick_timer = self.event_loop.call_at(due_time, self._on_tick)

    def _on_tick(self) -> None:
        self._rendered_state = None  # An animation advances even if the state does not change.
        self.send_event(Tick())

    def _on_pipeline_loaded(self, future: Future[FacePipeline]) -> None:
        self._starting_components.discard(Component.MODEL)
        if error := future.exception():
            self.faults.set_fault(Component.MODEL, error)
        else:
            self._use_pipeline(future.result())

    def _use_pipeline(self, pipeline: FacePipeline) -> None:
        self._scorer_expressions = pipeline.scorer.expressions
        self.state = replace(
            self.state, scorer_name=pipeline.scorer.name, model_version=pipeline.version
        )
        self.vision.set_pipeline(pipeline)
        self.faults.set_fault(Component.MODEL, None)
        self._check_scorer()
