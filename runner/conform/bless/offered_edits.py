"""From another machine's offer to edits here. Nothing in an offer is taken on trust."""

from collections.abc import Iterator, Mapping

from msgspec import Struct
from msgspec.structs import replace

from conform.bless.edits import with_replaced
from conform.common.text import clip
from conform.corpus.answers import inline_goldens
from conform.corpus.configs import in_configs
from conform.corpus.loading import as_far_as_read, load
from conform.corpus.project import Project
from conform.corpus.records import Record, blessing_of, read_record
from conform.corpus.stores.store import Store
from conform.corpus.validation import lacks_golden
from conform.model.checks import dialects_of, input_in, statements_of
from conform.model.edits import LABELS, Edit
from conform.model.entry import Entry
from conform.model.findings import fault
from conform.model.goldens import EXIT, golden_name_of, holds_an_answer, out_of_config
from conform.model.layout import RECORD, REFUSES
from conform.model.results import Result
from conform.model.tree import Blob, Tree
from conform.system.paths import stays_inside


class OfferedFile(Struct, frozen=True, forbid_unknown_fields=True):
    data: bytes | None
    """None removes the file."""
    executable: bool | None = False
    """None from a system that has no execute bits."""
    labels: tuple[str, ...] = ()

    def blob(self, *, was_executable: bool) -> Blob | None:
        executable = was_executable if self.executable is None else self.executable
        return None if self.data is None else Blob.of(self.data, executable=executable)


def local_edits(
    project: Project, store: Store, offer: Mapping[str, OfferedFile]
) -> tuple[Edit, ...]:
    """Raises a Fault if the offer would change anything but the entry's answers."""
    try:
        edits = tuple(_edits(project, store, offer))
        if problem := store.why_not(edits):
            raise ValueError(problem)
        for each in in_configs(project, [store.as_blessed(edits).in_config(None)]):
            findings = Result.of(load(project, each)).findings
            # A configuration that ran elsewhere may still lack its first golden.
            for finding in (f for f in findings if not (each.config and f.code == "no-golden")):
                raise ValueError(finding.message)
    except ValueError as error:
        raise fault(
            "bad-artifact", f"the offer for {store.entry} cannot be taken: {error}"
        ) from None
    return edits


def _edits(project: Project, store: Store, offer: Mapping[str, OfferedFile]) -> Iterator[Edit]:
    stored, blobs = store.files(), {}
    for file, offered in offer.items():
        if not (_is_plain(file) and (holds_an_answer(file) or file in stored.files)):
            raise ValueError(f"`{clip(file)}` is no golden")
        blobs[file] = offered.blob(
            was_executable=file in stored.files and stored.is_executable(file)
        )
    old, new = (as_far_as_read(load(project, each)) for each in (store, store.edited(blobs)))
    if old is None or new is None:
        raise ValueError("the entry is malformed")
    files = stored.edited(inline_goldens(old))
    record = read_record(files, store.place(RECORD))
    for file, blob in sorted(blobs.items()):
        answers = {file: blob}
        if not holds_an_answer(file):
            answers = _inline_changes(old, new, file, blob)
            blob = blob and Blob.of(blob.data, executable=stored.is_executable(file))
        labels = set(offer[file].labels)
        if lacks_golden(old):
            labels.add("new")
        for answer, text in answers.items():
            labels.update(_labels(answer, text, old, files, record))
        kinds = tuple(label for label in LABELS if label in labels)
        edit = Edit.between(file, store.place(file), stored.blob(file), blob, kinds)
        recorded = tuple((answer, text and text.data) for answer, text in answers.items())
        if holds_an_answer(file):
            yield with_replaced(edit, files, old.configs)
        else:
            yield replace(edit, recorded=recorded)


def _is_plain(file: str) -> bool:
    has_plain_parts = {"", ".", "..", ".git"}.isdisjoint(file.lower().split("/"))
    return file.isprintable() and "\\" not in file and stays_inside(file) and has_plain_parts


def _input(entry: Entry, name: str) -> object:
    """All of a source file that no bless may change."""
    if (lines := input_in(entry, name)) is None:
        return entry.package.read(name).sha256()
    fixed = [one.text for one in statements_of(entry) if one.file == name and one.role != "answer"]
    return lines, fixed


def _inline_changes(old: Entry, new: Entry, file: str, blob: Blob | None) -> dict[str, Blob | None]:
    """The answers in a source file that change. Those that are no goldens go by its own name."""
    name = file.removeprefix(old.package_folder)
    is_source = file.startswith(old.package_folder) and name in new.package.files
    if not is_source or _input(old, name) != _input(new, name):
        raise ValueError(f"it changes more of {file} than its answers")
    was, now = inline_goldens(old), inline_goldens(new)
    changed = sorted(golden for golden in {*was, *now} if was.get(golden) != now.get(golden))
    answers = {golden: now.get(golden) for golden in changed}
    if not answers or _own_answers(old) != _own_answers(new):
        answers[file] = blob
    return answers


def _own_answers(entry: Entry) -> list[tuple[str, str]]:
    return [(one.file, one.text) for one in statements_of(entry) if not one.stream]


def _labels(file: str, new: Blob | None, entry: Entry, files: Tree, record: Record) -> set[str]:
    """Those that show without a run, in case the offer left them out."""
    twin = out_of_config(file, entry.configs)[1]
    if twin == REFUSES:
        return {"codes"}
    if golden_name_of(twin).target == EXIT:
        return {"exit"}
    labels = {"pinned"}
    if not holds_an_answer(file):
        name = file.removeprefix(entry.package_folder)
        readers = [one for one in dialects_of(entry) if one.input_in(entry, name) is not None]
        labels = {reader.label for reader in readers[:1]} or {"codes"}
    replaced = file if file in files.files else twin
    if replaced not in files.files or blessing_of(files, replaced, record):
        labels.discard("pinned")
    if new and not new.data.strip():
        labels.add("empty")
    return labels
