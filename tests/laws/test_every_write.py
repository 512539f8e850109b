"""Law 4 on every command that writes, with each of its writes and renames failing in turn."""

import shutil
import sys
from itertools import count

import pytest

import forks
from blessing import EVERY_LABEL, accept_command, bless
from faults import FAILING_AT, files_of
from forms.lint import BUGGY, FORMS, PROVENANCE, TOOL, set_up
from support import environment

ABOUT = ("--guards", "#7", "--method", "from the rules")


def with_form(project, form, tool=TOOL):
    set_up(project, tool=tool)
    for name, text in FORMS[form][2].items():
        project.write(name, text)


def blessing(form):
    def prepare(project):
        with_form(project, form, BUGGY)
        return [*accept_command(project.run("--bless")), *EVERY_LABEL]

    return prepare


def on_form(form, *words):
    def prepare(project):
        with_form(project, form)
        project.write("bug/main.x", "say it\n")
        project.write("bug/deep/more", "more\n")
        return words

    return prepare


def starting(project):
    (project.root / "conform.toml").unlink()
    return ["init"]


def adopting(project):
    set_up(project)
    project.write("old/a.x", "say hi\n")
    project.write("old/a.out", "hi\n")
    return ["adopt", "old"]


def making_a_mutant(project):
    with_form(project, "folder", BUGGY)
    project.write("classes.toml", project.read("classes.toml").replace(b'"shout.patch"', b""))
    project.commit()
    project.write("tool", TOOL)
    return ["mutants", "--from", project.commit("Fix"), "words.kept"]


def reducing(project):
    set_up(project, tool=TOOL.replace("awk", 'grep -q boom "$1" && kill -SEGV $$\nawk'))
    files = {"main.x": "top\nboom\n", "other": "x\n", "golden/main.stdout": "x\n"}
    project.entry("big", readme=PROVENANCE, files=files)
    return ["reduce", "big", "--to", "small"]


def reporting(project):
    with_form(project, "folder")
    return ["check", "--json", "out/report.json"]


COMMANDS = {
    **{f"bless-{form}": blessing(form) for form in FORMS if form != "example"},
    "init": starting,
    "new-archive": on_form("archive", "new", "g/b", "--from", "bug/main.x", *ABOUT),
    "new-folder": on_form("folder", "new", "h/b/", "--from", "bug", *ABOUT),
    "new-case": on_form("pair", "new", "g/e/b", "--from", "bug/main.x", *ABOUT),
    "pack": on_form("folder", "pack", "g/a"),
    "unpack": on_form("archive", "unpack", "g/a"),
    "schema": on_form("folder", "schema", "--write"),
    "adopt": adopting,
    "mutants": making_a_mutant,
    "reduce": reducing,
    "report": reporting,
}


def states_after_faults(project, words, mode):
    """Each time, the project is as one fault has left it. At last it is as the command leaves it."""
    saved = shutil.copytree(project.root, project.root.with_name("saved"))
    for moment in count():
        command = [sys.executable, "-c", FAILING_AT, mode, str(moment), *words]
        env = environment(**project.env)
        done = forks.run(command, cwd=project.root, env=env)
        if "FAULT PLANTED" not in done.stderr:
            assert done.returncode == 0, done.stdout + done.stderr
            assert moment > 0
            return
        assert "Traceback" not in done.stderr and "internal-error" not in done.stdout + done.stderr
        yield done
        shutil.rmtree(project.root)
        shutil.copytree(saved, project.root)


def is_record(name):
    return "blessed" in name


@pytest.mark.parametrize("name", COMMANDS)
def test_on_a_full_disk_all_is_old_or_new_and_the_status_says_which(project, name):
    words = COMMANDS[name](project)
    old = files_of(project)
    states = [
        (d.returncode, files_of(project)) for d in states_after_faults(project, words, "full")
    ]
    new = files_of(project)
    assert new != old
    for status, files in states:
        if name == "reduce":
            # Each improvement is written at once, so the copy may be any of them.
            assert old.items() <= files.items()
        elif name == "report":
            assert files.keys() == (old if status else new).keys()
        else:
            assert files == (old if status else new)


# The other forms are written as one of these is.
KILLED = COMMANDS.keys() - {"reduce", "report", "bless-pair", "bless-annotated", "bless-transcript"}


@pytest.mark.parametrize("name", sorted(KILLED))
def test_after_a_kill_each_file_is_whole_and_the_next_write_finishes_the_job(project, name):
    words = COMMANDS[name](project)
    old, states, finished = files_of(project), [], []
    for _ in states_after_faults(project, words, "kill"):
        states.append(files_of(project))
        if name in ("pack", "unpack"):
            assert project.run().statuses == {"g/a": "passed"}
        if name == "init" and (project.root / "conformance/conform.toml").exists():
            project.conform("schema", "--write", report=False)
        elif not name.startswith("bless"):
            project.conform(*words, report=False)
        elif project.run("--bless").exit:
            bless(project)
        finished.append(files_of(project, with_temporaries=True))
    new = files_of(project, with_temporaries=True)
    for files in states:
        for path in files.keys() | old.keys():
            assert is_record(path) or files.get(path) in (old.get(path), new.get(path))
    assert all(files == new for files in finished)


def test_a_killed_reduce_leaves_the_original_and_an_entry_that_can_be_read(project):
    words = reducing(project)
    old = files_of(project)
    for _ in states_after_faults(project, words, "kill"):
        assert old.items() <= files_of(project).items()
        assert project.conform("check").exit == 0
