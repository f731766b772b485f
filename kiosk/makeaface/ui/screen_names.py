"""Stable screen names. `demo --screenshots` uses them in its file names."""

from makeaface.game import phases
from makeaface.game.state import (
    AvatarChoiceScene,
    ChoiceScene,
    GameState,
    IdleScene,
    MenuScene,
    PausedScene,
    PupilSelectionScene,
    RoundScene,
    StickerScene,
    SummaryScene,
)

_SCREEN_NAMES: dict[type, str] = {
    IdleScene: "rest",
    PupilSelectionScene: "choosing",
    ChoiceScene: "activities",
    AvatarChoiceScene: "avatars",
    StickerScene: "stickers",
    PausedScene: "break",
    SummaryScene: "finished",
    phases.IntroPhase: "schedule",
    phases.FramingPhase: "framing",
    phases.BaselinePhase: "resting",
    phases.StoryPhase: "telling",
    phases.RelaxPhase: "relaxing",
    phases.WarmupPhase: "warmup",
    phases.MovementPhase: "hinting",
    phases.ScoringPhase: "trying",
    phases.ResultPhase: "result",
    phases.ClosingPhase: "closing",
    phases.QuestionPhase: "question",
    phases.MirrorPhase: "mirroring",
}


def get_screen_name(state: GameState) -> str:
    scene = state.scene
    if isinstance(scene, MenuScene):
        return "menu"
    if isinstance(scene, IdleScene) and state.is_fault_screen_shown:
        return "fault"
    return _SCREEN_NAMES[type(scene.phase if isinstance(scene, RoundScene) else scene)]
