"""In a worker: the edits that would make an entry pass. Nothing is written here."""

import os
from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from conform.attempt import attempt
from conform.bless.taker import EntryTaker, Taken, VariantTaker
from conform.common.content import Content
from conform.corpus.entry import load_entry
from conform.corpus.goldens import blessing_of, read_record
from conform.corpus.refuses import REFUSES
from conform.findings import Finding, from_exception
from conform.job import Job, Task, failure, passing, unrun
from conform.model import Entry, Site
from conform.results import Result
from conform.schema.variants import Variant
from conform.variants.claim import with_claim
from conform.variants.hostile import PLAIN
from conform.variants.plan import Choice, trials_of
from conform.variants.trial import run_trial

LABELS = {
    "new": "a first golden, so nothing yet says that this output is right",
    "pinned": "replaces or removes a golden that someone wrote on purpose",
    "empty": "leaves a golden empty, as a subject that does nothing would",
    "codes": "changes the codes that a package is refused with",
}
_MENDABLE = ("no-golden", "orphan-golden")


class Edit(Struct, frozen=True):
    name: str
    """Its path in the entry."""
    old: bytes | None
    new: bytes | None
    labels: tuple[str, ...]


class Proposal(Struct, frozen=True):
    result: Result
    """A pass here means only that nothing stands in the way of the edits."""
    edits: tuple[Edit, ...] = ()
    runs_again: bool = False
    """Whether the gate has still to confirm it."""


class Recorder:
    def __init__(self, job: Job) -> None:
        self._job = job

    def __call__(self, site: Site, folder: str) -> Proposal:
        try:
            return self._propose(site, folder)
        except Exception as error:
            return Proposal(failure(Task(site), from_exception(error)).result)

    def _propose(self, site: Site, folder: str) -> Proposal:
        job, project = self._job, self._job.project
        entry = load_entry(project, site)
        mendable = entry.steps and not entry.gap and all(f.code in _MENDABLE for f in entry.faults)
        if early := unrun(replace(entry, faults=()) if mendable else entry):
            return Proposal(early)
        if entry.gap:
            return Proposal(passing(entry), runs_again=True)
        orphans = [each.path for each in entry.faults if each.code == "orphan-golden"]
        new: Taken = {path.removeprefix(f"{entry.path}/"): None for path in orphans}
        # Without its orphans, the entry may turn out to have no golden.
        entry = load_entry(project, site, new) if new else entry
        firsts = {each.variant for each in entry.faults if each.code == "no-golden"}
        taker = EntryTaker(entry, project.root, is_first=None in firsts)
        findings = attempt(entry, job.subjects.main, job.ground(folder), taker).findings
        new |= taker.taken()
        for variant in filter(self._owns_goldens, entry.variants):
            if not findings:
                current = load_entry(project, site, new)
                findings = self._take_variant(current, variant, folder, variant.name in firsts, new)
        if findings:
            return Proposal(replace(passing(entry), status="failed", findings=findings))
        edits = tuple(_edits(project.root, entry, new, firsts))
        return Proposal(passing(entry), edits, bool(edits or entry.variants or entry.faults))

    def _owns_goldens(self, variant: Variant) -> bool:
        """A `same` claim has no goldens of its own, so no bless can turn it green."""
        if variant.subject and not self._job.subjects.named.get(variant.subject):
            return False
        return variant.outcome == "different" and not (variant.like or variant.oracle)

    def _take_variant(
        self, entry: Entry, variant: Variant, folder: str, is_first: bool, new: Taken
    ) -> tuple[Finding, ...]:
        """From one run, with the value least likely to be in the output by chance."""
        trials = trials_of(variant, entry, Choice())
        trial = max(trials, key=lambda each: (each.value == PLAIN, len(each.value or "")))
        taker = VariantTaker(
            with_claim(entry, variant), variant.name, trial.value, is_first=is_first
        )
        ran = run_trial(entry, trial, self._job.subjects, self._job.ground(folder), taker)
        new |= taker.taken()
        return ran.findings


def read_if_there(path: str) -> bytes | None:
    return Content.of_file(path).read() if os.path.lexists(path) else None


def _edits(root: str, entry: Entry, new: Taken, firsts: set[str | None]) -> Iterator[Edit]:
    """`firsts` has the variants that had no golden, and None for the entry itself."""
    folder, record = f"{root}/{entry.path}", read_record(root, entry.path)
    for name, data in sorted(new.items()):
        old = read_if_there(f"{folder}/{name}")
        variant = name.split("/")[1][1:] if name.startswith("golden/@") else None
        applies = {
            "new": variant in firsts and data is not None,
            "pinned": name != REFUSES and old is not None and not blessing_of(folder, name, record),
            "empty": data is not None and not data.strip(),
            "codes": name == REFUSES,
        }
        if data != old:
            yield Edit(name, old, data, tuple(label for label in LABELS if applies[label]))
