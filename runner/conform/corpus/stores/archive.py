"""An entry that is one txtar file.

An archive is in Go's txtar format. The text before the first marker is its README. If its markers
end in CRLF, every CRLF in it reads as LF. A member with no final newline has a marker such as `--
golden/run.stdout (no-eol) --`. It cannot hold a binary or executable file, a link, an empty folder
or a line that looks like a marker; `pack` and bless refuse those by name. As in git, its files have
no modes of their own.
"""

import posixpath
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import lru_cache

from conform.common import txtar
from conform.common.content import Content
from conform.common.text import decode, encode
from conform.corpus.package import MOST_DEPTH
from conform.corpus.reading import require_line_feeds
from conform.corpus.stores.store import Store
from conform.model.edits import Edit, FileChange
from conform.model.findings import Fault, Finding, fault
from conform.model.layout import ARCHIVE, README, corpus_path
from conform.model.places import Place
from conform.model.tree import Blob, Tree
from conform.system.paths import realpath, stays_inside

MOST_BYTES = 16 << 20
# Go would take these for text, and the member would vanish into the one above it.
_NEAR_MARKER = re.compile(
    rb"^(?:-- \S+(?: \(no-eol\))? --[ \t]+|"
    rb"[ \t]*-{2,3} *(?:golden/\S+?|entry\.toml|refuses\.txt) *-{0,3}[ \t]*|"
    rb"(?:golden/\S+|entry\.toml|refuses\.txt) --[ \t]*)\r?$",
    re.MULTILINE,
)


class ArchiveStore(Store, frozen=True):
    @property
    def path(self) -> str:
        return corpus_path(self.entry) + ARCHIVE

    def _bytes(self) -> bytes:
        content = Content.of_file(f"{self.root}/{self.path}")
        if content.size > MOST_BYTES:
            message = f"{self.path} is larger than the limit of {MOST_BYTES >> 20} MiB"
            raise fault("bad-entry", message, self.path, help="keep it as a folder")
        return content.read()

    def stored(self) -> Tree:
        require_line_feeds(data := self._bytes(), self.path)
        members = _members(data, self.path)
        return Tree().edited({name: Blob(each.data) for name, each in members.items()})

    def watched(self, files: Tree) -> tuple[list[str], bool]:
        return [self.path], True

    def place(self, file: str) -> str:
        with suppress(Fault, OSError):
            if member := _members(self._bytes(), self.path).get(file):
                end = member.line + member.data.count(b"\n", 0, -1) + bool(member.data)
                return Place.at(self.path, member.line or 1, range(member.line + 1, end + 1))
        return Place.at(self.path, None)

    def why_not(self, edits: Sequence[Edit]) -> str:
        for edit in edits:
            if edit.blob and (problem := why_no_member(edit.file, edit.blob)):
                return f"an archive cannot hold {edit.file}: {problem}; `conform unpack` it first"
        return ""

    def real_path(self, file: str) -> str:
        return realpath(f"{self.root}/{self.path}")

    def _change(self, path: str, edits: tuple[Edit, ...]) -> FileChange:
        archive = self._bytes()
        spelt = {name: member.name for name, member in _members(archive, self.path).items()}
        new = txtar.edited(archive, {spelt.get(edit.file, edit.file): edit.new for edit in edits})
        return FileChange(path, archive, new, edits=edits)


def why_no_member(name: str, blob: Blob) -> str:
    if blob.mode & 0o100:
        return "it is executable"
    if _NEAR_MARKER.search(blob.data):
        return "it has a line that looks like a marker"
    return txtar.why_not(name, blob.data)


@lru_cache(maxsize=4)
def _members(archive: bytes, path: str) -> Mapping[str, txtar.Member]:
    """By the names that they would have in a folder."""
    if b"\0" in archive:
        raise fault("bad-entry", f"{path} is not UTF-8 text", path, help="save it as UTF-8")
    found: dict[str, txtar.Member] = {}
    folders = set[str]()
    for member in txtar.members(archive):
        if near := _NEAR_MARKER.search(member.data):
            line = member.line + member.data.count(b"\n", 0, near.start()) + 1
            message = f"{path}: `{decode(near[0])}` is no marker; write `-- NAME --`, and no more"
            raise Fault(Finding("bad-entry", message, path, line))
        if member.name == txtar.COMMENT and not member.data:
            continue
        name = posixpath.normpath(member.name or README)
        above = {name[: match.start()] for match in re.finditer("/", name)}
        is_taken = name in folders or not found.keys().isdisjoint({name, *above})
        if problem := _name_problem(member.name or README, is_taken):
            raise Fault(Finding("bad-entry", f"{path}: `{name}` {problem}", path, member.line))
        found[name] = member
        folders |= above
    return found


def _name_problem(name: str, is_taken: bool) -> str:
    parts = name.split("/")
    if not stays_inside(name) or parts[-1] in ("", ".") or not name.isprintable():
        return "must be a file's relative path, with no `..`"
    if len(parts) > MOST_DEPTH or len(name) > 1000 or any(len(encode(p)) > 255 for p in parts):
        return "is too long, or too deep"
    return "occurs twice, as a member, a folder or the README" if is_taken else ""
