"""A seeded share of the four laws. tools/try_laws.py tries them for as long as it is told."""

import pytest
from hypothesis import HealthCheck, given, seed, settings

from laws.features import PAIRS, feature_sets, pairs_in
from laws.running import try_law


@pytest.mark.parametrize(("law", "examples"), [("1", 15), ("2", 25), ("3", 8), ("4", 12)])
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
