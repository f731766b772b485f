import shutil

import pytest

from makeaface.storage.database.files import STORE_FILE_NAME
from makeaface.storage.spooling import spool
from tests.support.storage import load_released_store


@pytest.fixture(autouse=True, scope="module")
def spool_root(tmp_path_factory):
    """Keep the spools of simulated faults out of /dev/shm."""
    with pytest.MonkeyPatch.context() as patch:
        root = tmp_path_factory.mktemp("spools")
        patch.setattr(spool, "_SHARED_MEMORY_DIRECTORY", root)
        yield root
    shutil.rmtree(root)


@pytest.fixture
def data_directory(tmp_path):
    return tmp_path / "data"


@pytest.fixture
def version_1_directory(tmp_path):
    return load_released_store(tmp_path / "version-1" / STORE_FILE_NAME, "version_1").parent
