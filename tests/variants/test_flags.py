"""Choosing which runs to make, and saying so when they are not all of them."""

import pytest

from support import SH

SEEDED = '[[variant]]\nname = "v"\nrewrite = ["sh", "-c", "echo $CONFORM_SEED >n"]\nseeds = 3\n'


@pytest.fixture
def fails_on_seed_5(project):
    project.entry("e", "grep 5 n; echo ok", "ok\n", toml=SEEDED, files={"n": ""})
    return project


@pytest.mark.parametrize(("seeds", "runs", "failing"), [(1, 3, []), (6, 6, [5])])
def test_seeds_widens_a_run_and_never_narrows_it(fails_on_seed_5, seeds, runs, failing):
    ran = fails_on_seed_5.run("--seeds", seeds)
    assert ran.entry("e")["variants"][0]["runs"] == runs
    assert [finding["seed"] for finding in ran.findings()] == failing
    assert not ran.report["partial"]


def test_a_seed_from_a_wider_run_can_be_repeated(fails_on_seed_5):
    ran = fails_on_seed_5.run("--variant", "v", "--seed", 5)
    assert (ran.exit, [finding["seed"] for finding in ran.findings()]) == (1, [5])
    assert ran.report["partial"]


def test_no_variants_is_marked_partial(project):
    project.entry("e", "cat n; echo ok", "ok\n", toml=SEEDED, files={"n": ""})
    ran = project.run("--no-variants")
    assert (ran.exit, ran.report["partial"]) == (0, True)
    assert "partial" in ran.stdout.splitlines()[-1]
    assert ran.entry("e")["variants"][0]["status"] == "skipped"


@pytest.mark.parametrize(
    "flags", ["--variant w", "--variant once --seed 2", "--seed 1", "--no-variants --variant v"]
)
def test_a_choice_of_no_run_is_an_error(project, flags):
    toml = SEEDED + '[[variant]]\nname = "once"\nextra_args = "x"'
    project.entry("e", "echo ok", "ok\n", toml=toml)
    assert project.run(*flags.split()).exit == 2


def test_variants_of_a_failing_entry_are_not_run(project):
    project.entry("e", "echo no", "ok\n", toml=SEEDED)
    ran = project.run()
    assert [finding["variant"] for finding in ran.findings()] == [None]
    assert ran.entry("e")["variants"][0]["status"] == "skipped"


def test_a_refusal_that_the_entry_has_anyway_is_inert(project):
    project.config(SH + "[refusal]\nargs = 'main.sh'\npattern = '^(?P<code>E1)$'")
    toml = '[[variant]]\nname = "v"\ntransform = "garble"\npaths = "unread"\noutcome = "refused"'
    project.entry("e", "echo E1; exit 1", toml=toml, files={"refuses.txt": "E1", "unread": "text"})
    assert project.run().codes() == ["inert-variant"]
    assert "did you mean `v`?" in project.run("--variant", "vv").stderr
