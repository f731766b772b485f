"""The SQLite store. docs/architecture.md states its invariants.

Other packages use only these names and the modules of `storage.queries`. The names are imported on
first use, so that a command that only reads starts fast.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from makeaface.storage.backups.creation import create_backup
    from makeaface.storage.backups.erasure import (
        ErasureReport,
        erase_expired,
        erase_pupils,
        find_erasable_pupil,
        forget_backup,
        list_incomplete_erasures,
        remove_library_items,
    )
    from makeaface.storage.buffering.buffered_store import BufferedStore
    from makeaface.storage.database.errors import CorruptStoreError, StoreBusyError, StoreError
    from makeaface.storage.database.files import shred_database
    from makeaface.storage.database.schema import APPLICATION_ID
    from makeaface.storage.database.session import StoreSession
    from makeaface.storage.drive_backups import (
        DriveBackupRegistry,
        DriveBackupState,
        summarize_backup,
    )
    from makeaface.storage.merging.merge import merge_store
    from makeaface.storage.merging.restore import restore_backup
    from makeaface.storage.retention.clock import ClockSample, ClockSource, read_system_clock
    from makeaface.storage.store import MemoryStore, Store

__all__ = [
    "APPLICATION_ID",
    "BufferedStore",
    "ClockSample",
    "ClockSource",
    "CorruptStoreError",
    "DriveBackupRegistry",
    "DriveBackupState",
    "ErasureReport",
    "MemoryStore",
    "Store",
    "StoreBusyError",
    "StoreError",
    "StoreSession",
    "create_backup",
    "erase_expired",
    "erase_pupils",
    "find_erasable_pupil",
    "forget_backup",
    "list_incomplete_erasures",
    "merge_store",
    "read_system_clock",
    "remove_library_items",
    "restore_backup",
    "shred_database",
    "summarize_backup",
]
# In order of import cost.
_MODULE_NAMES = (
    *("database.errors", "retention.clock", "database.files", "database.schema", "store"),
    *("backups.erasure", "backups.creation", "drive_backups", "merging.merge", "merging.restore"),
    "buffering.buffered_store",
)


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    modules = (import_module(f"{__name__}.{module_name}") for module_name in _MODULE_NAMES)
    return next(vars(module)[name] for module in modules if name in vars(module))
