"""What a user installs."""

import subprocess
import sys
import tomllib
import zipfile

import conform
from support import TOP, environment


def test_the_public_python_names():
    assert conform.__all__ == ["__version__"]


def test_a_wheel_has_every_file_and_works_away_from_the_checkout(tmp_path):
    backend = tomllib.loads((TOP / "pyproject.toml").read_text())["build-system"]["build-backend"]
    build = f"import {backend} as backend; backend.build_wheel({str(tmp_path)!r})"
    subprocess.check_call([sys.executable, "-P", "-c", build], cwd=TOP)
    (wheel,) = tmp_path.glob("conform_runner-*.whl")
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(tmp_path / "site")
    source = (
        path for path in (TOP / "runner").rglob("*") if path.is_file() and path.suffix != ".pyc"
    )
    assert all((tmp_path / "site" / path.relative_to(TOP / "runner")).is_file() for path in source)

    (work := tmp_path / "work").mkdir()
    env = environment(PYTHONPATH=tmp_path / "site")

    def python(*words):
        return subprocess.run(
            [sys.executable, *words], cwd=work, env=env, capture_output=True, text=True
        )

    assert python("-c", "import conform; print(conform.__file__)").stdout.startswith(str(tmp_path))
    assert python("-m", "conform", "init", "--preset", "gcc").returncode == 0
    assert python("-m", "conform", "new", "first").returncode == 0
    assert python("-m", "conform", "run", "--html", "report.html").returncode == 1
    assert "no-provenance" in (work / "report.html").read_text()
