"""What `same`, `different`, `like` and `refused` each claim."""

import pytest

from variants.cases import Case, check

SAME = 'extra_args = "x"\n'
DIFFERENT = SAME + 'outcome = "different"\n'
REFUSED = SAME + 'outcome = "refused"\n'
LIKE = 'env = {X = "x"}\nlike = "flag"\n'
FLAG = '[[variant]]\nname = "flag"\n' + DIFFERENT
FLAG_GOLDEN = {"golden/@flag/main.stdout": "ok x\n"}
TWO_STEPS = """
[[step]]
name = "first"
args = "first.sh"
[[step]]
name = "main"
args = "main.sh"
"""
REFUSES_FIRST = {"first.sh": '[ -z "$1" ] || { echo E1; exit 1; }'}
TRACES = {
    "python": "Traceback (most recent call last):",
    "python-group": "  + Exception Group Traceback (most recent call last):",
    "rust": "thread 'main' panicked at src/main.rs:2:5:",
    "go": "goroutine 1 [running]:",
    "java": 'Exception in thread "main" java.lang.Error',
    "node": "    at Module._compile (node:internal/modules/cjs/loader:1256:14)",
}


def then(command):
    """Prints `ok` as the entry stands, and does this once it is given an argument."""
    return f'if [ -z "$1" ]; then echo ok; else {command}; fi'


def forbidding(forbids, prints, claim="", codes="", own=None):
    """The entry forbids something, and a `different` variant has its own answer."""
    step = f"[[step]]\nname = 'main'\nargs = 'main.sh'\nexpect = [{{{forbids}}}]\n"
    if own and "[..]" in own:
        step += "stdout = 'wildcard'\n"
    variant = DIFFERENT + (claim and f"expect = [{{{claim}}}]")
    return Case(then(f"echo {prints}"), variant, codes, own=own, before=step)


def lacking(text, prints, codes=""):
    """A `different` variant has an answer for stderr, and only forbids something on stdout."""
    claim = f"expect = [{{stream = 'stderr', contains = 'debug'}}, {{lacks = '{text}'}}]"
    return Case(then(f"echo debug >&2; echo {prints}"), DIFFERENT + claim, codes)


CASES = {
    "lacks-keeps-the-golden": lacking("debug", "wrong", "golden-mismatch"),
    "lacks-beside-the-golden": lacking("debug", "ok"),
    "lacks-against-the-golden": lacking("ok", "other"),
    "forbidden-under-an-assertion": forbidding(
        "lacks = 'key'", "debug key", "contains = 'debug'", "expect-failed"
    ),
    "forbidden-by-a-pattern": forbidding(
        "lacks_match = 'k.y'", "debug key", "matches = 'debug'", "expect-failed"
    ),
    "forbidden-under-a-wildcard": forbidding(
        "lacks = 'key'", "debug key", codes="expect-failed", own="debug [..]\n"
    ),
    "forbidden-and-absent": forbidding("lacks = 'key'", "debug", "contains = 'debug'"),
    "spelt-out-by-an-assertion": forbidding("lacks = 'debug'", "debug 1", "contains = 'debug 1'"),
    "spelt-out-by-a-pattern": forbidding("lacks = 'debug'", "debug 1", "matches = 'debug [0-9]'"),
    "spelt-out-by-a-golden": forbidding("lacks_match = 'd.bug'", "debug", own="debug\n"),
    "same-holds-the-status": Case(then("echo ok; exit 1"), SAME, "wrong-exit"),
    "same-holds-stderr": Case(then("echo ok; echo no >&2"), SAME, "golden-mismatch"),
    "same-holds-files": Case(
        "echo ok; echo a$1 >out", SAME, "golden-mismatch", {"golden/main.files/out": "a\n"}
    ),
    "same-holds-codes": Case(
        "echo E1${1:+2}; exit 1", SAME, "extra-code missing-code", {"refuses.txt": "E1"}, None
    ),
    "same-holds-assertions": Case(
        then("echo no"),
        SAME,
        "expect-failed",
        stdout=None,
        before='[[step]]\nname = "main"\nargs = "main.sh"\nexpect = [{contains = "ok"}]',
    ),
    "different": Case(then("echo new"), DIFFERENT, own="new\n"),
    "different-otherwise": Case(then("echo odd"), DIFFERENT, "golden-mismatch", own="new\n"),
    "different-keeps-other-goldens": Case(
        "echo ok $1; echo a$1 >&2",
        DIFFERENT,
        "golden-mismatch",
        {"golden/main.stderr": "a\n"},
        own="ok x\n",
    ),
    "different-exit": Case(then("echo new; exit 3"), DIFFERENT + "exit = 3", own="new\n"),
    "different-exit-unsaid": Case(then("echo new; exit 3"), DIFFERENT, "wrong-exit", own="new\n"),
    "different-exit-alone": Case(then("echo ok; exit 3"), DIFFERENT + "exit = 3", "no-golden"),
    "different-without-golden": Case(then("echo new"), DIFFERENT, "no-golden"),
    "different-crash": Case(then("echo new; kill -9 $$"), DIFFERENT, "crashed", own="new\n"),
    "different-codes": Case(then("echo E1; exit 1"), DIFFERENT + 'refuses = ["E1"]'),
    "different-other-codes": Case(
        then("echo E2; exit 1"), DIFFERENT + 'refuses = ["E1"]', "extra-code missing-code"
    ),
    "different-accepts": Case(
        '[ "$1" ] || { echo E1; exit 1; }; echo new',
        DIFFERENT + "exit = 0",
        files={"refuses.txt": "E1"},
        stdout=None,
        own="new\n",
        before='[[step]]\nname = "main"\nargs = "main.sh"',
    ),
    "different-expect": Case(then("echo new"), DIFFERENT + 'expect = [{contains = "new"}]'),
    "different-expect-unmet": Case(
        then("echo odd"), DIFFERENT + 'expect = [{contains = "new"}]', "expect-failed"
    ),
    "different-codes-and-expect": Case(
        then("echo E1; echo why; exit 1"),
        DIFFERENT + 'refuses = ["E1"]\nexpect = [{contains = "why"}]',
    ),
    "different-codes-and-expect-unmet": Case(
        then("echo E1; exit 1"),
        DIFFERENT + 'refuses = ["E1"]\nexpect = [{contains = "why"}]',
        "expect-failed",
    ),
    "different-golden-past-the-refusal": Case(
        "echo ok",
        DIFFERENT + 'refuses = ["E1"]',
        "orphan-golden",
        REFUSES_FIRST,
        own="never read\n",
        before=TWO_STEPS,
    ),
    "different-expect-past-the-refusal": Case(
        "echo ok",
        DIFFERENT + 'refuses = ["E1"]\nexpect = [{contains = "never read"}]',
        "expect-failed",
        REFUSES_FIRST,
        before=TWO_STEPS,
    ),
    "like": Case("echo ok $1 $X", LIKE, files=FLAG_GOLDEN, before=FLAG),
    "like-otherwise": Case("echo ok $1 $X$X", LIKE, "golden-mismatch", FLAG_GOLDEN, before=FLAG),
    "like-never-arrives": Case("echo ok $1", LIKE, "inert-variant", FLAG_GOLDEN, before=FLAG),
    "like-codes": Case(
        '[ "$1$X" ] && { echo E1; exit 1; }; echo ok', LIKE, before=FLAG + 'refuses = ["E1"]'
    ),
    "like-nothing": Case("echo ok $X", LIKE, "bad-entry"),
    "refused": Case(then("echo E7 >&2; exit 1"), REFUSED),
    "refused-with-codes": Case(then("echo E7; exit 1"), REFUSED + 'refuses = ["E7"]'),
    "refused-with-more-codes": Case(
        then("echo E7; echo E8; exit 1"), REFUSED + 'refuses = ["E7"]', "extra-code"
    ),
    "refused-by-an-earlier-step": Case("echo ok", REFUSED, "", REFUSES_FIRST, before=TWO_STEPS),
    "refused-by-no-subject-step": Case(
        "echo ok",
        'env = {X = "x"}\noutcome = "refused"',
        "wrong-exit",
        {"first.sh": '[ -z "$X" ] || { echo E1; exit 1; }'},
        before=TWO_STEPS.replace('args = "first.sh"', 'run = "sh first.sh"'),
    ),
    "refused-but-clean": Case("echo ok", REFUSED, "missing-code wrong-exit"),
    "refused-in-silence": Case(then("exit 1"), REFUSED, "missing-code"),
    "refused-with-status-0": Case(then("echo E7"), REFUSED, "wrong-exit"),
    "refused-with-another-status": Case(then("echo E7; exit 2"), REFUSED, "wrong-exit"),
    "refused-by-a-crash": Case(then("echo E7; kill -9 $$"), REFUSED, "crashed"),
    "refused-as-misuse": Case(then("echo E7; echo 'usage: x'; exit 1"), REFUSED, "misused"),
    **{
        f"refused-with-a-{language}-trace": Case(
            then("echo E7; cat trace >&2; exit 1"), REFUSED, "crashed", {"trace": f"{line}\n"}
        )
        for language, line in TRACES.items()
    },
}


@pytest.mark.parametrize("name", CASES)
def test_case(ran, name):
    check(ran, name, CASES[name])
