"""Which damages of the subject's output went unnoticed."""

from collections.abc import Iterator, Mapping

from conform.common.damage import KINDS
from conform.common.text import count

Kinds = Mapping[str, bool]
"""For each damage that was tried on an entry, whether it noticed."""


def details(entries: Mapping[str, Kinds]) -> dict[str, dict[str, object]]:
    """This is `details.damage` in the JSON report."""
    table: dict[str, dict[str, object]] = {}
    for kind in KINDS:
        tried, missed = _tally(entries, kind)
        table[kind] = {"tried": len(tried), "missed": missed}
    return table


def missed_lines(entries: Mapping[str, Kinds]) -> Iterator[str]:
    for kind in KINDS:
        tried, missed = _tally(entries, kind)
        if missed:
            total = count(len(tried), "entry", "entries")
            yield f"{kind}: missed by {len(missed)} of {total}, such as {missed[0]}"


def _tally(entries: Mapping[str, Kinds], kind: str) -> tuple[list[str], list[str]]:
    tried = [name for name, kinds in entries.items() if kind in kinds]
    return tried, [name for name in tried if not entries[name][kind]]
