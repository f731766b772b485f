"""Checks that open no device: config, models, store, clock, disk, board and service.

Modules that need numpy are imported inside the checks, so that a broken installation is reported
as a failed check.
"""

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from makeaface.config.preferences import apply_preferences
from makeaface.config.schema import Config
from makeaface.diagnostics.results import CheckWarning, run_check
from makeaface.domain.checks import CheckResult
from makeaface.errors import KioskError
from makeaface.ipc.client import send_request
from makeaface.storage import (
    ClockSource,
    Store,
    StoreError,
    list_incomplete_erasures,
    read_system_clock,
)
from makeaface.storage.queries.settings import load_preferences
from makeaface_firmware.board import (
    get_free_megabytes,
    read_temperature_celsius,
    read_throttling_flags,
)
from makeaface_firmware.native_logs import suppress_native_stderr
from makeaface_models.expressions import Expression

_DISK_FAILURE_MEGABYTES = 10
_DISK_WARNING_MEGABYTES = 200
_THROTTLING_TEMPERATURE_CELSIUS = 80


def run_system_checks(config: Config | None, data_directory: Path) -> Iterator[CheckResult]:
    """Check the models (unless `config` is None), the store, the clock, the disk and the board."""
    if config:
        yield run_check("models", partial(check_models, config))
    yield run_check("store", partial(check_storage, data_directory))
    yield run_check("clock", check_clock)
    yield run_check("disk", partial(check_disk, data_directory))
    yield run_check("board", check_board)


def load_active_config(config: Config, data_directory: Path) -> Config:
    """Return `config` with the choices that staff made on the screen, if the store is readable."""
    if Store(data_directory).exists():
        with suppress(StoreError, OSError), Store(data_directory).open_snapshot() as connection:
            return apply_preferences(config, load_preferences(connection))
    return config


def validate_scorer_file(config: Config) -> None:
    """Load `config.scorer` if it is a file path. Raises ModelError if the file is unusable."""
    if Path(config.scorer).suffix:
        from makeaface_models.scorers import load_scorer

        with suppress_native_stderr():
            load_scorer(config.scorer)


def check_models(config: Config) -> str:
    """Run the pipeline on the synthetic pupil's smile."""
    from makeaface.art.synthetic_pupil import SyntheticPupil
    from makeaface.devices import create_pipeline

    pipeline = create_pipeline(config.scorer)
    pupil = SyntheticPupil()
    pupil.render_frame(Expression.HAPPY, 0.0)  # Starts the transition from the neutral face.
    result = pipeline.process_image(pupil.render_frame(Expression.HAPPY, 1.0))
    if result.scores is None:
        raise KioskError(f"the test face was not scored ({result.status}): reinstall makeaface")
    score = result.scores[Expression.HAPPY.class_index]
    return f"{pipeline.scorer.name} ({pipeline.version}) scores a test smile {score:.1f}"


def check_storage(data_directory: Path) -> str:
    store = Store(data_directory)
    if not store.exists():
        return f"nothing is stored in {data_directory} yet"
    store.check_integrity()
    with store.open_reader() as session:
        if messages := list_incomplete_erasures(session):
            raise CheckWarning(" ".join(messages))
    return f"{store.path} passes the integrity check"


def check_clock() -> str:
    sample = read_system_clock()
    if sample.source == ClockSource.NONE:
        raise CheckWarning(
            f"the date ({sample.date}) is unverified: fit a clock battery, "
            "or give the date on the kiosk after each start"
        )
    return f"{sample.date}, kept by the {sample.source.name.lower()}"


def check_disk(data_directory: Path) -> str:
    if data_directory.exists() and not os.access(data_directory, os.W_OK):
        raise KioskError(f"{data_directory} is not writable: use sudo, or replace the SD card")
    free_megabytes = get_free_megabytes(data_directory)
    if free_megabytes < _DISK_WARNING_MEGABYTES:
        error_type = KioskError if free_megabytes < _DISK_FAILURE_MEGABYTES else CheckWarning
        raise error_type(f"{free_megabytes} MB free: delete some files")
    return f"{free_megabytes:,} MB free"


def check_board() -> str:
    temperature_celsius = read_temperature_celsius()
    throttling = ", ".join(read_throttling_flags() or [])
    if "voltage" in throttling:
        raise CheckWarning(f"{throttling}: use the official power supply")
    if throttling or (temperature_celsius or 0) >= _THROTTLING_TEMPERATURE_CELSIUS:
        cause = throttling or f"{temperature_celsius} °C"
        raise CheckWarning(f"{cause}: improve the ventilation, or fit a fan")
    if temperature_celsius is None:
        return "this board reports no temperature"
    return f"{temperature_celsius:.0f} °C"


def check_service(data_directory: Path) -> str:
    """Report the daemon's faults. It is sandboxed, so it can fail where root's checks pass."""
    status = send_request(data_directory, "status")
    if status is None:
        raise CheckWarning("not running: sudo systemctl start makeaface, or makeaface run")
    if status["faults"]:
        raise KioskError("; ".join(fault["message"] for fault in status["faults"]))
    return str(status["message"])
