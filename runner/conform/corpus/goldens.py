"""The files in golden/: which step reads each, and whether they prove anything."""

import os
from collections.abc import Iterator, Mapping, Sequence

from conform.common import wildcard
from conform.common.content import Content
from conform.common.text import suggestion
from conform.corpus.package import scan
from conform.corpus.reading import read_optional
from conform.findings import Finding, fault
from conform.model import Edits, Golden, Goldens
from conform.schema.files import BlessedFile, Blessing
from conform.schema.steps import STREAMS, Step

RECORD = "blessed.toml"


def read_golden_folder(root: str, path: str) -> dict[str, Content]:
    """By path in the folder. Dotfiles are goldens only below a `STEP.files`."""
    tree = scan(root, path)
    if tree.links:
        link = f"{path}/{tree.links[0]}"
        raise fault("bad-entry", f"{link} is a link; a golden must be a file of its own", link)
    return {
        name: Content.of_file(f"{tree.folder}/{name}")
        for name in tree.files
        if ".files/" in name or not (name[0] == "." or "/." in name)
    }


def with_edits(files: dict[str, Content], edits: Edits) -> dict[str, Content]:
    """The folder as it would be after a bless."""
    changed = {name.removeprefix("golden/"): edits[name] for name in edits if "/" in name}
    kept = {name: content for name, content in files.items() if name not in changed}
    return kept | {name: Content(data) for name, data in changed.items() if data is not None}


def split_layers(files: Mapping[str, Content], path: str) -> tuple[Goldens, dict[str, Goldens]]:
    """The entry's own goldens, and those in each `@NAME/`."""
    own: dict[str, Golden] = {}
    overlays: dict[str, dict[str, Golden]] = {}
    for name, content in files.items():
        layer, slash, rest = name.partition("/")
        if slash and layer[0] == "@":
            overlays.setdefault(layer[1:], {})[rest] = Golden(f"{path}/{name}", content, True)
        elif name != RECORD:
            own[name] = Golden(f"{path}/{name}", content)
    return own, dict(overlays)


def golden_faults(
    goldens: Goldens, steps: Sequence[Step], left_out: Sequence[str]
) -> Iterator[Finding]:
    by_name = {str(step.name): step for step in steps}
    for name, golden in goldens.items():
        head, slash, _ = name.partition("/")
        owner, _, kind = head.rpartition(".")
        step = by_name.get(owner)
        if step is None or kind not in (("files",) if slash else STREAMS):
            names = [f"{each}.{kind}" for each in by_name for kind in (*STREAMS, "files")]
            why = f": `when` leaves step `{owner}` out" if owner in left_out else ""
            why = why or suggestion(head, [each for each in names if each != head])
        elif not slash and step.mode(kind) == "ignore":
            why = f": step `{owner}` ignores {kind}"
        elif kind == "stderr" and step.dialogue is not None:
            why = ": a dialogue's transcript is all in stdout"
        else:
            if not slash and step.mode(kind) == "wildcard" and _pins_nothing(golden):
                yield Finding("vacuous-check", f"{golden.path} is only wildcards", golden.path)
            continue
        yield Finding("orphan-golden", f"no step reads {golden.path}{why}", golden.path)


def _pins_nothing(golden: Golden) -> bool:
    return wildcard.pins_nothing(next(golden.content.blocks(), b""))


def read_record(root: str, entry: str) -> dict[str, Blessing]:
    return read_optional(root, f"{entry}/golden/{RECORD}", BlessedFile, "bad-entry").files


def blessing_of(folder: str, name: str, record: Mapping[str, Blessing]) -> Blessing | None:
    """The record of a file of the entry in `folder`, unless the file is pinned."""
    blessing = record.get(name.removeprefix("golden/"))
    if blessing is None or not os.path.isfile(f"{folder}/{name}"):
        return None
    import hashlib

    with open(f"{folder}/{name}", "rb") as file:
        actual = hashlib.file_digest(file, "sha256").hexdigest()
    records = (blessing, blessing.replaces)
    return next((each for each in records if each and each.sha256 == actual), None)
