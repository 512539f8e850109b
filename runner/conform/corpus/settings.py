"""What an entry inherits from conform.toml and the group.toml files above it.

Settings come from conform.toml, each group.toml above the entry, its `[entries]` tables and its
entry.toml, in that order. Steps replace all inherited steps. Each key of `[defaults]` or
`[refusal]` replaces that one key, and a step's own key replaces its default. Normalisers,
annotation rules, variants, configurations, `fixtures`, `requires` and `locks` add up.

Among `[entries]` tables a later one wins key by key, but classes add up, and so do goldens and
variants of different names. An empty `golden` or `variant` drops the earlier ones.
"""

import posixpath
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from conform.common.files import upward
from conform.common.globs import is_glob, matches
from conform.corpus.annotation_rules import rule_faults
from conform.corpus.cases.checks import cases_faults
from conform.corpus.checks import (
    config_faults,
    normalizer_faults,
    refusal_faults,
    requirement_faults,
    step_faults,
)
from conform.corpus.reading import Raw
from conform.corpus.unread_keys import unread_in_config_table, unread_in_steps, unread_words
from conform.model.codes import UNREAD
from conform.model.entry import Provenance
from conform.model.findings import Finding
from conform.model.layout import corpus_path
from conform.model.schema.cases import AnnotationRule, Cases
from conform.model.schema.files import (
    Config,
    GroupFile,
    GroupProvenance,
    Inheritable,
    Requirement,
    requirements,
)
from conform.model.schema.steps import Normalizer, Refusal, StepTable
from conform.model.schema.values import Name, Table, Texts, Variables, Words
from conform.model.schema.variants import Variant
from conform.model.step import Step

Given = dict[str, Any]
"""The keys that a table really gives, with their typed values."""
_COMMANDS = {"args", "run", "shell"}
_ALTERNATIVES = (_COMMANDS, {"exit", "signal"}, {"stdin", "input"})
"""A step that gives one key of a set takes no default for the others."""


class Configuration(NamedTuple):
    table: Config
    given_steps: tuple[Given, ...]
    path: str
    """The file that it stands in."""


class EntriesRule(NamedTuple):
    """One [entries."GLOB"] table."""

    path: str
    glob: str
    given: Given
    given_steps: tuple[Given, ...]

    def is_only_for(self, entry: str) -> bool:
        """Whether it names this very entry. With no glob, it is the entry's own entry.toml."""
        named = posixpath.normpath(posixpath.join(posixpath.dirname(self.path), self.glob))
        return not self.glob or named == corpus_path(entry)


class EntriesRules:
    """The [entries] tables that reach a group. Most name one path, and are found by that."""

    def __init__(self, rules: Iterable[EntriesRule] = ()) -> None:
        self.all = tuple(rules)
        self._by_path: dict[str, list[int]] = {}
        self._with_globs: list[int] = []
        for index, rule in enumerate(self.all):
            names = [name for name in rule.glob.rstrip("/").split("/") if name != "."]
            if is_glob(rule.glob):
                self._with_globs.append(index)
            else:
                path = "/".join([posixpath.dirname(rule.path), *names])
                self._by_path.setdefault(path, []).append(index)

    def __repr__(self) -> str:
        """The cache hashes this text, so it has the tables and no address."""
        return repr(self.all)

    def selecting(self, entry: str) -> list[EntriesRule]:
        """They are in the order in which they were written."""
        if not self.all:
            return []
        path = corpus_path(entry)
        found = [index for above in upward(path) for index in self._by_path.get(above, ())]
        for index in self._with_globs:
            rule = self.all[index]
            inner = path.removeprefix(f"{posixpath.dirname(rule.path)}/")
            if matches(inner, rule.glob.rstrip("/")):
                found.append(index)
        return [self.all[index] for index in sorted(found)]


def keys_for(rules: Iterable[EntriesRule]) -> Given:
    """What these tables give together. A later one wins key by key, but some add up."""
    keys: Given = {}
    for given in (each.given for each in rules):
        earlier, later = keys.get("provenance"), given.get("provenance")
        variants = _with_variants(keys.get("variant", ()), given.get("variant", ()))
        goldens = {**keys.get("golden", {}), **given.get("golden", {})}
        keys |= given
        if given.get("golden"):
            keys["golden"] = goldens
        if given.get("variant"):
            keys["variant"] = variants
        if earlier and later:
            keys["provenance"] = GroupProvenance(
                later.method or earlier.method,
                later.guards or earlier.guards,
                later.feature or earlier.feature,
                Texts(dict.fromkeys([*later.classes, *earlier.classes])),
            )
    return keys


def _with_variants(earlier: Sequence[Variant], later: Sequence[Variant]) -> tuple[Variant, ...]:
    names = {variant.name for variant in later}
    return (*(variant for variant in earlier if variant.name not in names), *later)


def _default_step(defaults: Given) -> Given:
    """It gives the subject the entry's file, unless [defaults] has another command."""
    if defaults.keys() & _COMMANDS:
        return {"name": Name("main")}
    return {"name": Name("main"), "args": Words(["{file}"])}


class Settings(Struct, frozen=True):
    defaults: Given = {}
    given_steps: tuple[Given, ...] = ()
    steps: tuple[Step, ...] = ()
    steps_path: str = ""
    """The file that gives the steps. Empty for the default one."""
    default_step_faults: tuple[Finding, ...] = ()
    """What [defaults] does to the default step. It counts only for an entry that runs that."""
    default_paths: Mapping[str, str] = {}
    """For each key of `defaults`, the file that gives it."""
    refusal: Refusal = Refusal()
    normalizers: tuple[tuple[str, Normalizer], ...] = ()
    configs: dict[str, Configuration] = {}
    fixtures: tuple[tuple[str, str], ...] = ()
    requires: tuple[Requirement, ...] = ()
    locks: tuple[str, ...] = ()
    variants: tuple[tuple[str, Variant], ...] = ()
    """Each with the file that it stands in, as normalisers and fixtures are."""
    rules: tuple[AnnotationRule, ...] = ()
    rule_paths: tuple[str, ...] = ()
    """The file that gives each of `rules`."""
    entries: EntriesRules = EntriesRules()
    cases: tuple[str, Cases] | None = None
    """A group's [cases] table, with its file. It holds for that group alone."""
    provenance: Provenance | None = None
    faults: tuple[Finding, ...] = ()
    """Those of the files above, which every entry below has too."""
    unreadable: bool = False
    """Whether a group.toml above could not be parsed, so that nothing more can be checked."""


def malformed(faults: Iterable[Finding]) -> list[Finding]:
    """The faults other than keys and files that nothing reads."""
    return [each for each in faults if each.code not in UNREAD]


def given(table: Table | None, raw: Raw) -> Given:
    return {key: getattr(table, key) for key in raw}


def given_steps(steps: tuple[StepTable, ...], raw: Raw) -> tuple[Given, ...]:
    return tuple(map(given, steps, raw.get("step", ())))


def with_defaults(step: Given, defaults: Given) -> Step:
    merged = {**defaults, **step}
    for keys in _ALTERNATIVES:
        if keys & step.keys():
            for key in keys - step.keys():
                merged.pop(key, None)
    if "subject" not in step and ("run" in step or "shell" in step):
        merged.pop("subject", None)
    if "env" in defaults:
        kept = {k: v for k, v in defaults["env"].items() if k not in step.get("unset", ())}
        merged["env"] = Variables({**kept, **step.get("env", {})})
    if "unset" in defaults and "unset" not in step:
        merged["unset"] = Texts(k for k in defaults["unset"] if k not in step.get("env", ()))
    return Step(**merged)


def refusal_steps(refusal: Refusal, defaults: Given) -> tuple[Step, ...]:
    """The one step of an entry that has only refuses.txt, if [refusal] has `args`."""
    step = {"name": Name("refusal"), "args": refusal.args}
    return () if refusal.args is None else (with_defaults(step, defaults),)


def _configs(file: Inheritable, raw: Raw, path: str) -> dict[str, Configuration]:
    return {
        str(each.name): Configuration(each, given_steps(each.step, table), path)
        for each, table in zip(file.config, raw.get("config", ()), strict=True)
    }


def inherit(above: Settings, file: Inheritable, raw: Raw, path: str) -> Settings:
    """Lay a file's settings over those from above.

    Its steps replace all inherited ones. `refusal` and `defaults` merge key by key. Lists add up,
    but a configuration replaces an inherited one of its name.
    """
    defaults = {**above.defaults, **given(file.defaults, raw.get("defaults", {}))}
    inherited = above.given_steps if above.steps_path else (_default_step(defaults),)
    steps = given_steps(file.step, raw) or inherited
    settings = replace(
        above,
        defaults=defaults,
        given_steps=steps,
        steps=tuple(with_defaults(step, defaults) for step in steps),
        steps_path=path if file.step else above.steps_path,
        default_paths={**above.default_paths, **dict.fromkeys(raw.get("defaults", ()), path)},
        refusal=replace(above.refusal, **given(file.refusal, raw.get("refusal", {}))),
        normalizers=above.normalizers + tuple((path, each) for each in file.normalize),
        configs=above.configs | _configs(file, raw, path),
        fixtures=above.fixtures + tuple((path, name) for name in file.fixtures),
        requires=above.requires + requirements(file.requires),
        locks=above.locks + file.locks,
        variants=above.variants + tuple((path, variant) for variant in file.variant),
        rules=above.rules + file.annotation,
        rule_paths=above.rule_paths + (path,) * len(file.annotation),
        cases=None,
    )
    settings = replace(settings, faults=tuple(_faults(settings, file, path)))
    if file.step or (file.defaults and not above.steps_path):
        faults = () if file.step else tuple(step_faults(settings.steps, path))
        settings = replace(settings, default_step_faults=faults)
    return _with_group_keys(settings, file, raw, path) if isinstance(file, GroupFile) else settings


def _faults(settings: Settings, file: Inheritable, path: str) -> list[Finding]:
    """Those from above, and those that this file brings."""
    steps, defaults = settings.steps, settings.defaults
    faults = [*settings.faults, *normalizer_faults(file.normalize, path)]
    if file.step or (file.defaults and settings.steps_path):
        faults += step_faults(steps, path)
        own = settings.given_steps if file.step else [{} for _ in steps]
        faults += unread_in_steps(steps, own, path)
    elif file.defaults:
        faults += unread_in_steps(steps, [{}], path)
    if (file.refusal or file.defaults) and not malformed(faults):
        # The refusal step takes every default, even one that the other steps override.
        faults += step_faults(refusal_steps(settings.refusal, defaults), path)
    if file.refusal:
        faults += refusal_faults(settings.refusal, path)
        faults += unread_words(path, "[refusal]", "args", file.refusal.args)
    faults += requirement_faults(requirements(file.requires), path)
    faults += config_faults(file.config, path)
    for config in settings.configs.values():
        if file.defaults or config.path == path:
            filled = [with_defaults(step, defaults) for step in config.given_steps]
            faults += step_faults(filled, config.path)
            faults += unread_in_config_table(config.table, filled, config.given_steps, config.path)
    if "name" in defaults:
        faults.append(Finding("bad-entry", f"{path}: [defaults] cannot give a `name`", path))
    return [*faults, *rule_faults(file.annotation, path)]


def _with_group_keys(settings: Settings, file: GroupFile, raw: Raw, path: str) -> Settings:
    rules = []
    for glob, table in file.entries.items():
        keys = raw["entries"][glob]
        rules.append(EntriesRule(path, glob, given(table, keys), given_steps(table.step, keys)))
    settings = replace(settings, entries=EntriesRules((*settings.entries.all, *rules)))
    if about := file.provenance:
        classes = tuple(map(str, about.classes))
        provenance = Provenance(about.method, about.guards, about.feature, classes)
        settings = replace(settings, provenance=provenance)
    if file.cases is None:
        return settings
    if wrong := tuple(cases_faults(file.cases, bool(settings.configs), path)):
        return replace(settings, faults=settings.faults + wrong, unreadable=True)
    return replace(settings, cases=(path, file.cases))
