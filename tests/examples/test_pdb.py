"""The pdb example: a dialogue with a real debugger."""

import shutil

import pytest

from support import TOP, conform

ENTRY = "break-and-change"


@pytest.fixture
def example(tmp_path):
    state = shutil.ignore_patterns(".conform")
    return shutil.copytree(TOP / "docs/examples/pdb", tmp_path / "pdb", ignore=state)


def test_it_passes(example):
    ran = conform("run", cwd=example)
    assert (ran.exit, ran.statuses) == (0, {ENTRY: "passed"})


def test_a_wrong_answer_is_caught_and_shown(example):
    steps = example / "corpus" / ENTRY / "entry.toml"
    # Exiting ends the wait at once; back at its prompt, pdb would sit out the time-out.
    program = example / "corpus" / ENTRY / "main.py"
    program.write_text(program.read_text() + "import os\nos._exit(0)\n")
    steps.write_text(steps.read_text().replace("total = 20", "total = 30"))
    ran = conform("run", cwd=example)
    assert (ran.exit, ran.codes()) == (1, ["expect-failed"])
    assert "to pay: 22" in ran.findings()[0]["message"]
    assert "to pay: 32" in ran.output


def test_a_run_without_the_debugger_fails(example):
    ran = conform("run", "--subject-command", "{python}", cwd=example)
    assert (ran.exit, ran.codes()) == (1, ["expect-failed"])
    assert "to pay: 14" in ran.output
