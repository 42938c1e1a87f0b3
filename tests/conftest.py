import gc
import os
import shutil
import sys
import tempfile

import pytest
from hypothesis import HealthCheck, settings
from support import SAMPLE

import ngramkit
from ngramkit.cli.common import OBJECTS_PER_COLLECTION
from ngramkit.native.jit import compiling_at_once

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=60, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
os.environ.update(SPARK_LOCAL_IP="127.0.0.1", AWS_EC2_METADATA_DISABLED="true")
# For the processes that the tests start, too. The test of `prepare` compiles every kernel as users get it instead.
os.environ.setdefault("NUMBA_BOUNDSCHECK", "1")
os.environ.setdefault("NUMBA_OPT", "1")
gc.set_threshold(OBJECTS_PER_COLLECTION)


def pytest_configure(config):
    """Keep the tests' indexes out of the user's cache."""
    if "NGRAMKIT_CACHE" not in os.environ:
        folder = os.environ["NGRAMKIT_CACHE"] = tempfile.mkdtemp(prefix="ngramkit-tests-")
        config.add_cleanup(lambda: shutil.rmtree(folder, ignore_errors=True))


def pytest_collection_modifyitems(items):
    """While one process runs this long test, the other compiles the kernels that both will need."""
    items.sort(key=lambda item: not item.name.startswith("test_after_prepare"))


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


@pytest.fixture(scope="session")
def spark_session():
    from pyspark.sql import SparkSession

    settings = {"spark.ui.enabled": False, "spark.ui.showConsoleProgress": False, "spark.log.level": "OFF"}
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        session = SparkSession.builder.master("local[2]").config(map=settings).getOrCreate()
    yield session
    session.stop()


@pytest.fixture
def spark(spark_session):
    """A session that tests share, as a JVM is slow to start. A call that is given any `master` takes it up."""
    jobs = spark_session.sparkContext.statusTracker().getJobIdsForGroup
    before = set(jobs())
    yield spark_session
    assert set(jobs()) - before, "nothing ran on Spark"


@pytest.fixture(params=[None, "local[2]"])
def master(request, spark_session):
    """Each engine in turn. The JVM starts first, so that it inherits no test's environment."""
    if request.param:
        request.getfixturevalue("spark")
    return request.param
