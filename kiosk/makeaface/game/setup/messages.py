"""The effects that the set-up's pages request, and the events with which the daemon responds."""

from dataclasses import dataclass
from typing import NamedTuple

from makeaface.domain.checks import CameraObservation, CheckResult, SetupObservations
from makeaface.game.effects import MenuEffect
from makeaface.game.events import MenuEvent


class SoundOutputOption(NamedTuple):
    card_name: str  # As in the config's speaker.card.
    kind: str  # The suffix of a `setup.output_*` translation key.
    description: str


@dataclass(frozen=True)
class SetupOptions:
    """The choices on this machine. A value that the config file fixes is the only choice."""

    mains_frequencies_hz: tuple[int, ...] = ()
    sound_outputs: tuple[SoundOutputOption, ...] = ()


@dataclass(frozen=True)
class LoadSetupOptions(MenuEffect):
    pass


@dataclass(frozen=True)
class SetupOptionsLoaded(MenuEvent):
    options: SetupOptions


@dataclass(frozen=True)
class CameraViewMeasured(MenuEvent):
    """Follows a processed frame, at most once a second, while the camera page is open."""

    observation: CameraObservation
    lighting: str  # A value of the firmware's Lighting.
    face_size: float | None  # The face's height as a fraction of the frame's; None without a face.
    face_center_y: float | None  # As a fraction of the frame's height, from the top.
    pitch_degrees: float | None  # Positive if the face is seen from below.


@dataclass(frozen=True)
class RunSetupChecks(MenuEffect):
    observations: SetupObservations


@dataclass(frozen=True)
class SetupChecksFinished(MenuEvent):
    results: tuple[CheckResult, ...]


SetupEffect = LoadSetupOptions | RunSetupChecks
