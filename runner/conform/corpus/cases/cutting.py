r"""Files that hold several files, or several cases.

A case's id is `GROUP/PATH/NAME`, and `exclude` takes `PATH/NAME`. Without `split`, a file is one
case. Text before the first named case is a remark, and may hold no answer. If `split` has no group
`name`, cases are numbered from 1 and such text is case 0; numbers move when a case is inserted. A
group `codes` is the case's refuses.txt, where `CODE:LINE:COLUMN` pins the place. Bless does not
edit it.

A member's name may hold `\1`, and the name `""` closes a member. An `include` ends one too. Blank
lines at the end of a member are dropped, so a test of how a file ends needs a file of its own.
Bless can add a member whose pattern is plain text.
"""

import io
import posixpath
import re
from collections.abc import Mapping, Sequence
from itertools import accumulate, pairwise

from msgspec import Struct

from conform.common.changes import changes
from conform.common.files import is_inside
from conform.common.lines import Lines, joined
from conform.common.text import clip
from conform.model.edits import Part
from conform.model.layout import REFUSES
from conform.model.schema.cases import AnnotationRule, Cases
from conform.system.paths import stays_inside


class Member(Struct):
    header: int
    """The line that starts it."""
    numbers: list[int] = []
    texts: list[str] = []

    @property
    def data(self) -> bytes:
        return joined(self.texts)


class Section(Struct):
    """One case."""

    line: int
    """The line that starts it, or 0 for the text before the first."""
    members: dict[str, Member] = {}
    included: dict[str, tuple[int, str]] = {}
    """For each name, the line that includes a file of the suite under it, and that file's path."""
    closed_at: int = 0
    """The last line that closes a member, or that includes a file."""
    problems: list[tuple[int, str]] = []
    offset: int = 0
    data: bytes = b""
    """All its lines as they are in the file, from `offset` on."""

    @property
    def part(self) -> Part:
        return Part(self.offset, self.line or 1)


class Cutter:
    """Cuts one suite's files. The text before a case's first member is the member `main`."""

    def __init__(self, spec: Cases, main: str, rules: Sequence[AnnotationRule]) -> None:
        self._spec, self._main = spec, main
        # A rule for some files alone may read every line of those.
        self._rules = [rule for rule in rules if rule.means != "nothing" and rule.is_selective]
        self._members = {re.compile(pattern): name for pattern, name in spec.members.items()}
        self._includes = {re.compile(pattern): name for pattern, name in spec.include.items()}

    def sections(self, data: bytes) -> dict[str, Section]:
        """By name. Text before the first `split` has the empty name, or is 0 among numbers."""
        section = preamble = Section(0, {self._main: Member(0)})
        member: Member | None = section.members[self._main]
        found, in_order = {"": preamble}, [preamble]
        for number, line in enumerate(Lines(data).texts, 1):
            kind, text = self._read(line)
            if kind == "text" and member is None:
                section.problems += self._after_close(section, number, text)
                continue
            if kind == "text" and member:
                member.numbers.append(number)
                member.texts.append(text)
                continue
            if kind == "case":
                member = Member(number)
                section = Section(number, {self._main: member})
                if codes := self._codes(line):
                    section.members[REFUSES] = Member(number, [number], [codes])
                _add_section(found, text or str(len(found)), section)
                in_order.append(section)
            elif kind in ("close", "include"):
                member, section.closed_at = None, number
                self._include(section, number, line)
            elif kind == "member":
                member = _start_member(section, text, number)
            elif kind == "marker":
                section.problems.append((number, f"no pattern reads `{clip(line, 80)}`"))
            if self._rules and (problem := self._lost_annotation(kind, line)):
                section.problems.append((number, f"`{clip(line, 80)}` {problem}"))
        _finish_sections(in_order, data, trim=self._spec.trim)
        is_numbered = self._spec.split and "name" not in self._spec.split.groupindex
        if is_numbered and any(each.texts or each.header for each in preamble.members.values()):
            return {"": Section(0, {self._main: Member(0)}), "0": found.pop(""), **found}
        return found

    def _after_close(self, section: Section, number: int, text: str) -> list[tuple[int, str]]:
        """Text below a closing line is a remark, which may hold no answer."""
        if text.strip() and any(at == section.closed_at for at, _ in section.included.values()):
            return [(number, f"`{clip(text, 80)}` is in no member, since an `include` ends one")]
        if self.has_annotation(text):
            return [(number, f"`{clip(text, 80)}` has an annotation, and is in no member")]
        return []

    def has_annotation(self, text: str) -> bool:
        return any(rule.occurs_in(text) for rule in self._rules)

    def _include(self, section: Section, number: int, line: str) -> None:
        for pattern, name in self._includes.items():
            if match := pattern.search(line.rstrip()):
                if name in section.included or name in section.members:
                    section.problems.append((number, f"the case has `{name}` twice"))
                section.included[name] = number, match[1] or ""

    def _lost_annotation(self, kind: str, line: str) -> str:
        """Why an annotation in a line that is no text would never be read, if it has one."""
        if kind == "comment" and any(rule.starts(line.lstrip()) for rule in self._rules):
            return "is an annotation, and `comment` leaves it out; narrow `comment` in [cases]"
        for pattern in (self._spec.split, *self._members):
            if pattern and (match := pattern.search(line.rstrip())):
                rest = line[match.end(match.lastindex or 0) :]
                if any(rule.occurs_in(rest) for rule in self._rules):
                    return "is a header, where no annotation is read; move that to a line below"
        return ""

    def _codes(self, line: str) -> str:
        """The codes in the line that starts a case, as refuses.txt spells them."""
        match = self._spec.split.search(line.rstrip()) if self._spec.split else None
        codes = (match and match.groupdict().get("codes")) or ""
        return re.sub(r"(?::\d+){1,2}(?!\S)", lambda place: f'@"{self._main}"{place[0]}', codes)

    def _read(self, line: str) -> tuple[str, str]:
        spec, bare = self._spec, line.rstrip()
        if spec.escape and spec.escape.search(line):
            return "text", spec.escape.sub("", line, count=1)
        if spec.split and (match := spec.split.search(bare)):
            return "case", match.groupdict().get("name") or ""
        for pattern, name in self._members.items():
            if match := pattern.search(bare):
                return "member" if name else "close", match.expand(name)
        if any(pattern.search(bare) for pattern in self._includes):
            return "include", ""
        if spec.comment and spec.comment.search(line):
            return "comment", ""
        return ("marker", "") if spec.marker and spec.marker.search(line) else ("text", line)

    def edited(self, section: Section, members: Mapping[str, bytes | None]) -> bytes:
        """The lines of a case with some members changed. It may raise ValueError."""
        lines, above = Lines(section.data), section.part.line - 1
        last = max(max([each.header, *each.numbers]) for each in section.members.values())
        last = max(last, section.closed_at)
        # New members come last, after any lines that the others gain.
        for name in sorted(members, key=lambda name: name not in section.members):
            new, member = members[name], section.members.get(name)
            texts = _texts(name, new or b"", trim=self._spec.trim)
            if member and member.numbers == [section.line]:
                raise ValueError("its codes are in the line that starts it; edit them by hand")
            if member:
                numbers = [number - above for number in member.numbers]
                spelt = self._respelt(member, [lines[number] for number in numbers], texts)
                lines.rewrite(numbers, spelt, member.header - above)
                if new is None:
                    lines.replace(member.header - above, None)
                    self._remove_close(lines, max([member.header, *member.numbers]) - above + 1)
            elif new is not None:
                spelt = [self.header_of(name), *map(self._escaped, texts), *self._close_of(name)]
                lines.add_after(last - above, *spelt)
        return lines.edited()

    def _remove_close(self, lines: Lines, number: int) -> None:
        if number <= len(lines.texts) and self._read(lines[number])[0] == "close":
            lines.replace(number, None)

    def _close_of(self, name: str) -> list[str]:
        """The line that closes a member, if the next pattern of `members` is for such a line."""
        for (_, own), (pattern, other) in pairwise(self._spec.members.items()):
            if own == name and not other:
                return [_plain_line(pattern)]
        return []

    def _respelt(self, member: Member, spelt: Sequence[str], texts: Sequence[str]) -> list[str]:
        """The lines that say `texts`, for a member that is `spelt` so. Old escapes stay."""
        new, done = list[str](), 0
        for change in changes(member.data, joined(texts)):
            start = change.line - 1
            new += spelt[done:start]
            done = start + len(change.removed)
            pairs = zip(spelt[start:done], member.texts[start:done], strict=True)
            escapes = (line.removesuffix(text) for line, text in pairs)
            added = texts[len(new) : len(new) + len(change.added)]
            new += (self._escaped(text, next(escapes, "")) for text in added)
        return [*new, *spelt[done:]]

    def _escaped(self, text: str, old_escape: str = "") -> str:
        for spelt in (old_escape + text, text, f"\\{text}", text[:1] + text, text[:2] + text):
            if self._read(spelt) == ("text", text):
                return spelt
        raise ValueError(f"`{clip(text, 60)}` would not read as text; [cases] needs an `escape`")

    def header_of(self, name: str) -> str:
        """The line that starts a member, where its pattern is plain text."""
        for pattern in self._spec.members:
            if self._read(line := _plain_line(pattern)) == ("member", name):
                return line
        raise ValueError(f"no plain pattern in `members` starts {name}; add its line by hand")


def _plain_line(pattern: str) -> str:
    return re.sub(r"\\(\W)", r"\1", pattern.removeprefix("^").removesuffix("$"))


def _texts(name: str, data: bytes, *, trim: bool) -> list[str]:
    texts = Lines(data).texts
    if joined(texts) != data or (texts and not texts[-1].strip()):
        raise ValueError(f"{name} has a CR, a blank last line or no final newline")
    if trim and texts and not texts[0].strip():
        raise ValueError(f"{name} starts with a blank line, which `trim` would drop")
    return texts


def _add_section(found: dict[str, Section], name: str, section: Section) -> None:
    if not _is_path(name) or "/" in name:
        found[""].problems.append((section.line, f"`{name}` cannot be the name of a case"))
    elif found.setdefault(name, section) is not section:
        found[name].problems.append((section.line, f"a second case is named `{name}`"))


def _finish_sections(sections: Sequence[Section], data: bytes, *, trim: bool) -> None:
    """Give each section its bytes, and drop the blank lines that end its members."""
    offsets = [0, *accumulate(map(len, io.BytesIO(data)))]
    end = len(data)
    for section in reversed(sections):
        section.offset = offsets[section.part.line - 1]
        section.data, end = data[section.offset : end], section.offset
        for member in section.members.values():
            while member.texts and not member.texts[-1].strip():
                del member.texts[-1], member.numbers[-1]
            if trim:
                first = next((i for i, text in enumerate(member.texts) if text.strip()), 0)
                del member.texts[:first], member.numbers[:first]


def _is_path(name: str) -> bool:
    is_plain = name.isprintable() and {"", "."}.isdisjoint(name.split("/"))
    return is_plain and stays_inside(name) and len(name) < 250


def _start_member(section: Section, text: str, number: int) -> Member:
    name, members = posixpath.normpath(text), section.members
    if not _is_path(name):
        section.problems.append((number, f"`{text}` must be a relative path with no `..`"))
    elif any(is_inside(name, other) or is_inside(other, name) for other in members):
        first = next(iter(members))
        if name == first and not any(text.strip() for text in members[first].texts):
            members[name] = Member(number)
            return members[name]
        section.problems.append((number, f"the case has `{name}` twice"))
    elif name in section.included:
        section.problems.append((number, f"the case has `{name}` twice"))
    else:
        return members.setdefault(name, Member(number))
    return Member(number)
