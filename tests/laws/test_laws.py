"""A seeded share of the laws. tools/try_laws.py tries them for as long as it is told."""

import subprocess

import pytest
from hypothesis import HealthCheck, given, seed, settings

from laws.features import PAIRS, feature_sets, pairs_in
from laws.projects import project_of
from laws.running import try_law


@pytest.mark.parametrize(
    ("law", "examples"), [("1", 15), ("2", 25), ("3", 8), ("4", 12), ("5", 12), ("6", 8)]
)
def test_law(law, examples):
    try_law(law, examples, start=1)


def test_the_generator_reaches_every_pair_of_features_that_a_user_can_write():
    reached = set()

    @settings(
        max_examples=1000, database=None, deadline=None, suppress_health_check=list(HealthCheck)
    )
    @given(feature_sets())
    def note(features):
        reached.update(pairs_in(features))

    for number in range(20):
        if reached != PAIRS:
            seed(number)(note)()
    assert reached == PAIRS


@pytest.mark.parametrize(
    ("kind", "allowed"),
    [
        ("drop", ["a c", "b c"]),
        ("add", ["a damaged b c", "a b damaged c"]),
        ("change", ["damaged b c", "a damaged c"]),
        ("swap", ["b a c"]),
    ],
)
def test_the_generated_subject_does_just_the_damage_that_is_planted(kind, allowed):
    with project_of([]) as project:
        project.write("src/damage", f"n all {kind}\n")
        project.write("a.x", "name n\nsay a\nsay b\nsay c\n")
        ran = subprocess.run(
            ["sh", "./src/tool", "a.x"],
            cwd=project.root,
            capture_output=True,
            text=True,
            check=True,
        )
    assert (" ".join(ran.stdout.splitlines()) in allowed, ran.stderr) == (True, "")
