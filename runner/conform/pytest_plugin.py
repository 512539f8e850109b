"""Each entry as a pytest item: `pytest conformance/conform.toml::group/entry`.

pytest imports this in every project, so the rest of conform loads only for a conform.toml.
"""

import json
import os
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import pytest

_CONFIG = "conform.toml"


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("conform")
    group.addoption("--conform-no-build", action="store_true", help="Do not build the subject.")
    group.addoption(
        "--conform-allow-skips", action="store_true", help="With CI set, let a program be missing."
    )


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "conform: an entry of a conform corpus")
    if not hasattr(config, "workerinput"):
        config.pluginmanager.register(_RollCall())


def pytest_ignore_collect(collection_path: Path) -> bool | None:
    """A package's own test_*.py and conftest.py are the subject's input, not our tests."""
    is_data = collection_path.name in ("corpus", "fixtures")
    return True if is_data and (collection_path.parent / _CONFIG).is_file() else None


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    return _Corpus.from_parent(parent, path=file_path) if file_path.name == _CONFIG else None


class _Corpus(pytest.File):
    _server: "subprocess.Popen[str] | None" = None

    def collect(self) -> Iterator[pytest.Item]:
        from conform.corpus.project import Project
        from conform.corpus.selection import select
        from conform.findings import Fault
        from conform.report.text import Context, finding_lines

        self.add_marker("conform")
        self.config.add_cleanup(self._stop)
        try:
            sites = select(Project(os.path.realpath(self.path.parent)))
        except Fault as error:
            context = Context(os.path.relpath(self.path.parent))
            lines = (line for each in error.findings for line in finding_lines(each, context))
            raise self.CollectError("\n".join(lines)) from None
        for site in sites:
            # pytest splits a node id at `::`.
            yield _Entry.from_parent(self, name=site.id.replace("::", "%3A%3A"), entry=site.id)

    def verdict(self, entry: str) -> dict[str, str]:
        try:
            server = self._server or self._start()
            assert server.stdin and server.stdout
            print(json.dumps(entry), file=server.stdin, flush=True)
            verdict: dict[str, str] = json.loads(server.stdout.readline())
        except (OSError, ValueError):
            self._stop()
            failure = "error[worker-died]: the process that ran this entry was killed"
            return {"status": "failed", "failure": failure, "source": ""}
        except BaseException:
            # Its late answer must not be taken for the next entry's.
            self._stop()
            raise
        return verdict

    def _start(self) -> "subprocess.Popen[str]":
        worker = getattr(self.config, "workerinput", None)
        setup = {
            "root": os.path.realpath(self.path.parent),
            "run_id": worker["testrunuid"] if worker else os.urandom(8).hex(),
            "jobs": 1 if worker else os.cpu_count() or 1,
            "no_build": self.config.getoption("conform_no_build"),
            "allow_skips": self.config.getoption("conform_allow_skips"),
        }
        command = [sys.executable, "-P", "-m", "conform.cli.serve"]
        self._server = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8"
        )
        print(json.dumps(setup), file=self._server.stdin)
        return self._server

    def _stop(self) -> None:
        server, self._server = self._server, None
        if server:
            with suppress(BrokenPipeError), server:
                server.terminate()


class _Entry(pytest.Item):
    parent: _Corpus

    def __init__(self, *, entry: str, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self._entry = entry

    def runtest(self) -> None:
        verdict = self.parent.verdict(self._entry)
        self.user_properties.append(("conform_source", verdict["source"]))
        if verdict["status"] == "failed":
            pytest.fail(verdict["failure"], pytrace=False)
        if verdict["status"] == "gap":
            # Stricter than a strict mark: a gap that passes, or fails in a new way, has failed.
            pytest.xfail(verdict["remarks"])
        if verdict["status"] == "skipped":
            pytest.skip(verdict["remarks"])
        if "skipped" in verdict["remarks"]:
            self.warn(pytest.PytestWarning(f"{self._entry}: {verdict['remarks']}"))

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self._entry


class _RollCall:
    """What `conform run` and `merge` would refuse to call green, though no item failed."""

    def __init__(self) -> None:
        self._awaited: set[str] = set()
        self._skipped: dict[str, bool] = {}
        self._sources: dict[str, set[object]] = {}
        self._complaints: list[str] = []

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_node_collection_finished(self, ids: Sequence[str]) -> None:
        self._awaited.update(each for each in ids if f"{_CONFIG}::" in each)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        corpus, is_entry, _ = report.nodeid.partition(f"{_CONFIG}::")
        if is_entry and (report.when == "call" or not report.passed):
            self._skipped[report.nodeid] = report.skipped and not hasattr(report, "wasxfail")
            sources = {value for name, value in report.user_properties if name == "conform_source"}
            self._sources.setdefault(corpus, set()).update(sources)

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if session.exitstatus != pytest.ExitCode.OK or session.config.option.collectonly:
            return
        if missing := sorted(self._awaited - self._skipped.keys()):
            self._complaints.append(
                f"error[bad-shards]: {len(missing)} never ran, such as {missing[0]}"
            )
        if any(len(sources) > 1 for sources in self._sources.values()):
            self._complaints.append("error[bad-shards]: the workers ran different sources")
        if self._skipped and all(self._skipped.values()):
            self._complaints.append("error[all-skipped]: every selected entry was skipped")
        if self._complaints:
            session.exitstatus = pytest.ExitCode.TESTS_FAILED

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        for complaint in self._complaints:
            terminalreporter.line(complaint, red=True)
