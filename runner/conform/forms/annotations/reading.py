"""Finding the annotations in a package's files."""

import re
from collections.abc import Sequence
from typing import cast

from msgspec.structs import replace

from conform.common.lines import Lines
from conform.common.text import clip
from conform.forms.annotations import built_in
from conform.forms.annotations.annotation import Annotation, rules_for
from conform.model.entry import Entry
from conform.model.findings import Finding
from conform.model.schema.cases import AnnotationRule, Kind

_ADVICE = "correct it, or add an [[annotation]] rule that reads it"
MOST_BYTES = 16 << 20
_Matches = list[tuple[re.Match[str], AnnotationRule]]


def read_annotations(entry: Entry) -> tuple[list[Annotation], list[Finding]]:
    """All that are in an entry's package, and the ones that cannot be read."""
    found, faults = list[Annotation](), list[Finding]()
    for name in entry.package.files:
        if not (rules := rules_for(entry, name)):
            continue
        content = entry.package.read(name)
        start = content.head(8000)
        if start[:2] in (b"\xff\xfe", b"\xfe\xff") and b"~" in start:
            problems = [(1, "annotations are read from UTF-8, and this file is UTF-16")]
        elif b"\0" in start and "\ufffd" in start.decode(errors="replace")[:-1]:
            continue
        elif content.size > MOST_BYTES:
            problems = [
                (1, f"annotations are read from at most {MOST_BYTES >> 20} MiB; narrow `paths`")
            ]
        else:
            own, problems = annotations_in(name, content.read(), rules)
            found += own
        faults += (
            Finding("bad-entry", text, entry.source_place(name), line, help=_ADVICE)
            for line, text in problems
        )
    return found, faults


def annotations_in(
    name: str, data: bytes, rules: Sequence[AnnotationRule]
) -> tuple[list[Annotation], list[tuple[int, str]]]:
    """The annotations of one file, and the line and the wording of each fault."""
    lines, found, problems = Lines(data).texts, list[Annotation](), list[tuple[int, str]]()
    markers = [rule.marker for rule in rules if rule.marker]
    markers += [built_in.marker(rule.comment) for rule in rules if rule.comment]
    for number in _lines_with([*markers, *(rule.pattern for rule in rules if rule.pattern)], lines):
        line = lines[number - 1]
        taken = _matches_in(line, rules)
        marks = [mark for marker in markers for mark in marker.finditer(line)]
        if unread := [mark for mark in marks if _is_apart(mark, taken)]:
            text = clip(line[unread[0].start() :], 80)
            problems.append((number, f"`{text}` cannot be read as an annotation"))
        if taken and len(lines) == 1 and "\r" in line.rstrip():
            problems.append(
                (number, "this line has a CR, and annotations need LF or CRLF line ends")
            )
        for match, rule in taken:
            try:
                found.append(_annotation(match, rule, name, number, found, len(lines)))
            except ValueError as error:
                problems.append((number, f"`{clip(match[0], 80)}` {error}"))
    return found, problems


def _lines_with(patterns: Sequence[re.Pattern[str]], lines: Sequence[str]) -> list[int]:
    numbers = set[int]()
    for pattern in patterns:
        numbers.update(number for number, line in enumerate(lines, 1) if pattern.search(line))
    return sorted(numbers)


def _matches_in(line: str, rules: Sequence[AnnotationRule]) -> _Matches:
    """Where two rules would read the same text, the first does."""
    taken = _Matches()
    for rule in rules:
        if rule.pattern:
            matches = rule.pattern.finditer(line)
        else:
            matches = built_in.matches(rule.comment or "", line)
        taken += [(match, rule) for match in matches if _is_apart(match, taken)]
    return sorted(taken, key=lambda pair: pair[0].start())


def _is_apart(match: re.Match[str], taken: _Matches) -> bool:
    return not any(
        match.start() < other.end() and other.start() < match.end() for other, _ in taken
    )


def _annotation(
    match: re.Match[str],
    rule: AnnotationRule,
    file: str,
    at: int,
    earlier: list[Annotation],
    last: int,
) -> Annotation:
    groups = {name: text for name, text in match.groupdict().items() if text is not None}
    kind = cast(Kind, groups.get("keyword") or groups.get("clean") or rule.means)
    spans = {"": match.span()} | {name: match.span(name) for name in groups}
    configs = tuple(re.findall(r"[^,\s]+", groups.get("config", "")))
    bare = Annotation(kind=kind, rule=rule, path=file, at=at, spans=spans, configs=configs)
    if kind != "diagnostic":
        if rule.comment and groups.keys() & {"optional", "up", "down", "same"}:
            raise ValueError("is no diagnostic, so it can have no `?`, `^` or `v`")
        return replace(bare, text=groups.get("text", ""))
    line = at - len(groups.get("up", "")) + len(groups.get("down", ""))
    if groups.get("line"):
        line = int(groups["line"]) if re.fullmatch("[0-9]{1,9}", groups["line"]) else 0
    elif groups.get("same"):
        line = next((other.line for other in reversed(earlier) if other.line), 0)
    # An error at the end of the input may be reported one line past it.
    if line < 1 or (line > last + 1 and not groups.get("line")):
        raise ValueError("points at no line of its file")
    return replace(
        bare,
        line=line,
        level=groups.get("level") or rule.level or "",
        code=groups.get("code", ""),
        message=groups.get("message", "").strip(),
        optional=bool(groups.get("optional")),
        one_of=groups.get("one_of", ""),
        some_of=groups.get("some_of", ""),
    )
