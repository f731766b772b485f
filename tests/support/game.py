"""A harness that drives the game on a simulated clock, with synthetic frame results.

A pose function takes the harness and returns the next frame's scores, a pair of scores and a face,
or the `FaceStatus` of a frame without a face.
"""

from dataclasses import replace

import numpy as np

from makeaface.domain.classroom import ClassroomSnapshot
from makeaface.domain.pupils import PICTURE_CODES, Pupil
from makeaface.domain.settings import Settings
from makeaface.domain.store_commands import (
    ErasureCommand,
    SaveAttempt,
    StoreCommand,
)
from makeaface.game import selectors
from makeaface.game.effects import PlayVoicePrompt
from makeaface.game.events import (
    ButtonPressed,
    ButtonReleased,
    ClassroomLoaded,
    FrameProcessed,
    StartRound,
    Tick,
)
from makeaface.game.machine import MENU_HOLD_SECONDS, step
from makeaface.game.menu.navigation import get_entries
from makeaface.game.pages.date_page import DateReadBackPage
from makeaface.game.pages.staff_code_pages import EnterStaffCodePage
from makeaface.game.phases import ScoringPhase
from makeaface.game.state import GameState, RoundScene
from makeaface.simulation.autoplayer import get_scripted_expression
from makeaface_firmware.controls import Button
from makeaface_models.expressions import Expression
from makeaface_models.landmarks import LANDMARK_COUNT, LEFT_EYE_OUTER, RIGHT_EYE_OUTER
from makeaface_models.scoring.baseline import subtract_baseline
from makeaface_models.scoring.gain import compute_log_odds_gains
from makeaface_models.types import Face, FaceStatus, FrameResult, HeadPose
from tests.support.storage import create_memory_store

PUPILS = tuple(Pupil(f"id{index}", code) for index, code in enumerate(PICTURE_CODES))
STAFF_CODE = (Button.NEXT, Button.REQUEST, Button.OK, Button.IMITATE, Button.NEXT)
_UPPER_EYELID_INDICES = [37, 38, 43, 44]
_BROW_INDICES = slice(19, 25)  # The centers and the inner ends.
_MOUTH_CORNER_INDICES = [48, 54]
_RUN_UNTIL_TIMEOUT_SECONDS = 900


def make_face(offset_x=0, brow_raise=0, corner_raise=0):
    """Return a degenerate face with open eyes, 60 pixels wide, centered at 320 + `offset_x`.

    `brow_raise` and `corner_raise` move the brows and the corners of the mouth up, in pixels.
    """
    landmarks = np.full((LANDMARK_COUNT, 2), (320, 240), np.float32)
    landmarks[LEFT_EYE_OUTER] = (290, 220)
    landmarks[RIGHT_EYE_OUTER] = (350, 220)
    landmarks[_UPPER_EYELID_INDICES, 1] -= 6
    landmarks[_BROW_INDICES, 1] -= brow_raise
    landmarks[_MOUTH_CORNER_INDICES, 1] -= corner_raise
    landmarks[:, 0] += offset_x
    return Face(landmarks, HeadPose(0, 0, 0), np.zeros((48, 48), np.uint8), landmarks)


FACE = make_face()


def make_scores(expression=Expression.NEUTRAL, score=9.5):
    """Return scores with `score` for `expression` and, if it is not neutral, the rest neutral."""
    scores = np.zeros(len(Expression), np.float32)
    scores[Expression.NEUTRAL.class_index] = 10 - score
    scores[expression.class_index] = score
    return scores


def pose_neutral(game):
    return make_scores()


def pose_target(game):
    return make_scores(get_scripted_expression(game.state, game.now))


def pose_other(game):
    """Pose a clear expression that is not the requested one, except in a warm-up."""
    is_scoring = isinstance(game.phase, ScoringPhase)
    return make_scores(Expression.DISGUSTED) if is_scoring else pose_target(game)


def hide_face(game):
    return FaceStatus.NO_FACE


def choose_date(harness, date):
    """Press the buttons that choose `date` on the open calendar, and confirm any read-back."""
    harness.press_buttons(Button.NEXT)
    day_count = (date - harness.state.scene.selected_date).days
    harness.press_buttons(*[Button.NEXT if day_count > 0 else Button.IMITATE] * abs(day_count))
    harness.press_buttons(Button.OK)
    if isinstance(harness.state.scene, DateReadBackPage):
        harness.select_entries("date.yes")
    return harness


class GameHarness:
    """Every action returns the harness, so that calls can be chained."""

    def __init__(self, pupil_count=0, fps=12, session_seed="seed", **settings):
        classroom = ClassroomSnapshot(
            PUPILS[:pupil_count],
            Settings(**settings),
            free_codes=PICTURE_CODES[pupil_count:],
            is_date_trusted=True,
        )
        self.state = GameState(
            classroom=classroom,
            scorer_name="network",
            model_version="m1",
            session_seed=session_seed,
        )
        self.now = 1000.0
        self.fps = fps
        self.effects = []
        self._store = None  # Created by the first command.

    @property
    def scene(self):
        return self.state.scene

    @property
    def phase(self):
        """The phase during a round, otherwise the scene."""
        return self.scene.phase if isinstance(self.scene, RoundScene) else self.scene

    @property
    def phase_seconds(self):
        return self.now - self.scene.start_time

    @property
    def saved_attempts(self):
        return [effect.record for effect in self.effects if isinstance(effect, SaveAttempt)]

    @property
    def stored_classroom(self):
        return self._store.load_classroom()

    def get_effects(self, effect_type):
        return [effect for effect in self.effects if isinstance(effect, effect_type)]

    @property
    def played_voice_prompts(self):
        return [
            effect.voice_prompt_key
            for effect in self.effects
            if isinstance(effect, PlayVoicePrompt)
        ]

    def send_event(self, event):
        classroom = self.state.classroom
        self.state, effects = step(self.state, event, self.now)
        self.effects += effects
        if not self._store and any(isinstance(effect, StoreCommand) for effect in effects):
            self._store = create_memory_store(classroom)
        for effect in effects:
            if isinstance(effect, StoreCommand):
                self._apply_command(effect)
        return self

    def _apply_command(self, command):
        """Apply `command` to a store in memory, and load the snapshot fields that it changes."""
        old_values = vars(self._store.load_classroom())
        if isinstance(command, ErasureCommand):
            self._store.run_erasure(command)
        else:
            self._store.submit_command(command)
        values = vars(self._store.load_classroom())
        changes = {name: value for name, value in values.items() if value != old_values[name]}
        self.send_event(ClassroomLoaded(replace(self.state.classroom, **changes)))

    def load_classroom(self, **changes):
        """Change the class as another program would. The store starts again from the result."""
        self._store = None
        return self.send_event(ClassroomLoaded(replace(self.state.classroom, **changes)))

    def __copy__(self):
        game = object.__new__(type(self))
        vars(game).update(vars(self), effects=list(self.effects), _store=None)
        return game

    def start_round(self, activity_name):
        return self.send_event(StartRound(activity_name))

    def press_buttons(self, *buttons):
        for button in buttons:
            self.send_event(ButtonPressed(button)).send_event(ButtonReleased(button))
        return self

    def hold_button(self, button, seconds):
        self.send_event(ButtonPressed(button)).advance_time(seconds)
        return self.send_event(ButtonReleased(button))

    def open_menu(self, *label_keys):
        """Open the staff menu, with STAFF_CODE if asked, and activate the entries in order."""
        self.hold_button(Button.OK, MENU_HOLD_SECONDS + 0.1)
        if isinstance(self.scene, EnterStaffCodePage):
            effect_count = len(self.effects)
            self.press_buttons(*STAFF_CODE)
            del self.effects[effect_count:]
        return self.select_entries(*label_keys)

    def select_entries(self, *label_keys):
        for label_key in label_keys:
            page_keys = [entry.label.key for entry in get_entries(self.state, self.scene)]
            press_count = (page_keys.index(label_key) - self.scene.selected_index) % len(page_keys)
            self.press_buttons(*[Button.NEXT] * press_count, Button.OK)
        return self

    def advance_time(self, seconds):
        """Advance the clock without frames, sending only the ticks that the game requests."""
        end_time = self.now + seconds
        while (tick_time := selectors.get_next_tick_time(self.state, self.now)) <= end_time:
            assert tick_time > self.now, "the event loop would busy-wait"
            self.now = tick_time
            self.send_event(Tick())
        self.now = end_time
        return self

    def process_frame(self, pose):
        """Advance one frame interval and, if the camera is on, send the result of `pose`."""
        self.advance_time(1 / self.fps)
        if not selectors.is_camera_required(self.state):
            return self
        scores = pose(self)
        if isinstance(scores, FaceStatus):
            return self.send_event(FrameProcessed(FrameResult(scores, self.now)))
        scores, face = scores if isinstance(scores, tuple) else (scores, FACE)
        gains = None
        if baseline := selectors.get_baseline(self.state):
            gains = compute_log_odds_gains(scores, baseline.scores)
            scores = subtract_baseline(scores, baseline.scores)
        return self.send_event(
            FrameProcessed(FrameResult(FaceStatus.OK, self.now, face, scores, gains))
        )

    def run_for(self, seconds, pose=pose_target):
        for _ in range(round(seconds * self.fps)):
            self.process_frame(pose)
        return self

    def run_until(self, expected_type, pose=pose_target):
        """Process frames until the phase or scene is an instance of `expected_type`."""
        deadline = self.now + _RUN_UNTIL_TIMEOUT_SECONDS
        while not isinstance(self.phase, expected_type):
            assert self.now < deadline, f"timed out waiting for {expected_type}"
            self.process_frame(pose)
        return self
