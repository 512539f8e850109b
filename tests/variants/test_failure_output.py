"""A failure says which run it was and what changed, and how to repeat just that run."""

import re
import shlex

import pytest

from support import Project

# A variant, a subject that fails on one of its runs, that run's label, and its change.
FAILURES = {
    "seed": (
        'rewrite = ["sh", "-c", "echo n$CONFORM_SEED >>a"]\nseeds = 5',
        "grep n4 a",
        "seed 4",
        "+n4",
    ),
    "value": (
        'extra_args = ["{value}"]\nvalues = ["a", "b c", "d"]',
        'echo "$1" | grep " "',
        "value `b c`",
        "main.sh 'b c'",
    ),
    "file": (
        'transform = "delete"\npaths = ["a", "b"]',
        "test -e b || echo x",
        "`b`",
        "b was deleted",
    ),
    "variable": ('env = {X = "1"}', "echo $X | grep 1", "variant v", "X=1"),
    "fixture": ('rewrite = ["sh", "-c", "echo new >../lib/f"]', "cat ../lib/f", "seed 1", "+new"),
}


@pytest.fixture(scope="module")
def failed(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("failures"))
    project.write("fixtures/lib/f", "")
    log = project.root.parent / "log"
    for name, (variant, bug, *_) in FAILURES.items():
        toml = f'fixtures = ["lib"]\n[[variant]]\nname = "v"\n{variant}\n'
        toml += '[[variant]]\nname = "passes"\nenv = {Y = "1"}'
        script = f"echo run >>'{log}'; {bug}; echo ok"
        project.entry(name, script, "ok\n", toml=toml, files={"a": "a\n", "b": "b\n"})
    return project, project.run(), log


@pytest.mark.parametrize("name", FAILURES)
def test_a_failure_names_its_run_and_shows_its_change(failed, name):
    _, ran, _ = failed
    *_, label, change = FAILURES[name]
    headline, rest = re.search(rf"(?s)(error\S+ {name}, .*?)\n(.*?)repeat:", ran.stdout).groups()
    assert "variant v" in headline
    assert label in headline
    assert change in rest.partition("how the variant changed the input")[2]


@pytest.mark.parametrize("name", FAILURES)
def test_the_printed_command_repeats_just_that_run(failed, name):
    project, ran, log = failed
    (command,) = re.findall(rf"repeat: conform (run {name} .*)", ran.stdout)
    log.write_text("")
    again = project.conform(*shlex.split(command))
    assert again.exit == 1
    assert again.findings() == ran.findings(name)
    assert log.read_text() == "run\n"
