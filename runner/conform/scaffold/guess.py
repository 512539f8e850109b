"""What a project's own manifest says about how to start it. Each guess is only a first draft."""

import configparser
import json
import os
import re
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from conform.common.text import text_of_file
from conform.system.commands import run_command
from conform.system.environment import PYTHON

_NODE_BUILDS = ("build", "compile", "prepack", "prepublishOnly", "prepare")
"""They are in order of preference, since `prepare` often only installs git hooks."""


def guesses(top: Path) -> dict[str, Any]:
    name = re.sub(r"[^\w.-]+", "-", top.name).strip("-.") or "tool"
    return {
        "name": name,
        "interpreter": PYTHON,
        "python": _python(top, name),
        "cargo": _cargo(top, name),
        "node": _node(top),
        "tsc_major": lambda: _major_version("tsc", top),
    }


def _major_version(program: str, top: Path) -> int | None:
    ran = run_command([program, "--version"], str(top), os.environ, timeout=30)
    match = re.search(rb"(\d+)\.\d", ran.stdout)
    return int(match[1]) if match else None


def _manifest(path: Path, parse: Callable[[str], Any]) -> Any:
    try:
        return parse(text_of_file(path.read_bytes()))
    except (OSError, ValueError, configparser.Error):
        return {}


def _below(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _text(value: Any, *keys: str) -> str:
    """The string below these keys, or the first one in a table or list there."""
    value = _below(value, *keys)
    while isinstance(value, dict | list) and value:
        if isinstance(value, list):
            value = value[0]
        else:
            value = value.get("name", next(iter(value.values())))
    return value if isinstance(value, str) else ""


def _python(top: Path, name: str) -> dict[str, Any]:
    manifest = _manifest(top / "pyproject.toml", tomllib.loads)
    if not (_below(manifest, "project") or _below(manifest, "tool", "poetry")):
        manifest = _manifest(top / "setup.cfg", _setup_as_project)
    script = _text(manifest, "project", "scripts") or _text(manifest, "tool", "poetry", "scripts")
    call = re.match(r"\s*([\w.]+)\s*:\s*([\w.]+)", script)
    module = call[1] if call else _module_of(top, _text(manifest, "project", "name") or name)
    package = module.partition(".")[0]
    home = _home_of(top, package)
    start = ["-m", package]
    if call and not os.path.exists(home / package / "__main__.py"):
        # The installed script does the same, so usage messages name the program and not `-c`.
        program = _script_name(manifest) or package
        code = f"import sys, {module}; sys.argv[0] = {program!r}; sys.exit({module}.{call[2]}())"
        start = ["-c", code]
    return {"module": module, "start": start, "path": "" if home == top else f"/{home.name}"}


def _module_of(top: Path, project: str) -> str:
    """It is named after the project or, if none is, it is one that `python -m` could start."""
    module = re.sub(r"\W", "_", project).lower()
    places = (module, f"{module}.py", f"*/{module}", f"*/{module}.py")
    if any(any(top.glob(place)) for place in places):
        return module
    mains = sorted([*top.glob("[!.]*/__main__.py"), *top.glob("src/*/__main__.py")])
    return mains[0].parent.name if mains else module


def _home_of(top: Path, package: str) -> Path:
    """A bare folder of that name is also a namespace package, so real code is looked for first."""
    homes = [top / "src", top, *sorted(top.glob("[!.]*/"))]
    for mark in (f"{package}/__init__.py", f"{package}.py", f"{package}/"):
        for home in homes:
            if os.path.exists(f"{home}/{mark}"):
                return home
    return top


def _setup_as_project(text: str) -> dict[str, Any]:
    """What a setup.cfg says, in the keys of pyproject.toml."""
    setup = configparser.ConfigParser(interpolation=None)
    setup.read_string(text)
    lines = setup.get("options.entry_points", "console_scripts", fallback="")
    scripts = dict(re.findall(r"(\S+?)\s*=\s*(.+)", lines))
    return {"project": {"name": setup.get("metadata", "name", fallback=""), "scripts": scripts}}


def _script_name(manifest: Any) -> str:
    scripts = _below(manifest, "project", "scripts")
    return next(iter(scripts), "") if isinstance(scripts, dict) else ""


def _cargo(top: Path, name: str) -> dict[str, Any]:
    manifest = _manifest(top / "Cargo.toml", tomllib.loads)
    places = (("package", "default-run"), ("bin",), ("package", "name"))
    return {"binary": next(filter(None, (_text(manifest, *keys) for keys in places)), name)}


def _node(top: Path) -> dict[str, Any]:
    manifest = _manifest(top / "package.json", json.loads)
    script = _text(manifest, "bin") or _text(manifest, "main") or "index.js"
    return {
        "script": script.removeprefix("./"),
        "build": next((name for name in _NODE_BUILDS if _text(manifest, "scripts", name)), None),
        "installs": any(_below(manifest, key) for key in ("dependencies", "devDependencies")),
    }
