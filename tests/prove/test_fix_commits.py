"""Which commits the contract takes for fixes."""

import pytest

from prove import calc
from support import Project

FIXES = [
    "Fix doubling",
    "Fixes doubling",
    "Fixed doubling",
    "[sums] Fix doubling",
    "sums: fix doubling",
    "Issue #130: Fix doubling",
    "#130: Fix doubling",
    "ABC-12 Fix doubling",
    "c++, sums::twice: fix doubling",
    "fix(sums): doubling",
    "doubling bug fixed",
    "[[FIX]] Double rightly",
    "[bugfix] Double rightly",
    "BUG: double rightly",
    "Bug: doubling triples",
    "Double rightly\n\nCloses-Bug: #1234567",
    'Double rightly\n\nFixes: 54a4f0239f2e ("Add sums")',
    "Doubling fixed (#7)",
    "Double rightly\n\nCloses #7.",
    "Double rightly\n\nResolves https://example.com/o/r/issues/7",
]
OTHERS = [
    "Add a fixture",
    "Prefix names",
    "Use a fixed width",
    "[fixture] Add sums",
    "Bug reports go elsewhere",
    "Tidy up\n\nThe width is fixed",
    "Tidy up\n\nSee #7.",
    "Explain how to fix it",
    'Revert "a: Fix"',
]


def start(project, contract=""):
    project.write("tool", calc.TOOL)
    project.write("docs/page", "")
    project.config(f"format = 2\n[subject]\ncommand = '{{source}}/tool'\n{contract}")
    calc.control(project)
    calc.commit(project, "Start")
    project.git("tag", "base")


def fixes(ran):
    return [line.partition(" ")[2] for line in ran.report["details"]["changes"]["fixes"]]


def contract(project):
    return project.conform("contract", "--base", "base")


@pytest.fixture(scope="module")
def worded(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("worded"))
    start(project)
    for message in FIXES + OTHERS:
        calc.commit_tracked(project, message)
    return project


@pytest.mark.parametrize("encoding", ["UTF-8", "UTF-16"])
def test_the_default_knows_the_usual_ways_to_say_it(worded, encoding):
    worded.git("config", "i18n.logOutputEncoding", encoding)
    ran = contract(worded)
    assert fixes(ran) == [message.partition("\n")[0] for message in FIXES]
    assert ran.codes() == ["unproven-fix"]


def test_format_1_knows_the_further_ways_too(project):
    start(project)
    project.config(project.read("conform.toml").replace(b"format = 2", b"format = 1"))
    calc.commit_tracked(project, "Fixed doubling")
    ran = contract(project)
    assert (ran.exit, ran.codes()) == (1, ["unproven-fix"])


def test_a_pattern_and_paths_narrow_it(project):
    start(project, "[contract]\nfix = '^BUG'\npaths = 'tool'")
    for message, path in (("BUG in docs", "docs/page"), ("Fix it", "tool"), ("BUG real", "tool")):
        project.write(path, f"{calc.TOOL}# {message}\n")
        calc.commit_tracked(project, message)
    ran = contract(project)
    assert fixes(ran) == ["BUG real"] and "BUG in docs` needs no entry" in ran.stdout


def test_paths_that_match_nothing_are_refused(project):
    start(project, "[contract]\npaths = 'src'")
    assert contract(project).codes() == ["bad-config"]


@pytest.mark.parametrize(("reason", "status"), [("only a comment changed", 0), ("TODO", 1)])
def test_a_waiver_needs_a_reason_and_is_listed(project, reason, status):
    start(project)
    calc.commit_tracked(project, f"Fix a typo\n\nConform-Waiver: {reason}")
    ran = contract(project)
    assert ran.exit == status
    assert (reason in ran.stdout) == (status == 0)
