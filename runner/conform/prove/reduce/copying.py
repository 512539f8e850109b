"""The new entry: at first a copy of the one that is to be reduced."""

import os
import stat
from glob import escape
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from conform.common.files import is_inside, upward
from conform.corpus.naming import id_problem, place_for
from conform.corpus.project import Project
from conform.corpus.provenance import provenance_keys
from conform.corpus.settings import Settings, keys_for
from conform.corpus.spelling import keys_of, plain, toml_text, with_entries_table
from conform.corpus.stores.case import CaseStore
from conform.corpus.stores.store import Store
from conform.model.checks import dialects_of, statements_of
from conform.model.edits import DiskChange, FileChange, FolderChange
from conform.model.entry import Entry
from conform.model.findings import fault
from conform.model.goldens import (
    EXIT,
    STDOUT,
    GoldenName,
    golden_name_of,
    holds_an_answer,
    overlay_of,
)
from conform.model.layout import ENTRY_FILE, README, RECORD, corpus_path, id_at, is_readme
from conform.model.schema.values import InnerPaths, Words
from conform.model.step import Step, last_step
from conform.model.tree import Blob, Tree
from conform.system.paths import realpath, slashed
from conform.writer.writer import Writer


def copy_entry(
    writer: Writer, project: Project, store: Store, entry: Entry, name: str
) -> tuple[str, list[DiskChange]]:
    """Returns the id of the copy, and the changes that made it."""
    changes: list[DiskChange]
    if isinstance(store, CaseStore) and (sibling := _sibling(store, name)):
        sources = _files_of_case(store, sibling)
        changes = [_copied(writer, source, target) for target, source in sources.items()]
        if keys := _lost_keys(project, store, sibling):
            path = store.suite.settings_path
            changes.append(writer.edit(path, lambda old: with_entries_table(old, sibling, keys)))
        writer.write(changes, carried=list(map(realpath, sources.values())))
        return id_at(f"{store.group}/{sibling}"), changes
    if entry.case and entry.case.dialect:
        noun = next(one.noun for one in dialects_of(entry))
        ending = os.path.splitext(entry.case.file)[1]
        advice = f"give --to a name such as {id_at(store.group)}/small{ending}"
        raise fault("bad-usage", f"a {noun}'s copy must be a case of its suite", help=advice)
    folder, files = writer.vacant(slashed(place_for(project, name))), store.files()
    carried = {store.real_path(file) for file in files.files}
    settings = project.settings(os.path.dirname(corpus_path(name)))
    if entry.case or settings != project.settings(store.group):
        files = _standing_alone(files, entry, settings)
    changes = [FolderChange(folder, None, files, _existing_above(folder))]
    writer.write(changes, carried=carried)
    return name, changes


def _existing_above(path: str) -> str:
    return next(filter(os.path.isdir, upward(path)))


def _copied(writer: Writer, source: str, target: str) -> FileChange:
    path, mode = writer.vacant(target), stat.S_IMODE(os.stat(source).st_mode)
    return FileChange(path, None, Path(source).read_bytes(), mode, _existing_above(path))


def _sibling(store: CaseStore, name: str) -> str | None:
    """The path in the suite that a name gives, if a file there would be a case."""
    suite, path = store.suite, corpus_path(name)
    if (
        suite.takes_folders
        or suite.spec.is_cut
        or id_problem(name)
        or not is_inside(path, suite.group)
    ):
        return None
    return suite.name_for(path.removeprefix(f"{suite.group}/"), store.name)


def _lost_keys(project: Project, store: CaseStore, name: str) -> dict[str, Any]:
    """What [entries] tables give the original, and would not give the copy."""
    copy, rules = id_at(f"{store.group}/{name}"), project.settings(store.group).entries
    old, new = (keys_for(rules.selecting(each)) for each in (store.entry, copy))
    return {key: plain(value) for key, value in old.items() if new.get(key) != value}


def _files_of_case(store: CaseStore, name: str) -> dict[str, str]:
    """Each path that the copy needs, with that of the original's file."""
    suite = store.suite
    old, new = map(suite.case_of, (store.name, name))
    pairs = [
        (store.name, name),
        *zip(suite.golden_paths(old).values(), suite.golden_paths(new).values(), strict=True),
    ]
    for glob in suite.spec.further or ():
        if "{file}" in glob or "{stem}" in glob:
            pairs.append((old.further_path(glob), new.further_path(glob)))
    return {
        f"{suite.top}/{to}": f"{suite.top}/{of}"
        for of, to in pairs
        if os.path.isfile(f"{suite.top}/{of}")
    }


def _standing_alone(files: Tree, entry: Entry, there: Settings) -> Tree:
    """The entry's files, with what it inherited spelt out in an entry.toml and a README."""
    edits: dict[str, Blob | None] = {RECORD: None}
    # The steps have their statuses now, and the copy has no variant or configuration of its own.
    for file in filter(holds_an_answer, files.files):
        if overlay_of(file) or golden_name_of(file).target == EXIT:
            edits[file] = None
    for name, golden in entry.goldens.items():
        if golden.written_in != "package":
            edits[name.file()] = Blob(golden.content.read())
    is_clean = entry.case and entry.case.unstated == "clean" and not statements_of(entry)
    if is_clean and not (entry.goldens or entry.refuses):
        edits[GoldenName(last_step(entry.steps).name, STDOUT).file()] = Blob(b"")
    if not any(map(is_readme, files.files)):
        said = provenance_keys(entry.provenance).items()
        edits[README] = Blob("".join(f"{key}: {text}\n" for key, text in said if text).encode())
    edits[ENTRY_FILE] = Blob(toml_text(_entry_keys(entry, there)).encode())
    return files.edited(edits)


def _entry_keys(entry: Entry, there: Settings) -> dict[str, Any]:
    own_files = InnerPaths(map(escape, entry.case.own_files if entry.case else ()))
    inherited = [normalizer for _, normalizer in there.normalizers]
    rules = [rule for rule in entry.rules if rule not in there.rules]
    keys = {
        "package": entry.package_folder.rstrip("/"),
        "fixtures": [name for name in entry.fixtures if name not in dict(there.fixtures).values()],
        "step": [keys_of(_without_source_args(step), entry.case) for step in entry.steps],
        "normalize": [keys_of(one) for one in entry.normalizers if one not in inherited],
        "annotation": [keys_of(replace(rule, paths=rule.paths or own_files)) for rule in rules],
    }
    return {key: value for key, value in keys.items() if value}


def _without_source_args(step: Step) -> Step:
    """The copy's source will add those again."""
    if not (step.args and step.args_from_source):
        return step
    return replace(step, args=Words(step.args[: -step.args_from_source]))
