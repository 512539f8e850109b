"""Running the same entries against several subjects. Every proof is built on this."""

from collections.abc import Collection, Iterable, Sequence
from contextlib import ExitStack
from functools import cached_property
from typing import Self

from conform.corpus.configs import in_configs
from conform.corpus.discovery import discover
from conform.corpus.loading import Loaded, load
from conform.corpus.stores.store import Found
from conform.engine.engine import Engine
from conform.engine.request import VariantFilter
from conform.model.entry import Entry
from conform.model.results import Result
from conform.model.schema.variants import Variant
from conform.model.subject import Subjects
from conform.prove.checkouts import Checkouts

PLAIN_COPY = "an unchanged copy of the checkout"


class Prover:
    """Goldens always come from the working tree. Only the subject changes.

    "Here" is the checkout as it stands, as opposed to a base, a mutant or a copy.
    """

    def __init__(
        self, engine: Engine, found: Iterable[Found] | None = None, *, ignores_gaps: bool = False
    ) -> None:
        """Builds the subjects that `found` needs, or that the whole corpus does."""
        self.engine, self.project = engine, engine.project
        self.subjects = engine.prepare(list(self._corpus.values() if found is None else found))
        self._runner = engine.runner.asking(ignores_gaps=ignores_gaps)
        self.checkouts = Checkouts(engine.project, self.subjects, engine.progress)
        self.results: dict[str, Result] = {}
        """Of all that has run here."""
        self._copies: dict[tuple[str, ...], Subjects] = {}
        self._has_base_copy = False
        self._cleanup = ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    @cached_property
    def _corpus(self) -> dict[str, Found]:
        found = in_configs(self.project, discover(self.project))
        return {each.id: each for each in self.engine.applying(found)}

    @cached_property
    def _by_entry(self) -> dict[str, list[Found]]:
        found: dict[str, list[Found]] = {}
        for each in self._corpus.values():
            found.setdefault(each.entry, []).append(each)
        return found

    @cached_property
    def loaded(self) -> dict[str, Loaded]:
        """The whole corpus."""
        return {name: load(self.project, each) for name, each in self._corpus.items()}

    @cached_property
    def entries(self) -> dict[str, Entry]:
        """Its well-formed entries."""
        return {name: each for name, each in self.loaded.items() if isinstance(each, Entry)}

    def by_id(self, ids: Iterable[str]) -> list[Found]:
        """The id of an entry stands for all of its configurations."""
        lists = ([self._corpus[n]] if n in self._corpus else self._by_entry[n] for n in ids)
        return [each for found in lists for each in found]

    def run(
        self, ids: Iterable[str], subjects: Subjects, doing: str, *, variants: bool = True
    ) -> dict[str, Result]:
        """How these entries fare on some subjects."""
        wanted = VariantFilter(enabled=variants)
        return self._runner.results(self.by_id(ids), subjects, doing, variants=wanted)

    def passes_with(self, entry: str, variant: Variant) -> bool:
        """Whether a changed variant passes here, in place of the entry's own with its name."""
        wanted, found = VariantFilter(name=variant.name, instead=variant), self.by_id([entry])
        results = self._runner.results(found, self.subjects, "running a probe", variants=wanted)
        return any(each.status == "passed" for each in results[entry].variants)

    def here(self, found: Sequence[Found]) -> dict[str, Result]:
        """How they fare here. No entry runs here twice."""
        new = [each for each in found if each.id not in self.results]
        self.results |= self._runner.results(new, self.subjects, "running here")
        return {each.id: self.results[each.id] for each in found}

    def in_plain_copy(self, ids: Sequence[str], *, like_a_base: bool) -> dict[str, Result]:
        """How they fare on today's source, when it is laid out as a base or else as a mutant is."""
        names, checkouts = self.tested_subjects(ids), self.checkouts
        # That is the stricter of the two, so once it is built it serves for both.
        self._has_base_copy |= like_a_base
        if self._has_base_copy:
            # Its build is locked while it is in use, so it is not held on to.
            with checkouts.like_a_base(names, PLAIN_COPY) as subjects:
                return self.run(ids, subjects, "running an unchanged copy")
        if names not in self._copies:
            copy = checkouts.copy(None, names, PLAIN_COPY)
            self._copies[names] = self._cleanup.enter_context(copy)
        return self.run(ids, self._copies[names], "running an unchanged copy")

    def tested_subjects(self, ids: Collection[str]) -> tuple[str, ...]:
        """Those of [subjects] that must be built anew to test these entries on another checkout.

        Oracles are not among them: their results stand in for goldens, so they stay as they are.
        """
        specs = self.project.config.subjects
        named = {variant.subject for name in ids for variant in self.entries[name].variants}
        named.update(*(self.entries[name].step_subjects for name in ids))
        oracles = {each.oracle for entry in self.entries.values() for each in entry.variants}
        named.update(name for name, spec in specs.items() if spec.names and name not in oracles)
        return tuple(
            name for name in sorted(specs) if name in named and specs[name].mentions_source
        )

    def record(self, results: Iterable[Result]) -> None:
        """Report results. A proof has no selection but the entries that it came to run."""
        self.engine.record(results)
        self.engine.report.selected = len(self.engine.report.entries)
