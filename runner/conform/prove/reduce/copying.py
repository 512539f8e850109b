"""The new entry: at first a copy of the one that is to be reduced."""

import os
import shutil
from collections.abc import Iterator
from contextlib import ExitStack
from glob import escape
from pathlib import Path

import tomlkit
from msgspec.structs import replace

from conform.common.environment import expand
from conform.common.files import is_inside, upward
from conform.corpus.naming import id_problem, place_for
from conform.corpus.project import Project
from conform.corpus.provenance import provenance_keys
from conform.corpus.settings import Settings, keys_for
from conform.corpus.spelling import add_entries_table, keys_of, plain
from conform.corpus.stores.case import CaseStore
from conform.corpus.stores.store import Store
from conform.execute.scratch import lay_out
from conform.model.entry import Entry
from conform.model.findings import fault
from conform.model.goldens import EXIT, golden_name_of, holds_an_answer, overlay_of
from conform.model.layout import ENTRY_FILE, README, RECORD, corpus_path, id_at, is_readme
from conform.model.schema.values import InnerPaths, Words
from conform.model.tree import Blob, Tree
from conform.system.files import remove_tree
from conform.system.paths import relpath, slashed


def copy_entry(project: Project, store: Store, entry: Entry, name: str, undo: ExitStack) -> str:
    """Returns the id of the copy. Closing `undo` removes it again."""
    if isinstance(store, CaseStore) and (sibling := _sibling(store, name)):
        for path in _copy_case(store, sibling):
            undo.callback(os.unlink, path)
        _copy_settings(project, store, sibling, undo)
        return id_at(f"{store.group}/{sibling}")
    if entry.transcript:
        advice = f"give --to a name such as {id_at(store.group)}/small.t"
        raise fault("bad-usage", "a transcript's copy must be a case of its suite", help=advice)
    folder, files = place_for(project, name), store.files()
    settings = project.settings(os.path.dirname(corpus_path(name)))
    if entry.case or settings != project.settings(store.group):
        files = _standing_alone(files, entry, settings)
    made = next(
        each for each in reversed(list(upward(slashed(folder)))) if not os.path.exists(each)
    )
    folder.parent.mkdir(parents=True, exist_ok=True)
    lay_out(files, slashed(folder))
    undo.callback(remove_tree, made)
    return name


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


def _copy_settings(project: Project, store: CaseStore, name: str, undo: ExitStack) -> None:
    """Give the copy what [entries] tables give only the original."""
    copy, rules = id_at(f"{store.group}/{name}"), project.settings(store.group).entries
    old, new = (keys_for(r for r in rules if r.selects(each)) for each in (store.entry, copy))
    if keys := {key: plain(value) for key, value in old.items() if new.get(key) != value}:
        path = Path(project.root, store.suite.settings_path)
        undo.callback(path.write_bytes, path.read_bytes())
        add_entries_table(path, name, keys)


def _copy_case(store: CaseStore, name: str) -> Iterator[str]:
    suite = store.suite
    old, new = map(suite.case_of, (store.name, name))
    pairs = [
        (store.name, name),
        *zip(suite.golden_paths(old).values(), suite.golden_paths(new).values(), strict=True),
    ]
    pairs += [
        (old.path_of(expand(g, old.placeholders)), new.path_of(expand(g, new.placeholders)))
        for g in suite.spec.further or ()
        if "{" in g
    ]
    copies = {
        f"{suite.top}/{to}": f"{suite.top}/{of}"
        for of, to in pairs
        if os.path.isfile(f"{suite.top}/{of}")
    }
    for path in filter(os.path.lexists, copies):
        raise fault("already-exists", f"{relpath(path)} exists already")
    for target, source in copies.items():
        os.makedirs(os.path.dirname(target), exist_ok=True)
        yield shutil.copy(source, target)


def _standing_alone(files: Tree, entry: Entry, there: Settings) -> Tree:
    """The entry's files, with what it inherited spelt out in an entry.toml and a README."""
    own_files = entry.case.own_files if entry.case else ()
    # The copy's annotations will add their arguments again.
    added = sum(
        len(Words.parse(a.text))
        for a in entry.annotations
        if a.kind == "args" and a.holds_in(entry.config)
    )
    steps = [
        replace(s, args=Words(s.args[:-added])) if added and s.takes_args and s.args else s
        for s in entry.steps
    ]
    tables = {
        "package": entry.package_folder.rstrip("/"),
        "fixtures": [name for name in entry.fixtures if name not in dict(there.fixtures).values()],
        "step": [keys_of(step, entry.case) for step in steps],
        "normalize": [
            keys_of(each)
            for each in entry.normalizers
            if each not in (n for _, n in there.normalizers)
        ],
        "annotation": [
            keys_of(replace(r, paths=r.paths or InnerPaths(map(escape, own_files))))
            for r in entry.rules
            if r not in there.rules
        ],
    }
    said = provenance_keys(entry.provenance)
    texts = {
        ENTRY_FILE: tomlkit.dumps({key: value for key, value in tables.items() if value}),
        README: "".join(f"{key}: {text}\n" for key, text in said.items() if text),
    }
    # The steps have their statuses now, and the copy has no variant or configuration of its own.
    spent = [
        f
        for f in files.files
        if holds_an_answer(f) and (overlay_of(f) or golden_name_of(f).target == EXIT)
    ]
    implied = {
        n.file(): Blob(g.content.read())
        for n, g in entry.goldens.items()
        if g.written_in != "annotations"
    }
    kept = {} if any(map(is_readme, files.files)) else {README: Blob(texts[README].encode())}
    return files.edited(
        dict.fromkeys([*spent, RECORD])
        | implied
        | kept
        | {ENTRY_FILE: Blob(texts[ENTRY_FILE].encode())}
    )
