"""Trying a law on generated corpora."""

from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis import strategies as st

from laws import shortcuts, sweeps, unread, witnesses, writes, wrong_subject
from laws.cases import corpora

LAWS = {"1": wrong_subject, "2": unread, "3": shortcuts, "4": writes, "5": sweeps, "6": witnesses}


def try_law(
    law, examples, start, *, program=None, without=(), shrinks=False, tried=lambda cases: None
):
    """`start` is the seed. `tried` is told of each corpus before it is used."""

    @seed(start)
    @settings(
        max_examples=examples,
        deadline=None,
        database=None,
        suppress_health_check=list(HealthCheck),
        report_multiple_bugs=False,
        phases=[Phase.generate, Phase.shrink] if shrinks else [Phase.generate],
    )
    @given(corpora(without), st.data())
    def holds(cases, data):
        tried(cases)
        LAWS[law].check(cases, data, program)

    holds()
