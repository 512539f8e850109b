"""Blanking may join failures, but never hides what changed. Both laws, on generated pairs."""

import random
from itertools import product

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from conform.judge.causes.lines import text_differences

NAMES = ["x", "count", "u64", "Vec<T>", "a.b.c", "list[int]", "é", "two words"]
FILLER = ["lorem", "ipsum,", "(dolor)", "sit", "amet"]
PLACES = ["{file}:{line}: error[E1]: ", "{file}:{line}:{column}: warning: ", "error: ", ""]
REWORDINGS = [
    ("cannot find '{name}' here", "did not find '{name}' here"),
    ('"{name}" is undefined', 'undefined name "{name}"'),
    ("`{name}` takes {number} values", "`{name}` takes {number} positional values"),
    ("bad type \u2018{name}\u2019", "bad type \u2018{name}\u2019 (since edition {number})"),
    ("'{name}' is unused by {number}", "{number} is not a user of '{name}'"),
    ('module "old.place.{name}" fails', 'module "new.home.{name}" fails'),
    ("overflow of {number}", "overflow of {number}."),
]
# Each is given the lines of an output, and the index of its reworded line.
PLANTED = {
    "a name late in the line": lambda lines, at: _replace(lines, at, "'u8'", "'i8'"),
    "a name elsewhere": lambda lines, at: _replace(lines, -1, "`last`", "`lost`"),
    "a number in the line": lambda lines, at: _replace(lines, at, "70001", "70002"),
    "a number elsewhere": lambda lines, at: _replace(lines, 0, "70003", "70004"),
    "a sign": lambda lines, at: _replace(lines, at, " 70001", " -70001"),
    "a word": lambda lines, at: _replace(lines, at, "must", "may"),
    "a lost word": lambda lines, at: _replace(lines, at, " must", ""),
    "a lost name": lambda lines, at: _replace(lines, at, "'u8' ", ""),
    "two names swapped": lambda lines, at: _replace(lines, at, "'u8' to 'f32'", "'f32' to 'u8'"),
    "two words swapped": lambda lines, at: _replace(lines, at, "must go", "go must"),
    "a space": lambda lines, at: _replace(lines, at, "must go", "must  go"),
    "a CR": lambda lines, at: _replace(lines, at, "\n", "\r\n"),
    "no last newline": lambda lines, at: _replace(lines, -1, "\n", ""),
    "a line added": lambda lines, at: lines.insert(at, "surprise\n"),
    "a line twice": lambda lines, at: lines.insert(at, lines[at]),
    "a line dropped": lambda lines, at: lines.pop(0),
    "lines swapped": lambda lines, at: lines.append(lines.pop(0)),
}


def _replace(lines, index, old, new):
    assert old in lines[index]
    lines[index] = lines[index].replace(old, new)


def some_number(chance):
    """Most are small, so that a line often has the same one twice."""
    return str(chance.randrange(chance.choice([2, 10, 10_000])))


def outputs(chance, place, rewording):
    """The old lines and the new ones, where one to four lines are reworded."""
    sides = ["first 70003\n"], ["first 70003\n"]
    file = chance.choice(["a.x", "src/deep/b_2.x"])
    for number in range(chance.randint(1, 4)):
        values = {"name": chance.choice(NAMES), "file": file}
        values |= {"number": some_number(chance), "column": some_number(chance)}
        values["line"] = 100 * number + chance.randint(1, 99)
        filler = " ".join(
            chance.choices(FILLER, k=chance.randint(0, 5)) * chance.choice([1, 1, 1, 60])
        )
        end = f" {filler} and 70001 must go from 'u8' to 'f32'\n"
        between = chance.choice([[], ["the same\n"]])
        for lines, message in zip(sides, rewording, strict=True):
            lines += [(place + message).format(**values) + end, *between]
    return [[*lines, "the `last` one\n"] for lines in sides]


def causes(old, new):
    found = text_differences("".join(old).encode(), "".join(new).encode())
    return {difference.cause.id for difference in found}


@pytest.mark.parametrize("rewording", REWORDINGS, ids=range(len(REWORDINGS)))
def test_one_rewording_over_many_entries_is_one_cause(rewording):
    chance = random.Random(1)
    for place in PLACES * 7:
        entries = [outputs(chance, place, rewording) for _ in range(4)]
        assert len(set().union(*(causes(old, new) for old, new in entries))) == 1, entries


@pytest.fixture(scope="module")
def reworded():
    """Pairs of outputs, each with the causes that it and two more with its rewording have."""
    chance, found = random.Random(7), []
    for place, rewording in product(PLACES, REWORDINGS):
        entries = [outputs(chance, place, rewording) for _ in range(3)]
        found.append((*entries[0], set().union(*(causes(old, new) for old, new in entries))))
    return found


@pytest.mark.parametrize("kind", PLANTED)
def test_a_planted_change_of_another_kind_has_a_cause_of_its_own(reworded, kind):
    for old, new, usual in reworded:
        planted = list(new)
        PLANTED[kind](planted, 1)
        assert causes(old, planted) - usual, (old, planted)


def test_any_two_texts_that_differ_have_a_cause():
    chance, pieces = random.Random(7), [*"a1 \n\r'\"^:", "a.x:1: ", "b_c", "\udcff"]
    for _ in range(500):
        one = chance.choices(pieces, k=chance.randrange(10))
        # The other keeps the start of the first, so that some pairs differ only a little.
        other = one[: chance.randrange(10)] + chance.choices(pieces, k=chance.randrange(5))
        old, new = ("".join(parts).encode(errors="surrogateescape") for parts in (one, other))
        assert old == new or list(text_differences(old, new)), (old, new)
        assert old == new or list(text_differences(new, old)), (new, old)


@pytest.mark.parametrize("wrong", ["%_3 = sub %_2, %_1", "%_3 = sub %_1, %_7"])
def test_a_number_that_becomes_part_of_a_name_is_still_compared(wrong):
    old = ["%.3 = sub %.1, %.2"]
    assert causes(old, [wrong]) > causes(old, ["%_3 = sub %_1, %_2"])


HEX = st.integers(1, 1 << 32).map("{:X}".format)


@pytest.mark.parametrize("spelling", ["0x{}", "0X{}"])
@settings(max_examples=40)
@given(HEX, HEX)
def test_a_prefix_is_one_cause_and_hides_no_other_value(spelling, value, other):
    assume(value != other)
    usual = causes(["sum: 7\n"], [f"sum: {spelling.format(7)}\n"])
    assert causes([f"sum: {value}\n"], [f"sum: {spelling.format(value)}\n"]) == usual
    assert causes([f"sum: {value}\n"], [f"sum: {spelling.format(other)}\n"]) - usual


@pytest.mark.parametrize("wording", ["at {}", "now at {}"])
@pytest.mark.parametrize(("old", "new", "wrong"), [("r_a", "1", "2"), ("1", "r_a", "r_b")])
def test_a_name_that_turns_into_a_number_or_back_is_still_compared(wording, old, new, wrong):
    usual, planted = (causes([f"at {old}"], [wording.format(each)]) for each in (new, wrong))
    assert planted - usual


def test_a_reworded_line_is_not_taken_for_its_neighbour():
    old = ["a b c d e f g h\n", "a b c d e f g h in edition\n"]
    new = [f"{line[:-1]} (in edition)\n" for line in old]
    found = text_differences("".join(old).encode(), "".join(new).encode())
    assert {(each.old, each.new) for each in found} == set(zip(old, new, strict=True))


def test_quotes_that_are_no_longer_escaped_are_one_cause_whatever_they_hold():
    texts = ("two words", "http://s01.de/~a", "a, b and 3")
    found = [causes([f"see &quot;{text}&quot; here\n"], [f'see "{text}" here\n']) for text in texts]
    assert len(set().union(*found)) == 1


def test_a_zero_before_the_point_is_one_cause_and_hides_no_other_value():
    usual = causes([".5\n", "-.25\n"], ["0.5\n", "-0.25\n"])
    assert len(usual) == 1 and causes([".01\n"], ["00.01\n"]) - usual
