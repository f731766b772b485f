"""The pages that edit the plan, the activities that a child may choose, and the stories."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from makeaface.domain.activities.definitions import ACTIVITIES, PUPIL_ACTIVITIES
from makeaface.domain.activities.story_map import list_stories
from makeaface.domain.settings import MAX_PLAN_LENGTH, SettingsGroup
from makeaface.game.menu.settings_editor import SettingsEditorPage
from makeaface.game.state import GameState, MenuEntry
from makeaface.game.text import Text, create_verbatim_text


@dataclass(frozen=True, kw_only=True)
class ActivitySettingsPage(SettingsEditorPage):
    title_key = "page.activity_settings"

    def generate_entries(self, state: GameState) -> Iterator[MenuEntry]:
        settings = self.get_settings(state)
        for page_type, names in (
            (PlanPage, settings.plan),
            (
                AllowedActivitiesPage,
                sorted(settings.allowed_activities, key=PUPIL_ACTIVITIES.index),
            ),
        ):
            labels = tuple(Text(f"activity.{name}") for name in names)
            yield MenuEntry(
                Text(page_type.title_key),
                page_type(parent=self, pupil=self.pupil),
                value=create_verbatim_text(len(names)),
                description=create_verbatim_text(labels) if names else None,
            )
        yield from self.generate_choice_entries(settings, SettingsGroup.ACTIVITIES)
        stories = list_stories(settings.story_set, state.custom_stories)
        enabled_count = sum(story.id not in settings.disabled_stories for _, story in stories)
        yield MenuEntry(
            Text("page.stories"),
            StoriesPage(parent=self, pupil=self.pupil),
            value=Text("menu.fraction", count=enabled_count, total=len(stories)),
            description=Text("setting_help.disabled_stories"),
        )


@dataclass(frozen=True, kw_only=True)
class PlanPage(SettingsEditorPage):
    title_key = "page.plan"

    def get_message(self, state: GameState) -> Text:
        return Text("setting_help.plan")

    def generate_entries(self, state: GameState) -> Iterator[MenuEntry]:
        plan = self.get_settings(state).plan
        for index, name in enumerate(plan):
            yield MenuEntry(
                Text("menu.plan_step", number=index + 1, activity=Text(f"activity.{name}")),
                PlanStepPage(parent=self, pupil=self.pupil, step_index=index),
                icon_name=ACTIVITIES[name].icon_name,
            )
        if len(plan) < MAX_PLAN_LENGTH:
            parent = replace(self, selected_index=len(plan) + 1)
            page = PlanStepPage(parent=parent, pupil=self.pupil, step_index=len(plan))
            yield MenuEntry(Text("menu.add_plan_step"), page, icon_name="add")


@dataclass(frozen=True, kw_only=True)
class PlanStepPage(SettingsEditorPage):
    step_index: int

    def get_title(self, state: GameState) -> Text:
        return Text("page.plan_step", number=self.step_index + 1)

    def generate_entries(self, state: GameState) -> Iterator[MenuEntry]:
        settings = self.get_settings(state)
        head, tail = settings.plan[: self.step_index], settings.plan[self.step_index + 1 :]
        if self.step_index < len(settings.plan):
            effects = self.create_effects(plan=head + tail)
            yield MenuEntry(Text("menu.remove_plan_step"), self.parent, effects, icon_name="undo")
        for name in PUPIL_ACTIVITIES:
            effects = self.create_effects(plan=(*head, name, *tail))
            icon_name = ACTIVITIES[name].icon_name
            yield MenuEntry(Text(f"activity.{name}"), self.parent, effects, icon_name=icon_name)


@dataclass(frozen=True, kw_only=True)
class AllowedActivitiesPage(SettingsEditorPage):
    title_key = "page.allowed_activities"

    def generate_entries(self, state: GameState) -> Iterator[MenuEntry]:
        settings = self.get_settings(state)
        for name in PUPIL_ACTIVITIES:
            yield MenuEntry(
                Text(f"activity.{name}"),
                effects=self.create_toggle_effects(settings, "allowed_activities", name),
                value=name in settings.allowed_activities,
                icon_name=ACTIVITIES[name].icon_name,
            )


@dataclass(frozen=True, kw_only=True)
class StoriesPage(SettingsEditorPage):
    title_key = "page.stories"

    def generate_entries(self, state: GameState) -> Iterator[MenuEntry]:
        settings = self.get_settings(state)
        for _, story in list_stories(settings.story_set, state.custom_stories):
            if story.custom_content:
                label = Text("menu.custom_story")
                sentence = create_verbatim_text(story.custom_content.sentence)
            else:
                label = Text(f"story_title.{story.id}")
                sentence = Text(f"story.{story.id}")
            yield MenuEntry(
                label,
                effects=self.create_toggle_effects(settings, "disabled_stories", story.id),
                value=story.id not in settings.disabled_stories,
                description=sentence,
                icon_name=story.expressions[0],
            )
