"""Control parameters of an avatar's face: expression poses and retargeting of a tracked face."""

from dataclasses import dataclass, replace

from makeaface.domain.records import PromptLevel
from makeaface_models.expressions import EXPRESSIONS, Expression
from makeaface_models.landmarks import DEFAULT_BASELINE_MEASUREMENTS, FaceMeasurements, measure_face
from makeaface_models.scoring.hints import Hint, get_guided_hints
from makeaface_models.types import Face, Scores

_MAX_ROLL_DEGREES = 10.0  # A larger roll moves the hair outside the portrait.
_MIN_BASELINE_LID_GAP = 0.04  # Bounds the divisor: some baselines are taken with the eyes shut.


@dataclass(frozen=True)
class FaceRig:
    """Movement intensities from 0 (neutral) to 1; `yaw`, `pitch` and `roll` are in degrees."""

    brows_up: float = 0.0
    inner_brows_up: float = 0.0
    frown: float = 0.0
    eyes_wide: float = 0.0
    eyes_shut: float = 0.0
    squint: float = 0.0
    cheeks_up: float = 0.0
    nose_wrinkle: float = 0.0
    smile: float = 0.0
    corners_down: float = 0.0
    stretch: float = 0.0
    pucker: float = 0.0
    upper_lip_up: float = 0.0
    lower_lip_down: float = 0.0
    chin_up: float = 0.0
    jaw_drop: float = 0.0
    yaw: float = 0.0
    pitch: float = 0.0
    roll: float = 0.0

    def interpolate_to(self, other: "FaceRig", alpha: float) -> "FaceRig":
        """Interpolate linearly: `alpha` 0 gives this rig and 1 gives `other`."""
        pairs = zip(vars(self).values(), vars(other).values(), strict=True)
        return FaceRig(*(start * (1 - alpha) + end * alpha for start, end in pairs))


NEUTRAL_RIG = FaceRig()
# The movements that Ekman and Friesen's Facial Action Coding System lists for each expression.
_EXPRESSION_RIGS = {
    Expression.NEUTRAL: NEUTRAL_RIG,
    Expression.HAPPY: FaceRig(
        smile=1, cheeks_up=1, jaw_drop=0.42, eyes_shut=0.16, inner_brows_up=0.15,
    ),
    Expression.SAD: FaceRig(
        inner_brows_up=1, frown=0.2, eyes_shut=0.2, squint=0.2, corners_down=1, chin_up=1,
        stretch=0.1,
    ),
    Expression.ANGRY: FaceRig(
        frown=1, squint=0.6, nose_wrinkle=0.75, corners_down=0.65, upper_lip_up=0.9,
        lower_lip_down=1, jaw_drop=0.26, stretch=0.3, pucker=0.15,
    ),
    Expression.SURPRISED: FaceRig(brows_up=1, eyes_wide=0.9, jaw_drop=1, pucker=0.8),
    Expression.SCARED: FaceRig(
        brows_up=0.4, inner_brows_up=1, frown=0.3, eyes_wide=1, stretch=1, corners_down=0.15,
        jaw_drop=0.6, lower_lip_down=0.6, upper_lip_up=0.35,
    ),
    Expression.DISGUSTED: FaceRig(
        frown=0.4, inner_brows_up=0.2, squint=1, eyes_shut=0.4, cheeks_up=0.8, nose_wrinkle=1,
        upper_lip_up=0.65, corners_down=0.9, chin_up=0.8, pucker=0.5,
    ),
}  # fmt: skip


# Each movement alone, at a strength that is easy to see.
_MOVEMENT_RIGS = {
    Hint.CORNERS_UP: FaceRig(smile=1),
    Hint.CORNERS_DOWN: FaceRig(corners_down=1, chin_up=1),
    Hint.OPEN_MOUTH: FaceRig(jaw_drop=1, pucker=0.8),
    Hint.STRETCH_MOUTH: FaceRig(stretch=1, jaw_drop=0.4, lower_lip_down=0.6),
    Hint.WRINKLE_NOSE: FaceRig(nose_wrinkle=1, upper_lip_up=0.65),
    Hint.WIDEN_EYES: FaceRig(eyes_wide=1),
    Hint.NARROW_EYES: FaceRig(squint=1, eyes_shut=0.35),
    Hint.BROWS_UP: FaceRig(brows_up=1),
    Hint.BROWS_DOWN: FaceRig(frown=1),
    Hint.INNER_BROWS_UP: FaceRig(inner_brows_up=1),
}


def get_movement_rig(hint: Hint) -> FaceRig:
    """Return the pose in which only the region of `hint` has moved."""
    return _MOVEMENT_RIGS.get(hint, NEUTRAL_RIG)


def get_guided_rig(expression: Expression) -> FaceRig:
    """Return the movements that guided help teaches for `expression`, made together."""
    rigs = [vars(get_movement_rig(hint)) for hint in get_guided_hints(expression)]
    return FaceRig(**{name: max(rig[name] for rig in rigs) for name in vars(NEUTRAL_RIG)})


def get_model_rig(expression: Expression, prompt_level: PromptLevel | None) -> FaceRig:
    """Return the pose that the avatar shows for `expression` at `prompt_level`."""
    is_guided = prompt_level == PromptLevel.GUIDED
    return get_guided_rig(expression) if is_guided else get_expression_rig(expression)


def get_expression_rig(expression: Expression, intensity: float = 1.0) -> FaceRig:
    """Return the pose of `expression`, eased in from neutral as `intensity` goes from 0 to 1."""
    return NEUTRAL_RIG.interpolate_to(_EXPRESSION_RIGS[expression], apply_easing(intensity))


def retarget_face(
    face: Face,
    baseline_measurements: FaceMeasurements | None = None,
    scores: Scores | None = None,
) -> FaceRig:
    """Return the rig that reproduces the mirror image of a tracked face.

    Landmarks drive the rig. They do not capture a wrinkled nose or a pout, so each expression's
    pose is blended in according to `scores`, except for the jaw and the eyelids.
    """
    landmark_rig = _retarget_landmarks(
        measure_face(face.landmarks), baseline_measurements or DEFAULT_BASELINE_MEASUREMENTS
    )
    intensities = vars(landmark_rig).copy()
    if scores is not None:
        for expression, score in zip(EXPRESSIONS, scores, strict=True):
            weight = _normalize_range(float(score), 2, 9)
            for movement, intensity in vars(_EXPRESSION_RIGS[expression]).items():
                intensities[movement] = max(intensities[movement], intensity * weight)
    return replace(
        FaceRig(**intensities),
        jaw_drop=landmark_rig.jaw_drop,
        eyes_shut=landmark_rig.eyes_shut,
        yaw=-face.pose.yaw,
        pitch=face.pose.pitch,
        roll=min(max(-face.pose.roll, -_MAX_ROLL_DEGREES), _MAX_ROLL_DEGREES),
    )


def _retarget_landmarks(measurements: FaceMeasurements, baseline: FaceMeasurements) -> FaceRig:
    delta = FaceMeasurements(*(a - b for a, b in zip(measurements, baseline, strict=True)))
    lid_gap_ratio = measurements.eyelid_gap / max(baseline.eyelid_gap, _MIN_BASELINE_LID_GAP)
    jaw_drop = _normalize_range(delta.mouth_opening, 0.02, 0.32)
    smile_delta = delta.lip_corner_height + 0.5 * delta.mouth_width - 0.1 * jaw_drop
    smile = _normalize_range(smile_delta, 0.02, 0.14)
    return FaceRig(
        brows_up=_normalize_range(delta.brow_height, 0.012, 0.06),
        inner_brows_up=_normalize_range(delta.inner_brow_height, 0.012, 0.05),
        frown=_normalize_range(-delta.brow_height, 0.012, 0.05) * (1 - smile),
        eyes_wide=_normalize_range(lid_gap_ratio, 1.1, 1.4),
        eyes_shut=_normalize_range(-lid_gap_ratio, -0.65, -0.35),
        cheeks_up=smile,
        smile=smile,
        corners_down=_normalize_range(-delta.lip_corner_height, 0.015, 0.06) * (1 - jaw_drop),
        pucker=_normalize_range(-delta.mouth_width, 0.02, 0.12),
        jaw_drop=jaw_drop,
    )


def _normalize_range(value: float, start: float, end: float) -> float:
    """Map [`start`, `end`] linearly to [0, 1] and clamp the result."""
    return min(max((value - start) / (end - start), 0.0), 1.0)


def apply_easing(alpha: float) -> float:
    """Apply smoothstep to `alpha`, clamped to [0, 1]."""
    alpha = _normalize_range(alpha, 0, 1)
    return alpha * alpha * (3 - 2 * alpha)
