"""The files in golden/: which step reads each, and whether they prove anything."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from conform.common import wildcard
from conform.common.text import suggestion
from conform.model.entry import Entry
from conform.model.findings import Finding, fault
from conform.model.goldens import (
    EXIT,
    GAP_OVERLAY,
    STDERR,
    STREAMS,
    Golden,
    GoldenName,
    Goldens,
    file_target,
    is_golden_file,
    split_overlay,
)
from conform.model.layout import GOLDEN, RECORD
from conform.model.step import Step
from conform.model.tree import Tree


class Layers(NamedTuple):
    own: dict[GoldenName, Golden]
    overlays: dict[str, dict[GoldenName, Golden]]


def read_goldens(folder: Tree, place: Callable[[str], str]) -> Layers:
    """The goldens in a folder that is laid out as golden/ is. `place` says where each file is."""
    for link in map(place, folder.links):
        raise fault("bad-entry", f"{link} is a link; a golden must be a file of its own", link)
    layers = Layers({}, {})
    for file in filter(is_golden_file, folder.files):
        if f"{GOLDEN}/{file}" == RECORD:
            continue
        overlay, rest = split_overlay(file)
        name = GoldenName.parse(rest)
        is_executable = name.target.is_file and folder.is_executable(file)
        layer = layers.own if overlay is None else layers.overlays.setdefault(overlay, {})
        layer[name] = Golden(folder.read(file), place(file), "entry", is_executable)
        if overlay is not None:
            layer[name] = replace(layer[name], source="overlay")
    return layers


class Orphan(NamedTuple):
    """A golden that no step reads."""

    file: str
    """Its path in the entry."""
    golden: Golden
    why: str

    def finding(self) -> Finding:
        what = path = self.golden.path
        if self.golden.written_in == "settings":
            what = f"the `{self.file.removeprefix(f'{GOLDEN}/')}` that [entries] gives"
        return Finding("orphan-golden", f"no step reads {what}{self.why}", path)


def orphans(entry: Entry) -> Iterator[Orphan]:
    readers = {str(each.name) for each in entry.variants if each.has_own_goldens}
    for overlay, goldens in _layers(entry):
        if overlay is None or overlay in readers or (overlay == GAP_OVERLAY and entry.gap):
            lack = None
        elif overlay == GAP_OVERLAY:
            where = " in that configuration" if entry.configs else ""
            lack = f": there is no [gap]{where}{suggestion(overlay, readers)}"
        else:
            lack = f": there is no `different` variant `{overlay}` with its own goldens"
            if entry.configs:
                lack += ", and no such configuration"
            lack += suggestion(overlay, [*readers, *entry.configs])
        for name, golden in goldens.items():
            why = lack or _why_unread(entry, name)
            if (overlay, name.target) == (GAP_OVERLAY, EXIT) and not lack:
                why = why_unread(entry.steps, name)
            if name.target.is_absence and not lack:
                why = _why_no_absence(entry, overlay, name)
            if why is not None:
                file = name.file(overlay)
                yield Orphan(entry.places.overlaid.get(file, file), golden, why)


def _why_no_absence(entry: Entry, overlay: str | None, name: GoldenName) -> str | None:
    file = GoldenName(name.step, file_target(name.target.path))
    if overlay in (None, GAP_OVERLAY) or why_unread(entry.steps, name) is not None:
        return ": only a variant's `tree` can lack a file"
    if file not in entry.goldens or file in entry.overlays[overlay or ""]:
        return f": {file} must be a golden of the entry, and none of the variant"
    return None


def golden_faults(entry: Entry) -> Iterator[Finding]:
    yield from (orphan.finding() for orphan in orphans(entry))
    for _, goldens in _layers(entry):
        for name, golden in goldens.items():
            if _why_unread(entry, name) is None and _is_only_wildcards(entry, name, golden):
                yield Finding("vacuous-check", f"{golden.path} is only wildcards", golden.path)


def has_golden_file(entry: Entry) -> bool:
    """Whether a step reads one of its own goldens, and that golden could fail."""
    return any(
        _why_unread(entry, name) is None and not _is_only_wildcards(entry, name, golden)
        for name, golden in entry.goldens.items()
    )


def _layers(entry: Entry) -> list[tuple[str | None, Goldens]]:
    return [(None, entry.goldens), *entry.overlays.items()]


def _why_unread(entry: Entry, name: GoldenName) -> str | None:
    """None if a step reads the golden. Otherwise the end of a message, which may be empty."""
    if name.step in entry.left_out:
        return f": `when` leaves step `{name.step}` out"
    if name.target.is_absence:
        return ""
    if name.target == EXIT and why_unread(entry.steps, name) is None:
        return ": an overlay other than a configuration's can state only the last step's status"
    return why_unread(entry.steps, name)


def why_unread(steps: Sequence[Step], name: GoldenName) -> str | None:
    step = next((each for each in steps if each.name == name.step), None)
    if step and name.target == EXIT:
        return None
    if step and name.target.is_absence and step.tree_of(name.target.path):
        return None
    if step is None or not (name.target.is_stream or name.target.is_file):
        return _meant_name(steps, name)
    if name.target == STDERR and step.stderr == "stdout":
        return f": step `{name.step}` merges stderr into stdout"
    if step.mode(name.target) == "ignore":
        return f": step `{name.step}` ignores {name.target.path or name.target.kind}"
    if name.target == STDERR and step.dialogue is not None:
        return ": a dialogue's transcript is all in stdout"
    return None


def _meant_name(steps: Sequence[Step], name: GoldenName) -> str:
    targets = (*STREAMS, EXIT, file_target(""))
    heads = (GoldenName(each.name, target).head for each in steps for target in targets)
    return suggestion(name.head, [each for each in heads if each != name.head])


def _is_only_wildcards(entry: Entry, name: GoldenName, golden: Golden) -> bool:
    modes = (step.mode(name.target) for step in entry.steps if step.name == name.step)
    return (
        "wildcard" in modes
        and all(map(wildcard.pins_nothing, golden.content.blocks()))
        and bool(golden.content.size)
    )
