"""Each page runs as it is written.

A block with `file=PATH` is added to that file. An `sh` block is run, on a terminal if it has `answers`,
and the `text` block after it must be in its output. One with `plant` meets the bug again, and
one with `ci` is run by .ci/run.
"""

import re

import pexpect
import pytest

import forks
from manual import calc
from manual.pages import MANUAL, blocks, name_of
from support import TOP, environment

SCENES = {
    "README.md": calc.with_a_fix,
    "docs/adding.md": calc.with_a_fix,
    "docs/ci.md": calc.with_a_pull_request,
    "docs/bless.md": calc.with_a_reworded_message,
    "docs/entries.md": calc.with_a_corpus,
    "docs/adopt.md": calc.with_a_suite,
    "docs/sweep.md": calc.with_a_regression,
    "docs/debugging.md": calc.with_a_regression,
    "docs/classes.md": calc.with_an_entry_of_a_class,
    "docs/large.md": calc.with_several_entries,
    "docs/systems.md": calc.with_a_corpus,
}
AUTHOR = {
    f"GIT_{who}_{what}": "test" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")
}
WITHOUT_OUR_PLUGINS = "-pno:hypothesispytest -pno:syrupy"


def assert_shows(expected, output):
    """Each line of the page is in the output, in order. `[..]` stands for any text."""
    lines = iter(output.splitlines())
    for wanted in filter(None, expected.splitlines()):
        pattern = re.escape(wanted).replace(re.escape("[..]"), ".*")
        assert any(re.fullmatch(pattern, line) for line in lines), f"{wanted}\nnot in\n{output}"


def run_script(project, block):
    env = environment(**project.env, **AUTHOR, TERM="dumb", PYTEST_ADDOPTS=WITHOUT_OUR_PLUGINS)
    if "answers" not in block.notes:
        return forks.shell(block.text, cwd=project.root, env=env)
    terminal = pexpect.spawn("sh", ["-ec", block.text], cwd=project.root, env=env, timeout=300)
    shown = b""
    for answer in block.notes["answers"].split(";"):
        terminal.expect([r"\[q\]uit: ", r"right\?\): "])
        shown += terminal.before
        terminal.sendline(answer)
    shown += terminal.read()
    return terminal.wait(), shown.decode()


@pytest.mark.parametrize("name", SCENES)
def test_a_page_runs_as_written(project, name):
    SCENES[name](project)
    ahead = blocks(TOP / name)
    while ahead:
        block = ahead.pop(0)
        if "file" in block.notes:
            path = project.root / block.notes["file"]
            old = path.read_text() + "\n" if path.exists() else ""
            project.write(block.notes["file"], (old + block.text).encode())
        elif "ci" in block.notes:
            commands = (line.partition("#")[0].strip() for line in block.text.splitlines())
            assert all(f"\n{command} " in (TOP / ".ci/run").read_text() for command in commands)
        else:
            assert block.language == "sh", f"nothing tries this block:\n{block.text}"
            if "plant" in block.notes:
                project.write("calc/main.py", calc.PRINTS_ZERO)
            shown = ahead.pop(0).text if ahead and ahead[0].language == "text" else ""
            status, output = run_script(project, block)
            assert_shows(shown, output)
            assert status == bool(re.search(r"^(error\[|FAILED)", shown, re.MULTILINE)), output


def test_every_page_with_a_block_is_run():
    assert {name_of(page) for page in MANUAL if blocks(page)} == SCENES.keys()
