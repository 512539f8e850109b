"""Every flag, setting and code that the subject lists has a probe or an exemption.

With `args` the subject runs in an empty folder, and with `run` a program runs beside conform.toml.
Under `probes`, each item needs a passing `different` or `refused` variant for each surface. Under
`refusals`, it needs a passing entry or variant that requires that code. Skipped entries and gaps
cover nothing.

A probe's change must name its item as a whole word, or as `spelled` says. The surfaces `flag`,
`env` and `file` must be reached in just that way. One probe covers one item of each inventory. If
it changes more than that, it runs again without the item, and must then fail.

An exemption fails once its item is gone or covered, or its `check` fails. A mismatch of two lists
is exempted under the one with `covered_by`. With `--base`, a new exemption fails unless its
inventory is new too. Renaming one makes it new, so the report notes each that came or went.
"""

from collections.abc import Iterator, Mapping
from typing import Literal

from msgspec import Struct

from conform.common.text import some, suggestion
from conform.corpus.refuses import refuses_of
from conform.engine.engine import Engine
from conform.model.checks import statements_of
from conform.model.entry import Entry, Rejection
from conform.model.findings import Fault, Finding, fault
from conform.model.layout import CONFIG
from conform.model.results import Result
from conform.model.schema.files import Exemption
from conform.model.schema.variants import Variant
from conform.prove import exemptions, probes
from conform.prove.listing import items_of
from conform.prove.prover import Prover
from conform.subject.git.revisions import commit_of, repository_of

Claimant = tuple[str, str | None]
"""An entry, and the variant of it that makes the claim, if one does."""


class Item(Struct, frozen=True):
    item: str
    """`INVENTORY:ITEM`, with `@SURFACE` where the inventory has surfaces."""
    status: Literal["covered", "exempt", "uncovered"]
    by: tuple[str, ...] = ()


def check_inventories(engine: Engine, base: str | None, *, run_entries: bool) -> list[Item]:
    """Check that every item is covered or exempt, and that none has been exempted since `base`."""
    project = engine.project
    if not project.config.inventory:
        advice = "add one with a `name`, `args` that make the subject list items, and a `pattern`"
        raise fault("bad-config", f"{CONFIG} has no [[inventory]]", CONFIG, help=advice)
    if base is not None:
        commit = commit_of(repository_of(project.root), base)
        findings, notes = exemptions.compare_with_base(project, commit)
        for note in notes:
            engine.note(note)
        engine.add(*findings)
    if not run_entries:
        engine.report.partial = True
        engine.note("probes were counted, not run")
    with Prover(engine, None if run_entries else []) as prover:
        check = _InventoryCheck(prover)
        check.run(run_entries=run_entries)
        engine.report.details["items"] = check.items
        prover.record(check.results)
    engine.add(*check.findings)
    return check.items


class _InventoryCheck:
    """Holds the subject's lists against the corpus's claims and the exemptions."""

    def __init__(self, prover: Prover) -> None:
        self._prover, self._project = prover, prover.project
        self._inventories = {each.name: each for each in prover.project.config.inventory}
        self._surfaced = {name for name, each in self._inventories.items() if each.surfaces}
        self._exemptions = prover.project.exemptions
        self._keys_of_code: dict[str, list[str]] = {}
        self._unjudged: set[str] = set()
        """Inventories that a failed listing leaves without items."""
        self._listed: dict[str, list[str]] = {}
        self._claims: dict[str, list[Claimant]] = {}
        self.items: list[Item] = []
        self.results: list[Result] = []
        self.findings: list[Finding] = []

    def run(self, *, run_entries: bool) -> None:
        self._list_items()
        for entry in self._prover.loaded.values():
            if isinstance(entry, Rejection):
                self.results.append(Result.of(entry))
            elif not entry.gap:
                self._collect_probes(entry)
                self._collect_refusals(entry)
        results = None
        if run_entries:
            claimants = sorted({entry for each in self._claims.values() for entry, _ in each})
            results = self._prover.here(self._prover.by_id(claimants))
            self.results += results.values()
        for key, claimants_of_key in self._claims.items():
            by = [each for each in claimants_of_key if results is None or _holds(each, results)]
            if results is not None:
                by = [each for each in by if self._needs_its_item(each, key)]
            self._settle(key, tuple(map(_label, by)))
        for name in self._listed:
            other = self._inventories[name].covered_by
            if other in self._listed:
                self._compare(name, other)
            elif other in self._inventories:
                self._unjudged.add(name)
        self.findings += filter(None, map(self._exemption_fault, self._exemptions))

    def _list_items(self) -> None:
        for name, inventory in self._inventories.items():
            try:
                self._listed[name] = items_of(inventory, self._project, self._prover.subjects.main)
            except Fault as error:
                self.findings += error.findings
                self._unjudged.add(name)
                continue
            if inventory.covered_by in ("probes", "refusals"):
                surfaces = [f"@{surface}" for surface in inventory.surfaces] or [""]
                keys = (f"{name}:{item}{at}" for item in self._listed[name] for at in surfaces)
                self._claims |= {key: [] for key in keys}
            if inventory.covered_by == "refusals":
                for code in self._listed[name]:
                    self._keys_of_code.setdefault(code.lower(), []).append(f"{name}:{code}")

    def _collect_probes(self, entry: Entry) -> None:
        for variant in entry.variants:
            for cover in variant.covers:
                if problem := self._probe_problem(entry, variant, cover):
                    message = f"{entry.path}: variant `{variant.name}` covers `{cover}`, {problem}"
                    self.findings.append(
                        Finding("bad-probe", message, entry.path, variant=variant.name)
                    )
                elif cover in self._claims:
                    self._claims[cover].append((entry.id, variant.name))

    def _collect_refusals(self, entry: Entry) -> None:
        for variant, code in dict.fromkeys(_refusals(entry)):
            for key in self._keys_of_code.get(code, ()):
                self._claims[key].append((entry.id, variant))

    def _needs_its_item(self, claimant: Claimant, cover: str) -> bool:
        """A probe that changes other things too must fail once the item is taken out of it."""
        name, _, item = cover.partition(":")
        inventory, entry, surface = self._inventories[name], self._prover.entries[claimant[0]], ""
        if inventory.covered_by != "probes":
            return True
        if inventory.surfaces:
            item, _, surface = item.rpartition("@")
        variant = next(each for each in entry.variants if each.name == claimant[1])
        word = probes.spelling(variant, cover, inventory, item, surface)
        rest = probes.without(entry, variant, word)
        if rest is None or not self._prover.passes_with(entry.id, rest):
            return True
        message = f"variant `{variant.name}` covers `{cover}`, but passes without `{word}` too"
        advice = "make the item the cause of the difference, or exempt it if it does nothing"
        self.findings.append(
            Finding(
                "bad-probe",
                f"{entry.path}: {message}",
                entry.path,
                variant=variant.name,
                help=advice,
            )
        )
        return False

    def _probe_problem(self, entry: Entry, variant: Variant, cover: str) -> str | None:
        name, _, item = cover.partition(":")
        inventory, surface = self._inventories.get(name), ""
        if inventory and name not in self._listed:
            return None
        if not inventory or inventory.covered_by != "probes" or cover not in self._claims:
            hint = suggestion(cover, self._claims.keys() - {cover})
            return f"which no inventory of probes lists{hint}"
        if sum(other.startswith(f"{name}:") for other in set(variant.covers)) > 1:
            return f"and more of `{name}`; one difference cannot show that each works, so split it"
        if inventory.surfaces:
            item, _, surface = item.rpartition("@")
        word = probes.spelling(variant, cover, inventory, item, surface)
        if not probes.names(entry, variant, word, surface):
            where = f" on the surface `{surface}`" if surface else ""
            return f"but its change does not name `{word}`{where} (see `spelled`)"
        return None

    def _settle(self, key: str, by: tuple[str, ...]) -> None:
        if by:
            self.items.append(Item(key, "covered", by))
            return
        if self._inventories[key.partition(":")[0]].covered_by == "probes":
            lack = "probe"
            advice = f'add a `different` or `refused` variant with `covers = ["{key}"]`'
        else:
            lack = "entry that is refused with it"
            advice = "add an entry with that code in its refuses.txt or in an annotation"
        if claimants := self._claims[key]:
            lack = f"passing {lack}"
            advice = f"see why {some(map(_label, claimants), 3)} did not pass"
        self._unless_exempt(key, Finding("uncovered-item", f"`{key}` has no {lack}", help=advice))

    def _unless_exempt(self, key: str, finding: Finding) -> None:
        if any(exemptions.applies(each.item, key, self._surfaced) for each in self._exemptions):
            self.items.append(Item(key, "exempt"))
        else:
            self.items.append(Item(key, "uncovered"))
            self.findings.append(finding)

    def _compare(self, name: str, other: str) -> None:
        """Find the items that either list lacks.

        All are keyed by `name`, or an exemption from `other`'s probes would excuse them too.
        """
        ours, theirs = set(self._listed[name]), set(self._listed[other])
        for item in dict.fromkeys([*self._listed[name], *self._listed[other]]):
            key = f"{name}:{item}"
            if item in ours and item in theirs:
                self.items.append(Item(key, "covered", (other,)))
                continue
            has, lacks = (name, other) if item in ours else (other, name)
            message = f"`{item}` is in the inventory `{has}`, but not in `{lacks}`"
            advice = f"add it to one list, take it from the other, or exempt `{key}`"
            self._unless_exempt(key, Finding("inventory-mismatch", message, CONFIG, help=advice))

    def _exemption_fault(self, exemption: Exemption) -> Finding | None:
        if exemption.item.partition(":")[0] in self._unjudged:
            return None
        statuses = {
            each.status
            for each in self.items
            if exemptions.applies(exemption.item, each.item, self._surfaced)
        }
        if not statuses:
            return exemptions.stale(exemption, "names an item that is not listed")
        if "exempt" not in statuses:
            return exemptions.stale(exemption, "is for an item that is covered")
        return exemptions.check_reason(exemption, self._project, self._prover.subjects.main)


def _refusals(entry: Entry) -> Iterator[tuple[str | None, str]]:
    """Each code that the entry or a variant must be refused with, and that variant."""
    if entry.refuses:
        yield from ((None, listed.code.lower()) for listed in entry.refuses.codes)
    yield from ((None, said.code.lower()) for said in statements_of(entry) if said.code)
    for variant in entry.variants:
        # An oracle's codes take the place of the listed ones, which are then never checked.
        if not variant.oracle:
            for each in refuses_of(variant).codes:
                yield variant.name, each.code.lower()


def _label(claimant: Claimant) -> str:
    return "@".join(filter(None, claimant))


def _holds(claimant: Claimant, results: Mapping[str, Result]) -> bool:
    result, variant = results[claimant[0]], claimant[1]
    if variant:
        return any(each.name == variant and each.status == "passed" for each in result.variants)
    # The entry's own refusal stands even where one of its variants fails.
    return result.status != "skipped" and all(each.variant for each in result.findings)
