"""`conform mutants --output`, on every form and on checks that are loose in known ways."""

import random

import pytest

from conform.common import damage
from forms import lint
from prove import every_form
from support import SH, Project

THREE_LINES = "echo one; echo two; echo three"
ALL = {"drop", "add", "append", "change", "swap", "status"}


def missed_by(ran, entry):
    kinds = ran.report["details"]["damage"]
    return {kind for kind, counts in kinds.items() if entry in counts["missed"]}


def tries(ran):
    return {kind: counts["tried"] for kind, counts in ran.report["details"]["damage"].items()}


@pytest.fixture(scope="module")
def damaged_forms(tmp_path_factory):
    """Each entry prints one line, so every damage but a swap is tried on each."""
    project = Project(tmp_path_factory.mktemp("forms"))
    lint.set_up(project)
    every_form.write(project, without="bad #~ error[E1]\n")
    ran = project.conform("mutants", "--output")
    assert (ran.exit, tries(ran)) == (0, dict.fromkeys(ALL, len(lint.FORMS)) | {"swap": 0})
    return ran


@pytest.mark.parametrize("form", lint.FORMS)
def test_an_exact_answer_notices_each_damage_in_every_form(damaged_forms, form):
    entry = every_form.entry_of(form)
    assert (damaged_forms.statuses[entry], missed_by(damaged_forms, entry)) == ("passed", set())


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
    assert (ran.exit, tries(ran)) == (0, dict.fromkeys(ALL, len(CHECKS) + 2))
    return ran


@pytest.mark.parametrize("name", CHECKS)
def test_a_loose_check_misses_just_what_it_forgives(damaged, name):
    *_, unnoticed = CHECKS[name]
    assert missed_by(damaged, f"{name}/a") == unnoticed
    for kind in unnoticed:
        assert f"{kind}: missed by 1 of 1 entry, such as {name}/a" in damaged.stdout


def test_saved_output_is_damaged_for_the_steps_that_read_it(damaged):
    assert missed_by(damaged, "saved/a") == {"swap"}


def test_a_checked_file_is_damaged_if_nothing_is_printed(damaged):
    assert missed_by(damaged, "file/a") == set()


HIDING = '[[step]]\nname = "main"\nshell = "$CONFORM_SUBJECT main.sh >/dev/null && echo done"'


@pytest.fixture(scope="module")
def sighted(tmp_path_factory):
    """The project, and a run in which no entry is blind."""
    project = Project(tmp_path_factory.mktemp("sighted"))
    step = '[[step]]\nname = "main"\nargs = "main.sh"\ndialogue = [{ expect = "ready" }]'
    project.entry("dialogue", "echo ready", toml=step)
    project.entry("plain", f"echo >>{project.root}/starts; echo hi", "hi\n")
    project.entry("silent", "true", "done\n", toml=HIDING)
    project.entry("failing", "echo ho", "hi\n")
    return project, project.conform("mutants", "--output")


def test_a_dialogue_notices_damage_to_what_it_awaits(sighted):
    _, ran = sighted
    assert missed_by(ran, "dialogue") == {"add", "append"}


def test_a_plain_step_runs_only_once(sighted):
    project, ran = sighted
    assert (ran.statuses["plain"], project.read("starts")) == ("passed", b"\n")


def test_an_entry_that_has_no_output_or_that_fails_anyway_is_no_survivor(sighted):
    project, ran = sighted
    assert (ran.exit, ran.statuses["silent"]) == (0, "passed")
    assert "failing" not in ran.statuses and "not tried: failing" in ran.stdout
    assert project.conform("mutants", "--output", "failing").exit == 3


def test_an_entry_that_holds_its_output_to_nothing_fails(project):
    project.entry("blind", THREE_LINES, "done\n", toml=HIDING)
    project.entry("exact", THREE_LINES, LINES)
    ran = project.conform("mutants", "--output")
    assert (ran.exit, ran.statuses) == (1, {"blind": "failed", "exact": "passed"})
    assert ran.codes() == ["mutant-survived"]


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
