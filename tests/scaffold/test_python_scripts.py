"""A Python file that is named as the program must not run an installed copy of its package."""

import pytest

from support import README, conform

CLI = "from calc import ANSWER\nprint(ANSWER)\n"


@pytest.mark.parametrize("path", ["core/calc/cli.py", "bin/calc"])
def test_it_imports_from_the_checkout(project, path):
    (project.root / "conform.toml").unlink()
    project.write("core/calc/__init__.py", "ANSWER = 'checkout'\n")
    project.write(path, f"#!/usr/bin/env python3\n{CLI}")
    assert conform("init", "--program", path, cwd=project.root, report=False).exit == 0
    files = {"README.md": README, "main.txt": "", "golden/main.stdout": "checkout\n"}
    for name, text in files.items():
        project.write(f"conformance/corpus/a/{name}", text)
    assert project.run().exit == 0
    assert b"\norigin = " in project.read("conformance/conform.toml")
