"""The school's stories and recorded prompts, as stored in the data directory.

`stories/index.json` lists the stories. Their media files are beside it, named after their content,
and the prompts are `stories/voice/LANGUAGE/KEY.wav`.
"""

import hashlib
import json
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from makeaface.domain.stories import CustomStoryContent, Story
from makeaface.files import PRIVATE_DIRECTORY_MODE, shred_files, write_atomically
from makeaface_models.expressions import Expression

_DIRECTORY_NAME = "stories"
_INDEX_FILE_NAME = "index.json"
_PROMPT_NAME_PATTERN = re.compile(r"voice/\w+/\w[\w.]*\.wav")


class LibraryItem(NamedTuple):
    """A story or a recorded prompt, as a backup holds it."""

    name: str  # A story's id, or a prompt's path relative to `stories/`.
    details: str  # JSON.
    image: bytes | None
    recording: bytes | None


def get_voice_directory(data_directory: Path) -> Path:
    return data_directory / _DIRECTORY_NAME / "voice"


def compute_story_id(sentence: str) -> str:
    return f"school-{_compute_digest(sentence.casefold().encode())}"


def load_stories(data_directory: Path) -> tuple[Story, ...]:
    """Return the stories whose picture exists. Raises OSError, or ValueError if malformed."""
    directory = data_directory / _DIRECTORY_NAME
    if not (directory / _INDEX_FILE_NAME).exists():
        return ()
    try:
        return tuple(
            Story(
                compute_story_id(entry["sentence"]),
                tuple(map(Expression, entry["expressions"])),
                CustomStoryContent(
                    entry["sentence"],
                    directory / entry["image"],
                    directory / entry["recording"] if entry["recording"] else None,
                    float(entry["recording_seconds"]),
                ),
            )
            for entry in json.loads((directory / _INDEX_FILE_NAME).read_bytes())
            if (directory / entry["image"]).is_file()
        )
    except (KeyError, TypeError, AttributeError, ValueError) as error:
        raise ValueError(f"{directory / _INDEX_FILE_NAME} is malformed") from error


def save_stories(data_directory: Path, stories: Sequence[Story]) -> None:
    """Replace the index, and shred the media files that it does not name."""
    directory = data_directory / _DIRECTORY_NAME
    entries = [
        {
            "sentence": content.sentence,
            "expressions": story.expressions,
            "image": content.image_path.name,
            "recording": content.recording_path and content.recording_path.name,
            "recording_seconds": content.recording_seconds,
        }
        for story in stories
        if (content := story.custom_content)
    ]
    _write_file(directory / _INDEX_FILE_NAME, json.dumps(entries, indent=1).encode())
    used_names = [_INDEX_FILE_NAME, *(e[key] for e in entries for key in ("image", "recording"))]
    shred_files(path for path in directory.iterdir() if path.name not in used_names)


def save_media_file(data_directory: Path, content: bytes, suffix: str) -> Path:
    path = data_directory / _DIRECTORY_NAME / (_compute_digest(content) + suffix)
    _write_file(path, content)
    return path


def save_voice_prompt(data_directory: Path, language: str, key: str, content: bytes) -> None:
    _write_file(get_voice_directory(data_directory) / language / f"{key}.wav", content)


def list_voice_prompt_names(data_directory: Path) -> list[str]:
    directory = data_directory / _DIRECTORY_NAME
    return [str(path.relative_to(directory)) for path in sorted(directory.glob("voice/*/[!.]*"))]


def remove_items(data_directory: Path, names: Collection[str]) -> None:
    prompt_names = set(list_voice_prompt_names(data_directory)).intersection(names)
    shred_files(data_directory / _DIRECTORY_NAME / name for name in prompt_names)
    stories = _load_readable_stories(data_directory)
    if any(story.id in names for story in stories):
        save_stories(data_directory, [story for story in stories if story.id not in names])


def read_items(data_directory: Path) -> Iterator[LibraryItem]:
    for story in _load_readable_stories(data_directory):
        content = story.custom_content
        assert content
        details = json.dumps([content.sentence, story.expressions, content.recording_seconds])
        path = content.recording_path
        recording = path.read_bytes() if path and path.is_file() else None
        yield LibraryItem(story.id, details, content.image_path.read_bytes(), recording)
    for name in list_voice_prompt_names(data_directory):
        yield LibraryItem(name, "[]", None, (data_directory / _DIRECTORY_NAME / name).read_bytes())


def add_item(data_directory: Path, item: LibraryItem) -> None:
    """Add `item` unless the library has one of that name. Raises ValueError if it is malformed."""
    try:
        if _PROMPT_NAME_PATTERN.fullmatch(item.name) and item.recording:
            if not (path := data_directory / _DIRECTORY_NAME / item.name).exists():
                _write_file(path, item.recording)
            return
        sentence, names, seconds = json.loads(item.details)
        story_id, expressions = compute_story_id(sentence), tuple(map(Expression, names))
        stories = _load_readable_stories(data_directory)
        if item.image and expressions and all(story.id != story_id for story in stories):
            image_path = save_media_file(data_directory, item.image, ".jpg")
            recording = item.recording and save_media_file(data_directory, item.recording, ".wav")
            content = CustomStoryContent(sentence, image_path, recording or None, float(seconds))
            save_stories(data_directory, [*stories, Story(story_id, expressions, content)])
    except (TypeError, AttributeError) as error:
        raise ValueError(f"the library item {item.name!r} is malformed") from error


def _load_readable_stories(data_directory: Path) -> tuple[Story, ...]:
    with suppress(ValueError):  # The daemon logs a malformed index.
        return load_stories(data_directory)
    return ()


def _compute_digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def _write_file(path: Path, content: bytes) -> None:
    path.parent.mkdir(PRIVATE_DIRECTORY_MODE, parents=True, exist_ok=True)
    with write_atomically(path) as temporary_path:
        temporary_path.write_bytes(content)
