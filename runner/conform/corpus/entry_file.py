"""An entry's own settings."""

from typing import NamedTuple

from conform.corpus.annotation_rules import rule_faults
from conform.corpus.cases.checks import golden_key_problem
from conform.corpus.checks import normalizer_faults, requirement_faults
from conform.corpus.reading import parse_mended, text_of
from conform.corpus.settings import EntriesRule, Given, Settings, given, given_steps, keys_for
from conform.corpus.stores.store import Store
from conform.model.findings import Finding
from conform.model.layout import ENTRY_FILE
from conform.model.schema.cases import AnnotationRule
from conform.model.schema.files import EntriesTable, EntryFile, requirements
from conform.model.tree import Tree


class OwnSettings(NamedTuple):
    table: EntriesTable
    steps: tuple[Given, ...]
    """The keys that each of its own steps really gives."""
    path: str
    """Where reports say that they are."""
    faults: tuple[Finding, ...] = ()
    shares_steps: bool = True
    """False if its steps are given for it alone, so that no other entry runs them."""
    dropped_rules: tuple[AnnotationRule, ...] = ()
    """The annotation rules of earlier tables, in whose place a later one has put others."""


_NONE = EntriesTable()


def read_entry_file(store: Store, files: Tree, settings: Settings) -> OwnSettings:
    """Each [entries] table that selects the entry, then its entry.toml. A later one wins by key."""
    rules = settings.entries.selecting(store.entry)
    faults: list[Finding] = []
    if ENTRY_FILE in files.files:
        path = store.place(ENTRY_FILE)
        text = text_of(files.read(ENTRY_FILE), path, "bad-entry")
        file, raw, misspelt = parse_mended(text, path, EntryFile, "bad-entry")
        rules.append(EntriesRule(path, "", given(file, raw), given_steps(file.step, raw)))
        faults += misspelt
    if not rules:
        return OwnSettings(_NONE, (), store.path)
    table, path = EntriesTable(**keys_for(rules)), rules[-1].path
    giver = next((each for each in reversed(rules) if "step" in each.given), None)
    steps = giver.given_steps if giver else ()
    shares_steps = not (giver and giver.is_only_for(store.entry))
    faults += normalizer_faults(table.normalize, path)
    faults += requirement_faults(requirements(table.requires), path)
    faults += rule_faults(table.annotation, path)
    problems = filter(None, map(golden_key_problem, table.golden))
    faults += (Finding("bad-entry", f"{path}: [entries] {each}", path) for each in problems)
    dropped = []
    if table.annotation:
        earlier = (rule for each in rules for rule in each.given.get("annotation", ()))
        dropped = [rule for rule in earlier if rule not in table.annotation]
    return OwnSettings(table, steps, path, tuple(faults), shares_steps, tuple(dropped))
