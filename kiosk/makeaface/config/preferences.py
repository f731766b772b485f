"""Combines the config file with the choices that staff made on the screen."""

from dataclasses import replace

from makeaface.config.schema import CameraConfig, Config
from makeaface.domain.settings import KioskPreferences
from makeaface.locales import LANGUAGES


def is_mains_frequency_configured(config: Config) -> bool:
    return config.camera.mains_frequency_hz != CameraConfig.mains_frequency_hz


def apply_preferences(config: Config, preferences: KioskPreferences) -> Config:
    """The language overrides the file's. Others apply only where the file leaves its default."""
    language = preferences.language if preferences.language in LANGUAGES else None
    camera = config.camera
    if preferences.mains_frequency_hz and not is_mains_frequency_configured(config):
        camera = replace(camera, mains_frequency_hz=preferences.mains_frequency_hz)
    speaker = replace(config.speaker, card=config.speaker.card or preferences.sound_output or "")
    return replace(config, language=language or config.language, camera=camera, speaker=speaker)
