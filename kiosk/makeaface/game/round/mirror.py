"""Smoothing of the avatar that mirrors the child in free play."""

from makeaface.domain.face_rig import FaceRig
from makeaface.game.phases import MirrorPhase

_TIME_CONSTANT_SECONDS = 0.06  # Hides landmark jitter.
# The displayed rig is updated only if a parameter differs by more than its dead band.
_DEAD_BAND_DEGREES = {"yaw": 2, "pitch": 2, "roll": 1}
_DEFAULT_DEAD_BAND = 0.05


def update_mirror(phase: MirrorPhase, target_rig: FaceRig, elapsed_seconds: float) -> MirrorPhase:
    alpha = elapsed_seconds / (elapsed_seconds + _TIME_CONSTANT_SECONDS)
    smoothed_rig = phase.smoothed_rig.interpolate_to(target_rig, alpha)
    displayed_values = vars(phase.rig)
    has_moved = any(
        abs(value - displayed_values[name]) > _DEAD_BAND_DEGREES.get(name, _DEFAULT_DEAD_BAND)
        for name, value in vars(smoothed_rig).items()
    )
    return MirrorPhase(smoothed_rig if has_moved else phase.rig, smoothed_rig)
