"""A `different` variant's answer sets aside only the annotations that it could be about."""

import pytest

from variants.cases import Case, check

STEPS = """
annotation = [{ comment = "#", paths = "a.x" }]
step = [{ name = "first", args = "main.sh first" }, { name = "main", args = "main.sh main" }]
"""
REFUSE = "echo E1 a.x:1 >&2; exit 1"


def annotated(first, main, answer, codes=""):
    """`first` and `main` are what those steps do in the variant."""
    script = f"""case $1$V in
        first) echo a >out; echo narrow;; main) {REFUSE};; firstv) {first};; mainv) {main};;
    esac"""
    files = {"a.x": "#~ error[E1]\n", "golden/first.stdout": "narrow\n"}
    files["golden/main.files/out"] = "a\n"
    variant = "env = { V = 'v' }\noutcome = 'different'\n"
    if isinstance(answer, dict):
        files |= answer
    else:
        variant += answer
    return Case(script, variant, codes, files, stdout=None, before=STEPS)


WIDE, WIDEN = {"golden/@v/first.stdout": "wide\n"}, "echo a >out; echo wide"
FILE, WRITE = "expect = [{ file = 'out', contains = 'b' }]", "echo b >out; echo narrow"
CASES = {
    "an-earlier-step": annotated(WIDEN, REFUSE, WIDE),
    "an-earlier-step-and-a-lost-error": annotated(WIDEN, "true", WIDE, "missing-code"),
    "a-file": annotated(WRITE, REFUSE, FILE),
    "a-file-and-a-lost-error": annotated(WRITE, "true", FILE, "missing-code"),
    "the-step-itself": annotated(
        "echo a >out; echo narrow", "echo fine", {"golden/@v/main.stdout": "fine\n"}
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_case(ran, name):
    check(ran, name, CASES[name])
