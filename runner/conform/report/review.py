"""A bless's proposed changes, as lines for the reviewer."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from typing import NamedTuple

from conform.common.changes import Change, changes
from conform.common.content import Content
from conform.common.text import count, decode, encode, some
from conform.common.words import number_affix, word_changes
from conform.judge.output import is_binary
from conform.model.edits import LABELS, ChangesByEntry, Edit, FileChange, labels_of
from conform.model.findings import Detail, Line, notes
from conform.model.goldens import STDOUT
from conform.model.layout import PACKAGE
from conform.model.places import Place
from conform.report.excerpts import whole_diff
from conform.report.text import Context, detail_lines
from conform.system.paths import joinpath, normpath, relpath

_MOST_BINARY = 4096
"""A binary file of more bytes is shown by its size and hash."""

_LONG = 2000
_TOKEN = re.compile(
    rb"""`[^`\s]+`|(?<!\w)'[^'\s]+'|\xe2\x80\x98\S+?\xe2\x80\x99|"[^"\s]+"(?!:)|[\w./\\-]+|."""
)
_PARTICULAR = re.compile(rb"""[`'"\xe2].|.*[\d/\\]|.*\w\.\w""")
_INDENT = re.compile(rb"\A[ \t]*")
_IS_JSON = re.compile(rb'\s*["\[{]')


def group_lines(
    group: ChangesByEntry, number: int, total: int, root: str, context: Context
) -> Iterator[str]:
    """One question: entries in which the same words change.

    Each message, stream and file in which they change is shown once, the rarest first.
    """
    edits = {name: tuple(e for change in group[name] for e in change.edits) for name in group}
    labels = labels_of(edits)
    tags = "".join(f" [{label}]" for label in labels)
    yield f"change {number} of {total}{tags}: {count(len(group), 'entry', 'entries')}"
    places = {name: set(_places(edits[name])) for name in group} if len(group) > 1 else {}
    times = Counter(place for each in places.values() for place in each)
    shown, others = set[_Place](), []
    for name in sorted(group, key=lambda n: min((times[p] for p in places.get(n, ())), default=0)):
        has_link = any(_links_to(change, root) for change in group[name])
        if places and shown and places[name] <= shown and not has_link:
            others.append(name)
        else:
            shown |= places.get(name, set())
            yield from entry_lines(name, group[name], root, context)
    if others:
        yield f"  the same words change in: {some(others, 1000)}"
    yield from (f"  {label}: {LABELS[label]}" for label in labels)


class _Place(NamedTuple):
    """Where words change: a golden's name, and the shapes of the old and the new lines."""

    file: str
    shapes: tuple[bytes, ...]


def _places(edits: Iterable[Edit]) -> Iterator[_Place]:
    for edit in edits:
        # Source files all have different names, and are one kind of place.
        old, file = edit.old or b"", edit.file if edit.recorded is None else ""
        if edit.old is None or edit.new is None or edit.old == edit.new:
            yield _Place(file, (old, edit.new or b""))
            continue
        for change in changes(old, edit.new):
            parents = _parents(old, change.offset)
            yield from (_Place(file, parents + shapes) for shapes in _shapes(change, old))


def _parents(text: bytes, offset: int) -> tuple[bytes, ...]:
    """The keys that an indented line is nested under, as in JSON or YAML."""
    found, depth = [], len(_INDENT.findall(text[offset : offset + _LONG])[0])
    for line in reversed(text[max(0, offset - 20_000) : offset].splitlines() if depth else []):
        if line.strip() and (indent := len(line) - len(line.lstrip())) < depth:
            depth = indent
            if line.rstrip().endswith((b"{", b"[", b":")):
                found.append(_shape(line, line))
    return tuple(found)


def _shapes(change: Change, old: bytes) -> Iterator[tuple[bytes, ...]]:
    before = old[old.rfind(b"\n", 0, max(change.offset - 1, 0)) + 1 : change.offset]
    if len(change.removed) != len(change.added):
        yield _shape(before, before), *change.removed, b"", *change.added
        return
    for ours, theirs in map(_without_affixed_numbers, change.removed, change.added):
        shapes = _shape(ours, theirs), _shape(theirs, ours)
        # A line with no words of its own, such as a bare number, is known by the one above it.
        yield shapes if re.search(rb"[A-Za-z]{2}", ours) else (_shape(before, before), *shapes)
        before = ours


def _without_affixed_numbers(old: bytes, new: bytes) -> tuple[bytes, bytes]:
    """That a number gains `0x` or a unit is one change, whatever the number."""
    ours, theirs = decode(old), decode(new)
    for change in reversed(word_changes(ours, theirs) if len(old) <= _LONG else []):
        if affix := number_affix(ours[slice(*change.old)], theirs[slice(*change.new)]):
            ours = f"{ours[: change.old[0]]}0{ours[change.old[1] :]}"
            theirs = f"{theirs[: change.new[0]]}{affix}{theirs[change.new[1] :]}"
    return encode(ours), encode(theirs)


def _shape(line: bytes, other: bytes) -> bytes:
    """A line less the names, paths and numbers that differ between uses of one message.

    Those that change stay. So do the strings of JSON, which say what the rest is about.
    """
    if len(line) > _LONG:
        return line
    ours, theirs = _TOKEN.findall(line), _TOKEN.findall(other[:_LONG])
    kept = b'"' if _IS_JSON.match(line) else b""
    blocks = SequenceMatcher(None, ours, theirs, autojunk=False).get_matching_blocks()
    for index in (start + n for start, _, size in blocks for n in range(size)):
        is_particular = ours[index][:1] != kept and _PARTICULAR.match(ours[index])
        if is_particular or re.search(rb"[\d/]", ours[index]):
            ours[index] = b"\0"
    return b"".join(ours)


def entry_lines(
    entry: str, changes: Iterable[FileChange], root: str, context: Context
) -> Iterator[str]:
    """The diff of each real file that an entry's edits change."""
    for change in changes:
        about = [_what(edit) for edit in change.edits]
        about += (f"through the link at {context.path(path)}" for path in _links_to(change, root))
        yield f"  --> {context.path(relpath(change.path, root))} ({entry}: {'; '.join(about)})"
        if change.old is not None or not all(edit.replaced for edit in change.edits):
            yield from detail_lines(_difference(change))
        for edit in change.edits:
            if edit.replaced:
                yield f"  {edit.file} takes the place of {edit.replaced.name}:"
                takeover = FileChange(change.path, edit.replaced.data, edit.new, edits=(edit,))
                yield from detail_lines(_difference(takeover))


def _links_to(change: FileChange, root: str) -> list[str]:
    """The paths by which the entry knows the file, where a link makes them differ from its own."""
    paths = dict.fromkeys(edit.path for edit in change.edits)
    return [path for path in paths if normpath(joinpath(root, path)) != change.path]


def _what(edit: Edit) -> str:
    has_new_mode = edit.executable != edit.was_executable
    if edit.old is None and edit.new is None:
        words = ["gone, and to be forgotten"]
    elif edit.new is None:
        words = ["removed"]
    elif edit.old == edit.new and not has_new_mode:
        words = ["recorded as a merge left it"]
    else:
        words = ["new" if edit.old is None else "changed"]
        if has_new_mode:
            words.append("executable" if edit.executable else "no longer executable")
    if isinstance(edit.path, Place):
        words.insert(0, edit.file.removeprefix(f"{PACKAGE}/"))
    return ", ".join(words)


def _difference(change: FileChange) -> Detail:
    old, new = change.old or b"", change.new or b""
    if any(len(each) > _MOST_BINARY and is_binary(Content(each), STDOUT) for each in (old, new)):
        return Line("old", _summary(old)), Line("new", _summary(new))
    if old == new:
        # Only its record or its mode changes, so the reviewer is shown what it holds.
        old, new = b"", b"".join(edit.new or b"" for edit in change.edits)
    return whole_diff(old, new, change.part.line if change.part else 1) or notes("(empty)")


def _summary(data: bytes) -> str:
    return f"binary, {count(len(data), 'byte')}, sha256 {Content(data).sha256()[:16]}"
