"""A known failure may lie in a variant."""

import pytest

from support import Project

GAP = '[gap]\nreference = "#12"\nfindings = ["golden-mismatch"]\n'
SEEDED = '[[variant]]\nname = "v"\nrewrite = ["sh", "-c", "echo $CONFORM_SEED >n"]\nseeds = 2\n'
FAILS_ON_SEED_2 = "grep 2 n; echo ok"


def gap(project, name, script, variant=SEEDED, scope='variant = "v"\n'):
    project.entry(name, script, "ok\n", toml=GAP + scope + variant, files={"n": ""})


@pytest.fixture(scope="module")
def ran(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("gaps"))
    gap(project, "in-the-variant", FAILS_ON_SEED_2)
    gap(project, "in-the-entry", "echo no", scope="")
    gap(project, "closed", "echo ok")
    gap(project, "worse", "grep 2 n && kill -9 $$; echo ok")
    gap(project, "inert", "echo ok", '[[variant]]\nname = "v"\nrewrite = "true"')
    gap(project, "plain-breaks", "echo no")
    gap(project, "unscoped", FAILS_ON_SEED_2, scope="")
    second = SEEDED + '[[variant]]\nname = "w"\nenv.X = "x"'
    gap(project, "other-breaks", f"printf %s $X; {FAILS_ON_SEED_2}", second)
    gap(project, "unknown", "echo ok", "")
    unseeded = SEEDED.replace("$CONFORM_SEED", "2").replace("seeds = 2", "")
    for name, output in {"pinned": "2\nok\n", "changed": "3\nok\n"}.items():
        gap(project, name, FAILS_ON_SEED_2, unseeded)
        project.write(f"corpus/{name}/golden/@gap/main.stdout", output)
    return project.run()


def test_a_gap_must_fail_in_its_own_way(ran):
    assert [ran.statuses[name] for name in ("in-the-variant", "in-the-entry")] == ["gap"] * 2
    assert [ran.statuses[name] for name in ("closed", "worse", "inert")] == ["failed"] * 3
    assert ran.codes("closed") == ["gap-closed"]
    assert "crashed" in ran.codes("worse")
    assert "inert-variant" in ran.codes("inert")


def test_leaving_the_variants_out_does_not_close_a_gap(project):
    gap(project, "e", FAILS_ON_SEED_2)
    assert project.run("--no-variants").statuses == {"e": "gap"}


def test_repeating_a_seed_that_passes_does_not_close_a_gap(project):
    gap(project, "e", FAILS_ON_SEED_2)
    assert project.run("--variant", "v", "--seed", "1").statuses == {"e": "gap"}


def test_a_gap_is_for_the_entry_or_for_one_variant(ran):
    assert ran.codes("plain-breaks") == ran.codes("other-breaks") == ["golden-mismatch"]
    assert "name the `variant`" in ran.findings("unscoped")[-1]["help"]
    assert ran.codes("unknown") == ["bad-entry"]


def test_the_wrong_output_of_a_variant_can_be_pinned(ran):
    assert ran.statuses["pinned"] == "gap"
    assert "gap-changed" in ran.codes("changed")
