"""The finding for a stream or a file that differs from its golden."""

from codecs import BOM_UTF8
from itertools import islice
from typing import Any, Literal

from conform.common.changes import changes
from conform.common.text import clip, some
from conform.common.words import around_changes
from conform.judge import json_values, unordered
from conform.judge.compare import agree, can_be_aligned, json_of, unforgiven
from conform.model.entry import Entry
from conform.model.findings import Detail, Finding, Line, notes
from conform.model.goldens import GoldenName, file_target
from conform.model.mismatches import OutputDiffers, TreeDiffers
from conform.model.schema.steps import Mode
from conform.model.step import Step
from conform.report.excerpts import (
    MOST_IN_WHOLE,
    MOST_LINES,
    diff_line,
    quoted,
    short_and_long_diff,
    whole_if_cut,
)
from conform.system.environment import PLATFORM
from conform.system.paths import normpath

_LINE_END_ADVICE = "save it with the subject's line ends; `-text` in .gitattributes keeps them"
CRLF_ADVICE = (
    "fix the subject or, to read its CRLF as LF, set `crlf_as_lf = true` in [defaults]"
    if PLATFORM == "windows"
    else "fix the subject or, if its CR is meant, remove it with a [[normalize]] rule"
)
_MOST_FILE_DIFFS = 5
_SIZES = (MOST_LINES, MOST_IN_WHOLE)


def golden_finding(mismatch: OutputDiffers, entry: Entry) -> Finding:
    target, golden = mismatch.name.target, mismatch.golden
    expected, actual = mismatch.expected, mismatch.actual
    what = f"the file {target.path}" if target.is_file else target.kind
    path = golden.path if golden else entry.place(mismatch.name.file())
    if actual is None:
        return Finding("golden-mismatch", f"{what} does not exist", path)
    if golden is None:
        message = f"{what} must be empty, since it has no golden"
        (detail, whole), _ = _difference(b"", actual, "exact", 0)
        return Finding(
            "golden-mismatch", message, path, detail=detail, whole=whole_if_cut(detail, whole)
        )
    (detail, whole), line = _difference(expected, actual, mismatch.mode, mismatch.tolerance)
    slight, advice = _slight_difference(expected, actual, mismatch.mode)
    # An oracle's answer is in no file, so it has no line to go to.
    line = None if golden.source == "oracle" else line
    message = f"{what} differs from its golden{slight}"
    return Finding(
        "golden-mismatch",
        message,
        path,
        line,
        detail=detail,
        help=advice,
        whole=whole_if_cut(detail, whole),
    )


def tree_finding(mismatch: TreeDiffers, entry: Entry, step: Step) -> Finding:
    """Every file is listed, and the first few that changed have their diffs."""
    changed = [each for each in mismatch.files if each.golden and each.actual is not None]
    kinds = {
        "added": [each.name.target.path for each in mismatch.files if not each.golden],
        "removed": [each.name.target.path for each in mismatch.files if each.actual is None],
        "changed": [each.name.target.path for each in changed],
        "with another execute bit": list(mismatch.modes),
        "that no golden can hold, such as a link": list(mismatch.oddities),
    }
    detail = notes(*(f"{kind}: {some(paths, 200)}" for kind, paths in kinds.items() if paths))
    whole = list(detail)
    for number, each in enumerate(changed):
        if len(whole) > MOST_IN_WHOLE:
            whole.append(Line("note", "… and further files"))
            break
        heading, own = Line("heading", each.name.target.path), golden_finding(each, entry)
        whole += (heading, *(own.whole or own.detail))
        if number < _MOST_FILE_DIFFS:
            detail += (heading, *own.detail)
    counts = ", ".join(f"{len(paths)} {kind}" for kind, paths in kinds.items() if paths)
    folder = normpath(GoldenName(step.name, file_target(mismatch.folder)).file())
    message = f"the tree {mismatch.folder} differs from its goldens: {counts}"
    return Finding(
        "golden-mismatch",
        message,
        entry.place(folder),
        detail=detail,
        whole=whole_if_cut(detail, tuple(whole)),
    )


def _slight_difference(golden: bytes, actual: bytes, mode: Mode) -> tuple[str, str]:
    """A remark and some advice, where an editor or git may have changed the golden."""
    if mode in ("json", "jsonl"):
        return "", ""
    if (b"\r" in golden or b"\r" in actual) and agree(_unix(golden), _unix(actual), mode, 0):
        return (
            " only in line ends (CRLF and LF)",
            _LINE_END_ADVICE if b"\r" in golden else CRLF_ADVICE,
        )
    marked = golden.startswith(BOM_UTF8) or actual.startswith(BOM_UTF8)
    if marked and agree(golden.removeprefix(BOM_UTF8), actual.removeprefix(BOM_UTF8), mode, 0):
        return " only in a byte-order mark", ""
    return " only in the final newline" if golden.rstrip(b"\n") == actual.rstrip(b"\n") else "", ""


def _unix(data: bytes) -> bytes:
    return data.replace(b"\r\n", b"\n")


def _difference(
    golden: bytes, actual: bytes, mode: Mode, tolerance: float
) -> tuple[list[Detail], int | None]:
    """The start of the diff and all of it and, if it has one, its first line in the golden."""
    if mode == "unordered":
        return _unordered_differences(golden, actual), None
    if mode in ("json", "jsonl"):
        return _json_differences(golden, actual, mode, tolerance), None
    if mode == "wildcard" and not can_be_aligned(golden, actual):
        return [(*notes("the output is too long to align; it ends:"), *quoted(actual)), ()], None
    actual = unforgiven(golden, actual, mode, tolerance)
    first = next(changes(golden, actual), None)
    diffs = [lines or notes("no line differs") for lines in short_and_long_diff(golden, actual)]
    return diffs, first.line if first else 1


def _unordered_differences(golden: bytes, actual: bytes) -> list[Detail]:
    sides: dict[Literal["old", "new"], tuple[bytes, bytes]] = {
        "old": (golden, actual),
        "new": (actual, golden),
    }
    firsts, total = [], 0
    for kind, (ours, theirs) in sides.items():
        lines = unordered.only_in(ours, theirs)
        firsts.append([diff_line(kind, line) for line in islice(lines, MOST_IN_WHOLE // 2)])
        total += len(firsts[-1]) + sum(1 for _ in lines)

    def detail(most: int) -> Detail:
        shown = [line for side in firsts for line in side[: most // 2]]
        if more := total - len(shown):
            shown.append(Line("note", f"… and {more} more"))
        return tuple(shown) or notes("only one of them ends in a newline")

    return list(map(detail, _SIZES))


def _json_differences(golden: bytes, actual: bytes, mode: Mode, tolerance: float) -> list[Detail]:
    values = []
    for side, data in (("golden", golden), ("output", actual)):
        try:
            values.append(json_of(data, mode))
        except ValueError as error:
            return [notes(f"the {side} is not JSON: {error}") for _ in _SIZES]
    found = json_values.differences(values[0], values[1], tolerance)
    firsts = list(islice(found, MOST_IN_WHOLE // 3 + 1))

    def detail(most: int) -> Detail:
        lines = []
        for pointer, old, new in firsts[: most // 3]:
            lines += [Line("heading", pointer or "the whole value"), *json_pair(old, new)]
        if len(firsts) > most // 3:
            lines.append(Line("note", "… and further differences"))
        return tuple(lines)

    return list(map(detail, _SIZES))


def json_text(value: Any) -> str:
    return "nothing" if value is json_values.MISSING else clip(json_values.dump(value))


def json_pair(old: Any, new: Any) -> tuple[Line, Line]:
    if old is json_values.MISSING or new is json_values.MISSING:
        return Line("old", json_text(old)), Line("new", json_text(new))
    was, now = around_changes(json_values.dump(old), json_values.dump(new))
    return Line("old", was), Line("new", now)
