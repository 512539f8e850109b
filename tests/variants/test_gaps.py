"""A known failure may lie in a variant."""

GAP = '[gap]\nreference = "#12"\nfindings = ["golden-mismatch"]\n'
SEEDED = '[[variant]]\nname = "v"\nrewrite = ["sh", "-c", "echo $CONFORM_SEED >n"]\nseeds = 2\n'
FAILS_ON_SEED_2 = "grep 2 n; echo ok"


def gap(project, name, script, variant=SEEDED):
    scope = "" if name == "in-the-entry" else 'variant = "v"\n'
    project.entry(name, script, "ok\n", toml=GAP + scope + variant, files={"n": ""})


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


def test_a_gap_is_for_the_entry_or_for_one_variant(project):
    gap(project, "plain-breaks", "echo no")
    gap(project, "in-the-entry", FAILS_ON_SEED_2)
    gap(
        project,
        "other-breaks",
        f"printf %s $X; {FAILS_ON_SEED_2}",
        SEEDED + '[[variant]]\nname = "w"\nenv.X = "x"',
    )
    gap(project, "unknown", "echo ok", "")
    ran = project.run()
    assert ran.codes("plain-breaks") == ran.codes("other-breaks") == ["golden-mismatch"]
    assert "name the `variant`" in ran.findings("in-the-entry")[-1]["help"]
    assert ran.codes("unknown") == ["bad-entry"]


def test_the_wrong_output_of_a_variant_can_be_pinned(project):
    gap(
        project, "e", FAILS_ON_SEED_2, SEEDED.replace("$CONFORM_SEED", "2").replace("seeds = 2", "")
    )
    project.write("corpus/e/golden/@gap/main.stdout", "2\nok\n")
    assert project.run().statuses == {"e": "gap"}
    project.write("corpus/e/golden/@gap/main.stdout", "3\nok\n")
    assert "gap-changed" in project.run().codes()
