"""The matchers against slow, plain statements of their rules."""

import io
import json
import random
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from conform.common.changes import changes
from conform.common.wildcard import escape
from conform.judge import wildcards
from conform.judge.compare import agree, updated
from conform.report.excerpts import diff

TRICKY = (b"a", b"b", b"\n", b"\n", b"...", b"[..]", b"\\", b"\r", b"\xff", b"[", b".")
LINES = (b"a\n", b"b\n", b"ab\n", b"ba\n", b"\n", b"aab\n")
GOLDENS = (b"a\n", b"b\n", b"...\n", b"[..]\n", b"a[..]\n", b"[..]b\n", b"a[..]a[..]b\n")
JSON = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats(allow_nan=False, allow_infinity=False)
    | st.text(),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=2), inner, max_size=3)
    ),
    max_leaves=8,
)


def pairs(left, right, count=1000):
    """Two texts, each made of one of its side's sets of pieces. Short ones often match."""
    chance = random.Random(7)

    def text(sets):
        pieces = chance.choice(sets)
        most = chance.choice([3, 7 if pieces is GOLDENS else 14])
        return b"".join(chance.choices(pieces, k=chance.randint(0, most)))

    return [(text(left), text(right)) for _ in range(count)]


def test_wildcards_match_as_the_regular_expression_does():
    for golden, actual in pairs([GOLDENS], [LINES]):
        pattern = golden.replace(b"...\n", b"(?:.*\n)*").replace(b"[..]", b".*")
        is_match = bool(re.fullmatch(pattern, actual))
        assert wildcards.matches(golden, actual) == is_match, (golden, actual)


def test_an_escaped_text_matches_itself_alone():
    for text, other in pairs([TRICKY], [TRICKY]):
        assert wildcards.matches(escape(text), text), text
        for each in (other, text + other, other + text):
            assert wildcards.matches(escape(text), each) == (text == each), (text, each)


@pytest.mark.parametrize("mode", ["wildcard", "unordered"])
def test_an_updated_golden_passes(mode):
    for golden, actual in pairs([GOLDENS, TRICKY], [LINES, TRICKY], 500):
        assert agree(updated(golden, actual, mode, 0), actual, mode, 0), (golden, actual)


def test_unordered_is_sorting():
    for golden, other in pairs([LINES], [LINES]):
        for actual in (other, b"".join(sorted(io.BytesIO(golden)))):
            same = sorted(io.BytesIO(golden)) == sorted(io.BytesIO(actual))
            assert agree(golden, actual, "unordered", 0) == same, (golden, actual)


@given(JSON, JSON)
def test_an_updated_json_golden_holds_the_same_value(old, new):
    golden = updated(json.dumps(old).encode(), json.dumps(new).encode(), "json", 0)
    assert json.loads(golden) == new
    assert agree(golden, json.dumps(new, indent=1, sort_keys=True).encode(), "json", 0)


def test_applying_the_changes_gives_the_new_text():
    chance = random.Random(7)
    for pair in pairs([TRICKY, LINES], [TRICKY, LINES], 100):
        old, new = (text * chance.randint(1, chance.choice([3, 60])) for text in pair)
        rebuilt, position = b"", 0
        for change in changes(old, new):
            line = old.count(b"\n", 0, change.offset) + 1
            assert change.line == line or change.offset == len(old), (old, new)
            rebuilt += old[position : change.offset] + b"".join(change.added)
            position = change.offset + len(b"".join(change.removed))
        assert rebuilt + old[position:] == new, (old, new)
        assert bool(diff(old, new)) == (old != new), (old, new)
