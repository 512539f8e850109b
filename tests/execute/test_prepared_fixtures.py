"""A fixture that the subject makes, once."""

import pytest

from processes import status_under_xdist
from prove import calc
from support import MAIN_STEP, SH


@pytest.fixture
def prepared(project):
    project.log = project.root.parent / "made"
    fill = f"echo >>{project.log}; cat seed >made; touch -d 2001-02-03 made"
    project.config(f"{SH}{MAIN_STEP}[[fixture.cache.step]]\nname = 'fill'\nargs = ['-c', '{fill}']")
    project.write("fixtures/cache/seed", "hi\n")
    for name in "abcdef":
        script = "cat ../cache/made; date -r ../cache/made +%Y; echo spoilt >../cache/made"
        project.entry(name, script, "hi\n2001\n", toml="fixtures = 'cache'")
    project.entry("plain", "echo hi", "hi\n")
    return project


def test_it_is_made_once_and_each_entry_gets_a_copy_with_its_times(prepared):
    assert prepared.run("plain").exit == 0 and not prepared.log.exists()
    assert prepared.run("-j4").exit == 0
    assert prepared.log.read_text() == "\n" and not list(prepared.temp.iterdir())


def test_xdist_workers_share_it(prepared):
    assert status_under_xdist(prepared, 2) == 0
    assert prepared.log.read_text() == "\n" and not list(prepared.temp.glob("c*-*"))


def test_if_it_fails_its_entries_have_no_verdict_and_its_output_is_shown(prepared):
    (prepared.root / "fixtures/cache/seed").rename(prepared.root / "fixtures/cache/other")
    ran = prepared.run()
    assert (ran.exit, ran.codes(), ran.statuses["plain"]) == (3, ["fixture-failed"], "passed")
    assert "seed: No such file" in ran.stdout and prepared.log.read_text() == "\n"


def test_the_cache_sees_its_seed_change(prepared):
    prepared.run("a", "--cache")
    assert prepared.run("a", "--cache").entry("a")["cached"] and prepared.log.read_text() == "\n"
    prepared.write("fixtures/cache/seed", "ho\n")
    assert prepared.run("a", "--cache").codes() == ["golden-mismatch"]


def test_a_base_makes_its_own(project):
    fixture = "[[fixture.sum.step]]\nname = 'fill'\nargs = 'double 4'\nsave = 'eight'\n"
    calc.history(project, config=calc.VERSION + fixture)
    steps = "[[step]]\nname = 'main'\nshell = '$CONFORM_SUBJECT; cat ../sum/eight'"
    project.entry("double", stdout="8\n", toml=f"fixtures = 'sum'\n{steps}")
    assert project.conform("witness", "double", "--base", "base").exit == 0


def test_what_cannot_be_copied_is_the_fixtures_fault(prepared):
    prepared.config(f"{SH}{MAIN_STEP}[[fixture.cache.step]]\nname = 'fill'\nrun = 'mkfifo p'")
    assert prepared.run("a").codes() == ["fixture-failed"]
