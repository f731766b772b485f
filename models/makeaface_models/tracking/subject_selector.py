"""Selection of the player's face. Only positions and sizes are compared, never identities."""

import math
from collections.abc import Sequence

from makeaface_models.geometry import Roi, is_same_position
from makeaface_models.types import FaceStatus

# Prominence ratios. They are guesses, tested on composed scenes.
_SELECTION_RATIO = 1.25  # Over the next face, to be selected.
_RETENTION_RATIO = 1.08  # Over the next face, to stay selected while rocking.
_TAKEOVER_RATIO = 1.5  # Over the anchor: a player who sits down in front of a poster.
_RETURN_RATIO = 0.7  # Of the anchor, to be treated as the returning player.
_ANCHOR_TIME_CONSTANT_SECONDS = 4.0
_MAX_BYSTANDER_OFFSET = 0.7  # In ROI sizes.


class SubjectSelector:
    """Tracks the anchor (the player's habitual position) and bystanders, for one frame size."""

    def __init__(self, height: int, width: int) -> None:
        self.frame_shape = height, width
        self.is_ambiguous = False
        self._anchor: Roi | None = None
        self._bystanders: list[Roi] = []

    @property
    def anchor(self) -> Roi | None:
        return self._anchor

    def compute_prominence(self, face: Roi) -> float:
        """Return the face's size, weighted to half at about a third of the frame off center."""
        height, width = self.frame_shape
        dx = face.x / width - 0.5
        dy = (face.y / height - 0.5) / 2
        return face.size * math.exp(-(dx**2 + dy**2) / 0.16)

    def select_subject(self, faces: Sequence[Roi], tracked_face: Roi | None) -> Roi | FaceStatus:
        """Return the element of `faces` that is the player, or the reason why none is.

        `tracked_face` is the element that has been tracked continuously up to this frame.
        """
        candidates = filter(self._can_be_subject, faces)
        subject = max(candidates, key=self.compute_prominence, default=None)
        if tracked_face and self._anchor and not (subject and self._can_take_over(subject)):
            subject = tracked_face
        if subject is None:
            return self._get_absence_status(faces)
        other_faces = [face for face in faces if face is not subject]
        rival_prominence = max(map(self.compute_prominence, other_faces), default=0)
        min_ratio = _RETENTION_RATIO if self._anchor and not self.is_ambiguous else _SELECTION_RATIO
        self.is_ambiguous = self.compute_prominence(subject) < rival_prominence * min_ratio
        if not self.is_ambiguous:
            if self._anchor is None or self._can_take_over(subject):
                self._anchor = subject
            self._bystanders = other_faces or self._bystanders
        return subject

    def update_anchor(self, subject: Roi, elapsed_seconds: float) -> None:
        """Move the anchor toward `subject`, too slowly to follow a player who walks away."""
        if (anchor := self._anchor) and not self.is_ambiguous:
            alpha = min(1.0, elapsed_seconds / _ANCHOR_TIME_CONSTANT_SECONDS)
            self._anchor = Roi(
                anchor.x + (subject.x - anchor.x) * alpha,
                anchor.y + (subject.y - anchor.y) * alpha,
                anchor.size + (subject.size - anchor.size) * alpha,
            )

    def _can_take_over(self, face: Roi) -> bool:
        return self._is_above_anchor(face, _TAKEOVER_RATIO)

    def _is_above_anchor(self, face: Roi, ratio: float) -> bool:
        assert self._anchor
        return self.compute_prominence(face) > self.compute_prominence(self._anchor) * ratio

    def _can_be_subject(self, face: Roi) -> bool:
        if not self._anchor or is_same_position(face, self._anchor) or self._can_take_over(face):
            return True
        return not self._is_bystander(face) and self._is_above_anchor(face, _RETURN_RATIO)

    def _is_bystander(self, face: Roi) -> bool:
        return any(
            is_same_position(face, bystander, _MAX_BYSTANDER_OFFSET)
            for bystander in self._bystanders
        )

    def _get_absence_status(self, faces: Sequence[Roi]) -> FaceStatus:
        new_faces = [face for face in faces if not self._is_bystander(face)]
        if not new_faces or self._anchor is None:
            return FaceStatus.NO_FACE
        is_small = max(face.size for face in new_faces) < self._anchor.size * _RETURN_RATIO
        return FaceStatus.TOO_FAR if is_small else FaceStatus.OFF_CENTER
