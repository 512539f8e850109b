"""A new entry, which is rejected until its provenance and its answer are there."""

import os
import posixpath
import re
import shlex
import shutil
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from msgspec import Struct

from conform.common.globs import fits_file
from conform.common.lines import Lines
from conform.corpus.annotations import built_in
from conform.corpus.cases.placing import Placer
from conform.corpus.naming import id_problem, place_for
from conform.corpus.package import scan
from conform.corpus.project import Project
from conform.corpus.provenance import provenance_keys
from conform.corpus.refuses import parse_refuses
from conform.corpus.settings import Settings, refusal_steps
from conform.corpus.spelling import add_entries_table, keys_of, toml_text
from conform.model.entry import Case, Provenance
from conform.model.findings import Fault, fault
from conform.model.layout import ENTRY_FILE, PACKAGE, README, REFUSES, corpus_path, id_at
from conform.model.schema.steps import Step, last_subject_step
from conform.model.schema.values import Name, Words
from conform.scaffold import reproducer, schemas
from conform.scaffold.archives import archive_of, place_archive
from conform.scaffold.rendering import render
from conform.system.paths import relpath

_OF_A_CASE = re.compile(r"\{(file|stem)\}")


class NewEntry(Struct, frozen=True):
    """What the user asks `conform new` for."""

    id: str
    provenance: Provenance
    sources: tuple[Path, ...] = ()
    codes: tuple[str, ...] = ()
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


def new_entry(project: Project, wanted: NewEntry) -> Made:
    """Make the entry in a temporary folder and move it into place, so a failure leaves nothing."""
    if made_case := _new_case(project, wanted):
        return made_case
    folder = place_for(project, wanted.id)
    settings = project.settings(os.path.dirname(corpus_path(wanted.id)))
    inherited = [word for step in _inherited_steps(settings, wanted) for word in step.args or ()]
    main = reproducer.main_file(inherited if wanted.args is None else wanted.args)
    with tempfile.TemporaryDirectory(prefix=".new-", dir=project.root) as aside:
        package = Path(aside, "entry", PACKAGE)
        package.parent.mkdir()
        reproducer.copy_in(wanted.sources, package, project.root)
        renamed = reproducer.rename_to_main(wanted.sources, package, main) if main else None
        inner = PACKAGE if reproducer.needs_own_folder(package) else ""
        steps = _own_steps(settings, wanted, reproducer.first_file(package))
        texts = {README: _readme(folder.name, wanted.provenance, settings)}
        if wanted.codes:
            texts[REFUSES] = _refuses(wanted.codes, renamed, main)
        if inner or steps:
            texts[ENTRY_FILE] = _entry_toml(project, folder, inner, steps)
        made = package.parent if inner else package
        for name, text in texts.items():
            (made / name).write_text(text, encoding="utf-8", errors="replace", newline="\n")
        if wanted.sources and not wanted.as_folder:
            with suppress(Fault):
                archive = archive_of(scan(aside, relpath(made, aside)), "")
                if ENTRY_FILE in texts:
                    archive = re.sub(rb"(?m)^#:schema .*\n+", b"", archive, count=1)
                return Made(
                    wanted.id,
                    Path(project.root, place_archive(project.root, wanted.id, archive)[-1]),
                    main,
                    renamed,
                )
        folder.parent.mkdir(parents=True, exist_ok=True)
        made.rename(folder)
    return Made(wanted.id, folder, main, renamed)


def _new_case(project: Project, wanted: NewEntry) -> Made | None:
    """In a group with [cases], a lone source becomes a case, with its provenance as annotations."""
    names = wanted.id.split("/")
    groups = (corpus_path("/".join(names[:depth])) for depth in reversed(range(len(names))))
    suite = next(filter(None, map(project.suite, groups)), None)
    if (
        not suite
        or suite.takes_folders
        or suite.spec.is_cut
        or wanted.as_folder
        or id_problem(wanted.id)
    ):
        return None
    source = wanted.sources[0] if len(wanted.sources) == 1 and wanted.sources[0].is_file() else None
    inner = corpus_path(wanted.id).removeprefix(f"{suite.group}/")
    name = suite.name_for(inner, source.name) if source else inner * suite.would_take(inner)
    settings, about = project.settings(suite.group), wanted.provenance
    comment = next(
        (
            r.comment
            for r in settings.rules
            if r.comment and (not r.paths or any(fits_file(name or "", g) for g in r.paths))
        ),
        None,
    )
    inherited = settings.provenance or Provenance()
    said = provenance_keys(about) | {
        "guards": about.guards
        or "TODO: the bug" * (not (about.feature or inherited.guards or inherited.feature)),
        "method": about.method or "TODO: how the intended answer is known" * (not inherited.method),
    }
    said = {key: text for key, text in said.items() if text}
    if not name or wanted.codes or (wanted.sources and not source):
        return None
    path = Path(suite.top, name)
    if os.path.lexists(path):
        raise fault("already-exists", f"{suite.shown(name)} exists already")
    text = Lines(source.read_bytes() if source else b"")
    args, keys = shlex.join(wanted.args or ()), dict[str, Any]()
    if _names_file(wanted.args, posixpath.basename(name)):
        args, keys["step"] = "", [keys_of(_step_with(wanted.args or (), settings.steps))]
    if comment:
        lines = (f"{key}: {value}" for key, value in {**said, "args": args}.items() if value)
        # At the end they move no line, and follow a shebang.
        text.add_after(len(text.texts), *(built_in.spelt(comment, line) for line in lines))
    else:
        keys |= {key: value for key, value in (("provenance", said), ("extra_args", args)) if value}
    group_file = Path(project.root, suite.settings_path)
    if keys:
        add_entries_table(group_file, name, keys)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.edited())
    if source:
        shutil.copymode(source, path)
    return Made(id_at(f"{suite.group}/{name}"), path, None, None, None if comment else group_file)


def _inherited_steps(settings: Settings, wanted: NewEntry) -> Sequence[Step]:
    if wanted.codes:
        return refusal_steps(settings.refusal, {})
    return [step for step in settings.steps if not step.when]


def _names_file(args: Sequence[str] | None, file: str) -> bool:
    """Such arguments are a whole command line. Others are added to that of a group of cases."""
    return any(word == file or _OF_A_CASE.search(word) for word in args or ())


def _step_with(args: Sequence[str], inherited: Sequence[Step]) -> Step:
    """It takes the name of the step that it replaces, which the group's goldens may have."""
    name = last_subject_step(inherited).name if inherited else Name("main")
    return Step(name=name, args=Words(args))


def _own_steps(settings: Settings, wanted: NewEntry, first_file: list[str]) -> list[dict[str, Any]]:
    """Empty if it can inherit them. Only a case has `{file}` and `{stem}`, so they are filled."""
    steps = _inherited_steps(settings, wanted) if wanted.codes else settings.steps
    case = Case("", "".join(first_file), ())
    is_for_cases = _OF_A_CASE.search(str(list(map(keys_of, steps))))
    if is_for_cases and not _names_file(wanted.args, case.file):
        steps = [step.with_args(wanted.args or ()) for step in steps]
    elif wanted.args is not None or not steps:
        args = first_file if wanted.args is None else wanted.args
        steps = [_step_with(args, steps if is_for_cases and not wanted.codes else ())]
    else:
        return []
    return [keys_of(Placer(case).step(step), case) for step in steps]


def _readme(name: str, about: Provenance, settings: Settings) -> str:
    # With a colon, the heading could read as a provenance line.
    title = re.sub("[:\uff1a]", "", name)
    inherited = settings.provenance or Provenance()
    return render("templates/README.md.j2", title=title, about=about, inherited=inherited)


def _refuses(codes: Sequence[str], renamed: str | None, main: str | None) -> str:
    text = "".join(f"{code}\n" for code in codes)
    if renamed:
        text = re.sub(rf"@{re.escape(renamed)}(?=:|\n)", f"@{main}", text)
    try:
        parse_refuses(text, "--refuses")
    except Fault as error:
        raise fault("bad-usage", error.findings[0].message) from None
    return text


def _entry_toml(
    project: Project, folder: Path, package: str, steps: Sequence[dict[str, Any]]
) -> str:
    schema = Path(project.root, schemas.FOLDER, "entry.json")
    link = relpath(schema, folder) if schema.exists() else ""
    text = toml_text({"step": list(steps)}) if steps else ""
    return render("templates/entry.toml.j2", schema=link, package=package, steps=text)
