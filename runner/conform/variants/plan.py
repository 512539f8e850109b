"""The runs that an entry's variants ask for."""

from collections.abc import Iterator, Sequence
from itertools import product

from msgspec import Struct

from conform.common import globs
from conform.common.content import Content
from conform.model import Entry
from conform.schema.variants import DAMAGING, Variant
from conform.variants.hostile import HOSTILE


class Choice(Struct, frozen=True):
    """Which runs the command line asks for."""

    enabled: bool = True
    name: str | None = None
    seed: int | None = None
    seeds: int = 0

    @property
    def partial(self) -> bool:
        return not self.enabled or self.name is not None


class Trial(Struct, frozen=True):
    """One run of a variant."""

    variant: str
    seed: int | None = None
    """CONFORM_SEED or, with no `rewrite`, the number of the value or file."""
    value: str | None = None
    damaged: str | None = None


def plan(entry: Entry, choice: Choice) -> list[Trial]:
    return [
        trial
        for variant in entry.variants
        if choice.enabled and choice.name in (None, variant.name)
        for trial in trials_of(variant, entry, choice)
        if choice.seed in (None, trial.seed)
    ]


def trials_of(variant: Variant, entry: Entry, choice: Choice) -> Iterator[Trial]:
    name = str(variant.name)
    values: Sequence[str | None] = HOSTILE if variant.values == "hostile" else variant.values or ()
    targets: Sequence[str | None] = _damageable(variant, entry)
    cases = list(product(values or [None], targets or [None]))
    if not variant.rewrite:
        for number, case in enumerate(cases, 1):
            yield Trial(name, number if values or targets else None, *case)
        return
    last = max(variant.seeds, choice.seeds) if variant.seeds else 1
    for seed in range(1, last + 1) if choice.seed is None else [choice.seed]:
        yield from (Trial(name, seed, *case) for case in cases)


def _damageable(variant: Variant, entry: Entry) -> list[str]:
    if variant.transform not in DAMAGING:
        return []
    names = {
        name
        for name in entry.package.files
        if variant.transform == "delete" or Content.of_file(f"{entry.package.folder}/{name}").size
    }
    names |= variant.files.keys()
    if variant.rewrite:
        # What a generator will write can be known only by its exact name.
        names |= {str(path) for path in variant.paths if not globs.is_glob(path)}
        names -= set(entry.package.folders)
    return sorted(name for name in names if globs.matches_any(name, variant.paths or ["**"]))
