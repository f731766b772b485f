"""The deterministic assignment of subjects to splits."""

import hashlib
import zlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from makeaface_lab.datasets.sample import Sample, Split

DEFAULT_SEED = 0

_TEST_FRACTION = 0.25
_VALIDATION_FRACTION = 0.15


def hash_name(name: str, seed: int) -> int:
    """Return a sort key that shuffles names independently for each `seed`."""
    encoded = name.encode(errors="replace")
    if seed == DEFAULT_SEED:  # Models without a training record were trained on this order.
        return zlib.crc32(encoded)
    return int.from_bytes(hashlib.sha256(b"%d %b" % (seed, encoded)).digest()[:8])


def split_by_subject(
    samples: Sequence[Sample], seed: int = DEFAULT_SEED, test_fraction: float = _TEST_FRACTION
) -> list[Sample]:
    """Assign `test_fraction` of the subjects to test and 15% to validation, by a hash of names.

    A sample without a subject is its own group, ordered by its file name.
    """
    names = {
        sample.group_key: sample.group_key if sample.subject else Path(sample.group_key).name
        for sample in samples
        if sample.is_labeled
    }
    groups = sorted(names, key=lambda group: hash_name(names[group], seed))
    test_count = max(round(test_fraction * len(groups)), len(groups) > 1) if test_fraction else 0
    validation_count = round(_VALIDATION_FRACTION * len(groups))
    splits: dict[str, Split] = dict.fromkeys(groups[: test_count + validation_count], "validation")
    splits.update(dict.fromkeys(groups[:test_count], "test"))
    return [replace(sample, split=splits.get(sample.group_key, "train")) for sample in samples]
