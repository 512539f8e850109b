"""`conform init`, and the way from there to a first green entry."""

import re
import shlex

import pytest

from conform.corpus.project import Project, find_root
from conform.forms.table import FORMS
from conform.scaffold.init import init, presets
from scaffold import small_mypy
from scaffold.starting import without_corpus
from support import conform, git, tree


def run(folder, *arguments):
    return conform(*arguments, cwd=folder, report=False)


def test_three_commands_and_one_edit_reach_green(project):
    (project.root / "conform.toml").unlink()
    small_mypy.on_path(project)
    assert project.conform("init", "--preset", "mypy", report=False).exit == 0
    about = ["--feature", "assignments are checked", "--method", "a str is no int"]
    made = project.conform("new", "first", "--refuses", "assignment", *about, report=False)
    project.write("conformance/corpus/first/bug.py", 'x: int = "a"\n')
    ran = project.conform(*shlex.split(made.stdout.rpartition("then: conform ")[2]))
    assert (ran.exit, ran.statuses) == (0, {"first": "passed"})


@pytest.mark.parametrize("taken", ["conform.toml", "conformance/conform.toml", "conformance"])
def test_never_overwrites(tmp_path, taken):
    (tmp_path / taken).parent.mkdir(exist_ok=True)
    (tmp_path / taken).write_text("mine")
    ran = run(tmp_path, "init")
    assert ran.exit == 2 and "error[already-exists]" in ran.stderr
    assert tree(tmp_path) == {taken: b"mine"}


def test_keeps_and_names_what_is_there(tmp_path):
    mine = {"conformance/.gitattributes": b"mine", "conformance/.schemas/entry.json": b"mine"}
    for name, data in mine.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(data)
    ran = run(tmp_path, "init")
    assert ran.exit == 0 and "corpus/** -text" in ran.stdout
    assert tree(tmp_path).items() > mine.items()


def test_an_unknown_preset_lists_the_others(tmp_path):
    ran = run(tmp_path, "init", "--preset", "mpyy")
    assert ran.exit == 2 and "mypy" in ran.stderr
    assert not any(tmp_path.iterdir())


def test_elsewhere(tmp_path):
    (tmp_path / "tool").mkdir()
    ran = run(tmp_path, "-C", "tool", "init")
    assert "read tool/conformance/conform.toml, then `conform -C tool new " in ran.stdout


@pytest.mark.needs("git")
@pytest.mark.parametrize("autocrlf", ["true", "input"])
def test_git_keeps_line_ends(tmp_path, autocrlf):
    top, setting = tmp_path / "top", f"core.autocrlf={autocrlf}"
    init(top, "generic", print)
    texts = {"crlf": b"a\r\nb\r\n", "lf": b"a\nb\n"}
    places = ["conformance/corpus/g/e/golden", "conformance/fixtures/f", "control"]
    for place in places:
        (top / place).mkdir(parents=True)
        for name, data in texts.items():
            (top / place / name).write_bytes(data)
    git(top, "init", "-q")
    git(top, "-c", setting, "add", "-A")
    git(top, "commit", "-qm", "Start")
    git(tmp_path, "clone", "-q", "-c", setting, top, "clone")
    assert [tree(tmp_path / "clone" / place) == texts for place in places] == [True, True, False]


@pytest.mark.parametrize("preset", presets())
def test_a_preset_still_loads_once_its_comments_are_followed(project, preset):
    without_corpus(project)
    init(project.root, preset, print)
    path = project.root / "conformance/conform.toml"
    before = Project(find_root(str(project.root)), FORMS).config
    text = re.sub(r"(?m)^installed = true\ncommand = .*\n", "", path.read_text())
    text = text.replace("env = { MYPY", 'env = { PYTHONPATH = "{source}", MYPY')
    path.write_text(re.sub(r"(?m)^# (?=\w+ = |\[)", "", text))
    after = Project(find_root(str(project.root)), FORMS).config
    assert after != before and not after.subject.installed


def test_a_python_package_is_found_with_no_manifest(tmp_path):
    (tmp_path / "linter").mkdir()
    (tmp_path / "linter/__main__.py").touch()
    conform("init", "--preset", "python", cwd=tmp_path, report=False)
    assert '"-m", "linter"]' in (tmp_path / "conformance/conform.toml").read_text()


def test_the_draft_takes_no_usage_message_for_an_answer(project):
    without_corpus(project)
    project.conform("init", report=False)
    project.write("project", "#!/bin/sh\necho 'usage: project FILE' >&2; exit 2\n")
    project.write(
        "conformance/corpus/a.txtar", "feature: f\nmethod: m\n-- a --\n-- golden/main.stdout --\n"
    )
    assert project.run().codes() == ["misused"]
