"""From a suite's folder to groups that run it. Nothing in the suite is changed."""

import math
import os
import posixpath
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from conform.common.files import is_inside
from conform.common.text import count, some
from conform.corpus.cases.finding import found_in
from conform.corpus.configs import in_configs
from conform.corpus.naming import id_problem
from conform.corpus.spelling import edited_toml, toml_text
from conform.corpus.stores.store import Found
from conform.engine.engine import Engine
from conform.engine.null import null_subjects
from conform.engine.progress import Silent
from conform.engine.request import Selection
from conform.engine.run import run
from conform.model.edits import FileChange
from conform.model.findings import fault
from conform.model.layout import CONFIG, CORPUS, GROUP_FILE, corpus_path
from conform.model.results import Report
from conform.scaffold.adopt.annotated import annotated_draft, styles_in
from conform.scaffold.adopt.cram import CRAM_COMMAND, cram_draft
from conform.scaffold.adopt.pairs import companions, examples_draft, named_as_pairs, pairs_draft
from conform.scaffold.adopt.survey import (
    TURNT,
    AdoptOptions,
    Draft,
    Style,
    Survey,
    cannot_tell,
    from_source,
)
from conform.scaffold.adopt.turnt import turnt_drafts
from conform.writer.writer import take_back_killed_write, writing

_SAMPLE = 8
_NO_STYLE = (
    "name the cases and their output, as in --match '*/input.c' --golden output.txt; "
    "for several cases in a file, write a group with `split`"
)


class Adopted(Struct, frozen=True):
    """The `details` of the JSON report."""

    style: Style
    groups: list[str]
    guessed: list[str]
    not_carried_over: list[str]
    null_survivors: list[str]


def adopt(engine: Engine, wanted: AdoptOptions, wrote: Callable[[str], None]) -> Adopted:
    project = engine.project
    take_back_killed_write(project.root, engine.note)
    survey = Survey(project, wanted)
    group = _group_name(survey)
    if wanted.style in (None, "pairs") and not (wanted.match or wanted.golden):
        survey.wanted = named_as_pairs(survey) or wanted
    style = wanted.style or _style_of(survey)
    drafts = _drafts(survey, style)
    if not drafts:
        raise cannot_tell(
            f"{wanted.path} has no case in the {style} style", "name another with --style"
        )
    paths = [
        posixpath.normpath(f"{corpus_path(group)}/{each.folder}/{GROUP_FILE}") for each in drafts
    ]
    if drafts[0].alternatives:
        drafts[0].tables = _best(engine, survey, paths[0], drafts[0])
    _write(engine, survey, dict(zip(paths, drafts, strict=True)))
    for path in paths:
        wrote(path)
    _explain(survey, style, drafts[0])
    running = _engine_for(engine, group, engine.report)
    run(running)
    return Adopted(style, paths, survey.guessed, survey.lost, _null_survivors(running))


def _explain(survey: Survey, style: Style, draft: Draft) -> None:
    """Add the guesses that a reader of the group would not see as such."""
    if survey.needs_name:
        survey.guessed.append(
            f"scripts call the subject `{survey.needs_name}`; {CONFIG} now says so in `names`"
        )
    for step in (each for each in draft.tables.get("step", ()) if "args" in each):
        stdin = f" < {step['stdin']}" if "stdin" in step else ""
        survey.guessed.append(
            f"a case runs as `SUBJECT {' '.join(step['args'])}{stdin}`; --args changes that"
        )
        if step.get("exit") == [0, 1]:
            survey.guessed.append("a case may exit with 0 or 1, since the suite states no status")
            survey.lost.append("which status a case has; state it with `exit` under [entries]")


def _group_name(survey: Survey) -> str:
    root, name = survey.project.root, survey.wanted.group or os.path.basename(survey.top)
    if is_inside(survey.top, f"{root}/{CORPUS}") or survey.top == root:
        raise cannot_tell(
            f"{survey.wanted.path} is part of the corpus", "give the suite's own folder"
        )
    if problem := id_problem(name):
        raise cannot_tell(f"`{name}` cannot name a group: {problem}", "choose a name with --group")
    if os.path.lexists(f"{root}/{corpus_path(name)}"):
        message = f"{corpus_path(name)} exists already"
        raise fault("already-exists", message, help="choose another name with --group")
    return name


def _style_of(survey: Survey) -> Style:
    if any(posixpath.basename(name) == TURNT for name in survey.files):
        return "turnt"
    found = {style: len(names) for style, names in styles_in(survey).items()}
    transcripts = (name for name in survey.candidates if name.endswith(".t"))
    if number := sum(bool(CRAM_COMMAND.search(survey.text(name))) for name in transcripts):
        found["cram"] = number
    ranked = sorted(found, key=lambda style: -found[style])
    if len(ranked) > 1 and found[ranked[1]] * 5 > found[ranked[0]]:
        options = " or ".join(f"--style {style}" for style in ranked)
        raise cannot_tell(
            f"its files are in several styles: {some(ranked)}", f"choose with {options}"
        )
    paired = sum(sum(each.values()) for each in companions(survey).values())
    if ranked and found[ranked[0]] * 10 >= paired:
        survey.lost += (f"{count(found[s], 'file')} in the {s} style" for s in ranked[1:])
        return ranked[0]
    if _looks_like_examples(survey):
        return "examples"
    if paired or survey.wanted.golden:
        return "pairs"
    raise cannot_tell(f"{survey.wanted.path} is in no style that `adopt` knows", _NO_STYLE)


def _looks_like_examples(survey: Survey) -> bool:
    """Whether all is in folders, which do not each hold many cases."""
    if survey.wanted.match:
        return survey.wanted.match.endswith("/")
    names = survey.candidates
    stems = {posixpath.splitext(posixpath.basename(name))[0] for name in names}
    paired = sum(sum(each.values()) for each in companions(survey).values())
    folders = {name.partition("/")[0] for name in names}
    is_alike = len(stems) <= 4 and len(folders) > 1
    return (
        bool(names)
        and all("/" in name for name in names)
        and (paired * 2 < len(names) or (is_alike and "{" not in (survey.wanted.golden or "")))
    )


def _drafts(survey: Survey, style: Style) -> list[Draft]:
    if style == "turnt":
        return list(turnt_drafts(survey))
    makers = {"cram": cram_draft, "pairs": pairs_draft, "examples": examples_draft}
    return [makers[style](survey) if style in makers else annotated_draft(survey, style)]


def _write(engine: Engine, survey: Survey, drafts: Mapping[str, Draft]) -> None:
    def add_name(document: Any) -> None:
        subject = document["subject"]
        subject["names"] = [*map(str, survey.project.config.subject.names), survey.needs_name]

    with writing(engine.project.root, engine.note) as writer:
        # A name that no group uses yet does no harm, so it comes first.
        changes = []
        if survey.needs_name:
            changes.append(writer.edit(CONFIG, lambda old: edited_toml(old, add_name)))
        for path, draft in drafts.items():
            changes.append(FileChange(writer.vacant(path), None, _text(survey, draft).encode()))
        writer.write(changes)


def _text(survey: Survey, draft: Draft) -> str:
    top = from_source(survey.project, posixpath.normpath(f"{survey.top}/{draft.folder}"))
    about = {
        "feature": f"the suite in {top.partition('/')[2] or 'the source'}",
        "method": "its own expected answers, as they were adopted",
    }
    return toml_text({"provenance": about, "cases": {"from": top, **draft.cases}, **draft.tables})


def _engine_for(engine: Engine, group: str, report: Report) -> Engine:
    """An engine that has read the files as they are now."""
    request = replace(engine.request, selection=Selection((group,)))
    project = engine.project.reread()
    other = Engine(project, request, report, engine.progress)
    engine.cleanup.enter_context(other.cleanup)
    return other


def _best(engine: Engine, survey: Survey, path: str, draft: Draft) -> dict[str, Any]:
    """The way to start the subject that passes most of a sample of cases."""

    def passes(tables: dict[str, Any]) -> int:
        project = engine.project.reread()
        project.drafts[path] = _text(survey, replace(draft, tables=tables))
        if (suite := project.suite(posixpath.dirname(path))) is None:
            return 0
        trial = Engine(project, engine.request, Report("adopt"), Silent())
        engine.cleanup.enter_context(trial.cleanup)
        found = trial.applying(in_configs(project, found_in(suite)))
        sample = found[:: math.ceil(len(found) / _SAMPLE) or 1]
        results = trial.runner.results(sample, trial.prepare(sample), "trying")
        return sum(each.status == "passed" for each in results.values())

    return max([draft.tables, *draft.alternatives], key=passes)


def _null_survivors(engine: Engine) -> list[str]:
    passed = {each.id for each in engine.report.entries if each.status == "passed"}
    quiet = Engine(
        engine.project, replace(engine.request, build=False), Report("mutants"), Silent()
    )
    found: Sequence[Found] = [each for each in quiet.select() if each.id in passed]
    subjects = quiet.prepare(found)
    results = quiet.runner.results(
        found, null_subjects(quiet.project, subjects, found), "running against nothing"
    )
    return [
        each.id
        for each in results.values()
        if {f.code for f in each.findings} <= {"subject-unused"}
    ]
