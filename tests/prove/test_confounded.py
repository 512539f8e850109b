"""A difference that comes from something other than the fix, or the item, proves nothing."""

import pytest

from prove import calc
from support import Project

SCRIPTS = {
    "a folder": "shell = 'cp -r {source}/data . && $CONFORM_SUBJECT double $(cat data/number)'",
    "a binary file": "shell = '$CONFORM_SUBJECT double $(head -c1 {source}/data/binary)'",
    "a script that a script names": "run = 'sh outer.sh'\nenv.DATA = '{source}/data'",
    "a script's neighbour": "run = 'sh {source}/data/run.sh'",
}


ENTRIES = {name: f"e{number}" for number, name in enumerate(SCRIPTS)}


def write_entries(project, group, number):
    """Each has its own folder of data, so that none is doubted for the sake of another."""
    for name, entry in ENTRIES.items():
        data = f"data-{group}-{entry}"
        files = {
            "outer.sh": ". ./inner.sh\n",
            "inner.sh": "$CONFORM_SUBJECT double $(cat $DATA/number)\n",
        }
        toml = f"[[step]]\nname = 'main'\n{SCRIPTS[name].replace('data', data)}"
        project.entry(f"{group}/{entry}", stdout=f"{number * 2}\n", toml=toml, files=files)
        project.write(f"{data}/number", f"{number}\n")
        project.write(f"{data}/binary", f"{number}\0")
        project.write(f"{data}/run.sh", '$CONFORM_SUBJECT double $(cat "${0%/*}/number")\n')


@pytest.fixture(scope="module")
def around_a_change_of_data(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("data"))
    for group in ("same", "changed"):
        write_entries(project, group, 4)
    calc.history(project, config=calc.VERSION)
    write_entries(project, "changed", 5)
    project.git("commit", "-qa", "--amend", "--no-edit")
    return project.conform("witness", "same", "changed")


@pytest.mark.parametrize("name", SCRIPTS)
def test_changed_data_gives_no_witness_but_unchanged_data_allows_one(around_a_change_of_data, name):
    ran, entry = around_a_change_of_data, ENTRIES[name]
    assert ran.statuses[f"same/{entry}"] == "passed"
    assert ran.codes() == ran.codes(f"changed/{entry}") == ["no-evidence"]


def test_a_control_of_another_configuration_does_not_vouch(project):
    configs = "[[config]]\nname = 'old'\n[[config]]\nname = 'new'\nenv.NEW = '1'\n"
    calc.history(project, calc.TOOL.replace("case", '[ -z "$NEW" ] || exit 2\ncase'), configs)
    for name in "abc":
        calc.control(project, name)
    assert project.conform("witness", "double").codes() == ["no-evidence"]


def test_a_control_of_another_subject_does_not_vouch(project):
    project.write("second", "#!/bin/sh\nexit 1\n")
    calc.history(project, calc.TOOL, "[subjects.second]\ncommand = '{source}/second'\n")
    project.write("second", calc.TOOL)
    calc.guard(project, "tried", "subject = 'second'\n")
    calc.entry(project, "other", "negate 4", -4, "subject = 'second'\n")
    assert project.conform("witness", "tried").codes() == ["no-evidence"]


def test_a_probe_must_fail_without_its_flag(project):
    inventory = "[[inventory]]\nname = 'flags'\nrun = 'echo --loud --dead'\npattern = '--\\w+'\n"
    project.config(project.read("conform.toml").decode() + inventory)
    script = 'case "$*" in *--loud*) echo HI;; *) echo hi;; esac'
    for name in ("loud", "dead"):
        variant = f"""
            [[variant]]
            name = "v"
            extra_args = "--loud --dead"
            outcome = "different"
            covers = "flags:--{name}"
        """
        project.entry(name, script, "hi\n", toml=variant, files={"golden/@v/main.stdout": "HI\n"})
    ran = project.conform("inventory")
    assert [each["code"] for each in ran.findings()] == ["bad-probe", "uncovered-item"]
    assert all("`flags:--dead`" in each["message"] for each in ran.findings())


@pytest.mark.parametrize("named", ["command = 'python3 {source}/out'", "origin"])
def test_an_ignored_folder_that_is_started_needs_a_build(project, named):
    origin = "command = 'python3 -m t'\nenv.PYTHONPATH = '{source}/out'\norigin = 'echo {source}/out/t.py'"
    project.config(f"format = 2\n[subject]\n{origin if named == 'origin' else named}")
    for name in ("out/__main__.py", "out/t.py"):
        project.write(name, "print(8)")
    project.write(".gitignore", "out\n")
    calc.guard(project)
    calc.commit(project)
    assert project.run().codes() == ["not-built"]


def test_a_program_that_a_submodule_ignores_needs_a_build(project):
    project.write("inner/.gitignore", "tool\n")
    project.write("inner/tool", calc.TOOL)
    for words in (("init", "-q"), ("add", "."), ("commit", "-qm", "Start")):
        project.git(*words, cwd=project.root / "inner")
    calc.configure(project, command='"{source}/inner/tool"')
    calc.guard(project)
    calc.commit(project)
    assert project.run().codes() == ["not-built"]


NO_VERSION = """#!/bin/sh
[ -f "$1" ] || { echo "tool: cannot open $1" >&2; exit 1; }
sed s/a/A/ "$1"
"""


def with_one_entry(project, tool):
    project.write("tool", tool)
    calc.configure(project, "[[step]]\nname = 'main'\nargs = '{file}'")
    project.entry("a", "a\n", "A\n")


def test_with_no_version_a_base_that_acts_alike_on_an_empty_input_will_do(project):
    naming_itself = NO_VERSION.replace("tool:", "$0:")
    project.write("tool", naming_itself.replace("s/a/A/", "s/a/B/"))
    calc.commit(project)
    with_one_entry(project, naming_itself)
    assert project.conform("witness", "a").codes() == []


@pytest.mark.parametrize(
    "old",
    [
        NO_VERSION.replace("sed s/a/A/", "false"),
        NO_VERSION.replace("sed s/a/A/", "echo"),
        NO_VERSION.replace("-f", "-d"),
        "#!/bin/sh\n",
    ],
)
def test_with_no_version_a_base_must_act_alike_on_an_empty_input(project, old):
    with_one_entry(project, NO_VERSION)
    base = project.write("../old/tool", old)
    assert project.conform("witness", "a", "--base-command", base).codes() == ["no-evidence"]


def test_a_commit_that_only_moves_a_line_of_the_subject_is_no_fix(project):
    failing = calc.TOOL.replace("echo $(($2 * 2))", "echo tool.c:5: unhandled; exit 1")
    project.write("tool", failing)
    calc.configure(project, calc.VERSION)
    calc.commit(project)
    project.write("tool", failing.replace(":5:", ":6:"))
    moved = project.commit("Fix something else")
    project.write("tool", calc.TOOL)
    calc.guard(project)
    assert project.conform("witness", "double", "--fix", moved).codes() == ["not-a-witness"]
