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


def in_a_hook(project, *words):
    """The run, and whether it left the checkout, its git folder and TMPDIR as they were."""
    calc.control(project)
    project.git("add", "-A")
    # Outside the user's checkout, this build writes to whatever index git leads it to.
    calc.registered(project, 'build = [["sh", "-c", "test -f untracked || git add -A"]]')
    project.write(".git/info/exclude", "untracked\n")
    project.write("untracked", "mine")
    os.utime(project.root / "corpus/negate/README.md", (1, 1))
    before = calc.everything(project)
    hook = {"GIT_DIR": project.root / ".git", "GIT_INDEX_FILE": project.root / ".git/index"}
    ran = project.conform(*words, env=hook)
    return ran, (calc.everything(project), list(project.temp.iterdir())) == (before, [])


@pytest.fixture(scope="module")
def uncommitted(tmp_path_factory):
    """A witness in a hook. HEAD has the bug, and pins the wrong answer."""
    project = Project(tmp_path_factory.mktemp("uncommitted"))
    calc.history(project, new=BUGGY)
    calc.entry(project, "double", "double 4", 12)
    calc.commit_tracked(project, "Pin the wrong answer")
    return in_a_hook(project, "witness", "double", "--base", ":/Pin the")


def test_an_uncommitted_fix_and_golden_are_the_ones_tested(uncommitted):
    ran, _ = uncommitted
    assert (ran.exit, ran.report["subject"]["dirty"]) == (0, True)


def test_a_witness_leaves_the_checkout_and_its_git_folder_untouched_even_in_a_hook(uncommitted):
    ran, is_untouched = uncommitted
    assert (ran.exit, is_untouched) == (0, True)


@pytest.mark.parametrize("command", ["mutants", "contract --base base"])
def test_the_checkout_and_its_git_folder_are_untouched_even_in_a_hook(project, command):
    calc.history(project)
    ran, is_untouched = in_a_hook(project, *command.split())
    assert (ran.exit, is_untouched) == (0, True)


@pytest.mark.parametrize(
    ("option", "base", "advice"),
    [("--depth=1", "HEAD~1", "git fetch --unshallow"), ("--filter=blob:none", "base", "partial")],
)
def test_a_clone_that_lacks_the_base_says_what_to_do(project, tmp_path, option, base, advice):
    project.write("data", "old")
    calc.history(project, TOOL)
    project.write("data", "new")
    calc.commit_tracked(project)
    project.git("config", "uploadpack.allowFilter", "true")
    project.git("clone", "-q", option, project.root.as_uri(), tmp_path / "clone")
    ran = witness(project, base, tmp_path / "clone")
    assert (ran.exit, ran.codes()) == (3, ["bad-revision"])
    assert advice in ran.output


@pytest.fixture(scope="module")
def fixed(tmp_path_factory):
    """The subject is in a sub-folder, and its build asks git."""
    project = Project(tmp_path_factory.mktemp("fixed"))
    calc.commit(project, "Before there was one")
    config = 'source = "tools/my calc"\nbuild = ["git describe --tags"]'
    calc.history(project, config=config, tool="tools/my calc/tool")
    return project


@pytest.fixture(scope="module")
def in_a_worktree(fixed, tmp_path_factory):
    """A witness in a worktree of a shallow clone of that."""
    top = tmp_path_factory.mktemp("worktree")
    fixed.git("clone", "-q", "--depth=2", fixed.root.as_uri(), top / "clone")
    fixed.git("worktree", "add", "-q", top / "linked", cwd=top / "clone")
    return witness(fixed, "HEAD~1", top / "linked")


def test_a_worktree_of_a_shallow_clone_will_do_even_for_a_build_that_asks_git(in_a_worktree):
    assert in_a_worktree.exit == 0


@pytest.mark.parametrize("revision", ["no-such-branch", "HEAD:tool", "^base", "base..HEAD"])
def test_a_name_that_is_no_commit(fixed, revision):
    ran = witness(fixed, revision)
    assert (ran.exit, ran.codes()) == (3, ["bad-revision"])


def test_a_subject_in_a_sub_folder(fixed, in_a_worktree):
    assert in_a_worktree.exit == 0
    ran = witness(fixed, "base~1")
    assert (ran.codes(), "has no folder" in ran.output) == (["no-evidence"], True)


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
