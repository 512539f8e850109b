"""Asking `origin` again, where a step's variables or files could change its answer."""

import os
from collections.abc import Mapping

from conform.common.files import is_inside
from conform.execute.scratch import Scratch
from conform.model.observation import ForeignOrigin
from conform.model.step import Step
from conform.model.subject import Subject
from conform.system.commands import run_command
from conform.system.paths import joinpath, realpath, relpath

_SECONDS = 30

_answers: dict[object, ForeignOrigin | None] = {}
"""This worker's answers for variables that lead to nothing in a package."""


def foreign_origin(
    subject: Subject, step: Step, scratch: Scratch, cwd: str, env: Mapping[str, str]
) -> ForeignOrigin | None:
    """Where the subject would come from in this step, if that is not its source."""
    if not subject.spec.origin:
        return None
    stems = {name.partition(".")[0] for name in os.listdir(cwd)}
    values = [env[name] for name in (*subject.spec.env, *step.env) if name in env]
    parts = (joinpath(cwd, part) for value in values for part in value.split(os.pathsep) if part)
    leads_in = any(is_inside(part, scratch.folder) and os.path.exists(part) for part in parts)
    if leads_in or stems & subject.origin_names:
        return _ask(subject, scratch, cwd, env)
    if not (step.env or step.unset):
        return None
    key = (subject.source, subject.program, tuple(step.env.items()), step.unset)
    if key not in _answers:
        _answers[key] = _ask(subject, scratch, scratch.home, env)
    return _answers[key]


def _ask(
    subject: Subject, scratch: Scratch, cwd: str, env: Mapping[str, str]
) -> ForeignOrigin | None:
    """If the command fails, then no other copy was found, and the step will show what is wrong."""
    quiet = {**env, "PYTHONDONTWRITEBYTECODE": "1"}
    ran = run_command(subject.origin_command(), cwd, quiet, _SECONDS)
    if ran.status:
        return None
    for path in map(str.strip, os.fsdecode(ran.stdout).replace("\0", "").splitlines()):
        if path and not subject.is_own(path):
            real = realpath(joinpath(cwd, path))
            in_package = is_inside(real, scratch.folder)
            shown = relpath(real, scratch.real_work) if in_package else path
            return ForeignOrigin(shown, in_package)
    return None
