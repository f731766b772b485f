"""The outputs of `machine.step`: side effects that the daemon executes."""

from dataclasses import dataclass
from pathlib import Path

from makeaface.domain.store_commands import StoreCommand


@dataclass(frozen=True)
class PlayVoicePrompt:
    """Plays a voice prompt, interrupting any playback."""

    voice_prompt_key: str  # A key of Translator.spoken.
    volume_percent: int = 100
    recording_path: Path | None = None  # A school's recording, which replaces the key's clip.


@dataclass(frozen=True)
class StopAudio:
    pass


class MenuEffect:
    """Base class of the staff menu's effects. `KioskController` routes each to its service."""


@dataclass(frozen=True)
class LoadProgress(MenuEffect):
    """The daemon responds with a `ProgressLoaded` event."""

    pupil_id: str


AudioEffect = PlayVoicePrompt | StopAudio
Effect = AudioEffect | StoreCommand | MenuEffect
Effects = tuple[Effect, ...]
