"""golden/blessed.toml: which of an entry's files `--bless` wrote, and why."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from typing import Any

from msgspec.structs import replace

from conform.common.content import Content
from conform.common.patterns import deferred
from conform.common.text import decode, some
from conform.corpus.reading import parse_toml, text_of
from conform.model.edits import Edit
from conform.model.findings import Finding
from conform.model.goldens import Origin
from conform.model.layout import GOLDEN, RECORD, REFUSES
from conform.model.schema.files import BlessedFile, Blessing
from conform.model.tree import Tree

Record = dict[str, Blessing]
"""By the file's path in the entry."""

_HEADER = "# Written by `conform run --bless`. A golden whose hash is not here is pinned.\n\n"


_CONFLICT = deferred(
    r"^<{7} [^\n]*\n(.*?)(?:^\|{7}.*?)?^={7}\r?\n(.*?)^>{7} [^\n]*\n?", re.MULTILINE | re.DOTALL
)


def read_record(files: Tree, path: str) -> Record:
    """`path` is where reports say that the record is."""
    if RECORD not in files.files:
        return {}
    text = text_of(files.read(RECORD), path, "bad-entry")
    table: Record = {}
    # After a merge conflict both sides count, so that no reason is lost before a bless mends it.
    for side in dict.fromkeys(_CONFLICT.sub(rf"\{number}", text) for number in (2, 1)):
        for key, each in parse_toml(side, path, BlessedFile, "bad-entry")[0].files.items():
            other = table.get(key, each)
            table[key] = each if other == each else replace(each, replaces=other)
    return {_file_of(key): each for key, each in table.items()}


def _file_of(key: str) -> str:
    """A key is a path from golden/, except for refuses.txt."""
    return key if key == REFUSES else posixpath.normpath(f"{GOLDEN}/{key}")


def _key_of(file: str) -> str:
    return file if file == REFUSES else posixpath.relpath(f"/{file}", f"/{GOLDEN}")


def has_conflict(files: Tree) -> bool:
    return RECORD in files.files and bool(_CONFLICT.search(decode(files.read(RECORD).read())))


def record_faults(files: Tree, record: Record, path: str) -> Iterator[Finding]:
    if has_conflict(files):
        yield Finding("stale-record", f"{path} holds a merge conflict", path)
    elif gone := [name for name in record if name not in files.files]:
        advice = "restore it (does git ignore it?), or forget it: `conform run --bless`"
        message = f"{path} records {some(gone)}, which is gone"
        yield Finding("stale-record", message, path, help=advice)


def to_mend(files: Tree, record: Record) -> list[str]:
    """The files whose records must be written again, or dropped, to clear `stale-record`."""
    gone = [name for name in record if name not in files.files]
    if not has_conflict(files):
        return gone
    disputed = [name for name, each in record.items() if each.replaces]
    if gone or disputed:
        return gone + disputed
    return [name for name in record if blessing_of(files, name, record)]


def blessing_of(files: Tree, name: str, record: Record) -> Blessing | None:
    """The record of a file, if the file is still what a bless wrote. Otherwise it is pinned."""
    blessing = record.get(name)
    if blessing is None or name not in files.files:
        return None
    actual = files.read(name).sha256()
    versions = (blessing, blessing.replaces)
    return next((each for each in versions if each and each.sha256 == actual), None)


def origin_of(files: Tree, record: Record) -> Origin:
    """An entry is recorded if any one of its files is."""
    return "recorded" if any(blessing_of(files, name, record) for name in record) else "pinned"


def after_edits(record: Record, edits: Sequence[Edit], reason: str) -> Record:
    after = dict(record)
    for name, new in (answer for edit in edits for answer in edit.answers):
        if new is None:
            after.pop(name, None)
        else:
            after[name] = Blessing(Content(new).sha256(), reason)
    return after


def during_edits(record: Record, files: Tree, edits: Sequence[Edit], reason: str) -> Record:
    """A record that is true before, during and after the edits: it names both versions."""
    during, after = dict(record), after_edits(record, edits, reason)
    for name in (name for edit in edits for name, new in edit.answers if new is not None):
        # An answer that stands in the source is no file, and keeps its record as that is.
        old = blessing_of(files, name, record) if name in files.files else record.get(name)
        during[name] = replace(after[name], replaces=old and replace(old, replaces=None))
    return during


def as_bytes(record: Record) -> bytes | None:
    """The text of blessed.toml, or None if the entry needs none."""
    import tomli_w

    def table(each: Blessing) -> dict[str, Any]:
        earlier = {"replaces": table(each.replaces)} if each.replaces else {}
        return {"sha256": each.sha256, "reason": each.reason, **earlier}

    tables = {_key_of(name): table(each) for name, each in record.items()}
    text = _HEADER + tomli_w.dumps({"files": dict(sorted(tables.items()))})
    return text.encode() if record else None
