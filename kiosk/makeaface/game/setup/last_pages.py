"""Steps 6 and 7 of the set-up: the sound test, the first staff code, and the results."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from makeaface.domain.checks import SOUND_TEST_VOICE_PROMPT_KEY, CheckResult, CheckStatus
from makeaface.domain.store_commands import UpdatePreferences
from makeaface.game.effects import Effect, PlayVoicePrompt
from makeaface.game.events import Event
from makeaface.game.pages.staff_code_pages import ChooseStaffCodePage
from makeaface.game.setup.messages import RunSetupChecks, SetupChecksFinished
from makeaface.game.setup.page import SetupPage
from makeaface.game.state import GameState, IdleScene, MenuEntry, MenuScene, SceneTransition
from makeaface.game.text import Text


def _create_results_entry(
    state: GameState,
    page: SetupPage,
    label: Text,
    *effects: Effect,
    is_sound_heard: bool | None,
) -> MenuEntry:
    """Return the entry that completes the set-up, once there is a staff code."""
    results_page = page.create_next_page(SetupResultsPage, is_sound_heard=is_sound_heard)
    completion = UpdatePreferences({"is_setup_complete": True})
    check = RunSetupChecks(results_page.observations)
    if state.classroom.preferences.staff_code_hash:
        return MenuEntry(label, results_page, (*effects, completion, check))
    code_page = ChooseStaffCodePage(next_scene=results_page, effects=(completion, check))
    return MenuEntry(label, code_page, effects)


@dataclass(frozen=True, kw_only=True)
class SoundOutputPage(SetupPage):
    title_key = "setup.sound"
    step_number = 6

    def get_message(self, state: GameState) -> Text:
        return Text("setup.sound_message")

    def generate_entries(self, state: GameState) -> Iterator[MenuEntry]:
        for output in self.options.sound_outputs:
            page = replace(self.create_next_page(SoundTestPage), card_name=output.card_name)
            label = Text(f"setup.output_{output.kind}", name=output.description)
            yield MenuEntry(label, page, (PlayVoicePrompt(SOUND_TEST_VOICE_PROMPT_KEY),))
        is_sound_heard = self.observations.is_sound_heard
        yield _create_results_entry(
            state, self, Text("setup.no_sound"), is_sound_heard=is_sound_heard
        )


@dataclass(frozen=True, kw_only=True)
class SoundTestPage(SetupPage):
    """While it is open, the daemon plays through `card_name`."""

    title_key = "setup.sound"
    step_number = 6

    card_name: str = ""

    def get_message(self, state: GameState) -> Text:
        return Text("setup.heard")

    def generate_entries(self, state: GameState) -> Iterator[MenuEntry]:
        choice = UpdatePreferences({"sound_output": self.card_name})
        yield _create_results_entry(state, self, Text("setup.yes"), choice, is_sound_heard=True)
        yield MenuEntry(
            Text("setup.play_again"), effects=(PlayVoicePrompt(SOUND_TEST_VOICE_PROMPT_KEY),)
        )
        outputs_page = self.create_next_page(SoundOutputPage, is_sound_heard=False)
        previous_step = self.parent and self.parent.parent
        yield MenuEntry(Text("setup.try_another"), replace(outputs_page, parent=previous_step))


@dataclass(frozen=True, kw_only=True)
class SetupResultsPage(SetupPage):
    title_key = "setup.results"
    step_number = 7

    results: tuple[CheckResult, ...] | None = None  # None while the checks run.

    def get_message(self, state: GameState) -> Text:
        if self.results is None:
            return Text("setup.checking")
        camera = self.observations.camera
        speed = Text("setup.fps", fps=round(camera.fps)) if camera else Text("setup.no_fps")
        has_problem = any(result.status != CheckStatus.OK for result in self.results)
        return Text("setup.some_problems" if has_problem else "setup.no_problems", speed=speed)

    def generate_entries(self, state: GameState) -> Iterator[MenuEntry]:
        yield MenuEntry(Text("setup.finish"), IdleScene(), icon_name="ok")
        severities = tuple(CheckStatus)
        for result in sorted(self.results or (), key=lambda item: -severities.index(item.status)):
            page = CheckDetailPage(parent=self, result=result)
            status = Text(f"setup.status_{result.status}")
            yield MenuEntry(Text(f"check.{result.name}"), page, value=status)

    def handle_event(self, state: GameState, event: Event, now: float) -> SceneTransition | None:
        if isinstance(event, SetupChecksFinished):
            return SceneTransition(replace(state, scene=replace(self, results=event.results)))
        return None


@dataclass(frozen=True, kw_only=True)
class CheckDetailPage(MenuScene):
    result: CheckResult

    def get_title(self, state: GameState) -> Text:
        return Text(f"check.{self.result.name}")

    def get_message(self, state: GameState) -> Text:
        is_ok = self.result.status == CheckStatus.OK
        advice = Text("setup.check_ok" if is_ok else f"check_advice.{self.result.name}")
        return Text("setup.detail", advice=advice, detail=self.result.message)
