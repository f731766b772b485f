"""A game state for every screen, reached by playing through the game harness."""

import datetime
from dataclasses import replace
from functools import cache
from pathlib import Path

from makeaface.domain.activities.definitions import PUPIL_ACTIVITIES
from makeaface.domain.faults import Component
from makeaface.domain.pupils import PICTURE_CODES, PupilProfile
from makeaface.domain.records import PromptLevel
from makeaface.domain.settings import ScoreDisplay
from makeaface.domain.stories import CustomStoryContent, Story, StorySet
from makeaface.game.events import ButtonPressed, CustomStoriesLoaded, FaultRaised
from makeaface.game.phases import (
    BaselinePhase,
    ClosingPhase,
    MirrorPhase,
    MovementPhase,
    QuestionPhase,
    RelaxPhase,
    ResultPhase,
    ScoringPhase,
    StoryPhase,
    WarmupPhase,
)
from makeaface.game.round.actions import ANSWER_BUTTONS
from makeaface.game.state import PausedScene, RoundScene, SummaryScene
from makeaface_firmware.controls import Button
from makeaface_models.expressions import Expression
from makeaface_models.scoring.levels import Level
from makeaface_models.types import FaceStatus
from tests.support.game import PUPILS, GameHarness, hide_face, make_scores, pose_neutral, pose_other
from tests.support.menu_gallery import build_menu_screens

_FAULT_MESSAGE = "Camera not answering: check the ribbon cable, then run makeaface doctor"
_WIDEST_DATE = datetime.date(2027, 9, 29)  # The weekday and month with the longest names.


def start_pupil_round(activity_name, **settings):
    return GameHarness(12, fps=5, **settings).press_buttons(Button.NEXT).start_round(activity_name)


def _start_single_expression(expression, activity_name="request", **settings):
    return start_pupil_round(activity_name, expressions=(expression,), **settings)


def _create_undated_game():
    return GameHarness(12).load_classroom(
        needs_date=True, is_date_trusted=False, today=_WIDEST_DATE, last_used_date=_WIDEST_DATE
    )


def _build_idle_screens():
    sound_fault = FaultRaised(Component.SOUND, "")
    return {
        "idle": GameHarness(12),
        "idle_pupil": GameHarness(12)
        .press_buttons(Button.NEXT, Button.OK)
        .load_classroom(is_date_trusted=False),
        "idle_holding": GameHarness()
        .send_event(sound_fault)
        .send_event(ButtonPressed(Button.OK))
        .advance_time(1.2),
        "idle_date": _create_undated_game(),
        "idle_date_and_fault": _create_undated_game().send_event(sound_fault),
        "idle_date_overdue": _create_undated_game().load_classroom(is_date_overdue=True),
        "idle_moved": GameHarness(3).load_classroom(has_card_moved=True),
        "idle_recovered": GameHarness(3).load_classroom(is_store_recovered=True),
        "date_selected": _create_undated_game().press_buttons(Button.OK, Button.NEXT, Button.NEXT),
        "date_read_back": _create_undated_game().press_buttons(
            Button.OK, *[Button.IMITATE] * 2, Button.OK
        ),
        "date_prompt": _create_undated_game().press_buttons(Button.OK),
        "selection": GameHarness(12).press_buttons(*[Button.NEXT] * 3),
        "selection_empty": GameHarness().press_buttons(Button.NEXT),
        "selection_full": GameHarness(len(PICTURE_CODES)).hold_button(Button.NEXT, 1.5),
        "fault_camera": GameHarness().send_event(FaultRaised(Component.CAMERA, _FAULT_MESSAGE)),
        "fault_store": GameHarness().send_event(FaultRaised(Component.STORE, _FAULT_MESSAGE * 5)),
    }


def _select_pupil(profile=None, **settings):
    profiles = {PUPILS[0].id: profile or PupilProfile("kai", 9, 19)}
    game = GameHarness(12, fps=5, **settings).load_classroom(profiles=profiles)
    return game.press_buttons(Button.NEXT, Button.OK)


def _start_custom_story():
    content = CustomStoryContent("Our class hamster has run away {again}.", Path("absent.png"))
    game = _select_pupil(PupilProfile(map_position=20))
    game.send_event(CustomStoriesLoaded((Story("custom-1", (Expression.SAD,), content),)))
    return game.start_round("story")


def _build_home_screens():
    def open_choice(**settings):
        return _select_pupil(**settings).press_buttons(Button.OK)

    def finish_first_plan_step():
        game = _select_pupil(plan=("mirror", "story", "recognize", "charades"))
        return game.press_buttons(Button.OK).run_until(MirrorPhase).press_buttons(Button.OK)

    return {
        "idle_stickers": _select_pupil(),
        "idle_plan": finish_first_plan_step().press_buttons(Button.BREAK),
        "summary_plan": finish_first_plan_step(),
        "choice": open_choice(allowed_activities=PUPIL_ACTIVITIES).press_buttons(Button.NEXT),
        "choice_guest": GameHarness().press_buttons(Button.OK),
        "avatars": open_choice(allowed_activities=()).press_buttons(Button.OK),
        "stickers": open_choice(allowed_activities=()).press_buttons(Button.NEXT, Button.OK),
    }


def _build_prompting_screens():
    def start_sad(prompt_level, **settings):
        return _start_single_expression(Expression.SAD, prompt_level=prompt_level, **settings)

    def start_guided():
        return start_sad(PromptLevel.GUIDED, is_self_view_enabled=False, cue_count=2)

    def run_to_closing():
        return start_guided().run_until(ClosingPhase, pose_neutral).run_for(2.6, pose_neutral)

    return {
        **{
            f"request_{level}": start_sad(level).run_until(ScoringPhase).run_for(1.8)
            for level in PromptLevel
        },
        "movement": start_sad(PromptLevel.GUIDED).run_until(MovementPhase).run_for(1.6),
        "movement_no_self_view": start_guided().run_until(MovementPhase).run_for(1.6),
        "movement_complete": start_guided()
        .run_until(MovementPhase)
        .run_for(2)
        .press_buttons(Button.OK),
        "warmup": _start_single_expression(Expression.NEUTRAL).run_until(WarmupPhase).run_for(1.6),
        "relax": _start_single_expression(Expression.HAPPY).run_until(
            RelaxPhase, lambda game: make_scores(Expression.HAPPY)
        ),
        "closing": run_to_closing(),
        "closing_complete": run_to_closing().run_for(2, pose_neutral),
    }


def _build_story_screens():
    def start_story(**settings):
        return _select_pupil(**settings).start_round("story")

    def start_question(**settings):
        return _select_pupil(**settings).start_round("recognize").run_until(QuestionPhase)

    def answer_incorrectly(game):
        cue = game.scene.round.cue
        return game.press_buttons(ANSWER_BUTTONS[1 - cue.options.index(cue.target)])

    return {
        "map": start_story(),
        "map_older": _select_pupil(PupilProfile(), story_set=StorySet.OLDER).start_round("story"),
        "map_custom": _start_custom_story(),
        "story": start_story().run_until(StoryPhase),
        "story_custom": _start_custom_story().run_until(StoryPhase),
        "story_scoring": start_story().run_until(ScoringPhase),
        "story_symbol": start_story(prompt_level=PromptLevel.SYMBOL).run_until(ScoringPhase),
        "story_outcome": start_story().run_until(ResultPhase),
        "story_together": start_story(prompt_level=PromptLevel.GUIDED).run_until(
            ResultPhase, pose_neutral
        ),
        "intro_recognize": start_pupil_round("recognize"),
        "question": start_question(),
        "question_tricky": start_question(level=Level.TRICKY, is_sound_enabled=False),
        "question_story": start_question()
        .press_buttons(Button.NEXT, Button.NEXT)
        .run_until(QuestionPhase),
        "question_correction": answer_incorrectly(start_question()),
    }


def _build_round_screens():
    return {
        "intro": start_pupil_round("request"),
        "intro_imitate": start_pupil_round("imitate"),
        "intro_charades": start_pupil_round("charades"),
        "intro_assessment": start_pupil_round("assessment"),
        "intro_mirror": GameHarness().start_round("mirror"),
        "framing": start_pupil_round("request").run_for(6, lambda game: FaceStatus.TOO_FAR),
        "framing_backlit": start_pupil_round("request").run_for(6, lambda game: FaceStatus.BACKLIT),
        "baseline": start_pupil_round("request").run_until(BaselinePhase).run_for(1.4),
        "request": start_pupil_round("request")
        .run_until(ResultPhase)
        .run_until(ScoringPhase)
        .run_for(1.2),
        "request_no_self_view": _start_single_expression(
            Expression.DISGUSTED, is_self_view_enabled=False
        ).run_until(ScoringPhase),
        "imitate": start_pupil_round("imitate")
        .run_until(ResultPhase)
        .run_until(ScoringPhase)
        .run_for(1.6),
        "imitate_unseen": start_pupil_round("imitate")
        .run_until(ScoringPhase)
        .run_for(3, lambda game: FaceStatus.BLURRED),
        "charades": start_pupil_round("charades")
        .run_until(ScoringPhase)
        .press_buttons(Button.OK)
        .run_for(30),
        "assessment": start_pupil_round("assessment")
        .run_until(ScoringPhase)
        .press_buttons(*[Button.NEXT] * 9)
        .run_for(2),
        "mirror": start_pupil_round("mirror").run_until(MirrorPhase),
        "paused": start_pupil_round("request").press_buttons(Button.BREAK),
        "paused_ready": start_pupil_round("request").press_buttons(Button.BREAK, Button.REQUEST),
        "paused_closing": start_pupil_round("request")
        .press_buttons(Button.BREAK)
        .advance_time(100),
    }


def _build_result_screens():
    return {
        "result": start_pupil_round("request").run_until(ResultPhase),
        "result_assessment": start_pupil_round("assessment").run_until(ResultPhase),
        "result_tried": _start_single_expression(Expression.SAD).run_until(ResultPhase, pose_other),
        "result_motionless": _start_single_expression(Expression.SAD).run_until(
            ResultPhase, pose_neutral
        ),
        "result_number": start_pupil_round("imitate", score_display=ScoreDisplay.NUMBER).run_until(
            ResultPhase
        ),
        "result_hidden": start_pupil_round("request", score_display=ScoreDisplay.HIDDEN)
        .run_until(ScoringPhase)
        .run_for(1.8, pose_neutral)
        .press_buttons(Button.OK),
        "result_unseen": start_pupil_round("request")
        .run_until(ScoringPhase)
        .run_until(ResultPhase, hide_face),
        "summary": start_pupil_round("request").run_until(SummaryScene),
        "summary_number": start_pupil_round(
            "request", score_display=ScoreDisplay.NUMBER, cue_count=2
        ).run_until(SummaryScene),
        "summary_charades": start_pupil_round("charades")
        .run_until(ScoringPhase)
        .press_buttons(Button.OK, Button.BREAK, Button.NEXT),
        "summary_mirror": start_pupil_round("mirror")
        .run_until(MirrorPhase)
        .press_buttons(Button.OK),
    }


@cache
def build_gallery():
    """Map a name to a `GameHarness` on each screen. The result is cached: do not advance them."""
    return (
        _build_idle_screens()
        | _build_home_screens()
        | _build_round_screens()
        | _build_prompting_screens()
        | _build_story_screens()
        | _build_result_screens()
        | build_menu_screens()
    )


def apply_theme(state, theme):
    """Return `state` as it would be if the class had `theme`."""
    scene = state.scene
    if isinstance(scene, PausedScene):
        inner_state = apply_theme(replace(state, scene=scene.round_scene), theme)
        scene = replace(scene, round_scene=inner_state.scene)
    elif isinstance(scene, RoundScene):
        settings = replace(scene.round.settings, theme=theme)
        scene = replace(scene, round=replace(scene.round, settings=settings))
    classroom = replace(state.classroom, settings=replace(state.classroom.settings, theme=theme))
    return replace(state, scene=scene, classroom=classroom)
