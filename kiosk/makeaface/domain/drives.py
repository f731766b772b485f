"""The jobs that the staff menu runs on a USB drive or a school's stories, and their results."""

import datetime
from dataclasses import dataclass
from enum import StrEnum, auto


class DriveTask(StrEnum):
    """The values are suffixes of the translation keys `drive_task.*` and `drive_done.*`."""

    SAVE_REPORTS = auto()
    SAVE_CSV = auto()
    SAVE_CODES = auto()
    SAVE_BACKUP = auto()
    SAVE_SUPPORT = auto()
    SAVE_EXAMPLE = auto()
    PRUNE_BACKUPS = auto()
    LIST_BACKUPS = auto()
    RESTORE_BACKUP = auto()
    IMPORT_STORIES = auto()
    REMOVE_STORIES = auto()
    REMOVE_VOICE = auto()
    FORGET_BACKUPS = auto()

    @property
    def requires_drive(self) -> bool:
        return self not in (
            DriveTask.REMOVE_STORIES,
            DriveTask.REMOVE_VOICE,
            DriveTask.FORGET_BACKUPS,
        )


@dataclass(frozen=True)
class DriveJob:
    task: DriveTask
    pupil_ids: tuple[str, ...] = ()  # SAVE_REPORTS: empty selects the class and every pupil.
    backup_path: str = ""  # RESTORE_BACKUP: a `BackupInfo.path`.
    story_ids: tuple[str, ...] = ()  # REMOVE_STORIES.


class DriveFailure(StrEnum):
    """Why a job failed. The values are suffixes of the translation keys `drive_failure.*`."""

    NO_DRIVE = auto()
    SEVERAL_DRIVES = auto()
    UNFORMATTED = auto()  # Or formatted as something other than FAT, exFAT and NTFS.
    READ_ONLY = auto()
    FULL = auto()
    IO_ERROR = auto()  # The drive was removed during the job, or is failing.
    TOO_LARGE = auto()
    NO_BACKUP = auto()
    INVALID_BACKUP = auto()
    NO_STORIES = auto()
    NO_PUPILS = auto()
    KIOSK_ERROR = auto()  # The store, the SD card or the helper unit; the journal has the cause.


class ImportProblemKind(StrEnum):
    """The values are suffixes of the translation keys `import_problem.*`."""

    FILE_TOO_LARGE = auto()
    INVALID_SPREADSHEET = auto()
    TOO_MANY_CELLS = auto()
    NO_HEADER = auto()
    DUPLICATE_COLUMN = auto()
    EXTRA_CELLS = auto()
    TOO_MANY_STORIES = auto()
    NO_SENTENCE = auto()
    SENTENCE_TOO_LONG = auto()
    DUPLICATE_SENTENCE = auto()
    NO_EXPRESSION = auto()
    UNKNOWN_EXPRESSION = auto()
    NO_IMAGE = auto()
    MISSING_FILE = auto()
    AMBIGUOUS_FILE = auto()
    INVALID_IMAGE = auto()
    INVALID_RECORDING = auto()
    RECORDING_TOO_LONG = auto()
    UNKNOWN_PROMPT = auto()


@dataclass(frozen=True)
class ImportProblem:
    """A file or a spreadsheet row that was not imported."""

    kind: ImportProblemKind
    file_name: str
    row_number: int | None = None  # As a spreadsheet application numbers it.
    value: str = ""  # The offending text, or the exceeded limit.


@dataclass(frozen=True)
class BackupInfo:
    path: str  # Relative to the drive's root.
    date: datetime.date | None  # Of the latest round; None if there is none.
    pupil_count: int
    attempt_count: int


@dataclass(frozen=True)
class DriveResult:
    """Produced only after the drive has been unmounted, or has disappeared."""

    job: DriveJob
    failure: DriveFailure | None = None
    is_unmounted: bool = False  # A USB drive was mounted, and was unmounted without an error.
    output_directory: str = ""  # The directory that replaces the drive on a laptop.
    saved_path: str = ""  # The file or directory that was written, relative to the drive's root.
    backups: tuple[BackupInfo, ...] = ()  # LIST_BACKUPS: newest first. RESTORE_BACKUP: that one.
    pruned_backup_count: int = 0
    pruning_failure: DriveFailure | None = None  # A backup on the drive could not be pruned.
    story_count: int = 0  # Imported.
    recording_count: int = 0  # Imported recordings of prompts.
    problems: tuple[ImportProblem, ...] = ()
