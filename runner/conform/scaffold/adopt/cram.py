"""Suites of cram or prysk transcripts."""

import configparser
import os
import posixpath
import re
import tomllib
from collections import Counter
from collections.abc import Sequence
from glob import escape

from conform.common.files import is_inside
from conform.common.text import some
from conform.model.findings import Fault
from conform.model.schema.cases import FROM
from conform.scaffold.adopt.draft import Draft
from conform.scaffold.adopt.references import without_covered
from conform.scaffold.adopt.survey import Survey, cannot_tell, commands_in, common_folder
from conform.system.paths import normpath, relpath

CRAM_COMMAND = re.compile(r"^  \$ (.*)", re.MULTILINE)
_ABOVE_TESTDIR = re.compile(r"""(?:\w+=["']?)?\$\{?TESTDIR\}?"?((?:/\.\.)+)([\w./-]*)""")
_IDLE_OPTIONS = {
    "quiet",
    "verbose",
    "interactive",
    "yes",
    "no",
    "keep-tmpdir",
    "xunit-file",
    "color",
}
"""These change only what cram shows or asks."""


def cram_draft(survey: Survey) -> Draft:
    cases = [name for name in survey.candidates if (survey.wanted.match or name.endswith(".t"))]
    draft = Draft(survey.top, {"match": survey.glob_for(cases), "dialect": "cram"})
    if empty := [name for name in cases if not CRAM_COMMAND.search(survey.text(name))]:
        draft.add("exclude", *map(escape, empty))
        draft.lost.append(f"no command is indented by two spaces in {some(empty)}")
    _add_options(survey, draft)
    _add_what_lies_above(survey, draft)
    commands = [line for name in cases for line in CRAM_COMMAND.findall(survey.text(name))]
    try:
        survey.name_among(Counter(program for line in commands for program in commands_in(line)))
    except Fault:
        if "subject_at" not in draft.cases and "CONFORM_SUBJECT" not in " ".join(commands):
            raise
    return draft


def _options(survey: Survey) -> dict[str, tuple[str, str]]:
    """Each with its value and its file. cram reads that of the folder in which it is started."""
    options: dict[str, tuple[str, str]] = {}
    for folder in dict.fromkeys((survey.top, survey.source)):
        for file, section in (
            (".cramrc", "cram"),
            (".pryskrc", "prysk"),
            ("pyproject.toml", "prysk"),
        ):
            text, path = survey.text_at(f"{folder}/{file}"), survey.shown(f"{folder}/{file}")
            try:
                table = _section(text, section, is_toml=file.endswith(".toml"))
            except (ValueError, configparser.Error) as error:
                raise cannot_tell(f"{path} cannot be read: {error}", "correct it") from None
            options |= {key.replace("_", "-"): (str(value), path) for key, value in table.items()}
    return options


def _section(text: str, name: str, *, is_toml: bool) -> dict[str, object]:
    if is_toml:
        return dict(tomllib.loads(text).get("tool", {}).get(name, {})) if name in text else {}
    parser = configparser.RawConfigParser()
    parser.read_string(text)
    return dict(parser[name]) if parser.has_section(name) else {}


def _add_options(survey: Survey, draft: Draft) -> None:
    for key, (value, path) in _options(survey).items():
        if key == "shell":
            add_variables(draft, {"TESTSHELL": value})
            draft.guessed.append(f"the shell is {value}, as {path} says")
        elif key not in _IDLE_OPTIONS and (key, value) != ("indent", "2"):
            draft.lost.append(f"`{key}` in {path} is not read")


def add_variables(draft: Draft, variables: dict[str, str]) -> None:
    if variables:
        draft.tables.setdefault("defaults", {}).setdefault("env", {}).update(variables)


def _add_what_lies_above(survey: Survey, draft: Draft) -> None:
    """Copy what `$TESTDIR/..` leads to, and put the subject where the scripts look for it."""
    named, subject = _paths_from_testdir(survey), survey.subject_file
    if outside := sorted(path for path in named if not is_inside(path, survey.source)):
        draft.lost.append(f"$TESTDIR leads out of the source, to {some(outside, 2)}")
    named -= set(outside)
    command = survey.project.config.subject.command
    is_module = _is_started_as_module(survey, command)
    is_started = subject is not None and (is_module or any(is_inside(subject, p) for p in named))
    if not (named or is_started):
        return
    folders = [path if os.path.isdir(path) else posixpath.dirname(path) for path in named]
    if subject and is_started:
        folders.append(
            _import_folder(subject, command) if is_module else posixpath.dirname(subject)
        )
    draft.raise_to(top := common_folder([survey.top, *folders]))
    draft.add("with", "**", *_globs(survey, named, top))
    draft.guessed.append(f"$TESTDIR/.. is used, so `from` is {survey.shown(top)}")
    if subject and is_started:
        draft.cases["subject_at"] = relpath(subject, top)
    if subject and is_module:
        add_variables(draft, {"PYTHONPATH": normpath(f"{{work}}/{relpath(folders[-1], top)}")})


def _is_started_as_module(survey: Survey, command: Sequence[str]) -> bool:
    if "-m" not in command[:-1]:
        return False
    words = f"-m {command[command.index('-m') + 1]}"
    return any(words in survey.text(name) for name in survey.files)


def _import_folder(subject: str, command: Sequence[str]) -> str:
    module = command[command.index("-m") + 1].replace(".", "/")
    return subject.rpartition(f"/{module}")[0]


def _paths_from_testdir(survey: Survey) -> set[str]:
    """A script may keep such a folder in a variable, and go on from that."""
    paths = set()
    for name in survey.files:
        text, folder = survey.text(name), posixpath.dirname(f"{survey.top}/{name}")
        for match in _ABOVE_TESTDIR.finditer(text):
            paths.add(path := normpath(folder + match[1] + match[2]))
            if variable := re.match(r"\w+(?==)", match[0]):
                later = re.compile(rf'\$\{{?{variable[0]}\}}?"?(/[\w./-]+)')
                texts = map(survey.text, survey.files)
                paths.update(normpath(path + rest) for own in texts for rest in later.findall(own))
    return paths


def _globs(survey: Survey, named: set[str], top: str) -> list[str]:
    """A folder above the suite is not copied whole, and the subject's own file not at all."""
    globs = []
    for path in sorted(named):
        if (
            survey.files_below[path]
            and not is_inside(survey.top, path)
            and path != survey.subject_file
        ):
            globs.append(FROM + escape(relpath(path, top)) + ("/**" if os.path.isdir(path) else ""))
    return without_covered(globs)
