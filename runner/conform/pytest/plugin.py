"""Each entry as a pytest item: `pytest conformance/conform.toml::group/entry`.

An item's id is `conformance/conform.toml::ENTRY`, with `%`, `:` and `[` written `%25`, `%3A` and
`%5B`. Paths in the corpus select too, and the marker is `conform`. A gap is a strict expected
failure. `--conform-no-build` and `--conform-allow-skips` act as those flags of `run`. Nothing in
`corpus/` or `fixtures/` is collected as Python, unless you pass `-p no:conform`. The cache and the
run order are not used.

The run fails if every entry was skipped, if one never ran, or if xdist's workers ran different
sources. A remote worker needs conform, pytest-xdist and a checkout, as in `--tx
socket=HOST:PORT//chdir=CHECKOUT`. Name the corpus in `testpaths` there, and add
`--max-worker-restart=0`.
"""

# pytest imports this in every project, so the rest of conform loads only for a conform.toml.
# Older releases of pytest lack some of the names in the annotations.
from __future__ import annotations

import fnmatch
import glob
import json
import os
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import pytest

# These repeat model/layout.py, which must not be imported into other projects' test runs.
_CONFIG = "conform.toml"
_DATA = ("corpus", "fixtures")
"""A package's own test_*.py and conftest.py are the subject's input, not our tests."""
_NODE_NAME = str.maketrans({"%": "%25", ":": "%3A", "[": "%5B"})
"""pytest splits a node id at `::`, and takes `[` for the start of parameters."""


_WANTED: pytest.StashKey[dict[Path, set[str]]] = pytest.StashKey()
"""For each conform.toml of which only some entries were asked for, their names."""


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("conform")
    group.addoption("--conform-no-build", action="store_true", help="Do not build the subject.")
    group.addoption(
        "--conform-allow-skips", action="store_true", help="With CI set, let a program be missing."
    )


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "conform: an entry of a conform corpus")
    if not hasattr(config, "workerinput"):
        config.pluginmanager.register(_SessionCheck())


def _root_of_data(argument: str) -> Path | None:
    """The folder of the conform.toml whose corpus or fixtures a path lies in."""
    path = Path(os.path.abspath(argument.partition("::")[0]))
    data = (each for each in reversed((path, *path.parents)) if each.name in _DATA)
    return next((each.parent for each in data if os.path.isfile(each.parent / _CONFIG)), None)


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    """Keep pytest from importing a package's conftest.py, as it does those around its arguments."""
    options = early_config.known_args_namespace
    paths = options.file_or_dir
    if not paths and early_config.invocation_params.dir == early_config.rootpath:
        patterns = early_config.getini("testpaths")
        paths = [path for each in patterns for path in glob.glob(each, recursive=True)]
    roots = {path: _root_of_data(path) for path in paths or ["."]}
    if any(roots.values()):
        options.file_or_dir = [str(root or path) for path, root in roots.items()]


@pytest.hookimpl(tryfirst=True)
def pytest_collection(session: pytest.Session) -> None:
    """Turn an argument inside a corpus into its conform.toml, since pytest never ignores one.

    That file then gives only the entries that were asked for. A node id for each would take
    pytest a time that grows with the square of their number.
    """
    arguments, wanted = [], session.config.stash.setdefault(_WANTED, {})
    for argument in session.config.args:
        path, _, name = argument.partition("::")
        config = Path(os.path.abspath(path))
        if name and config.name == _CONFIG and config.is_file():
            wanted.setdefault(config, set())
        if root := _root_of_data(argument):
            ids = _entries(root, [os.path.abspath(path)], pytest.UsageError)
            names = (name.translate(_NODE_NAME) for name in ids)
            wanted.setdefault(root / _CONFIG, set()).update(names)
        else:
            arguments.append(argument)
    for config in list(wanted):
        known = _names(config) if any("::" in each for each in arguments) else set()
        for argument in list(arguments):
            path, _, name = argument.partition("::")
            if name and Path(os.path.abspath(path)) == config and name in known:
                wanted[config].add(name)
                arguments.remove(argument)
        folders = map(os.path.abspath, arguments)
        if not wanted[config] or any(map(config.is_relative_to, folders)):
            del wanted[config]
    session.config.args = [*arguments, *map(str, wanted)]


def _names(config: Path) -> set[str]:
    """Those of its items, and of the entries that stand for several."""
    ids = _entries(config.parent, (), pytest.UsageError)
    return {name.translate(_NODE_NAME) for name in (*ids, *ids.values())}


def _entries(root: Path, selectors: Sequence[str], failure: type[Exception]) -> dict[str, str]:
    """For each id, the entry that it is a configuration of, or else itself."""
    from conform.corpus.project import Project
    from conform.corpus.selection import select
    from conform.forms.table import FORMS
    from conform.model.findings import Fault
    from conform.report.text import Context, finding_lines

    try:
        project = Project(os.path.realpath(root), FORMS)
        # A malformed registry fails `conform run`, whichever entries it selects.
        _ = project.classes
        return {each.id: each.entry for each in select(project, selectors)}
    except Fault as error:
        context = Context(os.path.relpath(root))
        lines = (line for each in error.findings for line in finding_lines(each, context))
        raise failure("\n".join(lines)) from None


def pytest_ignore_collect(collection_path: Path) -> bool | None:
    is_data = collection_path.name in _DATA and (collection_path.parent / _CONFIG).is_file()
    return is_data or None


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    return _Corpus.from_parent(parent, path=file_path) if file_path.name == _CONFIG else None


class _Corpus(pytest.File):
    _server: subprocess.Popen[str] | None = None

    def collect(self) -> Iterator[pytest.Item]:
        self.add_marker("conform")
        self.config.add_cleanup(self._stop)
        wanted = self.config.stash.get(_WANTED, {}).get(self.path)
        is_ignored = self._ignoring()
        for result, entry in _entries(self.path.parent, (), self.CollectError).items():
            name = result.translate(_NODE_NAME)
            is_wanted = not wanted or name in wanted or entry.translate(_NODE_NAME) in wanted
            if is_wanted and not is_ignored(entry):
                yield _Entry.from_parent(self, name=name, entry=result)

    def _ignoring(self) -> Callable[[str], bool]:
        """Tells whether `--ignore` or `--ignore-glob` names an entry, or a group above it.

        People ignore the corpus itself, and the folder of a suite in place, only to keep pytest
        from importing them. So those leave nothing out.
        """
        corpus = os.path.abspath(self.path.parent / "corpus")
        paths = {os.path.abspath(each) for each in self.config.getoption("ignore") or ()}
        globs = [os.path.abspath(each) for each in self.config.getoption("ignore_glob") or ()]
        # A glob that does not name the corpus is about Python files, wherever they are.
        globs = [each for each in globs if "corpus" in Path(each).parts]

        def is_ignored(entry: str) -> bool:
            groups = (str(group) for group in Path(entry).parents if group.name)
            names = (entry, f"{entry}.txtar", *groups)
            for path in (os.path.abspath(f"{corpus}/{name}") for name in names):
                if path in paths or any(fnmatch.fnmatch(path, each) for each in globs):
                    return True
            return False

        return is_ignored if paths or globs else lambda _: False

    def verdict(self, entry: str) -> dict[str, Any]:
        try:
            server = self._server or self._start()
            assert server.stdin and server.stdout
            print(json.dumps(entry), file=server.stdin, flush=True)
            verdict: dict[str, Any] = json.loads(server.stdout.readline())
        except (OSError, ValueError):
            self._stop(now=True)
            failure = "error[worker-died]: the process that ran this entry was killed"
            return {"status": "failed", "failure": failure, "source": "", "notes": []}
        except BaseException:
            # Its late answer must not be taken for the next entry's.
            self._stop(now=True)
            raise
        return verdict

    def _start(self) -> subprocess.Popen[str]:
        worker = getattr(self.config, "workerinput", None)
        items = (item for item in self.session.items if item.path == self.path)
        setup = {
            "root": os.path.realpath(self.path.parent),
            "entries": [item.entry for item in items if isinstance(item, _Entry)],
            "run_id": worker["conform_run"] if worker else None,
            "jobs": 1 if worker else None,
            "no_build": self.config.getoption("conform_no_build"),
            "allow_skips": self.config.getoption("conform_allow_skips"),
        }
        self._server = subprocess.Popen(
            [sys.executable, "-P", "-X", "utf8", "-m", "conform.pytest.server"],
            cwd=self.config.invocation_params.dir,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            encoding="utf-8",
        )
        print(json.dumps(setup), file=self._server.stdin)
        return self._server

    def _stop(self, *, now: bool = False) -> None:
        server, self._server = self._server, None
        if server:
            with suppress(BrokenPipeError), server:
                if now:
                    server.terminate()
                else:
                    # Closing its input is not enough, if some test has forked and holds that too.
                    print(file=server.stdin, flush=True)


class _Entry(pytest.Item):
    parent: _Corpus

    def __init__(self, *, entry: str, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.entry = entry

    def runtest(self) -> None:
        verdict = self.parent.verdict(self.entry)
        self.user_properties.append(("conform_source", verdict["source"]))
        # These are no Python warnings, which `filterwarnings = error` would turn into failures.
        if verdict["notes"]:
            self.user_properties.append(("conform_notes", "\n".join(verdict["notes"])))
        if verdict["status"] == "failed":
            pytest.fail(verdict["failure"], pytrace=False)
        if verdict["status"] == "gap":
            # A gap that passes, or fails in a new way, comes back as a failure instead.
            if self.config.getoption("runxfail", False):
                pytest.fail(verdict["remarks"], pytrace=False)
            pytest.xfail(verdict["remarks"])
        if verdict["status"] == "skipped":
            pytest.skip(verdict["remarks"])
        if verdict["incomplete"]:
            self.warn(pytest.PytestWarning(f"{self.name}: {verdict['remarks']}"))

    def reportinfo(self) -> tuple[Path, int, str]:
        # With the bare name here, pytest would print each of its dots as `::`.
        return self.path, 0, f"entry {self.name}"


class _SessionCheck:
    """Fails a session that `conform run` or `merge` would not call green, though no item failed."""

    def __init__(self) -> None:
        # xdist's own id can be fixed by the user, and a second run would then build nothing.
        self._run_id = os.urandom(8).hex()
        self._awaited: set[str] = set()
        self._answered: set[str] = set()
        self._skipped: list[bool] = []
        self._sources: dict[str, set[object]] = {}
        self._complaints: list[str] = []
        self._notes: dict[str, None] = {}

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        node.workerinput["conform_run"] = self._run_id

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_node_collection_finished(self, ids: Sequence[str]) -> None:
        self._awaited.update(each for each in ids if f"{_CONFIG}::" in each)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.when != "call" and report.passed:
            return
        if self._awaited:
            self._answered.add(report.nodeid)
        if notes := dict(report.user_properties).get("conform_notes"):
            self._notes |= dict.fromkeys(str(notes).split("\n"))
        # Know our items by this property: outside the rootdir, a node id names no file.
        if (source := dict(report.user_properties).get("conform_source")) is not None:
            self._skipped.append(report.skipped and not hasattr(report, "wasxfail"))
            self._sources.setdefault(report.nodeid.partition("::")[0], set()).add(source)

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        dry = any(session.config.getoption(name, False) for name in ("collectonly", "setuponly"))
        if dry or session.exitstatus != pytest.ExitCode.OK:
            return
        if missing := sorted(self._awaited - self._answered):
            self._complaints.append(
                f"error[bad-shards]: {len(missing)} never ran, such as {missing[0]}"
            )
        if any(len(sources) > 1 for sources in self._sources.values()):
            self._complaints.append("error[bad-shards]: the workers ran different sources")
        if self._skipped and all(self._skipped):
            self._complaints.append("error[all-skipped]: every selected entry was skipped")
        if self._complaints:
            session.exitstatus = pytest.ExitCode.TESTS_FAILED

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        for note in self._notes:
            terminalreporter.line(note, yellow=True)
        for complaint in self._complaints:
            terminalreporter.line(complaint, red=True)
