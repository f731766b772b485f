"""The service's life cycle, and the status that systemd and `makeaface status` report."""

from enum import Enum, auto
from typing import NamedTuple

from makeaface.daemon.runtime.fault_registry import FaultRegistry
from makeaface.game.selectors import is_in_round
from makeaface.game.state import GameState, MenuScene


class ServiceState(Enum):
    STARTING = auto()  # The models, the store and the camera have not all been tried yet.
    RUNNING = auto()
    LEASED = auto()  # A command has exclusive use of the store or the devices.
    STOPPING = auto()


class StatusSummary(NamedTuple):
    state_name: str  # A released value of `state` in `status --json`.
    text: str


def summarize_status(
    service_state: ServiceState, game_state: GameState, faults: FaultRegistry
) -> StatusSummary:
    if service_state is ServiceState.STARTING:
        return StatusSummary("starting", "Starting")
    if service_state is ServiceState.LEASED:
        return StatusSummary("lent", "Lent to a command")
    messages = [fault.message for fault in faults.list_faults()]
    if is_in_round(game_state):
        summary = StatusSummary("in_round", "In a round")
    elif faults.has_critical_fault:
        return StatusSummary("fault", messages[0])
    elif isinstance(game_state.scene, MenuScene):
        summary = StatusSummary("menu", "In the staff menu")
    else:
        summary = StatusSummary("ready", "Ready")
    classroom = game_state.classroom
    for is_due, message in (
        (classroom.is_date_overdue, "Nobody can play until staff give the date"),
        (classroom.has_card_moved, "The card has moved: staff must say if the class is the same"),
        (classroom.is_store_recovered, "The store was rebuilt: see the staff menu"),
    ):
        messages += [message] * is_due
    return summary._replace(text=". ".join([summary.text, *messages[:1]]))
