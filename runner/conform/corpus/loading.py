"""From a store's files to an Entry, or to a Rejection with every fault that it has."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from functools import partial

from msgspec.structs import replace

from conform.common.text import suggestion
from conform.corpus import package, records, steps
from conform.corpus.annotation_rules import (
    idle_paths,
    lost_with,
    unread_in_files,
    unread_in_step_files,
)
from conform.corpus.answers import AnswerReader, inline_goldens
from conform.corpus.configs import configs_of, in_configs, narrowing_faults
from conform.corpus.discovery import discover
from conform.corpus.entry_file import OwnSettings, read_entry_file
from conform.corpus.fixtures import load_fixtures
from conform.corpus.input_file import variant_with_file
from conform.corpus.project import Project
from conform.corpus.provenance import (
    annotations_in,
    near_misses,
    parse_provenance,
    provenance_keys,
    what_is_missing,
)
from conform.corpus.reading import text_of
from conform.corpus.settings import Settings
from conform.corpus.stores.store import Found, Store
from conform.corpus.unread_files import git_faults, misnamed_files, unread_in_case_folder
from conform.corpus.unread_keys import unread_in_entry, unread_in_variant
from conform.corpus.validation import entry_faults
from conform.corpus.variants import is_for, variant_faults, with_likes
from conform.model.checks import statements_of
from conform.model.entry import Entry, Places, Provenance, Rejection
from conform.model.findings import Fault, Finding, fault
from conform.model.forms import with_checks
from conform.model.layout import (
    ARCHIVE,
    ENTRY_FILES,
    GOLDEN,
    PACKAGE,
    README,
    RECORD,
    corpus_path,
    is_readme,
)
from conform.model.schema.files import requirements
from conform.model.schema.variants import Variant
from conform.model.tree import Tree
from conform.system.paths import relpath

Loaded = Entry | Rejection
MAY_LACK = frozenset(("no-golden", "no-provenance"))
"""An entry that has just been made from a bug report is rejected for these, yet can run."""


def load(project: Project, found: Found, files: Tree | None = None) -> Loaded:
    """Read and validate an entry, whose `files` may have been listed already.

    A malformed one gives a Rejection, never an exception.
    """
    return found if isinstance(found, Rejection) else _Loader(project, found).load(files)


def load_all(project: Project) -> dict[str, Loaded]:
    return {each.id: load(project, each) for each in in_configs(project, discover(project))}


def as_far_as_read(loaded: Loaded) -> Entry | None:
    """The entry even if it is rejected, for those who only want to know what it asks for."""
    return loaded.draft if isinstance(loaded, Rejection) else loaded


def provenance_of(project: Project, found: Found) -> Provenance | None:
    """An entry's provenance alone, which costs less than loading it. None if it is unreadable."""
    with suppress(Fault, OSError):
        if not isinstance(found, Rejection):
            settings = project.settings(found.group)
            if (
                settings.rules
                or settings.entries.all
                or (settings.cases and settings.cases[1].dialect)
            ):
                return load(project, found).provenance
            return parse_provenance(_readme(found, found.top_files()), settings.provenance)
    return None


def _id_exists(store: Store) -> bool:
    """Whether an entry has the id that a configuration gives to another."""
    path = f"{store.root}/{corpus_path(store.id)}"
    return store.has_twin() or os.path.lexists(path) or os.path.lexists(path + ARCHIVE)


def _readme(store: Store, files: Tree) -> str:
    name = next(filter(is_readme, files.files), None)
    return text_of(files.read(name), store.place(name), "bad-entry") if name else ""


class _Loader:
    """Reads one entry, and collects its faults so that one pass reports them all."""

    def __init__(self, project: Project, store: Store) -> None:
        self.project, self.store, self.path = project, store, store.path
        self.settings: Settings = project.settings(store.group)
        self.faults: list[Finding] = list(self.settings.faults)
        self.provenance = Provenance()

    def load(self, files: Tree | None) -> Loaded:
        entry = None
        with self._collecting():
            entry = self._entry(files)
        if entry and not self.faults:
            return entry
        findings = tuple(dict.fromkeys(self.faults))
        rejection = Rejection(self.store.id, self.path, findings, self.provenance, entry)
        return replace(rejection, config=self.store.config)

    @contextmanager
    def _collecting(self) -> Iterator[None]:
        try:
            yield
        except Fault as error:
            self.faults += error.findings
        except OSError as error:
            place = relpath(error.filename, self.project.root) if error.filename else self.path
            message = f"cannot read {place}: {error.strerror}"
            self.faults.append(Finding("bad-entry", message, place))

    def _entry(self, listed: Tree | None) -> Entry | None:
        try:
            files = listed or self.store.files()
        except (Fault, OSError):
            # The rejection must still say which classes the entry is in.
            with self._collecting():
                self._read_provenance(self.store.top_files())
            raise
        names = self._own_names(files)
        if self.settings.unreadable:
            return None
        try:
            own = read_entry_file(self.store, files, self.settings)
            entry = self._bare_entry(own, files, names)
        except (Fault, OSError):
            with self._collecting():
                self._read_provenance(files)
            raise
        with self._collecting():
            self._read_provenance(files, _stated(own, entry))
        variants = self._variants(own, entry)
        resolved = with_likes([variant for _, variant in variants]) if variants else ()
        entry = replace(entry, provenance=self.provenance, variants=resolved)
        self.faults += (*own.faults, *narrowing_faults(own.table, self.settings, own.path))
        entry = AnswerReader(self.project, self.store, own, self.faults).read(entry, files)
        entry = self._with_record(with_checks(entry, self.project.forms), files)
        if own.table.recorded:
            entry = replace(entry, origin="recorded")
        self.faults += entry_faults(entry)
        self.faults += unread_in_entry(entry, own.table, own.path)
        if entry.rules:
            self.faults += unread_in_step_files(entry, self.project.forms, own.path)
        for rule in own.dropped_rules:
            self.faults += lost_with(rule, entry, self.project.forms, own.path)
        for rule in own.table.annotation:
            self.faults += idle_paths(rule, partial(list, [entry]), self.project.forms, own.path)
        self.faults += misnamed_files(entry, files.without(names), entry.package_folder.rstrip("/"))
        if entry.case:
            self.faults += unread_in_case_folder(entry, entry.case)
        if any(self.project.git_files):
            self.faults += git_faults(entry, *self.project.git_files)
        if variants:
            for path, variant in variants:
                self.faults += unread_in_variant(variant, entry, path)
                self.faults += unread_in_files(entry, variant, self.project.forms, path)
            subjects = self.project.config.subjects
            self.faults += variant_faults(
                entry, variants, subjects, self.settings.configs, own.table.variant
            )
        if (factor := self.project.timeout_scale) != 1:
            entry = replace(
                entry,
                steps=tuple(steps.scaled(each, factor) for each in entry.steps),
                variants=tuple(replace(v, timeout=v.timeout * factor) for v in entry.variants),
            )
        return entry

    def _bare_entry(self, own: OwnSettings, files: Tree, names: list[str]) -> Entry:
        """The entry with all but its steps and its answers."""
        store, settings, file = self.store, self.settings, own.table
        wanted = [*settings.fixtures, *((own.path, name) for name in file.fixtures)]
        fixtures, faults = load_fixtures(self.project.root, wanted, self.project.fixture_steps)
        self.faults += faults
        case = store.case(files)
        if case and file.package:
            raise fault("bad-entry", f"{own.path}: a case in place can have no `package`", own.path)
        inner = PACKAGE if case else file.package
        if store.config and _id_exists(store):
            message = f"configuration `{store.config}` gives the id `{store.id}`, which exists"
            self.faults.append(Finding("bad-entry", message, self.path, help="rename one of them"))
        config = settings.configs[store.config].table if store.config else None
        entry = Entry(
            id=store.id,
            path=self.path,
            package=self._package(own, inner, files, names, [name for _, name in wanted]),
            provenance=self.provenance,
            places=Places(store.place, own.path, f"{inner}/" if inner else ""),
            fixtures=fixtures,
            refusal=settings.refusal,
            normalizers=(*(each for _, each in settings.normalizers), *file.normalize),
            case=case,
            rules=settings.rules + file.annotation,
            gap=file.gap,
            requires=(*settings.requires, *requirements(file.requires)),
            locks=(*settings.locks, *file.locks),
            config=store.config,
            configs=configs_of(file, settings),
            configuration=config,
        )
        return with_checks(entry, self.project.forms)

    def _with_record(self, entry: Entry, files: Tree) -> Entry:
        if RECORD not in files.files:
            return replace(entry, origin="pinned")
        files, place = files.edited(inline_goldens(entry)), self.store.place(RECORD)
        record = records.read_record(files, place)
        self.faults += records.record_faults(files, record, place)
        return replace(entry, origin=records.origin_of(files, record))

    def _variants(self, own: OwnSettings, entry: Entry) -> list[tuple[str, Variant]]:
        """Each with the file that it stands in."""
        variants = [
            (path, variant)
            for path, variant in self.settings.variants
            if is_for(variant, path, self.store.entry, self.provenance.classes)
        ] + [(own.path, variant) for variant in own.table.variant]
        if entry.case:
            from conform.corpus.cases.placing import Placer

            return [(path, Placer(entry.case).variant(variant)) for path, variant in variants]
        return [(path, variant_with_file(variant, entry)) for path, variant in variants]

    def _own_names(self, files: Tree) -> list[str]:
        """The names at the top that are conform's and not the package's."""
        own = [name for name in files.names() if name in ENTRY_FILES or is_readme(name)]
        for name in own:
            path = self.store.place(name)
            if name in files.links:
                raise fault("bad-entry", f"{path} is a link", path)
            if (name in files.folders) != (name == GOLDEN):
                kind = "folder" if name == GOLDEN else "file"
                raise fault("bad-entry", f"cannot read {path}: it must be a {kind}", path)
        return own

    def _read_provenance(self, files: Tree, annotated: str = "") -> None:
        text, readme = _readme(self.store, files) + annotated, self.store.place(README)
        self.provenance = parse_provenance(text, self.settings.provenance)
        # A malformed registry is reported once for the run, and not for each entry.
        known: list[str] = []
        with nullcontext() if self.provenance.classes else suppress(Fault):
            known = self.project.class_ids
        slips = near_misses(text, self.provenance, known)
        for problem in (*slips, *annotations_in(text, self.settings.rules)):
            self.faults.append(Finding("unread-setting", f"{readme}: {problem}", readme))
        if missing := what_is_missing(self.provenance):
            lack = "needs" if any(map(is_readme, files.files)) else "is missing; it needs"
            is_folder = readme != self.path
            message = (
                f"{readme} {lack if is_folder else 'needs'} {' and '.join(missing)}, with no TODO"
            )
            advice = (
                ""
                if is_folder
                else "write them atop an archive, as annotations, or in a [provenance] table"
            )
            self.faults.append(Finding("no-provenance", message, readme, help=advice))
        for name in self.provenance.classes:
            if name not in known:
                message = f"{readme} names the unknown class `{name}`{suggestion(name, known)}"
                self.faults.append(Finding("unknown-class", message, readme))

    def _package(
        self,
        own: OwnSettings,
        inner: str | None,
        files: Tree,
        names: list[str],
        fixtures: list[str],
    ) -> Tree:
        tree, place = files.without(names), self.store.place
        self.faults += package.lookalikes(tree, place)
        self.faults += package.hidden_archives(tree, place, inner)
        if tree.folders:
            needs_readme = self.settings.provenance is None or any(map(is_readme, names))
            self.faults += package.hidden_entries(tree, place, inner, needs_readme=needs_readme)
        if inner:
            if inner not in tree.folders:
                message = f"{own.path}: the package `{inner}` is no sub-folder of the entry"
                raise fault("bad-entry", message, own.path)
            tree = tree.below(inner)
        self.faults += package.link_faults(
            tree, f"{self.path}/{inner}" if inner else self.path, fixtures
        )
        return tree


def _stated(own: OwnSettings, entry: Entry) -> str:
    """The provenance that an [entries] table and the source give, as the lines of a README."""
    said = provenance_keys(own.table.provenance) if own.table.provenance else {}
    lines = [f"{key}: {text}" for key, text in said.items() if text]
    lines += [one.text for one in statements_of(entry) if one.role == "provenance"]
    return "".join(f"\n\n{line}" for line in lines)
