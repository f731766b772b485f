"""The composition root: connects the config, devices, store, socket and signals to the loop."""

import signal
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import partial
from pathlib import Path

from makeaface.config.schema import Config
from makeaface.daemon.controller import KioskController
from makeaface.daemon.request_handler import RequestHandler
from makeaface.daemon.runtime.event_loop import Callback, EventLoop
from makeaface.daemon.runtime.systemd import configure_logging, create_notifier, log_event
from makeaface.daemon.services.setup import RunChecks, SetupEnvironment
from makeaface.devices import create_devices
from makeaface.domain.faults import Component
from makeaface.drive_jobs.context import get_drive_paths
from makeaface.errors import ConfigError, KioskError
from makeaface.fault_history import append_fault_history
from makeaface.ipc.protocol import IpcError
from makeaface.ipc.server import IpcServer
from makeaface.paths import NEW_IMAGE_MARKER_PATH, get_socket_path
from makeaface.storage import BufferedStore
from makeaface_firmware.memory import release_unused_memory
from makeaface_models.pipeline import FacePipeline


def run_service(
    load_config: Callable[[], Config], data_directory: Path, run_setup_checks: RunChecks
) -> None:
    """Run until SIGTERM, SIGINT or the window's close button. SIGHUP calls `load_config` again."""
    configure_logging()
    notifier = create_notifier()
    with suppress(OSError):  # The store reports the failure as a fault on the screen.
        data_directory.mkdir(mode=0o700, parents=True, exist_ok=True)
    try:
        config = load_config()
    except ConfigError as error:
        notifier.set_status(str(error))
        append_fault_history(data_directory, Component.CONFIG, str(error))
        raise
    event_loop = EventLoop()
    controller = KioskController(
        config,
        create_devices(config),
        partial(BufferedStore, data_directory, config.retention_days),
        event_loop,
        notifier,
        history_directory=data_directory,
        drive_paths=get_drive_paths(data_directory),
        setup_environment=SetupEnvironment(NEW_IMAGE_MARKER_PATH.exists(), run_setup_checks),
    )
    signal_callbacks: dict[int, Callback] = {
        signal.SIGTERM: controller.request_stop,
        signal.SIGINT: controller.request_stop,
        signal.SIGHUP: ConfigReloader(controller, load_config).reload_config,
    }
    with (
        _handle_signals(event_loop, signal_callbacks),
        _serve_requests(controller, get_socket_path(data_directory)),
        controller,
    ):
        _run_until_stopped(controller)
    log_event("stopped", "Stopped")


class ConfigReloader:
    """Reloads the config file on SIGHUP. Owned by the main thread."""

    def __init__(self, controller: KioskController, load_config: Callable[[], Config]) -> None:
        self._controller = controller
        self._load_config = load_config

    def reload_config(self) -> None:
        """Load the config and its scorer, and apply them once no round is in progress.

        If either is invalid, raise a fault and keep the current config.
        """
        try:
            config = self._load_config()
        except KioskError as error:
            self._reject_config(error)
            return
        future = self._controller.vision.load_pipeline(config.scorer)
        self._controller.event_loop.call_when_done(
            future, partial(self._on_pipeline_loaded, config, future)
        )

    def _on_pipeline_loaded(self, config: Config, future: Future[FacePipeline]) -> None:
        if error := future.exception():
            self._reject_config(error)
            return
        self._controller.faults.set_fault(Component.CONFIG, None)
        self._controller.call_when_idle(partial(self._apply_config, config, future.result()))

    def _apply_config(self, config: Config, pipeline: FacePipeline) -> None:
        self._controller.apply_config(config, pipeline)
        log_event("reloaded", "Config reloaded", component=Component.CONFIG)

    def _reject_config(self, cause: BaseException) -> None:
        error = ConfigError(f"New config refused, the old one is kept: {cause}")
        self._controller.faults.set_fault(Component.CONFIG, error)


def _run_until_stopped(controller: KioskController) -> None:
    """Run the main loop, releasing memory after start-up and whenever the camera has stopped."""
    was_idle = False
    while not controller.is_stopping:
        controller.run_once()
        is_idle = controller.is_running and not controller.vision.is_camera_active
        if is_idle and not was_idle:
            release_unused_memory()
        was_idle = is_idle


@contextmanager
def _handle_signals(event_loop: EventLoop, callbacks: Mapping[int, Callback]) -> Iterator[None]:
    with ExitStack() as stack:
        for signal_number in callbacks:
            previous_handler = signal.signal(
                signal_number, lambda number, _: event_loop.call_soon_threadsafe(callbacks[number])
            )
            stack.callback(signal.signal, signal_number, previous_handler)
        yield


@contextmanager
def _serve_requests(controller: KioskController, socket_path: Path) -> Iterator[None]:
    """Listen on `socket_path`. If it cannot be created, raise a fault and run without it."""
    handler = RequestHandler(controller)
    with ExitStack() as stack:
        try:
            server = IpcServer(socket_path, handler.on_request, handler.on_request_finished)
            stack.enter_context(closing(server))
        except OSError as error:
            message = f"Commands cannot reach the kiosk: {socket_path}: {error.strerror}"
            controller.faults.set_fault(Component.SOCKET, IpcError(message))
        yield
