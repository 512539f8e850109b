"""docs/examples/inventory passes, and catches what its README says that it does."""

import shutil

import pytest

from prove.lists import items
from support import TOP, Project


def with_example(project):
    shutil.copytree(TOP / "docs/examples/inventory", project.root, dirs_exist_ok=True)
    return project


def plant(example, old, new):
    source = example.read("tally.py").decode()
    assert source.count(old) == 1
    example.write("tally.py", source.replace(old, new))


def test_it_passes(project):
    example = with_example(project)
    ran = example.conform("inventory")
    assert (ran.exit, len(items(ran, "covered"))) == (0, 2 + 2 * 3 + 2)
    assert set(ran.statuses) == {path.name for path in (example.root / "corpus").iterdir()}


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    example = with_example(Project(tmp_path_factory.mktemp("planted")))
    plant(example, "text = text.lower()", "text.lower()")
    plant(example, "    options = ", '    parser.add_argument("--sort")\n    options = ')
    return example.conform("inventory")


def uncovered(ran, inventory):
    return [item for item in items(ran, "uncovered") if item.startswith(f"{inventory}:")]


def test_a_setting_that_is_read_but_can_never_matter(planted):
    assert (planted.exit, planted.codes()) == (1, ["inert-variant", "uncovered-item"])
    surfaces = ("flag", "env", "file")
    assert uncovered(planted, "settings") == [f"settings:fold@{each}" for each in surfaces]


def test_a_new_flag_with_no_probe(planted):
    assert (uncovered(planted, "flags"), uncovered(planted, "codes")) == (["flags:--sort"], [])
