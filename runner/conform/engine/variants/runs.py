"""The runs that an entry's variants ask for."""

from collections.abc import Iterator, Sequence
from itertools import product

from msgspec import Struct
from msgspec.structs import replace

from conform.common import globs
from conform.engine.request import VariantFilter
from conform.engine.variants.hostile import HOSTILE
from conform.model.entry import Entry
from conform.model.findings import Finding
from conform.model.schema.variants import DAMAGING, Variant


class VariantRun(Struct, frozen=True):
    """One run of a variant: one seed, one value, or one damaged file."""

    variant: str
    seed: int | None = None
    """CONFORM_SEED or, with no `rewrite`, the number of the value or file."""
    value: str | None = None
    damaged: str | None = None

    def label(self, finding: Finding) -> Finding:
        """Mark a finding as coming from this run."""
        value = self.damaged if self.value is None else self.value
        return replace(finding, variant=self.variant, seed=self.seed, value=value)


def planned_runs(entry: Entry, wanted: VariantFilter) -> list[VariantRun]:
    return [
        run
        for variant in entry.variants
        if wanted.wants(variant.name)
        for run in runs_of(variant, entry, wanted)
        if wanted.seed in (None, run.seed)
    ]


def runs_of(variant: Variant, entry: Entry, wanted: VariantFilter) -> Iterator[VariantRun]:
    name = str(variant.name)
    values: Sequence[str | None] = HOSTILE if variant.values == "hostile" else variant.values or ()
    targets: Sequence[str | None] = _damageable(variant, entry)
    cases = list(product(values or [None], targets or [None]))
    if not variant.rewrite:
        for number, case in enumerate(cases, 1):
            yield VariantRun(name, number if values or targets else None, *case)
        return
    last = max(variant.seeds, wanted.seeds) if variant.seeds else 1
    seeds = range(1, last + 1) if wanted.seed is None else [wanted.seed]
    for seed in seeds:
        yield from (VariantRun(name, seed, *case) for case in cases)


def _damageable(variant: Variant, entry: Entry) -> list[str]:
    """The files that `delete`, `truncate` or `garble` takes, one a run."""
    if variant.transform not in DAMAGING:
        return []
    names = {
        name
        for name in entry.package.files
        if variant.transform == "delete" or entry.package.read(name).size
    }
    names |= variant.files.keys()
    if variant.rewrite:
        # What a generator will write can be known only by its exact name.
        names |= {str(path) for path in variant.paths if not globs.is_glob(path)}
        names -= set(entry.package.folders)
    return sorted(name for name in names if globs.matches_any(name, variant.paths or ["**"]))
