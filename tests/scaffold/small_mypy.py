"""The real mypy with a tiny standard library, since it takes seconds to read the whole one."""

import shlex
import sys
from pathlib import Path

from support import environment

CLASSES = "object type int float str bytes bool list dict tuple function ellipsis"
EMPTY = "_collections_abc _typeshed abc collections sys types typing_extensions"
STUBS = dict.fromkeys(EMPTY.split(), "") | {
    "builtins": "".join(f"class {name}: ...\n" for name in CLASSES.split())
    + "def len(value: object) -> int: ...\n",
    "typing": "Any = object()\nLiteral: object\n",
}


def on_path(project):
    """Make it the project's `mypy`. Its library has tomllib from Python 3.11 on."""
    for name, text in (STUBS | {"tomllib": ""}).items():
        project.write(f"../typeshed/stdlib/{name}/__init__.pyi", text)
    project.write("../typeshed/stdlib/collections/abc.pyi", "")
    project.write("../typeshed/stubs/mypy-extensions/mypy_extensions.pyi", "")
    project.write("../typeshed/stubs/librt/librt/__init__.pyi", "")
    versions = "".join(f"{name}: 3.0-\n" for name in STUBS) + "tomllib: 3.11-\n"
    project.write("../typeshed/stdlib/VERSIONS", versions)
    top, real = project.root.parent, Path(sys.executable).with_name("mypy")
    command = shlex.join([str(real), f"--custom-typeshed-dir={top}/typeshed", "--no-site-packages"])
    project.write("../bin/mypy", f'#!/bin/sh\nexec {command} "$@"\n')
    project.env["PATH"] = f"{top}/bin:{environment()['PATH']}"
