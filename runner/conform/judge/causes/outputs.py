"""The differences between an output and its golden, by the comparison that failed."""

import posixpath
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from conform.common.text import decode
from conform.judge import json_values, unordered
from conform.judge.causes.blanking import blanked
from conform.judge.causes.lines import Hunk, hunk_differences, line_differences, text_differences
from conform.judge.compare import json_of, unforgiven
from conform.model.causes import Cause, Difference
from conform.model.entry import Entry
from conform.model.mismatches import OutputDiffers, TreeDiffers

if TYPE_CHECKING:
    from pygments.lexer import Lexer

_MOST_SOURCES, _MOST_SOURCE_BYTES = 3, 1 << 20


def output_differences(wrong: OutputDiffers, entry: Entry) -> Iterator[Difference]:
    old, new, target = wrong.expected, wrong.actual, wrong.name.target
    if new is None:
        yield file_difference("no longer writes", target.path)
    elif target.is_file and wrong.golden is None:
        yield file_difference("writes", target.path)
    elif wrong.mode in ("json", "jsonl") and wrong.golden:
        yield from _json_differences(wrong, new)
    elif wrong.mode == "unordered":
        gone, come = (
            sorted(map(decode, unordered.only_in(*pair))) for pair in ((old, new), (new, old))
        )
        yield from hunk_differences([Hunk(gone, come)])
    elif lexer := _lexer_if_rewritten(wrong, entry):
        from conform.judge.causes.rewrites import rewrite_differences

        yield from rewrite_differences(
            old, unforgiven(old, new, wrong.mode, wrong.tolerance), lexer
        )
    else:
        yield from text_differences(old, unforgiven(old, new, wrong.mode, wrong.tolerance))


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


def _json_differences(wrong: OutputDiffers, actual: bytes) -> Iterator[Difference]:
    try:
        values = json_of(wrong.expected, wrong.mode), json_of(actual, wrong.mode)
    except ValueError:
        yield from text_differences(wrong.expected, actual)
        return
    for pointer, old, new in json_values.differences(*values, wrong.tolerance):
        was, now = (
            None if value is json_values.MISSING else json_values.dump(value)
            for value in (old, new)
        )
        if isinstance(old, str) and isinstance(new, str):
            yield from line_differences(old, new)
        elif was is not None and now is not None:
            yield from line_differences(was, now)
        else:
            verb, place = "adds" if was is None else "drops", re.sub(r"/\d+(?=/|$)", "/N", pointer)
            value = old if now is None else new
            shape = blanked(value) if isinstance(value, str) else _keys(value)
            yield Difference(Cause.of("lines", f"{verb} `{place}`: `{shape}`"), was, now)


def _keys(value: object) -> str:
    """A JSON value with its numbers blanked, and the names in its strings."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {_keys(value[key])}" for key in sorted(value)) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(dict.fromkeys(map(_keys, value))) + "]"
    if isinstance(value, str):
        return blanked(f"a {value}")[2:]
    return json_values.dump(value) if value is None or isinstance(value, bool) else "N"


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
    texts = output, entry.package.read(name).head(_MOST_SOURCE_BYTES)
    ours, theirs = (set(re.findall(rb"\w+", text)) for text in texts)
    return len(ours & theirs) * 10 > len(ours) * 8 and len(ours & theirs) * 2 > len(theirs)
