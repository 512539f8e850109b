"""Variants in conform.toml and group.toml reach the entries that they name, and no others."""

import pytest

from support import MAIN_STEP, README, SH, Project


def variant(name, keys=""):
    return f'[[variant]]\nname = "{name}"\nextra_args = "x"\n{keys}\n'


def test_variants_add_up_from_the_top_to_the_entry(project):
    project.config(
        SH
        + MAIN_STEP
        + variant("all")
        + variant("glob", 'entries = ["g/*"]')
        + variant("class", 'class = "a.b"')
    )
    project.write(
        "classes.toml", '[[class]]\nid = "a.b"\ninvariant = "It holds."\noracle = "table"'
    )
    project.write("corpus/g/group.toml", variant("group") + variant("near", 'entries = ["two"]'))
    project.entry("g/one", "echo ok", "ok\n", toml=variant("own"))
    project.entry("g/two", "echo ok", "ok\n")
    project.entry("member", "echo ok $1", "ok\n", readme=README + "class: a.b\n")
    ran = project.run()
    assert {e["id"]: [v["name"] for v in e["variants"]] for e in ran.report["entries"]} == {
        "g/one": ["all", "glob", "group", "own"],
        "g/two": ["all", "glob", "group", "near"],
        "member": ["all", "class"],
    }
    assert ran.statuses == {"g/one": "passed", "g/two": "passed", "member": "failed"}
    assert [finding["variant"] for finding in ran.findings()] == ["all", "class"]


def test_a_variant_for_no_entry_is_inert(project):
    project.config(SH + MAIN_STEP + variant("top", 'entries = ["g/*", "gg/*"]'))
    project.write("corpus/g/group.toml", variant("group", 'entries = ["tow"]'))
    project.entry("g/two", "echo ok", "ok\n")
    ran = project.run()
    assert ran.exit == 1
    assert {(each["code"], each["variant"]) for each in ran.findings()} == {
        ("inert-variant", "top"),
        ("inert-variant", "group"),
    }


@pytest.fixture(scope="module")
def under_a_variant(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("inherited"))
    project.config(SH + MAIN_STEP + variant("v"))
    project.entry("shadows", "echo ok", "ok\n", toml=variant("v"))
    limited = '[[variant]]\nname = "w"\ntransform = "crlf"\nsteps = "main"'
    project.entry("limits", "echo ok", "ok\n", toml=limited)
    return project.run()


def test_an_entry_cannot_shadow_an_inherited_variant(under_a_variant):
    ran = under_a_variant
    assert (ran.statuses["shadows"], ran.codes("shadows")) == ("rejected", ["bad-entry"])


def test_steps_that_limit_nothing_are_refused(under_a_variant):
    assert under_a_variant.codes() == under_a_variant.codes("limits") == ["bad-entry"]


def test_the_variants_of_entries_tables_add_up_by_name(project):
    project.config(SH + MAIN_STEP)
    tables = """
        entries."*".variant = [{ name = "wide", env.A = "1" }, { name = "twice", extra_args = "x" }]
        entries.none.variant = []
    """
    project.write("corpus/g/group.toml", tables)
    own = "variant = [{ name = 'twice', env.B = '1' }, { name = 'own', env.C = '1' }]"
    project.entry("g/more", "echo ok $1", "ok\n", toml=own)
    project.entry("g/none", "echo ok $1", "ok\n")
    ran = project.run()
    assert ran.exit == 0
    assert {each["name"] for each in ran.entry("g/more")["variants"]} == {"wide", "twice", "own"}
    assert not ran.entry("g/none").get("variants")
