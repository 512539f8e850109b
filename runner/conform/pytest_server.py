"""The gate as a child of pytest: one request a line in, one verdict a line out, until a blank line.

The gate forks, and adopts and kills stray processes. None of that is safe inside pytest's own
process, which has threads and children of its own.
"""

import fcntl
import os
import sys
from contextlib import suppress
from typing import BinaryIO

import msgspec

from conform import gate
from conform.common import signals
from conform.common.environment import in_ci, temporary_folder
from conform.common.files import digest
from conform.corpus.project import Project
from conform.corpus.selection import select
from conform.findings import Fault, Finding, from_exception
from conform.history import UNREADABLE, state_folder
from conform.job import Options
from conform.model import Site, Subjects
from conform.prepare import Preparer, needed_subjects
from conform.report import text
from conform.report.markdown import inert
from conform.results import Result
from conform.subject.fingerprint import uncommitted_changes


class Setup(msgspec.Struct):
    root: str
    entries: list[str]
    run_id: str | None
    """Under xdist, the same for all workers of one run."""
    jobs: int
    no_build: bool
    allow_skips: bool


class _Build(msgspec.Struct):
    run_id: str
    findings: tuple[Finding, ...] = ()


def _stamp(root: str, run_id: str) -> BinaryIO:
    """Where the workers of one machine meet, even if the checkout is read-only."""
    try:
        return open(f"{state_folder(root)}/build-{os.uname().nodename}", "a+b")
    except OSError:
        return open(f"{temporary_folder()}/conform-build-{digest(root, run_id)[:32]}", "a+b")


def _subjects(project: Project, sites: list[Site], setup: Setup) -> Subjects:
    """The first worker to come builds. The others wait, and share its success or its failure."""
    names, config = needed_subjects(project, sites), project.config
    builds = any(spec.build for spec in (config.subject, *config.subjects.values()))
    if setup.run_id is None or setup.no_build or not builds:
        return Preparer(project, should_build=not setup.no_build).subjects(names)
    with _stamp(project.root, setup.run_id) as stamp:
        fcntl.flock(stamp, fcntl.LOCK_EX)
        stamp.seek(0)
        build = _Build("")
        with suppress(*UNREADABLE):
            build = msgspec.json.decode(stamp.read(), type=_Build)
        if build.run_id != setup.run_id:
            build = _Build(setup.run_id)
            try:
                Preparer(project).subjects(names)
            except Fault as error:
                build.findings = error.findings
            stamp.truncate(0)
            stamp.write(msgspec.json.encode(build, enc_hook=str))
    if build.findings:
        raise Fault(*build.findings)
    return Preparer(project, should_build=False).subjects(names)


def serve() -> None:
    setup = msgspec.json.decode(sys.stdin.buffer.readline(), type=Setup)
    options = Options(setup.jobs, skips_fail=in_ci() and not setup.allow_skips)
    context, source = text.Context(os.path.relpath(setup.root)), ""
    faults: tuple[Finding, ...] = ()
    try:
        project = Project(setup.root)
        sites = {site.id: site for site in select(project)}
        subjects = _subjects(project, [sites[x] for x in setup.entries if x in sites], setup)
        if setup.run_id:
            source = digest(subjects.main.identity.version, uncommitted_changes(subjects.main))[:12]
    except Exception as error:
        faults = from_exception(error)
    while line := sys.stdin.buffer.readline().strip():
        name = msgspec.json.decode(line, type=str)
        try:
            if faults:
                raise Fault(*faults)
            (result,) = gate.run(project, [sites.get(name, Site(name))], subjects, options)
        except Exception as error:
            result = Result(name, "failed", findings=from_exception(error))
        verdict = {
            "status": "failed" if result.fails else result.status,
            "remarks": inert("; ".join(text.remarks(result))),
            "failure": inert("\n".join(text.failure_lines(result, context))),
            "source": source,
            "incomplete": any(variant.missing for variant in result.variants),
        }
        sys.stdout.buffer.write(msgspec.json.encode(verdict) + b"\n")
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    signals.raise_on_signals()
    try:
        serve()
    except (signals.Interrupted, BrokenPipeError):
        sys.exit(1)
