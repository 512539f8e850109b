"""A new entry, which is rejected until its provenance and its answer are there.

Where the steps read `main.EXT`, a lone file with that suffix is copied under that name. If one of
the files is a README.md or has another name that conform reads, they all go in `package/`. In a
group with `[cases]` it adds a case and an `[entries]` table, and `--args` are added to the group's
unless they name the file. With `--refuses`, or where files are cut, it makes an archive there
instead.
"""

import os
import posixpath
import re
import shlex
import stat
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from conform.common.globs import fits_file
from conform.common.lines import Lines
from conform.corpus.cases.placing import Placer
from conform.corpus.cases.suite import Suite
from conform.corpus.input_file import FILE, candidates, takes_file
from conform.corpus.naming import id_problem, place_for
from conform.corpus.project import Project
from conform.corpus.provenance import provenance_keys
from conform.corpus.refuses import could_be_printed, parse_refuses
from conform.corpus.settings import Settings, refusal_steps
from conform.corpus.spelling import keys_of, toml_text, with_entries_table
from conform.forms.annotations import built_in
from conform.forms.annotations.syntax import Syntax
from conform.model.diagnostics import Refuses
from conform.model.edits import FileChange, FolderChange
from conform.model.entry import Case, Provenance
from conform.model.findings import Fault, fault
from conform.model.layout import ARCHIVE, ENTRY_FILE, PACKAGE, README, REFUSES, corpus_path, id_at
from conform.model.schema.values import InnerPath, Name, Words
from conform.model.step import Step, last_subject_step
from conform.model.tree import FOLDER_MODE, Blob, Tree
from conform.scaffold import reproducer, schemas
from conform.scaffold.archives import archive_changes, archive_of
from conform.scaffold.rendering import render
from conform.system.paths import realpath, relpath, slashed
from conform.writer.ignored import git_ignored
from conform.writer.writer import Writer, writing

_OF_A_CASE = re.compile(r"\{(file|stem)\}")


class NewEntry(Struct, frozen=True):
    """What the user asks `conform new` for."""

    id: str
    provenance: Provenance
    sources: tuple[Path, ...] = ()
    refuses: tuple[str, ...] = ()
    """The lines of its refuses.txt."""
    args: tuple[str, ...] | None = None
    as_folder: bool = False


class Made(Struct, frozen=True):
    """What `conform new` made."""

    id: str
    path: Path
    """A folder, or the entry's one file."""
    main: str | None
    """The file that its steps read, where they fix the name."""
    renamed: str | None
    """The file that was copied in under that name."""
    group_file: Path | None = None
    """The group's file, if the provenance went there."""


def new_entry(project: Project, wanted: NewEntry, note: Callable[[str], None]) -> Made:
    with writing(project.root, note) as writer:
        if place := _place_in_suite(project, wanted):
            return _new_case(writer, project, wanted, *place)
        return _new_folder_or_archive(writer, project, wanted, note)


def _new_folder_or_archive(
    writer: Writer, project: Project, wanted: NewEntry, note: Callable[[str], None]
) -> Made:
    folder = place_for(project, wanted.id)
    settings = project.settings(os.path.dirname(corpus_path(wanted.id)))
    steps_above = _inherited_steps(settings, _checked_refuses(wanted.refuses, settings))
    suite = _suite_above(project, wanted.id)
    main = _name_of_input(wanted, steps_above, suite)
    package = reproducer.gather(wanted.sources, project.root, note)
    renamed = _file_to_rename(wanted, package, main, suite) if main else None
    if main and renamed:
        sources = {main if name == renamed else name: path for name, path in package.files.items()}
        package = replace(package, files=sources)
    inner = PACKAGE if reproducer.needs_own_folder(package) else ""
    if suite or _needs_a_case(steps_above):
        first = reproducer.first_file(package)
        if suite and main and main in package.files:
            first = [main]
        steps = _steps_as_for_a_case(steps_above, wanted, first)
    else:
        steps = _own_steps(steps_above, wanted, package)
    if steps and wanted.args is None and len(names := candidates(package)) > 1:
        note(f"its step is given {names[0]}, the first of {len(names)} files; see `--args`")
    texts = {README: _readme(folder.name, wanted.provenance, settings)}
    if wanted.refuses:
        texts[REFUSES] = _refuses(wanted.refuses, renamed, main)
    if inner or steps:
        texts[ENTRY_FILE] = _entry_toml(project, folder, inner, steps)
    files = (_moved_into(inner, package) if inner else package).edited(
        {name: Blob(text.encode(errors="replace")) for name, text in texts.items()}
    )
    return Made(wanted.id, _written(writer, wanted, files, folder), main, renamed)


def _name_of_input(wanted: NewEntry, above: Sequence[Step], suite: Suite | None) -> str | None:
    """The file that the entry's steps will be given, if they name one."""
    if wanted.args is not None:
        return reproducer.main_file(wanted.args)
    if suite and suite.spec.main:
        return suite.spec.main
    return reproducer.main_file([word for s in above if not s.when for word in s.args or ()])


def _file_to_rename(wanted: NewEntry, package: Tree, main: str, suite: Suite | None) -> str | None:
    if suite and main == suite.spec.main and len(package.files) == 1:
        # The group's name for an input need not have the input's ending.
        return next((name for name in package.files if name != main), None)
    return reproducer.name_of_main(wanted.sources, package, main)


def _written(writer: Writer, wanted: NewEntry, files: Tree, folder: Path) -> Path:
    """Write the entry as one file where that can be done, and else as a folder."""
    is_one_file = wanted.sources and not any(source.is_dir() for source in wanted.sources)
    if is_one_file and not wanted.as_folder and (archive := _as_archive(files, folder)):
        writer.write(archive_changes(writer, wanted.id, archive))
        return Path(f"{folder}{ARCHIVE}")
    writer.write([FolderChange(writer.vacant(slashed(folder)), None, files)])
    return folder


def _moved_into(folder: str, tree: Tree) -> Tree:
    return Tree(
        {f"{folder}/{name}": source for name, source in tree.files.items()},
        {folder: FOLDER_MODE} | {f"{folder}/{name}": mode for name, mode in tree.folders.items()},
        {f"{folder}/{name}": target for name, target in tree.links.items()},
    )


def _as_archive(files: Tree, folder: Path) -> bytes | None:
    """None if an archive cannot hold the files, or would give git one that it ignores by name."""
    copied = [name for name, source in files.files.items() if isinstance(source, str)]
    has_ignored = git_ignored([f"{realpath(folder)}/{name}" for name in copied])
    if has_ignored and not git_ignored([f"{realpath(folder)}{ARCHIVE}"]):
        return None
    if settings := files.blob(ENTRY_FILE):
        # An editor finds no schema for a member.
        files = files.edited({ENTRY_FILE: Blob(re.sub(rb"\A#:schema .*\n+", b"", settings.data))})
    with suppress(Fault):
        return archive_of(files, "")
    return None


def _suite_above(project: Project, entry: str) -> Suite | None:
    names = entry.split("/")
    groups = (corpus_path("/".join(names[:depth])) for depth in reversed(range(len(names))))
    return next(filter(None, map(project.suite, groups)), None)


def _place_in_suite(project: Project, wanted: NewEntry) -> tuple[Suite, str] | None:
    """In a group with [cases], a lone source becomes a case. This is its suite and its path."""
    suite = _suite_above(project, wanted.id)
    if not suite or suite.takes_folders or suite.spec.is_cut or suite.cases_are_answers:
        return None
    if wanted.as_folder or wanted.refuses or id_problem(wanted.id):
        return None
    inner = corpus_path(wanted.id).removeprefix(f"{suite.group}/")
    if not wanted.sources:
        return (suite, inner) if suite.would_take(inner) else None
    if len(wanted.sources) > 1 or not wanted.sources[0].is_file():
        return None
    name = suite.name_for(inner, wanted.sources[0].name)
    return (suite, name) if name else None


def _new_case(
    writer: Writer,
    project: Project,
    wanted: NewEntry,
    suite: Suite,
    name: str,
) -> Made:
    """Its provenance and arguments are annotations if it can have any, and else keys."""
    settings, path = project.settings(suite.group), f"{suite.top}/{name}"
    real = writer.vacant(path)
    data, mode = b"", None
    if wanted.sources:
        source = reproducer.checked_file(wanted.sources[0])
        data, mode = Path(source).read_bytes(), stat.S_IMODE(os.stat(source).st_mode)
    said = _provenance_to_state(wanted.provenance, settings.provenance or Provenance())
    args, keys = shlex.join(wanted.args or ()), dict[str, Any]()
    if _names_file(wanted.args, posixpath.basename(name)):
        args, keys["step"] = "", [keys_of(_step_with(wanted.args or (), settings.steps))]
    comment = _comment_for(name, settings)
    if comment and not _takes_comments(suite, name, data, comment):
        comment = None
    if comment:
        lines = Lines(data)
        texts = (f"{key}: {value}" for key, value in {**said, "args": args}.items() if value)
        # At the end they move no line, and follow a shebang.
        lines.add_after(len(lines.texts), *(built_in.spelt(comment, text) for text in texts))
        data = lines.edited()
    else:
        keys |= {key: value for key, value in (("provenance", said), ("extra_args", args)) if value}
    # The case comes first, since a table that selects no case would fail the whole group.
    changes = [FileChange(real, None, data, mode)]
    if keys:
        changes.append(
            writer.edit(suite.settings_path, lambda old: with_entries_table(old, name, keys))
        )
    writer.write(changes)
    group_file = None if comment else Path(project.root, suite.settings_path)
    return Made(id_at(f"{suite.group}/{name}"), Path(path), None, None, group_file)


def _comment_for(name: str, settings: Settings) -> str | None:
    """What starts a comment with an annotation in this file."""
    for rule in settings.rules:
        if rule.comment and (not rule.paths or any(fits_file(name, glob) for glob in rule.paths)):
            return rule.comment
    return None


def _takes_comments(suite: Suite, name: str, data: bytes, comment: str) -> bool:
    """Whether comments at its end leave a reproducer as it is. Its bug may be in how it ends."""
    lines = Lines(data).texts
    if suite.has_golden_files and not any(map(built_in.marker(comment).search, lines)):
        return False
    is_open = len(lines) in Syntax(name, built_in.spelt(comment, "error")).open_ends(lines)
    return not data or (data.endswith(b"\n") and not is_open)


def _provenance_to_state(given: Provenance, inherited: Provenance) -> dict[str, str]:
    """What was given, and a TODO for each thing that is needed and not inherited."""
    said = provenance_keys(given)
    if not (given.guards or given.feature or inherited.guards or inherited.feature):
        said["guards"] = "TODO: the bug"
    if not (given.method or inherited.method):
        said["method"] = "TODO: how the intended answer is known"
    return {key: text for key, text in said.items() if text}


def _inherited_steps(settings: Settings, refuses: Refuses | None) -> Sequence[Step]:
    if refuses and not (refuses.has_only_messages and settings.refusal.args is None):
        return refusal_steps(settings.refusal, {})
    return settings.steps


def _names_file(args: Sequence[str] | None, file: str) -> bool:
    """Such arguments are a whole command line. Others are added to that of a group of cases."""
    return any(word == file or _OF_A_CASE.search(word) for word in args or ())


def _step_with(args: Sequence[str], inherited: Sequence[Step]) -> Step:
    """It takes the name of the step that it replaces, which the group's goldens may have."""
    name = last_subject_step(inherited).name if inherited else Name("main")
    if list(args[-2:-1]) == ["<"]:
        return Step(name=name, args=Words(args[:-2]), stdin=_input(args[-1]))
    return Step(name=name, args=Words(args))


def _input(name: str) -> InnerPath:
    try:
        return InnerPath.parse(name)
    except ValueError as error:
        raise fault("bad-usage", f"--args: {error}") from None


def _own_steps(inherited: Sequence[Step], wanted: NewEntry, package: Tree) -> list[dict[str, Any]]:
    """Empty if it can inherit them."""
    if wanted.args is not None or not inherited:
        args = list(wanted.args or ())
        if wanted.args is None or (any(map(takes_file, inherited)) and _are_flags(args, package)):
            args += reproducer.first_file(package)
        return [keys_of(_step_with(args, ()))]
    if any(map(takes_file, inherited)) and len(candidates(package)) > 1:
        return _steps_as_for_a_case(inherited, wanted, reproducer.first_file(package))
    return []


def _are_flags(args: Sequence[str], package: Tree) -> bool:
    """Whether they start with a flag and name no input, which must then follow them."""
    names = (*package.names(), FILE)
    has_input = any(word in (".", "-", "<") or any(n in word for n in names) for word in args)
    return bool(args) and args[0].startswith("-") and not has_input


def _needs_a_case(steps: Sequence[Step]) -> bool:
    """Whether they have a placeholder where only a case in place has it filled in."""
    text = str(list(map(keys_of, steps)))
    return bool(_OF_A_CASE.search(text.replace(repr(FILE), "")))


def _steps_as_for_a_case(
    steps: Sequence[Step], wanted: NewEntry, first_file: list[str]
) -> list[dict[str, Any]]:
    """A copy of the steps with `{file}` and `{stem}` filled in. Empty if it can inherit them."""
    case = Case("", "".join(first_file), ())
    is_for_cases = _OF_A_CASE.search(str(list(map(keys_of, steps))))
    if is_for_cases and not _names_file(wanted.args, case.file):
        steps = [step.with_args(wanted.args or ()) for step in steps]
    elif wanted.args is not None or not steps:
        args = first_file if wanted.args is None else wanted.args
        steps = [_step_with(args, steps if is_for_cases and not wanted.refuses else ())]
    else:
        return []
    return [keys_of(Placer(case).step(step), case) for step in steps]


def _readme(name: str, about: Provenance, settings: Settings) -> str:
    # With a colon, the heading could read as a provenance line.
    title = re.sub("[:\uff1a]", "", name)
    inherited = settings.provenance or Provenance()
    return render("templates/README.md.j2", title=title, about=about, inherited=inherited)


def _checked_refuses(lines: Sequence[str], settings: Settings) -> Refuses | None:
    """An unquoted message would pass for several codes, so each must be one that can be printed."""
    if not lines:
        return None
    try:
        refuses = parse_refuses("\n".join(lines), "--refuses")
    except Fault as error:
        raise fault("bad-usage", error.findings[0].message) from None
    pattern, advice = settings.refusal.pattern, """quote a message: --refuses '"no such name"'"""
    for listed in refuses.codes:
        # With no pattern yet, a word with a digit is taken for a code.
        if not (
            could_be_printed(listed.code, pattern) if pattern else re.search(r"\d", listed.code)
        ):
            why = "the [refusal] pattern reads none like it" if pattern else "there is no [refusal]"
            message = f"--refuses: `{listed.code}` cannot be a code, since {why}"
            raise fault("bad-usage", message, help=advice)
    return refuses


def _refuses(lines: Sequence[str], renamed: str | None, main: str | None) -> str:
    text = "".join(f"{line}\n" for line in lines)
    if renamed:
        text = re.sub(rf"@{re.escape(renamed)}(?=:|\n)", f"@{main}", text)
    return text


def _entry_toml(
    project: Project, folder: Path, package: str, steps: Sequence[dict[str, Any]]
) -> str:
    schema = Path(project.root, schemas.FOLDER, "entry.json")
    link = relpath(schema, folder) if schema.exists() else ""
    text = toml_text({"step": list(steps)}) if steps else ""
    return render("templates/entry.toml.j2", schema=link, package=package, steps=text)
