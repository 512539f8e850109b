"""What a project's own manifest says about how to start it. Each guess is only a first draft."""

import json
import re
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Any


def guesses(top: Path) -> dict[str, Any]:
    name = re.sub(r"[^\w.-]+", "-", top.name).strip("-.") or "tool"
    return {
        "name": name,
        "python": _python(top, name),
        "cargo": _cargo(top, name),
        "node": _node(top),
    }


def _manifest(path: Path, parse: Callable[[str], Any]) -> Any:
    try:
        return parse(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError):
        return {}


def _text(value: Any, *keys: str) -> str:
    """The string below these keys, or the first one in a table or list there."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    while isinstance(value, dict | list) and value:
        value = (
            value.get("name", next(iter(value.values()))) if isinstance(value, dict) else value[0]
        )
    return value if isinstance(value, str) else ""


def _python(top: Path, name: str) -> dict[str, Any]:
    manifest = _manifest(top / "pyproject.toml", tomllib.loads)
    module, _, function = _text(manifest, "project", "scripts").partition(":")
    package = module.partition(".")[0] or re.sub(
        r"\W", "_", _text(manifest, "project", "name") or name
    )
    homes = [
        found.parent for pattern in (package, f"*/{package}") for found in sorted(top.glob(pattern))
    ]
    home = next((each for each in homes if (each / package / "__init__.py").exists()), top)
    start = ["-m", package]
    if function and not (home / package / "__main__.py").exists():
        start = ["-c", f"import sys, {module}; sys.exit({module}.{function}())"]
    return {"package": package, "start": start, "path": "" if home == top else f"/{home.name}"}


def _cargo(top: Path, name: str) -> dict[str, Any]:
    manifest = _manifest(top / "Cargo.toml", tomllib.loads)
    return {"binary": _text(manifest, "bin") or _text(manifest, "package", "name") or name}


def _node(top: Path) -> dict[str, Any]:
    manifest = _manifest(top / "package.json", json.loads)
    script = _text(manifest, "bin") or _text(manifest, "main") or "index.js"
    return {
        "script": script.removeprefix("./"),
        "builds": bool(_text(manifest, "scripts", "build")),
    }
