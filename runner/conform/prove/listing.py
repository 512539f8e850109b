"""Asking the subject for its own lists, and running the checks of exemptions."""

import re
from collections.abc import Sequence

from conform.common import environment
from conform.common.content import Content
from conform.common.text import plain, visible
from conform.corpus.project import Project
from conform.judge.crash_reports import crash_reports
from conform.model.findings import Output, fault
from conform.model.layout import CONFIG
from conform.model.observation import Observation
from conform.model.schema.files import Inventory
from conform.model.subject import Subject
from conform.system.commands import Completed, run_command
from conform.system.environment import private_folders
from conform.system.paths import joinpath, temporary_directory
from conform.system.programs import as_executable

_SECONDS = 120


def ask(
    project: Project, subject: Subject, run: Sequence[str] | None, args: Sequence[str] = ()
) -> Completed:
    """Run the subject with `args` in an empty folder or, given `run`, that beside conform.toml."""
    with temporary_directory() as folder:
        env = private_folders(folder, folder)
        env |= environment.fixed_environment(project.config.sandbox.pass_env) | subject.env(folder)
        if run is None:
            return run_command([*subject.argv(folder), *args], folder, env, _SECONDS)
        program = as_executable(subject.argv(folder), joinpath(folder, "subject"))
        values = {**subject.placeholders, "work": folder}
        name, *rest = (environment.expand(word, values) for word in run)
        words = [program if name == "$CONFORM_SUBJECT" else name, *rest]
        return run_command(words, project.root, env | {"CONFORM_SUBJECT": program}, _SECONDS)


def items_of(inventory: Inventory, project: Project, subject: Subject) -> list[str]:
    ran = ask(project, subject, inventory.run, inventory.args or ())
    about, streams = f"inventory `{inventory.name}`", (plain(ran.stdout), plain(ran.stderr))
    if ran.status not in inventory.exit:
        message = f"{about}: its command exited with {ran.status}"
        raise fault("bad-inventory", message, CONFIG, detail=(Output(ran.output),))
    seen = Observation("exited", ran.status, Content(ran.stdout), Content(ran.stderr))
    has_report = any(any(crash_reports(each, seen)) for each in (seen.stdout, seen.stderr))
    if has_report or any(each.search(text) for each in subject.spec.crash for text in streams):
        message = f"{about}: its command crashed, so the list may be cut short"
        raise fault("bad-inventory", message, CONFIG, detail=(Output(ran.output),))
    items = [
        visible(_item(match)) for text in streams for match in inventory.pattern.finditer(text)
    ]
    if not any(items):
        message = f"{about} is empty: nothing matches `{inventory.pattern.pattern}`"
        raise fault("bad-inventory", message, CONFIG, detail=(Output(ran.output),))
    return list(dict.fromkeys(filter(None, items)))


def _item(match: re.Match[str]) -> str:
    """The first group that took part, so that a pattern may have alternatives."""
    return next(filter(None, match.groups()), "") if match.groups() else match[0]
