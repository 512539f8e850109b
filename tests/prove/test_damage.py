"""`conform mutants --output`, on every form and on checks that are loose in known ways."""

import random

import pytest

from conform.common import damage
from forms import lint
from support import SH, Project

THREE_LINES = "echo one; echo two; echo three"
ALL = {"drop", "add", "append", "change", "swap", "status"}


def missed(ran):
    return {kind for kind, counts in ran.report["details"]["damage"].items() if counts["missed"]}


def tried(ran):
    return {kind for kind, counts in ran.report["details"]["damage"].items() if counts["tried"]}


@pytest.mark.parametrize("form", lint.FORMS)
def test_an_exact_answer_notices_each_damage_in_every_form(project, form):
    lint.set_up(project)
    for name, text in lint.FORMS[form][2].items():
        project.write(name, text.replace("bad #~ error[E1]\n", ""))
    ran = project.conform("mutants", "--output")
    assert (ran.exit, missed(ran), tried(ran)) == (0, set(), ALL - {"swap"})


LINES, SORTED = "one\ntwo\nthree\n", "one\nthree\ntwo\n"
CHECKS = {
    "exact": ('args = "main.sh"', LINES, set()),
    "unordered": ('args = "main.sh"\nstdout = "unordered"', LINES, {"swap"}),
    "two-statuses": ('args = "main.sh"\nexit = [0, 1]', LINES, {"status"}),
    "sorted": ('shell = "$CONFORM_SUBJECT main.sh | sort"', SORTED, {"swap"}),
    "counted": (
        'shell = "$CONFORM_SUBJECT main.sh | grep -c . || true"',
        "3\n",
        {"append", "change", "swap", "status"},
    ),
    "after-a-hidden-start": (
        'shell = "$CONFORM_SUBJECT main.sh >/dev/null; $CONFORM_SUBJECT main.sh"',
        LINES,
        set(),
    ),
    "before-a-silent-start": (
        'shell = "$CONFORM_SUBJECT main.sh; $CONFORM_SUBJECT -c true"',
        LINES,
        {"status"},
    ),
}
"""A step's keys, its golden, and the damages that it forgives."""


@pytest.fixture(scope="module")
def damaged(tmp_path_factory):
    """Each entry has a group of its own, and every damage is tried on each."""
    project = Project(tmp_path_factory.mktemp("damaged"))
    for name, (keys, golden, _) in CHECKS.items():
        project.entry(f"{name}/a", THREE_LINES, golden, toml=f'[[step]]\nname = "main"\n{keys}')
    steps = 'step = [{ name = "make", args = "main.sh", save = "out" }, { name = "main", run = "sort out" }]'
    project.entry("saved/a", THREE_LINES, SORTED, toml=steps)
    project.entry("file/a", f"({THREE_LINES}) >out", files={"golden/main.files/out": LINES})
    ran = project.conform("mutants", "--output")
    counts = {kind: each["tried"] for kind, each in ran.report["details"]["damage"].items()}
    assert (ran.exit, counts) == (0, dict.fromkeys(ALL, len(CHECKS) + 2))
    return ran


def missed_in(ran, group):
    kinds = ran.report["details"]["damage"]
    return {kind for kind, counts in kinds.items() if f"{group}/a" in counts["missed"]}


@pytest.mark.parametrize("name", CHECKS)
def test_a_loose_check_misses_just_what_it_forgives(damaged, name):
    *_, unnoticed = CHECKS[name]
    assert missed_in(damaged, name) == unnoticed
    for kind in unnoticed:
        assert f"{kind}: missed by 1 of 1 entry, such as {name}/a" in damaged.stdout


def test_saved_output_is_damaged_for_the_steps_that_read_it(damaged):
    assert missed_in(damaged, "saved") == {"swap"}


def test_a_checked_file_is_damaged_if_nothing_is_printed(damaged):
    assert missed_in(damaged, "file") == set()


def test_a_dialogue_notices_damage_to_what_it_awaits(project):
    step = '[[step]]\nname = "main"\nargs = "main.sh"\ndialogue = [{ expect = "ready" }]'
    project.entry("a", "echo ready", toml=step)
    assert missed(project.conform("mutants", "--output")) == {"add", "append"}


def test_a_plain_step_runs_only_once(project):
    project.entry("a", f"echo >>{project.root}/starts; echo hi", "hi\n")
    assert project.conform("mutants", "--output").exit == 0
    assert project.read("starts") == b"\n"


def test_only_an_entry_that_holds_its_output_to_nothing_fails(project):
    step = '[[step]]\nname = "main"\nshell = "$CONFORM_SUBJECT main.sh >/dev/null && echo done"'
    project.entry("blind", THREE_LINES, "done\n", toml=step)
    project.entry("silent", "true", "done\n", toml=step)
    project.entry("failing", "echo ho", "hi\n")
    ran = project.conform("mutants", "--output")
    assert (ran.exit, ran.statuses) == (1, {"blind": "failed", "silent": "passed"})
    assert ran.codes() == ["mutant-survived"] and "not tried: failing" in ran.stdout
    assert project.conform("mutants", "--output", "silent", "failing").exit == 0
    assert project.conform("mutants", "--output", "failing").exit == 3


def test_runs_repeat(project):
    project.config(SH + '[[step]]\nname = "main"\nargs = "main.sh"\nstdout = "wildcard"')
    for number in range(12):
        project.entry(f"a{number}", THREE_LINES, "one\n[..]\nthree\n")
    first, second = (project.conform("mutants", "--output").report["details"] for _ in range(2))
    assert first == second and 0 < len(first["damage"]["change"]["missed"]) < 12


@pytest.mark.parametrize("kind", damage.OF_TEXT)
def test_each_damage_changes_what_its_name_says(kind):
    chance, gain = random.Random(kind), {"drop": -1, "add": 1}.get(kind, 0)
    for seed in range(500):
        old = b"".join(chance.choices([b"a", b"7", b"damaged", b" ", b"\n", b"\r\n", b"-"], k=9))
        if new := damage.damaged([old], kind, str(seed)):
            assert new[0] != old
            assert len(new[0].splitlines()) == len(old.splitlines()) + gain or kind == "swap"
            assert kind != "swap" or sorted(new[0].split()) == sorted(old.split())
