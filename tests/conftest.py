import os
import shutil
import tempfile

import pytest
from hypothesis import HealthCheck, settings
from support import SAMPLE

import ngramkit
from ngramkit.native.jit import compiling_at_once

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=60, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
os.environ.update(SPARK_LOCAL_IP="127.0.0.1", AWS_EC2_METADATA_DISABLED="true")
os.environ.setdefault("NUMBA_BOUNDSCHECK", "1")  # For the processes that the tests start, too.


def pytest_configure(config):
    """Keep the tests' indexes out of the user's cache."""
    if "NGRAMKIT_CACHE" not in os.environ:
        folder = os.environ["NGRAMKIT_CACHE"] = tempfile.mkdtemp(prefix="ngramkit-tests-")
        config.add_cleanup(lambda: shutil.rmtree(folder, ignore_errors=True))


@pytest.fixture(autouse=True, scope="session")
def compiled_kernels():
    """The tests' inputs are small, and would otherwise meet few kernels in their compiled form."""
    with compiling_at_once():
        yield


@pytest.fixture
def count_text(tmp_path_factory):
    """Count a string into a new model, and give its folder."""

    def count(text, **options):
        folder = tmp_path_factory.mktemp("counted")
        (folder / "text.txt").write_text(text, "utf-8", newline="")
        ngramkit.count(folder / "text.txt", folder / "model", **options)
        return folder / "model"

    return count


@pytest.fixture(scope="session")
def sample(tmp_path_factory):
    """A bigram model of the sample corpus."""
    folder = tmp_path_factory.mktemp("sample") / "model"
    ngramkit.count(SAMPLE, folder)
    return folder


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path
