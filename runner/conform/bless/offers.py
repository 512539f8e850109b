"""What a bless would offer, kept among a run's artefacts to be reviewed on another machine.

`--artifacts` writes a folder `ENTRY.failure/` with each step's output, and an `offer.json`. In its
paths, `%XX` stands for a character that GitHub's upload refuses.

An offer is refused if it is damaged or over 256 MiB, if the source, the entry or its settings
differ from yours, or if it would change more than answers. Outside git every file of the source
counts. On a pull request CI tests a merge, and the refusal gives the command that fetches that.
Offers are not signed, so read the diffs.
"""

import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from conform.bless.offered_edits import OfferedFile, local_edits
from conform.bless.propose import Proposals, propose
from conform.common.content import Content
from conform.common.files import digest, is_inside, upward, walk
from conform.common.text import clip, count
from conform.corpus.discovery import discover, suites
from conform.corpus.loading import as_far_as_read, load
from conform.corpus.project import Project
from conform.corpus.stores.store import Found, Store
from conform.engine import artifacts
from conform.engine.engine import Engine
from conform.engine.history import UNREADABLE
from conform.engine.request import Selection, VariantFilter
from conform.engine.run import run
from conform.engine.selection import by_name_and_provenance
from conform.model.causes import BREAKDOWNS
from conform.model.entry import Rejection
from conform.model.findings import Fault, fault
from conform.model.layout import CONFIG, DATA_FOLDERS, GROUP_FILE, STATE
from conform.model.results import Result
from conform.model.subject import Identity
from conform.report.text import subject_line
from conform.subject.portable import source_digest
from conform.system.files import EXECUTE_BIT
from conform.system.paths import joinpath
from conform.writer.outputs import write_output

FORMAT, FILE, MOST_BYTES = 1, "offer.json", 256 << 20
_MERGE_REF = re.compile(r"refs/((?:pull|merge-requests)/[0-9]+/merge)")
_GIT_SAID = "where git said: "


class Offer(Struct, frozen=True, forbid_unknown_fields=True):
    format: int
    entry: str
    subject: str
    """The program that ran, for the reviewer."""
    source: str
    inputs: str
    """Hashes of the subject's source, and of the entry with all that it inherits."""
    files: dict[str, OfferedFile]
    sha256: str = ""
    """Of all the above. It shows damage, and is no signature."""

    def checksum(self) -> str:
        return Content(msgspec.json.encode(replace(self, sha256=""), order="sorted")).sha256()


class _Inputs:
    """What two machines must agree on. It is taken before any build."""

    def __init__(self, project: Project) -> None:
        self._project = project
        cases = {path for suite in suites(discover(project)) for path in suite.own_paths()}
        apart = cases | {f"{project.root}/{name}" for name in (*DATA_FOLDERS, STATE)}

        def is_apart(path: str) -> bool:
            return any(each in apart or each.endswith(artifacts.SUFFIX) for each in upward(path))

        specs = (project.config.subject, *project.config.subjects.values())
        present = (each for each in specs if os.path.isdir(joinpath(project.root, each.source)))
        self.source = digest([source_digest(each, project.root, is_apart) for each in present])

    def of(self, store: Store) -> str:
        root, entry = self._project.root, as_far_as_read(load(self._project, store))
        groups = [
            f"{each}/{GROUP_FILE}"
            for each in upward(f"{root}/{store.group}")
            if is_inside(each, root)
        ]
        paths = filter(os.path.isfile, (f"{root}/{CONFIG}", *groups))
        # Git may convert the line ends of settings, and which files may run differs by system.
        settings = [Content.of_file(each).read().splitlines() for each in paths]
        trees = (store.files(), *(entry.fixtures.values() if entry else ()))
        files = [([(n, t.read(n).sha256()) for n in t.files], t.links) for t in trees]
        return digest(settings, files)


def run_and_offer(engine: Engine, folder: str) -> None:
    """Run, then work out what a bless would offer for the failures. No golden is written."""
    inputs = _Inputs(engine.project)
    found, subjects = run(engine)
    failing = {each.entry: each.id for each in engine.report.entries if each.findings}
    if engine.request.selection.shard:
        # Other shards have an entry's other configurations. An offer needs them all.
        found = engine.applying(by_name_and_provenance(engine.project, engine.request.selection))
    stores = [e for e in found if e.entry in failing and not isinstance(e, Rejection)]
    # No bless mends a crash or a hang, so those are not waited for again.
    broken = {
        e.id
        for e in engine.report.entries
        if any(f.code in (*BREAKDOWNS, "flaky") for f in e.findings)
    }
    stores = [each for each in stores if each.id not in broken]
    runner = engine.runner.asking(repeat=1, keep=False, fail_fast=False, variants=VariantFilter())
    edits = propose(runner, stores, subjects).edits if stores else {}
    for store in {each.entry: each for each in stores if each.entry in edits}.values():
        files = {
            e.file: OfferedFile(e.new, e.executable if EXECUTE_BIT else None, e.labels)
            for e in edits[store.entry]
        }
        subject = _origin(subjects.main.identity)
        offer = Offer(FORMAT, store.entry, subject, inputs.source, inputs.of(store), files)
        data = msgspec.json.encode(replace(offer, sha256=offer.checksum()))
        write_output(f"{artifacts.folder_of(folder, failing[store.entry])}/{FILE}", [data])
    if failing:
        offers = count(len(edits), "entry", "entries")
        engine.note(f"{folder} has the failures' whole output, and new goldens for {offers}")


def _origin(identity: Identity) -> str:
    """The program that ran, with all that may tell why its source is not the reviewer's."""
    parts = [subject_line(identity)]
    if _MERGE_REF.fullmatch(ref := os.environ.get("GITHUB_REF", "")):
        parts.append(f"at {ref}")
    elif os.environ.get("CI_MERGE_REQUEST_EVENT_TYPE") == "merged_result":
        parts.append(f"at refs/merge-requests/{os.environ.get('CI_MERGE_REQUEST_IID')}/merge")
    if identity.git_error:
        parts.append(f"{_GIT_SAID}{identity.git_error}")
    return ", ".join(parts)


def _advice_on_source(offer: Offer) -> str:
    if _GIT_SAID in offer.subject:
        return (
            "git could not list the source in CI; in a container, run "
            '`git config --global --add safe.directory "$PWD"` there before conform'
        )
    if ref := _MERGE_REF.search(offer.subject):
        return (
            "CI tested the branch merged with its target; do the same with "
            f"`git pull --no-rebase origin {ref[1]}`"
        )
    return ""


def offered(
    engine: Engine, folder: str, remember: Callable[[Sequence[Found]], None]
) -> tuple[list[Found], Proposals]:
    """The offers for the selected entries. Nothing is built or run.

    `remember` is given the entries that have an offer, before any edit of theirs is worked out.
    """
    project, wanted = engine.project, engine.request.selection
    stores = {e.entry: e for e in engine.select(probing=False) if not isinstance(e, Rejection)}
    is_narrowed = replace(wanted, start=".") != Selection()
    inputs, offers = _Inputs(project), dict[str, dict[str, Offer]]()
    for path, offer in _offers(folder):
        if offer.entry in stores:
            _check_inputs(path, offer, stores[offer.entry], inputs)
            offers.setdefault(offer.entry, {})[path] = offer
        elif not is_narrowed:
            raise _refused(path, f"is for `{clip(offer.entry)}`, which is no entry here")
    if not offers:
        raise _refused(folder, "has no new golden for any of these entries")
    for subject in sorted({offer.subject for own in offers.values() for offer in own.values()}):
        engine.note(f"this output came from {clip(subject, 400)}")
    found = [stores[name] for name in sorted(offers)]
    remember(found)
    edits = {
        store.entry: local_edits(project, store, _merged(engine, offers[store.entry]))
        for store in found
    }
    engine.report.selected, engine.report.partial = len(edits), True
    results = {store.entry: Result(store.entry, store.path) for store in found}
    return list(found), Proposals(results, edits)


def _check_inputs(path: str, offer: Offer, store: Store, inputs: _Inputs) -> None:
    if offer.source != inputs.source:
        problem = f"is from another source of the subject: {clip(offer.subject, 800)}"
    elif offer.inputs != inputs.of(store):
        problem = f"is from another version of {store.path}, or of its settings"
    else:
        return
    raise fault("bad-artifact", f"{path} {problem}", help=_advice_on_source(offer))


def _merged(engine: Engine, offers: Mapping[str, Offer]) -> dict[str, OfferedFile]:
    """The files of one entry's offers. Jobs may each have run another of its configurations."""
    files, results = dict[str, OfferedFile](), set[str]()
    for path, offer in offers.items():
        result = os.path.basename(os.path.dirname(path))
        if all(files.get(name, file) == file for name, file in offer.files.items()):
            files |= offer.files
        elif result in results:
            raise _refused(path, f"contradicts another offer for {offer.entry}")
        else:
            engine.note(
                f"{path} is left out, since another configuration's offer changes the same file; "
                "after this bless, run that job again"
            )
        results.add(result)
    return files


def _offers(folder: str) -> Iterator[tuple[str, Offer]]:
    for name, item in walk(folder):
        if not name.endswith(f"{artifacts.SUFFIX}/{FILE}"):
            continue
        if not item.is_file(follow_symlinks=False) or item.stat().st_size > MOST_BYTES:
            raise _refused(item.path, f"is no plain file of at most {MOST_BYTES >> 20} MiB")
        try:
            offer = msgspec.json.decode(Path(item.path).read_bytes(), type=Offer)
        except UNREADABLE as error:
            raise _refused(item.path, f"is damaged: {clip(str(error))}") from None
        if offer.format != FORMAT:
            raise _refused(item.path, f"has format {offer.format}, and this release reads {FORMAT}")
        if offer.sha256 != offer.checksum():
            raise _refused(item.path, "is damaged: its checksum does not hold")
        yield item.path, offer


def _refused(path: str, problem: str) -> Fault:
    return fault("bad-artifact", f"{path} {problem}")
