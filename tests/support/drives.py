"""A directory that stands for a drive, and files such as teachers put on one."""

import io
import zipfile
from html import escape

import av
import numpy as np
import PIL.Image

from makeaface.config.schema import Config
from makeaface.domain.drives import DriveJob, DriveTask
from makeaface.drive_jobs.context import DrivePaths, JobContext
from makeaface.drive_jobs.runner import run_job
from makeaface.stories.library import load_stories
from tests.support.storage import START_DATE

HEADER = "Sentence,Faces,Picture,Recording\n"
_SPREADSHEET_NAMESPACE = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
_RELATIONSHIP_NAMESPACE = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


class DriveHarness:
    """Runs jobs in this process, with `root` as the drive."""

    def __init__(self, data_directory, root, language="en"):
        self.data_directory = data_directory
        self.root = root
        self.stories_directory = root / "makeaface/stories"
        paths = DrivePaths(data_directory, root)
        self.context = JobContext(paths, Config(language=language), START_DATE)

    def run_task(self, task, **fields):
        return run_job(DriveJob(task, **fields), self.context)

    def save_backup(self):
        return self.root / self.run_task(DriveTask.SAVE_BACKUP).saved_path

    def write_files(self, contents_by_name):
        for name, content in contents_by_name.items():
            path = self.stories_directory / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content.encode() if isinstance(content, str) else content)

    def import_files(self, contents_by_name):
        """Write files into the stories directory, import it, and return the result."""
        self.write_files(contents_by_name)
        return self.run_task(DriveTask.IMPORT_STORIES)

    def list_stories(self):
        """Return each story's sentence and its expressions, which are joined with spaces."""
        return [
            (story.custom_content.sentence, " ".join(story.expressions))
            for story in load_stories(self.data_directory)
        ]


def encode_image(color="teal", size=(40, 30), image_format="JPEG"):
    output = io.BytesIO()
    PIL.Image.new("RGB", size, color).save(output, image_format)
    return output.getvalue()


def encode_recording(seconds=0.5, container_format="ipod", codec="aac", rate_hz=8000):
    """Return a 440 Hz tone, by default in the .m4a format of a phone's voice recorder."""
    output = io.BytesIO()
    times = np.arange(int(seconds * rate_hz)) / rate_hz
    samples = (8000 * np.sin(2 * np.pi * 440 * times)).astype(np.int16)
    frame = av.AudioFrame.from_ndarray(samples[None], format="s16", layout="mono")
    frame.sample_rate = rate_hz
    with av.open(output, "w", format=container_format) as container:
        stream = container.add_stream(codec, rate=rate_hz, layout="mono")
        container.mux([*stream.encode(frame), *stream.encode(None)])
    return output.getvalue()


def encode_xlsx(rows):
    def format_cell(value):
        if isinstance(value, str):
            return f'<c t="inlineStr"><is><t>{escape(value)}</t></is></c>'
        return f"<c><v>{value}</v></c>"

    body = "".join(f"<row>{''.join(map(format_cell, row))}</row>" for row in rows)
    relationships = f"""<Relationships><Relationship Id="r" Type="{_RELATIONSHIP_NAMESPACE}/%s"
        Target="%s"/></Relationships>"""
    return _encode_zip(
        {
            "_rels/.rels": relationships % ("officeDocument", "xl/workbook.xml"),
            "xl/_rels/workbook.xml.rels": relationships % ("worksheet", "worksheets/sheet.xml"),
            "xl/workbook.xml": f"""<workbook xmlns="{_SPREADSHEET_NAMESPACE}"
                xmlns:r="{_RELATIONSHIP_NAMESPACE}"><sheets><sheet name="A" r:id="r"/></sheets>
                </workbook>""",
            "xl/worksheets/sheet.xml": f"<worksheet><sheetData>{body}</sheetData></worksheet>",
        }
    )


def encode_ods(rows):
    cell = '<table:table-cell office:value-type="string"><text:p>%s</text:p></table:table-cell>'
    body = "".join(
        f"<table:table-row>{''.join(cell % escape(str(value)) for value in row)}</table:table-row>"
        for row in rows
    )
    return _encode_zip(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest:manifest/>",
            "content.xml": f'<table:table table:name="A">{body}</table:table>',
        }
    )


def _encode_zip(texts_by_name):
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w") as archive:
        for name, text in texts_by_name.items():
            archive.writestr(name, text)
    return output.getvalue()
