"""Suites whose cases are scripts. The answer is what a script prints, and not the subject."""

import os
import posixpath
import re
import shlex
from collections import Counter
from collections.abc import Mapping, Sequence
from glob import escape

from conform.common.files import is_inside
from conform.common.text import count, some
from conform.model.start import Start
from conform.scaffold.adopt.companions import (
    add_files_beside,
    beside,
    companions,
    holds_statuses,
    kind_of,
    kind_of_template,
)
from conform.scaffold.adopt.draft import Draft, Table
from conform.scaffold.adopt.references import needs_of, with_globs
from conform.scaffold.adopt.survey import Survey, common_folder, suffix_of
from conform.scaffold.adopt.watch.placing import Placer
from conform.scaffold.adopt.watch.running import Watched
from conform.scaffold.adopt.watch.variables import added_variables
from conform.system.paths import joinpath, normpath, relpath

_INTERPRETER = re.compile(r"(?:ba|da|z|k)?sh|python[\d.]*|node|perl|ruby")


class Script:
    """A file of the suite that an interpreter ran, and that started the subject."""

    def __init__(self, interpreter: str, folder: str) -> None:
        self.interpreter, self.folder = interpreter, folder
        self.starts: list[Start] = []


def scripts_of(survey: Survey, watched: Watched) -> dict[str, Script]:
    """By their absolute paths. A script that most starts lie below is the runner or its helper."""
    placer = Placer(survey, watched)
    above = [_scripts_above(survey, placer, start) for start in watched.starts]
    times = Counter(path for own in above for path in own)
    scripts: dict[str, Script] = {}
    for start, own in zip(watched.starts, above, strict=True):
        if paths := [path for path in own if times[path] < len(above)]:
            scripts.setdefault(paths[-1], own[paths[-1]]).starts.append(start)
    is_most = sum(len(script.starts) for script in scripts.values()) * 2 > len(above)
    return scripts if is_most and len(scripts) > 1 else {}


def _scripts_above(survey: Survey, placer: Placer, start: Start) -> dict[str, Script]:
    """The innermost comes first."""
    found = {}
    for index, (words, _) in enumerate(start.callers):
        program = posixpath.basename(words[0]) if words else ""
        names = [word for word in words[1:] if not word.startswith("-")]
        if not (_INTERPRETER.fullmatch(program) and names) or "-c" in words:
            continue
        # A script that has changed its folder was started from that of a process above it.
        for _, folder in start.callers[index:]:
            path = placer.real(start, normpath(joinpath(folder, names[0])))
            if is_inside(path, survey.top) and path in survey.known_files:
                found[path] = Script(program, placer.real(start, folder))
                break
    return found


def scripts_draft(survey: Survey, watched: Watched, scripts: Mapping[str, Script]) -> Draft | None:
    """None if no file holds a script's answer. Then it checks the subject's starts itself."""
    names = [relpath(path, survey.top) for path in scripts]
    leaves = set(map(posixpath.basename, names))
    ends = {f"*{suffix_of(leaf)}" if suffix_of(leaf) else escape(leaf) for leaf in leaves}
    if len(leaves) == 1:
        ends = set(map(escape, leaves))
    match = sorted(f"**/{end}" for end in ends)
    step = _step(survey, watched, scripts)
    draft = Draft(survey.top, {"match": match[0] if len(match) == 1 else match}, {"step": [step]})
    draft.is_start_known = draft.learns_statuses = True
    draft.guessed.append(f"the runner ran {count(len(scripts), 'script')}, each of which is a case")
    if len(leaves) == 1:
        _add_files_in_folders(survey, draft, names)
    else:
        if template := _holding_stdout(survey, scripts):
            draft.cases["golden"] = {"run.stdout": template}
            draft.guessed.append(f"{template} is the expected stdout")
        add_files_beside(survey, draft, names, "run")
    if not draft.cases.get("golden"):
        return None
    _lay_out(survey, draft, scripts)
    return draft


def _holding_stdout(survey: Survey, scripts: Mapping[str, Script]) -> str | None:
    """The files beside the scripts that mostly hold what the subject printed, by any name."""
    printed = {
        relpath(path, survey.top): b"".join(start.stdout for start in script.starts)
        for path, script in scripts.items()
    }
    telling = {name: data for name, data in printed.items() if data.strip()}
    for template in sum(companions(survey, printed).values(), Counter[str]()):
        files = {name: f"{survey.top}/{beside(name, template)}" for name in telling}
        known = (name for name in telling if files[name] in survey.known_files)
        if sum(survey.bytes_at(files[name]) == telling[name] for name in known) * 2 > len(telling):
            return None if kind_of_template(template) else template
    return None


def _step(survey: Survey, watched: Watched, scripts: Mapping[str, Script]) -> Table:
    starts = [start for script in scripts.values() for start in script.starts]
    first, *others = (added_variables(start, watched)[0] for start in starts)
    texts, placer = "\n".join(map(survey.text_at, scripts)), Placer(survey, watched)
    words, env = [], {}
    for name, text in first.items():
        if f"{name}=" in texts or any(other.get(name) != text for other in others):
            continue
        if placer.real(starts[0], text) == survey.subject_file:
            words.append(f'{name}="$CONFORM_SUBJECT"')
        else:
            env[name] = text.replace(watched.copy, "{source}")
    interpreter = Counter(script.interpreter for script in scripts.values()).most_common(1)[0][0]
    step: Table = {"name": "run", "shell": " ".join([*words, shlex.quote(interpreter), "{file}"])}
    if sum(start.is_merged for start in starts) * 2 > len(starts):
        step["stderr"] = "stdout"
    return step | {"env": env} if env else step


def _add_files_in_folders(survey: Survey, draft: Draft, names: Sequence[str]) -> None:
    """Each script has a folder to itself, with its inputs and its answers."""
    folders = list(map(posixpath.dirname, names))
    files = (path for folder in folders for path in survey.files_in[f"{survey.top}/{folder}"])
    golden: dict[str, str] = {}
    for leaf, _ in Counter(map(posixpath.basename, files)).most_common():
        kind = kind_of(leaf)
        if kind == "exit" and not holds_statuses(survey, [f"{each}/{leaf}" for each in folders]):
            continue
        if kind and golden.setdefault(f"run.{kind}", leaf) == leaf:
            draft.guessed.append(f"{leaf} is the expected {'status' if kind == 'exit' else kind}")
    draft.cases["golden"] = golden
    draft.add("with", "**")


def _lay_out(survey: Survey, draft: Draft, scripts: Mapping[str, Script]) -> None:
    """Put the subject, and the files that the scripts name, where they look for them."""
    folders, subject = {script.folder for script in scripts.values()}, survey.subject_file
    is_own_folder = all(one.folder == posixpath.dirname(path) for path, one in scripts.items())
    cwd = min(folders) if len(folders) == 1 and not is_own_folder else None
    needs = [
        (case, path)
        for case in scripts
        for path in needs_of(survey, case, [scripts[case].folder], "")
        if path != subject
        and not ("with" in draft.cases and is_inside(path, posixpath.dirname(case)))
    ]
    texts = "\n".join(map(survey.text_at, [*scripts, *(path for _, path in needs)]))
    is_by_path = subject is not None and f"/{os.path.basename(subject)}" in texts
    places = [survey.top, *(posixpath.dirname(path) for _, path in needs), cwd or survey.top]
    if subject and is_by_path:
        places.append(posixpath.dirname(subject))
    draft.raise_to(top := common_folder(places))
    if subject and is_by_path:
        draft.cases["subject_at"] = relpath(subject, top)
    if cwd:
        draft.cases["cwd"] = relpath(cwd, top)
    if globs := with_globs(survey, needs, top, scripts.__contains__):
        _copy_too(draft, globs)


def _copy_too(draft: Draft, globs: Sequence[str]) -> None:
    draft.add("with", *globs)
    draft.lost = [line for line in draft.lost if not any(f" {glob}," in line for glob in globs)]
    draft.guessed.append(f"the scripts name other files, which `with` copies: {some(globs, 4)}")
