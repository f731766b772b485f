"""FER+ and muxspace faces with landmarks labelled by Face Mesh: the tracker's training data."""

from dataclasses import dataclass

import cv2
import numpy as np
from tqdm import tqdm

from makeaface.files import write_atomically
from makeaface_lab.datasets.ferplus import load_ferplus
from makeaface_lab.datasets.muxspace import MuxspacePhoto, load_muxspace
from makeaface_lab.datasets.sample import Split
from makeaface_lab.paths import get_data_root, get_work_path
from makeaface_lab.training.data.face_mesh import FaceMesh
from makeaface_models.geometry import Roi
from makeaface_models.types import FloatArray, Image

_MUXSPACE_IMAGE_SIZE = 128
_FERPLUS_INITIAL_ROI = Roi(24, 24, 72)
_MUXSPACE_INITIAL_ROI = Roi(64, 64, 170)


@dataclass(frozen=True, eq=False)
class MeshLabeledFaces:
    images: Image  # (n, size, size) grayscale, in the order of the data set's loader.
    points: FloatArray  # (n, 68, 3) in pixels.
    flip_errors: FloatArray  # (n,); see MeshLabel.flip_error.


def load_ferplus_mesh_labels(split: Split) -> MeshLabeledFaces:
    images = load_ferplus(get_data_root() / "ferplus", split).images
    return _load_mesh_labels(f"ferplus-{split}", images, _FERPLUS_INITIAL_ROI)


def load_muxspace_mesh_labels(split: Split) -> MeshLabeledFaces:
    cache_path = get_work_path(f"muxspace-{split}.npy")
    if not cache_path.exists():
        photos = load_muxspace(get_data_root() / "muxspace", split)
        with write_atomically(cache_path) as temporary_path:
            np.save(temporary_path, [_load_resized_photo(photo) for photo in photos])
    return _load_mesh_labels(f"muxspace-{split}", np.load(cache_path), _MUXSPACE_INITIAL_ROI)


def _load_resized_photo(photo: MuxspacePhoto) -> Image:
    image = np.asarray(cv2.imread(str(photo.path), cv2.IMREAD_GRAYSCALE))
    size = (_MUXSPACE_IMAGE_SIZE, _MUXSPACE_IMAGE_SIZE)
    return np.asarray(cv2.resize(image, size, interpolation=cv2.INTER_AREA), np.uint8)


def _load_mesh_labels(name: str, images: Image, initial_roi: Roi) -> MeshLabeledFaces:
    cache_path = get_work_path(f"mesh-{name}.npz")
    if not cache_path.exists():
        face_mesh = FaceMesh()
        progress = tqdm(images, name, mininterval=10)
        labels = [face_mesh.label_face(image, initial_roi) for image in progress]
        with write_atomically(cache_path) as temporary_path:
            np.savez(
                temporary_path,
                points=[label.points for label in labels],
                doubt=[label.flip_error for label in labels],
            )
    with np.load(cache_path) as cache:
        return MeshLabeledFaces(images, cache["points"], cache["doubt"].astype(np.float32))
