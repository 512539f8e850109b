"""What covers an item of an inventory."""

import pytest

from forms import lint
from prove import calc
from prove.lists import inventory, items, probe
from support import Project

LOUD = 'extra_args = "--loud"'
SURFACES = 'surfaces = ["flag", "env", "file"]\n'


def bad_probes(ran):
    found = (each for each in ran.findings() if each["code"] == "bad-probe")
    return sorted(each["path"].removeprefix("corpus/") for each in found)


def test_an_item_needs_a_probe_that_passes(project):
    inventory(project, "flags", "--loud --bad --dead --new")
    probe(project, "loud", LOUD, "flags:--loud")
    probe(project, "dead", 'extra_args = "--dead"', "flags:--dead")
    refused = '[[variant]]\nname="v"\nextra_args="--bad"\noutcome="refused"\ncovers="flags:--bad"'
    project.entry("bad", stdout="hi\n", toml=refused)
    ran = project.conform("inventory")
    assert (ran.exit, ran.codes()) == (1, ["inert-variant", "uncovered-item"])
    assert items(ran, "uncovered") == ["flags:--dead", "flags:--new"]


def test_no_run_checks_completeness_alone_and_says_so(project):
    inventory(project, "flags", "--dead")
    probe(project, "dead", 'extra_args = "--dead"', "flags:--dead")
    ran = project.conform("inventory", "--no-run")
    assert (ran.exit, ran.report["partial"], ran.statuses) == (0, True, {})
    assert "ok (partial)" in ran.stdout
    project.write("flags.txt", "--dead\n--new")
    assert project.conform("inventory", "--no-run").codes() == ["uncovered-item"]


def test_a_probe_s_change_must_name_its_item(project):
    inventory(project, "flags", "--loud --lou --other loud")
    probe(project, "another", LOUD, "flags:--other")
    probe(project, "prefix", LOUD, "flags:--lou")
    probe(project, "unlisted", LOUD, "flags:--gone")
    probe(project, "no-inventory", LOUD, "flag:--loud")
    probe(project, "dotted", 'files = { rc = "loud.level = 1" }', "flags:loud")
    steps = '[[step]]\nname = "main"\nargs = "--other"\n'
    probe(project, "unchanged", 'args = "--other --loud"', "flags:--other", top=steps)
    probe(project, "replaced", 'args = "greet --loud"', "flags:--loud")
    ran = project.conform("inventory")
    expected = ["another", "dotted", "no-inventory", "prefix", "unchanged", "unlisted"]
    assert (bad_probes(ran), items(ran, "covered")) == (expected, ["flags:--loud"])


UNSOUND = {
    "skipped": 'requires = "no-such-program"\n',
    "known": 'gap = { reference = "#9", findings = ["inert-variant"] }\n',
    "malformed": "colour = 1\n",
}


@pytest.fixture(scope="module")
def unsound(tmp_path_factory):
    """Each entry is the only probe of an inventory with its name."""
    project = Project(tmp_path_factory.mktemp("unsound"))
    for name, top in (UNSOUND | {"sound": ""}).items():
        inventory(project, name, "--loud")
        probe(project, name, LOUD, f"{name}:--loud", top=top)
    return project.conform("inventory")


@pytest.mark.parametrize("name", UNSOUND)
def test_a_skipped_known_or_malformed_entry_covers_nothing(unsound, name):
    assert (unsound.exit, items(unsound, "covered")) == (1, ["sound:--loud"])
    assert f"{name}:--loud" in items(unsound, "uncovered")


def test_each_surface_needs_its_own_probe(project):
    inventory(project, "settings", "loud", SURFACES)
    probe(project, "flag", LOUD, "settings:loud@flag")
    probe(project, "env", 'env = { CALC_LOUD = "1" }\nspelled = "CALC_LOUD"', "settings:loud@env")
    assert items(project.conform("inventory"), "uncovered") == ["settings:loud@file"]
    probe(project, "file", 'files = { rc = "loud = true" }', "settings:loud@file")
    assert project.conform("inventory").exit == 0


def test_a_surface_must_be_reached_in_that_way(project):
    inventory(project, "settings", "loud", SURFACES + 'spelled = { env = "CALC_{ITEM}" }')
    env = 'env = { CALC_LOUD = "1" }\n'
    probe(project, "env", env, "settings:loud@env")
    probe(project, "flag-as-file", LOUD, "settings:loud@file")
    probe(project, "no-surface", LOUD, "settings:loud")
    probe(project, "two", env + LOUD, "settings:loud@env", "settings:loud@flag")
    steps = '[[step]]\nname = "main"\nargs = "greet"\n' + env
    probe(project, "unchanged", env + LOUD, "settings:loud@env", top=steps)
    ran = project.conform("inventory", "--no-run")
    assert set(bad_probes(ran)) == {"flag-as-file", "no-surface", "two", "unchanged"}
    assert items(ran, "covered") == ["settings:loud@env"]


def test_a_code_needs_an_entry_that_really_is_refused_with_it(project):
    inventory(project, "codes", "E1 E2 E3", 'covered_by = "refusals"')
    project.entry("e1", files={"refuses.txt": "e1"})
    project.entry("e2", files={"refuses.txt": "E2"})
    ran = project.conform("inventory")
    assert (ran.exit, items(ran, "uncovered")) == (1, ["codes:E2", "codes:E3"])


def test_a_variant_s_refusal_covers_a_code(project):
    inventory(project, "codes", "E1", 'covered_by = "refusals"')
    refused = '[[variant]]\nname="v"\nextra_args="--bad"\noutcome="refused"\nrefuses="E1"'
    project.entry("plain", toml=refused)
    assert project.conform("inventory").exit == 0


def test_two_lists_must_agree_both_ways(project):
    inventory(project, "flags", "--loud")
    inventory(project, "manual", "--loud", 'covered_by = "flags"')
    probe(project, "loud", LOUD, "flags:--loud")
    assert project.conform("inventory").exit == 0
    project.write("manual.txt", "--gone")
    ran = project.conform("inventory")
    assert [each["code"] for each in ran.findings()] == ["inventory-mismatch"] * 2
    assert "`--gone` is in the inventory `manual`, but not in `flags`" in ran.stdout
    assert "`--loud` is in the inventory `flags`, but not in `manual`" in ran.stdout


def test_an_empty_failed_or_crashed_listing_is_no_inventory(project):
    scripts = {"empty": "", "failed": "echo --a; exit 1", "crashed": "echo --a; echo panic >&2"}
    for name in scripts:
        inventory(project, name, "")
    project.write("tool", calc.knowing(scripts, "#!/bin/sh\ncase $2 in\nesac\n"))
    ran = project.conform("inventory")
    assert (ran.exit, ran.codes()) == (1, ["bad-inventory"])
    assert [each["message"].split("`")[1] for each in ran.findings()] == list(scripts)


def test_another_program_may_give_the_list(project):
    inventory(project, "flags", "--loud --new")
    run = """run = ["sh", "-c", "test -f conform.toml && $CONFORM_SUBJECT list flags"]"""
    project.config(project.read("conform.toml").decode().replace('args = "list flags"', run))
    assert items(project.conform("inventory"), "uncovered") == ["flags:--loud", "flags:--new"]


def test_having_no_inventory_is_no_success(project):
    assert project.conform("inventory").exit == 2


@pytest.mark.parametrize(
    ("source", "uncovered"),
    [
        ("bad #~ error[E1]\nodd #~ warning[W1]\n", []),
        ("bad #~ error[E1]\ntop #~? warning[W1]\n", ["codes:W1"]),
        ("bad #~ error[E1]\ntop #~ warning[W1]\n", ["codes:E1", "codes:W1"]),
    ],
)
def test_an_annotation_that_is_required_and_met_covers_its_code(project, source, uncovered):
    listing = "[[inventory]]\nname = 'codes'\nargs = '--codes'\npattern = '^\\w+$'\n"
    tool = lint.TOOL.replace("awk -v", '[ "$1" = --codes ] && exec printf "E1\\nW1\\n"\nawk -v')
    lint.set_up(project, listing + "covered_by = 'refusals'", tool)
    project.entry("a", files={"main.x": source})
    assert items(project.conform("inventory"), "uncovered") == uncovered
