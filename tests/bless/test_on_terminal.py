"""The review on a real terminal."""

import os
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from pexpect.fdpexpect import fdspawn

import forks
from processes import exit_of, on_terminal
from support import environment, tree

# It runs the real command, with the terminal that its first argument names as its own.
ON_A_TERMINAL = f"""
import os, sys
os.login_tty(os.open(sys.argv.pop(1), os.O_RDWR))
sys.stdin, sys.stdout, sys.stderr = (
    open(number, mode, buffering=1, closefd=False) for number, mode in enumerate("rww")
)
{forks.MAIN}
"""


@pytest.fixture
def reworded(project):
    for name in ("a", "b", "c"):
        project.entry(name, f"echo '{name}: unknown name'", f"{name}: undefined name\n")
    project.entry("first", "echo hello")
    return project


@pytest.fixture
def terminal(reworded):
    """A review that has begun, as a fork."""
    ours, theirs = os.openpty()
    command = [sys.executable, "-c", ON_A_TERMINAL, os.ttyname(theirs), "run", "--bless"]
    env = environment(**reworded.env, TERM="xterm")
    # Closing the terminal ends a review that a failed test has left waiting.
    with ThreadPoolExecutor() as pool, fdspawn(ours, encoding="utf-8", timeout=120) as terminal:
        running = pool.submit(forks.run, command, cwd=reworded.root, env=env)
        running.add_done_callback(lambda _: os.close(theirs))
        terminal.wait = lambda: running.result().returncode
        yield terminal


def review(terminal, *turns):
    for question, answer in turns:
        terminal.expect_exact(question)
        terminal.sendline(answer)
    return terminal


def test_one_question_for_a_shared_change_then_labels_then_a_reason(reworded):
    terminal = review(
        on_terminal(reworded, "run", "--bless"),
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


def test_a_pinned_golden_needs_its_own_yes(reworded, terminal):
    turns = [("Accept?", "y"), ("Allow `pinned`?", ""), ("Accept? (new)", "y")]
    assert exit_of(review(terminal, *turns, ("Reason", "a first answer"))) == 1
    assert reworded.run().statuses == {
        "a": "failed",
        "b": "failed",
        "c": "failed",
        "first": "passed",
    }


@pytest.mark.parametrize(("key", "status"), [("q\n", 1), ("\x04", 1), ("\x03", 130)])
def test_leaving_writes_nothing(reworded, terminal, key, status):
    before = tree(reworded.root)
    review(terminal, ("Accept?", "y"), ("Allow `pinned`?", "y"))
    terminal.expect_exact("Accept?")
    terminal.send(key)
    assert exit_of(terminal) == status
    assert tree(reworded.root) == before


def test_a_golden_that_changes_during_the_review_is_not_overwritten(reworded, terminal):
    review(terminal, ("Accept?", "y"), ("Allow `pinned`?", "y"), ("Accept?", "n"))
    reworded.entry("c", stdout="edited meanwhile\n")
    before = tree(reworded.root)
    terminal.sendline("clearer wording")
    assert exit_of(terminal) == 1
    assert "stale-review" in terminal.before
    assert tree(reworded.root) == before
