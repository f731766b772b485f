"""Accumulates how long the face has been visible, and why it was hidden."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from makeaface_models.types import FaceStatus

_MAX_FRAME_INTERVAL_SECONDS = 0.25  # The excess of a longer interval is a stall and is not counted.
_WARNING_DELAY_SECONDS = 1.5  # A shorter absence produces no warning. An estimate.
_MIN_WARNING_SECONDS = 3.0  # Long enough to play one voice prompt.


@dataclass(frozen=True)
class FaceVisibility:
    """Visibility during one phase. A hidden face pauses `visible_seconds` without resetting it."""

    last_frame_time: float
    last_visible_time: float
    status: FaceStatus | None = None  # Of the latest frame; None before the first.
    visible_seconds: float = 0.0
    hidden_seconds_by_status: Mapping[FaceStatus, float] = field(default_factory=dict)
    displayed_warning: FaceStatus | None = None  # Debounced: the status reported to the child.
    warning_start_time: float = 0.0

    @property
    def dominant_hidden_status(self) -> FaceStatus | None:
        """The status with the most hidden time, or None if the face was never hidden."""
        hidden_seconds = self.hidden_seconds_by_status
        return max(hidden_seconds, key=hidden_seconds.__getitem__, default=None)

    def add_frame(self, status: FaceStatus, now: float) -> "FaceVisibility":
        frame_interval = min(now - self.last_frame_time, _MAX_FRAME_INTERVAL_SECONDS)
        if status == FaceStatus.OK:
            return FaceVisibility(
                last_frame_time=now,
                last_visible_time=now,
                status=status,
                visible_seconds=self.visible_seconds + frame_interval,
                hidden_seconds_by_status=self.hidden_seconds_by_status,
            )
        hidden_seconds = dict(self.hidden_seconds_by_status)
        hidden_seconds[status] = hidden_seconds.get(status, 0) + frame_interval
        visibility = replace(
            self, last_frame_time=now, status=status, hidden_seconds_by_status=hidden_seconds
        )
        if self._should_display_warning(status, now):
            return replace(visibility, displayed_warning=status, warning_start_time=now)
        return visibility

    def _should_display_warning(self, status: FaceStatus, now: float) -> bool:
        if now - self.last_visible_time < _WARNING_DELAY_SECONDS:
            return False
        if self.displayed_warning is None:
            return True
        has_expired = now - self.warning_start_time >= _MIN_WARNING_SECONDS
        return has_expired and status != self.displayed_warning
