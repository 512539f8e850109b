"""The steps of each [[sweep]], and those steps for some files of a project."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from conform.common.environment import expand, has_placeholder
from conform.corpus.checks import step_faults
from conform.corpus.reading import Raw
from conform.corpus.settings import Given, given_steps, with_defaults
from conform.corpus.unread_keys import unread_in_steps
from conform.model.findings import Finding
from conform.model.goldens import STREAMS
from conform.model.layout import CONFIG
from conform.model.schema.files import ConformFile, Sweep
from conform.model.schema.steps import ARGS, Mode
from conform.model.schema.values import Command, Text, Words
from conform.model.step import Step

FILES = "{files}"
_DEFAULTS = ("env", "unset", "timeout", "max_output", "crlf_as_lf", "crash_reports")
"""The other defaults are about an entry's files or its answer."""


def sweep_steps(
    config: ConformFile, raw: Raw, defaults: Given
) -> tuple[dict[str, tuple[Step, ...]], list[Finding]]:
    """The steps of each sweep, and what is wrong with them."""
    kept = {key: value for key, value in defaults.items() if key in _DEFAULTS}
    steps, faults = dict[str, tuple[Step, ...]](), list[Finding]()
    for sweep, table in zip(config.sweep, raw["sweep"], strict=True):
        problems = ["repeats the name of an earlier one"] if sweep.name in steps else []
        given = given_steps(sweep.step, table)
        own = tuple(replace(with_defaults(step, kept), excused=STREAMS) for step in given)
        filled = [_as_checked(with_files(step, ["file"]), step) for step in own]
        faults += (*step_faults(filled, CONFIG), *unread_in_steps(filled, given, CONFIG))
        problems += _problems(sweep, own, config)
        about = f"{CONFIG}: the sweep `{sweep.name}`"
        faults += (Finding("bad-entry", f"{about} {each}", CONFIG) for each in problems)
        steps[sweep.name] = (
            *own[:-1],
            replace(own[-1], compare_files=_comparisons(own) or "exact"),
        )
    return steps, faults


def _comparisons(steps: Sequence[Step]) -> dict[str, Mode]:
    """Files are compared as the last step leaves them, so it gets what any step says of them."""
    modes: dict[str, Mode] = {}
    for step in steps:
        if not isinstance(step.compare_files, str):
            modes |= step.compare_files
        elif step.compare_files != "exact":
            modes = {"*": step.compare_files}
    return modes


def _as_checked(filled: Step, given: Step) -> Step:
    """Only once it is loaded may a `run` or a `shell` step have `args`."""
    return filled if given.is_subject else replace(filled, args=given.args)


def _problems(sweep: Sweep, steps: Sequence[Step], config: ConformFile) -> Iterator[str]:
    if not (sweep.projects and sweep.match):
        yield "needs something in both `projects` and `match`"
    for step in steps:
        if step.when or step.tree or step.cwd or step.ready or step.dialogue is not None:
            yield "can have no `when`, `tree`, `cwd`, `ready` or `dialogue` in a step"
        if step.subject and step.subject not in config.subjects:
            yield f"names the subject `{step.subject}`, which is not in [subjects]"
        if any(FILES in word and word != FILES for word in (*(step.args or ()), *(step.run or ()))):
            yield f"has `{FILES}` within a word; it stands for several, so must be one by itself"


def takes_files(steps: Sequence[Step]) -> bool:
    return any(has_placeholder(word, "files") for step in steps for word in step.command_words)


def takes_one_file(steps: Sequence[Step]) -> bool:
    texts = [text for s in steps for text in (*s.command_words, s.stdin or "", *s.env.values())]
    return any(has_placeholder(text, name) for text in texts for name in ("file", "stem"))


def with_files(step: Step, words: Sequence[str]) -> Step:
    """A `run` or a `shell` step gets them as its `{args}`, which are quoted as it starts."""
    if step.is_subject:
        parts = (words if word == FILES else [word] for word in step.args or ())
        return replace(step, args=Words(word for part in parts for word in part))
    if not takes_files([step]):
        return step
    run = step.run and Command(ARGS if word == FILES else word for word in step.run)
    shell = step.shell and Text(expand(step.shell, {"files": ARGS}))
    return replace(step, run=run, shell=shell, args=Words(words))
