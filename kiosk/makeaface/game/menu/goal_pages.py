"""The pages that list, set and remove a pupil's goals."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from makeaface.domain.goals import (
    MAX_OPEN_GOAL_COUNT,
    MIN_PROMPT_LEVELS,
    Goal,
    GoalStatus,
    Suggestion,
)
from makeaface.domain.records import PromptLevel, TaskType
from makeaface.domain.settings import Settings
from makeaface.domain.store_commands import AcceptSuggestion, RemoveGoal, SetGoal
from makeaface.game.effects import LoadProgress
from makeaface.game.menu.progress_pages import PupilFiguresPage
from makeaface.game.menu.settings_editor import SettingsEditorPage, get_next_choice
from makeaface.game.state import GameState, MenuEntry, MenuScene
from makeaface.game.text import Text
from makeaface_models.expressions import EXPRESSIONS, Expression
from makeaface_models.scoring.levels import Level

_CRITERION_CHOICES: dict[str, Sequence[Any]] = {
    "pass_percent": (50, 60, 80, 100),
    "min_trial_count": (1, 2, 3, 4, 5, 10),
    "day_count": (1, 2, 3, 4, 5),
    "min_level": tuple(Level),
}


@dataclass(frozen=True, kw_only=True)
class GoalsPage(PupilFiguresPage):
    title_key = "page.goals"

    def generate_entries(self, state: GameState) -> Iterator[MenuEntry]:
        if not (self.progress and self.pupil):
            return
        if suggestion := self.progress.suggestion:
            yield MenuEntry(
                _describe_suggestion(suggestion),
                effects=(AcceptSuggestion(self.pupil.id, suggestion), LoadProgress(self.pupil.id)),
                description=Text("goal.suggestion_help"),
                icon_name="star",
            )
        statuses = self.progress.goals
        yield from (self._create_entry(status) for status in statuses if not status.goal.is_closed)
        if sum(not status.met_date for status in statuses) < MAX_OPEN_GOAL_COUNT:
            goal = _create_default_goal(state.classroom.get_settings(self.pupil.id), statuses)
            editor = GoalEditorPage(parent=self, pupil=self.pupil, goal=goal)
            yield MenuEntry(Text("page.new_goal"), editor, icon_name="add")
        yield from (self._create_entry(status) for status in statuses if status.goal.is_closed)

    def _create_entry(self, status: GoalStatus) -> MenuEntry:
        goal = status.goal
        if status.met_date:
            value = Text("goal.met", date=status.met_date)
        else:
            value = Text("goal.streak", count=status.streak_day_count, total=goal.day_count)
        return MenuEntry(
            _get_goal_label(goal),
            GoalPage(parent=self, pupil=self.pupil, status=status),
            value=value,
            description=_describe_status(status),
            icon_name=goal.target,
        )


@dataclass(frozen=True, kw_only=True)
class GoalPage(SettingsEditorPage):
    status: GoalStatus

    def get_title(self, state: GameState) -> Text:
        return Text("page.goal", goal=_get_goal_label(self.status.goal))

    def get_message(self, state: GameState) -> Text:
        status = self.status
        if status.met_date:
            note = Text("goal.met_sentence", date=status.met_date)
        elif self._get_matching_settings(state):
            note = Text("goal.unreachable")
        elif total := status.latest_trial_count:
            teacher_count = status.latest_teacher_passed_count
            key = "goal.latest_day_with_teacher" if teacher_count else "goal.latest_day"
            note = Text(key, count=status.latest_passed_count, total=total, teacher=teacher_count)
        else:
            note = Text("goal.not_practised")
        return Text("menu.sentences", first=_describe_status(status), second=note)

    def generate_entries(self, state: GameState) -> Iterator[MenuEntry]:
        assert self.pupil
        yield MenuEntry(Text("button.back"), self.parent, icon_name="left")
        if not self.status.met_date and (settings := self._get_matching_settings(state)):
            effects = self.create_effects(**_list_changes(self.get_settings(state), settings))
            yield MenuEntry(Text("goal.match_settings"), self.parent, effects, icon_name="sliders")
        yield MenuEntry(
            Text("goal.remove"),
            self.parent,
            (RemoveGoal(self.pupil.id, self.status.goal.id), LoadProgress(self.pupil.id)),
            icon_name="undo",
        )

    def _get_matching_settings(self, state: GameState) -> Settings | None:
        return _adapt_settings(self.get_settings(state), self.status.goal)


@dataclass(frozen=True, kw_only=True)
class GoalEditorPage(SettingsEditorPage):
    title_key = "page.new_goal"
    parent: GoalsPage
    goal: Goal

    def generate_entries(self, state: GameState) -> Iterator[MenuEntry]:
        assert self.pupil
        goal = replace(self.goal, max_prompt_level=self.goal.effective_prompt_level)
        description = _describe_goal(goal)
        for field_name, choices in (
            ("target", EXPRESSIONS),
            ("task", tuple(TaskType)),
            ("max_prompt_level", tuple(PromptLevel)[MIN_PROMPT_LEVELS[goal.task].rank :]),
        ):
            entry, next_goal = _create_field_entry(goal, field_name, choices)
            if field_name == "task":  # Keeps the help that was chosen before imitation raised it.
                next_goal = replace(self.goal, task=next_goal.task)
            yield replace(entry, next_scene=replace(self, goal=next_goal))
        criterion_page = GoalCriterionPage(parent=self, pupil=self.pupil)
        yield MenuEntry(Text("page.goal_criterion"), criterion_page, description=description)
        settings = _adapt_settings(self.get_settings(state), goal)
        statuses = self.parent.progress.goals if self.parent.progress else ()
        is_replacement = any(
            (status.goal.target, status.goal.task) == (goal.target, goal.task)
            for status in statuses
            if not status.met_date
        )
        yield MenuEntry(
            Text("goal.replace" if is_replacement else "goal.save"),
            self.parent,
            (
                SetGoal(self.pupil.id, goal),
                *(
                    self.create_effects(**_list_changes(self.get_settings(state), settings))
                    if settings
                    else ()
                ),
                LoadProgress(self.pupil.id),
            ),
            description=Text("goal.save_changes_settings") if settings else description,
            icon_name="ok",
        )


@dataclass(frozen=True, kw_only=True)
class GoalCriterionPage(MenuScene):
    """Edits the goal of its parent."""

    title_key = "page.goal_criterion"
    parent: GoalEditorPage

    def generate_entries(self, state: GameState) -> Iterator[MenuEntry]:
        for field_name, choices in _CRITERION_CHOICES.items():
            entry, goal = _create_field_entry(self.parent.goal, field_name, choices)
            yield replace(entry, next_scene=replace(self, parent=replace(self.parent, goal=goal)))
        description = _describe_goal(self.parent.goal)
        yield MenuEntry(Text("menu.done"), self.parent, description=description, icon_name="ok")


def _create_field_entry(
    goal: Goal, field_name: str, choices: Sequence[Any]
) -> tuple[MenuEntry, Goal]:
    """Return an entry without an action, and `goal` with the field's next choice."""
    value = getattr(goal, field_name)
    if isinstance(value, int):
        key = "menu.percent" if field_name == "pass_percent" else "menu.verbatim"
        text = Text(key, value=value)
    else:
        text = Text(f"word.{value}" if isinstance(value, Expression) else f"choice.{value}")
    entry = MenuEntry(
        Text(f"goal_field.{field_name}"), value=text, description=_describe_goal(goal)
    )
    return entry, replace(goal, **{field_name: get_next_choice(choices, value)})


def _create_default_goal(settings: Settings, statuses: Sequence[GoalStatus]) -> Goal:
    """Follow the pupil's settings, with a face that has no goal yet if there is one."""
    used_targets = {status.goal.target for status in statuses}
    target = min(
        settings.expressions,
        key=lambda target: (target in used_targets, target == Expression.NEUTRAL),
    )
    goal = Goal(target, max_prompt_level=settings.prompt_level, min_level=settings.level)
    is_round_short = settings.cue_count < Settings().cue_count
    return replace(goal, min_trial_count=settings.cue_count) if is_round_short else goal


def _adapt_settings(settings: Settings, goal: Goal) -> Settings | None:
    """Return the nearest settings under which `goal` can be met, or None if `settings` do."""
    targets = {*settings.expressions, goal.target}
    adapted_settings = replace(
        settings,
        expressions=tuple(target for target in EXPRESSIONS if target in targets),
        prompt_level=min(
            settings.prompt_level, goal.effective_prompt_level, key=lambda level: level.rank
        ),
        level=max(settings.level, goal.min_level, key=list(Level).index),
    )
    return None if adapted_settings == settings else adapted_settings


def _list_changes(old_settings: Settings, settings: Settings) -> dict[str, object]:
    return dict(vars(settings).items() - vars(old_settings).items())


def _get_goal_label(goal: Goal) -> Text:
    return Text("goal.name", face=Text(f"word.{goal.target}"), task=Text(f"choice.{goal.task}"))


def _describe_goal(goal: Goal) -> Text:
    return Text(
        "goal.criterion",
        percent=goal.pass_percent,
        help=Text(f"goal_help.{goal.effective_prompt_level}"),
        trials=goal.min_trial_count,
        days=Text("goal.one_day" if goal.day_count == 1 else "goal.days", count=goal.day_count),
    )


def _describe_status(status: GoalStatus) -> Text:
    """Describe the goal, and how much of its progress rests on the teacher's decisions."""
    if not (count := status.streak_teacher_passed_count):
        return _describe_goal(status.goal)
    note = Text("goal.teacher_passes", count=count)
    return Text("menu.sentences", first=_describe_goal(status.goal), second=note)


def _describe_suggestion(suggestion: Suggestion) -> Text:
    goal = suggestion.next_goal
    return Text(
        f"suggestion.{suggestion.type}",
        face=Text(f"word.{goal.target}"),
        help=Text(f"goal_help.{goal.effective_prompt_level}"),
        level=Text(f"choice.{goal.min_level}"),
    )
