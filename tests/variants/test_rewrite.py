"""A seeded program changes the package, and perhaps its goldens."""

import pytest

from variants.cases import Case, check

MAIN = '[[step]]\nname = "main"\nargs = "main.sh"\n'
GENERATE = 'echo $CONFORM_SEED >a; echo $CONFORM_SEED >"$CONFORM_GOLDEN/main.stdout"'


def rewrite(program, script="cat a", codes="", more="", **rest):
    files = {"r": program, "a": "ok\n"}
    return Case(script, f'rewrite = "sh r"\n{more}', codes, files, **rest)


CASES = {
    "harmless": rewrite("echo $CONFORM_SEED >>a", "head -1 a", more="seeds = 3", runs=3),
    "caught": rewrite("echo $CONFORM_SEED >>a", codes="golden-mismatch"),
    "fresh-for-each-seed": rewrite("test ! -e b && touch b", more="seeds = 3", runs=3),
    "generator": rewrite(GENERATE, more="seeds = 4", runs=4),
    "generator-disagrees": rewrite(GENERATE, "tr 3 x <a", "golden-mismatch", "seeds = 4"),
    "reads-the-goldens": rewrite("echo x | tee -a a >>$CONFORM_GOLDEN/main.stdout"),
    "goldens-are-hidden-from-the-subject": rewrite(
        GENERATE, "cat a; ls .. | grep golden; echo $CONFORM_GOLDEN | grep .; true"
    ),
    "answer-for-other-arguments": rewrite(
        "echo ok x >$CONFORM_GOLDEN/main.stdout", "echo ok $1", more='extra_args = "x"'
    ),
    "removes-the-goldens": rewrite(": >a; rm $CONFORM_GOLDEN/*", codes="no-golden"),
    "misnames-a-golden": rewrite("touch b $CONFORM_GOLDEN/mian.stdout", codes="orphan-golden"),
    "only-wildcards": rewrite(
        "touch b; echo ... >$CONFORM_GOLDEN/main.stdout",
        codes="vacuous-check",
        before=MAIN + 'stdout = "wildcard"',
    ),
    "different": rewrite(GENERATE, more='outcome = "different"'),
    "different-by-exit-alone": rewrite(
        "touch b", "cat a; test ! -e b", "no-golden", 'outcome = "different"\nexit = 1'
    ),
    "generated-then-damaged": rewrite(
        GENERATE,
        "cat a 2>/dev/null || { echo E1; exit 1; }",
        more='transform = "delete"\npaths = "a"\noutcome = "refused"',
    ),
    "fails": rewrite("touch b; exit 1", codes="rewrite-failed"),
    "hangs": rewrite("touch b; exec sleep 60", codes="rewrite-failed", more="timeout = 0.1"),
    "is-still-writing": rewrite("touch b; sleep 60 &", codes="rewrite-failed"),
    "is-missing": Case("echo ok", 'rewrite = "./no-such-program"', "rewrite-failed"),
    "seeds-without-rewrite": Case("echo ok", 'extra_args = "x"\nseeds = 2', "bad-entry"),
}


@pytest.mark.parametrize("name", CASES)
def test_case(ran, name):
    check(ran, name, CASES[name])


def test_only_the_seed_that_fails_is_reported(ran):
    assert [finding["seed"] for finding in ran.findings("generator-disagrees")] == [3]
