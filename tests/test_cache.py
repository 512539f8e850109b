"""`--cache` passes over an entry only while nothing that it depends on has changed."""

import shutil
import sys

import pytest

import forks
from prove import calc
from support import MAIN_STEP, SH, TOP, Project

CONFIG = """
format = 2
[subject]
source = "../source"
command = ["{source}/out/tool", "{root}/fixtures/runtime/start.sh"]
[sandbox]
pass_env = ["FLAVOUR"]
"""
STEPS = """
fixtures = ["shared"]
[[step]]
name = "main"
args = "main.sh"
env = { DATA = "{source}/out/data" }
[[step]]
name = "other"
run = ["helper", "-I{source}/out/include"]
"""


def cached(project, *options, env=None):
    ran = project.run("--cache", *options, env=env)
    return {entry["id"] for entry in ran.report["entries"] if entry["cached"]}


def touch(project, name):
    path = project.root / name
    project.write(name, (path.read_bytes() if path.exists() else b"") + b"\n")


OF_ONE = {
    "script": lambda project: touch(project, "corpus/script/a/main.sh"),
    "settings": lambda project: touch(project, "corpus/settings/a/entry.toml"),
    "golden": lambda project: project.write("corpus/golden/a/golden/other.stdout", ""),
    "group": lambda project: touch(project, "corpus/group/group.toml"),
    "fixture": lambda project: touch(project, "fixtures/shared-fixture/a"),
    "program": lambda project: touch(project, "../bin/helper-program"),
    "mode": lambda project: (project.root / "corpus/mode/a/main.sh").chmod(0o755),
    "folder": lambda project: (project.root / "corpus/folder/a/empty").mkdir(),
}
"""For each group, a change to an input that only its entry has."""


def test_each_input_invalidates_just_the_entries_that_have_it(project):
    """One long walk: every run also records the key that the next change must break."""
    root, source = project.root, project.root.parent / "source"
    project.config(CONFIG.replace("[subject]", "[subject]\nbuild = []") + MAIN_STEP)
    for group in OF_ONE:
        steps = STEPS.replace("shared", f"shared-{group}").replace("helper", f"helper-{group}")
        project.entry(f"{group}/a", "echo a", "a\n", toml=steps)
        project.write(f"../bin/helper-{group}", "#!/bin/sh\n")
        project.write(f"fixtures/shared-{group}/a", "")
        project.write(f"corpus/{group}/group.toml", "")
    project.entry("b", "echo a", "a\n")
    for name in ("data", "include/a.h", "../library.txt", "../../linked/a", "../../linked-2/a"):
        project.write(f"../source/out/{name}", "")
    project.write("../source/.gitignore", "/out/\n")
    project.write("../source/out/tool", '#!/bin/sh\nexec sh "$@"\n')
    project.write("fixtures/runtime/start.sh", 'sh "$@"\n')
    (source / "vendor").symlink_to("../linked")
    for words in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "Start"]):
        project.git(*words, cwd=source)
    project.env["PATH"] = f"{root.parent}/bin:{shutil.which('git').rpartition('/')[0]}:/bin"

    def relink():
        (source / "vendor").unlink()
        (source / "vendor").symlink_to("../linked-2")

    of_all = {
        "conform.toml": None,
        "fixtures/runtime/start.sh": None,
        "../source/library.txt": None,
        "../source/untracked.txt": None,
        "../source/out/tool": None,
        "../source/out/data": None,
        "../source/out/include/a.h": None,
        "../linked/a": None,
        "a link": relink,
        "a deleted file": (source / "library.txt").unlink,
        "an empty variable": lambda: project.env.update(FLAVOUR=""),
        "its value": lambda: project.env.update(FLAVOUR="mint"),
    }
    assert cached(project) == set()
    every = {"b", *(f"{group}/a" for group in OF_ONE)}
    assert cached(project, env={"UNRELATED": "1"}) == every
    for change in OF_ONE.values():
        change(project)
    assert cached(project) == {"b"}
    assert cached(project, "script/a", "b") == {"script/a", "b"}
    wrong = []
    for what, change in of_all.items():
        change() if change else touch(project, what)
        if cached(project, "script/a", "b"):
            wrong.append(what)
    assert wrong == []
    assert cached(project, "script/a", "b") == {"script/a", "b"}


@pytest.fixture(scope="module")
def around_a_plain_run(tmp_path_factory):
    """The log of `a` after two runs, the second run, a plain one, and a last with the cache.

    `b` is new in the second run, and `flaky` fails from the plain one on.
    """
    project = Project(tmp_path_factory.mktemp("plain"))
    log, options = project.temp / "log", ("--cache", "--junit", "out.xml")
    project.entry("a", f"echo a | tee -a {log}", "a\n")
    project.entry("flaky", f"test -e {project.temp}/flaky || echo a", "a\n")
    project.run(*options)
    project.entry("b", "echo a", "a\n")
    second = project.run(*options)
    (project.temp / "flaky").touch()
    return log.read_text(), second, project.run(), project.run(*options)


def test_a_cached_entry_is_not_run_and_is_counted_apart(around_a_plain_run):
    log, second, plain, last = around_a_plain_run
    assert (second.exit, log) == (0, "a\n")
    assert "1 passed, 2 cached" in second.stdout
    assert not plain.entry("a")["cached"]
    assert last.entry("a")["cached"] and last.entry("b")["cached"]


def test_a_failure_without_the_cache_forgets_the_pass(around_a_plain_run):
    _, second, plain, last = around_a_plain_run
    assert second.entry("flaky")["cached"]
    assert plain.statuses["flaky"] == last.statuses["flaky"] == "failed"
    assert plain.exit == last.exit == 1


def test_only_whole_passes_are_cached(project):
    project.config(SH + '[subjects.other]\ninstalled = true\ncommand = ["no-such"]\n' + MAIN_STEP)
    gap = '[gap]\nreference = "#1"\nfindings = ["golden-mismatch"]\n'
    project.entry("passes", "echo a", "a\n")
    project.entry("fails", "echo b", "a\n")
    project.entry("gap", "echo b", "a\n", toml=gap)
    project.entry("skips", "echo a", "a\n", toml='requires = ["no-such"]\n')
    project.entry("half", "echo a", "a\n", toml='[[variant]]\nname = "v"\nsubject = "other"\n')
    project.entry("variant", "echo a$X", "a\n", toml='[[variant]]\nname = "v"\nenv = {X = "1"}\n')
    project.run("--cache", "--no-variants")
    assert cached(project) == set()
    assert cached(project) == {"passes"}
    assert cached(project, "--seeds", "5") == set()


def test_a_pass_of_an_old_build_does_not_stand_for_the_new_source(project):
    subject = '[subject]\nbuild = [["cp", "answer", "built"]]\ncommand = ["{source}/tool"]\n'
    project.config("format = 2\n" + subject + MAIN_STEP)
    project.write("tool", '#!/bin/sh\ncat "${0%/*}/built"\n')
    project.write(".gitignore", "/built\n")
    project.write("built", "right\n")
    project.write("answer", "wrong\n")
    project.entry("a", "", "right\n")
    calc.commit(project)
    assert project.run("--cache", "--no-build").exit == 0
    assert project.run("--cache").exit == 1


@pytest.mark.parametrize("edited", ["library", "fixtures/shared/library"])
def test_a_pass_is_not_kept_for_files_that_changed_under_it(project, edited):
    path, once = project.write(edited, "wrong\n"), project.write("../once", "")
    script = f"if rm {once} 2>/dev/null; then echo right >{path}; fi; cat {path}"
    project.write("fixtures/shared/other", "")
    project.entry("a", script, "right\n", toml='fixtures = ["shared"]\n')
    assert project.run("--cache").exit == 0
    path.write_text("wrong\n")
    assert project.run("--cache").exit == 1


def test_a_pass_is_not_kept_for_settings_that_were_edited_during_the_build(project):
    config = SH + 'build = [["cp", "next.toml", "conform.toml"]]\n' + MAIN_STEP
    project.config(config)
    project.write("next.toml", config + "exit = 5\n")
    project.entry("a", "echo a", "a\n")
    assert project.run("--cache").exit == 0
    assert project.run("--cache").codes() == ["wrong-exit"]


def test_the_key_covers_every_folder_of_conform_itself(project, tmp_path):
    copy = shutil.copytree(TOP / "runner/conform", tmp_path / "copy/conform")
    project.entry("a", "echo a", "a\n")
    assert cached(project, env={"PYTHONPATH": copy.parent}) == set()
    # A fork that takes the copy for its home is quicker, and it finds the pass of the real copy.
    moved = f"import conform; conform.__file__ = {str(copy / '__init__.py')!r}; {forks.MAIN}"
    project.command = (sys.executable, "-c", moved)
    assert cached(project) == {"a"}
    modules = [copy / "__init__.py", *copy.glob("*/__init__.py")]
    # One file of each folder is enough from here on, and is quicker to hash.
    for other in set(copy.rglob("*.py")) - set(modules):
        other.unlink()
    assert [cached(project), cached(project)] == [set(), {"a"}]
    for module in modules:
        module.write_text(module.read_text() + "# changed\n")
        assert cached(project) == set(), module


SIGNS = {"redirection": "<", "option": "-I", "response-file": "@"}


@pytest.fixture(scope="module")
def around_outside_edits(tmp_path_factory):
    """Two runs, and one after an edit to the file outside the project that each entry has."""
    top = tmp_path_factory.mktemp("outside")
    project = Project(top)
    project.env["PATH"] = f"{top}/of-fixture:/usr/bin:/bin"
    project.config(SH + MAIN_STEP + "[[fixture.f.step]]\nname = 'g'\nrun = 'make-f'")
    project.entry("fixture", "echo 1", "1\n", toml="fixtures = 'f'")
    step = f"[[step]]\nname = 'g'\nrun = 'gen'\nenv.PATH = '/bin:{top}/of-step'"
    project.entry("step", "echo 1", "1\n", toml=MAIN_STEP + step)
    files = [
        project.write(top / name, "#!/bin/sh\n") for name in ("of-fixture/make-f", "of-step/gen")
    ]
    for name, sign in SIGNS.items():
        files.append(project.write(top / name, "hi\n"))
        line = f'"$CONFORM_SUBJECT" main.sh {sign}{files[-1]}'
        script = 'case $1 in "") cat;; *) cat "/${1#*/}";; esac'
        project.entry(name, script, "hi\n", toml=f"step = [{{ name = 'main', shell = '{line}' }}]")
    project.entry("bystander", "echo 1", "1\n")
    first, second = project.run("--cache"), project.run("--cache")
    for path in files:
        path.write_text("#!/bin/sh\nexit 1\n")
    changed = project.run("--cache")
    assert changed.entry("bystander")["cached"]
    return first, second, changed


@pytest.mark.parametrize("where", ["fixture", "step"])
def test_a_program_of_a_fixture_or_on_a_steps_own_path_is_an_input(around_outside_edits, where):
    assert [ran.entry(where)["cached"] for ran in around_outside_edits] == [False, True, False]
    assert around_outside_edits[-1].statuses[where] == "failed"


@pytest.mark.parametrize("name", SIGNS)
def test_a_path_straight_after_a_sign_is_an_input(around_outside_edits, name):
    first, _, changed = around_outside_edits
    assert (first.statuses[name], changed.statuses[name]) == ("passed", "failed")
