"""The engine as a child of pytest. It reads an id a line, and answers with a verdict a line.

The engine forks, and adopts and kills stray processes. None of that is safe inside pytest's own
process, which has threads and children of its own. A blank line ends the server.
"""

import sys
from contextlib import ExitStack, suppress
from typing import BinaryIO

import msgspec
from msgspec.structs import replace

from conform.common.files import digest
from conform.common.text import visible
from conform.corpus.project import Project
from conform.corpus.stores.store import Found
from conform.engine.engine import Engine
from conform.engine.history import UNREADABLE, state_folder
from conform.engine.progress import Silent
from conform.engine.request import Request
from conform.forms.table import FORMS
from conform.model.findings import Fault, Finding, fault, from_exception
from conform.model.layout import corpus_path
from conform.model.results import Report, Result
from conform.report import text
from conform.report.json_report import FindingJson
from conform.report.markdown import without_log_commands
from conform.system import signals
from conform.system.environment import host_name, temporary_folder
from conform.system.locks import lock_file
from conform.system.paths import relpath


class Setup(msgspec.Struct):
    """The plugin's first line."""

    root: str
    entries: list[str]
    run_id: str | None
    """Under xdist, the same for all workers of one run."""
    jobs: int | None
    no_build: bool
    allow_skips: bool


class _Build(msgspec.Struct):
    """How the build went, for the other xdist workers on this machine."""

    run_id: str
    findings: tuple[FindingJson, ...] = ()


def _build_file(root: str, run_id: str) -> BinaryIO:
    """The file that holds a `_Build`. There is one even if the checkout is read-only."""
    try:
        return open(f"{state_folder(root)}/build-{host_name()}", "a+b")
    except OSError:
        return open(f"{temporary_folder()}/conform-build-{digest(root, run_id)[:32]}", "a+b")


def _build_once(engine: Engine, found: list[Found], run_id: str | None) -> Engine:
    """The first worker to come builds. The others wait, and share its success or its failure.

    Returns an engine that does not build again.
    """
    config = engine.project.config
    builds = any(spec.build for spec in (config.subject, *config.subjects.values()))
    if run_id is None or not (engine.request.build and builds):
        return engine
    with _build_file(engine.project.root, run_id) as file:
        lock_file(file.fileno())
        file.seek(0)
        build = _Build("")
        with suppress(*UNREADABLE):
            build = msgspec.json.decode(file.read(), type=_Build)
        if build.run_id != run_id:
            build = _Build(run_id)
            try:
                with engine.cleanup:
                    engine.prepare(found)
            except Fault as error:
                build.findings = tuple(map(FindingJson.of, error.findings))
            file.truncate(0)
            file.write(msgspec.json.encode(build, enc_hook=str))
    if build.findings:
        raise Fault(*(each.to_model() for each in build.findings))
    request = replace(engine.request, build=False, fixtures_folder="")
    return Engine(engine.project, request, engine.report, Silent())


class _Server:
    def __init__(self, setup: Setup, cleanup: ExitStack) -> None:
        self.source = ""
        """Under xdist, a hash by which the plugin sees that all workers test the same thing."""
        self._faults: tuple[Finding, ...] = ()
        self._report = Report("run")
        request = Request(jobs=setup.jobs, build=not setup.no_build, allow_skips=setup.allow_skips)
        try:
            self._engine = Engine(Project(setup.root, FORMS), request, self._report, Silent())
            self._found = {each.id: each for each in self._engine.select(probing=False)}
            wanted = [self._found[name] for name in setup.entries if name in self._found]
            self._engine = _build_once(self._engine, wanted, setup.run_id)
            cleanup.enter_context(self._engine.cleanup)
            if setup.run_id and self._engine.project.fixture_steps:
                self._engine.share_fixtures(setup.run_id)
            self._subjects = self._engine.prepare(wanted)
            if setup.run_id:
                identity = self._engine.inputs.for_merge(
                    self._subjects.main, self._engine.other_sources()
                )
                self.source = digest(identity.version, identity.changes)[:12]
        except Exception as error:
            self._faults = from_exception(error)

    def notes(self) -> list[str]:
        """The notes that `conform run` would print."""
        return [without_log_commands(f"note: {visible(note)}") for note in self._report.notes]

    def result(self, name: str) -> Result:
        try:
            if self._faults:
                raise Fault(*self._faults)
            if name not in self._found:
                raise fault("no-match", f"the entry `{name}` has gone since it was collected")
            found, applicability = self._found[name], self._engine.applicability
            if why := applicability.why_not(found):
                siblings = [each for each in self._found.values() if each.entry == found.entry]
                (found, *_) = applicability.applying(siblings)
                if found.config:
                    return Result(name, found.path, "skipped", reason=f"does not apply: it {why}")
            return self._engine.runner.results([found], self._subjects, "running")[found.id]
        except Exception as error:
            return Result(name, corpus_path(name), findings=from_exception(error))


def serve(cleanup: ExitStack) -> None:
    setup = msgspec.json.decode(sys.stdin.buffer.readline(), type=Setup)
    server, context = _Server(setup, cleanup), text.Context(relpath(setup.root))
    while line := sys.stdin.buffer.readline().strip():
        result = server.result(msgspec.json.decode(line, type=str))
        verdict = {
            "status": "failed" if result.findings else result.status,
            "remarks": without_log_commands("; ".join(text.remarks(result))),
            "failure": without_log_commands("\n".join(text.failure_lines(result, context))),
            "source": server.source,
            "notes": server.notes(),
            "incomplete": any(variant.missing for variant in result.variants),
        }
        sys.stdout.buffer.write(msgspec.json.encode(verdict) + b"\n")
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    signals.raise_on_signals()
    try:
        with ExitStack() as stack:
            serve(stack)
    except (signals.Interrupted, BrokenPipeError):
        sys.exit(1)
