"""One side's run of a sweep's steps on some files of a project."""

import os
import time
from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from conform.common.content import Content
from conform.common.text import encode
from conform.corpus.cases.placing import Placer
from conform.corpus.project import Project
from conform.corpus.steps import scaled
from conform.corpus.sweeps import takes_one_file, with_files
from conform.engine.steps import run_steps
from conform.execute.sandbox import SandboxSettings
from conform.judge.output import normalized, normalizers_for
from conform.model.entry import Case, Entry, Places, Provenance
from conform.model.findings import Finding, fault
from conform.model.forms import with_checks
from conform.model.goldens import STREAMS, Target, file_target
from conform.model.observation import Observation
from conform.model.plan import Plan
from conform.model.results import Result
from conform.model.subject import Subjects
from conform.model.tree import Tree
from conform.report.causes import hits_of
from conform.sweep.workspace import Workspace, Written
from conform.system.files import EXECUTE_BIT

_NO_RUN = ("not-started", "misused", "subject-unused", "wrong-origin")
"""With these, the subject never looked at a file."""


def as_argument(name: str) -> str:
    """Many tools take such a name for a flag, a file of arguments or a setting."""
    return f"./{name}" if name[0] in "-+@" or "=" in name.partition("/")[0] else name


def entry_for(project: Project, sweep: str, tree: Tree, files: Sequence[str]) -> Entry:
    """Its package has only these files, since a workspace gives the steps the whole project."""
    settings, words = project.settings(""), list(map(as_argument, files))
    steps, case = project.sweep_steps[sweep], None
    if takes_one_file(steps):
        case = Case("", words[0], (files[0],))
        steps = tuple(map(Placer(case).step, steps))
    entry = Entry(
        sweep,
        "",
        Tree({name: tree.files[name] for name in files}),
        Provenance(),
        Places(str),
        tuple(scaled(with_files(step, words), project.timeout_scale) for step in steps),
        normalizers=tuple(normalizer for _, normalizer in settings.normalizers),
        case=case,
    )
    return with_checks(entry, project.forms)


class Outcome(Struct, frozen=True):
    entry: Entry
    seen: dict[str, Observation]
    """By step, for those that ran."""
    written: Written
    findings: list[Finding]
    """How it failed by itself: a crash, a time-out, a wrong status or a broken assertion."""
    seconds: float
    program: bytes
    """The path of a program that is started by itself. The two sides have different ones."""

    @property
    def codes(self) -> set[str]:
        return {finding.code for finding in self.findings}

    @property
    def causes(self) -> set[str]:
        result = Result("", "", findings=tuple(self.findings))
        return {hits.cause.id for hits in hits_of(result)}

    @property
    def crash_messages(self) -> set[str | None]:
        """Empty unless it only crashed. Two releases may have other frames for one crash."""
        if self.codes != {"crashed"}:
            return set()
        return {hits.new for hits in hits_of(Result("", "", findings=tuple(self.findings)))}

    @property
    def printed(self) -> int:
        return sum(seen.stream(stream).size for seen in self.seen.values() for stream in STREAMS)

    def stream(self, step: str, target: Target) -> bytes:
        return self._as_compared(self.seen[step].stream(target), self.seen[step], target)

    def file(self, name: str, tree: Tree) -> bytes | None:
        """As the steps left it. None if it is not there."""
        path, last = self.written.get(name), list(self.seen.values())[-1]
        if name not in self.written:
            content = tree.read(name) if name in tree.files else None
        elif path is None:
            content = None
        elif os.path.islink(path):
            content = Content(encode(f"a link to {os.readlink(path)}\n"))
        else:
            content = Content.of_file(path) if os.path.isfile(path) else Content(b"no plain file\n")
        return None if content is None else self._as_compared(content, last, file_target(name))

    def is_executable(self, name: str, tree: Tree) -> bool:
        if name not in self.written:
            return name in tree.files and tree.is_executable(name)
        path = self.written[name]
        return path is not None and bool(os.lstat(path).st_mode & EXECUTE_BIT)

    def _as_compared(self, content: Content, seen: Observation, target: Target) -> bytes:
        if self.program:
            seen = replace(seen, aliases=((self.program, b"[SUBJECT]"), *seen.aliases))
        return normalized(content, seen, normalizers_for(self.entry, target, content))


def run_side(
    entry: Entry, subjects: Subjects, who: str, workspace: Workspace, settings: SandboxSettings
) -> Outcome:
    started = time.monotonic()
    execution = run_steps(Plan(entry, subjects, workspace=workspace), settings)
    seconds, findings = time.monotonic() - started, execution.findings()
    for finding in findings:
        if finding.code in _NO_RUN:
            message = f"{who} cannot be swept ({finding.code}): {finding.message}"
            advice = "correct the steps of the sweep"
            raise fault("not-swept", message, detail=finding.detail, help=advice)
    seen = {str(result.step.name): result.seen for result in execution.steps}
    findings = [replace(finding, path="", help="") for finding in findings]
    main = subjects.main
    program = os.fsencode(main.program) if len(main.spec.command) == 1 else b""
    return Outcome(entry, seen, workspace.written, findings, seconds, program)
