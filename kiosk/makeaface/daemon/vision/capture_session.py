"""The only state that the camera, inference and main threads share."""

import threading
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from makeaface_firmware.camera.base import Frame, Metering
from makeaface_models.types import FrameResult

_Value = TypeVar("_Value")


class LatestValueSlot(Generic[_Value]):
    """A thread-safe buffer of size one, in which a new value replaces an unconsumed one."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._value: _Value | None = None

    def put_value(self, value: _Value) -> bool:
        """Store `value`. Return True if the slot was empty, so the consumer needs notifying."""
        with self._lock:
            was_empty = self._value is None
            self._value = value
        return was_empty

    def pop_value(self) -> _Value | None:
        with self._lock:
            value = self._value
            self._value = None
        return value


@dataclass(frozen=True, eq=False)
class CaptureSession:
    """One run of the camera, from its start until a break, a fault or the end of the round.

    Every consumer drops its input once `stop_event` is set, so no frame of one session can
    affect the next.
    """

    stop_event: threading.Event = field(default_factory=threading.Event)
    frames: LatestValueSlot[Frame] = field(default_factory=LatestValueSlot)
    metering: LatestValueSlot[Metering] = field(default_factory=LatestValueSlot)
    results: LatestValueSlot[tuple[Frame, FrameResult]] = field(default_factory=LatestValueSlot)
