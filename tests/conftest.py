import gc
import os
import shutil
import sys

import pytest
from hypothesis import HealthCheck, settings

import forks
from support import Project

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="Fail a test that would be skipped.")
    parser.addoption("--cold", action="store_true", help="Start each conform anew, not as a fork.")


def pytest_configure(config):
    forks.is_wanted = sys.platform == "linux" and not config.getoption("--cold")


def pytest_xdist_auto_num_workers(config):
    """Some tests wait for a time-out, and another worker can use the core meanwhile."""
    return (os.cpu_count() or 1) + 2


def pytest_ignore_collect(collection_path):
    """On Windows only tests/windows runs, since the subjects of the rest are shell scripts."""
    if sys.platform == "win32" and "windows" not in collection_path.parts[-2:]:
        return True
    return None


def pytest_collection_finish():
    """All that is imported by now lasts, so the garbage collector need not look at it again."""
    gc.freeze()


def pytest_runtest_setup(item):
    if item.get_closest_marker("linux") and sys.platform != "linux":
        pytest.skip("needs Linux")
    for mark in item.iter_markers("needs"):
        for program in mark.args:
            if not shutil.which(program):
                pytest.skip(f"needs {program}")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and item.config.getoption("--no-skips"):
        report.outcome, report.longrepr = "failed", f"skipped under --no-skips: {report.longrepr}"
    return report


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)
