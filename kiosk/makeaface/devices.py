"""Factories from config values. They open no device, and never fall back to a fake."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from makeaface.config.schema import CameraConfig, Config, DisplayConfig, PanelConfig, SpeakerConfig
from makeaface_firmware.camera.base import Camera, RotatedCamera
from makeaface_firmware.camera.picamera import PiCamera
from makeaface_firmware.camera.webcam import Webcam
from makeaface_firmware.display import Display
from makeaface_firmware.native_logs import suppress_native_stderr
from makeaface_firmware.panel.base import NullPanel, Panel
from makeaface_firmware.playback import VideoFileCamera
from makeaface_firmware.speaker import FakeSpeaker, MixerSpeaker, NullSpeaker, Speaker
from makeaface_models.pipeline import FacePipeline
from makeaface_models.scorers import load_scorer

PipelineFactory = Callable[[str], FacePipeline]


@dataclass(frozen=True)
class Devices:
    camera: Camera
    panel: Panel
    display: Display
    speaker: Speaker


def create_devices(config: Config) -> Devices:
    return Devices(
        create_camera(config.camera),
        create_panel(config.panel),
        create_display(config.display),
        create_speaker(config.speaker),
    )


def create_camera(config: CameraConfig) -> Camera:
    camera: Camera
    if isinstance(config.source, Path):
        camera = VideoFileCamera(config.source.absolute())
    elif isinstance(config.source, int):
        camera = Webcam(config.source)
    else:
        camera = PiCamera(config.mains_frequency_hz)
    return RotatedCamera(camera) if config.is_upside_down else camera


def create_panel(config: PanelConfig) -> Panel:
    if config.kind == "keyboard":
        return NullPanel()
    from makeaface_firmware.panel.gpio import GpioPanel, MockPanel  # gpiozero is slow to import.

    return MockPanel(config.pins) if config.kind == "fake" else GpioPanel(config.pins)


def create_display(config: DisplayConfig) -> Display:
    return Display(config.kind, config.size)


def create_speaker(config: SpeakerConfig) -> Speaker:
    if config.kind == "card":
        return MixerSpeaker(config.card, config.volume_percent / 100)
    return FakeSpeaker() if config.kind == "fake" else NullSpeaker()


def create_pipeline(scorer_name: str) -> FacePipeline:
    """Load the models, with the scorer that `scorer_name` names or locates.

    Raises:
        ModelError: If a model file is missing or invalid.
    """
    with suppress_native_stderr():
        return FacePipeline(load_scorer(scorer_name))
