import os
import shutil
import subprocess

import pytest

from windows.machine import HOME, IS_NATIVE, START, WINE, WindowsProject


@pytest.fixture(scope="session")
def _windows():
    if IS_NATIVE:
        return
    if not ((HOME / "stamp").exists() and shutil.which("wine")):
        pytest.skip("needs Windows, or Wine and tools/install-windows")
    # Wine's services would otherwise start with the first command, and hold its pipes open.
    quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    for command in (["wineserver", "-p30"], [*START, "cmd", "/c", "exit"]):
        subprocess.run(command, env=os.environ | WINE, **quiet)


@pytest.fixture
def project(tmp_path, _windows):
    return WindowsProject(tmp_path)
