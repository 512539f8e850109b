"""What a sweep tells its reader, beside the causes themselves."""

import pytest

from conform.common.words import around_changes
from sweeping import beside_base, causes, many, plant


def test_it_counts_the_files_with_hits_and_names_those_beside_the_example(project):
    plant(project, many(3) | {"p/a.x": "odd\n", "p/b.x": "odd one\n"}, word="strange")
    out = beside_base(project).stdout
    assert "2 hits with 1 cause in 2 of 5 files of 1 project" in out
    assert "--> p/a.x:1" in out and "also in: p/b.x\n" in out


def test_with_no_verdict_it_does_not_say_no_hit(project):
    plant(project, many(2), base="exit 9", step={"args": "{file}"})
    last = beside_base(project).stdout.splitlines()[-1]
    assert last.startswith("NO VERDICT: 2 files of 1 project, and 1 error")


def test_a_later_step_keeps_a_reduced_input_well_formed(project):
    steps = [{"args": "{file}"}, {"run": "grep -q ^end$ {file}"}]
    plant(project, {"p/a.x": "idle\nodd\nend\n"}, word="strange", step=steps)
    (cause,) = beside_base(project).report["details"]["causes"]
    beside_base(project, "--reduce", cause["id"], "--to", "small")
    assert project.read("corpus/small/a.x").split() == [b"odd", b"end"]


def test_a_shortened_example_never_joins_two_lines():
    old = "x " * 100 + "\n" + "y " * 100 + "was"
    assert [text.count("\n") for text in around_changes(old, old + "n't")] == [1, 1]


RANDOM = "od -An -N16 -tx1 /dev/urandom | tr -d ' \\n' | tr 0-9 g-p"


def test_a_line_that_only_one_side_prints_is_a_hit_whatever_name_varies_in_it(project):
    plant(project, many(1), here=f'echo "$f:1: no guard for X_$({RANDOM})"')
    ran = beside_base(project)
    assert (ran.exit, list(causes(ran))) == (1, ["adds `no guard for _`"])


def test_a_name_that_varies_on_both_sides_is_no_hit_and_its_line_is_shown(project):
    said = f'echo "$f:1: no guard for X_$({RANDOM})"'
    plant(project, many(1), here=said, base=said)
    ran = beside_base(project)
    assert ran.exit == 0 and "each time, as in `f00.x:1: no guard for X_" in ran.stdout


def crashing(function, error):
    report = f'Traceback (most recent call last):\\n  File "t.py", line 1, in {function}\\n{error}'
    return f"holds boom && printf '{report}\\n' >&2 && exit 1"


@pytest.mark.parametrize(("error", "status"), [("KeyError: 0", 0), ("TypeError: no", 1)])
def test_a_crash_of_both_sides_is_shared_by_its_message_and_else_names_the_base(
    project, error, status
):
    sides = {"here": crashing("renamed", error), "base": crashing("first", "KeyError: 0")}
    plant(project, many(1) | {"p/a.x": "boom\n"}, step={"args": "{file}"}, **sides)
    ran = beside_base(project)
    assert (ran.exit, "the base fails there too" in ran.stdout) == (status, bool(status))
