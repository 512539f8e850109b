"""Exemptions stay true, and only shrink."""

import pytest

from prove import calc
from prove.lists import exempt, inventory, items, probe
from support import Project


def test_an_exemption_for_an_item_that_is_gone_or_covered_is_stale(project):
    inventory(project, "flags", "--loud --pdb")
    probe(project, "loud", 'extra_args = "--loud"', "flags:--loud")
    stale = ["flags:--loud", "flags:--gone", "other:--pdb", "flags:--pdb@env", ""]
    exempt(project, "flags:--pdb", *stale)
    ran = project.conform("inventory")
    assert (ran.exit, ran.codes(), items(ran, "exempt")) == (
        1,
        ["stale-exemption"],
        ["flags:--pdb"],
    )
    assert [each["message"].split("`")[1] for each in ran.findings()] == stale


def test_a_reason_that_holds_is_accepted(project):
    inventory(project, "flags", "--pdb")
    exempt(project, "flags:--pdb", more='check = "grep -q pdb flags.txt"')
    assert project.conform("inventory", "--no-run").exit == 0


def test_the_reason_is_checked(project):
    reasons = {
        "--untrue": ("It is last in the list.", "grep -q gdb flags.txt"),
        "--unchecked": ("It is last in the list.", "no-such-program"),
        "--unsaid": ("TODO", "true"),
    }
    inventory(project, "flags", " ".join(reasons))
    tables = (
        f'[[exempt]]\nitem = "flags:{flag}"\nreason = "{reason}"\ncheck = "{check}"\n'
        for flag, (reason, check) in reasons.items()
    )
    project.write("exemptions.toml", "".join(tables))
    ran = project.conform("inventory", "--no-run")
    assert (ran.exit, ran.codes()) == (1, ["stale-exemption"])
    faulty = [each["message"].split("`")[1] for each in ran.findings()]
    assert faulty == [f"flags:{flag}" for flag in reasons]


def test_having_no_probe_does_not_excuse_an_item_from_the_other_list(project):
    inventory(project, "flags", "--pdb --trace")
    inventory(project, "manual", "--trace", 'covered_by = "flags"')
    exempt(project, "flags:--pdb", "flags:--trace")
    assert project.conform("inventory").codes() == ["inventory-mismatch"]
    exempt(project, "flags:--pdb", "flags:--trace", "manual:--pdb")
    assert project.conform("inventory").exit == 0


@pytest.mark.needs("git")
def test_exemptions_only_shrink_unless_their_inventory_is_new(project):
    inventory(project, "flags", "--pdb --loud")
    inventory(project, "settings", "loud quiet", 'surfaces = ["flag", "env"]')
    exempt(project, "flags:--pdb", "flags:--loud", "settings:loud", "settings:quiet@env")
    calc.commit(project)
    probe(project, "loud", 'extra_args = "--loud"', "flags:--loud", "settings:loud@flag")
    inventory(project, "codes", "E1", 'covered_by = "refusals"')
    project.write("flags.txt", "--pdb\n--loud\n--new")
    exempt(project, "flags:--pdb", "flags:--new", "settings:loud@env", "settings:quiet", "codes:E1")
    assert project.conform("inventory").exit == 0
    ran = project.conform("inventory", "--base", "HEAD")
    assert (ran.exit, ran.codes()) == (1, ["new-exemption"])
    added = [each["message"].split("`")[1] for each in ran.findings()]
    assert added == ["flags:--new", "settings:quiet"]
    assert "codes" in ran.report["notes"][0]


@pytest.fixture(scope="module")
def newly_exempt(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("exempt"))
    (project.root / "conform.toml").unlink()
    calc.commit(project, "Nothing yet")
    inventory(project, "flags", "--pdb")
    calc.commit(project)
    exempt(project, "flags:--pdb")
    return project


@pytest.mark.needs("git")
@pytest.mark.parametrize(("base", "status"), [("HEAD", 1), ("HEAD~1", 0), ("missing", 3)])
def test_a_base_with_no_exemptions_no_corpus_or_no_commit(newly_exempt, base, status):
    assert newly_exempt.conform("inventory", "--base", base).exit == status
