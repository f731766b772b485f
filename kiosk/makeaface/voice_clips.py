"""Locates the audio file of a voice prompt."""

from pathlib import Path

from makeaface.config.schema import Config
from makeaface.locales import LOCALES_DIRECTORY

AUDIO_SUFFIXES = (".wav", ".ogg", ".flac", ".mp3")


def find_custom_recordings(config: Config, voice_directory: Path | None = None) -> dict[str, Path]:
    """Return the school's recordings in `config.language`, by prompt key.

    Those in `voice_directory` take precedence over those in the configured directory.
    """
    directories = filter(None, (config.speaker.recordings_directory, voice_directory))
    paths = [
        path for root in directories for path in sorted((root / config.language).glob("[!.]*"))
    ]
    return {path.stem.lower(): path for path in paths if path.suffix.lower() in AUDIO_SUFFIXES}


def get_bundled_clip_path(language: str, voice_prompt_key: str) -> Path:
    return LOCALES_DIRECTORY / language / "voice" / f"{voice_prompt_key}.ogg"
