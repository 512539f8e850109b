"""The cache, `merge`, `--failed` and the clean mark rest on what really ran."""

import json
import os

import pytest

from blessing import bless, recorded
from conform.common.manifest import is_settled
from prove import calc
from support import MAIN_STEP, Project

SUBJECT = "format = 2\n[subject]\ncommand = 'sh {source}/tool.sh'\n"


def with_tool(project):
    project.config(SUBJECT + MAIN_STEP)
    project.write("tool.sh", "sh $1")
    project.entry("a", "echo hi", "hi\n")
    return project


@pytest.fixture
def tool(project):
    return with_tool(project)


def shard(project, number):
    path = project.root.parent / f"{number}.json"
    project.conform("run", "--shard", f"{number}/2", "--json", path, report=False)
    return path


def is_cached(project):
    return project.run("--cache").entry("a")["cached"]


def test_an_edit_that_is_put_back_during_the_run_voids_it(tool):
    tool.write("word", "hi\n")
    tool.entry("a", f"cd {tool.root}; cp word ../was; echo bye >word; cp ../was word; cat word")
    calc.commit(tool)
    assert tool.run("--cache").report["subject"]["dirty"]
    assert not is_cached(tool)
    assert tool.conform("merge", shard(tool, 1), shard(tool, 2)).codes() == ["bad-shards"]


def test_an_edit_during_the_build_is_not_cached(tool):
    tool.config(SUBJECT + "build = [['sh', '-c', 'echo \"#\" >>tool.sh']]\n" + MAIN_STEP)
    calc.commit(tool)
    assert tool.run("--cache").report["subject"]["dirty"]
    assert not is_cached(tool)


def test_the_cache_sees_through_a_linked_folder(tool):
    library = tool.write("../library/word", "hi\n")
    (tool.root / "library").symlink_to(library.parent)
    tool.write("tool.sh", f"cat {tool.root}/library/word")
    calc.commit(tool)
    assert not is_cached(tool) and is_cached(tool)
    library.write_text("bye\n")
    assert tool.run("--cache").codes() == ["golden-mismatch"]


@pytest.mark.parametrize("flag", ["--assume-unchanged", "--skip-worktree"])
def test_an_edit_that_git_is_told_to_overlook_is_not_clean(tool, flag):
    calc.commit(tool)
    tool.git("update-index", flag, "tool.sh")
    first = shard(tool, 1)
    assert not json.loads(first.read_text())["subject"]["dirty"]
    tool.write("tool.sh", "sh $1 # edited")
    assert tool.run().report["subject"]["dirty"]
    assert tool.conform("merge", first, shard(tool, 2)).codes() == ["bad-shards"]


def test_a_git_error_is_not_taken_for_no_commit(tool):
    calc.commit(tool)
    tool.write(".git/index", "damaged")
    ran = tool.run()
    assert ran.report["subject"]["git_error"] and "no commit" not in ran.stdout
    assert tool.run("--shard", "1/1").codes() == ["git-error"]


def test_only_the_real_subject_clears_a_failure(tool):
    tool.entry("b", "echo hi", "hi\n")
    tool.write("tool.sh", "case $PWD in *) grep -q bye $1 || sh $1 ;; esac")
    tool.entry("a", "echo bye", "bye\n")
    assert tool.run().statuses == {"a": "failed", "b": "passed"}
    assert tool.run("--subject-command", "sh").exit == 0
    assert tool.run("--failed").statuses == {"a": "failed"}


def test_a_bless_mends_a_record_with_a_merge_conflict(tool):
    tool.entry("a", "echo bye", files=recorded({"main.stdout": "bye\n"}))
    record = tool.read("corpus/a/golden/blessed.toml").decode()
    other = record.replace("it was right", "another reason")
    tool.write("corpus/a/golden/blessed.toml", f"<<<<<<< a\n{record}=======\n{other}>>>>>>> b\n")
    assert tool.run().codes() == ["stale-record"]
    bless(tool)
    assert tool.run().entry("a")["golden"] == "recorded"


QUIET_EDITS = {
    "bytes": lambda folder: (folder / "d/f").write_text("ho\n"),
    "new-file": lambda folder: (folder / "d/g").write_text("x"),
    "mode": lambda folder: (folder / "d/f").chmod(0o755),
    "group": lambda folder: (folder.parent / "group.toml").write_text("defaults.env.X = 'x'"),
}


@pytest.fixture(scope="module")
def around_quiet_edits(tmp_path_factory):
    """The runs before and after each edit is made to an entry of its own."""
    tool = with_tool(Project(tmp_path_factory.mktemp("edits")))
    script, files = "cat d/*; [ -x d/f ] || echo $X", {"d/f": "hi\n"}
    folders = [tool.entry(f"{name}/a", script, "hi\n\n", files=files) for name in QUIET_EDITS]
    tool.run("--cache")
    before = tool.run("--cache")
    for folder, edit in zip(folders, QUIET_EDITS.values(), strict=True):
        times = {path: path.stat() for path in (folder / "d", folder / "d/f")}
        edit(folder)
        for path, was in times.items():
            os.utime(path, ns=(was.st_atime_ns, was.st_mtime_ns))
    return before, tool.run("--cache")


@pytest.mark.parametrize("change", QUIET_EDITS)
def test_the_cache_sees_an_edit_that_keeps_size_and_time(around_quiet_edits, change):
    before, after = around_quiet_edits
    assert before.entry(f"{change}/a")["cached"]
    assert after.codes(f"{change}/a") == ["golden-mismatch"]
    assert after.entry("a")["cached"]


def commit_two_and_edit_b(project):
    for name in "ab":
        project.entry(name, "echo hi", "hi\n")
    project.write("gone", "soon")
    calc.commit(project)
    project.entry("b", "echo hi # edited")


def test_the_clean_mark_of_a_few_entries_leaves_out_the_other_entries(project):
    commit_two_and_edit_b(project)
    marks = [project.run(*names).report["subject"]["dirty"] for names in ("a", "b", "")]
    assert marks == [False, True, True]


@pytest.mark.parametrize(
    "edit", ["corpus/a/main.sh", "corpus/a/new", "corpus/group.toml", "notes", "gone"]
)
def test_the_clean_mark_of_a_few_entries_covers_all_but_the_other_entries(project, edit):
    commit_two_and_edit_b(project)
    project.git("rm", "-q", "gone") if edit == "gone" else project.write(edit, "# New\n")
    assert project.run("a").report["subject"]["dirty"]


@pytest.mark.parametrize("selectors", ["", "ab"])
def test_an_ignored_file_of_an_uncommitted_entry_is_reported(project, selectors):
    project.write(".gitignore", "*.log\nbuild/\n")
    calc.commit(project)
    project.entry("a", "echo hi", "hi\n", files={"x.log": "x"})
    project.entry("b", "echo hi", "hi\n", files={"build/deep/x": "x"})
    ran = project.run(*selectors)
    assert ran.codes() == ran.codes("a") == ran.codes("b") == ["ignored-file"]


@pytest.mark.parametrize("in_git", [False, True])
@pytest.mark.parametrize("file", ["corpus/z/golden/main.stdout", "fixtures/lib/word"])
def test_an_edit_before_an_entrys_turn_voids_the_shard(tool, in_git, file):
    tool.write("fixtures/lib/word", "new\n")
    tool.entry("z", "cat ../lib/word", "old\n", toml="fixtures = 'lib'")
    tool.entry("a", f"echo {'new' if 'golden' in file else 'old'} >{tool.root}/{file}", "")
    tool.entry("between", "echo hi", "hi\n")
    if in_git:
        calc.commit(tool)
    report = tool.root.parent / "1.json"
    tool.conform("run", "-j1", "--shard", "1/1", "--json", report, report=False)
    assert tool.conform("merge", report).codes() == ["bad-shards"]


def test_shards_differ_if_one_s_corpus_was_edited_during_its_build(tool):
    build = "build = [['sh', '-c', '[ ! -e ../edit ] || echo >>corpus/a/README.md']]\n"
    tool.config(SUBJECT + build + MAIN_STEP)
    calc.commit(tool)
    first = shard(tool, 1)
    assert tool.conform("merge", first, shard(tool, 2)).exit == 0
    tool.write("../edit", "")
    assert tool.conform("merge", first, shard(tool, 2)).codes() == ["bad-shards"]


@pytest.mark.parametrize(
    ("changed", "now", "settled"),
    [(1.5, 1.51, False), (1.5, 1.6, True), (1, 3, False), (1, 4, True), (9.5, 1, False)],
)
def test_a_file_just_written_is_not_trusted_by_its_times(changed, now, settled):
    """A time in whole seconds may be of a file system that counts in steps of two."""
    assert is_settled(int(changed * 1e9), int(now * 1e9)) == settled
