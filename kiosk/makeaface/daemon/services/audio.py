"""Plays voice prompts on the audio thread."""

import math
from concurrent.futures import Future
from functools import partial
from pathlib import Path

from makeaface.config.schema import Config
from makeaface.daemon.runtime.event_loop import EventLoop
from makeaface.daemon.runtime.fault_registry import FaultRegistry
from makeaface.domain.faults import Component
from makeaface.voice_clips import find_custom_recordings, get_bundled_clip_path
from makeaface_firmware.errors import DeviceError
from makeaface_firmware.speaker import Speaker

# A check closes the sound card, which resets a failed one but would interrupt a recent prompt.
_MIN_IDLE_SECONDS = 30.0
_RECORDING_FAULT_KEY = "recording"


class AudioService:
    """The main thread's interface to the audio thread. No method blocks."""

    def __init__(
        self,
        event_loop: EventLoop,
        faults: FaultRegistry,
        speaker: Speaker,
        config: Config,
        voice_directory: Path | None,
    ) -> None:
        """`voice_directory` has the prompts that staff have imported from a drive."""
        self._event_loop = event_loop
        self._faults = faults
        self._worker = event_loop.create_worker(Component.SOUND)
        self._player = _VoicePromptPlayer(faults, speaker, config, voice_directory)
        self._last_playback: Future[None] | None = None
        self._last_playback_time = -math.inf

    def play_voice_prompt(
        self,
        voice_prompt_key: str | None,
        volume_percent: int = 100,
        recording_path: Path | None = None,
    ) -> None:
        """Interrupt any playback, and play `voice_prompt_key` unless it is None.

        `volume_percent` scales the configured volume, and `recording_path` replaces the key's clip.
        """
        if self._last_playback:
            self._last_playback.cancel()
        self._last_playback = self._worker.submit_job(
            partial(
                self._player.play_voice_prompt, voice_prompt_key, volume_percent, recording_path
            )
        )
        self._last_playback_time = self._event_loop.get_time()

    def check_speaker(self) -> None:
        if self._is_idle:
            self._worker.submit_job(self._player.check_speaker)

    def retry_failed_check(self) -> None:
        if self._is_idle:
            self._worker.submit_job(self._player.retry_failed_check)

    def apply_config(self, config: Config, new_speaker: Speaker | None) -> None:
        """Switch to `config`, and to `new_speaker` unless it is None."""
        self.close()
        self._worker.submit_job(partial(self._player.apply_config, config, new_speaker))
        self._faults.set_fault(Component.SOUND, None, _RECORDING_FAULT_KEY)
        self.check_speaker()

    def close(self) -> Future[None]:
        """Release the sound card until the next prompt or check."""
        self._last_playback_time = -math.inf
        return self._worker.submit_job(self._player.close)

    @property
    def _is_idle(self) -> bool:
        return self._event_loop.get_time() - self._last_playback_time >= _MIN_IDLE_SECONDS


class _VoicePromptPlayer:
    """Owned by the audio thread."""

    def __init__(
        self, faults: FaultRegistry, speaker: Speaker, config: Config, voice_directory: Path | None
    ) -> None:
        self._voice_directory = voice_directory
        self._post_fault = partial(faults.post_fault, Component.SOUND)
        self._speaker = speaker
        self._config = config
        self._has_check_failed = False

    def apply_config(self, config: Config, new_speaker: Speaker | None) -> None:
        self._config = config
        self._speaker = new_speaker or self._speaker

    def close(self) -> None:
        self._speaker.close()

    def check_speaker(self) -> None:
        try:
            self._speaker.close()
            self._speaker.check_connection()
            self._speaker.close()
        except DeviceError as error:
            # One failure is not a fault: at boot, the card's driver can load after the service.
            if self._has_check_failed:
                self._post_fault(error)
            self._has_check_failed = True
        else:
            self._has_check_failed = False
            self._post_fault(None)

    def retry_failed_check(self) -> None:
        if self._has_check_failed:
            self.check_speaker()

    def play_voice_prompt(
        self, voice_prompt_key: str | None, volume_percent: int, recording_path: Path | None
    ) -> None:
        try:
            self._speaker.stop_playback()
            if voice_prompt_key:
                self._speaker.check_connection()
                self._speaker.gain = volume_percent / 100
                recordings = find_custom_recordings(self._config, self._voice_directory)
                recording_path = recording_path or recordings.get(voice_prompt_key)
                if not (recording_path and self._play_recording(recording_path)):
                    clip_path = get_bundled_clip_path(self._config.language, voice_prompt_key)
                    self._speaker.play_clip(clip_path)
                self._post_fault(None)
        except DeviceError as error:
            self._post_fault(error)

    def _play_recording(self, recording_path: Path) -> bool:
        """Play a school's recording, and return whether it was playable."""
        try:
            self._speaker.play_clip(recording_path)
        except DeviceError as error:
            self._post_fault(error, _RECORDING_FAULT_KEY)
            return False
        return True
