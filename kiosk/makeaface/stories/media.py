"""Converts a school's pictures and recordings to small files without metadata."""

import io
import wave
from pathlib import Path

import PIL.Image

from makeaface.domain.drives import ImportProblemKind
from makeaface.stories.errors import ImportItemError
from makeaface_models.errors import ImageReadError
from makeaface_models.image_io import load_downscaled_image

MAX_RECORDING_SECONDS = 30
_RECORDING_EXTENSIONS = "3gp aac aif aiff amr caf flac m4a mp3 mp4 oga ogg opus wav webm wma"
RECORDING_SUFFIXES = frozenset(f".{extension}" for extension in _RECORDING_EXTENSIONS.split())
# Excludes FFmpeg's playlist formats, which open other files.
_DEMUXER_NAMES = "aac,aiff,amr,asf,caf,flac,matroska,mov,mp3,ogg,wav"
_MAX_IMAGE_SIZE = (800, 600)
_JPEG_QUALITY = 90
_SAMPLE_RATE_HZ = 24_000
_BYTES_PER_SAMPLE = 2


def convert_image(path: Path) -> bytes:
    """Return an upright JPEG that fits in 800x600. Raises ImportItemError."""
    try:
        image = PIL.Image.fromarray(load_downscaled_image(path, max(_MAX_IMAGE_SIZE))[0])
    except ImageReadError as error:
        raise ImportItemError(ImportProblemKind.INVALID_IMAGE) from error
    image.thumbnail(_MAX_IMAGE_SIZE)
    output = io.BytesIO()
    image.save(output, "JPEG", quality=_JPEG_QUALITY)
    return output.getvalue()


def convert_recording(path: Path) -> bytes:
    """Return a 16-bit mono WAV file. Raises ImportItemError."""
    samples = _decode_samples(path)
    if not samples:
        raise ImportItemError(ImportProblemKind.INVALID_RECORDING)
    output = io.BytesIO()
    with wave.open(output, "wb") as writer:
        writer.setparams((1, _BYTES_PER_SAMPLE, _SAMPLE_RATE_HZ, 0, "NONE", ""))
        writer.writeframes(samples)
    return output.getvalue()


def read_duration_seconds(wav_path: Path) -> float:
    with wave.open(str(wav_path)) as reader:
        return float(reader.getnframes() / reader.getframerate())


def _decode_samples(path: Path) -> bytearray:
    import av  # Deferred: the Debian package only recommends it, and pictures do not need it.

    samples = bytearray()
    resampler = av.AudioResampler("s16", "mono", _SAMPLE_RATE_HZ)
    options = {"format_whitelist": _DEMUXER_NAMES}
    try:
        with av.open(str(path), options=options) as container:
            for frame in container.decode(audio=0):
                frame.pts = None  # The resampler rejects the gaps that some recorders leave.
                for chunk in resampler.resample(frame):
                    samples += chunk.to_ndarray().tobytes()
                if len(samples) > MAX_RECORDING_SECONDS * _SAMPLE_RATE_HZ * _BYTES_PER_SAMPLE:
                    kind = ImportProblemKind.RECORDING_TOO_LONG
                    raise ImportItemError(kind, MAX_RECORDING_SECONDS)
    except (av.FFmpegError, IndexError, ValueError) as error:  # IndexError: no audio stream.
        raise ImportItemError(ImportProblemKind.INVALID_RECORDING) from error
    return samples
