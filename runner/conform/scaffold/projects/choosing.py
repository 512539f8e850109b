"""The preset and the program for a project. Where that is not clear, `init` asks."""

import os
import posixpath
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from conform.common.files import is_inside, upward
from conform.common.text import shell_line, some
from conform.model.findings import Fault, fault
from conform.scaffold.projects import cargo, cmake, go, make, meson, node, python
from conform.scaffold.projects.program import Commands, Program, plain_name
from conform.subject.files import every_file
from conform.subject.git.status import is_tracked, status_of
from conform.system.paths import joinpath, normpath, relpath, slashed

GENERIC = "generic"
_SIDE_PROGRAM = re.compile(
    r"(?:^|[/_.-])(?:tests?|examples?|samples?|fuzz\w*|bench\w*|demos?|third.?party|vendor|xtask)"
    r"(?:$|[/_.-])",
    re.IGNORECASE,
)
_NO_PROGRAM = re.compile(
    r"(?:^|/)(?:\.|node_modules/|venv/|CMakeFiles/|meson-)|\.(?!out$|exe$)[^/]*$"
)


class Kind(NamedTuple):
    """A way to build a project."""

    manifests: tuple[str, ...]
    programs: Callable[[Path], list[Program]]
    at: Callable[[Path, str], Program] | None = None
    """It gives the build for a program that the manifest does not show."""
    guess: Callable[[Path], Program] | None = None
    """It gives a first draft, where the preset was asked for by name and shows no program."""


class Choice(NamedTuple):
    preset: str
    program: Program | None = None


def _in_folder(build_in: Callable[[str], Commands], mark: str) -> Callable[[Path, str], Program]:
    """For a system that builds in a folder of its own, which then holds the file `mark`."""

    def at(top: Path, path: str) -> Program:
        above = [folder for folder in upward(posixpath.dirname(path)) if folder not in ("", ".")]
        folder = next((one for one in above if os.path.exists(top / one / mark)), "build")
        if "/" in path and folder == "build" and not is_tracked(f"{slashed(top)}/{path}"):
            folder = path.partition("/")[0]
        return Program(posixpath.basename(path), path, build_in(folder))

    return at


KINDS = {
    "python": Kind(
        ("pyproject.toml", "setup.cfg", "setup.py"), python.programs, None, python.guess
    ),
    "cargo": Kind(("Cargo.toml",), cargo.programs, None, cargo.guess),
    "node": Kind(("package.json",), node.programs, node.at, node.guess),
    "go": Kind(("go.mod",), go.programs, None, go.guess),
    "cmake": Kind(
        ("CMakeLists.txt",), cmake.programs, _in_folder(cmake.build_in, "CMakeCache.txt")
    ),
    "meson": Kind(("meson.build",), meson.programs, _in_folder(meson.build_in, "meson-private")),
    "make": Kind((*make.FILES, "configure.ac"), make.programs, make.at),
}
"""The first that shows a program wins, since a project may have a manifest only for its tools."""


def choose(top: Path, preset: str | None, named: str | None) -> Choice:
    """`preset` and `named` are what `--preset` and `--program` say."""
    present = {name: found for name, kind in KINDS.items() if (found := _manifest(top, kind))}
    names = list(present) if preset is None else [preset]
    if named is not None:
        return _named(top, names, _inside(top, named), is_free=preset is None)
    if not names or names[0] not in KINDS:
        return Choice(preset or GENERIC)
    for name in names:
        programs, guess = _likeliest(KINDS[name].programs(top), top), KINDS[name].guess
        if preset and guess:
            return Choice(name, programs[0] if programs else guess(top))
        if name not in present and (choice := _built_by(top, names, _usual_path(name, top))):
            return choice
        if len(programs) == 1:
            return Choice(name, programs[0])
        if programs:
            raise _unclear(present.get(name, ""), [_spelling(name, each) for each in programs])
    return _from_executables(top, names, [present[name] for name in names if name in present])


def _from_executables(top: Path, names: list[str], manifests: list[str]) -> Choice:
    """Where no manifest shows a program, one may have been built already."""
    built = _likeliest(list(_executables(top, are_ignored=True)), top)
    if len(built) == 1 and (choice := _built_by(top, names, built[0].path)):
        return choice
    candidates = built or _likeliest(list(_executables(top, are_ignored=False)), top)
    raise _unclear(" and ".join(manifests), [program.path for program in candidates])


def _manifest(top: Path, kind: Kind) -> str:
    names = os.listdir(top) if top.is_dir() else []
    return next((name for name in kind.manifests if name in names), "")


def _usual_path(preset: str, top: Path) -> str:
    return plain_name(top.name) if preset == "make" else f"build/{plain_name(top.name)}"


def _spelling(preset: str, program: Program) -> str:
    return program.path if preset == "make" else program.name


def _likeliest(programs: Sequence[Program], top: Path) -> list[Program]:
    found = list({(program.name, program.path): program for program in programs}.values())
    tests: tuple[Callable[[Program], bool], ...] = (
        lambda program: program.is_main,
        lambda program: not _SIDE_PROGRAM.search(program.path or program.name),
        lambda program: program.name.lower() == top.name.lower(),
    )
    for test in tests:
        found = list(filter(test, found)) or found
    return found


def _executables(top: Path, *, are_ignored: bool) -> Iterator[Program]:
    folder = slashed(top)
    if (status := status_of(folder)) is None:
        return
    places = status.tracked
    if are_ignored:
        places = tuple(path for path in status.ignored if is_inside(path, folder))
    for place in places:
        if _NO_PROGRAM.search(relpath(place, folder) + "/") and os.path.isdir(place):
            continue
        for path in every_file(place):
            name = relpath(path, folder)
            is_named_so = not _NO_PROGRAM.search(name) or not (are_ignored or name[0] == ".")
            if is_named_so and os.path.isfile(path) and os.access(path, os.X_OK):
                yield Program(posixpath.basename(name), name)


def _inside(top: Path, named: str) -> str:
    path = normpath(joinpath(slashed(top), slashed(named)))
    if not is_inside(path, slashed(top)) or path == slashed(top):
        advice = "for an installed tool, use its preset, or `--preset generic` with `installed`"
        raise fault("bad-usage", f"--program {named} is no file in {top}", help=advice)
    return relpath(path, slashed(top))


def _named(top: Path, presets: Sequence[str], path: str, *, is_free: bool) -> Choice:
    """A program of a manifest may be named by its name alone."""
    kinds = {name: KINDS[name] for name in presets if name in KINDS}
    if not (kinds or is_free or presets == [GENERIC]):
        raise fault("bad-usage", f"the preset {presets[0]} is for an installed tool, not --program")
    for name, kind in kinds.items():
        for program in kind.programs(top):
            is_its_name = program.name == (path if kind.at else posixpath.basename(path))
            if is_its_name or program.path == path:
                return Choice(name, program)
    if (is_free or "python" in kinds) and (script := python.script_at(top, path)):
        return Choice("python", script)
    if choice := _built_by(top, list(kinds), path):
        return choice
    if not (top / path).is_file():
        known = [program.name for kind in kinds.values() for program in kind.programs(top)]
        advice = (
            f"name one of {some(known)}" if known else "build it first, or run `conform init` alone"
        )
        raise fault(
            "bad-usage", f"--program {path} is not there, and nothing builds it", help=advice
        )
    return Choice(GENERIC, Program(Path(path).stem, path))


def _built_by(top: Path, presets: Sequence[str], path: str) -> Choice | None:
    for name in presets:
        at = KINDS[name].at
        if at and (name != "node" or path.endswith((".js", ".mjs", ".cjs"))):
            return Choice(name, at(top, path))
    return None


def _unclear(manifests: str, candidates: Sequence[str]) -> Fault:
    found = f"found {manifests}" if manifests else "found no manifest for that preset"
    if candidates:
        message = f"init {found}, but cannot tell which program to test: {some(candidates, 12)}"
    else:
        message = f"init {found}, but no program to test"
    command = shell_line(["conform", "init", "--program", candidates[0] if candidates else "PATH"])
    advice = f"first name it to `init`, as in `{command}`" if candidates else ""
    return fault("bad-usage", message, help=advice or f"say where it is built: `{command}`")
