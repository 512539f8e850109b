"""Changes to a draft that its failing cases suggest. None checks less than the suite does."""

import posixpath
import re
from collections import Counter
from collections.abc import Callable, Iterator
from glob import escape
from typing import NamedTuple

from conform.common.files import is_inside
from conform.common.text import encode, plain, some
from conform.model.schema.cases import FROM
from conform.scaffold.adopt.draft import Draft, Table
from conform.scaffold.adopt.references import needs_of, with_globs
from conform.scaffold.adopt.survey import Survey, common_folder, suffix_of
from conform.scaffold.adopt.trials import Rank, Trial, Tried
from conform.system.paths import relpath

_SETTINGS = (".rc", ".cfg", ".conf", ".ini", ".toml", ".json", ".yaml", ".yml")
_ARGUMENTS = (".args", ".flags", ".opts", ".options")
_MOST_LOOSE_FILES = 20


def _has_answer(trial: Trial) -> bool:
    return trial.has_answer


class Mend(NamedTuple):
    draft: Draft
    may_help: Callable[[Trial], bool] = _has_answer
    """A case that expects silence says nothing for a mend, since a wrong start is silent too."""
    line: str = ""
    """What a person would write for it."""


def mends(survey: Survey, draft: Draft, tried: Tried) -> Iterator[Mend]:
    if not tried.failing or draft.step is None:
        return
    yield from _unstated(draft, tried)
    yield from _echoed_arguments(survey, draft, tried)
    yield from _streams(draft, draft.step, tried)
    if not draft.is_start_known:
        yield from _inputs(draft, draft.step, tried)
        yield from _quiet_flags(draft, draft.step, tried)
        yield from _settings_files(survey, draft, tried)
    yield from _colours(draft, draft.step, tried)
    yield from _written_files(draft, draft.step, tried)
    yield from _places(survey, draft, tried)
    yield from _further_files(survey, draft, tried)
    yield from _implementations(survey, draft)


def _step_of(draft: Draft) -> Table:
    assert draft.step is not None
    return draft.step


def _unstated(draft: Draft, tried: Tried) -> Iterator[Mend]:
    if "members" not in draft.cases or "split" in draft.cases:
        return
    if "trim" not in draft.cases and any((one.expected or "")[:1] == "\n" for one in tried.failing):
        new = draft.changed("blank lines at the start of a section do not count")
        new.cases["trim"] = True
        yield Mend(new)
    if "unstated" not in draft.cases and any(
        one.rank > Rank.WRONG for one in tried.trials.values()
    ):
        for value, duty in (("unchanged", "be printed unchanged"), ("clean", "print nothing")):
            new = draft.changed(f"a case with no answer must {duty}")
            new.cases["unstated"] = value
            yield Mend(new, lambda trial: "no-golden" in trial.codes)


def _echoed_arguments(survey: Survey, draft: Draft, tried: Tried) -> Iterator[Mend]:
    """A formatter prints the line with its arguments, which the runner leaves out of its input."""
    if "members" not in draft.cases or "normalize" in draft.tables:
        return
    for rule in draft.rules("args"):
        start = rule["pattern"].partition("(?P<text>")[0].lstrip("^")
        if not any(re.match(start, trial.stdout) for trial in tried.failing):
            continue
        # Where an answer has that line too, some flag makes the runner keep it.
        lines = (re.findall(f"(?m)^{start}(.*)", survey.text(name)) for name in survey.candidates)
        kept = [set(re.findall(r"--[\w-]+", own[0])) for own in lines if len(own) > 1]
        flags = "|".join(sorted(set.intersection(*kept))) if kept else ""
        new = draft.changed("the line that gives a case's arguments is no part of its output")
        unless = f"(?!.*(?:{flags}))" if flags else ""
        new.tables["normalize"] = [{"pattern": rf"\A{start}{unless}.*\n+", "replace": ""}]
        yield Mend(new)


def _streams(draft: Draft, step: Table, tried: Tried) -> Iterator[Mend]:
    stdout, stderr = f"{step['name']}.stdout", f"{step['name']}.stderr"
    if "stderr" in step or draft.has_golden(stderr) or not draft.has_golden(stdout):
        return
    if not any(trial.stderr and trial.expected for trial in tried.failing):
        return
    if not any(trial.stdout for trial in tried.trials.values()):
        new = draft.changed("the expected output is that of stderr")
        new.rename_golden(stdout, stderr)
        yield Mend(new)
    new = draft.changed("stderr is merged into stdout")
    _step_of(new)["stderr"] = "stdout"
    yield Mend(new)


def _inputs(draft: Draft, step: Table, tried: Tried) -> Iterator[Mend]:
    args, trials = step.get("args", []), tried.trials.values()
    is_right = any(trial.has_answer and trial.rank > Rank.WRONG for trial in trials)
    if not is_right and "{file}" in args and "stdin" not in step:
        for instead in ([], ["-"]):
            new = draft.changed()
            place = args.index("{file}")
            words = [*args[:place], *instead, *args[place + 1 :]]
            _step_of(new).update(args=words, stdin="{file}")
            yield Mend(new)


def _quiet_flags(draft: Draft, step: Table, tried: Tried) -> Iterator[Mend]:
    """An answer may lack the colours or the remarks that the subject prints unless told not to."""
    args, flags = step.get("args", []), []
    near = [trial for trial in tried.trials.values() if trial.rank == Rank.NEAR]
    if any("\x1b[" in trial.stdout + trial.stderr for trial in near):
        flags += ["--no-color", "--color=never"]
    if any(trial.stderr and trial.expected is None for trial in near):
        flags += ["--quiet", "-q", "--silent"]
    for flag in (flag for flag in flags if flag not in args):
        new = draft.changed()
        _step_of(new)["args"] = [flag, *args]
        yield Mend(new, lambda trial: trial.has_answer and trial.rank == Rank.NEAR)


def _colours(draft: Draft, step: Table, tried: Tried) -> Iterator[Mend]:
    """A step gets NO_COLOR, which the suite's own runner does not set."""
    if "unset" not in step and any("\x1b[" in (trial.expected or "") for trial in tried.failing):
        new = draft.changed("the answers have colours, so NO_COLOR is not set")
        _step_of(new)["unset"] = "NO_COLOR"
        yield Mend(new)


def _settings_files(survey: Survey, draft: Draft, tried: Tried) -> Iterator[Mend]:
    """A file beside a case may hold its arguments, or the settings for it."""
    suite = tried.suite
    stems = {name: posixpath.splitext(f"{suite.top}/{name}")[0] for name in suite.cases}
    for suffix in (*_ARGUMENTS, *_SETTINGS):
        file = "{stem}" + suffix
        having = {name for name, stem in stems.items() if stem + suffix in survey.known_files}
        if not having or file in (*draft.listed("with"), *draft.cases.get("golden", {}).values()):
            continue
        paths = {f"{suite.top}/{name}" for name in having}
        flags = ("",) if suffix in _ARGUMENTS else ("--rcfile", "--config", "--config-file")
        for flag in flags:
            new = draft.changed(f"{file} is given as `{flag}`" if flag else f"{file} has arguments")
            new.add("with", file)
            new.lost = [line for line in new.lost if f" {file}," not in line]
            if flag:
                words = [f"{flag}={file}"]
                new.by_case["extra_args"] = {n: words if n in having else [] for n in stems}
            else:
                new.add_rules(args_file_rule(suffix))
            yield Mend(new, _is_among(paths))


def args_file_rule(suffix: str) -> Table:
    return {"means": "args", "paths": f"*{suffix}", "pattern": r"^(?!#)(?P<text>.*\S.*)"}


def _is_among(paths: set[str]) -> Callable[[Trial], bool]:
    return lambda trial: trial.path in paths


def _written_files(draft: Draft, step: Table, tried: Tried) -> Iterator[Mend]:
    """The answer may be in a file that the subject writes, or what that prints when it is run."""
    stdout = f"{step['name']}.stdout"
    if not draft.has_golden(stdout) or step is not draft.tables["step"][-1] or "cwd" in draft.cases:
        return
    names = Counter[str]()
    for trial in (trial for trial in tried.failing if trial.expected):
        case = tried.suite.case_of(trial.path.removeprefix(f"{tried.suite.top}/"))
        for path in trial.written:
            name = posixpath.relpath(f"/{path}", f"/{case.folder}")
            names.update(list(dict.fromkeys([name, templated(name, case.placeholders)])))
    for name, _ in names.most_common(3):
        new = draft.changed(f"the expected output is the file {name}")
        new.rename_golden(stdout, f"{step['name']}.files/{name}")
        if "members" not in draft.cases or "{" not in name:
            yield Mend(new)
        new = draft.changed(f"the subject writes the program {name}, whose output is expected")
        program = {"name": "program", "run": [f"./{name}"]}
        if _step_of(new).get("stdin") not in (None, "{file}"):
            program["stdin"] = _step_of(new).pop("stdin")
        new.tables["step"].append(program)
        for kind in ("stdout", "stderr", "exit"):
            new.rename_golden(f"{step['name']}.{kind}", f"program.{kind}")
        yield Mend(new)


def templated(name: str, placeholders: dict[str, str]) -> str:
    """A path with `{file}` or `{stem}` in place of a case's name."""
    for key, value in placeholders.items():
        whole = rf"(?<![^\W_]){re.escape(value)}(?![^\W_])"
        if match := list(re.finditer(whole, name)):
            last = posixpath.basename(name)
            # A name such as a.out.a has the stem first, and a folder may have it by chance.
            inner = next((one for one in match if one.start() >= len(name) - len(last)), match[-1])
            return f"{name[: inner.start()]}{{{key}}}{name[inner.end() :]}"
    return name


def _places(survey: Survey, draft: Draft, tried: Tried) -> Iterator[Mend]:
    """An answer may spell its case's path from elsewhere, or with a word for its folder."""
    spellings = Counter(filter(None, map(_spellings_of_folder, tried.failing)))
    for (ours, theirs), _ in spellings.most_common(2):
        samples = [one for one in tried.failing if _spellings_of_folder(one) == (ours, theirs)]
        folder = posixpath.dirname(samples[0].path)
        start = folder.removesuffix("/" + theirs.removeprefix("./").rstrip("/"))
        if start != folder and is_inside(start, survey.source) and "cwd" not in draft.cases:
            new = draft.changed(f"steps start in {survey.shown(start)}")
            new.raise_to(common_folder([new.top, start]))
            new.cases["cwd"] = relpath(start, new.top)
            yield Mend(new)
        pattern = re.escape(ours)
        if not ours:
            pattern = rf"(?<![\w./-])(?=[\w.+-]+{re.escape(suffix_of(samples[0].path))}\b)"
        new = draft.changed(f"answers spell a case's folder as `{theirs}`")
        rule = {"pattern": pattern, "replace": theirs.replace("\\", "\\\\")}
        if rule not in new.tables.setdefault("normalize", []):
            new.tables["normalize"].append(rule)
            yield Mend(new)


def _spellings_of_folder(trial: Trial) -> tuple[str, str] | None:
    """What stands before the case's name in the output and in the answer, if those differ."""
    before = re.compile(rf"""([^\s"'`(<]{{0,300}}){re.escape(posixpath.basename(trial.path))}""")
    ours, theirs = (
        before.search(plain(encode(trial.stdout + trial.stderr))),
        before.search(trial.expected or ""),
    )
    return (ours[1], theirs[1]) if ours and theirs and ours[1] != theirs[1] else None


def _further_files(survey: Survey, draft: Draft, tried: Tried) -> Iterator[Mend]:
    suite = tried.suite
    if suite.takes_folders or "split" in draft.cases:
        return
    folders = [posixpath.normpath(f"{suite.top}/{draft.cases.get('cwd', '')}"), survey.top]
    said = {trial.path: trial.stdout + trial.stderr for trial in tried.failing}
    needs = []
    for name in suite.cases:
        case = f"{suite.top}/{name}"
        if case in said or not any(trial.path == case for trial in tried.trials.values()):
            needed = needs_of(survey, case, folders, said.get(case, ""))
            needs += [(case, path) for path in needed if not _is_golden(path, tried)]
    if needs:
        top = common_folder([suite.top, *(posixpath.dirname(path) for _, path in needs)])
        globs = with_globs(survey, needs, top, lambda path: _is_case(path, tried))
        new = draft.changed()
        new.raise_to(top)
        if globs := [glob for glob in globs if glob not in new.listed("with")]:
            new.guessed.append(f"cases read other files, which `with` copies: {some(globs, 4)}")
            new.add("with", *globs)
            yield Mend(new, _is_among({case for case, _ in needs}))
    yield from _loose_files(survey, draft, tried, folders)


def _is_golden(path: str, tried: Tried) -> bool:
    return tried.suite.is_golden(relpath(path, tried.suite.top))


def _is_case(path: str, tried: Tried) -> bool:
    return relpath(path, tried.suite.top) in tried.suite.cases_set


def _loose_files(survey: Survey, draft: Draft, tried: Tried, folders: list[str]) -> Iterator[Mend]:
    """A subject may read a file of settings that nothing names."""
    folders = [*folders, *(posixpath.dirname(trial.path) for trial in tried.failing)]
    loose = [
        path
        for folder in sorted(set(folders))
        for path in survey.files_in[folder]
        if not (_is_golden(path, tried) or _is_case(path, tried) or survey.is_of_subject(path))
    ]
    globs = [FROM + escape(relpath(path, draft.top)) for path in loose]
    if 0 < len(globs) <= _MOST_LOOSE_FILES and not set(globs) <= set(draft.listed("with")):
        new = draft.changed(
            f"cases need the files beside them, which `with` copies: {some(globs, 4)}"
        )
        new.add("with", *globs)
        yield Mend(new, lambda _: True)


def _implementations(survey: Survey, draft: Draft) -> Iterator[Mend]:
    """A mark such as `// [c line 3] Error` is for one of several implementations."""
    rules = [
        rule for rule in draft.rules("diagnostic") if r"\[line (?P<line>" in rule.get("pattern", "")
    ]
    if not rules:
        return
    texts = map(survey.text, survey.candidates)
    tags = Counter(tag for text in texts for tag in re.findall(r"// \[(\w+) line \d+\]", text))
    for tag in tags:
        new = draft.changed(f"the subject is the implementation that marks call `{tag}`")
        rule = new.tables["annotation"][draft.tables["annotation"].index(rules[0])]
        rule["pattern"] = rule["pattern"].replace(r"\[line", rf"\[(?:{tag} )?line")
        if others := "|".join(other for other in tags if other != tag):
            new.add_rules({"means": "nothing", "pattern": rf"// \[(?:{others}) line .*"})
        yield Mend(new, lambda trial: "bad-entry" in trial.codes)
