"""Render the pictures of docs/teacher.md. The face is the synthetic pupil's, never a person's."""

import datetime
from dataclasses import replace
from pathlib import Path

import pygame
from PIL import Image

from makeaface.art.synthetic_pupil import SyntheticPupil
from makeaface.domain.classroom import ClassroomSnapshot, PupilProgress
from makeaface.domain.progress import DayProgress, TrialSummary
from makeaface.domain.pupils import PICTURE_CODES, Pupil
from makeaface.domain.records import PromptLevel
from makeaface.domain.settings import KioskPreferences, Settings
from makeaface.game.events import StartRound
from makeaface.game.machine import step
from makeaface.game.menu.main_page import MainPage
from makeaface.game.menu.progress_pages import ProgressPage
from makeaface.game.pages.date_page import DatePage
from makeaface.game.phases import ScoringPhase
from makeaface.game.signals.gauge import Gauge
from makeaface.game.staff_access import StaffAccess
from makeaface.game.state import GameState, PupilSelectionScene, RoundScene, Scene
from makeaface.locales import load_translator
from makeaface.ui.renderer import Renderer
from makeaface_models.expressions import DEFAULT_EXPRESSIONS, Expression

OUTPUT_DIRECTORY = Path(__file__).parents[1] / "docs/images/teacher"
_RENDER_SIZE = (800, 480)
_OUTPUT_SIZE = (600, 360)
_DATE = datetime.date(2027, 3, 15)


def build_screens() -> dict[str, GameState]:
    """Map each file's stem to the state that it shows."""
    pupils = tuple(Pupil(code, code) for code in PICTURE_CODES[:9])
    classroom = ClassroomSnapshot(
        pupils,
        Settings(expressions=(Expression.HAPPY,), prompt_level=PromptLevel.SYMBOL),
        last_used_date=_DATE - datetime.timedelta(3),
        preferences=KioskPreferences(staff_code_hash="example"),
    )
    state = GameState(
        classroom=classroom,
        scorer_name="network",
        model_version="",
        session_seed="",
        selected_pupil=pupils[0],
        staff_access=StaffAccess(unlock_end_time=1.0),
    )
    round_scene = step(state, StartRound("request"), 0)[0].scene
    assert isinstance(round_scene, RoundScene)
    phase = ScoringPhase(peaks=(), gauge=Gauge(lit_step_count=4), is_reaction_time_over=True)
    scenes: dict[str, Scene] = {
        "pupils": PupilSelectionScene(),
        "round": replace(round_scene, phase=phase),
        "menu": MainPage(),
        "date": DatePage(month=_DATE.replace(day=1), selected_date=_DATE),
        "progress": ProgressPage(pupil=pupils[0], progress=_create_progress(), selected_index=2),
    }
    return {name: replace(state, scene=scene) for name, scene in scenes.items()}


def main() -> None:
    pupil = SyntheticPupil()
    pupil.render_frame(Expression.HAPPY, 0)  # Starts the transition from the neutral face.
    camera_image = pupil.render_frame(Expression.HAPPY, 1)
    OUTPUT_DIRECTORY.mkdir(exist_ok=True)
    for name, state in build_screens().items():
        surface = pygame.Surface(_RENDER_SIZE, depth=32)
        Renderer(load_translator("en")).draw_frame(surface, state, 0, camera_image)
        image = Image.frombytes("RGB", _RENDER_SIZE, pygame.image.tobytes(surface, "RGB"))
        image = image.resize(_OUTPUT_SIZE).quantize(method=Image.Quantize.MAXCOVERAGE, kmeans=1)
        image.save(OUTPUT_DIRECTORY / f"{name}.png", optimize=True)


def _create_progress() -> PupilProgress:
    """Return invented figures of a pupil who needs less help each week."""
    days = tuple(
        DayProgress(
            _DATE - datetime.timedelta(weeks=4 - index),
            True,
            "",
            TrialSummary(
                trial_count=5,
                passed_count=index + 1,
                max_prompt_level=prompt_level,
                mean_score=2.5 + 1.6 * index,
                pass_threshold=5.0,
            ),
        )
        for index, prompt_level in enumerate(reversed(PromptLevel))
    )
    return PupilProgress(days=dict.fromkeys(DEFAULT_EXPRESSIONS, days))


if __name__ == "__main__":
    main()
