"""Running a draft that is only in memory, and keeping what would show how to mend it."""

import posixpath
import re
from collections import deque
from collections.abc import Collection, Sequence
from contextlib import closing
from enum import IntEnum
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from conform.common.content import Content
from conform.common.paths_in_text import with_aliases
from conform.common.text import decode, plain
from conform.corpus.cases.finding import found_in
from conform.corpus.cases.suite import Suite
from conform.corpus.configs import in_configs
from conform.corpus.loading import load
from conform.corpus.project import Project
from conform.corpus.stores.case import CaseStore
from conform.engine.configs import Applicability
from conform.engine.engine import Engine
from conform.engine.pool import Workplace
from conform.engine.runner import Runner
from conform.engine.steps import Execution, run_steps
from conform.model.checks import statements_of
from conform.model.entry import Entry
from conform.model.findings import Fault
from conform.model.mismatches import Mismatch, OutputDiffers, UnexpectedFiles, WrongExit
from conform.model.plan import Plan
from conform.model.schema.values import InnerPaths, Names
from conform.model.subject import Subjects
from conform.scaffold.adopt.draft import Draft
from conform.scaffold.adopt.survey import Survey
from conform.scaffold.adopt.writing import group_text

_MOST_KEPT = 1 << 14
_Opened = tuple[Project, Suite, dict[str, CaseStore]]


class Rank(IntEnum):
    WRONG = 0
    NEAR = 1
    """Its answer was printed, but elsewhere, in another spelling, or beside other output."""
    OTHER_STATUS = 2
    PASSED = 3


class Trial(Struct, frozen=True):
    """How one case fared."""

    path: str
    """The absolute path of its file or folder."""
    rank: Rank = Rank.WRONG
    flaws: int = 0
    """If it is near, in how many ways it is still off."""
    has_answer: bool = False
    """Whether it states more than that nothing is printed."""
    states_status: bool = False
    codes: frozenset[str] = frozenset()
    step: str = ""
    """The last step that ran. The fields below are about it."""
    status: int | None = None
    arguments: tuple[str, ...] = ()
    stdout: str = ""
    stderr: str = ""
    expected: str | None = None
    """The first golden that it did not give."""
    written: tuple[str, ...] = ()
    """The files of the package that it made or changed."""


class Tried(NamedTuple):
    suite: Suite
    trials: dict[str, Trial]
    """A case has the same key in every draft."""

    @property
    def failing(self) -> list[Trial]:
        return [trial for trial in self.trials.values() if trial.rank < Rank.PASSED]


class Trials:
    """Tries drafts for one group file."""

    def __init__(
        self, engine: Engine, survey: Survey, subjects: Subjects, path: str, former: Collection[str]
    ) -> None:
        """`former` has the group files of an earlier `adopt`, which must not be inherited from."""
        self._engine, self._survey, self._path, self._former = engine, survey, path, former
        if survey.needs_name:
            main = subjects.main
            spec = replace(main.spec, names=Names([*main.spec.names, survey.needs_name]))
            subjects = replace(subjects, main=replace(main, spec=spec))
        self._subjects = subjects
        self._last: tuple[str, _Opened] | None = None

    def _opened(self, draft: Draft) -> _Opened:
        """A draft is asked about several times in a row, so the last one is kept."""
        text = group_text(self._survey, draft)
        if self._last is None or self._last[0] != text:
            self._last = text, self._open(text)
        return self._last[1]

    def _open(self, text: str) -> _Opened:
        project, group = self._engine.project.reread(), posixpath.dirname(self._path)
        project.drafts.update(dict.fromkeys(self._former, ""))
        project.drafts[self._path] = text
        if (suite := project.suite(group)) is None:
            raise Fault(*project.settings(group).faults)
        # The subjects are built already, and only this project knows the draft's configurations.
        applicability = Applicability(project, build=lambda: None)
        found = applicability.applying(in_configs(project, found_in(suite)))
        stores = (store for store in found if isinstance(store, CaseStore))
        keys = {f"{suite.top}/{s.name}/{s.section}@{s.config}": s for s in stores}
        return project, suite, keys

    def suite(self, draft: Draft) -> Suite:
        return self._opened(draft)[1]

    def keys(self, draft: Draft) -> list[str]:
        return list(self._opened(draft)[2])

    def of(self, draft: Draft, keys: Collection[str]) -> Tried:
        project, suite, stores = self._opened(draft)

        def work(key: str, place: Workplace) -> Trial:
            return _try(project, stores[key], self._subjects, place)

        wanted, trials = [key for key in keys if key in stores], {}
        progress = self._engine.progress
        arriving = Runner(project, self._engine.request, progress).answers(work, deque(wanted))
        with progress.counting(len(wanted), "trying"), closing(arriving):
            for key, trial in arriving:
                trials[key] = trial or _untried(stores[key])
                progress.advance()
        return Tried(suite, {key: trials[key] for key in wanted})


def _untried(store: CaseStore) -> Trial:
    return Trial(f"{store.suite.top}/{store.name}")


def _try(project: Project, store: CaseStore, subjects: Subjects, place: Workplace) -> Trial:
    entry = load(project, store)
    if not isinstance(entry, Entry):
        return replace(_untried(store), codes=frozenset(each.code for each in entry.findings))
    has_answer = any(golden.content.size for golden in entry.goldens.values())
    has_answer |= any(statement.role == "answer" for statement in statements_of(entry))
    states_status = any(step.status_from != "step" for step in entry.steps)
    trial = replace(_untried(store), has_answer=has_answer, states_status=states_status)
    if not entry.steps or not all(map(subjects.named.get, entry.step_subjects)):
        return trial
    # With nothing allowed to change, the step's observation lists all that did.
    entry = entry.with_step(replace(entry.steps[0], writes=InnerPaths()))
    place.lock(entry.locks)
    execution = run_steps(Plan(entry, subjects), place.settings, (UnexpectedFiles,))
    last = execution.steps[-1]
    differing = (wrong for wrong in last.mismatches if isinstance(wrong, OutputDiffers))
    expected = next((wrong.expected for wrong in differing if wrong.golden), None)

    def text(content: Content) -> str:
        return decode(with_aliases(content.head(_MOST_KEPT), last.seen.aliases))

    return replace(
        trial,
        rank=_rank(execution),
        flaws=sum(map(_flaws, last.mismatches)),
        codes=frozenset(finding.code for finding in execution.findings()),
        step=str(last.step.name),
        status=last.seen.status,
        arguments=tuple(last.step.args or ()),
        stdout=text(last.seen.stdout),
        stderr=text(last.seen.stderr),
        expected=None if expected is None else decode(expected[:_MOST_KEPT]),
        written=tuple(file.path for file in last.seen.unexpected if file.event != "removed"),
    )


def _rank(execution: Execution) -> Rank:
    if not execution.findings():
        return Rank.PASSED
    last = execution.steps[-1]
    wrong = [mismatch for mismatch in last.mismatches if not isinstance(mismatch, UnexpectedFiles)]
    if not wrong or len(execution.steps) < len(execution.plan.entry.steps):
        return Rank.WRONG
    if all(isinstance(mismatch, WrongExit) for mismatch in wrong):
        return Rank.OTHER_STATUS
    streams = [last.seen.stdout.head(_MOST_KEPT), last.seen.stderr.head(_MOST_KEPT)]
    others = [other.actual or b"" for other in wrong if isinstance(other, OutputDiffers)]
    is_near = all(_is_near(mismatch, [*streams, *others]) for mismatch in wrong)
    return Rank.NEAR if is_near else Rank.WRONG


def _is_near(mismatch: Mismatch, outputs: Sequence[bytes]) -> bool:
    if not isinstance(mismatch, OutputDiffers):
        return isinstance(mismatch, WrongExit)
    if mismatch.golden is None or mismatch.actual is None:
        return mismatch.golden is None
    return any(_gist(output) == _gist(mismatch.expected) for output in outputs)


def _gist(text: bytes) -> list[str]:
    """Its words, less their colours and the folders of the paths among them."""
    return [re.split(r"[/}]", word)[-1] or word for word in plain(text[:_MOST_KEPT]).split()]


def _flaws(mismatch: Mismatch) -> int:
    if not isinstance(mismatch, OutputDiffers):
        return 0
    expected, actual = mismatch.expected, mismatch.actual or b""
    if mismatch.golden is None:
        return 1
    differences = (
        _gist(actual) != _gist(expected),
        plain(actual).split() != plain(expected).split(),
        (b"\x1b" in actual) != (b"\x1b" in expected),
    )
    return 1 + sum(differences)
