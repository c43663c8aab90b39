import os
from pathlib import Path

import pytest
from hypothesis import settings

from signstage.run.blender import blender_environment

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        # A GPU's kernels take minutes to compile, so those stay where they are.
        patch.setenv("CUDA_CACHE_PATH", blender_environment("")["CUDA_CACHE_PATH"])
        patch.setenv("SIGNSTAGE_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def real_data():
    if not os.environ.get("SIGNSTAGE_REAL_DATA"):
        pytest.skip("set SIGNSTAGE_REAL_DATA to the folder of real test data")
    return Path(os.environ["SIGNSTAGE_REAL_DATA"]).resolve()


def pytest_addoption(parser):
    parser.addoption(
        "--thorough", action="store_true", help="compare more and larger frames; -s shows figures"
    )
