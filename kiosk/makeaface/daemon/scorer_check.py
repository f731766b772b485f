"""Checks that the scorer supports every expression that a round can ask for."""

from collections.abc import Collection

from makeaface.daemon.fault_registry import FaultRegistry
from makeaface.domain.fault_causes import FaultCause
from makeaface.domain.faults import Component
from makeaface.errors import KioskError
from makeaface.game.state import GameState, RoundScene
from makeaface_models.expressions import Expression


def check_scorer_expressions(
    supported_expressions: Collection[Expression], state: GameState, faults: FaultRegistry
) -> None:
    """Raise or clear the fault for unsupported expressions, which would always score zero.

    A scorer that was trained in the lab may support only a subset.
    """
    all_settings = [state.classroom.settings, *state.classroom.pupil_settings.values()]
    required = {expression for settings in all_settings for expression in settings.expressions}
    if isinstance(state.scene, RoundScene):
        required |= {cue.target for cue in state.scene.round.cues}
    error = None
    if unsupported := required.difference(supported_expressions):
        error = KioskError(
            f"The scorer does not know {', '.join(sorted(unsupported))}: "
            "change the expressions in the staff menu",
            fault_cause=FaultCause.EXPRESSION_UNSUPPORTED,
        )
    faults.set_fault(Component.MODEL, error, "expressions")
