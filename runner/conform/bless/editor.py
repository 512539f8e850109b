"""In a worker: the answers that would make one result pass. Nothing is written here."""

from msgspec import Struct
from msgspec.structs import replace

from conform.bless.answers import new_answers, source_differences
from conform.corpus.answers import inline_goldens
from conform.corpus.goldens import orphans
from conform.corpus.loading import as_far_as_read, load
from conform.corpus.project import Project
from conform.corpus.records import read_record, to_mend
from conform.corpus.stores.store import Found, Store
from conform.corpus.validation import lacks_golden
from conform.corpus.variants import lacks_own_golden
from conform.engine.pool import Workplace
from conform.engine.request import VariantFilter
from conform.engine.skips import skipped_entry, skipped_for
from conform.engine.steps import Execution, Tolerated, run_steps
from conform.engine.variants.hostile import PLAIN
from conform.engine.variants.run import run_variant
from conform.engine.variants.runs import runs_of
from conform.engine.worker import failure
from conform.execute.sandbox import SandboxSettings
from conform.judge.compare import is_accounted_for
from conform.judge.refusal import refusal_at
from conform.model.checks import Answers, Dialect, Recording, dialects_of
from conform.model.entry import Entry, Rejection
from conform.model.findings import Fault, from_exception
from conform.model.goldens import STDERR, STDOUT, GoldenName, golden_name_of, in_config
from conform.model.layout import RECORD, REFUSES
from conform.model.mismatches import Blessable, SourceDiffers, WrongExit
from conform.model.plan import Plan
from conform.model.results import Result
from conform.model.schema.variants import Variant
from conform.model.step import Step
from conform.model.subject import Subjects
from conform.model.tree import Blob
from conform.subject.requirements import Lack

_MENDABLE = ("no-golden", "orphan-golden", "stale-record")
"""The only reasons for a rejection that a bless can remove."""


class Proposal(Struct, frozen=True):
    """What one result of an entry asks for."""

    result: Result
    """A pass here means only that nothing stands in the way of the changes."""
    answers: Answers = {}
    firsts: frozenset[str] = frozenset()
    """Those of them that are an entry's, a variant's or a tree's first golden."""
    needless: frozenset[str] = frozenset()
    """Those that are empty, where having no golden says the same."""
    orphans: tuple[str, ...] = ()
    mended: tuple[str, ...] = ()
    """The files whose record is to change, even if they do not."""
    steps: tuple[Step, ...] | None = None
    """None if it did not run, or cannot be blessed."""
    configs: tuple[str, ...] = ()
    """All that the entry runs in."""
    differences: tuple[SourceDiffers, ...] = ()
    """What it asks of the files in its package."""
    runs_again: bool = False
    """Whether an ordinary run has still to confirm it."""


def propose_answers(
    project: Project, subjects: Subjects, found: Found, place: Workplace
) -> Proposal:
    """Never raises."""
    try:
        loaded = load(project, found)
        entry = _if_mendable(loaded) if isinstance(loaded, Rejection) else loaded
        if entry is None or isinstance(found, Rejection):
            return Proposal(Result.of(loaded))
        if skipped := skipped_entry(entry, subjects, skips_fail=False):
            return Proposal(skipped)
        if entry.gap:
            return Proposal(Result.of(entry), runs_again=True)
        place.lock(entry.locks)
        is_stale = any(each.code == "stale-record" for each in Result.of(loaded).findings)
        return _Editor(project, subjects, found, place.settings).propose(entry, is_stale=is_stale)
    except Exception as error:
        return Proposal(failure(found, from_exception(error)))


def _if_mendable(rejection: Rejection) -> Entry | None:
    entry = rejection.draft
    only_mendable = all(finding.code in _MENDABLE for finding in rejection.findings)
    return entry if entry and entry.steps and not entry.gap and only_mendable else None


def _tolerated(entry: Entry, *, is_first: bool) -> Tolerated:
    """A wrong status ends the run, unless a bless may state another."""
    may_move = any(step.status_from == "file" or step.reads_diagnostics for step in entry.steps)
    return (Blessable, WrongExit) if may_move or is_first else (Blessable,)


def _in_package(entry: Entry) -> set[str]:
    """The goldens that stand in the source."""
    return {name.file() for name, golden in entry.goldens.items() if golden.written_in == "package"}


def _with_absences(answers: Answers, entry: Entry, variant: str) -> Answers:
    """A variant's new answers, with a mark for each file of the entry's tree that it lacks."""
    marks = Answers()
    for file, blob in answers.items():
        name = golden_name_of(file)
        if name.target.is_file and name in entry.goldens:
            if blob is None:
                marks[name.absence.file(variant)] = Blob(b"")
            elif name.absence in entry.overlays.get(variant, ()):
                marks[name.absence.file(variant)] = None
    return answers | marks


class _Skipped(Exception):
    """A script said that a program is missing."""


class _Editor:
    """Collects the new answers of one result: the entry's own first, then each variant's."""

    def __init__(
        self, project: Project, subjects: Subjects, store: Store, settings: SandboxSettings
    ) -> None:
        self._project, self._subjects, self._settings = project, subjects, settings
        self._store, self._files = store, store.files()
        self._answers = Answers()
        self._firsts: set[str] = set()
        self._needless: set[str] = set()
        self._differences: tuple[SourceDiffers, ...] = ()

    def propose(self, entry: Entry, *, is_stale: bool) -> Proposal:
        result, unread = Result.of(entry), tuple(orphan.file for orphan in orphans(entry))
        if lacks_golden(entry):
            result = replace(result, golden=None)
        self._store = self._store.edited(dict.fromkeys(unread))
        entry = self._edited(entry)
        try:
            self._bless_entry(entry)
            # The source changes first. Variants wait for the next round.
            if not self._differences and _in_package(entry).isdisjoint(self._answers):
                for variant in filter(self._can_bless, entry.variants):
                    self._bless_variant(self._edited(entry), variant)
        except _Skipped as skip:
            return Proposal(skipped_for(entry, Lack("missing", str(skip)), skips_fail=False))
        except Fault as error:
            return Proposal(result.failing(*error.findings))
        files = self._files.edited(inline_goldens(entry))
        mended = to_mend(files, read_record(files, RECORD)) if is_stale else ()
        reads_diagnostics = any(step.reads_diagnostics for step in entry.steps)
        return Proposal(
            result,
            self._answers,
            frozenset(self._firsts),
            frozenset(self._needless),
            unread,
            tuple(mended),
            entry.steps,
            entry.configs,
            self._differences,
            runs_again=bool(entry.variants or reads_diagnostics or lacks_golden(entry)),
        )

    def _edited(self, entry: Entry) -> Entry:
        """The entry as it would be with the changes so far."""
        stored = self._answers.keys() - _in_package(entry)
        answers = {in_config(file, entry.config): self._answers[file] for file in sorted(stored)}
        gone = {file: None for file, blob in self._answers.items() if blob is None}
        if not (store := self._store.edited(answers | gone)).pending:
            return entry
        loaded = load(self._project, store)
        if (edited := as_far_as_read(loaded)) is None:
            raise Fault(*Result.of(loaded).findings)
        return edited

    def _can_bless(self, variant: Variant) -> bool:
        """A `same` claim has no goldens of its own, so no bless can turn it green."""
        can_run = not variant.subject or self._subjects.named.get(variant.subject)
        return variant.has_own_goldens and bool(can_run)

    def _bless_entry(self, entry: Entry) -> None:
        plan, is_first = Plan(entry, self._subjects), lacks_golden(entry)
        execution = run_steps(plan, self._settings, _tolerated(entry, is_first=is_first))
        if execution.why_skipped:
            raise _Skipped(execution.why_skipped)
        if findings := execution.findings():
            raise Fault(*findings)
        self._differences = source_differences(execution)
        is_first = is_first and not self._source_will_answer(entry)
        listed = self._files.blob(entry.stored_name(REFUSES))
        answers = new_answers(
            execution, Recording(is_first, listed=listed.data if listed else None)
        )
        if silence := self._silence(entry, answers, is_first):
            self._differences, answers = (*self._differences, silence), {}
        self._take(answers, entry, is_first)
        if answers and not any(answers.values()) and lacks_golden(self._edited(entry)):
            # Its only golden was a tree, which is empty now.
            self._answers[GoldenName(golden_name_of(min(answers)).step, STDOUT).file()] = Blob(b"")
        self._needless = {file for file in answers if self._is_needless(entry, file, execution)}

    def _source_will_answer(self, entry: Entry) -> bool:
        return any(dialect.states_after(entry, self._differences) for dialect in dialects_of(entry))

    def _silence(self, entry: Entry, answers: Answers, is_first: bool) -> SourceDiffers | None:
        """A request for the source to say that nothing is printed, if no other answer is left."""
        if any(blob and blob.data for blob in answers.values()) or self._source_will_answer(entry):
            return None
        goldens = {name: old for name, old in entry.goldens.items() if name.file() not in answers}
        checks = tuple(check for check in entry.checks if not isinstance(check, Dialect))
        if not lacks_golden(replace(entry, checks=checks, goldens=goldens)):
            return None
        has_room = is_first and all(map(self._store.can_hold, answers))
        requests = (dialect.silence(entry, has_room=has_room) for dialect in dialects_of(entry))
        return next(filter(None, requests), None)

    def _is_needless(self, entry: Entry, file: str, execution: Execution) -> bool:
        """Whether a stream must be empty anyway, and the entry has an answer without its golden."""
        name, blob = golden_name_of(file), self._answers[file]
        if not (name.target.is_stream and blob and not blob.data and name in entry.goldens):
            return False
        if entry.goldens[name].written_in != "file":
            return False
        result = next(each for each in execution.steps if each.step.name == name.step)
        is_refusal = refusal_at(entry, result.step, result.seen)
        if is_refusal or is_accounted_for(name.target, result.step):
            return False
        edited = self._edited(entry)
        # If all of an entry's goldens are empty, the one for stdout stays.
        left = {}
        for other, golden in edited.goldens.items():
            if other != name and (
                golden.content.size or (name.target, other.target) == (STDERR, STDOUT)
            ):
                left[other] = golden
        return not lacks_golden(replace(edited, goldens=left))

    def _bless_variant(self, entry: Entry, variant: Variant) -> None:
        """Record from the most distinctive value, since each place of it becomes `[VALUE]`."""
        runs = runs_of(variant, entry, VariantFilter())
        run = max(runs, key=lambda each: (each.value == PLAIN, len(each.value or "")))
        is_first = lacks_own_golden(entry, variant)
        with run_variant(entry, run, self._subjects, self._settings, recording=True) as ran:
            if ran.findings or ran.execution is None:
                raise Fault(*ran.findings)
            try:
                answers = new_answers(ran.execution, Recording(is_first, variant.name, run.value))
            except Fault as error:
                raise Fault(*map(run.label, error.findings)) from None
        self._take(_with_absences(answers, entry, str(variant.name)), entry, is_first)

    def _take(self, answers: Answers, entry: Entry, is_first: bool) -> None:
        self._answers |= answers
        steps = {str(step.name): step for step in entry.steps}
        files = [name for name in entry.goldens if name.target.is_file]
        trees = {(name.step, steps[name.step].tree_of(name.target.path)) for name in files}
        for file, name in ((file, golden_name_of(file)) for file in answers):
            tree = name.target.is_file and steps[name.step].tree_of(name.target.path)
            if is_first or (tree and (name.step, tree) not in trees):
                self._firsts.add(file)
