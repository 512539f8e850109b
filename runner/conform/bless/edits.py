"""From the proposals of an entry's results to edits of its files.

The shared golden changes when every configuration ran and all agree. Otherwise only overlays do.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from conform.bless.editor import Proposal
from conform.bless.sources import SourceChanges, holder_of, source_changes
from conform.corpus.answers import inline_goldens
from conform.corpus.goldens import why_unread
from conform.corpus.records import Record, blessing_of, read_record
from conform.corpus.stores.store import Store
from conform.corpus.validation import lacks_golden
from conform.model.checks import Answers
from conform.model.edits import LABELS, Edit, Replaced
from conform.model.entry import Entry
from conform.model.goldens import EXIT, golden_name_of, in_config, layers_below, out_of_config
from conform.model.layout import RECORD, REFUSES
from conform.model.tree import Blob, Tree


class Changes(NamedTuple):
    """What one round of proposals comes to."""

    goldens: Answers
    source: SourceChanges


def changes_for(entry: Entry, store: Store, proposals: Sequence[Proposal]) -> Changes:
    """`proposals` are those of the entry's results that can be blessed.

    Raises Declined if the entry's source cannot say what they ask for.
    """
    files = store.files().edited(inline_goldens(entry))
    record = read_record(files, store.place(RECORD))
    new = _tidied(files, proposals)
    remaining = files.edited({file: None for file, blob in new.items() if blob is None})
    streams = Answers()
    for file in sorted({file for each in proposals for file in each.answers}):
        goes_inline = _goes_inline(entry, store, file)
        changes = _Layers(file, remaining, proposals).changes(
            is_recorded=bool(blessing_of(files, file, record)),
            can_share=goes_inline or _can_share(entry, store, files, file),
        )
        if changes[file] == files.blob(file) and file not in new:
            del changes[file]
        elif goes_inline:
            streams[file] = changes.pop(file)
        new |= changes
    asked = {each.result.config: each.differences for each in proposals}
    if not (streams or any(asked.values())):
        return Changes(new, SourceChanges())
    source = source_changes(entry, asked, streams)
    for file, labels in source.labels.items():
        if blessing_of(files, file, record):
            labels.discard("pinned")
        if lacks_golden(entry):
            labels.add("new")
        for golden in source.streams[file]:
            labels.update(_labels(golden, streams[golden] or Blob(b""), files, record, proposals))
    return Changes(new, source)


def _tidied(files: Tree, proposals: Sequence[Proposal]) -> Answers:
    """The goldens that only need recording, and those that nothing reads."""
    mended: Answers = {file: files.blob(file) for each in proposals for file in each.mended}
    return mended | {file: None for each in proposals for file in each.orphans}


def _goes_inline(entry: Entry, store: Store, file: str) -> bool:
    """Whether a golden stands in the source, or has no other place."""
    name = golden_name_of(file)
    if store.can_hold(file):
        golden = entry.goldens.get(name) if name.file() == file else None
        return golden is not None and golden.written_in == "package"
    has_overlays = any(store.can_hold(in_config(file, config)) for config in entry.configs)
    return not has_overlays and holder_of(entry, file) is not None


def _can_share(entry: Entry, store: Store, files: Tree, file: str) -> bool:
    """Whether one file can serve all configurations."""
    if not entry.configs:
        return True
    # The entry's own `exit` leaves no room for a shared status.
    has_overlay = any(in_config(file, config) in files.files for config in entry.configs)
    if golden_name_of(file).target == EXIT and file not in files.files and has_overlay:
        return False
    return store.can_hold(file)


def edits_for(
    entry: Entry, store: Store, changes: Changes, proposals: Sequence[Proposal]
) -> tuple[Edit, ...]:
    """`store` is the entry as it is stored, and `entry` as it is with its new source."""
    stored, mended = store.files(), {file for each in proposals for file in each.mended}
    files = stored.edited(inline_goldens(entry))
    record, edits = read_record(files, store.place(RECORD)), []
    for file, blob in changes.goldens.items():
        if blob != stored.blob(file) or file in mended:
            labels = _labels(file, blob, files, record, proposals)
            edit = Edit.between(file, store.place(file), stored.blob(file), blob, labels)
            edits.append(with_replaced(edit, files, entry.configs))
    for file, blob in changes.source.files.items():
        own = changes.source.labels[file]
        labels = tuple(label for label in LABELS if label in own)
        edit = Edit.between(file, store.place(file), stored.blob(file), blob, labels)
        recorded = dict(changes.source.streams.get(file, {}))
        if file in changes.source.restated:
            recorded[file] = edit.new
        edits.append(replace(edit, recorded=tuple(recorded.items())))
    return tuple(sorted(edits, key=lambda each: each.file))


def with_replaced(edit: Edit, files: Tree, configs: Sequence[str]) -> Edit:
    """`files` has the entry's answers so far, and among them those that are no files."""
    if edit.old is not None or edit.new is None:
        return edit
    if (held := _holder_so_far(edit.file, files, configs)) is None:
        return edit
    name = "the answer in [entries]" if held == edit.file else held
    return replace(edit, replaced=Replaced(name, files.read(held).read()))


def _holder_so_far(file: str, files: Tree, configs: Sequence[str]) -> str | None:
    """The file itself if it exists, or else the one whose place it would take."""
    layers = (file, *layers_below(file, configs))
    return next((each for each in layers if each in files.files), None)


class _Layers:
    """One golden: its shared file, and each configuration's own."""

    def __init__(self, file: str, files: Tree, proposals: Sequence[Proposal]) -> None:
        self._file, self._files, self._proposals = file, files, proposals
        ran = {each.result.config: each for each in proposals}
        name = golden_name_of(file)
        self._ran = ran.keys() >= set(proposals[0].configs)
        self._wanted: dict[str | None, Blob | None] = {}
        """What each configuration that reads the golden needs it to be."""
        for config in proposals[0].configs or [None]:
            own = ran.get(config)
            if own and file in own.answers:
                self._wanted[config] = own.answers[file]
            elif own is None or file == REFUSES or why_unread(own.steps or (), name) is None:
                self._wanted[config] = files.blob(in_config(file, config)) or files.blob(file)

    def changes(self, *, is_recorded: bool, can_share: bool) -> Answers:
        shared = self._shared(can_share=can_share)
        asked = {each.result.config for each in self._proposals if self._file in each.answers}
        needless = {each.result.config for each in self._proposals if self._file in each.needless}
        was_pinned = self._file in self._files.files and not is_recorded
        if needless == self._wanted.keys() and not was_pinned:
            shared = None
        moved = shared != self._files.blob(self._file)
        changes: Answers = {}
        for config, blob in self._wanted.items():
            is_shared = blob == shared or (shared is None and config in needless)
            if config is not None and (config in asked or moved or is_shared):
                changes[in_config(self._file, config)] = None if is_shared else blob
        return changes | {self._file: shared}

    def _shared(self, *, can_share: bool) -> Blob | None:
        wanted = list(self._wanted.values())
        if self._ran and can_share and all(each == wanted[0] for each in wanted):
            return wanted[0]
        # An overlay cannot say that a file is absent, so the others each get their own.
        return None if None in wanted else self._files.blob(self._file)


def _labels(
    file: str, new: Blob | None, files: Tree, record: Record, proposals: Sequence[Proposal]
) -> tuple[str, ...]:
    twin = out_of_config(file, proposals[0].configs)[1]
    answers = [each.answers[twin] for each in proposals if twin in each.answers]
    is_first = any(twin in each.firsts for each in proposals)
    replaced = _given_up(file, files, proposals[0].configs, is_first=is_first) if new else file
    is_status = golden_name_of(twin).target == EXIT
    if new:
        is_empty = not new.data.strip()
    else:
        is_empty = not all(blob and blob.data for blob in answers) and _is_emptied(
            twin, proposals, files
        )
    is_pinned = replaced is not None and not blessing_of(files, replaced, record)
    applies = {
        "new": is_first and not is_status,
        "pinned": is_pinned and twin != REFUSES and not is_status,
        "empty": is_empty and not golden_name_of(twin).target.is_absence,
        "codes": twin == REFUSES,
        "exit": is_status and bool(answers),
    }
    return tuple(label for label in LABELS if applies[label])


def _given_up(file: str, files: Tree, configs: Sequence[str], *, is_first: bool) -> str | None:
    """The golden that a new text for this file gives up, if any."""
    held, twin = _holder_so_far(file, files, configs), out_of_config(file, configs)[1]
    # A variant's first answer is meant to differ from the entry's.
    if is_first and held not in (file, twin):
        return None
    return held


def _is_emptied(file: str, proposals: Sequence[Proposal], files: Tree) -> bool:
    """Whether a removal leaves a stream, or a whole tree, with nothing in it."""
    name = golden_name_of(file)
    if not name.target.is_file:
        return True
    folder = file.removesuffix(name.target.path)
    return any(
        not any(name.startswith(folder) for name in _left_by(proposal.answers, files))
        for proposal in proposals
    )


def _left_by(answers: Answers, files: Tree) -> Iterator[str]:
    yield from (name for name, blob in answers.items() if blob)
    yield from (name for name in files.files if name not in answers)
