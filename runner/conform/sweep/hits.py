"""What a batch has shown, counted by file and cause so that it stays small."""

from collections import Counter
from collections.abc import Iterable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from conform.common.pairing import placed
from conform.common.text import clip, count, visible
from conform.judge.causes.mismatches import MOST_CAUSES, shortened
from conform.judge.causes.sources import SourceLines
from conform.model.causes import Cause, Difference, Hits
from conform.model.diagnostics import Diagnostic
from conform.model.findings import Finding, Line
from conform.model.results import Result
from conform.model.tree import Tree
from conform.report.causes import hits_of
from conform.sweep.comparing import Part
from conform.sweep.projects import Target

_MOST_SHOWN = 8
"""A file's own diff has so many of its differences."""
_WHOLE_PROJECT = 1 << 40
"""As an example, any one file is smaller than a project."""
_NO_EXAMPLE = _WHOLE_PROJECT + 1
_ADVICE = "make it an entry with `conform sweep --reduce`, and fix the subject"
_FURTHER = Cause.of("other", f"further causes, after the first {MOST_CAUSES} in a batch")


class Swept(Struct, frozen=True):
    """What a worker sends back for some files of a project."""

    results: Sequence[Result] = ()
    swept: int = 0
    """How many of the files gave an answer, or a hit."""
    shared: Sequence[tuple[str, str]] = ()
    unstable: Sequence[tuple[str, str]] = ()
    findings: Sequence[Finding] = ()
    """Why it ended early."""
    mended: int = 0
    """On how many of the files only the base fails."""


class _FileHits(Struct):
    counts: Counter[str]
    lines: list[Line]
    findings: list[Finding]


class Tally:
    def __init__(self, target: Target, tree: Tree) -> None:
        self._target, self._tree, self.swept = target, tree, 0
        self.mended = 0
        self._files: dict[str | None, _FileHits] = {}
        self._examples: dict[str, tuple[str | None, Hits]] = {}
        self.unswept: list[str] = []
        """The files of sets that both sides fail on, and that were not split further."""
        self._shared: dict[str, str] = {}
        self._unstable: dict[str, str] = {}

    def _of(self, file: str | None) -> _FileHits:
        return self._files.setdefault(file, _FileHits(Counter(), [], []))

    def _size(self, file: str | None) -> int:
        return _WHOLE_PROJECT if file is None else self._tree.size(file)

    def list_shared(self, file: str | None, what: str) -> None:
        self._shared.setdefault(self._target.name_of(file), visible(clip(what, 400)))

    def list_unstable(self, file: str | None, what: str) -> None:
        self._unstable.setdefault(self._target.name_of(file), visible(what))

    def add_failure(self, file: str | None, findings: Sequence[Finding], remark: str) -> None:
        for finding in findings:
            hits = hits_of(Result("", "", findings=(finding,)))
            causes = tuple(replace(each, size=self._size(file)) for each in hits)
            self._of(file).findings.append(
                replace(finding, message=finding.message + remark, causes=causes, help=_ADVICE)
            )

    def add_mended(self, file: str | None, findings: Sequence[Finding], remark: str) -> None:
        """The base fails, and the subject does not."""
        for finding in findings:
            causes = []
            for hits in hits_of(Result("", "", findings=(finding,))):
                cause = Cause.of(
                    "other", f"only the base fails: {hits.cause.text}", ("base", hits.cause.id)
                )
                causes.append(replace(hits, cause=cause, size=self._size(file)))
            message = f"only the base {finding.message}{remark}"
            self._of(file).findings.append(
                replace(finding, code="sweep-hit", message=message, causes=tuple(causes))
            )

    def add_differences(self, part: Part, differences: Iterable[Difference]) -> None:
        own, size, source = self._of(part.file), self._size(part.file), SourceLines(self._tree)
        for difference in differences:
            if (cause := difference.cause) is None:
                continue
            if cause.id not in self._examples and len(self._examples) >= MOST_CAUSES:
                cause = _FURTHER
            old, new = shortened(difference)
            best = self._examples.get(cause.id)
            if best is None or size < best[1].size:
                place = placed(difference.new or difference.old or "")
                line = place.line if place and part.file else difference.line
                text = source.of(Diagnostic(path=part.file, line=place.line)) if place else None
                if part.target and part.target.is_file and part.target.path != part.file:
                    text = f"(in the written file {part.target.path})"
                example = Hits(cause, 0, old, new, size, line, clip(text or "", 300))
                self._examples[cause.id] = part.file, example
            if own.counts.total() < _MOST_SHOWN:
                own.lines += _as_lines(old, new) or [Line("note", cause.text)]
            own.counts[cause.id] += 1

    def result(self, findings: Sequence[Finding] = ()) -> Swept:
        results = []
        for file, own in self._files.items():
            if found := (*own.findings, *self._differences(file, own)):
                results.append(Result(self._target.name_of(file), "", findings=found))
        shared, unstable = list(self._shared.items()), list(self._unstable.items())
        if self.unswept:
            files = f"{count(len(self.unswept), 'file')}, such as {self.unswept[0]}"
            message = f"both sides fail so often that the search ended, with {files} not swept"
            advice = "narrow `match` to the files that the base can do"
            findings = [*findings, Finding("not-swept", message, help=advice)]
        return Swept(results, self.swept, shared, unstable, findings, self.mended)

    def _differences(self, file: str | None, own: _FileHits) -> list[Finding]:
        if not own.counts:
            return []
        causes = []
        for name, times in own.counts.items():
            best, example = self._examples[name]
            causes.append(
                replace(example, count=times)
                if best == file
                else Hits(example.cause, times, size=_NO_EXAMPLE)
            )
        more = own.counts.total() - _MOST_SHOWN
        detail = (*own.lines, *([Line("note", f"… and {more} more")] if more > 0 else []))
        message = f"{count(own.counts.total(), 'difference')} from the base"
        return [Finding("sweep-hit", message, detail=detail, causes=tuple(causes))]


def _as_lines(old: str | None, new: str | None) -> list[Line]:
    if old == new:
        return []
    was, now = ((text or "").splitlines()[:6] for text in (old, new))
    return [
        *(Line("old", clip(line, 400)) for line in was),
        *(Line("new", clip(line, 400)) for line in now),
    ]
