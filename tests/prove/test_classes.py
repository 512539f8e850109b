"""The registry of bug classes: its faults, its search and its derived coverage."""

import pytest

from prove import calc

GAP = '[gap]\nreference = "#9"\nfindings = ["golden-mismatch"]\n'


def gaps(reference="#9", canary="known"):
    return f'[{{ description = "Zero drifts.", reference = "{reference}", canary = "{canary}" }}]'


FAULTS = {
    "undotted": ({"id": '"undotted"'}, "dotted"),
    "a.blank": ({"invariant": '" "'}, "invariant"),
    "a.todo": ({"invariant": '"TODO"'}, "invariant"),
    "a.unfixed": ({"fixed_by": "[]"}, "fixed_by"),
    "a.no_oracle": ({"oracle": None}, "oracle"),
    "a.odd_oracle": ({"oracle": '"hunch"'}, "oracle"),
    "a.lost_mutant": ({"mutants": '["lost.patch"]'}, "lost.patch"),
    "a.lost_test": ({"tests": '["lost.py"]'}, "lost.py"),
    "a.unreferenced": ({"gaps": gaps(reference="")}, "reference"),
    "a.lost_canary": ({"gaps": gaps(canary="lost")}, "no entry"),
    "a.sound_canary": ({"gaps": gaps(canary="double")}, "not a [gap] entry"),
    "a.malformed_canary": ({"gaps": gaps(canary="malformed")}, "malformed"),
    "a.twice": ({}, "more than once"),
    "a.empty": ({}, "no well-formed entry"),
}


@pytest.fixture
def project(project):
    calc.registered(project, '[subjects.table]\ncommand = ["{source}/table"]')
    calc.entry(project, "known", "double 0", 1, GAP)
    return project


def test_every_fault_is_found_in_one_pass_and_only_in_its_class(project):
    tables = [calc.table(**{"id": f'"{name}"'} | keys) for name, (keys, _) in FAULTS.items()]
    project.write("classes.toml", "".join([*tables, calc.table(id='"a.twice"'), calc.table()]))
    for name in FAULTS.keys() - {"a.empty"}:
        calc.guard(project, name, bug_class=name)
    calc.guard(project, "malformed", "colour = 1\n" + GAP)
    ran = project.conform("classes")
    assert (ran.exit, ran.codes()) == (1, ["bad-class"])
    messages = [each["message"] for each in ran.findings()]
    assert len(messages) == len(FAULTS)
    for name, (_, complaint) in FAULTS.items():
        assert any(complaint in each.partition(f"class `{name}`")[2] for each in messages), name


@pytest.mark.parametrize("command", ["classes", "run"])
def test_an_entry_of_an_unknown_class_is_rejected(project, command):
    calc.guard(project, "stray", bug_class="sums.dubling")
    ran = project.conform(command)
    assert (ran.exit, ran.statuses["stray"], ran.codes("stray")) == (
        1,
        "rejected",
        ["unknown-class"],
    )


def test_coverage_is_derived_and_a_known_failure_adds_none(project):
    inherited = '[[variant]]\nname = "agrees"\nclass = "sums.doubling"\noracle = "table"\n'
    project.write("conform.toml", project.read("conform.toml").decode() + "\n" + inherited)
    unproven = '[[variant]]\nname = "unproven"\ntransform = "locale"\n'
    calc.entry(project, "known", "double 0", 1, unproven + GAP, "sums.doubling")
    project.write("classes.toml", calc.table(gaps=gaps()))
    ran = project.conform("classes")
    (about,) = ran.report["classes"]
    assert ran.exit == 0
    assert about["entries"] == ["double", "known"]
    assert about["variants"] == ["agrees", "moved"]
    assert about["subjects"] == ["subject", "table"]
    for text in ("Doubling gives twice", "#7", "double, known", "agrees, moved", "Zero drifts."):
        assert text in ran.stdout


def test_coverage_cannot_be_declared(project):
    project.write("classes.toml", calc.table(variants='["imagined"]'))
    assert project.conform("classes").exit == 2


@pytest.mark.parametrize(
    ("words", "found"),
    [("TWICE #7", ["sums.doubling"]), ("negate", ["sums.sign"]), ("twice sign", [])],
)
def test_search_wants_every_word(project, words, found):
    sign = calc.table(id='"sums.sign"', invariant='"It flips."')
    project.write("classes.toml", calc.table() + sign)
    calc.entry(project, "negate", "negate 4", -4, bug_class="sums.sign")
    ran = project.conform("classes", *words.split())
    assert [each["id"] for each in ran.report["classes"]] == found
    assert ran.exit == (0 if found else 2)


def test_a_search_still_checks_the_classes_that_it_leaves_out(project):
    project.write("classes.toml", calc.table() + calc.table(id='"sums.sign"'))
    assert project.conform("classes", "sums.doubling").codes() == ["bad-class"]
