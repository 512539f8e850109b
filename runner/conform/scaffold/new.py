"""A new entry, which the gate rejects until its provenance and its answer are there."""

import os
import shutil
import tempfile
from pathlib import Path

from msgspec import Struct

from conform.common.files import is_inside
from conform.corpus.discovery import ENTRY_FILES, containing_entry, is_readme
from conform.corpus.project import Project
from conform.corpus.refuses import REFUSES, parse_refuses
from conform.findings import Fault, fault
from conform.results import Provenance
from conform.scaffold import schemas
from conform.scaffold.rendering import render

PACKAGE = "package"


class Draft(Struct, frozen=True):
    id: str
    provenance: Provenance
    sources: tuple[Path, ...] = ()
    codes: tuple[str, ...] = ()
    args: tuple[str, ...] | None = None


def new_entry(project: Project, draft: Draft) -> Path:
    """Made aside and moved into place, so that a failure leaves nothing."""
    folder = _place(project, draft)
    texts = {
        "README.md": render("templates/README.md.j2", name=folder.name, about=draft.provenance)
    }
    if draft.codes:
        texts[REFUSES] = "".join(f"{code}\n" for code in draft.codes)
        try:
            parse_refuses(texts[REFUSES], "--refuses")
        except Fault as error:
            raise fault("bad-usage", error.findings[0].message) from None
    copies = [
        inner for each in draft.sources for inner in (each.iterdir() if each.is_dir() else [each])
    ]
    copies = [path for path in copies if path.name != ".git"]
    if len({path.name for path in copies}) < len(copies):
        raise fault("bad-usage", "two of the files to copy in have the same name")
    clashes = any(path.name in ENTRY_FILES or is_readme(path.name) for path in copies)
    settings = project.settings(os.path.dirname(f"corpus/{draft.id}"))
    inherits = settings.refusal.args is not None if draft.codes else bool(settings.steps)
    if clashes or draft.args is not None or not inherits:
        schema = Path(project.root, schemas.FOLDER, "entry.json")
        texts["entry.toml"] = render(
            "templates/entry.toml.j2",
            schema=os.path.relpath(schema, folder) if schema.exists() else "",
            package=PACKAGE if clashes else "",
            args=[path.name for path in copies if path.is_file()][:1]
            if draft.args is None
            else draft.args,
            has_step=draft.args is not None or not inherits,
        )
    with tempfile.TemporaryDirectory(prefix=".new-", dir=project.root) as aside:
        made = Path(aside, "entry")
        package = made / PACKAGE if clashes else made
        package.mkdir(parents=True)
        for path in copies:
            if path.is_dir():
                shutil.copytree(path, package / path.name, symlinks=True)
            else:
                shutil.copy(path, package)
        for name, text in texts.items():
            (made / name).write_text(text, encoding="utf-8", errors="replace")
        folder.parent.mkdir(parents=True, exist_ok=True)
        made.rename(folder)
    return folder


def _place(project: Project, draft: Draft) -> Path:
    names = draft.id.split("/")
    if not draft.id.isprintable() or any(
        name[:1] in ("", ".") or name == "golden" for name in names
    ):
        advice = (
            "give an id such as enums/shadowed: no part is empty, `golden`, or starts with a dot"
        )
        raise fault("bad-usage", f"`{draft.id}` cannot be an entry's id", help=advice)
    folder = Path(project.root, "corpus", draft.id)
    if os.path.lexists(folder):
        raise fault("already-exists", f"corpus/{draft.id} exists already")
    outer = containing_entry(project.root, draft.id)
    taken = Path(project.root, "corpus", outer)
    if (
        outer != draft.id
        and os.path.lexists(taken)
        and (not taken.is_dir() or any(taken.iterdir()))
    ):
        raise fault("already-exists", f"corpus/{outer} is no group, so it cannot hold an entry")
    for source in draft.sources:
        if is_inside(project.root, os.path.realpath(source)):
            raise fault(
                "bad-usage", f"{source} holds the corpus itself; name the reproducer's files"
            )
    return folder
