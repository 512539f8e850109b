"""What a bless would write, each change confirmed by a second run in another folder."""

from collections import deque
from collections.abc import Sequence
from contextlib import closing

from msgspec import Struct
from msgspec.structs import replace

from conform.bless.editor import Proposal, propose_answers
from conform.bless.edits import Changes, changes_for, edits_for
from conform.bless.sources import SourceChanges
from conform.common.content import Content
from conform.common.files import digest
from conform.corpus.loading import as_far_as_read, load
from conform.corpus.project import Project
from conform.corpus.stores.store import Found, Store
from conform.engine.dispatch import WORKER_DIED
from conform.engine.pool import Workplace
from conform.engine.runner import Runner
from conform.engine.worker import failure
from conform.model.checks import Declined, input_in, statements_of
from conform.model.edits import Edit, EditsByEntry
from conform.model.entry import Entry, Rejection
from conform.model.findings import Finding
from conform.model.results import Result
from conform.model.subject import Subjects

_MOST_ROUNDS = 4
_VARYING = ("golden-mismatch", "missing-code", "extra-code")


class Proposals(Struct):
    results: dict[str, Result]
    """As they would be with the edits written. An entry that would still fail has no edits."""
    edits: EditsByEntry


def propose(runner: Runner, found: Sequence[Found], subjects: Subjects) -> Proposals:
    first, edits = _settle(runner, found, subjects)
    results = {name: proposal.result for name, proposal in first.items()}
    stores = [each for each in found if not isinstance(each, Rejection)]
    changing = [e for e in stores if e.entry in edits and first[e.id].steps is not None]
    again = [each.as_blessed(edits[each.entry]) for each in changing]
    taken = {each.id for each in again}
    again += [each for each in stores if first[each.id].runs_again and each.id not in taken]
    unstable = _confirm(runner, again, subjects, Proposals(results, edits), taken)
    for store in changing:
        if store.entry in unstable:
            results[store.id] = _held_back(results[store.id])
    for gone in _with_leftovers(found):
        edits[gone.id] = tuple(_removal(runner.project.root, path) for path in gone.leftovers)
        results[gone.id] = Result(gone.id, gone.path)
    return Proposals(results, {name: edits[name] for name in sorted(edits) if name not in unstable})


def _with_leftovers(found: Sequence[Found]) -> list[Rejection]:
    return [each for each in found if isinstance(each, Rejection) and each.leftovers]


def _held_back(result: Result) -> Result:
    if result.findings:
        return result
    message = "it would change, but another of the entry's configurations cannot be blessed"
    return result.failing(Finding("needs-review", message, result.path, help="fix that one first"))


def _confirm(
    runner: Runner,
    again: Sequence[Store],
    subjects: Subjects,
    first: Proposals,
    ran_before: set[str],
) -> set[str]:
    """Replace results by those of a second run. Returns the entries whose edits did not hold."""
    unstable = set()
    second = runner.results(again, subjects, "running again", layout="elsewhere")
    for name, result in second.items():
        if result.findings and result.entry in first.edits:
            unstable.add(result.entry)
            # A gap runs only this once, so nothing shows that its output varies.
            if name in ran_before:
                result = replace(result, findings=tuple(map(_as_unstable, result.findings)))
        # Who wrote its goldens is a fact about the files on disk, not about the edited copy.
        first.results[name] = replace(result, golden=result.golden and first.results[name].golden)
    return unstable


def _removal(root: str, path: str) -> Edit:
    return Edit(path, path, Content.of_file(f"{root}/{path}").read(), None)


def _settle(
    runner: Runner, found: Sequence[Found], subjects: Subjects
) -> tuple[dict[str, Proposal], EditsByEntry]:
    """New annotations may move lines, so an entry whose source changes is run again."""
    proposals = _first_runs(runner, found, subjects)
    waiting: dict[str, list[Store]] = {}
    for store in (each for each in found if not isinstance(each, Rejection)):
        waiting.setdefault(store.entry, []).append(store)
    edits, sources = EditsByEntry(), {name: SourceChanges() for name in waiting}
    stuck: dict[str, str] = {}
    by_entry = dict(waiting)
    for _ in range(_MOST_ROUNDS):
        for name, stores in list(waiting.items()):
            try:
                own = _edits_of(runner.project, stores, proposals, sources[name])
            except ValueError as error:
                own, stuck[name] = (), str(error)
            if own is not None:
                edits |= {name: own} if own else {}
                del waiting[name]
        edited = [each.edited(sources[name].files) for name in waiting for each in waiting[name]]
        proposals |= _first_runs(runner, edited, subjects) if edited else {}
    for name in waiting:
        stuck[name] = "with the new annotations, the subject says something else again"
    # What is shown for these is how they fail as they stand.
    failing = [each for name in stuck for each in by_entry[name]]
    for name, result in runner.results(failing, subjects, "running again").items():
        why = f"cannot be blessed: {stuck[result.entry]}"
        findings = tuple(replace(each, help=why) for each in result.findings)
        proposals[name] = Proposal(replace(result, findings=findings))
    return proposals, edits


def _edits_of(
    project: Project, stores: Sequence[Store], proposals: dict[str, Proposal], source: SourceChanges
) -> tuple[Edit, ...] | None:
    """An entry's edits, or None if its `source` has changed further and it must run again."""
    own = [proposals[each.id] for each in stores if proposals[each.id].steps is not None]
    if source.files and not own:
        said = (f.message for each in stores for f in proposals[each.id].result.findings)
        raise ValueError(f"with its source changed to fit: {next(said, 'it cannot run')}")
    if not (source.files or any(p.answers or p.orphans or p.mended or p.differences for p in own)):
        return ()
    store = next(each for each in stores if each.id == own[0].result.id)
    entry = as_far_as_read(load(project, store.edited(source.files)))
    if entry is None:
        raise ValueError("it changed while it ran")
    if source.files:
        _require_same_input(as_far_as_read(load(project, store)), entry, source)
    changes = changes_for(entry, store.edited(source.files), own)
    if changes.source.files:
        source.take(changes.source)
        return None
    edits = edits_for(entry, store, Changes(changes.goldens, source), own)
    if problem := store.why_not(edits):
        raise ValueError(problem)
    return edits


def _require_same_input(old: Entry | None, new: Entry, source: SourceChanges) -> None:
    for file in source.files:
        name = file.removeprefix(new.package_folder)
        if old is None or input_in(old, name) != input_in(new, name):
            raise Declined(f"it would change more of {name} than its answers")
        if _other_statements(old) != _other_statements(new):
            raise Declined(f"the new answer would add a setting or a provenance line to {name}")


def _other_statements(entry: Entry) -> list[str]:
    return [statement.text for statement in statements_of(entry) if statement.role != "answer"]


def _first_runs(runner: Runner, found: Sequence[Found], subjects: Subjects) -> dict[str, Proposal]:
    project = runner.project

    def work(index: int, place: Workplace) -> Proposal:
        return propose_answers(project, subjects, found[index], place)

    proposals = {}
    arriving = runner.answers(work, deque(range(len(found))))
    with runner.progress.counting(len(found), "running"), closing(arriving):
        for index, proposal in arriving:
            proposals[found[index].id] = proposal or Proposal(failure(found[index], [WORKER_DIED]))
            runner.progress.advance()
    return proposals


def _as_unstable(finding: Finding) -> Finding:
    """Reword a finding of the second run, in which the entry had its new goldens."""
    if finding.variant:
        against = "this is against the goldens that a bless would write"
        return replace(finding, help=f"{against}; fix the subject, or edit them")
    if finding.code not in _VARYING:
        return finding
    message = "the output differs between two runs in different folders"
    return replace(finding, code="unstable-output", message=message, help="")


def digest_of(edits: EditsByEntry) -> str:
    """A short hash of the old and the new bytes of every file, and of each change's labels."""
    parts = [
        digest(name, edit.file, edit.old, edit.blob, edit.labels, edit.replaced)
        for name in edits
        for edit in edits[name]
    ]
    return digest(parts)[:16]
