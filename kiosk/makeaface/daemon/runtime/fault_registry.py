"""The active faults. Each change is sent once to the game, the journal and the fault history."""

import logging
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from makeaface.daemon.runtime.event_loop import EventLoop
from makeaface.daemon.runtime.systemd import log_event
from makeaface.domain.faults import Component, Fault
from makeaface.errors import get_fault_cause
from makeaface.fault_history import append_fault_history
from makeaface.game.events import Event, FaultCleared, FaultRaised

_CRITICAL_COMPONENTS = [component for component in Component if component.severity.is_critical]


class ActiveFault(NamedTuple):
    component: Component
    message: str


class FaultRegistry:
    """Owned by the main thread; other threads call only `post_fault` and `log_fault`.

    A `fault_key` distinguishes the independent faults of one component.
    """

    def __init__(
        self,
        event_loop: EventLoop,
        history_directory: Path | None,
        send_event: Callable[[Event], None],
    ) -> None:
        self._event_loop = event_loop
        self._history_directory = history_directory
        self._send_event = send_event
        self._history_worker = event_loop.create_worker(Component.HISTORY)
        self._faults: dict[tuple[Component, str], Fault] = {}

    @property
    def has_critical_fault(self) -> bool:
        return any(component.severity.is_critical for component, _ in self._faults)

    def list_faults(self) -> list[ActiveFault]:
        """Return the critical faults by priority, followed by the others, oldest first."""
        faults = [ActiveFault(key[0], fault.message) for key, fault in self._faults.items()]
        return sorted(faults, key=_get_priority)

    def set_fault(
        self, component: Component, error: BaseException | None, fault_key: str = ""
    ) -> None:
        """Raise a fault with the message of `error`, or clear it if `error` is None."""
        self._update_fault(component, _describe_error(error), fault_key)

    def post_fault(
        self, component: Component, error: BaseException | None, fault_key: str = ""
    ) -> None:
        """Thread-safe `set_fault`."""
        # Formatted here, because the exception's traceback could keep a camera frame alive.
        self._event_loop.call_soon_threadsafe(
            partial(self._update_fault, component, _describe_error(error), fault_key)
        )

    def log_fault(self, component: Component, message: str) -> None:
        """Write to the journal and the history without raising an active fault."""
        log_event("fault", message, component=component, level=logging.ERROR)
        if self._history_directory:
            self._history_worker.submit_job(
                partial(append_fault_history, self._history_directory, component, message)
            )

    def notify_game(self, component: Component) -> None:
        """Send the game the newest active fault of `component`, or `FaultCleared`."""
        faults = [fault for key, fault in self._faults.items() if key[0] == component]
        self._send_event(FaultRaised(component, *faults[-1]) if faults else FaultCleared(component))

    def _update_fault(self, component: Component, fault: Fault | None, fault_key: str) -> None:
        previous_fault = self._faults.get((component, fault_key))
        if fault == previous_fault:
            return
        if fault:
            self._faults[component, fault_key] = fault
            self.log_fault(component, fault.message)
        else:
            message = self._faults.pop((component, fault_key)).message
            log_event("recovered", f"Cleared: {message}", component=component)
        self.notify_game(component)


def _describe_error(error: BaseException | None) -> Fault | None:
    return None if error is None else Fault(str(error), get_fault_cause(error))


def _get_priority(fault: ActiveFault) -> int:
    if fault.component.severity.is_critical:
        return _CRITICAL_COMPONENTS.index(fault.component)
    return len(_CRITICAL_COMPONENTS)
