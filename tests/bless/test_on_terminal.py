"""The review on a real terminal."""

import pytest

from processes import exit_of, on_terminal
from support import tree


@pytest.fixture
def reworded(project):
    for name in ("a", "b", "c"):
        project.entry(name, f"echo '{name}: unknown name'", f"{name}: undefined name\n")
    project.entry("first", "echo hello")
    return project


def review(project, *turns):
    terminal = on_terminal(project, "run", "--bless")
    for question, answer in turns:
        terminal.expect_exact(question)
        terminal.sendline(answer)
    return terminal


def test_one_question_for_a_shared_change_then_labels_then_a_reason(reworded):
    terminal = review(
        reworded,
        ("+a: ", "d"),
        ("+c: ", "y"),
        ("Allow `pinned`?", "y"),
        ("Accept? (new) ", "y"),
        ("Reason", "TODO"),
        ("says nothing to a later reader", "clearer wording"),
    )
    assert exit_of(terminal) == 0
    assert b'reason = "clearer wording"' in reworded.read("corpus/b/golden/blessed.toml")
    assert reworded.run().exit == 0


def test_a_pinned_golden_needs_its_own_yes(reworded):
    turns = [("Accept?", "y"), ("Allow `pinned`?", ""), ("Accept? (new)", "y")]
    assert exit_of(review(reworded, *turns, ("Reason", "a first answer"))) == 1
    assert reworded.run().statuses == {
        "a": "failed",
        "b": "failed",
        "c": "failed",
        "first": "passed",
    }


@pytest.mark.parametrize(("key", "status"), [("q\n", 1), ("\x04", 1), ("\x03", 130)])
def test_leaving_writes_nothing(reworded, key, status):
    before = tree(reworded.root)
    terminal = review(reworded, ("Accept?", "y"), ("Allow `pinned`?", "y"))
    terminal.expect_exact("Accept?")
    terminal.send(key)
    assert exit_of(terminal) == status
    assert tree(reworded.root) == before


def test_a_golden_that_changes_during_the_review_is_not_overwritten(reworded):
    terminal = review(reworded, ("Accept?", "y"), ("Allow `pinned`?", "y"), ("Accept?", "n"))
    reworded.entry("c", stdout="edited meanwhile\n")
    before = tree(reworded.root)
    terminal.sendline("clearer wording")
    assert exit_of(terminal) == 1
    assert "stale-review" in terminal.before
    assert tree(reworded.root) == before
