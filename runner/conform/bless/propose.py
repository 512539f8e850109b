"""What a bless would write, each change confirmed by a second run in another folder."""

from collections import deque
from collections.abc import Sequence
from contextlib import closing

from msgspec import Struct
from msgspec.structs import replace

from conform import gate
from conform.bless.record import Edit, Proposal, Recorder
from conform.common.files import digest
from conform.corpus.project import Project
from conform.execute.workers import Pool
from conform.findings import Finding
from conform.job import Job, Options, Task, failure
from conform.model import Site, Subjects
from conform.report.console import Console
from conform.results import Result

Changes = dict[str, tuple[Edit, ...]]
"""By entry id."""
_VARYING = ("golden-mismatch", "missing-code", "extra-code")


class Plan(Struct):
    results: dict[str, Result]
    """As they would be with the changes written. An entry that still fails has no changes."""
    changes: Changes


def propose(
    project: Project, sites: Sequence[Site], subjects: Subjects, options: Options, console: Console
) -> Plan:
    proposals: dict[str, Proposal] = {}
    recorder = Recorder(Job(project, subjects, options))
    with console.progress(len(sites)), Pool(recorder, options.jobs, project.config.sandbox) as pool:
        for site, proposal in pool.answers(deque(sites)):
            proposals[site.id] = proposal or Proposal(
                failure(Task(site), (gate.WORKER_DIED,)).result
            )
            console.advance()
    results = {name: proposal.result for name, proposal in proposals.items()}
    changes = {name: proposals[name].edits for name in sorted(proposals) if proposals[name].edits}
    edits = {name: {edit.name: edit.new for edit in each} for name, each in changes.items()}
    again = [site for site in sites if proposals[site.id].runs_again]
    second = gate.run(project, again, subjects, replace(options, edits=edits, layout="elsewhere"))
    with console.progress(len(again), "running again"), closing(second):
        for result in second:
            console.advance()
            if result.fails and result.id in changes:
                del changes[result.id]
                result = replace(result, findings=tuple(map(_as_unstable, result.findings)))
            results[result.id] = result
    return Plan(results, changes)


def _as_unstable(finding: Finding) -> Finding:
    if finding.variant:
        advice = (
            "this is against the goldens that a bless would write; fix the subject, or edit them"
        )
        return replace(finding, help=advice)
    if finding.code not in _VARYING:
        return finding
    message = "the output differs between two runs in different folders"
    return replace(finding, code="unstable-output", message=message, help="")


def digest_of(changes: Changes) -> str:
    """Covers the old and the new bytes of every file, and what kind of change it is."""
    return digest(
        [
            digest(name, e.name, e.old, e.new, e.labels)
            for name, each in changes.items()
            for e in each
        ]
    )[:16]
