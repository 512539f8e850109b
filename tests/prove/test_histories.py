"""Witnesses in the many shapes that a repository takes."""

import os
import sys

import pytest

from prove import calc
from prove.calc import BUGGY, TOOL, VERSION
from support import Project, conform

pytestmark = pytest.mark.needs("git")


def witness(project, base="base", cwd=None, **env):
    folder = cwd or project.root
    return conform("witness", "double", "--base", base, cwd=folder, env=project.env | env)


def test_an_uncommitted_fix_and_golden_are_the_ones_tested(project):
    calc.history(project, new=BUGGY)
    calc.entry(project, "double", "double 4", 12)
    calc.commit(project, "Pin the wrong answer")
    project.write("tool", TOOL)
    calc.guard(project)
    ran = witness(project, ":/Pin the")
    assert (ran.exit, ran.report["subject"]["dirty"]) == (0, True)


@pytest.mark.parametrize(
    "command", ["witness double --base base", "mutants", "contract --base base"]
)
def test_the_checkout_and_its_git_folder_are_untouched_even_in_a_hook(project, command):
    calc.history(project)
    calc.control(project)
    project.git("add", "-A")
    # Outside the user's checkout, this build writes to whatever index git leads it to.
    calc.registered(project, 'build = [["sh", "-c", "test -f untracked || git add -A"]]')
    project.write(".git/info/exclude", "untracked\n")
    project.write("untracked", "mine")
    os.utime(project.root / "corpus/negate/README.md", (1, 1))
    before = calc.everything(project)
    hook = {"GIT_DIR": project.root / ".git", "GIT_INDEX_FILE": project.root / ".git/index"}
    assert project.conform(*command.split(), env=hook).exit == 0
    assert calc.everything(project) == before
    assert list(project.temp.iterdir()) == []


@pytest.mark.parametrize(
    ("option", "base", "advice"),
    [("--depth=1", "HEAD~1", "git fetch --unshallow"), ("--filter=blob:none", "base", "partial")],
)
def test_a_clone_that_lacks_the_base_says_what_to_do(project, tmp_path, option, base, advice):
    project.write("data", "old")
    calc.history(project, TOOL)
    project.write("data", "new")
    calc.commit(project)
    project.git("config", "uploadpack.allowFilter", "true")
    project.git("clone", "-q", option, project.root.as_uri(), tmp_path / "clone")
    ran = witness(project, base, tmp_path / "clone")
    assert (ran.exit, ran.codes()) == (3, ["bad-revision"])
    assert advice in ran.output


def test_a_worktree_of_a_shallow_clone_will_do_even_for_a_build_that_asks_git(project, tmp_path):
    calc.commit(project, "Before")
    calc.history(project, config='build = ["git describe --tags"]')
    project.git("clone", "-q", "--depth=2", project.root.as_uri(), tmp_path / "clone")
    project.git("worktree", "add", "-q", tmp_path / "linked", cwd=tmp_path / "clone")
    assert witness(project, "HEAD~1", tmp_path / "linked").exit == 0


@pytest.fixture(scope="module")
def fixed(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("fixed"))
    calc.history(project)
    return project


@pytest.mark.parametrize("revision", ["no-such-branch", "HEAD:tool", "^base", "base..HEAD"])
def test_a_name_that_is_no_commit(fixed, revision):
    ran = witness(fixed, revision)
    assert (ran.exit, ran.codes()) == (3, ["bad-revision"])


def test_a_subject_in_a_sub_folder(project):
    calc.commit(project, "Before there was one")
    calc.history(project, config='source = "tools/my calc"', tool="tools/my calc/tool")
    assert witness(project).exit == 0
    assert witness(project, "base~1").codes() == ["no-evidence"]


@pytest.fixture
def with_submodule(project, tmp_path):
    """The bug is in the submodule `lib`, whose name is not its path."""
    library = type(project)(tmp_path / "library")
    calc.history(library)
    calc.commit(project)
    project.git("submodule", "add", "-q", "--name", "named", library.root, "lib")
    project.git("checkout", "-q", "base", cwd=project.root / "lib")
    calc.history(project, '#!/bin/sh\nexec "${0%/*}/lib/tool" "$@"\n', VERSION)
    return project


def test_a_submodule_is_taken_as_the_base_pinned_it(with_submodule):
    project = with_submodule
    project.git("checkout", "base", "--", "tool")
    project.git("checkout", "-q", "main", cwd=project.root / "lib")
    calc.commit(project, "Fix it in the library")
    before = calc.everything(project)
    ran = witness(project)
    assert (ran.exit, "+12" in ran.stdout) == (0, True)
    assert calc.everything(project) == before


def test_a_submodule_that_has_since_been_removed(with_submodule, tmp_path):
    project = with_submodule
    project.git("rm", "-qf", "lib")
    calc.commit(project)
    ran = witness(project)
    assert (ran.exit, "+12" in ran.stdout) == (0, True)
    project.git("clone", "-q", project.root, tmp_path / "clone")
    ran = witness(project, cwd=tmp_path / "clone")
    assert (ran.exit, "submodule lib" in ran.output) == (3, True)


@pytest.mark.parametrize(("old_folder", "status"), [("src", 0), ("elsewhere", 3)])
def test_a_python_subject_that_is_also_installed_in_editable_mode(project, old_folder, status):
    venv = project.root.parent / "venv"
    site = venv / "lib/python{}.{}/site-packages".format(*sys.version_info)
    site.mkdir(parents=True)
    (site / "__editable__.calc.pth").write_text(f"{project.root}/src\n")
    (venv / "pyvenv.cfg").write_text(
        f"home = {os.path.dirname(os.path.realpath(sys.executable))}\n"
    )
    (venv / "bin").mkdir()
    (python := venv / "bin/python").symlink_to(os.path.realpath(sys.executable))
    project.write(f"{old_folder}/calc.py", "if __name__ == '__main__': print(12)")
    calc.commit(project)
    project.write("src/calc.py", "if __name__ == '__main__': print(8)")
    origin = f'origin = ["{python}", "-c", "import calc; print(calc.__file__)"]'
    calc.configure(
        project, 'env = { PYTHONPATH = "{source}/src" }\n' + origin, f'"{python} -m calc"'
    )
    calc.guard(project)
    ran = witness(project, "HEAD")
    assert ran.exit == status
    assert ("wrong-origin" if status else "+12") in ran.output
