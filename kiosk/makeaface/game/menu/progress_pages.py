"""The pages that display a pupil's figures."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from makeaface.domain.classroom import PupilProgress
from makeaface.game.events import Event, ProgressLoaded
from makeaface.game.state import GameState, MenuEntry, MenuScene, SceneTransition
from makeaface.game.text import Text
from makeaface_firmware.controls import Button


@dataclass(frozen=True, kw_only=True)
class PupilFiguresPage(MenuScene):
    """Base class of the pages that are opened together with a `LoadProgress` effect."""

    timeout_seconds = 120  # These pages are read, not just operated.
    progress: PupilProgress | None = None  # None until loaded.

    def handle_event(self, state: GameState, event: Event, now: float) -> SceneTransition | None:
        if isinstance(event, ProgressLoaded) and self.pupil and event.pupil_id == self.pupil.id:
            return SceneTransition(replace(state, scene=replace(self, progress=event.progress)))
        return None


@dataclass(frozen=True, kw_only=True)
class ProgressPage(PupilFiguresPage):
    """Each entry is an expression, whose days are displayed while it is selected."""

    title_key = "page.progress"

    def get_message(self, state: GameState) -> Text | None:
        if not self.progress or self.progress.days:
            return None
        return Text("progress.no_scores", others=self.get_other_results())

    def get_other_results(self) -> tuple[Text, ...]:
        """Return the results that are not scores."""
        progress = self.progress or PupilProgress()
        results = []
        if total := progress.answer_count:
            count = progress.correct_answer_count
            results.append(Text("progress.answers", count=count, total=total))
        if count := progress.charades_point_count:
            results.append(Text("progress.charades", count=count))
        return tuple(results)

    def generate_entries(self, state: GameState) -> Iterator[MenuEntry]:
        for expression in self.progress.days if self.progress else ():
            yield MenuEntry(Text(f"word.{expression}"), icon_name=expression)

    def get_button_labels(self, state: GameState) -> dict[Button, str] | None:
        if not self.progress or not self.progress.days:
            return None
        labels = {Button.REQUEST: "back", Button.BREAK: "leave"}
        if len(self.progress.days) > 1:
            labels |= {Button.IMITATE: "previous", Button.NEXT: "next"}
        return labels


@dataclass(frozen=True, kw_only=True)
class AssessmentResultsPage(PupilFiguresPage):
    title_key = "page.assessments"

    def get_message(self, state: GameState) -> Text | None:
        has_none = self.progress and not self.progress.assessments
        return Text("progress.no_assessment") if has_none else None
