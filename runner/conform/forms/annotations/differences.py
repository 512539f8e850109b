"""The differences between the diagnostics that are annotated and those that were printed."""

from collections.abc import Hashable, Iterator, Sequence
from itertools import islice

from msgspec.structs import replace

from conform.common.pairing import paired_lines
from conform.judge.causes.lines import line_differences
from conform.judge.causes.sources import SourceLines
from conform.model.causes import Cause, Difference
from conform.model.diagnostics import Diagnostic, Expected
from conform.model.entry import Entry

_Pair = tuple[Expected | None, Diagnostic | None]
_MOST_TRIED = 20


def diagnostic_differences(
    entry: Entry,
    missing: Sequence[Expected],
    extra: Sequence[Diagnostic],
    swapped: Sequence[Expected],
) -> Iterator[Difference]:
    lines = SourceLines(entry.package)

    def exact(diagnostic: Diagnostic) -> str:
        """A line is known by its text, since its number changes as others go."""
        text = lines.of(diagnostic)
        return diagnostic.wording if text is None else f"{diagnostic.wording}, on `{text.strip()}`"

    for old, new in _paired(missing, extra):
        was = _line(_filled_in(old, new) if new else old) if old else None
        now = _line(new, like=old) if new else None
        yield from line_differences(was, None if now == was else now, lines)
        # A proof keeps each side by itself, and neither is a further hit.
        for side, code in ((old, "missing-code"), (new, "extra-code")):
            if side:
                yield Difference(None, exact=exact(side), code=code)
    if swapped:
        cause = Cause.of("diagnostic", "diagnostics come in another order")
        yield Difference(
            cause, "\n".join(map(_line, swapped)), "\n".join(map(_line, swapped[::-1]))
        )
        yield from (Difference(None, exact=exact(each), code="missing-code") for each in swapped)


def _line(diagnostic: Diagnostic, like: Diagnostic | None = None) -> str:
    """It is spelt as a compiler would, so that it has the causes of a golden's line."""
    if not (diagnostic.path and diagnostic.line):
        return diagnostic.wording
    has_column = diagnostic.column is not None and (like or diagnostic).column is not None
    column = f":{diagnostic.column}" if has_column else ""
    return f"./{diagnostic.path}:{diagnostic.line}{column}: {diagnostic.wording}"


def _filled_in(old: Expected, new: Diagnostic) -> Diagnostic:
    """What an annotation leaves open has not changed."""
    message = new.message if old.has_message(new.message) else old.message
    return replace(old, level=old.level or new.level, code=old.code or new.code, message=message)


def _paired(missing: Sequence[Expected], extra: Sequence[Diagnostic]) -> Iterator[_Pair]:
    """One that is printed on another line has moved. Of the rest, those of one line are paired."""
    left: dict[Hashable, dict[int, Diagnostic]] = {}
    for index, printed in enumerate(extra):
        left.setdefault(printed.path, {})[index] = printed
    staying: list[Expected] = []
    for old in missing:
        others = left.get(old.path, {})
        near = islice(others.items(), _MOST_TRIED)
        moved = next((index for index, new in near if _has_only_moved(old, new)), None)
        if moved is None:
            staying.append(old)
        else:
            yield old, others.pop(moved)
    places: dict[Hashable, tuple[list[Expected], list[Diagnostic]]] = {}
    for old in staying:
        places.setdefault((old.path, old.line), ([], []))[0].append(old)
    for new in (printed for others in left.values() for printed in others.values()):
        places.setdefault((new.path, new.line), ([], []))[1].append(new)
    for gone, come in places.values():
        for ours, theirs in paired_lines(list(map(_line, gone)), list(map(_line, come))):
            yield None if ours is None else gone[ours], None if theirs is None else come[theirs]


def _has_only_moved(old: Expected, new: Diagnostic) -> bool:
    return bool(old.message or old.code) and _filled_in(old, new).wording == new.wording
