"""What happened to a corpus since a base: the lists that a reviewer needs."""

import os
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress

from msgspec import Struct
from msgspec.structs import replace

from conform.common.files import differences, is_inside
from conform.corpus.answers import inline_goldens
from conform.corpus.cases.suite import Suite
from conform.corpus.configs import in_configs
from conform.corpus.discovery import discover, suites
from conform.corpus.entry_file import read_entry_file
from conform.corpus.loading import Loaded, as_far_as_read, load
from conform.corpus.project import Project
from conform.corpus.records import Record, blessing_of, read_record
from conform.corpus.stores.store import Found
from conform.model.checks import Statement, statements_of
from conform.model.entry import Entry, Rejection
from conform.model.findings import Fault, fault
from conform.model.goldens import golden_file, holds_an_answer, out_of_config
from conform.model.layout import CORPUS, ENTRY_FILE, PACKAGE, RECORD
from conform.model.schema.files import EntriesTable
from conform.model.schema.steps import StepTable
from conform.model.schema.variants import Variant
from conform.model.tree import Tree
from conform.prove.fixes import Fixes
from conform.subject.git.commands import git, try_git
from conform.subject.git.revisions import exported, is_shallow, missing_history, repository_of
from conform.system.files import make_link
from conform.system.paths import normpath, realpath, relpath


class BranchChanges(Struct, frozen=True):
    """The `changes` of the contract's JSON report."""

    base: str
    fixes: list[str]
    """Each commit's short hash and subject."""
    changed: list[str]
    removed: list[str]
    gaps: dict[str, str]
    """New known failures, with their references."""
    blessed: dict[str, str]
    """Paths below corpus/, with their reasons."""
    edited: list[str]
    """Goldens that the base had, changed or deleted with no record of a review."""
    waived: dict[str, str]
    """Fix commits that a trailer excuses, with its reason."""


def fork_point(top: str, commit: str) -> str:
    """Where this branch left the base. All the history since must be there to count fixes in."""
    ran = try_git(top, "merge-base", commit, "HEAD")
    if ran.status:
        raise missing_history(top, f"a common ancestor of {commit[:12]} and HEAD")
    base = ran.stdout.decode().strip()
    if is_shallow(top) and git(top, "rev-list", "--max-parents=0", f"{base}..HEAD"):
        raise missing_history(top, f"every commit since {base[:12]}")
    return base


def changes_since(
    project: Project, base: str, loaded: Mapping[str, Loaded], fixes: Fixes
) -> BranchChanges:
    """An entry has changed if its manifest has, whether or not that is committed."""
    changed, blessed, edited, gaps = [], dict[str, str](), list[str](), {}
    now, known_failures = _entries_and_gaps(loaded)
    today = list(discover(project))
    with _corpus_at(project, base, suites(today)) as old:
        before = {each.id: each for each in discover(old)}
        for found in today:
            name, had = found.id, _files(before.get(found.id)).contents()
            files = differences(had, _files(found).contents())
            old_keys, keys = _own_keys(old, before.get(name)), _own_keys(project, found)
            if not files and name in before and old_keys == keys:
                continue
            changed.append(name)
            if name in known_failures and not old_keys.gap:
                gaps[name] = known_failures[name]
            blessed.update(_new_reasons(before.get(name), found))
            if name in before and name in now:
                was = as_far_as_read(load(old, next(in_configs(old, [before[name]]))))
                edited += (f"{name}/{file}" for file in _edited_sources(was, now[name], found))
                if _loses_an_answer(old_keys, keys):
                    edited.append(f"{name}/{ENTRY_FILE if ENTRY_FILE in had else '[entries]'}")
            reasons = _reasons(found)
            for file in filter(holds_an_answer, files):
                if reason := reasons.get(file):
                    blessed[f"{name}/{file}"] = reason
                elif file in had or (
                    name in before and _replaces(file, now.get(name), had, old_keys)
                ):
                    edited.append(f"{name}/{file}")
    removed = sorted(before.keys() - {each.entry for each in loaded.values()})
    lines = [commit.line for commit in fixes.commits]
    return BranchChanges(base, lines, changed, removed, gaps, blessed, edited, fixes.waived)


def _entries_and_gaps(loaded: Mapping[str, Loaded]) -> tuple[dict[str, Entry], dict[str, str]]:
    """Each entry in one configuration, and the reference of each that is a gap in any."""
    entries = list(filter(None, map(as_far_as_read, loaded.values())))
    gaps = {entry.entry: entry.gap.reference for entry in entries if entry.gap}
    return {entry.entry: entry for entry in entries}, gaps


@contextmanager
def _corpus_at(project: Project, base: str, today: Sequence[Suite]) -> Iterator[Project]:
    """The corpus and its suites as they were, even if corpus/ is a link."""
    root = project.root
    real, top = realpath(f"{root}/{CORPUS}"), repository_of(root)
    if not is_inside(real, top):
        message = f"{CORPUS}/ leads out of the repository, so git has no earlier state of it"
        raise fault("bad-revision", message, help="use `conform witness`")
    folder, name = os.path.split(real)
    folders = [real, *(each.top for each in today if is_inside(each.top, top))]
    with exported(top, base, [relpath(each, top) for each in folders]) as copy:
        old = normpath(f"{copy}/{relpath(folder, top)}")
        if name != CORPUS and os.path.isdir(old):
            make_link(name, f"{old}/{CORPUS}")
        yield project.moved_to(old, copy + project.source[len(top) :])


def _files(found: Found | None) -> Tree:
    """An entry's files. There are none if it is not there, or cannot be read."""
    with suppress(Fault, OSError):
        if found and not isinstance(found, Rejection):
            return found.files()
    return Tree()


def _reasons(found: Found) -> dict[str, str]:
    """Why each file that a bless wrote was blessed."""
    files = _files(found)
    with suppress(Fault):
        record = read_record(files, RECORD)
        blessings = {name: blessing_of(files, name, record) for name in record}
        return {name: blessing.reason for name, blessing in blessings.items() if blessing}
    return {}


def _new_reasons(before: Found | None, found: Found) -> Iterator[tuple[str, str]]:
    """Why answers that stand in the source were blessed since the base."""
    with suppress(Fault):
        old, new = (read_record(_files(each), RECORD) for each in (before, found))
        files = _files(found).files
        for name, blessing in new.items():
            if blessing != old.get(name) and not (name in files and holds_an_answer(name)):
                yield f"{found.id}/{name.removeprefix(f'{PACKAGE}/')}", blessing.reason


def _inline_answers(entry: Entry) -> Counter[Statement]:
    """What its source asks for, on whichever line."""
    statements = (one for one in statements_of(entry) if one.role != "provenance")
    return Counter(replace(statement, line=0) for statement in statements)


def _edited_sources(was: Entry | None, entry: Entry, found: Found) -> list[str]:
    """The source files that have lost an answer, other than by a bless."""
    lost = _inline_answers(was) - _inline_answers(entry) if was else Counter()
    files, record = _files(found).edited(inline_goldens(entry)), Record()
    with suppress(Fault):
        record = read_record(files, RECORD)

    def is_blessed(answer: Statement) -> bool:
        names = [name.file() for name in entry.goldens if name.target.kind == answer.stream]
        names.append(entry.package_folder + answer.file)
        return any(blessing_of(files, name, record) for name in names)

    return sorted({answer.file for answer in lost if not is_blessed(answer)})


def _own_keys(project: Project, found: Found | None) -> EntriesTable:
    """What its entry.toml and the [entries] tables above it say."""
    with suppress(Fault, OSError):
        if found and not isinstance(found, Rejection):
            return read_entry_file(found, found.files(), project.settings(found.group)).table
    return EntriesTable()


def _loses_an_answer(old: EntriesTable, new: EntriesTable) -> bool:
    """Whether a golden, an assertion or a status that stood in its settings is there no longer."""
    before, after = (_answers_in(keys) for keys in (old, new))
    return old.exit != new.exit or any(answer not in after for answer in before)


def _answers_in(keys: EntriesTable) -> list[object]:
    answers: list[object] = list(keys.golden.items())
    owners: list[StepTable | Variant] = [*keys.step, *keys.variant]
    for owner in owners:
        answers += [(owner.name, said) for said in (*owner.expect, owner.exit) if said]
    return answers


def _replaces(file: str, entry: Entry | None, had: Collection[str], keys: EntriesTable) -> bool:
    """Whether a new golden takes the place of an answer that the entry had."""
    twin = out_of_config(file, entry.configs if entry else ())[1]
    return twin in had or twin in map(golden_file, keys.golden)
