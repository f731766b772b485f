import numpy as np
import pygame
import pytest

from makeaface.locales import LANGUAGES, LOCALES_DIRECTORY, load_translator
from tools.generate_voice_clips import load_clip_texts


@pytest.mark.parametrize("language", LANGUAGES)
def test_voice_clips_each_prompt_has_current_clip(language):
    prompts = load_translator(language).spoken
    assert load_clip_texts(language) == prompts, "run `make voice`"
    assert {path.stem for path in LOCALES_DIRECTORY.glob(f"{language}/voice/*.ogg")} == set(prompts)


def test_voice_clips_are_within_duration_loudness_and_size_limits():
    clip_paths = list(LOCALES_DIRECTORY.glob("*/voice/*.ogg"))
    assert clip_paths
    pygame.mixer.init(22050, -16, 1, allowedchanges=0)
    try:
        for path in clip_paths:
            sound = pygame.mixer.Sound(path)
            assert 0.4 < sound.get_length() < 5, path
            assert 0.07 < np.std(pygame.sndarray.array(sound)) / 2**15 < 0.13, path
            assert path.stat().st_size < 25_000, path
    finally:
        pygame.mixer.quit()
