"""Blessing trees, statuses, emptied streams and the looser comparisons."""

import os
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from blessing import accept, bless, recorded
from conform.judge.compare import agree, updated
from corpus.cases import REFUSAL, step
from support import MAIN_STEP, SH, Project, tree


def goldens(folder):
    return {name: data for name, data in tree(folder / "golden").items() if name != "blessed.toml"}


def test_a_generators_whole_folder_is_one_bless(blessed, project):
    folder = shutil.copytree(blessed[0].root / "corpus/generator", project.root / "corpus/a")
    assert os.access(folder / "golden/main.files/out/run", os.X_OK)
    project.entry("a", "mkdir out; echo 2 >out/a; echo 3 >out/c; echo x >out/run")
    assert bless(project, allow=()).exit == project.run().exit == 0
    assert goldens(folder) == {
        "main.files/out/a": b"2\n",
        "main.files/out/c": b"3\n",
        "main.files/out/run": b"x\n",
    }
    assert not os.access(folder / "golden/main.files/out/run", os.X_OK)


# The tree's goldens before, and what the script does now.
STAGES = {
    "comes": ({}, "echo 1 >out/f"),
    "to-a-folder": ({"main.files/out/f": "1\n"}, "mkdir out/f; echo 1 >out/f/g"),
    "to-a-file": ({"main.files/out/f/g": "1\n"}, "echo 2 >out/f"),
    "goes": ({"main.files/out/f": "2\n"}, ":"),
}


@pytest.mark.parametrize("name", STAGES)
def test_a_file_may_become_a_folder_and_then_go(blessed, name):
    assert blessed[1].statuses[name] == "passed"


def test_emptying_a_tree_needs_its_label(project):
    files = recorded({"main.stdout": "hi\n", "main.files/out/a": "1\n"})
    project.entry("a", "echo hi", toml=step("tree = 'out'"), files=files)
    assert bless(project, allow=()).codes() == ["needs-allow", "needs-review"]


def test_a_status_file_moves_only_between_0_and_a_refusal(project):
    project.config(SH + MAIN_STEP + REFUSAL)
    for name, status in (("refused", 1), ("other", 2)):
        project.entry(name, f"echo hi; exit {status}", "hi\n", files={"golden/main.exit": "0\n"})
    project.entry("pinned", "echo hi; exit 1", "hi\n", toml="exit = 0")
    review = project.run("--bless")
    assert "needs-allow" in accept(project, review, allow=()).codes()
    ran = accept(project, review, allow=("--allow", "exit"))
    assert ran.statuses == {"refused": "passed", "other": "failed", "pinned": "failed"}
    assert project.read("corpus/refused/golden/main.exit") == b"1\n"


def test_a_signal_is_never_recorded(project):
    project.config(SH + MAIN_STEP + REFUSAL + "exit = 'nonzero'")
    project.entry("dies", "kill -ABRT $$", "hi\n", files={"golden/main.exit": "0"})
    project.entry("as-status", "exit 134", "hi\n", files={"golden/main.exit": "0"})
    project.entry("lives", "echo new", "hi\n", toml=step("signal = 'ABRT'"))
    assert project.run("--bless").report["details"]["digest"] is None


# The new script, the step's keys, and the goldens that are left.
EMPTIED = {
    "stderr": ("echo hi", "", {"main.stdout": b"hi\n"}),
    "both": (":", "", {"main.stdout": b""}),
    "asserted": (
        "echo hi",
        "expect = [{ stream = 'stderr', lacks = 'x' }]",
        {"main.stdout": b"hi\n", "main.stderr": b""},
    ),
}


@pytest.fixture(scope="module")
def blessed(tmp_path_factory):
    """The project after its bless, and the run that follows."""
    project = Project(tmp_path_factory.mktemp("blessed"))
    generator = "mkdir -p out/d; echo 1 >out/a; : >out/d/.b; echo x >out/run; chmod +x out/run"
    project.entry("generator", generator, toml=step("tree = 'out'"))
    for name, (old, script) in STAGES.items():
        files = old and recorded(old)
        project.entry(name, f"mkdir out; {script}", toml=step("tree = 'out'"), files=files)
    files = recorded({"main.stdout": "hi\n", "main.stderr": "warning\n"})
    for name, (script, keys, _) in EMPTIED.items():
        project.entry(name, script, toml=step(keys), files=files)
    assert bless(project).exit == 0
    ran = project.run()
    assert ran.exit == 0
    return project, ran


@pytest.mark.parametrize("name", EMPTIED)
def test_a_recorded_stream_that_is_empty_again_loses_its_golden(blessed, name):
    assert goldens(blessed[0].root / "corpus" / name) == EMPTIED[name][2]


WORDS = ["1", "1.04", "-2", "3e1", ".5", " ", "\n", "x", ".", "-", "e"]
TEXTS = st.lists(st.sampled_from(WORDS), max_size=10).map(lambda words: "".join(words).encode())
LINES = st.lists(st.sampled_from([b"1\n", b"1.04\n", b'{"a": [2]}\n', b'"x"\n'])).map(b"".join)


@given(st.tuples(st.just("numeric"), TEXTS, TEXTS) | st.tuples(st.just("jsonl"), LINES, LINES))
def test_an_updated_golden_agrees_and_one_that_agreed_is_untouched(case):
    mode, golden, actual = case
    new = updated(golden, actual, mode, 0.05)
    assert agree(new, actual, mode, 0.05)
    assert new == golden or not agree(golden, actual, mode, 0.05)
