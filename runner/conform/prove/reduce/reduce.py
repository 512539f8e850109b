"""From a failing entry to a new, small one. Each improvement is written at once.

It ends when no single file, line or token can go. Fixtures are not reduced, and the new entry keeps
the original's goldens. That is a folder, unless a case is reduced to a name in its own group. The
fault is the same if:

- a crash has the same cause, and a wrapped exception the same first one;
- the same step times out;
- the same annotation is unmet on a line with the same text, and no new one is;
- a line or a status that differed from the base's still does, and nothing new differs. A line that
  differs on an empty input too counts only if no other does.

The script of `--script` tests the files in the current folder, or the file that it is given. It
does not build the subject.
"""

from collections import deque
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager, nullcontext
from functools import partial
from itertools import islice

from msgspec import Struct
from msgspec.structs import replace

from conform.common.text import count, decode, encode
from conform.corpus.configs import in_configs
from conform.corpus.discovery import discover
from conform.corpus.goldens import orphans
from conform.corpus.loading import MAY_LACK, as_far_as_read, load
from conform.corpus.stores.store import Store
from conform.engine.engine import Engine
from conform.engine.pool import answers
from conform.engine.skips import skipped_entry
from conform.model.checks import dialects_of
from conform.model.edits import DiskChange, Edit
from conform.model.entry import Entry
from conform.model.findings import Fault, fault, notes
from conform.model.results import Result
from conform.model.tree import Blob
from conform.prove.checkouts import own_source
from conform.prove.prover import Prover
from conform.prove.reduce.copying import copy_entry
from conform.prove.reduce.fault import SameFault, Sign, Tester, banners_in, wanted_from
from conform.prove.reduce.search import Files, Search
from conform.subject.git.revisions import commit_of, repository_of
from conform.system.environment import processor_count
from conform.system.signals import uninterrupted
from conform.writer.writer import writing

MOST_BYTES = 16 << 20
Changes = Mapping[str, Blob | None]


class Size(Struct, frozen=True):
    files: int
    lines: int
    bytes: int

    @classmethod
    def of(cls, files: Files) -> "Size":
        texts = files.values()
        return cls(len(files), sum(len(each.splitlines()) for each in texts), sum(map(len, texts)))

    def __str__(self) -> str:
        return (
            f"{count(self.files, 'file')}, {count(self.lines, 'line')}, {count(self.bytes, 'byte')}"
        )


class Reduction(Struct):
    """The `details` of the JSON report. It is true at every moment."""

    fault: str
    before: Size
    after: Size
    entry: str | None = None
    path: str | None = None
    tries: int = 0


class Trials:
    """Workers that stay up while they test one round of inputs after another."""

    def __init__(self, engine: Engine, tester: Tester) -> None:
        self._queue = deque[tuple[int, Changes]]()
        self._answers = answers(
            tester.project,
            engine.request,
            lambda item, place: tester.signs(item[1], place),
            self._queue,
        )

    def signs(self, inputs: Sequence[Changes]) -> list[frozenset[Sign]]:
        self._queue += enumerate(inputs)
        found = {index: signs for (index, _), signs in islice(self._answers, len(inputs))}
        return [found[index] or frozenset() for index in range(len(inputs))]

    def close(self) -> None:
        self._answers.close()


@contextmanager
def testers(engine: Engine, base: str | Sequence[str] | None) -> Iterator[list[Tester]]:
    """One for each configuration of the selected entry, with the subjects built."""
    project, found = engine.project, engine.select_one()
    for loaded in (load(project, each) for each in found):
        findings = Result.of(loaded).findings
        if faults := [
            each for each in findings if each.code not in MAY_LACK or not as_far_as_read(loaded)
        ]:
            raise Fault(*faults)
    if isinstance(base, str):
        base = commit_of(repository_of(own_source(project)), base)
    with Prover(engine, found) as prover:
        names = [
            name
            for name, each in prover.subjects.named.items()
            if each and each.spec.mentions_source
        ]
        with nullcontext() if base is None else prover.checkouts.base(base, names) as other:
            yield [
                Tester(project, each, prover.subjects, other)
                for each in found
                if isinstance(each, Store)
            ]


def find_fault(engine: Engine, choices: Sequence[Tester]) -> tuple[Tester, SameFault]:
    for tester in choices:
        loaded = load(tester.project, tester.store)
        entry = as_far_as_read(loaded)
        if entry is None or skipped_entry(entry, tester.here, skips_fail=False):
            continue
        tester = _without_banners(engine, tester) if tester.base else tester
        with closing(Trials(engine, tester)) as trials:
            first, second = trials.signs([{}, {}])
        if (wanted := wanted_from(first) or wanted_from(second)) is None:
            continue
        if not (wanted.is_met(first) and wanted.is_met(second)):
            message = f"two runs of {entry.id} do not show the same fault; one shows {wanted}"
            raise fault("cannot-reduce", message, entry.path, help="make the entry repeatable")
        lacks = frozenset(each.code for each in Result.of(loaded).findings)
        return replace(tester, may_lack=lacks), wanted
    if choices[0].base:
        message, advice = (
            "the subject and the base agree on it",
            "choose a base that answers otherwise",
        )
    else:
        message, advice = "it shows no crash, hang or unmet annotation", ""
    raise fault("cannot-reduce", message, choices[0].store.path, help=advice)


def _without_banners(engine: Engine, tester: Tester) -> Tester:
    """What differs on every input is not this input's fault, unless nothing else differs."""
    entry, files = input_of(tester)
    with closing(Trials(engine, tester)) as trials:
        (signs,) = trials.signs([as_changes(entry, (), files, dict.fromkeys(files, b""))])
    if not (banners := banners_in(signs)):
        return tester
    with closing(Trials(engine, sharper := replace(tester, banners=banners))) as trials:
        return sharper if wanted_from(trials.signs([{}])[0]) else tester


def input_of(tester: Tester) -> tuple[Entry, Files]:
    """The entry, and those files of its package that are its own."""
    entry = as_far_as_read(load(tester.project, tester.store))
    assert entry is not None
    names = entry.case.own_files if entry.case else entry.package.files
    if sum(entry.package.read(name).size for name in names) > MOST_BYTES:
        message = f"its files hold more than {MOST_BYTES >> 20} MiB"
        raise fault("cannot-reduce", message, entry.path, help="move what must stay to a fixture")
    return entry, {name: entry.package.read(name).read() for name in names}


def as_changes(entry: Entry, executables: Container[str], old: Files, new: Files) -> Changes:
    return {
        entry.package_folder + name: Blob.of(new[name], executable=name in executables)
        if name in new
        else None
        for name in old.keys() | new.keys()
        if new.get(name) != old.get(name)
    }


def reduce(
    engine: Engine, tester: Tester, wanted: SameFault, name: str, show: Callable[[Reduction], None]
) -> Reduction:
    """`show` is called when the copy is made, and each time that it gets smaller."""
    original, files = input_of(tester)
    state = engine.report.details["reduction"] = Reduction(
        str(wanted), Size.of(files), Size.of(files)
    )
    tester = _copy(engine, tester, wanted, original, name)
    entry, files = input_of(tester)
    state.entry, state.path = entry.entry, str(entry.path)
    executables = set(filter(entry.package.is_executable, files))
    show(state)
    with closing(Trials(engine, tester)) as trials:

        def test(candidates: Sequence[Files]) -> list[bool]:
            state.tries += len(candidates)
            inputs = [as_changes(entry, executables, files, each) for each in candidates]
            # A case that is gone would be no entry.
            return [
                wanted.is_met(signs) and bool(each or not entry.case)
                for signs, each in zip(trials.signs(inputs), candidates, strict=True)
            ]

        def improved(smaller: Files) -> None:
            nonlocal files
            with uninterrupted():
                old = as_changes(entry, executables, smaller, files)
                _write(engine, tester.store, old, as_changes(entry, executables, files, smaller))
                files, state.after = smaller, Size.of(smaller)
            show(state)

        workers = engine.request.jobs or processor_count()
        Search(files, test, improved, workers, partial(_answer_start, entry)).run()
        if not wanted.is_met(trials.signs([{}])[0]):
            message = f"{entry.id} does not show the fault each time"
            raise fault("cannot-reduce", message, entry.path, help="make the entry repeatable")
    if last := as_far_as_read(load(tester.project, tester.store)):
        unread = {orphan.file: tester.store.files().blob(orphan.file) for orphan in orphans(last)}
        _write(engine, tester.store, unread, dict.fromkeys(unread))
    return state


def _copy(engine: Engine, tester: Tester, wanted: SameFault, entry: Entry, name: str) -> Tester:
    """A tester of the new entry, which is gone again unless it shows the fault."""
    old = tester.project
    with ExitStack() as undo:
        with writing(old.root, engine.note) as writer, uninterrupted():
            name, changes = copy_entry(writer, old, tester.store, entry, name)
            undo.callback(_take_back, engine, changes)
        project = old.reread()
        stores = [
            each for each in in_configs(project, discover(project, name)) if isinstance(each, Store)
        ]
        for store in sorted(stores, key=lambda each: each.config != entry.config)[:1]:
            with closing(
                Trials(engine, copy := replace(tester, project=project, store=store))
            ) as trials:
                if wanted.is_met(trials.signs([{}])[0]):
                    undo.pop_all()
                    return copy
        detail = notes(
            *(f.message for each in stores[:1] for f in Result.of(load(project, each)).findings)
        )
        message = f"a copy of the entry at {name} does not show the fault, so it was removed"
        advice = (
            "if a step spells the case's name, write `{file}` there"
            if stores and stores[0].group == tester.store.group
            else "give --to a name in the entry's own group"
        )
        raise fault("cannot-reduce", message, detail=detail, help=advice)


def _take_back(engine: Engine, changes: Sequence[DiskChange]) -> None:
    with writing(engine.project.root, engine.note) as writer:
        writer.write([replace(each, old=each.new, new=each.old) for each in reversed(changes)])


def _write(engine: Engine, store: Store, old: Changes, new: Changes) -> None:
    edits = [
        Edit.between(file, store.place(file), old[file], new[file], ()) for file in sorted(new)
    ]
    # The search tries its inputs in folders that are still there, so none is taken along.
    changes = [replace(change, keep="") for change in store.changes(edits)]
    with writing(store.root, engine.note) as writer:
        writer.write(changes)


def _answer_start(entry: Entry, name: str, line: bytes) -> int:
    """Where the answers in a line start, with the space before them."""
    text = decode(line)
    starts = [dialect.answer_start(entry, name, text) for dialect in dialects_of(entry)]
    start = min((start for start in starts if start is not None), default=None)
    return len(line) if start is None else len(encode(text[:start].rstrip()))
