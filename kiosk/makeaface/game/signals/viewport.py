"""The region of the camera frame that the self-view displays."""

from dataclasses import dataclass

from makeaface_models.landmarks import LEFT_EYE_OUTER, RIGHT_EYE_OUTER
from makeaface_models.types import Face

_TIME_CONSTANT_SECONDS = 0.5
# Dead bands, as fractions of the eye span.
_X_DEAD_BAND = 0.7
_Y_DEAD_BAND = 0.5
_SPAN_DEAD_BAND = 0.2


@dataclass(frozen=True)
class PreviewViewport:
    """Follows the face, in frame pixels. Dead bands keep it static while a child rocks."""

    center_x: float
    center_y: float
    eye_span: float  # The distance between the outer eye corners.

    @classmethod
    def from_face(cls, face: Face) -> "PreviewViewport":
        left_corner = complex(*face.landmarks[LEFT_EYE_OUTER])
        right_corner = complex(*face.landmarks[RIGHT_EYE_OUTER])
        center = (left_corner + right_corner) / 2
        return cls(center.real, center.imag, abs(right_corner - left_corner))

    def track_face(self, face: Face, elapsed_seconds: float) -> "PreviewViewport":
        alpha = elapsed_seconds / (elapsed_seconds + _TIME_CONSTANT_SECONDS)
        target = PreviewViewport.from_face(face)

        def smooth_value(current: float, target_value: float, dead_band: float) -> float:
            error = target_value - current
            tolerance = dead_band * self.eye_span
            return current + alpha * (error - min(max(error, -tolerance), tolerance))

        return PreviewViewport(
            smooth_value(self.center_x, target.center_x, _X_DEAD_BAND),
            smooth_value(self.center_y, target.center_y, _Y_DEAD_BAND),
            smooth_value(self.eye_span, target.eye_span, _SPAN_DEAD_BAND),
        )
