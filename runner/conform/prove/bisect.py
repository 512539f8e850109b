"""`conform bisect`: the first commit at which an entry's verdict changes.

`bisect` finds a commit at which the entry gains a cause that only NEW has or, with none, loses
those that only OLD has. It ignores a `[gap]`, follows a merged branch, and runs both sides of the
change twice more. If commits that do not build, or another failure, leave several candidates, it
exits 3. The answer is `details.commit`.

`debug` stops at the failing step, or else the last that runs the subject, and judges nothing.
`--with` wraps the step's own program, which for a script is the shell.
"""

from collections.abc import Callable, Sequence
from itertools import groupby

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from conform.common.text import some
from conform.corpus.loading import load
from conform.engine.engine import Engine
from conform.model.causes import BREAKDOWNS
from conform.model.entry import Rejection
from conform.model.findings import Fault, fault, notes
from conform.prove.checkouts import own_source
from conform.prove.evidence import COMES_AND_GOES, REPEATS
from conform.prove.prover import Prover
from conform.prove.revisions import CommitResult, result_at
from conform.subject.git import history
from conform.subject.git.revisions import commit_of, repository_of


class Bisected(Struct, frozen=True):
    """The `details` of the JSON report."""

    commit: str
    subject: str
    before: str
    after: str


def bisect(
    engine: Engine, old: str, new: str, tried: Callable[[CommitResult, str], None]
) -> Bisected:
    """`tried` is told of each commit, with its subject."""
    top = repository_of(own_source(engine.project))
    line = history.line_between(top, commit_of(top, old), commit_of(top, new))
    found = engine.select_one()
    for loaded in (load(engine.project, each) for each in found):
        if isinstance(loaded, Rejection):
            raise Fault(*loaded.findings)
    with Prover(engine, found, ignores_gaps=True) as prover:
        search = _Search(prover, [each.id for each in found], top, tried)
        before, after = search.first_change(line)
    for near, end, name, side in (
        (before, line[0], old, "an earlier"),
        (after, line[-1], new, "a later"),
    ):
        if near.codes and near.causes.keys() != search.at(end).causes.keys():
            causes = some(near.causes.values(), 2)
            engine.note(
                f"at {near.commit[:12]} it fails otherwise than at {name} ({causes}), "
                f"so {side} commit changes it too"
            )
    bisected = Bisected(
        after.commit, history.subject_of(top, after.commit), str(before), str(after)
    )
    engine.report.details |= msgspec.structs.asdict(bisected)
    return bisected


class _Search:
    def __init__(
        self, prover: Prover, ids: list[str], top: str, tried: Callable[[CommitResult, str], None]
    ) -> None:
        self._prover, self._ids, self._top, self._tried = prover, ids, top, tried
        self._shown: dict[str, CommitResult] = {}
        self._verdicts: dict[str, str] = {}
        prover.engine.report.details |= {"commit": None, "tried": self._verdicts}

    def at(self, commit: str) -> CommitResult:
        if commit not in self._shown:
            shown = self._shown[commit] = result_at(self._prover, self._ids, commit)
            self._verdicts[commit] = str(shown)
            self._tried(shown, history.subject_of(self._top, commit))
        return self._shown[commit]

    def first_change(self, line: Sequence[str]) -> tuple[CommitResult, CommitResult]:
        for end in (line[0], line[-1]):
            if doubt := self.at(end).doubt:
                raise Fault(replace(doubt, help="choose an end that works apart from the bug"))
        self._old, self._new = self.at(line[0]), self.at(line[-1])
        self._gained = self._new.causes.keys() - self._old.causes.keys()
        if self._is_as_old(self._new):
            raise fault("ends-agree", f"it {self._old} at both {line[0][:12]} and {line[-1][:12]}")
        before, *unsure, after = self._through_merges(self._narrowed(line))
        if unsure:
            self._prover.engine.report.details["candidates"] = [*unsure, after]
            lines = (f"{c[:12]} {history.subject_of(self._top, c)}" for c in (*unsure, after))
            message = (
                f"it changes at one of {len(unsure) + 1} commits; all but the last are no evidence"
            )
            raise fault("no-evidence", message, detail=notes(*lines), help="read those commits")
        for commit in (before, after):
            self._confirm(self.at(commit))
        self._require_clear_view(self.at(before), self.at(after))
        return self.at(before), self.at(after)

    def _is_as_old(self, shown: CommitResult) -> bool:
        """A commit where the entry fails for another reason has neither end's failure."""
        if self._gained:
            return self._gained.isdisjoint(shown.causes)
        lost = self._old.causes.keys() - self._new.causes.keys()
        return not (lost and lost.isdisjoint(shown.causes))

    def _require_clear_view(self, before: CommitResult, after: CommitResult) -> None:
        """Another failure may keep the step with the sought one from running, or from ending."""
        having, lacking, end = (
            (after, before, self._old) if self._gained else (before, after, self._new)
        )
        if not lacking.codes or not end.causes.keys().isdisjoint(lacking.causes):
            return
        if (
            set(lacking.codes).isdisjoint(BREAKDOWNS)
            and having.failing_steps & lacking.failing_steps
        ):
            return
        message = (
            f"it changes at {after.commit[:12]}, but at {lacking.commit[:12]} another failure "
            f"may hide this one: {some(lacking.causes.values(), 2)}"
        )
        span = (self._old, before) if self._gained else (after, self._new)
        advice = f"find that one with the range {span[0].commit[:12]}..{span[1].commit[:12]}"
        raise fault("no-evidence", message, help=advice)

    def _narrowed(self, line: Sequence[str]) -> Sequence[str]:
        """The last commit that is as the old end, the first that is not, and any between."""
        while stretches := self._untried_stretches(line):
            longest = max(stretches, key=len)
            shown = self.at(line[middle := longest[len(longest) // 2]])
            if not shown.doubt:
                line = line[middle:] if self._is_as_old(shown) else line[: middle + 1]
        return line

    def _untried_stretches(self, line: Sequence[str]) -> list[list[int]]:
        """The places between the ends, in runs that the broken commits divide."""
        broken = {commit for commit, shown in self._shown.items() if shown.doubt}
        runs = groupby(range(1, len(line) - 1), lambda place: line[place] in broken)
        return [list(places) for is_broken, places in runs if not is_broken]

    def _through_merges(self, line: Sequence[str]) -> Sequence[str]:
        """If a merge changes the verdict, the commit that did so may be on the merged branch."""
        *_, parent, merge = line
        for side in (each for each in history.parents_of(self._top, merge) if each != parent):
            fork = history.merge_base(self._top, parent, side)
            if not fork or fork == side:
                continue
            if not self.at(side).doubt and self._is_as_old(self.at(side)):
                continue
            branch = [*history.line_between(self._top, fork, side), merge]
            if self.at(fork).doubt:
                branch.insert(0, line[0])
            elif not self._is_as_old(self.at(fork)):
                # The branch only lacks what came to the main line after it left.
                continue
            inner = self._narrowed(branch)
            return inner if inner[-1] == merge else self._through_merges(inner)
        return line

    def _confirm(self, shown: CommitResult) -> None:
        for _ in range(REPEATS):
            again = result_at(self._prover, self._ids, shown.commit)
            if again.doubt or self._is_as_old(again) != self._is_as_old(shown):
                message = f"at {shown.commit[:12]} it {shown}, and then it {again}"
                raise fault("no-evidence", message, help=COMES_AND_GOES)
