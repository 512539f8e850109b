"""From the starts that a runner made to drafts. Nothing here runs or writes anything."""

import os
import posixpath
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from glob import escape

from conform.common import globs
from conform.common.files import is_inside
from conform.common.text import count, some
from conform.model.start import Start
from conform.scaffold.adopt.annotated import SIGNS, annotated_draft, styles_in
from conform.scaffold.adopt.cram import add_variables
from conform.scaffold.adopt.detecting import Choices, drafts_in, scripted_style
from conform.scaffold.adopt.draft import Draft
from conform.scaffold.adopt.globbing import excluding
from conform.scaffold.adopt.survey import Style, Survey, cannot_tell, common_folder, suffix_of
from conform.scaffold.adopt.watch.answers import AnswerFiles
from conform.scaffold.adopt.watch.arguments import set_steps, shared_start
from conform.scaffold.adopt.watch.by_answers import (
    answered_starts,
    groups_by_answer,
    names_of,
    namesakes,
    told_apart,
)
from conform.scaffold.adopt.watch.outcomes import Outcomes
from conform.scaffold.adopt.watch.placing import Placed, Placer, shown
from conform.scaffold.adopt.watch.running import Watched
from conform.scaffold.adopt.watch.scripts import scripts_draft, scripts_of
from conform.scaffold.adopt.watch.shapes import Shaper
from conform.scaffold.adopt.watch.variables import added_variables
from conform.system.paths import relpath

Cases = Mapping[str, list[Placed]]
"""The starts of each case, by its absolute path."""
_OF_CRAM = re.compile(
    r"TEST(?:DIR|FILE)|CRAM\w*|PRYSK\w*|LANG\w*|LC_ALL|TZ|CDPATH|COLUMNS|GREP_OPTIONS"
)


def learn(survey: Survey, watched: Watched) -> tuple[Style, list[Choices]]:
    cases, unplaced = Placer(survey, watched).placed()
    style = survey.wanted.style or scripted_style(survey)
    if style == "cram" and any("TESTFILE" in start.env for start in watched.starts):
        return style, _transcripts(survey, watched)
    if style == "turnt":
        return style, _only_started(survey, drafts_in(survey, style), set(cases))
    scripts = scripts_of(survey, watched)
    if scripts and (draft := scripts_draft(survey, watched, scripts)):
        _exclude_others(survey, draft, set(scripts), set(scripts))
        return "pairs", [[draft]]
    cases, unplaced = _of_one_kind(cases, unplaced)
    learnt = _Learnt(survey, watched, _partition(survey, watched, cases) if cases else {})
    # Where no template leads from the inputs to all the answers, each answer is a case.
    answered = answered_starts(survey, watched)
    missed = answered.keys() - learnt.answer_files
    is_settled = cases and (survey.wanted.match or survey.wanted.golden)
    if not is_settled and len(missed) * 10 > len(answered) and len(answered) * 2 > len(cases):
        answered = told_apart(survey, answered | namesakes(survey, watched, answered))
        learnt = _Learnt(survey, watched, groups_by_answer(survey, watched, answered))
        placed = names_of(answered)
        unplaced = [start for start in watched.starts if start.name not in placed]
    if not learnt.groups:
        message = f"no start of the subject was for one file or folder in {survey.wanted.path}"
        advice = (
            f"the runner started it as {shown(unplaced[0])}; name the folder that has the cases"
        )
        raise cannot_tell(message, advice)
    if unplaced:
        number = count(len(unplaced), "start was", "starts were")
        survey.lost.append(f"{number} for no one case of the suite, such as {shown(unplaced[0])}")
    return learnt.style, learnt.groups


def _of_one_kind(
    cases: Cases, unplaced: list[Start]
) -> tuple[dict[str, list[Placed]], list[Start]]:
    """The cases are files or folders, whichever there are more of."""
    folders = {case: os.path.isdir(case) for case in cases}
    takes_folders = sum(folders.values()) * 2 > len(folders)
    others = [one.start for case in cases if folders[case] != takes_folders for one in cases[case]]
    return {
        case: cases[case] for case in cases if folders[case] == takes_folders
    }, unplaced + others


class _Learnt:
    """The drafts for some groups of cases, which are given by their folders."""

    def __init__(self, survey: Survey, watched: Watched, parts: Mapping[str, Cases]) -> None:
        self.style: Style = "pairs"
        self.groups: list[Choices] = []
        self.answer_files: set[str] = set()
        every = {case: starts for own in parts.values() for case, starts in own.items()}
        for folder, own in parts.items():
            drafts = []
            for cwd in _layouts(survey, watched, own):
                self.style, draft, files = _draft(survey, watched, own, cwd, every)
                draft.folder = folder
                drafts.append(draft)
                self.answer_files |= files
            self.groups.append(drafts)


def _transcripts(survey: Survey, watched: Watched) -> list[Choices]:
    """cram tells each command which file it is from. The rest is in the files."""
    placer, starts = Placer(survey, watched), [s for s in watched.starts if "TESTFILE" in s.env]
    started = {placer.real(s, f"{s.env.get('TESTDIR')}/{s.env['TESTFILE']}") for s in starts}
    groups = _only_started(survey, drafts_in(survey, "cram"), started)
    first, *others = (added_variables(start, watched)[0] for start in starts)
    texts = "\n".join(map(survey.text, survey.files))
    shared = {
        name: text.replace(watched.copy, "{source}")
        for name, text in first.items()
        if all(other.get(name) == text for other in others)
        # A variable that the transcripts set themselves is not the runner's.
        if not (_OF_CRAM.fullmatch(name) or f"{name}=" in texts or text == "/bin/sh")
    }
    add_variables(groups[0][0], shared)
    return groups


def _only_started(survey: Survey, groups: list[Choices], started: set[str]) -> list[Choices]:
    kept = []
    for (draft,) in groups:
        if any(is_inside(case, draft.top) for case in started):
            _exclude_others(survey, draft, started, started)
            kept.append([draft])
        else:
            survey.lost.append(f"the runner started no case in {survey.shown(draft.top)}")
    return kept or groups


def _exclude_others(survey: Survey, draft: Draft, own: set[str], started: set[str]) -> None:
    """What `match` would take, and the runner did not start, is named and never run."""
    match = [glob.rstrip("/") for glob in draft.listed("match")]
    paths = {f"{survey.top}/{name}" for name in survey.files}
    if draft.listed("match")[0].endswith("/"):
        paths = {
            path for path in survey.files_below if is_inside(path, survey.top) and path not in paths
        }
    names = {path: relpath(path, draft.top) for path in paths if is_inside(path, draft.top)}
    others = {
        path: name
        for path, name in names.items()
        if path not in own
        and globs.names(name, match)
        and not globs.matches_any(name, draft.listed("exclude"))
    }
    draft.add(
        "exclude", *excluding(others.values(), [names[case] for case in own if case in names])
    )
    if idle := sorted(name for path, name in others.items() if path not in started):
        number = count(len(idle), "file")
        lack = "the runner did not start the subject for"
        if "{file}" in draft.cases.get("golden", {}).values():
            lack = "no start that was seen printed the text of"
        draft.lost.append(f"{lack} {number}, such as {idle[0]}")
        draft.lost.append(
            "  they are in `exclude`; if it starts another program, add that to [subjects]"
        )


def _ending(cases: Sequence[str]) -> str:
    """A longer ending that all the cases have, such as `.in.md`."""
    names = [posixpath.basename(case) for case in cases]
    shared = "".join(shared_start([name[::-1] for name in names]))[::-1]
    ending = re.search(r"[._-][\w-]+\.\w+$", shared)
    return ending[0] if ending and len(set(names)) > 1 and ending[0] not in names else ""


def _partition(survey: Survey, watched: Watched, cases: Cases) -> dict[str, Cases]:
    """Where answers lie in a tree of their own, no one template fits cases at each depth."""
    shaper = Shaper(survey, watched, survey.top, None, _ending(list(cases)))
    files = AnswerFiles(survey, shaper, list(cases), watched.rewritten)
    by_folder: dict[str, dict[str, list[Placed]]] = {}
    for case, starts in cases.items():
        by_folder.setdefault(posixpath.dirname(case), {})[case] = starts
    if len(by_folder) == 1:
        return {"": cases}
    templates = set()
    for own in by_folder.values():
        printed = {
            case: starts[-1].start.stdout or starts[-1].start.stderr for case, starts in own.items()
        }
        if holder := files.holder(printed):
            templates.add(posixpath.dirname(holder.template))
    if len(templates) < 2:
        return {"": cases}
    return {relpath(folder, survey.top).removesuffix("."): own for folder, own in by_folder.items()}


def _layouts(survey: Survey, watched: Watched, cases: Cases) -> list[str | None]:
    """Steps start in the case's folder or, if that is not enough, where the runner's did."""
    placer = Placer(survey, watched)
    folders = {placer.real(one.start, ".") for starts in cases.values() for one in starts}
    own = {case if os.path.isdir(case) else posixpath.dirname(case) for case in cases}
    if len(folders) > 1 or folders == own:
        return [None]
    (cwd,) = folders
    return [None, cwd] if is_inside(cwd, survey.source) and survey.files_below[cwd] else [None]


def _match(cases: Sequence[str], top: str, ending: str, *, is_all: bool) -> list[str]:
    """With `is_all`, the cases are those of the whole suite, and not of one of its folders."""
    names = [relpath(case, top) for case in cases]
    if os.path.isdir(cases[0]):
        return sorted({posixpath.join(escape(posixpath.dirname(name)), "*/") for name in names})
    leaves = set(map(posixpath.basename, names))
    ends = {f"*{ending or suffix_of(leaf)}" if suffix_of(leaf) else escape(leaf) for leaf in leaves}
    if len(leaves) == 1 and len(names) > 1:
        ends = set(map(escape, leaves))
    # Names such as gold-a.txt and gold-b have only their start in common.
    start = re.match(r"\w+[-_.]", "".join(shared_start(list(leaves))))
    if start and len(ends) > 1:
        ends = {f"{escape(start[0])}*"}
    return sorted(f"**/{end}" if is_all else end for end in ends)


def _draft(
    survey: Survey, watched: Watched, cases: Cases, cwd: str | None, every: Cases
) -> tuple[Style, Draft, set[str]]:
    """With the files that hold its answers."""
    paths, is_all = list(cases), len(cases) == len(every)
    names, ending = [relpath(case, survey.top) for case in paths], _ending(paths)
    style = (
        survey.wanted.style if survey.wanted.style in SIGNS else _annotation_style(survey, names)
    )
    draft = annotated_draft(survey, style, names) if style else Draft(survey.top, {})
    draft.top = survey.top if is_all else posixpath.dirname(paths[0])
    match = _match(paths, draft.top, ending, is_all=is_all)
    draft.cases = draft.cases | {"match": match[0] if len(match) == 1 else match}
    draft.is_start_known, draft.by_case = True, {}
    draft.guessed.insert(0, f"the runner started {count(len(cases), 'case')}")
    if cwd:
        draft.raise_to(common_folder([draft.top, cwd]))
        draft.cases["cwd"] = relpath(cwd, draft.top)
        draft.guessed.append(f"steps start in {survey.shown(cwd)}")
    shaper = Shaper(survey, watched, draft.top, cwd, ending)
    steps = {case: shaper.steps(case, starts) for case, starts in cases.items()}
    draft.add("with", *shaper.further)
    if shaper.withheld:
        withheld = some(sorted(shaper.withheld))
        draft.lost.append(
            f"the runner sets {withheld}, which may be secret; see `pass_env` in [sandbox]"
        )
    outcomes = Outcomes(survey, watched, shaper, cases, draft, steps)
    if style:
        outcomes.fit_annotations()
    else:
        style = outcomes.find_answers()
    set_steps(survey, draft, steps)
    placer = Placer(survey, watched)
    read = (placer.real(start, path) for start in watched.starts for path in start.read)
    _exclude_others(survey, draft, set(cases), {*every, *outcomes.answer_files, *read})
    return style, draft, outcomes.answer_files


def _annotation_style(survey: Survey, names: Sequence[str]) -> Style | None:
    found = Counter({style: len(own) for style, own in styles_in(survey, names).items()})
    return next((style for style, times in found.most_common(1) if times * 4 >= len(names)), None)
