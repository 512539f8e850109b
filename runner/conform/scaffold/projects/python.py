"""The scripts of a Python project, and the packages that `python -m` can start."""

import configparser
import os
import re
import tomllib
from pathlib import Path

from conform.scaffold.projects.program import (
    Commands,
    Program,
    parsed,
    plain_name,
    text_at,
    text_below,
    texts_below,
)
from conform.system.environment import PYTHON

_CALL = re.compile(r"\s*([\w.]+)\s*:\s*([\w.]+)")
_IMPORT = re.compile(r"(?m)^[ \t]*(?:from|import) +(\w+)")
_SCRIPT = re.compile(r"([\w.-]+)\s*=\s*([\w.]+\s*:\s*[\w.]+)")


def programs(top: Path) -> list[Program]:
    project, scripts = _project(top)
    found = []
    for name, text in scripts.items():
        if call := _CALL.match(text):
            start = _start(top, name, call[1], call[2], is_only=len(scripts) == 1)
            found.append(Program(name, "", _build(top), name == project, start, call[1]))
    if found or not project:
        return found
    module = _module_of(top, project)
    home = _home_of(top, module)
    is_runnable = (home / module / "__main__.py").exists() or (home / f"{module}.py").exists()
    return [guess(top)] if is_runnable else []


def guess(top: Path) -> Program:
    module = _module_of(top, _project(top)[0] or plain_name(top.name))
    return Program(module, build=_build(top), start=("-m", module), module=module)


def script_at(top: Path, path: str) -> Program | None:
    """A Python file that uses a package of the checkout. Alone, it would get an installed copy."""
    file, text = top / path, text_at(top / path)
    if file.suffix != ".py" and not re.match("#!.*python", text):
        return None
    home = file.parent
    while home != top and (home / "__init__.py").exists():
        home = home.parent
    if home != file.parent and file.suffix == ".py":
        names = file.relative_to(home).with_suffix("").parts
        start = "-m", ".".join(names)
        return Program(names[0], "", _build(top), True, start, names[0], (home,))
    for package in _IMPORT.findall(text):
        home = _home_of(top, package)
        if home != file.parent and (home / package / "__init__.py").exists():
            script = f"{{source}}/{path}"
            return Program(
                file.stem, "", _build(top), True, (script,), package, (home, file.parent)
            )
    return None


def search_path(top: Path, program: Program) -> str:
    """The value of PYTHONPATH."""
    homes = program.homes or (_home_of(top, program.module.partition(".")[0]),)
    inner = (home.relative_to(top).as_posix() for home in homes)
    return os.pathsep.join(f"{{source}}/{name}".removesuffix("/.") for name in inner)


def _start(top: Path, name: str, module: str, function: str, *, is_only: bool) -> tuple[str, ...]:
    package = module.partition(".")[0]
    main = text_at(_home_of(top, package) / package / "__main__.py")
    # A `__main__.py` that drops the function's value would hide the script's exit status.
    if (is_only or name.replace("-", "_") == package) and re.search(r"[Ee]xit\(", main):
        return "-m", package
    # The installed script does the same, so usage messages name the program and not `-c`.
    # A package may hide its module behind a function of the same name.
    is_hidden = "." in module and function == module.rpartition(".")[2]
    owner = f"sys.modules[{module!r}]" if is_hidden else module
    return "-c", f"import sys, {module}; sys.argv[0] = {name!r}; sys.exit({owner}.{function}())"


def _build(top: Path) -> Commands:
    if re.search(r"\bext_modules\b", text_at(top / "setup.py")):
        return ((PYTHON, "setup.py", "--quiet", "build_ext", "--inplace"),)
    return ()


def _project(top: Path) -> tuple[str, dict[str, str]]:
    """Its name and its scripts."""
    manifest = parsed(top / "pyproject.toml", tomllib.loads)
    sources = [
        (text_below(manifest, *keys, "name"), texts_below(manifest, *keys, "scripts"))
        for keys in (("project",), ("tool", "poetry"))
    ]
    sources.append(parsed(top / "setup.cfg", _setup_cfg) or ("", {}))
    setup = text_at(top / "setup.py")
    named = re.search(r"""\bname\s*=\s*["']([\w.-]+)""", setup)
    listed = setup.partition("console_scripts")[2].removeprefix("]").partition("]")[0]
    sources.append((named[1] if named else "", dict(_SCRIPT.findall(listed))))
    name = next((name for name, _ in sources if name), "")
    return name, next((scripts for _, scripts in sources if scripts), {})


def _setup_cfg(text: str) -> tuple[str, dict[str, str]]:
    setup = configparser.ConfigParser(interpolation=None)
    setup.read_string(text)
    # The second is pbr's.
    sections = ("options.entry_points", "entry_points")
    lines = "\n".join(setup.get(each, "console_scripts", fallback="") for each in sections)
    return setup.get("metadata", "name", fallback=""), dict(_SCRIPT.findall(lines))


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
