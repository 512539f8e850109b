"""What a front door asks of the engine."""

from typing import Literal

from msgspec import Struct

from conform.common.environment import in_ci
from conform.model.schema.variants import Variant


class Selection(Struct, frozen=True):
    """Which entries to run. By default, all of them."""

    selectors: tuple[str, ...] = ()
    """Ids, groups, paths and globs."""
    start: str = "."
    """A folder that paths among the selectors may be relative to."""
    excluded: tuple[str, ...] = ()
    """Selectors of entries to leave out."""
    configs: tuple[str, ...] = ()
    classes: tuple[str, ...] = ()
    guards: tuple[str, ...] = ()
    failed: bool = False
    """Only those that failed last time."""
    shard: tuple[int, int] | None = None
    """K and N, for share K of N."""
    timings: str | None = None
    """A report whose times the shards are to be even in."""


class VariantFilter(Struct, frozen=True):
    """Which runs of variants to make. By default, all of them."""

    enabled: bool = True
    name: str | None = None
    """Only this variant, without the entry's own run."""
    seed: int | None = None
    seeds: int = 0
    """The least number of seeds for a variant that has `seeds`."""
    instead: Variant | None = None
    """It takes the place of the variant with its name."""

    @property
    def partial(self) -> bool:
        return not self.enabled or self.name is not None

    def wants(self, variant: str) -> bool:
        return self.enabled and self.name in (None, variant)


class Request(Struct, frozen=True):
    selection: Selection = Selection()
    variants: VariantFilter = VariantFilter()
    jobs: int | None = None
    """The number of workers. By default, one for each processor."""
    build: bool = True
    subject_command: tuple[str, ...] | None = None
    """A command to test in the subject's place."""
    network: Literal["deny", "proxy"] | None = None
    """Overrides `[sandbox] network`."""
    keep: bool = False
    """Leave the scratch copies."""
    fail_fast: bool = False
    cache: bool = False
    allow_skips: bool = False
    strict: bool = False
    """Whether warnings fail the run."""
    timeout_scale: float = 1
    warm: bool = False
    repeat: int = 1
    """How many times each entry runs."""
    for_proof: bool = False
    """Whether results carry their symptoms."""
    ignores_gaps: bool = False
    """Whether a known failure is judged as any other entry is."""
    artifacts: str | None = None
    """The folder that keeps the whole output of each failure."""
    fixtures_folder: str = ""
    """Where prepared fixtures are kept. The engine fills this in."""
    report_files: tuple[str, ...] = ()
    """Where the caller will write reports. They are no input of the run."""

    @property
    def may_be_warm(self) -> bool:
        """Forks share a hash seed, so they would hide what `--repeat` looks for."""
        return self.warm and not self.keep and self.repeat == 1

    @property
    def skips_fail(self) -> bool:
        """Whether a missing program fails the run."""
        return in_ci() and not self.allow_skips
