"""A sparse checkout, an empty submodule or an LFS pointer gives no verdict on what it touches."""

import shutil

import pytest

from forms.lint import FORMS, set_up

POINTER = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'0' * 64}\nsize 7\n"
NO_VERDICT = (3, ["incomplete-checkout"])


def with_form(project, form):
    """Returns the file that holds its answer. Another entry stays whole."""
    set_up(project)
    for name, text in FORMS[form][2].items():
        project.write(name, text)
    project.entry("whole", stdout="hi\n", files={"main.x": "say hi\n"})
    return FORMS[form][1][0]


def verdict(project, *selectors):
    ran = project.run(*selectors)
    return ran.exit, [finding["code"] for finding in ran.report["findings"]]


@pytest.mark.parametrize("form", FORMS)
def test_a_sparse_checkout(project, form):
    answer = with_form(project, form)
    project.commit()
    project.git("sparse-checkout", "set", "--no-cone", "/*", f"!/{answer}")
    assert verdict(project) == NO_VERDICT
    assert verdict(project, "whole") == (0, [])


@pytest.mark.parametrize("form", ["folder", "pair", "example", "archive"])
def test_an_lfs_pointer(project, form):
    answer = with_form(project, form)
    project.write(answer, POINTER)
    project.commit()
    assert verdict(project) != NO_VERDICT
    project.write(".gitattributes", f"/{answer} filter=lfs\n")
    assert verdict(project) == verdict(project, "g") == NO_VERDICT
    assert verdict(project, "whole") == (0, [])


@pytest.mark.parametrize(
    ("form", "folder"), [("folder", "corpus/g"), ("pair", "suite"), ("pair", "suite/d")]
)
def test_an_empty_submodule(project, form, folder):
    with_form(project, form)
    inner = shutil.move(project.root / folder, project.root.parent / "inner")
    for words in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "Start"]):
        project.git(*words, cwd=inner)
    project.commit()
    project.git("submodule", "add", "-q", inner, folder)
    project.commit()
    assert verdict(project) == (0, [])
    project.git("submodule", "deinit", "-q", folder)
    assert verdict(project) == NO_VERDICT
    assert verdict(project, "whole") == (0, [])
