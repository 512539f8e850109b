"""From a suite's folder to groups that run it. Nothing in the suite is changed.

Drafts are tried in memory. Where nothing states a status, today's is recorded for each case that
prints its answer. If scripts call the subject by name, that is added to `names`.

Each turnt.toml becomes a group, and its default environments configurations. Its commands run on
copies, so they cannot write into the suite by the paths that they name. The style `mypy` rejects or
excludes cases that run twice. `rustc` rejects revisions and `run-pass`, and does not see a help
that only JSON has.
"""

import os
import posixpath
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager

from msgspec import Struct
from msgspec.structs import replace

from conform.common.files import is_inside
from conform.common.text import shell_line
from conform.corpus.naming import id_problem
from conform.corpus.stores.store import Found
from conform.engine.damages import try_damages
from conform.engine.engine import Engine
from conform.engine.null import null_subjects
from conform.engine.progress import Progress
from conform.engine.request import Selection
from conform.engine.run import run
from conform.model.findings import Finding
from conform.model.layout import CONFIG, CORPUS, GROUP_FILE, corpus_path
from conform.model.results import Result
from conform.model.subject import Subjects
from conform.report import damages
from conform.scaffold.adopt.detecting import Choices, drafts_in, style_of
from conform.scaffold.adopt.draft import Draft
from conform.scaffold.adopt.failures import failure_lines
from conform.scaffold.adopt.improving import Improver, spread, with_statuses
from conform.scaffold.adopt.leftovers import exclude_leftovers, list_unread_answers
from conform.scaffold.adopt.pairs import named_as_pairs, unclear_answers
from conform.scaffold.adopt.products import with_written_goldens
from conform.scaffold.adopt.survey import AdoptOptions, Style, Survey, cannot_tell
from conform.scaffold.adopt.trials import Trials
from conform.scaffold.adopt.watch.learning import learn
from conform.scaffold.adopt.watch.running import watch
from conform.scaffold.adopt.writing import former_files, write_groups
from conform.subject.git.commands import try_git
from conform.writer.writer import take_back_killed_write

_DAMAGED = 20
_DAMAGED_SECONDS = 5
"""The output of so many cases is damaged, as long as one run of them all takes no longer."""


class Adopted(Struct, frozen=True):
    """The `details` of the JSON report."""

    style: Style
    groups: list[str]
    guessed: list[str]
    not_carried_over: list[str]
    failures: list[str]
    looser: list[str]
    """Lines that would let more cases pass, by checking less."""
    null_survivors: list[str]
    damage: dict[str, dict[str, object]]
    missed: list[str]


def adopt(engine: Engine, wanted: AdoptOptions, wrote: Callable[[str], None]) -> Adopted:
    project = engine.project
    take_back_killed_write(project.root, engine.note)
    survey = Survey(project, wanted)
    group = _group_name(survey)
    former = former_files(project, group)
    subjects = engine.prepare([], further=project.config.subjects if wanted.runner else ())
    style, groups = _first_drafts(engine, survey, subjects)
    drafts, suites, looser = {}, {}, list[str]()
    for path, choices in zip(_paths(group, groups), groups, strict=True):
        trials = Trials(engine, survey, subjects, path, former)
        improver = Improver(survey, trials)
        best = improver.best_of(choices)
        if best.draft.needs_proof and not best.answered:
            raise unclear_answers(survey)
        drafts[path] = with_written_goldens(survey, trials, with_statuses(best), best.tried)
        suites[path] = trials.suite(drafts[path])
        looser += improver.advice(best)
    if wanted.runner or wanted.match:
        for path, draft in drafts.items():
            others = [suite for other, suite in suites.items() if other != path]
            exclude_leftovers(draft, suites[path], others)
    if wanted.runner:
        list_unread_answers(survey, list(suites.values()))
    write_groups(engine, survey, drafts, former)
    for path in drafts:
        wrote(path)
    running = _engine_for(engine, group)
    found, subjects = run(running)
    passed = {result.id for result in engine.report.entries if result.status == "passed"}
    found = [each for each in found if each.id in passed]
    noticed = try_damages(running.runner, _affordable(found, engine.report.entries), subjects)
    by_id = {one.result.id: one.kinds for one in noticed}
    return Adopted(
        style,
        list(drafts),
        _guesses(survey, drafts),
        [*survey.lost, *dict.fromkeys(line for draft in drafts.values() for line in draft.lost)],
        list(failure_lines(engine.report.entries)),
        list(dict.fromkeys(looser)),
        _null_survivors(running, found, subjects),
        damages.details(by_id),
        list(damages.missed_lines(by_id)),
    )


def _affordable(found: Sequence[Found], results: Iterable[Result]) -> list[Found]:
    """A script runs again for each damage."""
    seconds, sample = {result.id: result.seconds for result in results}, spread(found, _DAMAGED)
    while sample[1:] and sum(seconds[each.id] for each in sample) > _DAMAGED_SECONDS:
        sample.remove(max(sample, key=lambda each: seconds[each.id]))
    return sample


def _group_name(survey: Survey) -> str:
    root, name = survey.project.root, survey.wanted.group or os.path.basename(survey.top)
    if is_inside(survey.top, f"{root}/{CORPUS}") or survey.top == root:
        message = f"{survey.wanted.path} is part of the corpus"
        raise cannot_tell(message, "give the suite's own folder")
    if problem := id_problem(name):
        raise cannot_tell(f"`{name}` cannot name a group: {problem}", "choose a name with --group")
    return name


def _first_drafts(
    engine: Engine, survey: Survey, subjects: Subjects
) -> tuple[Style, list[Choices]]:
    wanted = survey.wanted
    if wanted.runner is not None:
        return learn(survey, watch(engine, survey, subjects, wanted.runner))
    if wanted.style in (None, "pairs") and not (wanted.match or wanted.golden):
        survey.wanted = named_as_pairs(survey) or wanted
    style = wanted.style or style_of(survey)
    if not (groups := drafts_in(survey, style)):
        raise cannot_tell(
            f"{wanted.path} has no case in the {style} style", "name another with --style"
        )
    return style, groups


def _paths(group: str, groups: Sequence[Choices]) -> list[str]:
    """A group inherits the steps and tables of one above it, so no group lies in another."""
    folders, paths = [choices[0].folder for choices in groups], []
    for folder in folders:
        has_others = any(is_inside(f"/{o}", f"/{folder}") for o in folders if o != folder)
        inner = f"{folder}/top" if has_others else folder
        paths.append(posixpath.normpath(f"{corpus_path(group)}/{inner}/{GROUP_FILE}"))
    return paths


def _guesses(survey: Survey, drafts: Mapping[str, Draft]) -> list[str]:
    """With those that a reader of the group would not see as such."""
    lines = []
    for draft in drafts.values():
        if step := draft.step:
            words = shell_line(step.get("args") or step.get("run", [])[1:])
            words = re.sub(r"'([\w./-]*\{\w+\}[\w./-]*)'", r"\1", words)
            stdin = f" < {step['stdin']}" if "stdin" in step else ""
            hint = "" if survey.wanted.runner else "; --args changes that"
            lines.append(f"a case runs as `{f'SUBJECT {words}'.strip()}{stdin}`{hint}")
        lines += draft.guessed
    if survey.needs_name:
        lines.append(
            f"scripts call the subject `{survey.needs_name}`; {CONFIG} now says so in `names`"
        )
    if _may_be_converted(survey):
        inner = "" if survey.top == survey.source else f"{survey.shown(survey.top)}/"
        lines.append(
            f"git may change its line ends on Windows; add `{inner}** -text` to .gitattributes"
        )
    return list(dict.fromkeys(lines))


def _may_be_converted(survey: Survey) -> bool:
    """Whether a clone with core.autocrlf would have other bytes in the suite's files."""
    names = spread(survey.files, 20)
    asked = try_git(survey.top, "check-attr", "text", "eol", "--", *names)
    kept = set(re.findall(rb"^(.*): (?:text: unset|eol: lf)$", asked.stdout, re.MULTILINE))
    return len(kept) < len(names)


def _engine_for(engine: Engine, group: str) -> Engine:
    """An engine that has read the files as they are now. The summary shows its failures."""
    request = replace(engine.request, selection=Selection((group,)))
    other = Engine(
        engine.project.reread(), request, engine.report, _WithoutResults(engine.progress)
    )
    engine.cleanup.enter_context(other.cleanup)
    return other


class _WithoutResults(Progress):
    def __init__(self, shown: Progress) -> None:
        self._shown = shown

    def counting(self, total: int, doing: str) -> AbstractContextManager[object]:
        return self._shown.counting(total, doing)

    def advance(self, *, failed: bool = False) -> None:
        self._shown.advance(failed=failed)

    def findings(self, findings: Iterable[Finding]) -> None:
        self._shown.findings(findings)

    def note(self, message: str) -> None:
        self._shown.note(message)


def _null_survivors(engine: Engine, found: Sequence[Found], subjects: Subjects) -> list[str]:
    nothing = null_subjects(engine.project, subjects, found)
    results = engine.runner.results(found, nothing, "running against nothing")
    return [
        result.id
        for result in results.values()
        if {finding.code for finding in result.findings} <= {"subject-unused"}
    ]
