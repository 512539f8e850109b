"""The text of a draft's group.toml, and putting it on disk."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from conform.common.files import digest, walk
from conform.common.text import text_of_file
from conform.corpus.project import Project
from conform.corpus.spelling import edited_toml, toml_text
from conform.engine.engine import Engine
from conform.model.edits import FileChange
from conform.model.findings import fault
from conform.model.layout import CASE_RECORDS, CONFIG, GROUP_FILE, corpus_path
from conform.scaffold.adopt.draft import Draft
from conform.scaffold.adopt.globbing import entries_tables
from conform.scaffold.adopt.survey import Survey, from_source
from conform.writer.writer import writing

_SEAL = "# Written by `conform adopt`, which replaces it only while nobody has edited it: {}\n\n"
_LIST = re.compile(r"^(?P<key>\w+) = \[\n(?P<items>(?: {4}\S.*,\n)+)\]$", re.MULTILINE)
_STRING = re.compile(r'"((?:[^"\\]|\\.)*)"')


def group_text(survey: Survey, draft: Draft) -> str:
    suite = from_source(survey.project, survey.top).partition("/")[2]
    about = {
        "feature": f"the suite in {suite or 'the source'}",
        "method": "its own expected answers, as they were adopted",
    }
    tables = dict(draft.tables)
    # A case's own file with a status may not stand beside an `exit`.
    by_name = [name.rpartition(".")[2] for name in draft.cases.get("golden", ())]
    entries = tables.pop("entries", {})
    for glob, keys in entries_tables(draft.by_case, by_name=by_name).items():
        entries = entries | {glob: entries.get(glob, {}) | keys}
    cases = {"from": from_source(survey.project, draft.top), **draft.cases}
    document = {"provenance": about, "cases": cases, **tables}
    text = _STRING.sub(_as_literal, toml_text(document | ({"entries": entries} if entries else {})))
    text = _LIST.sub(_on_one_line, text)
    return _SEAL.format(digest(text)[:12]) + text


def _on_one_line(array: re.Match[str]) -> str:
    items = [line.strip().removesuffix(",") for line in array["items"].splitlines()]
    line = f"{array['key']} = [{', '.join(items)}]"
    return line if len(line) <= 100 else array[0]


def _as_literal(string: re.Match[str]) -> str:
    """A pattern reads better in single quotes, where its backslashes are not doubled."""
    inner = string[1]
    if "\\\\" not in inner or "'" in inner or "\\" in re.sub(r'\\[\\"]', "", inner):
        return string[0]
    return "'" + re.sub(r"\\(.)", r"\1", inner) + "'"


def _is_sealed(data: bytes) -> bool:
    first, _, text = text_of_file(data).replace("\r\n", "\n").partition("\n\n")
    return f"{first}\n\n" == _SEAL.format(digest(text)[:12])


def former_files(project: Project, group: str) -> dict[str, bytes]:
    """The group files of an earlier `adopt`. It raises a Fault if there is anything else."""
    folder, files = f"{project.root}/{corpus_path(group)}", {}
    is_ours = os.path.isdir(folder) or not os.path.lexists(folder)
    for name, item in walk(folder):
        if item.name == GROUP_FILE and item.is_file() and _is_sealed(Path(item.path).read_bytes()):
            files[f"{corpus_path(group)}/{name}"] = Path(item.path).read_bytes()
        elif not item.is_dir(follow_symlinks=False) and CASE_RECORDS not in name.split("/"):
            is_ours = False
    if not is_ours:
        message = f"{corpus_path(group)} exists already, and is not just as `adopt` wrote it"
        raise fault("already-exists", message, help="choose another name with --group")
    return files


def write_groups(
    engine: Engine, survey: Survey, drafts: Mapping[str, Draft], former: Mapping[str, bytes]
) -> None:
    """`drafts` and `former` are by the paths of their group files."""

    def add_name(document: Any) -> None:
        subject = document["subject"]
        subject["names"] = [*map(str, survey.project.config.subject.names), survey.needs_name]

    with writing(engine.project.root, engine.note) as writer:
        # A name that no group uses yet does no harm, so it comes first.
        changes = []
        if survey.needs_name:
            changes.append(writer.edit(CONFIG, lambda old: edited_toml(old, add_name)))
        for path, draft in drafts.items():
            real = writer.real(path) if path in former else writer.vacant(path)
            changes.append(FileChange(real, former.get(path), group_text(survey, draft).encode()))
        for path in former.keys() - drafts.keys():
            changes.append(FileChange(writer.real(path), former[path], None))
        writer.write(changes)
