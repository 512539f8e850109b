"""The last controls, for a base or a mutant that passes no other entry."""

import os
from typing import NamedTuple

from conform.common.environment import fixed_environment
from conform.common.paths_in_text import with_aliases
from conform.model.entry import Entry
from conform.model.schema.values import REFUSING, Words
from conform.model.step import Step
from conform.model.subject import Subject
from conform.system.commands import run_command
from conform.system.environment import private_folders
from conform.system.paths import temporary_directory

_ASKING = Step(args=Words(["--version"]))


class _Reply(NamedTuple):
    status: int
    output: bytes


def acts_alike(entry: Entry, here: Subject, other: Subject, pass_env: tuple[str, ...]) -> bool:
    """Whether both turn down `--version` in the same words, and agree on an emptied package.

    The first shows that the other starts and prints, and the second that it gets through an input.
    """
    if (step := _plain_step(entry)) is None:
        return False
    env = fixed_environment(pass_env)
    complaints = {_reply(subject, _ASKING, entry, env) for subject in (here, other)}
    if len(complaints) > 1 or not all(reply.output.strip() for reply in complaints):
        return False
    answers = {_reply(subject, step, entry, env) for subject in (here, other)}
    return (
        len(answers) == 1
        and all(
            reply.status == 0 or (reply.status in REFUSING and reply.output.strip())
            for reply in answers
        )
        and answers != complaints
    )


def fails_on_nothing(
    entry: Entry, here: Subject, other: Subject, pass_env: tuple[str, ...]
) -> bool:
    """Whether the other fails on an emptied package, which the subject takes."""
    if (step := _plain_step(entry)) is None:
        return False
    env = fixed_environment(pass_env)
    return not _reply(here, step, entry, env).status and bool(
        _reply(other, step, entry, env).status
    )


def _plain_step(entry: Entry) -> Step | None:
    """The first that starts the main subject, if it can be tried with emptied files."""
    if entry.subject or entry.fixtures or not entry.package.files:
        return None
    return next((step for step in entry.steps if step.is_subject and not step.subject), None)


def _reply(subject: Subject, step: Step, entry: Entry, env: dict[str, str]) -> _Reply:
    with temporary_directory() as top:
        work = f"{top}/work"
        for name in entry.package.files:
            os.makedirs(os.path.dirname(f"{work}/{name}"), exist_ok=True)
            open(f"{work}/{name}", "wb").close()
        cwd = f"{work}/{step.cwd}" if step.cwd and os.path.isdir(f"{work}/{step.cwd}") else work
        variables = private_folders(top, top) | env | subject.env(work)
        ran = run_command([*subject.argv(work), *(step.args or ())], cwd, variables, timeout=30)
    places = ((os.fsencode(top), b"[WORK]/.."), (os.fsencode(subject.source), b"[SOURCE]"))
    return _Reply(ran.status, with_aliases(ran.output, (*subject.aliases, *places)))
