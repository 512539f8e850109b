"""The comparison `spaces`, held against `diff -b`."""

import random
import re
import subprocess

import pytest

from conform.judge import spaces

PIECES = [b"a", b"b", b" ", b"  ", b"\t", b"\r", b"\n", b"\n", b"\f"]


def pairs(count):
    chance = random.Random(7)
    for _ in range(count):
        one = chance.choices(PIECES, k=chance.randrange(7))
        other = list(one)
        for _ in range(chance.randrange(3)):
            at = chance.randrange(len(other) + 1)
            other[at : at + chance.randrange(2)] = chance.choices(PIECES, k=chance.randrange(2))
        yield b"".join(one), b"".join(other)


@pytest.mark.linux
@pytest.mark.needs("diff")
def test_it_agrees_with_diff(tmp_path):
    texts = list(pairs(400))
    for side, name in enumerate(("one", "other")):
        (tmp_path / name).mkdir()
        for number, pair in enumerate(texts):
            (tmp_path / name / str(number)).write_bytes(pair[side])
    ran = subprocess.run(["diff", "-b", "one", "other"], cwd=tmp_path, capture_output=True)
    assert ran.returncode == 1
    differing = set(map(int, re.findall(rb"(?m)^diff -b one/(\d+)", ran.stdout)))
    for number, (one, other) in enumerate(texts):
        assert spaces.agree(one, other) == (number not in differing), (one, other)
    assert 0 < len(differing) < len(texts)


def test_an_update_agrees_with_the_output():
    for golden, actual in pairs(2000):
        assert spaces.agree(spaces.updated(golden, actual), actual), (golden, actual)


def test_an_update_keeps_the_lines_that_still_agree():
    assert spaces.updated(b"a  b\nc\nd\t", b"a b\nC\nd\ne\n") == b"a  b\nC\nd\t\ne\n"
