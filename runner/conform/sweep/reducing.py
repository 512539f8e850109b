"""`conform sweep --reduce`: from one cause to a small entry that shows it."""

import json
import re
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from conform.common.content import TooLarge
from conform.common.text import some
from conform.corpus.naming import place_for
from conform.corpus.sweeps import takes_one_file
from conform.engine.engine import Engine
from conform.engine.pool import Workplace
from conform.model.causes import Cause
from conform.model.findings import Fault, fault
from conform.model.layout import STATE
from conform.model.schema.files import Sweep
from conform.model.tree import Blob, Tree
from conform.prove.reduce.reduce import MOST_BYTES, Size
from conform.prove.reduce.search import Files, Search
from conform.report.causes import grouped, hits_of
from conform.sweep.batches import Batch, Sides
from conform.sweep.entries import Said, said_by, tree_with, write_entry
from conform.sweep.hits import Tally
from conform.sweep.projects import Target, selected, targets_of, tree_of
from conform.sweep.sweep import EXAMPLES, Sweeping, made_ready
from conform.sweep.workspace import Workspace
from conform.system.environment import processor_count
from conform.system.signals import Interrupted, uninterrupted

_LEAST_ID = 4


class Reduced(NamedTuple):
    cause: Cause
    origin: str
    before: Size
    after: Size
    path: str
    said: Sequence[Said]


class _Shown(NamedTuple):
    cause: Cause
    said: Sequence[Said]


class _Example:
    """One file of a project, or all that a sweep selects there, and the cause that it must keep."""

    def __init__(
        self, engine: Engine, sides: Sides, target: Target, file: str | None, cause: str
    ) -> None:
        self._project, self._sides, self._cause = engine.project, sides, cause
        self.target, self.file, self.tree = target, file, tree_of(target.folder)[0]
        self.inputs = selected(self.tree, target.sweep)

    def starts(self) -> list[tuple[list[str], list[str]]]:
        """The files to begin with, and those of them that the steps get. The fewest come first."""
        everything, inputs = [*self.tree.files, *self.tree.links], set(self.inputs)
        if self.file is None:
            return [(self.inputs, self.inputs), (everything, self.inputs)]
        settings = [name for name in everything if name not in inputs and self.size(name) < 1 << 16]
        own = [self.file]
        starts = [(own, own), ([*own, *settings], own), (everything, own)]
        is_alone = takes_one_file(self._project.sweep_steps[self.target.sweep.name])
        return starts if is_alone else [*starts, (everything, self.inputs)]

    def size(self, name: str) -> int:
        return 0 if name in self.tree.links else self.tree.size(name)

    def read(self, name: str) -> bytes:
        """A link counts as an empty file, so that the search can drop it."""
        return b"" if name in self.tree.links else self.tree.read(name).read()

    def as_tree(self, files: Files) -> Tree:
        links = {name: to for name, to in self.tree.links.items() if name in files}
        blobs = {
            name: Blob.of(
                data, executable=name in self.tree.files and self.tree.is_executable(name)
            )
            for name, data in files.items()
            if name not in links
        }
        return tree_with(blobs, links)

    def shown_by(self, files: Files, given: Sequence[str], place: Workplace) -> _Shown | None:
        if not (given := [name for name in given if name in files]):
            return None
        workspace = Workspace(self.as_tree(files), place.settings.run_folder)
        tally, name = Tally(self.target, workspace.tree), str(self.target.sweep.name)
        try:
            both = Batch(
                self._project, name, self._sides, workspace, place.settings, tally
            ).note_once(given)
            causes = (hits.cause for result in tally.result().results for hits in hits_of(result))
            cause = next((cause for cause in causes if cause.id == self._cause), None)
            return _Shown(cause, said_by(both, workspace.tree)) if cause else None
        except (Fault, TooLarge):
            return None
        finally:
            workspace.remove()


def reduce_cause(
    engine: Engine,
    sweeps: Sequence[Sweep],
    sides: Sides,
    wanted: str,
    name: str,
    show: Callable[[Size], None],
) -> Reduced:
    """After an interrupt, the entry has the smallest input so far."""
    place_for(engine.project, name)
    example = _example(engine, sweeps, sides, wanted)
    queue = deque[tuple[int, Files, Sequence[str]]]()
    arriving = engine.runner.answers(
        lambda item, place: example.shown_by(item[1], item[2], place), queue
    )

    def tried(candidates: Sequence[Files], given: Sequence[str]) -> list[_Shown | None]:
        queue.extend((number, files, given) for number, files in enumerate(candidates))
        found = {item[0]: shown for item, shown in islice(arriving, len(candidates))}
        return [found[number] for number in range(len(candidates))]

    with closing(arriving):
        first, given, shown = _start(example, tried)
        search = Search(
            first,
            lambda candidates: list(map(bool, tried(candidates, given))),
            lambda files: show(Size.of(files)),
            engine.request.jobs or processor_count(),
            lambda _, line: len(line),
        )
        origin = example.target.name_of(example.file)
        try:
            search.run()
            shown = tried([search.files], given)[0] or shown
        except Interrupted:
            engine.note(f"{name} has the smallest input so far")
            raise
        finally:
            with uninterrupted():
                tree, kept = (
                    example.as_tree(search.files),
                    [file for file in given if file in search.files],
                )
                path = write_entry(
                    engine, name, example.target, origin, tree, kept, shown.cause, shown.said
                )
    return Reduced(shown.cause, origin, Size.of(first), Size.of(search.files), path, shown.said)


def _start(
    example: _Example, tried: Callable[[Sequence[Files], Sequence[str]], list[_Shown | None]]
) -> tuple[Files, Sequence[str], _Shown]:
    origin = example.target.name_of(example.file)
    for names, given in example.starts():
        if sum(map(example.size, names)) > MOST_BYTES:
            message = (
                f"{origin} shows that cause only among more than {MOST_BYTES >> 20} MiB of files"
            )
            raise fault("cannot-reduce", message, help="sweep a smaller folder of that project")
        files = {name: example.read(name) for name in names}
        files, words = _plainly_named(files, given)
        first, second = tried([files, files], words)
        if first and second:
            return files, words, first
    advice = "sweep again with the same base; a cause that comes and goes cannot be reduced"
    raise fault("cannot-reduce", f"{origin} does not show that cause each time", help=advice)


def _plainly_named(files: Files, given: Sequence[str]) -> tuple[Files, Sequence[str]]:
    """A step cannot spell a name with braces, or one that is no text, so it gets a plain one."""
    odd = [name for name in given if re.search(r"[{}]", name) or not name.isprintable()]
    plain = {name: re.sub(r"[^\w./-]", "_", name, flags=re.ASCII) for name in odd}
    renamed = {plain.get(name, name): data for name, data in files.items()}
    return renamed, [plain.get(name, name) for name in given]


def _example(engine: Engine, sweeps: Sequence[Sweep], sides: Sides, wanted: str) -> _Example:
    """The last sweep here has named it, or else a new one must."""
    targets, known = targets_of(engine.project, sweeps), dict[str, str]()
    with suppress(OSError, ValueError, TypeError):
        known = dict(json.loads(Path(engine.project.root, STATE, EXAMPLES).read_bytes()))
    if found := _among(engine, sides, targets, known, wanted):
        return found
    engine.note("the last sweep here did not show that cause, so the projects are swept again")
    Sweeping(engine, sweeps, lambda _: None).run(sides)
    known = {group.cause.id: group.example_in for group in grouped(engine.report.entries)}
    engine.report.entries.clear()
    if found := _among(engine, sides, targets, known, wanted):
        return found
    raise fault(
        "no-match", f"no hit has the cause `{wanted}`", help="copy an id from `conform sweep`"
    )


def _among(
    engine: Engine, sides: Sides, targets: Sequence[Target], known: dict[str, str], wanted: str
) -> _Example | None:
    causes = [cause for cause in known if cause.startswith(wanted) and len(wanted) >= _LEAST_ID]
    if causes[1:]:
        raise fault("bad-usage", f"`{wanted}` could be any of {some(causes)}")
    for cause in causes:
        for target in (each for each in targets if f"{known[cause]}/".startswith(f"{each.name}/")):
            made_ready(engine, target)
            for file in (None, *tree_of(target.folder)[0].files):
                if target.name_of(file) == known[cause]:
                    return _Example(engine, sides, target, file, cause)
    return None
