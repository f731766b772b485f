"""Synthesize a clip for each new or changed spoken prompt: `make voice`.

`voice` in `language.toml` is a file of rhasspy/piper-voices, or "kokoro" for Kokoro's French voice.
Their packages (the `voice` extra) are imported only when a clip must be synthesized.
"""

import hashlib
import json
import subprocess
import tarfile
from collections.abc import Callable
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from makeaface.locales import LANGUAGES, LOCALES_DIRECTORY, load_language_info, load_translator
from makeaface.voice_clips import get_bundled_clip_path

# By prompt key prefix. A higher playback rate makes the adult female voice sound like a child's.
_PITCH_FACTORS = {"girl": 1.24, "boy": 1.11}
_SPEED = 0.94  # Relative to speech addressed to an adult.
_TARGET_RMS = 0.11  # Equal for all clips, so that none is startling.
_MAX_PEAK_AMPLITUDE = 0.9
_SENTENCE_PAUSE_SECONDS = 0.12
_SILENCE_PEAK_FRACTION = 0.01
_TRIM_MARGIN_SAMPLES = 600
_KOKORO_SAMPLE_RATE = 24000
_KOKORO_PADDING_SPEED = 1.1
_KOKORO_STYLE_SIZE = 256
_KOKORO_PACKAGE = "kokoro-js@1.2.1"
_SIWIS_MEMBER = "package/voices/ff_siwis.bin"
_SIWIS_SHA256 = "a35f5675ad08948e326ae75fd0ea16ba5d0042e4f76b5f3d1df77d0a48c54861"

Waveform = NDArray[np.float32]


class Synthesizer(NamedTuple):
    sample_rate: int
    generate_speech: Callable[[str, float], list[Waveform]]  # (text, speed) -> one per sentence


def load_clip_texts(language: str) -> dict[str, str]:
    """Map the prompt key of each existing clip to the text from which it was synthesized."""
    manifest_path = _get_manifest_path(language)
    texts: dict[str, str] = json.loads(manifest_path.read_bytes()) if manifest_path.exists() else {}
    return {
        key: text for key, text in texts.items() if get_bundled_clip_path(language, key).exists()
    }


def main() -> None:
    for language in LANGUAGES:
        prompts = load_translator(language).spoken
        clip_texts = load_clip_texts(language)
        for voice_prompt_key in clip_texts.keys() - prompts.keys():
            get_bundled_clip_path(language, voice_prompt_key).unlink()
            del clip_texts[voice_prompt_key]
        for voice_prompt_key, text in prompts.items():
            if clip_texts.get(voice_prompt_key) != text:
                duration_seconds = _write_clip(language, voice_prompt_key, text)
                print(f"{language} {voice_prompt_key}: {duration_seconds:.1f} s", flush=True)
                clip_texts[voice_prompt_key] = text
            # Written after each clip, so that an interrupted run can resume.
            manifest = json.dumps(clip_texts, ensure_ascii=False, indent=1, sort_keys=True)
            _get_manifest_path(language).write_text(manifest + "\n", "utf-8")


def _get_manifest_path(language: str) -> Path:
    return LOCALES_DIRECTORY / language / "voice" / "lines.json"


def _write_clip(language: str, voice_prompt_key: str, text: str) -> float:
    """Synthesize `text`, write the clip and return its duration in seconds."""
    import soundfile

    voice = load_language_info(language).voice
    synthesizer = _load_kokoro() if voice == "kokoro" else _load_piper(voice)
    pitch_factor = _PITCH_FACTORS.get(voice_prompt_key.partition(".")[0], 1.0)
    pause = np.zeros(round(_SENTENCE_PAUSE_SECONDS * synthesizer.sample_rate), np.float32)
    sentences = synthesizer.generate_speech(text.replace("’", "'"), _SPEED / pitch_factor)
    waveform = np.concatenate(
        [segment for sentence in sentences for segment in (_trim_silence(sentence), pause)]
    )
    waveform *= min(_TARGET_RMS / waveform.std(), _MAX_PEAK_AMPLITUDE / np.abs(waveform).max())
    playback_rate = round(synthesizer.sample_rate * pitch_factor)
    clip_path = get_bundled_clip_path(language, voice_prompt_key)
    clip_path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(clip_path, waveform, playback_rate, compression_level=0.95)
    return len(waveform) / playback_rate


def _trim_silence(waveform: Waveform) -> Waveform:
    amplitudes = np.abs(waveform)
    audible_indices = np.flatnonzero(amplitudes > _SILENCE_PEAK_FRACTION * amplitudes.max())
    start = max(audible_indices[0] - _TRIM_MARGIN_SAMPLES, 0)
    return waveform[start : audible_indices[-1] + _TRIM_MARGIN_SAMPLES]


@cache
def _load_piper(model_name: str) -> Synthesizer:
    from huggingface_hub import hf_hub_download
    from piper_tts import PiperVoice, SynthesisConfig

    file_names = (model_name, f"{model_name}.json")
    voice = PiperVoice.load(*(hf_hub_download("rhasspy/piper-voices", name) for name in file_names))

    def generate_speech(text: str, speed: float) -> list[Waveform]:
        config = SynthesisConfig(length_scale=1 / speed, noise_scale=0.5, noise_w_scale=0.5)
        return [chunk.audio_float_array for chunk in voice.synthesize(text, config)]

    return Synthesizer(voice.config.sample_rate, generate_speech)


@cache
def _load_kokoro() -> Synthesizer:
    import onnx
    from huggingface_hub import hf_hub_download
    from onnxruntime import InferenceSession
    from piper_tts.phonemize_espeak import EspeakPhonemizer

    repository = "onnx-community/Kokoro-82M-v1.0-ONNX"
    model = onnx.load(hf_hub_download(repository, "onnx/model.onnx"))
    # Make the speed input per-token: at a low speed, Kokoro voices the padding tokens as "uh".
    model.graph.input[2].type.tensor_type.shape.dim[0].dim_param = "tokens"
    session = InferenceSession(model.SerializeToString())
    tokenizer = json.loads(Path(hf_hub_download(repository, "tokenizer.json")).read_bytes())
    vocabulary = tokenizer["model"]["vocab"]
    styles = _download_siwis_styles()
    phonemizer = EspeakPhonemizer()

    def generate_speech(text: str, speed: float) -> list[Waveform]:
        text = text.replace("Beurk", "Beurque")  # eSpeak phonemizes "Beurk" as English.
        phonemes = " ".join("".join(sentence) for sentence in phonemizer.phonemize("fr", text))
        tokens = [vocabulary[phoneme] for phoneme in phonemes if phoneme in vocabulary]
        speeds = [_KOKORO_PADDING_SPEED, *[speed] * len(tokens), _KOKORO_PADDING_SPEED]
        inputs = {
            "input_ids": np.array([[0, *tokens, 0]]),
            "style": styles[len(tokens)],
            "speed": np.array(speeds, np.float32),
        }
        return [session.run(None, inputs)[0].ravel()]

    return Synthesizer(_KOKORO_SAMPLE_RATE, generate_speech)


def _download_siwis_styles() -> NDArray[np.float32]:
    """Return Kokoro's French voice from its official package: a style vector per token count."""
    with TemporaryDirectory() as directory:
        subprocess.run(["npm", "pack", "--silent", _KOKORO_PACKAGE], cwd=directory, check=True)
        with tarfile.open(next(Path(directory).iterdir())) as archive:
            file = archive.extractfile(_SIWIS_MEMBER)
            content = file.read() if file else b""
    if (digest := hashlib.sha256(content).hexdigest()) != _SIWIS_SHA256:
        raise SystemExit(
            f"{_SIWIS_MEMBER} in {_KOKORO_PACKAGE} has SHA-256 {digest}, expected {_SIWIS_SHA256}"
        )
    return np.frombuffer(content, np.float32).reshape(-1, 1, _KOKORO_STYLE_SIZE)


if __name__ == "__main__":
    main()
