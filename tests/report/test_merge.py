"""`merge` is green only if every entry ran exactly once on the same source."""

import copy
import json
import shutil

import pytest

from support import MAIN_STEP, Project

CONFIG = 'format = 2\n[subject]\ncommand = ["sh", "{source}/tool.sh"]\n'
NAMES = [f"e{n}" for n in range(8)]


def checkout(folder, subject=""):
    project = Project(folder)
    project.config(CONFIG + subject + MAIN_STEP)
    project.write("tool.sh", 'sh "$@"\n')
    project.write("library.txt", "one\n")
    for name in NAMES:
        project.entry(name, "echo a", "a\n")
    return project


def shard(project, k, *options):
    return project.run("--shard", f"{k}/2", *options).report


def merged(project, *reports):
    for number, report in enumerate(reports):
        project.write(f"../{number}.json", json.dumps(report))
    return project.conform("merge", *(f"../{n}.json" for n in range(len(reports))))


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    project = checkout(tmp_path_factory.mktemp("original"))
    project.commit()
    project.shards = shard(project, 1), shard(project, 2)
    return project


@pytest.fixture
def clone(original, project):
    """The same commit, as another machine would have it."""
    shutil.copytree(original.root, project.root, dirs_exist_ok=True)
    return project


def test_shards_from_two_folders_join_whatever_logs_lie_there(original, clone):
    clone.write("build.log", "untracked")
    ran = merged(clone, shard(clone, 2), original.shards[0])
    assert (ran.exit, ran.statuses) == (0, dict.fromkeys(NAMES, "passed"))
    assert (ran.report["shard"], ran.report["selected"]) == (None, 8)
    assert ran.report["subject"]["commit"] == original.git("rev-parse", "HEAD")


@pytest.mark.parametrize(("picks", "says"), [([0], "missing shard 2/2"), ([0, 1, 1], "repeated")])
def test_a_missing_or_repeated_shard_fails(original, project, picks, says):
    ran = merged(project, *(original.shards[pick] for pick in picks))
    assert (ran.exit, ran.codes()) == (1, ["bad-shards"])
    assert says in ran.output


DIFFERENCES = {
    "commit": lambda p: p.commit("Another"),
    "uncommitted edit": lambda p: p.write("library.txt", "two\n"),
    "deleted file": lambda p: (p.root / "library.txt").unlink(),
    "untracked entry": lambda p: p.entry("extra", "echo a", "a\n"),
    "untracked file in an entry": lambda p: p.write("corpus/e1/input", "x"),
    "selector": lambda p: ["e[0-6]"],
    "subject": lambda p: ["--subject-command", "sh -e"],
    "number of shards": lambda p: ["--shard", "2/3"],
}


@pytest.mark.parametrize("difference", DIFFERENCES)
def test_a_shard_that_ran_something_else_fails(original, clone, difference):
    made = DIFFERENCES[difference](clone)
    other = shard(clone, 2, *made if isinstance(made, list) else ())
    assert other["exit"] == 0
    ran = merged(clone, original.shards[0], other)
    assert (ran.exit, ran.codes()) == (1, ["bad-shards"])


def test_the_same_uncommitted_edit_joins_whatever_the_git_settings(clone):
    clone.write("library.txt", "two\n")
    first = shard(clone, 1)
    clone.git("config", "diff.noprefix", "true")
    (clone.root / "library.txt").chmod(0o664)
    assert merged(clone, first, shard(clone, 2)).exit == 0


@pytest.mark.parametrize("edited", ["tool.sh", "corpus/e1/main.sh"])
def test_outside_git_the_subject_and_the_corpus_are_compared(tmp_path, edited):
    project = checkout(tmp_path)
    first = shard(project, 1)
    project.write(edited, project.read(edited) + b"\n")
    assert merged(project, first, shard(project, 2)).codes() == ["bad-shards"]


def test_a_corpus_in_a_repository_of_its_own_is_compared(tmp_path):
    project = checkout(tmp_path, 'source = "../source"\n')
    source = project.write("../source/tool.sh", 'sh "$@"\n').parent
    for words in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "Start"]):
        project.git(*words, cwd=source)
    project.commit()
    first = shard(project, 1)
    project.commit("Another")
    assert merged(project, first, shard(project, 2)).codes() == ["bad-shards"]


def test_failures_and_failed_builds_keep_their_status(tmp_path):
    project = checkout(tmp_path, 'build = [["test", "!", "-e", "broken"]]\n')
    project.commit()
    good = shard(project, 1)
    project.write("broken", "")
    ran = merged(project, good, shard(project, 2))
    assert (ran.exit, ran.codes()) == (3, ["build-failed"])
    project.entry("e0", "echo b")
    ran = merged(project, *(shard(project, k, "--no-build") for k in (1, 2)))
    assert (ran.exit, ran.codes()) == (1, ["golden-mismatch"])


ERROR = {"code": "build-failed", "message": "m"}
SKIPPED = {"code": "all-skipped", "message": "m"}
DOCTORED = {
    "entry dropped": lambda r: r["entries"].pop(),
    "entry and count dropped": lambda r: r.update(entries=[], selected=0),
    "entry repeated": lambda r: r.update(entries=r["entries"] * 2, selected=r["selected"] * 2),
    "failure with exit 0": lambda r: r["entries"][0].update(status="failed", findings=[ERROR]),
    "failure with no finding": lambda r: r["entries"][0].update(status="failed"),
    "gap with no table": lambda r: r["entries"][0].update(status="gap", findings=[ERROR]),
    "exit with no finding": lambda r: r.update(exit=1),
    "signal with no finding": lambda r: r.update(exit=130),
    "error with no finding": lambda r: r.update(error=ERROR, entries=[]),
    "skips as an error": lambda r: r.update(error=SKIPPED, findings=[SKIPPED], exit=3, entries=[]),
    "subject dropped": lambda r: r.update(subject=None),
    "later format": lambda r: r.update(format=2),
    "another command": lambda r: r.update(command="check"),
}


@pytest.mark.parametrize("change", DOCTORED)
def test_a_doctored_report_is_never_green(original, project, change):
    first, second = copy.deepcopy(original.shards)
    DOCTORED[change](second)
    ran = merged(project, first, second)
    assert ran.exit != 0
    assert ran.codes()


@pytest.mark.parametrize("kept", [None, 0, 200])
def test_an_absent_empty_or_truncated_report_is_refused(original, project, kept):
    if kept is not None:
        project.write("a.json", json.dumps(original.shards[0])[:kept])
    ran = project.conform("merge", "a.json")
    assert (ran.exit, ran.codes()) == (2, ["bad-report"])


def test_a_shard_is_never_overwritten(project):
    project.write("a.json", "{}")
    assert project.conform("merge", "a.json", "--json", "./a.json", report=False).exit == 2
    assert project.read("a.json") == b"{}"
