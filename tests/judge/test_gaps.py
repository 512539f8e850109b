"""A known failure keeps its golden, and must go on failing in just the same way."""

import pytest

from corpus.cases import Case, planted, step, unpinned
from support import MAIN_STEP, SH


def gap(*codes, reference="#12"):
    return f"[gap]\nreference = '{reference}'\nfindings = {list(codes)}\n"


MISMATCH, WRONG = gap("golden-mismatch"), {"golden/@gap/main.stdout": "no\n"}
CASES = {
    "open/mismatch": Case("golden-mismatch", MISMATCH, script="echo no", status="gap"),
    "open/pinned": Case("golden-mismatch", MISMATCH, script="echo no", files=WRONG, status="gap"),
    "open/crash": Case("crashed", gap("crashed"), script="kill -9 $$", status="gap"),
    "closed": Case("gap-closed", MISMATCH, "#12"),
    "closed-pinned": Case("gap-closed", MISMATCH, files=WRONG),
    "other-code": Case("crashed gap-changed", MISMATCH, script="kill -9 $$"),
    "further-code": Case("golden-mismatch wrong-exit gap-changed", MISMATCH, script="exit 1"),
    "fewer-codes": Case(
        "golden-mismatch gap-changed", gap("golden-mismatch", "wrong-exit"), script="echo no"
    ),
    "other-output": Case("golden-mismatch gap-changed", MISMATCH, script="echo x", files=WRONG),
    "more-than-is-pinned": Case(
        "golden-mismatch gap-changed",
        MISMATCH,
        "more is wrong",
        script="echo no; echo x >&2",
        files=WRONG,
    ),
    "an-unpinned-assertion": Case(
        "expect-failed gap-changed",
        gap("expect-failed")
        + step("expect = [{ equals = 'hi' }, { file = 'out', contains = 'fine' }]"),
        "more is wrong",
        script="echo no; echo bad >out",
        stdout=None,
        files=WRONG,
    ),
    "a-pinned-assertion": Case(
        "expect-failed",
        gap("expect-failed") + step("expect = [{ equals = 'hi' }]"),
        script="echo no",
        stdout=None,
        files=WRONG,
        status="gap",
    ),
    "a-leak-too": Case(
        "golden-mismatch leaked-process gap-changed", MISMATCH, script="echo no; sleep 60 &"
    ),
    "a-listed-leak": Case(
        "golden-mismatch leaked-process",
        gap("golden-mismatch", "leaked-process"),
        script="echo no; sleep 60 &",
        status="gap",
    ),
    "other-status": Case(
        "wrong-exit gap-changed",
        gap("wrong-exit"),
        "exited with 4",
        script="echo hi; exit 4",
        files={"golden/@gap/main.exit": "3\n"},
    ),
    "pinned-status": Case(
        "wrong-exit",
        gap("wrong-exit"),
        script="echo hi; exit 3",
        files={"golden/@gap/main.exit": "3\n"},
        status="gap",
    ),
    "earlier-step": Case(
        "golden-mismatch gap-changed",
        MISMATCH + step(name="first") + step(),
        script="echo no",
        files=WRONG,
    ),
    "no-intended-golden": unpinned("no-golden", MISMATCH, script="echo no", files=WRONG),
    "orphan-pin": Case("orphan-golden", MISMATCH, files={"golden/@gap/other.stdout": ""}),
    "no-reference": Case("bad-entry", "[gap]\nfindings = ['crashed']", "`reference`"),
    "todo-reference": Case("bad-entry", gap("crashed", reference="TODO"), "`reference`"),
    "no-findings": Case("bad-entry", gap(), "findings"),
    "misspelt-code": Case("bad-entry", gap("golden-mismach"), "`golden-mismatch`?"),
    "excuses-no-rejection": unpinned("bad-entry no-golden", gap("no-golden")),
}


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    return planted(tmp_path_factory, CASES)


@pytest.fixture(scope="module")
def ran(corpus):
    return corpus.run()


@pytest.mark.parametrize("name", CASES)
def test_verdict(ran, name):
    CASES[name].check(ran, name)


@pytest.mark.parametrize(("stream", "status"), [(1, "gap"), (2, "failed")])
def test_a_pin_excuses_only_the_diagnostics_of_its_own_stream(project, stream, status):
    rules = "refusal.pattern = '^main.sh:(?P<line>\\d+): .*'\nannotation = [{ comment = '#' }]\n"
    project.config(rules + SH + MAIN_STEP)
    script = f"echo main.sh:1: a; echo main.sh:2: b >&{stream}; exit 1\n#~ clean\n"
    pin = "main.sh:1: a\n" + "main.sh:2: b\n" * (stream == 1)
    project.entry("a", script, toml=gap("extra-code"), files={"golden/@gap/main.stdout": pin})
    assert project.run().statuses == {"a": status}


def test_open_gaps_are_shown_and_do_not_fail_the_run(corpus):
    ran = corpus.run("open")
    assert ran.exit == 0
    assert "known failure: #12" in ran.stdout
    assert "3 gap" in ran.stdout
