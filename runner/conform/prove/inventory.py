"""Every flag, setting and code that the subject lists has a probe or an exemption."""

import os
from collections.abc import Iterator, Mapping
from typing import Literal

from msgspec import Struct

from conform.common.text import is_placeholder, quoted, shell_line, suggestion
from conform.corpus.project import CONFIG
from conform.corpus.reading import read_optional, read_toml
from conform.corpus.refuses import parse_refuses
from conform.findings import Fault, Finding
from conform.model import Entry
from conform.prove import probes
from conform.prove.bench import Bench, sites_of
from conform.prove.listing import ask, items_of
from conform.results import Result
from conform.schema.files import ConformFile, Exemption, ExemptionsFile
from conform.schema.variants import Variant
from conform.subject.revisions import exported

EXEMPTIONS = "exemptions.toml"
Claimant = tuple[str, str | None]
"""An entry, and the variant of it that makes the claim, if one does."""


class Item(Struct, frozen=True):
    item: str
    """`INVENTORY:ITEM`, with `@SURFACE` where the inventory has surfaces."""
    status: Literal["covered", "exempt", "uncovered"]
    by: tuple[str, ...] = ()


class Audit:
    def __init__(self, bench: Bench) -> None:
        self._bench, self._project = bench, bench.project
        self._inventories = {each.name: each for each in bench.project.config.inventory}
        self._listed: dict[str, list[str]] = {}
        self._claims: dict[str, list[Claimant]] = {}
        self.items: list[Item] = []
        self.results: list[Result] = []
        self.findings: list[Finding] = []

    def conduct(self, *, run_entries: bool) -> None:
        self._list_items()
        for entry in self._bench.entries.values():
            if entry.faults:
                self.results.append(Result(entry.id, "rejected", findings=entry.faults))
            elif not entry.gap:
                self._collect_claims(entry)
        results = None
        if run_entries:
            claimants = sorted({entry for each in self._claims.values() for entry, _ in each})
            results = self._bench.here(sites_of(claimants))
            self.results += results.values()
        exempt = {each.item for each in self._project.exemptions}
        for key, claimants_of_key in self._claims.items():
            by = [each for each in claimants_of_key if results is None or _holds(each, results)]
            self._settle(key, tuple("@".join(filter(None, each)) for each in by), exempt)
        self._compare_lists(exempt)
        for exemption in self._project.exemptions:
            self.findings += self._exemption_faults(exemption)

    def _list_items(self) -> None:
        for name, inventory in self._inventories.items():
            try:
                self._listed[name] = items_of(inventory, self._project, self._bench.subjects.main)
            except Fault as error:
                self.findings += error.findings
                continue
            if inventory.covered_by in ("probes", "refusals"):
                surfaces = [f"@{surface}" for surface in inventory.surfaces] or [""]
                keys = (f"{name}:{item}{at}" for item in self._listed[name] for at in surfaces)
                self._claims |= {key: [] for key in keys}

    def _collect_claims(self, entry: Entry) -> None:
        refusals: list[tuple[str | None, str]] = [
            (None, each.code) for each in (entry.refuses.codes if entry.refuses else ())
        ]
        for variant in entry.variants:
            listed = parse_refuses(" ".join(variant.refuses or ()), "").codes
            refusals += [(variant.name, each.code) for each in listed]
            for cover in variant.covers:
                if problem := self._probe_problem(entry, variant, cover):
                    message = f"{entry.path}: variant `{variant.name}` covers `{cover}`, {problem}"
                    self.findings.append(
                        Finding("bad-probe", message, entry.path, variant=variant.name)
                    )
                elif cover in self._claims:
                    self._claims[cover].append((entry.id, variant.name))
        for name, items in self._listed.items():
            if refusals and self._inventories[name].covered_by == "refusals":
                spelt = {item.lower(): item for item in items}
                for by, code in dict.fromkeys(refusals):
                    if code.lower() in spelt:
                        self._claims[f"{name}:{spelt[code.lower()]}"].append((entry.id, by))

    def _probe_problem(self, entry: Entry, variant: Variant, cover: str) -> str | None:
        name, _, item = cover.partition(":")
        inventory, surface = self._inventories.get(name), ""
        if inventory and name not in self._listed:
            return None
        if not inventory or inventory.covered_by != "probes" or cover not in self._claims:
            hint = suggestion(cover, self._claims.keys() - {cover})
            return f"which no inventory of probes lists{hint}"
        if inventory.surfaces:
            item, _, surface = item.rpartition("@")
            if sum(each.startswith(f"{name}:{item}@") for each in variant.covers) > 1:
                return "and another surface of it; one difference cannot show that both work"
        word = probes.spelling(variant, cover, inventory, item, surface)
        if not probes.names(entry, variant, word, surface):
            return f"but its change does not name `{word}`"
        return None

    def _settle(self, key: str, by: tuple[str, ...], exempt: set[str]) -> None:
        if by:
            self.items.append(Item(key, "covered", by))
        elif key in exempt or key.rpartition("@")[0] in exempt:
            self.items.append(Item(key, "exempt"))
        else:
            self.items.append(Item(key, "uncovered"))
            inventory = self._inventories[key.partition(":")[0]]
            lack = "probe" if inventory.covered_by == "probes" else "entry that is refused with it"
            passing = "passing " if self._claims[key] else ""
            self.findings.append(Finding("uncovered-item", f"`{key}` has no {passing}{lack}"))

    def _compare_lists(self, exempt: set[str]) -> None:
        for name, ours in self._listed.items():
            other = self._inventories[name].covered_by
            theirs = self._listed.get(other)
            for item in dict.fromkeys([*ours, *theirs]) if theirs else ():
                has, lacks = (name, other) if item in ours else (other, name)
                if item in ours and item in self._listed[other]:
                    self.items.append(Item(f"{name}:{item}", "covered", (other,)))
                elif f"{has}:{item}" in exempt:
                    self.items.append(Item(f"{has}:{item}", "exempt"))
                else:
                    self.items.append(Item(f"{has}:{item}", "uncovered"))
                    message = f"`{item}` is in the inventory `{has}`, but not in `{lacks}`"
                    self.findings.append(Finding("inventory-mismatch", message, CONFIG))

    def _exemption_faults(self, exemption: Exemption) -> Iterator[Finding]:
        key, name = exemption.item, exemption.item.partition(":")[0]
        statuses = {
            each.status for each in self.items if key in (each.item, each.item.rpartition("@")[0])
        }
        problem, detail = "", ""
        if name in self._inventories and name not in self._listed:
            return
        if not statuses:
            problem = "names an item that is not listed"
        elif "exempt" not in statuses:
            problem = "is for an item that is covered"
        elif is_placeholder(exemption.reason):
            problem = "gives no real `reason`"
        elif exemption.check:
            ran = ask(self._project, self._bench.subjects.main, exemption.check)
            if ran.status:
                problem = (
                    f"no longer holds: `{shell_line(exemption.check)}` exited with {ran.status}"
                )
                detail = quoted(ran.output) if ran.output else ""
        if problem:
            yield Finding(
                "stale-exemption", f"the exemption of `{key}` {problem}", EXEMPTIONS, detail=detail
            )


def _holds(claimant: Claimant, results: Mapping[str, Result]) -> bool:
    result, variant = results[claimant[0]], claimant[1]
    if variant:
        return any(each.name == variant and each.status == "passed" for each in result.variants)
    return result.status != "skipped" and all(each.variant for each in result.findings)


def new_exemptions(root: str, base: str, exemptions: tuple[Exemption, ...]) -> Iterator[Finding]:
    """Those that the base did not have, unless their inventory is new too."""
    with exported(root, base) as old:
        had = {
            each.item
            for each in read_optional(old, EXEMPTIONS, ExemptionsFile, "bad-revision").exempt
        }
        known = _inventory_names(old)
    for each in exemptions:
        narrowed = each.item.rpartition("@")[0] in had
        if each.item not in had and not narrowed and each.item.partition(":")[0] in known:
            yield Finding(
                "new-exemption", f"`{each.item}` was not exempt at {base[:12]}", EXEMPTIONS
            )


def _inventory_names(root: str) -> set[str]:
    if not os.path.exists(f"{root}/{CONFIG}"):
        return set()
    return {each.name for each in read_toml(root, CONFIG, ConformFile, "bad-revision")[0].inventory}
