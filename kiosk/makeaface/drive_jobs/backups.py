"""Saves, lists, restores and prunes the backups on a drive."""

import datetime
import secrets
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

from makeaface.domain.drives import BackupInfo, DriveFailure
from makeaface.drive_jobs.context import JobContext
from makeaface.drives.drive import (
    BACKUP_SUFFIX,
    OWN_DIRECTORY_NAME,
    PARTIAL_SUFFIX,
    Drive,
    DriveError,
)
from makeaface.storage import (
    APPLICATION_ID,
    CorruptStoreError,
    DriveBackupRegistry,
    DriveBackupState,
    StoreError,
    restore_backup,
    summarize_backup,
)

_KEPT_OLD_BACKUP_COUNT = 1
_APPLICATION_ID_OFFSET = 68  # In an SQLite file's header.


class DriveBackups:
    """The backups on one mounted drive. Call `confirm_changes` after it has been unmounted."""

    def __init__(self, drive: Drive, context: JobContext) -> None:
        self.pruned_count = 0
        self.pruning_failure: DriveFailure | None = None
        self._drive = drive
        self._context = context
        self._registry = DriveBackupRegistry(context.store)
        self._states: dict[str, DriveBackupState] = {}  # Own backups, by path.
        self._unpruned_ids: set[str] = set()
        self._deleted_ids: set[str] = set()

    def prune_backups(self) -> None:
        """Apply erasure and retention to this kiosk's backups, anywhere on the drive."""
        paths = self._drive.list_files()
        for path in paths:
            try:
                if path.endswith(PARTIAL_SUFFIX):
                    self._delete_partial_file(path, paths)
                elif self._is_backup(path):
                    self._prune_backup(path)
            except CorruptStoreError:
                continue  # Its owner is unknown, so it is neither changed nor confirmed.
            except DriveError as error:
                self.pruning_failure = error.failure
            except (StoreError, OSError):
                self.pruning_failure = DriveFailure.KIOSK_ERROR

    def save_backup(self) -> str:
        """Write a backup under a new name, delete redundant older ones, and return its path."""
        label = self._context.translate_file_text("backup")
        # The random part distinguishes the backups of other kiosks, and those on other drives.
        name = f"{label}-{self._context.today}-{secrets.token_hex(3)}{BACKUP_SUFFIX}"
        path = f"{OWN_DIRECTORY_NAME}/{name}"
        with self._context.stage_file(BACKUP_SUFFIX) as staged_path:
            state = self._registry.stage_backup(staged_path)
            # An empty partial file first: a drive that is already gone then leaves no entry.
            self._drive.write_chunk(path, 0, b"")
            self._registry.register_backup(state, name)
            try:
                self._upload_file(path, staged_path)
            except DriveError as error:
                if error.failure != DriveFailure.IO_ERROR:  # A pulled drive may hold part of it.
                    self._deleted_ids.add(state.backup_id)
                raise
        self._delete_redundant_backups()
        return path

    def list_backups(self) -> tuple[BackupInfo, ...]:
        """Return the readable backups of any kiosk, the most recent first."""
        backups = sorted(
            self._generate_summaries(),
            key=lambda backup: (backup.date or datetime.date.min, self._get_time(backup.path)),
            reverse=True,
        )
        if not backups:
            raise DriveError(DriveFailure.NO_BACKUP)
        return tuple(backups)

    def restore_backup(self, path: str) -> BackupInfo:
        if path not in self._drive.list_files():
            raise DriveError(DriveFailure.NO_BACKUP)
        with self._context.stage_file(BACKUP_SUFFIX) as staged_path:
            self._drive.download_file(path, staged_path)
            try:
                summarize_backup(staged_path)
            except StoreError as error:
                raise DriveError(DriveFailure.INVALID_BACKUP, str(error)) from error
            name = PurePosixPath(path).name
            summary = restore_backup(self._context.store, staged_path, name).summary
        return BackupInfo(path, None, summary.pupil_count, summary.attempt_count)

    def confirm_changes(self) -> None:
        """Update the registry. A backup with a second copy on the drive counts only if both do."""
        for state in self._states.values():
            if state.backup_id not in self._unpruned_ids:
                self._registry.confirm_backup(state)
        remaining_ids = {state.backup_id for state in self._states.values()} | self._unpruned_ids
        for backup_id in self._deleted_ids - remaining_ids:
            self._registry.unregister_backup(backup_id)

    def _is_backup(self, path: str) -> bool:
        if not path.lower().endswith(BACKUP_SUFFIX):
            return False
        return self._drive.read_chunk(path, _APPLICATION_ID_OFFSET, 4) == APPLICATION_ID.to_bytes(4)

    def _prune_backup(self, path: str) -> None:
        with self._context.stage_file(BACKUP_SUFFIX) as staged_path:
            self._drive.download_file(path, staged_path)
            state = self._registry.prune_backup(staged_path)
            if state and state.needs_write_back:
                try:
                    self._upload_file(path, staged_path)
                except DriveError:
                    self._unpruned_ids.add(state.backup_id)
                    raise
                self.pruned_count += 1
        if state:
            self._states[path] = state

    def _delete_partial_file(self, path: str, all_paths: list[str]) -> None:
        """Delete what an interrupted write left, and unregister a backup that never existed."""
        self._drive.delete_file(path)
        name = PurePosixPath(path.removesuffix(PARTIAL_SUFFIX)).name
        if not any(PurePosixPath(other_path).name == name for other_path in all_paths):
            self._deleted_ids |= self._registry.find_backup_ids(name)

    def _delete_redundant_backups(self) -> None:
        """A backup that was moved out of the kiosk's directory is an archive, and stays."""
        paths = [
            path
            for path, state in self._states.items()
            if state.is_redundant and str(PurePosixPath(path).parent) == OWN_DIRECTORY_NAME
        ]
        for path in sorted(paths, key=self._get_time)[:-_KEPT_OLD_BACKUP_COUNT]:
            with suppress(DriveError):  # The new backup is saved, and this one stays registered.
                self._drive.delete_file(path)
                self._deleted_ids.add(self._states.pop(path).backup_id)

    def _generate_summaries(self) -> Iterator[BackupInfo]:
        for path in self._drive.list_files():
            # One unreadable backup must not hide the others.
            with suppress(DriveError, StoreError, ValueError, TypeError):
                if self._is_backup(path):
                    yield self._summarize_backup(path)

    def _summarize_backup(self, path: str) -> BackupInfo:
        with self._context.stage_file(BACKUP_SUFFIX) as staged_path:
            self._drive.download_file(path, staged_path)
            return BackupInfo(path, *summarize_backup(staged_path))

    def _get_time(self, path: str) -> float:
        return self._drive.get_file_info(path).modification_time

    def _upload_file(self, path: str, staged_path: Path) -> None:
        with staged_path.open("rb") as stream:
            self._drive.upload_file(path, stream)
