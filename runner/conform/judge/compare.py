"""Holding a stream or a file against its golden."""

from codecs import BOM_UTF8
from collections.abc import Iterator
from itertools import islice

from msgspec import Struct

from conform.common.content import EMPTY, Content
from conform.common.text import encode, quoted
from conform.findings import Finding
from conform.judge.output import find_all, normalized
from conform.model import Entry, Golden, Goldens, Observation
from conform.schema.steps import STREAMS, Mode, Step

_LINE_END_ADVICE = "save it with the subject's line ends; `-text` in .gitattributes keeps them"
_MOST_ALIGNED = 8 << 20


class Comparison(Struct, frozen=True):
    name: str
    """The golden's name, whether or not there is one."""
    what: str
    mode: Mode
    golden: Golden | None
    actual: Content | None


def comparisons(
    step: Step, seen: Observation, goldens: Goldens, *, only_goldens: bool = False
) -> Iterator[Comparison]:
    """What a step's output is held against. A stream that nothing speaks of must be empty."""
    for stream in STREAMS:
        name, mode, actual = f"{step.name}.{stream}", step.mode(stream), seen.stream(stream)
        golden = goldens.get(name)
        if mode == "ignore":
            continue
        if golden or (actual.size and not only_goldens and not _spoken_for(stream, step, seen)):
            yield Comparison(name, stream, mode, golden, actual)
    prefix = f"{step.name}.files/"
    for name, golden in goldens.items():
        if name.startswith(prefix):
            path = name.removeprefix(prefix)
            yield Comparison(name, f"the file {path}", "exact", golden, seen.file(path))


def _spoken_for(stream: str, step: Step, seen: Observation) -> bool:
    return bool(
        step.ready
        or step.dialogue is not None
        or (stream == "stdout" and step.save)
        or any(expect.target == stream for expect in step.expect)
        or (step.ran and any(find_all(step.ran, seen.stream(stream), seen)))
    )


def mismatch(each: Comparison, entry: Entry, step: Step, seen: Observation) -> Finding | None:
    path = each.golden.path if each.golden else f"{entry.path}/golden/{each.name}"
    if each.actual is None:
        return Finding("golden-mismatch", f"{each.what} does not exist", path)
    expected = each.golden.content if each.golden else EMPTY
    # A file that a step wrote may be pinned as it is, whatever the normalisers would make of it.
    as_is = each.mode == "exact" and not (entry.normalizers and each.what in STREAMS)
    if as_is and each.actual.same_as(expected):
        return None
    golden, actual = expected.read(), normalized(each.actual, seen, entry.normalizers)
    mode = each.mode if each.golden else "exact"
    detail, line = _difference(golden, actual, mode, step.tolerance)
    if not detail:
        return None
    if not each.golden:
        message = f"{each.what} must be empty, since it has no golden"
        return Finding("golden-mismatch", message, path, detail=detail)
    slight = "" if mode == "json" else _slight_difference(golden, actual, mode)
    advice = _LINE_END_ADVICE if "line ends" in slight else ""
    message = f"{each.what} differs from its golden{slight}"
    return Finding("golden-mismatch", message, path, line, detail=detail, help=advice)


def _slight_difference(golden: bytes, actual: bytes, mode: Mode) -> str:
    """What an editor or git may have done to the golden."""
    if (b"\r" in golden or b"\r" in actual) and agree(_unix(golden), _unix(actual), mode, 0):
        return " only in line ends (CRLF and LF)"
    marked = golden.startswith(BOM_UTF8) or actual.startswith(BOM_UTF8)
    if marked and agree(golden.removeprefix(BOM_UTF8), actual.removeprefix(BOM_UTF8), mode, 0):
        return " only in a byte-order mark"
    return " only in the final newline" if golden.rstrip(b"\n") == actual.rstrip(b"\n") else ""


def _unix(data: bytes) -> bytes:
    return data.replace(b"\r\n", b"\n")


def agree(golden: bytes, actual: bytes, mode: Mode, tolerance: float) -> bool:
    return not _difference(golden, actual, mode, tolerance)[0]


def _difference(
    golden: bytes, actual: bytes, mode: Mode, tolerance: float
) -> tuple[str, int | None]:
    """Empty where they agree. Otherwise the diff and, if it has one, its line in the golden."""
    if mode == "exact" and golden == actual:
        return "", None
    from conform.judge import diff, unordered, wildcards

    if mode == "unordered":
        return unordered.difference(golden, actual), None
    if mode == "json":
        return _json_difference(golden, actual, tolerance), None
    if mode == "wildcard":
        if wildcards.matches(golden, actual):
            return "", None
        if len(actual) > 2 * len(golden) + _MOST_ALIGNED:
            return f"the output is too long to align; it ends:\n{quoted(actual)}", None
        actual = wildcards.updated(golden, actual)
    return diff.diff(golden, actual) or "no line differs", diff.first_changed_line(golden, actual)


def _json_difference(golden: bytes, actual: bytes, tolerance: float) -> str:
    from conform.judge import json_values

    values = []
    for side, data in (("golden", golden), ("output", actual)):
        try:
            values.append(json_values.parse(data))
        except ValueError as error:
            return f"the {side} is not JSON: {error}"
    lines = []
    found = json_values.differences(values[0], values[1], tolerance)
    for pointer, ours, theirs in islice(found, 12):
        lines.append(f"@@ {pointer or 'the whole value'} @@")
        lines += ["-" + json_values.describe(ours), "+" + json_values.describe(theirs)]
    if any(found):
        lines.append("… and further differences")
    return "\n".join(lines)


def updated(golden: bytes, actual: bytes, mode: Mode, tolerance: float) -> bytes:
    """The golden for this output that keeps most of the old one. ValueError if none can match."""
    from conform.judge import json_values, unordered, wildcards

    if mode == "wildcard":
        return wildcards.updated(golden, actual)
    if mode == "unordered":
        return unordered.updated(golden, actual)
    if mode == "json":
        value = json_values.parse(actual)
        try:
            old = json_values.parse(golden)
        except ValueError:
            old = json_values.MISSING
        return encode(json_values.dump(json_values.toward(old, value, tolerance), "") + "\n")
    return actual
