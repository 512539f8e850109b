"""Failures grouped by cause, and changed words marked, on the console."""

import sys

from hypothesis import given
from hypothesis import strategies as st

from conform.report.words import word_changes
from support import MAIN_STEP, SH


def test_the_rarest_cause_comes_first(project):
    for n in range(6):
        project.entry(
            f"e{n}", f"echo 'f{n}.x:{n}: cannot find y{n}'", f"f{n}.x:{n}: did not find y{n}\n"
        )
    project.entry("odd", "echo 'cannot find 2'", "did not find 1\n")
    project.entry("z", "kill -SEGV $$", "x\n")
    *_, title, crash, odd, usual, _, _ = project.run().stdout.splitlines()
    assert title == "8 failures of 3 kinds, the rarest first:"
    assert crash.split() == ["1", "crashed:", "died", "on", "SIGSEGV", "(z)"]
    assert "`1` → `2`" in odd and odd.endswith("(odd)")
    assert usual.strip() == "6  golden-mismatch: `did not` → `cannot`  (e0, e1 and 4 more)"


def test_changed_words_are_marked_in_a_failure_and_in_a_review(project):
    project.entry("a", "echo 'got a str here'", "got a float here\n")
    marked = "   | -got a float here\n   :        ^^^^^\n   | +got a str here\n   :        ^^^\n"
    assert marked in project.run().stdout and marked in project.run("--bless").stdout


@given(st.text("ab .", max_size=12), st.text("ab .", max_size=12))
def test_the_marked_changes_turn_the_old_line_into_the_new(old, new):
    for was, now in reversed(word_changes(old, new)):
        old = old[: was[0]] + new[slice(*now)] + old[was[1] :]
    assert old == new


def test_a_reworded_annotation_is_one_kind_and_each_exception_another(project):
    pattern = r"(?P<path>\S+):(?P<line>\d+): (?P<level>error): (?P<message>.*)"
    project.config(
        f"{SH}{MAIN_STEP}[refusal]\npattern = '{pattern}'\n[[annotation]]\ncomment = '#'\n"
    )
    for name in "abcd":
        script = (
            f"echo 'main.sh:1: error: {name} is unknown'; exit 1  #~ error: {name} is undefined\n"
        )
        project.entry(name, script)
    for name in ("KeyError", "OSError"):
        project.entry(name, f"{sys.executable} -c 'raise {name}'  #~ error: x\n")
    out = project.run().stdout
    assert "6 failures of 3 kinds" in out and "`undefined` → `unknown`  (a, b and 2 more)" in out
