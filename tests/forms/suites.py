"""Suites for the linter: one alone, or many in one corpus and one run."""

import re

from forms import lint
from support import Project

CONFIG = lint.CONFIG.replace('version = "--version"\n', "")
"""With no `version`, each run starts the tool once less."""


def install(project, more="", tool=lint.TOOL):
    lint.set_up(project, tool=tool)
    project.config(CONFIG + more)


def one_suite(project, table, files, more=""):
    """A group `g` whose cases are these files in suite/."""
    lint.suite(project, table, files)
    project.config(CONFIG + more)


def with_suites(factory, suites):
    """Each name has a table and files. They become a group, with its cases in suite-NAME/."""
    project = Project(factory.mktemp("suites"))
    install(project)
    for group, (table, files) in suites.items():
        start = (lint.NO_STEPS if "cram" in table else lint.GROUP).replace(
            "suite", f"suite-{group}"
        )
        project.write(f"corpus/{group}/group.toml", start + table)
        for name, content in files.items():
            project.write(f"suite-{group}/{name}", content)
    return project


def statuses_in(ran, group):
    """By the rest of each id."""
    parts = ((*name.partition("/"), status) for name, status in ran.statuses.items())
    return {rest: status for first, _, rest, status in parts if first == group}


def findings_in(ran, group):
    """No finding of the run may lie outside the groups."""
    owned = [(entry["id"], each) for entry in ran.report["entries"] for each in entry["findings"]]
    for each in ran.report["findings"]:
        place = re.fullmatch("(?:corpus/|suite-)(.+)", each["path"] or "")
        assert place, each
        owned.append((place[1], each))
    return [each for owner, each in owned if owner.partition("/")[0] == group]


def codes_in(ran, group):
    """The group must have been seen, so that no codes mean a pass."""
    codes = sorted({finding["code"] for finding in findings_in(ran, group)})
    assert codes or set(statuses_in(ran, group).values()) == {"passed"}
    return codes
