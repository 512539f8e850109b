"""Finding the annotations in a package's files.

By default a rule reads the case's own file or, in a folder or an archive, every text file. Where
two patterns would read the same text the first does, so `means = "nothing"` keeps later ones off
it. Any other `means` than a diagnostic takes the group `text`. A diagnostic's pattern may have
these groups:

- `level`, `code`, `message`, `column`. Codes with commas between them are one annotation each. A
  column is not checked in a variant that changes files.
- `up`, `down`, `offset`, `same`, `line`: one line up or down for each character, a signed number of
  lines, the line of the annotation before, or a number.
- `placeless`: it has no line in the package.
- `path`: it is about that file, from the annotation's folder, or about the case's if that is empty.
  With no `line` it is placeless.
- `optional`, `config`: it may be absent; it holds only in those configurations.
- `one_of`, `some_of`: of those that share the tag exactly one, or at least one, must be met.

`write` takes `{level}`, `{code}`, `{message}`, `{text}`, `{up}`, `{line}`, `{column}` and
`{config}`. A line of only annotations, below one that ends in a backslash, is about that line.
"""

import posixpath
import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple, cast

from msgspec.structs import replace

from conform.common.lines import Lines
from conform.common.patterns import deferred
from conform.common.text import clip
from conform.forms.annotations import built_in
from conform.forms.annotations.annotation import Annotation, rules_for
from conform.model.entry import Entry
from conform.model.findings import Finding
from conform.model.schema.cases import AnnotationRule, Kind

_ADVICE = "correct it, or add an [[annotation]] rule that reads it"
MOST_BYTES = 16 << 20
_UTF16_MARKS = (b"\xff\xfe", b"\xfe\xff")
_MOST_OF_A_BINARY = 1 << 20
_PLAIN_LINE_END = deferred(rb"(?m)(?<![ -~\t])[ -~\t]{8,}+\r?$")
_Matches = list[tuple[re.Match[str], AnnotationRule]]


class _Aims(NamedTuple):
    """What an annotation's place is worked out from."""

    own_line: int
    """The line that it is about, if it does not point elsewhere."""
    last_line: int
    previous: Annotation | None
    """The annotation of a diagnostic that comes before it."""


def read_annotations(entry: Entry) -> tuple[list[Annotation], list[Finding]]:
    """All that are in an entry's package, and the ones that cannot be read."""
    found, faults = list[Annotation](), list[Finding]()
    for name in entry.package.files:
        if not (rules := rules_for(entry, name)):
            continue
        content = entry.package.read(name)
        start = content.head(8000)
        is_binary = b"\0" in start and "\ufffd" in start.decode(errors="replace")[:-1]
        if _is_utf16(start):
            has_a_mark = start[:2] in _UTF16_MARKS and b"~" in start
            narrowed = content.head(MOST_BYTES).replace(b"\0", b"")
            if not (has_a_mark or _has_a_sure_one(narrowed, rules)):
                continue
            problems = [(1, "annotations are read from UTF-8, and this file is UTF-16")]
        elif is_binary and not _has_a_sure_one(content.head(_MOST_OF_A_BINARY), rules):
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


def _is_utf16(start: bytes) -> bool:
    halves = (start[0:8:2], start[1:8:2])
    return start[:2] in _UTF16_MARKS or b"\0" * 4 in halves


def _has_a_sure_one(data: bytes, rules: Sequence[AnnotationRule]) -> bool:
    """Whether an annotation stands among bytes that are no text, and not by chance."""
    patterns = [rule.pattern or built_in.marker(rule.comment or "") for rule in rules]
    ends = (end.decode() for end in _PLAIN_LINE_END.findall(data))
    return any(pattern.search(end) for end in ends for pattern in patterns)


def annotations_in(
    name: str, data: bytes, rules: Sequence[AnnotationRule]
) -> tuple[list[Annotation], list[tuple[int, str]]]:
    """The annotations of one file, and the line and the wording of each fault."""
    lines, found, problems = Lines(data).texts, list[Annotation](), list[tuple[int, str]]()
    markers = [rule.marker for rule in rules if rule.marker]
    markers += [built_in.marker(rule.comment) for rule in rules if rule.comment]
    continued: dict[int, int] = {}
    previous = None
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
            own_line = _continued_line(lines, number, taken[0][0].start(), continued)
            try:
                new = _annotations(match, rule, name, number, _Aims(own_line, len(lines), previous))
            except ValueError as error:
                problems.append((number, f"`{clip(match[0], 80)}` {error}"))
                continue
            found += new
            if new and new[-1].kind == "diagnostic":
                previous = new[-1]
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


def _annotations(
    match: re.Match[str], rule: AnnotationRule, file: str, at: int, aims: _Aims
) -> list[Annotation]:
    """A comment that lists codes with commas stands for one annotation with each."""
    groups = {name: text for name, text in match.groupdict().items() if text is not None}
    kind = cast(Kind, groups.get("keyword") or groups.get("clean") or rule.means)
    spans = {"": match.span()} | {name: match.span(name) for name in groups}
    configs = tuple(re.findall(r"[^,\s]+", groups.get("config", "")))
    bare = Annotation(
        kind=kind, rule=rule, file=file, path=file, at=at, spans=spans, configs=configs
    )
    if kind == "nothing":
        return []
    if kind != "diagnostic":
        if rule.comment and groups.keys() & {"optional", "up", "down", "same"}:
            raise ValueError("is no diagnostic, so it can have no `?`, `^` or `v`")
        return [replace(bare, text=_replaced(groups.get("text", ""), rule))]
    whole = replace(
        _placed(bare, groups, aims, names_files="path" in match.re.groupindex),
        level=groups.get("level") or rule.level or "",
        code=groups.get("code", ""),
        message=_message(groups.get("message", ""), rule),
        match=rule.match,
        optional=bool(groups.get("optional")),
        one_of=groups.get("one_of", ""),
        some_of=groups.get("some_of", ""),
    )
    if "," not in whole.code or rule.comment:
        return [whole]
    codes = re.findall(r"[^,\s]+", whole.code)
    return [replace(whole, code=code, listed=index) for index, code in enumerate(codes)]


def _replaced(text: str, rule: AnnotationRule) -> str:
    """It takes one pass, so no replacement is replaced again. At one place the first one wins."""
    parts, done, position = [], 0, 0
    try:
        rules = [(re.compile(pattern), meant) for pattern, meant in rule.replace.items()]
        while rules and position < len(text):
            matches = ((pattern.match(text, position), meant) for pattern, meant in rules)
            match, meant = next((pair for pair in matches if pair[0] and pair[0][0]), (None, ""))
            if match:
                parts += [text[done:position], match.expand(meant)]
                done = match.end()
            position = max(position + 1, done)
    except (re.error, IndexError, OverflowError):
        raise ValueError("cannot be read, since its rule's `replace` is malformed") from None
    return "".join(parts) + text[done:]


def _message(written: str, rule: AnnotationRule) -> str:
    message = _replaced(written.strip(), rule)
    if rule.match == "pattern":
        try:
            re.compile(message)
        except (re.error, OverflowError, RecursionError) as error:
            raise ValueError(f"is no regular expression: {error}") from None
    return message


def _placed(
    bare: Annotation, groups: Mapping[str, str], aims: _Aims, *, names_files: bool
) -> Annotation:
    path = _named_path(bare, groups) if names_files else bare.file
    if "placeless" in groups:
        return replace(bare, path=None, is_placeless=True)
    if names_files and not groups.get("line"):
        return replace(bare, path=path, is_placeless=True)
    line = bare.at - len(groups.get("up", "")) + len(groups.get("down", ""))
    if groups.get("line"):
        line = _number(groups["line"], "line")
    elif groups.get("offset"):
        line += _number(groups["offset"], "offset")
    elif groups.get("same"):
        if aims.previous and aims.previous.is_placeless:
            return replace(bare, path=None, is_placeless=True)
        line = (aims.previous and aims.previous.line) or 0
    elif line == bare.at and not bare.rule.comment:
        line = aims.own_line
    # An error at the end of the input may be reported one line past it.
    if line < 1 or (line > aims.last_line + 1 and not groups.get("line")):
        raise ValueError("points at no line of its file")
    column = _number(groups["column"], "column") if groups.get("column") else None
    return replace(bare, path=path, line=line, column=column)


def _named_path(bare: Annotation, groups: Mapping[str, str]) -> str | None:
    if not groups.get("path"):
        return None
    return posixpath.normpath(posixpath.join(posixpath.dirname(bare.file), groups["path"]))


def _number(text: str, group: str) -> int:
    if not re.fullmatch("[-+]?[0-9]{1,9}", text):
        raise ValueError(f"has no number as its {group}")
    return int(text)


def _continued_line(lines: Sequence[str], number: int, start: int, known: dict[int, int]) -> int:
    """A line that holds only annotations continues those above it that end in a backslash."""
    first = number
    if not lines[number - 1][:start].strip():
        while first > 1 and first not in known and lines[first - 2].endswith("\\"):
            first -= 1
    known[number] = known.get(first, first)
    return known[number]
