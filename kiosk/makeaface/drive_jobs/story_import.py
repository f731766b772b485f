"""Imports the stories and recorded prompts on a drive. An invalid row or file is skipped."""

import unicodedata
from collections.abc import Callable, Collection, Sequence
from pathlib import Path, PurePosixPath
from typing import TypeVar

from makeaface.domain.drives import (
    DriveFailure,
    DriveJob,
    DriveResult,
    ImportProblem,
    ImportProblemKind,
)
from makeaface.domain.stories import CustomStoryContent, Story
from makeaface.drive_jobs.context import JobContext
from makeaface.drive_jobs.story_files import SPREADSHEET_SUFFIXES, select_files
from makeaface.drives.drive import Drive, DriveError
from makeaface.locales import LANGUAGES, load_translator
from makeaface.locales.words import split_words
from makeaface.storage import remove_library_items
from makeaface.stories import library, spreadsheet
from makeaface.stories.errors import ImportItemError, normalize_whitespace
from makeaface.stories.media import (
    RECORDING_SUFFIXES,
    convert_image,
    convert_recording,
    read_duration_seconds,
)
from makeaface_models.image_io import IMAGE_SUFFIXES

MAX_STORY_COUNT = 200
MAX_FILE_MEGABYTES = 50
_MAX_PROBLEM_COUNT = 100

_Result = TypeVar("_Result")


def import_stories(job: DriveJob, drive: Drive, context: JobContext) -> DriveResult:
    importer = _StoryImporter(drive, context)
    story_count = importer.import_spreadsheets()
    recording_count = importer.import_voice_prompts()
    if not (story_count or recording_count or importer.problems):
        raise DriveError(DriveFailure.NO_STORIES)
    return DriveResult(
        job,
        story_count=story_count,
        recording_count=recording_count,
        problems=tuple(importer.problems[:_MAX_PROBLEM_COUNT]),
    )


class _StoryImporter:
    def __init__(self, drive: Drive, context: JobContext) -> None:
        self.problems: list[ImportProblem] = []
        self._drive = drive
        self._context = context
        self._data_directory = context.data_directory
        self._paths = drive.list_files()
        self._story_paths = select_files(self._paths, "stories")
        self._imported_ids: set[str] = set()
        self._listed_ids: set[str] = set()  # Of every row on the drive, valid or not.
        try:
            old_stories = library.load_stories(self._data_directory)
        except ValueError:  # The daemon has logged it, and importing again is the remedy.
            old_stories = ()
        self._old_stories = {story.id: story for story in old_stories}
        self._stories = dict(self._old_stories)

    def import_spreadsheets(self) -> int:
        """Add or update the stories, and return their number. If the drive fails, none changes."""
        rows_by_path = {path: self._read_rows(path) for path in self._select_spreadsheets()}
        for rows in rows_by_path.values():
            self._listed_ids |= {library.compute_story_id(row.sentence) for row in rows}
        stories = self._old_stories
        try:
            for path, rows in rows_by_path.items():
                self._import_rows(path, rows)
            stories = self._stories
        finally:
            library.save_stories(self._data_directory, list(stories.values()))
        if replaced_ids := self._old_stories.keys() - stories.keys():
            with self._context.store.open_writer() as session:
                remove_library_items(session, replaced_ids)
        return len(self._imported_ids)

    def import_voice_prompts(self) -> int:
        """Import each recording that is named after a prompt, and return their number."""
        imported_keys = set()
        for path in select_files(self._paths, "voice"):
            if path.suffix.lower() not in RECORDING_SUFFIXES:
                continue
            language = path.parent.name.lower()
            language = language if language in LANGUAGES else self._context.config.language
            keys = {tuple(split_words(key)): key for key in load_translator(language).spoken}
            try:
                if key := keys.get(tuple(split_words(path.stem))):
                    content = self._convert_file(path, convert_recording)
                    library.save_voice_prompt(self._data_directory, language, key, content)
                    imported_keys.add((language, key))
                elif path not in self._story_paths:  # It may be a story's recording.
                    raise ImportItemError(ImportProblemKind.UNKNOWN_PROMPT)
            except ImportItemError as error:
                self.problems.append(error.to_problem(path.name))
        return len(imported_keys)

    def _select_spreadsheets(self) -> list[PurePosixPath]:
        """Of stories.csv and stories.xlsx, only the one that was saved last is current."""
        paths = [path for path in self._story_paths if path.suffix.lower() in SPREADSHEET_SUFFIXES]
        paths.sort(key=lambda path: self._drive.get_file_info(str(path)).modification_time)
        return sorted({path.with_suffix(""): path for path in paths}.values())

    def _read_rows(self, path: PurePosixPath) -> list[spreadsheet.StoryRow]:
        try:
            return self._convert_file(path, spreadsheet.read_story_rows)
        except ImportItemError as error:
            self.problems.append(error.to_problem(path.name))
            return []

    def _import_rows(self, path: PurePosixPath, rows: Sequence[spreadsheet.StoryRow]) -> None:
        files = [file for file in self._story_paths if file.is_relative_to(path.parent)]
        for row in rows:
            try:
                story = self._create_story(row, files)
            except ImportItemError as error:
                self.problems.append(error.to_problem(path.name, row.number))
                if len(self.problems) >= _MAX_PROBLEM_COUNT:
                    return
                continue
            stories = {
                story_id: other
                for story_id, other in self._stories.items()
                if not self._is_earlier_wording(other, story)
            } | {story.id: story}
            if len(stories) > MAX_STORY_COUNT:
                limit_error = ImportItemError(ImportProblemKind.TOO_MANY_STORIES, MAX_STORY_COUNT)
                self.problems.append(limit_error.to_problem(path.name, row.number))
                return
            self._stories = stories
            self._imported_ids.add(story.id)

    def _is_earlier_wording(self, old_story: Story, new_story: Story) -> bool:
        """Return whether the picture is the same, and the old sentence is no longer listed."""
        assert old_story.custom_content and new_story.custom_content
        return (
            old_story.id not in self._listed_ids
            and old_story.custom_content.image_path == new_story.custom_content.image_path
        )

    def _create_story(self, row: spreadsheet.StoryRow, files: Sequence[PurePosixPath]) -> Story:
        if row.has_extra_cells:
            raise ImportItemError(ImportProblemKind.EXTRA_CELLS)
        sentence = spreadsheet.parse_sentence(row.sentence)
        story_id = library.compute_story_id(sentence)
        if story_id in self._imported_ids:
            raise ImportItemError(ImportProblemKind.DUPLICATE_SENTENCE)
        expressions = spreadsheet.parse_story_expressions(row.expressions)
        if not row.image:
            raise ImportItemError(ImportProblemKind.NO_IMAGE)
        image_source = _find_file(row.image, files, IMAGE_SUFFIXES)
        image_path = self._import_media(image_source, convert_image, ".jpg")
        content = CustomStoryContent(sentence, image_path)
        if row.recording:
            recording_source = _find_file(row.recording, files, RECORDING_SUFFIXES)
            path = self._import_media(recording_source, convert_recording, ".wav")
            content = CustomStoryContent(sentence, image_path, path, read_duration_seconds(path))
        return Story(story_id, expressions, content)

    def _import_media(
        self, source: PurePosixPath, convert: Callable[[Path], bytes], suffix: str
    ) -> Path:
        try:
            content = self._convert_file(source, convert)
        except ImportItemError as error:
            error.file_name = source.name
            raise
        return library.save_media_file(self._data_directory, content, suffix)

    def _convert_file(self, path: PurePosixPath, convert: Callable[[Path], _Result]) -> _Result:
        if self._drive.get_file_info(str(path)).size_bytes > MAX_FILE_MEGABYTES * 10**6:
            raise ImportItemError(ImportProblemKind.FILE_TOO_LARGE, MAX_FILE_MEGABYTES)
        with self._context.stage_file(normalize_whitespace(path.suffix.lower())) as staged_path:
            self._drive.download_file(str(path), staged_path)
            return convert(staged_path)


def _find_file(
    cell: str, files: Sequence[PurePosixPath], suffixes: Collection[str]
) -> PurePosixPath:
    """Match in any letter case: a path's end, else the file name, else the name with any suffix.

    A computer may hide the suffix, and a phone may have converted IMG_1.HEIC to IMG_1.JPG.
    """
    typed_path = PurePosixPath(_normalize_path(cell.strip('"').replace("\\", "/")))
    stem = typed_path.stem if typed_path.suffix in suffixes else typed_path.name
    candidates = {file: PurePosixPath(_normalize_path(str(file))) for file in files}
    for matches in (
        [file for file, path in candidates.items() if f"/{path}".endswith(f"/{typed_path}")],
        [file for file, path in candidates.items() if path.name == typed_path.name],
        [f for f, path in candidates.items() if path.stem == stem and path.suffix in suffixes],
    ):
        min_depth = min((len(file.parts) for file in matches), default=0)
        matches = [file for file in matches if len(file.parts) == min_depth]
        if len(matches) > 1:
            raise ImportItemError(ImportProblemKind.AMBIGUOUS_FILE, cell)
        if matches:
            return matches[0]
    raise ImportItemError(ImportProblemKind.MISSING_FILE, cell)


def _normalize_path(text: str) -> str:
    """macOS stores accents decomposed."""
    return normalize_whitespace(unicodedata.normalize("NFC", text)).casefold()
