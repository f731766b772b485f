"""The base class of the questions that staff answer before a pupil plays."""

from dataclasses import dataclass, replace

from makeaface.domain.pupils import Pupil
from makeaface.game.effects import Effects
from makeaface.game.state import (
    GameState,
    IdleScene,
    MenuScene,
    PupilSelectionScene,
    SceneTransition,
)


@dataclass(frozen=True)
class PendingAction:
    """The selection of `pupil`, deferred until staff have answered."""

    pupil: Pupil
    activity_name: str | None = None  # If set, this activity then starts for `pupil`.


@dataclass(frozen=True, kw_only=True)
class QuestionPage(MenuScene):
    pending_action: PendingAction | None = None

    def finish_question(self, state: GameState, effects: Effects) -> SceneTransition:
        """Resume any pending action. `state` already has the answer, ahead of the store."""
        if not (action := self.pending_action):
            return SceneTransition(replace(state, scene=self.parent or IdleScene()), effects)
        state = replace(state, scene=PupilSelectionScene(), selected_pupil=action.pupil)
        return SceneTransition(state, effects, action.activity_name)
