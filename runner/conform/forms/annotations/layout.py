"""Where new annotations go in a file, and how all of them keep pointing at their lines."""

from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

from conform.common.environment import expand
from conform.common.lines import Lines
from conform.forms.annotations.annotation import Annotation, Span, without
from conform.forms.annotations.syntax import Syntax, header_lines, indent_of
from conform.model.checks import Declined


class NewDiagnostic(NamedTuple):
    line: int
    """The line that it is about."""
    text: str
    comment: str | None
    """What starts a comment, if it is in the built-in syntax."""

    @property
    def can_stand_below(self) -> bool:
        return bool(self.comment) or "{up}" in self.text or "{line}" in self.text

    def spelt(self, at: int, target: int) -> str:
        """Its text on one line of the new file, pointing at another."""
        marks = "^" * (at - target) + "v" * (target - at)
        if self.comment:
            start = f"{self.comment.strip()}~"
            return start + marks + self.text.removeprefix(start)
        return expand(self.text, {"up": marks, "line": str(target)})


class Layout:
    """Edits name lines by their old numbers."""

    def __init__(self, name: str, data: bytes, annotations: Sequence[Annotation]) -> None:
        self._name, self._data, self.lines = name, data, Lines(data).texts
        self._kept = {annotation.key: annotation for annotation in annotations}
        self._open_ends: set[int] = set()
        self._is_indented = True
        self._splices: dict[int, dict[Span, str | None]] = {}
        """For each line, the new text of some columns. None removes an annotation."""
        self._thinned: set[int] = set()
        """The lines that have lost an annotation."""
        self._new: list[NewDiagnostic] = []
        self._trailing: dict[int, list[NewDiagnostic]] = {}
        self._below: dict[int, list[NewDiagnostic | str]] = {}

    def splice(self, annotation: Annotation, group: str, text: str) -> None:
        self._splices.setdefault(annotation.at, {})[annotation.spans[group]] = text

    def remove(self, annotation: Annotation) -> None:
        del self._kept[annotation.key]
        self._thinned.add(annotation.at)
        self._splices.setdefault(annotation.at, {})[annotation.spans[""]] = None

    def add(self, new: NewDiagnostic) -> None:
        self._new.append(new)

    def add_after(self, number: int, text: str) -> None:
        self._below.setdefault(number, []).append(text)

    def edited(self, sample: str) -> bytes:
        """`sample` is a harmless annotation in the file's syntax."""
        syntax = Syntax(self._name, sample)
        if self._new or self._below:
            self._place(syntax)
        data = self._rendered()
        if not syntax.is_same_program(self.lines, Lines(data).texts):
            raise Declined("a comment would change the program; annotate it by hand")
        return data

    def _place(self, syntax: Syntax) -> None:
        open_ends = self._open_ends = syntax.open_ends(self._spliced_lines())
        self._is_indented = syntax.takes_trailing
        annotated = {annotation.at for annotation in self._kept.values()}
        for number in sorted(open_ends & self._below.keys() - annotated):
            raise Declined(f"line {number} ends inside a string or goes on; annotate it by hand")
        first = header_lines(self.lines)
        gaps = [number for number in range(first, len(self.lines) + 1) if number not in open_ends]
        for new in self._new:
            # The last line of a string may have to stand alone, as that of a here-document must.
            is_whole = open_ends.isdisjoint((new.line - 1, new.line))
            is_free = new.comment or not new.can_stand_below or new.line not in annotated
            if (
                is_whole
                and is_free
                and syntax.takes_trailing
                and first < new.line <= len(self.lines)
            ):
                self._trailing.setdefault(new.line, []).append(new)
                annotated.add(new.line)
            else:
                self._below.setdefault(self._gap_for(new, gaps), []).append(new)

    def _gap_for(self, new: NewDiagnostic, gaps: Sequence[int]) -> int:
        """The line after which an annotation can stand on a line of its own."""
        index = bisect_left(gaps, new.line)
        if new.comment and index and gaps[index : index + 1] != [new.line]:
            return gaps[index - 1]
        if new.can_stand_below and index < len(gaps):
            return gaps[index]
        if new.line > len(self.lines):
            raise Declined("a diagnostic is past the last line; annotate it by hand")
        raise Declined(
            f"a comment on line {new.line} could change the program; annotate it by hand"
        )

    def _spliced_lines(self) -> list[str]:
        lines = list(self.lines)
        for number, splices in self._splices.items():
            line = lines[number - 1]
            for (start, end), text in sorted(splices.items(), reverse=True):
                line = (
                    without(line, start, end) if text is None else line[:start] + text + line[end:]
                )
            lines[number - 1] = line
        return lines

    def _rendered(self) -> bytes:
        spliced = self._spliced_lines()
        targets = {one.line for one in self._kept.values()} | {new.line for new in self._new}
        dropped = {number for number in self._thinned - targets if not spliced[number - 1].strip()}
        # A first pass with empty lines tells where each line will be.
        draft, result = Lines(self._data), Lines(self._data)
        for number in dropped:
            draft.replace(number, None)
            result.replace(number, None)
        for number, added in self._below.items():
            draft.add_after(number, *[""] * len(added))
        self._keep_aims(draft)
        spliced = self._spliced_lines()
        for number in (self._splices.keys() | self._trailing.keys()) - dropped:
            here = draft.moved(number)
            texts = [new.spelt(here, here) for new in self._trailing.get(number, ())]
            result.replace(number, "  ".join(filter(None, [spliced[number - 1], *texts])))
        for number, added in self._below.items():
            for at, new in enumerate(added, draft.moved(number + 1) - len(added)):
                result.add_after(number, self._own_line(new, number, at, draft))
        return result.edited()

    def _own_line(self, new: NewDiagnostic | str, after: int, at: int, draft: Lines) -> str:
        if isinstance(new, str):
            return new
        if new.line > len(self.lines):
            # The end of the input is reported past the last line, which this one now is.
            return new.spelt(at, at)
        # Beside a string, an indent like that of its text could make it a part of that.
        is_apart = after != new.line or after - 1 in self._open_ends
        like = (
            self.lines[after] if is_apart and after < len(self.lines) else self.lines[new.line - 1]
        )
        return (indent_of(like) if self._is_indented else "") + new.spelt(at, draft.moved(new.line))

    def _keep_aims(self, draft: Lines) -> None:
        """Keep each annotation pointing at its line, after lines have come and gone."""
        previous = None
        for annotation in self._kept.values():
            if annotation.line is None or annotation.path != annotation.file:
                continue
            target, here = draft.moved(annotation.line), draft.moved(annotation.at)
            used = {group for group, (start, end) in annotation.spans.items() if start < end}
            if "line" in used and target != annotation.line:
                self.splice(annotation, "line", str(target))
            if "offset" in used and target - here != annotation.line - annotation.at:
                self.splice(annotation, "offset", f"{target - here:+d}")
            for group in used & {"up", "down"}:
                mark = self.lines[annotation.at - 1][annotation.spans[group][0]]
                self.splice(annotation, group, mark * abs(here - target))
            if "same" in used and previous != annotation.line:
                self.splice(annotation, "same", "^" * (here - target) + "v" * (target - here))
            previous = annotation.line
