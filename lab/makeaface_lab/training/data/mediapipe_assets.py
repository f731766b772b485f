"""BlazeFace and Face Mesh (Google, Apache-2.0), extracted from the official MediaPipe wheel."""

import subprocess
import sys
import zipfile
from pathlib import Path

from makeaface.files import write_atomically
from makeaface_lab.paths import get_work_path

BLAZEFACE_ASSET = "face_detection/face_detection_short_range.tflite"
FACE_MESH_ASSET = "face_landmark/face_landmark.tflite"
_WHEEL_NAME = "mediapipe-0.10.21-cp311-cp311-manylinux_2_28_x86_64.whl"
_WHEEL_SHA256 = "05dc4a9e593655a79558d05d6227d31018c2537a4bd3362b51e230cf22aecfe3"
_PIP_ARGUMENTS = "download --no-deps --python-version 3.11 --platform manylinux_2_28_x86_64"


def fetch_mediapipe_asset(name: str) -> Path:
    """Return the path of the asset `name`, downloading it into the work directory if necessary.

    Every platform downloads the same wheel, and pip rejects it if its hash differs.
    """
    asset_path = get_work_path(Path(name).name)
    if not asset_path.exists():
        requirements_path = get_work_path("mediapipe.txt")
        requirements_path.write_text(f"mediapipe==0.10.21 --hash=sha256:{_WHEEL_SHA256}\n")
        argv = [sys.executable, "-m", "pip", *_PIP_ARGUMENTS.split(), "-r", str(requirements_path)]
        subprocess.run([*argv, "-d", str(asset_path.parent)], check=True)
        with (
            zipfile.ZipFile(get_work_path(_WHEEL_NAME)) as wheel,
            write_atomically(asset_path) as temporary_path,
        ):
            temporary_path.write_bytes(wheel.read(f"mediapipe/modules/{name}"))
    return asset_path
