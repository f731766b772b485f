from makeaface.game.signals.visibility import FaceVisibility
from makeaface_models.types import FaceStatus


def test_camera_stall_adds_at_most_one_frame_interval():
    assert FaceVisibility(0, 0).add_frame(FaceStatus.OK, 5).visible_seconds == 0.25


def test_warning_appears_after_delay_and_changes_after_minimum_duration():
    visibility = FaceVisibility(0, 0)
    for now, status, expected_warning in (
        (1.4, FaceStatus.TOO_FAR, None),
        (1.5, FaceStatus.TOO_FAR, FaceStatus.TOO_FAR),
        (4.4, FaceStatus.COVERED, FaceStatus.TOO_FAR),
        (4.5, FaceStatus.COVERED, FaceStatus.COVERED),
        (4.6, FaceStatus.OK, None),
    ):
        visibility = visibility.add_frame(status, now)
        assert visibility.displayed_warning == expected_warning, now
