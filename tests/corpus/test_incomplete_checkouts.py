"""A sparse checkout, an empty submodule or an LFS pointer gives no verdict on what it touches."""

import shutil

import pytest

from forms.side_by_side import FORMS, in_group, plant
from forms.suites import install
from support import Project

POINTER = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'0' * 64}\nsize 7\n"
NO_VERDICT = (3, ["incomplete-checkout"])


def with_forms(project, forms):
    """Another entry stays whole."""
    install(project)
    plant(project, forms)
    project.entry("whole", stdout="hi\n", files={"main.x": "say hi\n"})
    return project


def verdict(project, *selectors):
    ran = project.run(*selectors)
    return ran.exit, [finding["code"] for finding in ran.report["findings"]]


def leave_out(project, *forms):
    project.git("sparse-checkout", "set", "--no-cone", "/*", *(f"!/{each.path}" for each in forms))


@pytest.fixture(scope="module")
def committed(tmp_path_factory):
    project = with_forms(Project(tmp_path_factory.mktemp("sparse")), FORMS)
    project.commit()
    return project


@pytest.mark.parametrize("name", FORMS)
def test_a_sparse_checkout(committed, name):
    leave_out(committed, FORMS[name])
    assert verdict(committed) == NO_VERDICT


def test_a_sparse_checkout_has_a_verdict_on_an_entry_that_is_whole(committed):
    leave_out(committed, *FORMS.values())
    assert verdict(committed, "whole") == (0, [])


POINTED = {name: FORMS[name] for name in ("folder", "pair", "example", "archive")}


def give_to_lfs(project, *forms):
    project.write(".gitattributes", "".join(f"/{each.path} filter=lfs\n" for each in forms))


@pytest.fixture(scope="module")
def with_pointers(tmp_path_factory):
    project = with_forms(Project(tmp_path_factory.mktemp("pointers")), POINTED)
    for form in POINTED.values():
        project.write(form.path, POINTER)
    project.commit()
    return project


@pytest.mark.parametrize("name", POINTED)
def test_an_lfs_pointer(with_pointers, name):
    give_to_lfs(with_pointers, POINTED[name])
    assert verdict(with_pointers) == verdict(with_pointers, name) == NO_VERDICT


def test_a_file_that_only_looks_like_an_lfs_pointer_has_a_verdict(with_pointers):
    with_pointers.write(".gitattributes", "* -text\n")
    assert verdict(with_pointers) != NO_VERDICT


def test_lfs_pointers_leave_a_verdict_on_an_entry_that_is_whole(with_pointers):
    give_to_lfs(with_pointers, *POINTED.values())
    assert verdict(with_pointers, "whole") == (0, [])


@pytest.mark.parametrize(
    ("form", "folder"), [("folder", "corpus/g"), ("pair", "suite/g"), ("pair", "suite/g/d")]
)
def test_an_empty_submodule(project, form, folder):
    with_forms(project, {form: in_group("g", form)})
    inner = shutil.move(project.root / folder, project.root.parent / "inner")
    for words in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "Start"]):
        project.git(*words, cwd=inner)
    project.git("init", "-q")
    project.git("submodule", "add", "-q", inner, folder)
    project.commit()
    assert verdict(project) == (0, [])
    project.git("submodule", "deinit", "-q", folder)
    assert verdict(project) == NO_VERDICT
    assert verdict(project, "whole") == (0, [])
