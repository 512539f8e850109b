"""A second subject that is not installed is a skip that shows."""

import pytest

from variants.cases import CONFIG


@pytest.fixture
def lacking(project):
    project.config(CONFIG)
    for key in ("subject", "oracle"):
        project.entry(key, "echo ok", "ok\n", toml=f'[[variant]]\nname = "v"\n{key} = "absent"')
    return project


@pytest.mark.parametrize(("flags", "env"), [(["-q"], {}), (["--allow-skips"], {"CI": "true"})])
def test_the_skip_is_visible(lacking, flags, env):
    ran = lacking.run(*flags, env=env)
    assert ran.exit == 0
    assert ran.stdout.count("variant v skipped: the subject `absent` is not installed") == 2
    assert [entry["variants"][0]["status"] for entry in ran.report["entries"]] == ["skipped"] * 2


def test_the_skip_fails_under_ci(lacking):
    ran = lacking.run(env={"CI": "true"})
    assert ran.exit == 1
    assert ran.codes("subject") == ran.codes("oracle") == ["skipped-in-ci"]


def test_a_subject_from_the_checkout_may_not_be_missing(lacking):
    installed = 'installed = true\ncommand = ["conform-no-such-program"]'
    lacking.config(CONFIG.replace(installed, 'command = ["{source}/unbuilt"]'))
    ran = lacking.run()
    assert (ran.exit, ran.codes()) == (3, ["subject-missing"])


def test_asking_for_only_that_variant_proves_nothing(lacking):
    ran = lacking.run("--variant", "v")
    assert (ran.exit, ran.codes()) == (3, ["all-skipped"])
