"""The outputs of `machine.step`: side effects that the daemon executes."""

from dataclasses import dataclass
from pathlib import Path

from makeaface.domain.store_commands import StoreCommand
from makeaface.game.menu.effects import MenuEffect


@dataclass(frozen=True)
class PlayPrompt:
    """Plays a voice prompt, interrupting any playback."""

    prompt_key: str  # A key of Translator.spoken.
    volume_percent: int = 100
    recording_path: Path | None = None  # A school's recording, which replaces the key's clip.


@dataclass(frozen=True)
class StopAudio:
    pass


AudioEffect = PlayPrompt | StopAudio
Effect = AudioEffect | StoreCommand | MenuEffect
Effects = tuple[Effect, ...]
