"""Suites of inputs with expected files beside them or in a folder of their own."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from glob import escape

from msgspec.structs import replace

from conform.common.files import is_inside
from conform.common.text import some
from conform.scaffold.adopt.companions import (
    ANSWERS,
    INPUTS,
    add_files_beside,
    beside,
    companions,
    kind_of,
    kind_of_template,
)
from conform.scaffold.adopt.draft import Draft
from conform.scaffold.adopt.globbing import excluding
from conform.scaffold.adopt.references import needs_of
from conform.scaffold.adopt.survey import (
    AdoptOptions,
    Survey,
    cannot_tell,
    common_folder,
    suffix_of,
)
from conform.system.paths import normpath, relpath

_MARKED_INPUT = re.compile(r"(.+)([._-])(in|input|bad|before)(\.\w+)")
_MOST_GUESSES = 4


def named_as_pairs(survey: Survey) -> AdoptOptions | None:
    """The options for a suite of files such as a.in.md and a.out.md."""
    present, found = survey.file_set, Counter[tuple[str, str]]()
    for match in filter(None, map(_MARKED_INPUT.fullmatch, survey.files)):
        stem, mark, word, suffix = match.groups()
        endings = (f"{mark}{answer}{suffix}" for answer in ("good", "after", *ANSWERS["stdout"]))
        found.update((mark + word + suffix, end) for end in endings if stem + end in present)
    for (case, golden), times in found.most_common(1):
        if times * 4 >= len(present):
            return replace(survey.wanted, match=f"**/*{case}", golden=f"{{stem}}{golden}")
    return None


def _likely_suffixes(survey: Survey, found: dict[str, Counter[str]]) -> list[str]:
    """A suffix may be that of the cases if its files have an answer beside them."""

    def is_answer(template: str) -> bool:
        golden = survey.wanted.golden
        return template == golden if golden else bool(kind_of_template(template))

    answered = [s for s in found if any(map(is_answer, found[s])) and not kind_of(s)]
    suffixes = [suffix for suffix in answered if suffix[1:] not in INPUTS] or answered
    # A file that only some cases have beside them is no case.
    stems = {
        s: {n.removesuffix(s) for n in survey.candidates if suffix_of(n) == s} for s in suffixes
    }
    return [s for s in suffixes if not any(stems[s] < other for other in stems.values())]


def pairs_drafts(survey: Survey) -> list[Draft]:
    """If the names do not settle which files are what, there is a draft for each likely guess."""
    wanted, found = survey.wanted, companions(survey)
    if wanted.golden and (wanted.match or "/" in wanted.golden):
        return [_draft(survey, _suffixes_with(survey, wanted.golden), wanted.golden)]
    suffixes = _likely_suffixes(survey, found)
    if len(suffixes) > 1 and not wanted.match:
        options = " or ".join(f"--match '**/*{suffix}'" for suffix in suffixes[:3])
        message = f"files that end in {some(suffixes)} could each be the cases"
        raise cannot_tell(message, f"say which with {options}")
    guesses = Counter({(s, t): n for s, own in found.items() for t, n in own.items()})
    guesses.update(dict(parallel_folders(survey)))
    named = sum(n for (s, t), n in guesses.items() if s in suffixes and kind_of_template(t))
    drafts = [_draft(survey, suffixes, None)] if suffixes else []
    drafts = [draft for draft in drafts if "golden" in draft.cases]
    for (suffix, template), times in guesses.most_common(_MOST_GUESSES):
        if times > named * 2 and not kind_of(suffix) and not wanted.golden:
            drafts.append(_draft(survey, [suffix], template))
            drafts[-1].needs_proof = True
    if not drafts:
        raise unclear_answers(survey)
    return drafts


def unclear_answers(survey: Survey) -> Exception:
    commonest = sum(companions(survey).values(), Counter[str]()).most_common(2)
    options = " or ".join(f"--golden '{template}'" for template, _ in commonest)
    advice = f"say so with {options or '--match and --golden'}, or show it with --runner"
    return cannot_tell("it is not clear which files are the expected output", advice)


def _suffixes_with(survey: Survey, golden: str) -> list[str]:
    names = survey.candidates
    if not survey.wanted.match:
        paths = ((name, normpath(f"{survey.top}/{beside(name, golden)}")) for name in names)
        names = [name for name, path in paths if path in survey.known_files] or names
    return sorted(set(map(suffix_of, names)))


def parallel_folders(survey: Survey) -> Iterator[tuple[tuple[str, str], int]]:
    """Each suffix of cases and template of answers in another folder, with how many it fits."""
    by_stem: dict[str, list[str]] = {}
    for path in survey.known_files:
        by_stem.setdefault(posixpath.basename(path).partition(".")[0], []).append(path)
    found = Counter[tuple[str, str]]()
    for name in filter(suffix_of, survey.candidates):
        folder, file = posixpath.split(f"{survey.top}/{name}")
        stem = posixpath.splitext(file)[0]
        others = by_stem.get(file.partition(".")[0], [])
        # A name that is all over the source says nothing.
        if len(others) >= 20:
            continue
        for other in others:
            there, answer = posixpath.split(other)
            if there != folder and answer.startswith(f"{stem}."):
                template = f"{relpath(there, folder)}/{{stem}}{answer[len(stem) :]}"
                found[suffix_of(name), template] += 1
    return ((guess, times) for guess, times in found.items() if times > 1)


def _draft(survey: Survey, suffixes: Sequence[str], golden: str | None) -> Draft:
    cases = [name for name in survey.candidates if suffix_of(name) in suffixes]
    args = survey.subject_args()
    step = {"name": "run", "args": args}
    if "{file}" not in " ".join(args):
        step["stdin"] = "{file}"
    draft = Draft(survey.top, {"match": survey.glob_for(cases)}, {"step": [step]})
    draft.learns_statuses, draft.is_start_known = True, survey.wanted.args is not None
    if golden:
        draft.cases["golden"] = {"run.stdout": golden}
        draft.guessed.append(f"{golden} is the expected output")
    add_files_beside(survey, draft, cases, "run")
    templates = list(draft.cases.get("golden", {}).values())
    answers = {normpath(f"{survey.top}/{beside(n, t)}"): n for n in cases for t in templates}
    present = {path: name for path, name in answers.items() if path in survey.known_files}
    for template in templates:
        if suffix_of(template) in suffixes and "/" not in template:
            draft.add("exclude", re.sub(r"\{\w+\}", "**/*", template))
    if golden and "/" in golden:
        _keep_to_mirrored_folders(survey, draft, cases, set(present.values()), list(present))
    elif present:
        _exclude_helpers(survey, draft, cases, set(present.values()))
    return draft


def _keep_to_mirrored_folders(
    survey: Survey, draft: Draft, cases: Sequence[str], answered: set[str], answers: list[str]
) -> None:
    """A template with a folder fits cases at one depth, and its answers may lie above `from`."""
    folders = sorted(set(map(posixpath.dirname, answered)))
    if folders and not survey.wanted.match:
        suffixes = sorted(set(map(suffix_of, answered)))
        draft.cases["match"] = [
            posixpath.join(escape(folder), f"*{suffix}")
            for folder in folders
            for suffix in suffixes
        ]
        others = [name for name in cases if posixpath.dirname(name) not in folders]
        if others := [name for name in others if f"{survey.top}/{name}" not in answers]:
            draft.lost.append(f"no answer was found for {some(others, 3)}, so they are no cases")
    top = common_folder([survey.top, *map(posixpath.dirname, answers)])
    if not (answers and is_inside(top, survey.source)) and top != survey.top:
        raise cannot_tell("the expected output lies outside the source", "move it into the source")
    draft.raise_to(top)


def _exclude_helpers(
    survey: Survey, draft: Draft, cases: Sequence[str], answered: set[str]
) -> None:
    """A file with no answer is a helper, if a case names it."""
    if not (bare := {f"{survey.top}/{name}": name for name in cases if name not in answered}):
        return
    needed = {p for n in answered for p in needs_of(survey, f"{survey.top}/{n}", [survey.top])}
    if helpers := sorted(bare[path] for path in needed & bare.keys()):
        draft.add("exclude", *excluding(helpers, [n for n in cases if n not in helpers]))
        draft.guessed.append(f"these are no cases, but files that cases read: {some(helpers, 3)}")
