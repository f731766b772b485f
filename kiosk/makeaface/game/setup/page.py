"""The base class of the set-up's pages."""

from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, TypeVar

from makeaface.domain.checks import SetupObservations
from makeaface.game.events import Event
from makeaface.game.setup.messages import SetupOptions, SetupOptionsLoaded
from makeaface.game.state import GameState, MenuScene, SceneTransition
from makeaface.game.text import Text

STEP_COUNT = 7
STEP_TIMEOUT_SECONDS = 300  # Long enough to move the kiosk, or to check a wire.
_Page = TypeVar("_Page", bound="SetupPage")


@dataclass(frozen=True, kw_only=True)
class SetupPage(MenuScene):
    """One step. Its `parent` is the previous step, and it carries what earlier steps observed."""

    step_number: ClassVar[int]

    options: SetupOptions = field(default_factory=SetupOptions)
    observations: SetupObservations = field(default_factory=SetupObservations)

    def get_title(self, state: GameState) -> Text:
        title = Text(self.title_key)
        return Text("setup.step", number=self.step_number, total=STEP_COUNT, title=title)

    def get_deadline(self, state: GameState) -> float:
        return state.last_press_time + STEP_TIMEOUT_SECONDS

    def handle_event(self, state: GameState, event: Event, now: float) -> SceneTransition | None:
        if isinstance(event, SetupOptionsLoaded):
            return SceneTransition(replace(state, scene=replace(self, options=event.options)))
        return None

    def create_next_page(self, page_type: type[_Page], **observed: Any) -> _Page:
        """Return a page of `page_type`, with the `observed` fields of its observations replaced."""
        observations = replace(self.observations, **observed)
        return page_type(parent=self, options=self.options, observations=observations)
