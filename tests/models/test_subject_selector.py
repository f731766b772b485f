from hypothesis import given
from hypothesis import strategies as st

from makeaface_models.geometry import Roi
from makeaface_models.tracking.subject_selector import SubjectSelector
from tests.support.scenes import ROIS


@given(st.lists(ROIS, min_size=1, max_size=4))
def test_select_subject_returns_most_prominent_face_or_flags_ambiguity(faces):
    selector = SubjectSelector(480, 640)
    subject = selector.select_subject(faces, None)
    prominence = selector.compute_prominence(subject)
    rivals = [selector.compute_prominence(face) for face in faces if face is not subject]
    assert all(rival <= prominence for rival in rivals)
    assert selector.is_ambiguous or all(rival * 1.2 < prominence for rival in rivals)


def test_select_subject_after_player_walks_away_ignores_aide():
    selector = SubjectSelector(480, 640)
    aide = Roi(560, 240, 200)
    for x in range(320, 0, -40):
        player = Roi(x, 240, 160)
        assert selector.select_subject([player, aide], player) is player
        selector.update_anchor(player, 0.1)
    assert selector.select_subject([aide], None) is not aide
