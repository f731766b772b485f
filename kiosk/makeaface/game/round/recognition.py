"""The answers to recognition questions."""

from dataclasses import replace

from makeaface.domain.records import QuestionType, RecognitionAnswer
from makeaface.domain.store_commands import SaveAnswer
from makeaface.game.phases import QuestionPhase
from makeaface.game.round.flow import Transition, enter_phase
from makeaface.game.state import RoundScene
from makeaface_models.expressions import Expression
from makeaface_models.scoring.levels import Level

# The strength of both faces, from 0 (neutral) to 1. These are estimates.
FACE_INTENSITIES = {Level.BEGINNER: 1.0, Level.GENTLE: 0.85, Level.USUAL: 0.7, Level.TRICKY: 0.45}


def handle_answer(scene: RoundScene, expression: Expression, now: float) -> Transition:
    """Save the first answer to the question. An incorrect one is followed by a correction."""
    round_ = scene.round
    cue = round_.cue
    is_correct = expression == cue.target
    next_phase = QuestionPhase(is_correcting=not is_correct, is_solved=is_correct)
    if scene.phase == QuestionPhase(is_correcting=True):
        return enter_phase(round_, next_phase, now), ()
    answer = RecognitionAnswer(
        round_id=round_.id,
        pupil_id=round_.pupil.id if round_.pupil else None,
        question_number=round_.cue_index + 1,
        question_type=QuestionType.STORY if cue.story else QuestionType.NAME,
        target=cue.target,
        distractor=cue.options[1 - cue.options.index(cue.target)],
        answer=expression,
        level=round_.settings.level,
        avatar=round_.companion_avatar,
    )
    round_ = replace(round_, answers=(*round_.answers, answer), is_played=True)
    return enter_phase(round_, next_phase, now), (SaveAnswer(answer),)
