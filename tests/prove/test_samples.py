"""A proof rests on results that repeat, and on a base that is checked out as the user's is."""

import pytest

from prove import calc


def test_a_base_that_fails_only_once_is_no_evidence(project):
    once = project.root.parent / "once"
    flaky = calc.TOOL.replace("double)", f"double) mkdir {once} 2>/dev/null && echo 0;")
    calc.history(project, flaky, calc.VERSION)
    assert project.conform("witness", "double", "--base", "base").codes() == ["no-evidence"]


def crlf(project):
    project.git("config", "core.autocrlf", "true")
    return "word\r\n"


def smudge(project):
    project.git("config", "filter.shout.smudge", "tr a-z A-Z")
    project.git("config", "filter.shout.clean", "tr A-Z a-z")
    project.write(".gitattributes", "data filter=shout\n")
    return "WORD\n"


def lfs(project):
    project.git("lfs", "install", "--local")
    project.git("lfs", "track", "data")
    return "word\n"


@pytest.mark.parametrize(
    "setting", [crlf, smudge, pytest.param(lfs, marks=pytest.mark.needs("git-lfs"))]
)
def test_a_checkouts_own_settings_make_no_witness(project, setting):
    calc.commit(project, "Start")
    data = setting(project).encode()
    project.write("data", data)
    calc.configure(project, command='["cat", "{source}/data"]')
    project.entry("a", stdout=data, toml="[[step]]\nname = 'main'\nargs = []")
    calc.commit(project, "Add data")
    assert project.conform("witness", "a", "--base", "HEAD").codes() == ["not-a-witness"]


def test_an_ignored_file_makes_no_witness_even_with_a_build(project):
    project.write(".gitignore", "secret\n")
    project.write("secret", "")
    tool = calc.TOOL.replace("double)", 'double) [ -e "${0%/*}/secret" ] &&')
    project.write("tool", tool)
    calc.configure(project, calc.VERSION + "build = ['true']")
    calc.guard(project)
    calc.commit(project)
    assert project.conform("witness", "double", "--base", "HEAD").codes() == ["no-evidence"]


def test_copies_of_one_entry_prove_one_fix(project):
    calc.history(project, config=calc.VERSION + "[contract]\nrequire = 'witness'")
    calc.guard(project, "copy")
    calc.entry(project, "again", "double 5", 10)
    calc.commit(project, "Fix something else")
    ran = project.conform("contract", "--base", "base")
    assert (
        ran.codes() == ["unproven-fix"] and "something else` changes the result of no" in ran.stdout
    )
