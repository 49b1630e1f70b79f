import os

# Before NumPy loads: the tests run in parallel already.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# No test may download: an address with no transport fails before any connection is made.
os.environ["PCLDA_DATA_URL"] = "offline://tests"

import pytest
from hypothesis import settings
from workspace import Workspace

from pclda.pipeline.startup import keep_freed_memory, quick_imports

keep_freed_memory()
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    with quick_imports():
        return (yield)


@pytest.fixture
def work(tmp_path):
    return Workspace(tmp_path)
