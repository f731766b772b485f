import numpy as np
import pytest

from makeaface_lab.datasets.discovery import load_samples
from makeaface_models.expressions import EXPRESSIONS
from tests.support.lab import create_empty_files


@pytest.mark.parametrize(
    ("name", "subject", "label"),
    [
        ("S1_happy_1.mp4", "S1", "happy"),
        ("videos_208/S10_disgust_2.mp4", "S10", "disgusted"),
        ("S4_fear_surprise_1.mp4", "S4", "surprised+scared"),
        ("S4_HappilySurprised.MP4", "S4", "happy+surprised"),
        ("Happy/img_001.png", "", "happy"),
        ("train/anger/ann/1.jpg", "ann", "angry"),
        ("S3_FâchéÉtonné2.mp4", "S3", "angry+surprised"),
        ("colère/léa/1.jpg", "léa", "angry"),
        ("ann/sad/1.jpg", "ann", "sad"),
        ("contempt/S5_a.png", "S5", ""),
        ("S2_confusing_1.mp4", "S2", ""),
    ],
)
def test_load_samples_without_manifest_infers_subject_and_label(tmp_path, name, subject, label):
    create_empty_files(tmp_path, name, "._hidden.png", "notes.txt")
    (sample,) = load_samples(tmp_path)
    assert sample.subject == subject
    assert "+".join(EXPRESSIONS[index] for index in np.flatnonzero(sample.votes)) == label


def test_load_samples_of_public_sets_keeps_their_splits(public_data_directory):
    photos = load_samples(public_data_directory / "muxspace")
    subject_splits = {(sample.subject, sample.split) for sample in photos}
    assert len(subject_splits) == len({sample.subject for sample in photos})
    crops = load_samples(public_data_directory / "ferplus")
    assert all(sample.is_held_out == (sample.split != "train") for sample in (*crops, *photos))
    assert np.allclose(crops[0].quality, 10 * crops[0].votes)
