"""Sweeping one batch of files: splitting it where a side fails, and comparing the rest."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from conform.common.text import clip, count, decode, some
from conform.corpus.project import Project
from conform.corpus.sweeps import takes_files
from conform.execute.sandbox import SandboxSettings
from conform.judge.causes.wording import order_key
from conform.model.causes import Difference
from conform.model.findings import Finding
from conform.model.subject import Subjects
from conform.model.sweeps import BASE_TOO
from conform.report.excerpts import lines_of
from conform.sweep.comparing import Part, Values, differences_in, differing_parts, is_of_numbers
from conform.sweep.hits import Tally
from conform.sweep.lone_lines import lasting_differences
from conform.sweep.sides import Outcome, entry_for, run_side
from conform.sweep.workspace import Workspace

_MOST_HANGS, _MOST_ALIKE = 4, 16
"""Splitting ends after so many files that hang, or so many that fail with none that passes."""
_STEADY_RUNS, _MOST_RUNS = 4, 10
"""What may repeat by chance runs so often, or more if anything else has varied."""
_BREAKDOWNS = {"crashed", "timed-out", "too-much-output"}
Files = Sequence[str]


class Sides(NamedTuple):
    here: Subjects
    base: Subjects | None


class Both(NamedTuple):
    here: Outcome
    base: Outcome | None

    @property
    def outcomes(self) -> list[Outcome]:
        return [side for side in self if side]

    @property
    def has_failed(self) -> bool:
        return any(side.findings for side in self.outcomes)


class Batch:
    """Both sides always get the same files, since a batch can change an answer."""

    def __init__(
        self,
        project: Project,
        sweep: str,
        sides: Sides,
        workspace: Workspace,
        settings: SandboxSettings,
        tally: Tally,
    ) -> None:
        self._project, self._sweep, self._sides = project, sweep, sides
        self._workspace, self._settings, self._tally = workspace, settings, tally
        self._can_split = takes_files(project.sweep_steps[sweep])
        self._hangs = self._failures = self._passes = 0
        self._whole: Files = ()
        self._given_up: set[tuple[str, ...]] = set()

    def run(self, files: Files) -> Both:
        entry = entry_for(self._project, self._sweep, self._workspace.tree, files)
        here, base, place = *self._sides, (self._workspace, self._settings)
        ours = run_side(entry, here, "the subject", *place)
        return Both(ours, run_side(entry, base, "the base", *place) if base else None)

    def sweep(self, files: Files) -> None:
        both = self.run(files)
        if not both.has_failed:
            self._compare(files, both)
            return
        self._whole = files
        at_fault = list(self._at_fault(files, both))
        for some_files, failed in at_fault:
            self._judge_failure(some_files, failed)
        left_out = {name for some_files, _ in at_fault for name in some_files}
        if not at_fault:
            # It was only too large for one start.
            for half in _halves(files):
                self.sweep(half)
        elif rest := [name for name in files if name not in left_out]:
            self.sweep(rest)

    def note_once(self, files: Files) -> Both:
        """Take what one run shows for a hit, with no split and no second run."""
        both = self.run(files)
        if both.has_failed:
            self._note_failure(files, both)
        elif both.base:
            self._note(both, self._parts(both))
        return both

    def _at_fault(self, files: Files, both: Both) -> Iterator[tuple[Files, Both]]:
        """The smallest sets that fail. One whose halves both pass will not split."""
        if len(files) > 1 and self._can_split and self._is_hopeless():
            self._given_up.add(tuple(files))
        if len(files) == 1 or not self._can_split or tuple(files) in self._given_up:
            self._failures += 1
            self._hangs += any("timed-out" in side.codes for side in both.outcomes)
            yield files, both
            return
        passing = []
        for half in _halves(files):
            if (ran := self.run(half)).has_failed:
                yield from self._at_fault(half, ran)
            else:
                self._passes += 1
                passing.append((half, ran))
        if len(passing) == 2 and not _was_too_large(both, [ran for _, ran in passing]):
            yield files, both
            for half, ran in passing:
                self._compare(half, ran, counts=False)

    def _is_hopeless(self) -> bool:
        """Whether splitting would take too long, or every file is likely to fail."""
        if self._failures == _MOST_ALIKE and not self._passes:
            spread = self._whole[:: len(self._whole) // _MOST_ALIKE + 1]
            self._passes += any(not self.run([name]).has_failed for name in spread[::-1])
            self._failures += 1
        return self._hangs >= _MOST_HANGS or (self._failures >= _MOST_ALIKE and not self._passes)

    def _judge_failure(self, files: Files, both: Both) -> None:
        """A crash is a hit even if it does not come again."""
        has_crashed = any("crashed" in side.codes for side in both.outcomes)
        if not (has_crashed or _is_shared(both)):
            again = self.run(files)
            if [side.causes for side in both.outcomes] != [side.causes for side in again.outcomes]:
                codes = some(sorted({code for side in both.outcomes for code in side.codes}))
                self._tally.list_unstable(_only(files), f"{codes}, but not each time")
                if not again.has_failed:
                    self._compare(files, again)
                return
        self._note_failure(files, both)
        if _is_shared(both) and _BREAKDOWNS.isdisjoint(both.here.codes):
            self._compare(files, both, counts=False)

    def _note_failure(self, files: Files, both: Both) -> None:
        here, base = both
        among = "" if _only(files) else f", for these {count(len(files), 'file')}: {some(files, 5)}"
        if _is_shared(both):
            self._tally.list_shared(_only(files), _in_short(here.findings[0]) + among)
            if tuple(files) in self._given_up:
                self._tally.unswept += files
            return
        self._tally.swept += len(files)
        if here.findings:
            theirs = BASE_TOO + base.findings[0].message if base and base.findings else ""
            self._tally.add_failure(_only(files), here.findings, among + theirs)
        elif base:
            self._tally.mended += len(files)
            self._tally.add_mended(_only(files), base.findings, among)

    def _compare(self, files: Files, both: Both, *, counts: bool = True) -> None:
        self._tally.swept += len(files) if counts else 0
        if both.base is None or not (parts := self._parts(both)):
            return
        suspects = sorted({part.file for part in parts if part.file})
        # Where few files differ, running those twice is quicker than running all once more.
        if self._can_split and 0 < len(suspects) * 6 <= len(files):
            few = self.run(suspects)
            repeated = self._repeated(suspects, few, self._parts(few)) if not few.has_failed else {}
            if _covers(repeated, _differences(both, parts)):
                self._note(both, parts)
                return
        found = self._repeated(files, both, parts, is_listing=True)
        for part, differences in found.items():
            self._tally.add_differences(part, differences)

    def _parts(self, both: Both) -> dict[Part, Values]:
        return differing_parts(both.base, both.here, self._workspace.tree) if both.base else {}

    def _note(self, both: Both, parts: Mapping[Part, Values]) -> None:
        for part, values in parts.items():
            self._tally.add_differences(part, differences_in(part, values, both.here.entry))

    def _repeated(
        self, files: Files, both: Both, parts: Mapping[Part, Values], *, is_listing: bool = False
    ) -> dict[Part, list[Difference]]:
        """The differences that come again. A time may do that by chance, so gets further runs."""
        found = _differences(both, parts)
        is_steady, runs = True, {part: [values] for part, values in parts.items()}
        for number in range(1, _MOST_RUNS + 1):
            again = self.run(files)
            if again.has_failed and is_listing and not both.has_failed:
                self._note_rare_failure(files, again)
            others = self._parts(again)
            for part in [part for part in found if others.get(part) != parts[part]]:
                kept = _in_both(found[part], _differences_at(part, again, others))
                kept = _without_shuffling(kept, parts[part], others.get(part))
                if is_listing and len(kept) < len(found[part]):
                    self._tally.list_unstable(part.file, _how_it_varies(part, found[part], kept))
                runs[part].append(others.get(part, (b"", b"")))
                if not kept:
                    kept = lasting_differences(part, runs[part], both.here.entry)
                found[part], is_steady = kept, False
            if not _may_be_chance(found) or (is_steady and number == _STEADY_RUNS):
                break
        return {part: own for part, own in found.items() if own}

    def _note_rare_failure(self, files: Files, both: Both) -> None:
        if "crashed" in both.here.codes:
            self._tally.add_failure(_only(files), both.here.findings, ", but not each time")


def _halves(files: Files) -> tuple[Files, Files]:
    return files[: len(files) // 2], files[len(files) // 2 :]


def _in_short(finding: Finding) -> str:
    """With the line that tells most, which is not in its message."""
    if finding.code == "crashed" and finding.causes:
        return f"crashed: {finding.causes[0].cause.text}"
    said = [line.text.strip() for line in lines_of(finding.detail) if line.kind == "same"]
    if finding.code == "wrong-exit" and any(said):
        return f"{finding.message}: {next(filter(None, reversed(said)))}"
    return finding.message


def _only(files: Files) -> str | None:
    return files[0] if len(files) == 1 else None


def _named(part: Part) -> str:
    what = "the status" if part.target is None else part.target.path or part.target.kind
    return f"{what} of step {part.step}"


def _how_it_varies(part: Part, found: Sequence[Difference], kept: Sequence[Difference]) -> str:
    """With a line that did not come again."""
    lasting = set(kept)
    line = next((each.new or each.old for each in found if each not in lasting), None)
    example = f", as in `{clip(line.strip(), 160)}`" if line else ""
    return f"{_named(part)} is not the same each time{example}"


def _is_shared(both: Both) -> bool:
    here, base = both
    if base is None:
        return False
    crash_alike = bool(here.crash_messages) and base.crash_messages == here.crash_messages
    return crash_alike or base.causes == here.causes


def _was_too_large(whole: Both, halves: Sequence[Both]) -> bool:
    """Whether it only passed a limit, which its halves come near between them."""
    codes = {code for side in whole.outcomes for code in side.codes}
    steps, sides = whole.here.entry.steps, [side for half in halves for side in half.outcomes]
    if codes == {"timed-out"}:
        return sum(side.seconds for side in sides) * 2 > min(step.timeout for step in steps)
    if codes == {"too-much-output"}:
        return sum(side.printed for side in sides) * 2 > min(step.max_output for step in steps)
    return False


def _differences(both: Both, parts: Mapping[Part, Values]) -> dict[Part, list[Difference]]:
    return {part: _differences_at(part, both, parts) for part in parts}


def _differences_at(part: Part, both: Both, parts: Mapping[Part, Values]) -> list[Difference]:
    return list(differences_in(part, parts[part], both.here.entry)) if part in parts else []


def _covers(
    few: Mapping[Part, Sequence[Difference]], whole: Mapping[Part, Sequence[Difference]]
) -> bool:
    """Whether some files by themselves have shown each cause, and each a difference."""
    causes = [
        {each.cause.id for own in found.values() for each in own if each.cause}
        for found in (few, whole)
    ]
    files = {part.file for part in whole} - {None}
    return causes[1] <= causes[0] and files <= {part.file for part in few}


def _in_both(first: Sequence[Difference], second: Sequence[Difference]) -> list[Difference]:
    """A line may have one change that repeats, beside a number that does not."""

    def key(difference: Difference) -> object:
        cause, is_changed = difference.cause, difference.old and difference.new
        return cause.id if cause and is_changed and cause.kind != "count" else difference

    left, kept = Counter(map(key, second)), []
    for difference in first:
        left[key(difference)] -= 1
        if left[key(difference)] >= 0:
            kept.append(difference)
    return kept


def _without_shuffling(
    differences: list[Difference], first: Values, second: Values | None
) -> list[Difference]:
    if second and _is_shuffled(first, second):
        return [each for each in differences if not _is_move(each)]
    return differences


def _is_shuffled(first: Values, second: Values) -> bool:
    """Whether one side gave the same lines in two orders."""
    return any(
        order_key(decode(one or b"").split("\n"), decode(other or b"").split("\n"))
        for one, other in zip(first, second, strict=True)
    )


def _is_move(difference: Difference) -> bool:
    return difference.old is not None and difference.old == difference.new


def _may_be_chance(found: Mapping[Part, Sequence[Difference]]) -> bool:
    """A time, or an order of two things, has few values to take. A count follows from the rest."""
    differences = [each for own in found.values() for each in own]
    others = [each for each in differences if each.cause and each.cause.kind != "count"]
    for each in others:
        is_plain = each.cause is not None and each.cause.kind == "lines"
        is_reordered = sorted(each.old or "") == sorted(each.new or "") and each.old is not None
        if is_reordered or (is_plain and is_of_numbers(each)):
            return True
    return bool(differences) and not others
