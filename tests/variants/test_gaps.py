"""A known failure may lie in a variant."""

GAP = '[gap]\nreference = "#12"\nfindings = ["golden-mismatch"]\n'
SEEDED = '[[variant]]\nname = "v"\nrewrite = ["sh", "-c", "echo $CONFORM_SEED >n"]\nseeds = 2\n'
FAILS_ON_SEED_2 = "grep 2 n; echo ok"


def gap(project, name, script, variant=SEEDED):
    project.entry(name, script, "ok\n", toml=GAP + variant, files={"n": ""})


def test_a_gap_must_fail_in_its_own_way(project):
    gap(project, "in-the-variant", FAILS_ON_SEED_2)
    gap(project, "in-the-entry", "echo no")
    gap(project, "closed", "echo ok")
    gap(project, "worse", "grep 2 n && kill -9 $$; echo ok")
    gap(project, "inert", "echo ok", '[[variant]]\nname = "v"\nrewrite = "true"')
    ran = project.run()
    assert ran.statuses == {
        "in-the-variant": "gap",
        "in-the-entry": "gap",
        "closed": "failed",
        "worse": "failed",
        "inert": "failed",
    }
    assert ran.codes("closed") == ["gap-closed"]
    assert "crashed" in ran.codes("worse")
    assert "inert-variant" in ran.codes("inert")


def test_leaving_the_variants_out_does_not_close_a_gap(project):
    gap(project, "e", FAILS_ON_SEED_2)
    assert project.run("--no-variants").statuses == {"e": "gap"}


def test_repeating_a_seed_that_passes_does_not_close_a_gap(project):
    gap(project, "e", FAILS_ON_SEED_2)
    assert project.run("--variant", "v", "--seed", "1").statuses == {"e": "gap"}
