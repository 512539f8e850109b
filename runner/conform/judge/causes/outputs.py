"""The differences between an output and its golden, by the comparison that failed."""

import posixpath
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from conform.common.text import decode
from conform.judge import unordered
from conform.judge.causes.lines import (
    MOST_LINES,
    Hunk,
    further_changes,
    huge_line_differences,
    hunk_differences,
    text_differences,
)
from conform.judge.causes.sources import SourceLines
from conform.judge.causes.values import value_differences
from conform.judge.causes.wording import is_diagnostic
from conform.judge.compare import json_of, unforgiven
from conform.model.causes import Cause, Difference
from conform.model.entry import Entry
from conform.model.goldens import STDERR
from conform.model.mismatches import OutputDiffers, TreeDiffers

if TYPE_CHECKING:
    from pygments.lexer import Lexer

_JSON = ("json", "jsonl")
_MOST_SOURCES, _MOST_SOURCE_BYTES = 3, 1 << 20


def output_differences(wrong: OutputDiffers, entry: Entry) -> Iterator[Difference]:
    """A line that comes or goes on stderr is another change than on stdout."""
    for difference in _differences(wrong, entry):
        cause, is_lone = difference.cause, None in (difference.old, difference.new)
        if cause and is_lone and wrong.name.target == STDERR:
            cause = Cause.of(cause.kind, f"{cause.text}, on stderr", (cause.id, "stderr"))
        yield replace(difference, cause=cause)


def _differences(wrong: OutputDiffers, entry: Entry) -> Iterator[Difference]:
    old, new, target = wrong.expected, wrong.actual, wrong.name.target
    source = SourceLines(entry.package)
    if new is None:
        yield file_difference("no longer writes", target.path)
    elif target.is_file and wrong.golden is None and not old:
        yield file_difference("writes", target.path)
    elif values := _json_values(wrong, new):
        yield from value_differences(*values, wrong.tolerance)
    elif huge := huge_line_differences(old, new):
        yield from huge
    elif wrong.mode in _JSON and old:
        yield from text_differences(old, new)
    elif wrong.mode == "unordered":
        gone, come = (
            sorted(map(decode, unordered.only_in(*pair))) for pair in ((old, new), (new, old))
        )
        yield from hunk_differences([Hunk(gone[:MOST_LINES], come[:MOST_LINES])], source)
        if gone[MOST_LINES:] or come[MOST_LINES:]:
            yield further_changes(old, new)
    elif lexer := _lexer_if_rewritten(wrong, entry):
        from conform.judge.causes.rewrites import rewrite_differences

        yield from rewrite_differences(
            old, unforgiven(old, new, wrong.mode, wrong.tolerance), lexer
        )
    else:
        yield from text_differences(old, unforgiven(old, new, wrong.mode, wrong.tolerance), source)


def tree_differences(wrong: TreeDiffers, entry: Entry) -> Iterator[Difference]:
    for file in wrong.files:
        yield from output_differences(file, entry)
    yield from (file_difference("changes the execute bit of", path) for path in wrong.modes)
    yield from (file_difference("writes something odd as", path) for path in wrong.oddities)


def file_difference(verb: str, path: str) -> Difference:
    """A file is known by its ending, since its name often follows that of the input."""
    suffix = posixpath.splitext(path)[1]
    name = f"*{suffix}" if suffix else posixpath.basename(path)
    return Difference(Cause.of("other", f"{verb} `{name}`"), new=path)


def _json_values(wrong: OutputDiffers, actual: bytes) -> tuple[Any, Any] | None:
    """Both values, if they are compared as JSON and both are that."""
    if wrong.mode not in _JSON or not wrong.expected:
        return None
    try:
        return json_of(wrong.expected, wrong.mode), json_of(actual, wrong.mode)
    except ValueError:
        return None


def _lexer_if_rewritten(wrong: OutputDiffers, entry: Entry) -> "Lexer | None":
    """An output is a rewritten file if it takes an input's place, or has nearly its words."""
    files, target = entry.package.files, wrong.name.target
    names = list(entry.case.own_files if entry.case else files)
    if target.is_file and target.path in files:
        names = [target.path]
    elif len(names) <= _MOST_SOURCES and len(wrong.expected) <= _MOST_SOURCE_BYTES:
        names = [
            name
            for name in names
            if name in files and _has_the_words_of(wrong.expected, entry, name)
        ]
    else:
        names = []
    if not names:
        return None
    from conform.judge.causes.rewrites import lexer_for

    return lexer_for(posixpath.splitext(names[0])[1])


def _has_the_words_of(output: bytes, entry: Entry, name: str) -> bool:
    if is_diagnostic(decode(output[:1000])):
        return False
    texts = output, entry.package.read(name).head(_MOST_SOURCE_BYTES)
    ours, theirs = (set(re.findall(rb"\w+", text)) for text in texts)
    return len(ours & theirs) * 10 > len(ours) * 8 and len(ours & theirs) * 2 > len(theirs)
