"""Dialogues, and what a person sees on a terminal."""

import pytest

from processes import exit_of, is_alive, on_terminal, pids_in
from support import MAIN_STEP, Project

GREET = 'test -t 0 && test -t 1 && printf "name? " && read name && echo "hello $name" >&2'
ASK = '{ expect = "name. " }, { send = "ada" }'
CASES = {
    "greets": (GREET, f'{ASK}, {{ expect = "hello ada$" }}', None),
    "wrong-answer": (GREET, f'{ASK}, {{ expect = "goodbye" }}', "expect-failed"),
    "echo-is-no-answer": ("read x", '{ send = "secret" }, { expect = "secret" }', "expect-failed"),
    "one-match-a-prompt": (
        "echo ready",
        '{ expect = "ready" }, { expect = "ready" }',
        "expect-failed",
    ),
    "hangs": ("echo Password:; sleep 600", '{ expect = "Login:" }', "timed-out"),
    "never-ends": ("echo bye; sleep 600", '{ expect = "bye" }', "timed-out"),
    "ends-at-end-of-input": ("echo go; cat", '{ expect = "go" }, { send = "a" }', None),
    "interrupted": (
        "trap 'echo caught; exit 0' INT; echo go; while :; do sleep .05; done",
        '{ expect = "go", control = "c" }, { expect = "caught" }',
        None,
    ),
    "wrong-exit": ("echo bye; exit 3", '{ expect = "bye" }', "wrong-exit"),
    "crashes": ("echo bye; kill -SEGV $$", '{ expect = "bye" }', "crashed"),
    "floods": ("yes", '{ expect = "no" }', "too-much-output"),
    "leaks": (
        "trap '' HUP; sleep 600 & echo $! > PIDS; echo bye",
        '{ expect = "bye" }',
        "leaked-process",
    ),
    "longest-line": (
        "echo go; head -1 | wc -c",
        f'{{ expect = "go", send = "{"x" * 4095}" }}, {{ expect = "4096" }}',
        None,
    ),
    "line-too-long": ("cat", f'{{ send = "{"x" * 4096}" }}, {{ expect = "x" }}', "bad-entry"),
    "coloured": (r"printf '\033[1mbold\033[0m> '", '{ expect = "^bold> " }', None),
    "only-sends": ("read x", '{ send = "a" }', "no-golden"),
}


@pytest.fixture(scope="module")
def ran(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("dialogues"))
    pids = project.root / "pids"
    for name, (script, turns, code) in CASES.items():
        limits = f"max_output = 300000\ntimeout = {1 if code == 'timed-out' else 30}\n"
        project.entry(
            name, script.replace("PIDS", str(pids)), toml=f"{MAIN_STEP}{limits}dialogue = [{turns}]"
        )
    for name, transcript in (
        ("transcript", "name? hello ada\n"),
        ("other-transcript", "name? hi\n"),
    ):
        project.entry(name, GREET, transcript, toml=f"{MAIN_STEP}dialogue = [{ASK}]")
    outcome = project.run()
    assert not any(map(is_alive, pids_in(pids)))
    return outcome


@pytest.mark.parametrize("name", CASES)
def test_dialogue(ran, name):
    assert ran.codes(name) == [code for code in CASES[name][2:] if code]


def test_the_transcript_is_stdout(ran):
    assert ran.codes("transcript") == []
    assert ran.codes("other-transcript") == ["golden-mismatch"]


def test_a_failure_shows_what_was_awaited_and_the_screen(ran):
    (hung,), (wrong,) = ran.findings("hangs"), ran.findings("wrong-answer")
    assert "`Login:`" in hung["message"]
    assert "Password:" in hung["detail"]
    assert "`goodbye` after sending `ada`" in wrong["message"]
    assert "hello ada" in wrong["detail"]


def test_a_terminal_gets_progress_and_colour_and_a_log_gets_neither(project):
    project.entry("good", "echo hi", "hi\n")
    project.entry("bad", r"printf '[bold]x\033[2J\n'", "hi\n")
    terminal = on_terminal(project, "run")
    assert exit_of(terminal) == 1
    assert "2/2" in terminal.before
    assert "\x1b[1;31merror[golden-mismatch]" in terminal.before
    assert "+[bold]x\\x1b[2J" in terminal.before
    log = project.run().stdout
    assert "\x1b" not in log
    assert "passed   good\n" in log


def test_a_program_with_a_space_in_its_name(project):
    toml = '[[step]]\nname = "main"\nrun = ["./my tool"]\ndialogue = [{ expect = "hi" }]'
    toml += '\n[[step]]\nname = "subject"\nargs = "-c true"'
    project.entry("spaced", toml=toml, files={"my tool": "#!/bin/sh\necho hi\n"})
    assert project.run().exit == 0
