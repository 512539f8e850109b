"""docs/examples/inventory passes, and catches what its README says that it does."""

import shutil

import pytest

from prove.lists import items
from support import TOP


@pytest.fixture
def example(project):
    shutil.copytree(TOP / "docs/examples/inventory", project.root, dirs_exist_ok=True)
    return project


def plant(example, old, new):
    source = example.read("tally.py").decode()
    assert source.count(old) == 1
    example.write("tally.py", source.replace(old, new))


def test_it_passes(example):
    ran = example.conform("inventory")
    assert (ran.exit, len(items(ran, "covered"))) == (0, 2 + 2 * 3 + 2)
    assert set(ran.statuses) == {path.name for path in (example.root / "corpus").iterdir()}


def test_a_setting_that_is_read_but_can_never_matter(example):
    plant(example, "text = text.lower()", "text.lower()")
    ran = example.conform("inventory")
    assert (ran.exit, ran.codes()) == (1, ["inert-variant", "uncovered-item"])
    assert items(ran, "uncovered") == [f"settings:fold@{each}" for each in ("flag", "env", "file")]


def test_a_new_flag_with_no_probe(example):
    plant(example, "    options = ", '    parser.add_argument("--sort")\n    options = ')
    ran = example.conform("inventory", "--no-run")
    assert (ran.exit, items(ran, "uncovered")) == (1, ["flags:--sort"])
