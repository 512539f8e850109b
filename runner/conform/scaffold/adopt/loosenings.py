"""Changes that would let more cases pass by checking less. Only a person may make one."""

import re
from collections.abc import Iterator

from conform.scaffold.adopt.draft import Draft, Table
from conform.scaffold.adopt.mends import Mend
from conform.scaffold.adopt.survey import Survey
from conform.scaffold.adopt.trials import Rank, Trial, Tried


def loosenings(survey: Survey, draft: Draft, tried: Tried) -> Iterator[Mend]:
    if not tried.failing or draft.step is None:
        return
    yield from _unknown_flags(draft, tried)
    yield from _final_newlines(draft, tried)
    yield from _modes(draft, draft.step, tried)
    if "unstated" not in draft.cases:
        new = draft.changed()
        new.cases["unstated"] = "clean"
        yield Mend(new, lambda trial: "no-golden" in trial.codes, '[cases] unstated = "clean"')


def _unknown_flags(draft: Draft, tried: Tried) -> Iterator[Mend]:
    """A case's own arguments may have some that are for the suite's runner."""
    flags = sorted({flag for trial in tried.failing for flag in _refused_flags(trial)})
    if not flags or not draft.rules("args") or "replace" in draft.rules("args")[0]:
        return
    pattern = rf"(?<!\S)(?:{'|'.join(flags)})(?:=\S*)?(?!\S)"
    new = draft.changed()
    new.rules("args")[0]["replace"] = {pattern: ""}
    line = f"[[annotation]] for `args`: replace = {{ '{pattern}' = \"\" }}"
    yield Mend(new, lambda trial: any(_refused_flags(trial)), line)


def _refused_flags(trial: Trial) -> Iterator[str]:
    """Only the first flag of a complaint counts, since suggestions may follow it."""
    complaint = r"(?i)(?:no such|unknown|unrecogni[sz]ed|unexpected).*?(--[\w-]+)"
    given = {word.partition("=")[0] for word in trial.arguments}
    return (flag for flag in re.findall(complaint, trial.stderr) if flag in given)


def _final_newlines(draft: Draft, tried: Tried) -> Iterator[Mend]:
    near = [trial.expected for trial in tried.failing if trial.rank == Rank.NEAR and trial.expected]
    for end in sorted({text[len(text.rstrip("\n")) :] for text in near}):
        rule = {"pattern": r"(?<=[^\n])\n*\Z", "replace": end}
        if rule not in draft.tables.get("normalize", ()):
            new = draft.changed()
            new.tables.setdefault("normalize", []).append(rule)
            spelt = end.replace("\n", "\\n")
            yield Mend(
                new, line=f"[[normalize]] pattern = '{rule['pattern']}', replace = \"{spelt}\""
            )


def _modes(draft: Draft, step: Table, tried: Tried) -> Iterator[Mend]:
    for stream in ("stdout", "stderr"):
        is_printed = any(getattr(trial, stream) for trial in tried.failing)
        if stream in step or not is_printed:
            continue
        has_golden = draft.has_golden(f"{step['name']}.{stream}")
        modes = ["spaces", "json", "unordered"] if has_golden else ["ignore"]
        for mode in modes:
            new = draft.changed()
            assert new.step is not None
            new.step[stream] = mode
            yield Mend(new, line=f'[[step]] {stream} = "{mode}"')
