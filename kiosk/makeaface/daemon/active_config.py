"""The config in effect: the file's, overridden by what staff chose on the screen."""

from makeaface import devices as factories
from makeaface.config.preferences import apply_preferences
from makeaface.config.schema import Config
from makeaface.daemon.services.audio import AudioService
from makeaface.daemon.services.display import DisplayController
from makeaface.daemon.services.panel import PanelController
from makeaface.daemon.services.storage import StorageService
from makeaface.daemon.vision.service import VisionService
from makeaface.domain.settings import KioskPreferences


class ActiveConfig:
    """Passes each change of `config` to the services, recreating the devices that it affects.

    Owned by the main thread. Change it only while no round is in progress.
    """

    def __init__(
        self,
        config: Config,
        vision: VisionService,
        storage: StorageService,
        audio: AudioService,
        panel: PanelController,
        display: DisplayController,
    ) -> None:
        self.config = config
        self.file_config = config
        self._preferences = KioskPreferences()
        self._vision = vision
        self._storage = storage
        self._audio = audio
        self._panel = panel
        self._display = display

    def set_file_config(self, config: Config) -> None:
        self.file_config = config
        self._apply_config(apply_preferences(config, self._preferences))

    def set_preferences(self, preferences: KioskPreferences) -> None:
        if preferences != self._preferences:
            self._preferences = preferences
            if (config := apply_preferences(self.file_config, preferences)) != self.config:
                self._apply_config(config)

    def _apply_config(self, config: Config) -> None:
        old_config = self.config
        self.config = config
        self._storage.set_retention_days(config.retention_days)
        if config.camera != old_config.camera:
            self._vision.set_camera(factories.create_camera(config.camera))
        has_new_speaker = config.speaker != old_config.speaker
        self._audio.apply_config(
            config, factories.create_speaker(config.speaker) if has_new_speaker else None
        )
        if config.panel != old_config.panel:
            self._panel.set_panel(factories.create_panel(config.panel))
        if config.display != old_config.display:
            self._display.set_display(factories.create_display(config.display))
        if config.language != old_config.language:
            self._display.set_language(config.language)
