"""The same test as a script, for another reducer such as Shrink Ray or C-Vise.

The script runs in a folder with the reducer's own versions of the package's files.
It exits with 0 if they show the fault.
"""

import os
import posixpath
import sys
from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from conform.common.text import some
from conform.corpus.project import Project
from conform.engine.engine import Engine
from conform.engine.progress import Silent
from conform.engine.request import Request, Selection
from conform.model.edits import FileChange
from conform.model.findings import fault
from conform.model.forms import Forms
from conform.model.results import Report
from conform.prove.reduce.fault import SameFault, Tester
from conform.prove.reduce.reduce import Trials, as_changes, input_of, testers
from conform.prove.reduce.search import Files
from conform.subject.build import with_command
from conform.system.environment import search_path
from conform.system.paths import abspath, temporary_directory
from conform.system.programs import as_executable
from conform.writer.writer import writing


class _Test(Struct, frozen=True):
    root: str
    entry: str
    base: str | tuple[str, ...] | None
    request: Request
    wanted: SameFault
    may_lack: frozenset[str]
    banners: frozenset[str]
    path: str
    """PATH as it was, so that the same subject runs under any reducer."""


def write_script(
    path: str, engine: Engine, tester: Tester, wanted: SameFault, base: str | tuple[str, ...] | None
) -> str:
    """Returns its path, which on Windows ends in .exe."""

    def whole(words: Sequence[str] | None) -> tuple[str, ...] | None:
        return None if words is None else tuple(with_command(tester.here.main.spec, words).command)

    request = Request(
        Selection((tester.store.id,)),
        jobs=1,
        build=False,
        subject_command=whole(engine.request.subject_command),
        timeout_scale=engine.request.timeout_scale,
    )
    base = (
        tester.base.main.identity.commit if isinstance(base, str) and tester.base else whole(base)
    )
    root, entry = tester.project.root, tester.store.id
    test = _Test(root, entry, base, request, wanted, tester.may_lack, tester.banners, search_path())
    setup = msgspec.json.encode(test, enc_hook=str, order="deterministic").decode()
    command = [sys.executable, "-P", "-m", "conform.cli.prove.reduce_script", setup]
    with temporary_directory() as folder, writing(root, engine.note) as writer:
        made = Path(as_executable(command, f"{folder}/{os.path.basename(path)}"))
        target = writer.vacant(abspath(Path(path).with_name(made.name)))
        writer.write([FileChange(target, None, made.read_bytes(), 0o755)])
    return target


def _candidate(files: Files, argument: str) -> Files:
    """A folder that is named is the whole package. Otherwise each file here replaces its own."""
    if os.path.isdir(argument):
        return {
            name: Path(argument, name).read_bytes()
            for name in files
            if Path(argument, name).is_file()
        }
    leaves = Counter(map(posixpath.basename, files))
    # A reducer of one file puts it straight in its folder.
    places = [(n, posixpath.basename(n)) for n in files if leaves[posixpath.basename(n)] == 1]
    places += ((name, name) for name in files)
    found = {name: Path(path).read_bytes() for name, path in places if os.path.isfile(path)}
    if argument:
        found[_name_for(argument, files)] = Path(argument).read_bytes()
    if not found:
        raise fault("bad-usage", f"none of {some(files)} is in the current folder")
    return files | found


def _name_for(path: str, files: Files) -> str:
    """The file of the package that a reducer's copy, such as in-3f9a.txt, stands for."""
    leaf = os.path.basename(path)
    stem, suffix = posixpath.splitext(leaf)
    parts = {name: posixpath.splitext(posixpath.basename(name)) for name in files}
    for fitting in (
        [name for name in files if abspath(path).endswith(f"/{name}")],
        [name for name in files if parts[name] == (stem, suffix)],
        [name for name in files if parts[name][1] == suffix and stem.startswith(parts[name][0])],
        [name for name in files if parts[name][1] == suffix],
        list(files),
    ):
        if len(fitting) == 1:
            return fitting[0]
    raise fault("bad-usage", f"{leaf} could stand for any of {some(files)}; give it one's name")


def shows_the_fault(setup: str, argument: str, forms: Forms) -> bool:
    test = msgspec.json.decode(setup, type=_Test)
    os.environ["PATH"] = test.path
    project = Project(test.root, forms, timeout_scale=test.request.timeout_scale)
    engine = Engine(project, test.request, Report("reduce"), Silent())
    with engine.cleanup, testers(engine, test.base) as (first, *_):
        tester = replace(first, may_lack=test.may_lack, banners=test.banners)
        entry, files = input_of(tester)
        executables = set(filter(entry.package.is_executable, files))
        with closing(Trials(engine, tester)) as trials:
            (signs,) = trials.signs(
                [as_changes(entry, executables, files, _candidate(files, argument))]
            )
        return test.wanted.is_met(signs)
