"""Another subject's results stand in for the goldens."""

import pytest

from variants.cases import Case, check

MAIN = '[[step]]\nname = "main"\nargs = "main.sh"\n'
EXPECT = 'expect = [{contains = "ok"}]\n'
MISMATCH, FAILED = "golden-mismatch", "oracle-failed"


def versus(subject, oracle, codes="", plain="echo ok", **more):
    """What the subject and the oracle each do with the changed package."""
    script = f'if [ ! -e new ]; then {plain}; elif [ "$WHO" ]; then {oracle}; else {subject}; fi'
    return Case(script, 'oracle = "other"\nfiles = {new = ""}', codes, **more)


def refusing(subject, oracle, codes=""):
    return versus(
        subject, oracle, codes, "echo E1; exit 1", files={"refuses.txt": "E1"}, stdout=None
    )


def asserting(subject, oracle, codes="", keys="", **more):
    return versus(subject, oracle, codes, stdout=None, before=MAIN + EXPECT + keys, **more)


def writing(subject, oracle, codes=""):
    files = {"golden/main.files/out": "ok\n"}
    return versus(subject, oracle, codes, "echo ok >out", files=files, stdout=None)


def generated(answer, codes=""):
    """Both programs print 1, and the rewrite says what they should."""
    rewrite = f"touch new; echo {answer} >$CONFORM_GOLDEN/main.stdout"
    script = "if [ -e new ]; then echo 1; else echo ok; fi"
    return Case(script, f"oracle = 'other'\nrewrite = ['sh', '-c', '{rewrite}']", codes)


CASES = {
    "agrees-with-the-rewrite": generated(1),
    "both-contradict-the-rewrite": generated(2, FAILED),
    "agrees": versus("echo 1", "echo 1"),
    "disagrees": versus("echo 1", "echo 2", MISMATCH),
    "the-old-golden-is-no-answer": versus("echo ok", "echo 2", MISMATCH),
    "stderr-counts": versus("echo 1", "echo 1; echo 2 >&2", MISMATCH),
    "the-subject-fails": versus("echo 1; exit 1", "echo 1", "wrong-exit"),
    "equal-failures": versus("echo 1; exit 1", "echo 1; exit 1", FAILED),
    "equal-crashes": versus("kill -9 $$", "kill -9 $$", FAILED),
    "equal-misuse": versus("echo 'usage: x'", "echo 'usage: x'", FAILED),
    "equal-silence": versus("true", "true", "inert-variant"),
    "files-agree": writing("echo 1 >out", "echo 1 >out"),
    "files-disagree": writing("echo 1 >out", "echo 2 >out", MISMATCH),
    "neither-writes-the-file": writing("true", "true", FAILED),
    "no-shared-folder": writing("true", "echo 1 >out", MISMATCH),
    "codes-agree": refusing("echo E2; exit 1", "echo E2 >&2; exit 1"),
    "codes-disagree": refusing("echo E1; exit 1", "echo E2; exit 1", "extra-code missing-code"),
    **{
        f"a-refusal-{name}": versus(
            f"echo E1; echo {said} >&2; exit 1",
            "echo E1; echo hint >&2; exit 1",
            codes,
            "echo E1; echo hint >&2; exit 1",
            files={"refuses.txt": "E1"},
            stdout=None,
            before=f"{MAIN}expect = [{{ stream = 'stderr', {check} }}]",
        )
        for name, said, check, codes in [
            ("with-the-asserted-stream", "hint", "contains = 'hint'", ""),
            ("with-another-asserted-stream", "junk", "contains = 'hint'", MISMATCH),
            ("in-other-words", "words", "lacks = 'junk'", ""),
            ("with-forbidden-text", "junk", "lacks = 'junk'", "expect-failed"),
        ]
    },
    **{
        f"annotated-and-ignored-{name}": versus(
            f"echo {said}; echo note >&2; exit 1",
            "echo E1 a.x:1; echo note >&2; exit 1",
            codes,
            "echo E1 a.x:1; echo note >&2; exit 1",
            files={"golden/main.stderr": "note\n", "a.x": "#~ error[E1]\n"},
            stdout=None,
            before=f"annotation = [{{ comment = '#' }}]\n{MAIN}stdout = 'ignore'",
        )
        for name, said, codes in [
            ("agrees", "E1 a.x:1", ""),
            ("disagrees", "E7 a.x:9", "extra-code missing-code"),
        ]
    },
    "neither-gives-a-code": refusing("exit 1", "exit 1", FAILED),
    "assertions-give-way": asserting("echo 1", "echo 1"),
    "asserted-stream-disagrees": asserting("echo 1", "echo 2", MISMATCH),
    **{
        f"asserted-and-{name}": asserting(
            "echo 1; echo note >&2", "echo 2; echo note >&2", MISMATCH, keys
        )
        for name, keys in {"ignored": 'stdout = "ignore"', "saved": 'save = "out"'}.items()
    },
    "json-by-value": versus(
        "echo '[1, 2]'",
        "echo '[1,2]'",
        plain="echo 0",
        stdout="0",
        before=MAIN + 'stdout = "json"',
    ),
    "neither-prints-json": versus(
        "echo x", "echo x", FAILED, "echo 0", stdout="0", before=MAIN + 'stdout = "json"'
    ),
    **{
        f"wildcard-{name}": versus(
            f"printf '{subject}'",
            f"printf '{oracle}'",
            codes,
            f"printf '{plain}'",
            stdout=golden,
            before=MAIN + 'stdout = "wildcard"',
        )
        for name, golden, plain, oracle, subject, codes in [
            ("around", "...\n5\n...\n", "a\n5\nz\n", "a\n6\nz\n", "a\n9\nz\n", MISMATCH),
            ("before", "...\nr 5\n", "a\nr 5\n", "a\nr 6\nr 8\n", "a\nr 7\nr 8\n", MISMATCH),
            ("in-a-line", "took [..]\n", "took 1\n", "error: x\n", "error: y\n", MISMATCH),
            ("kept", "...\nis\n5 in [..]\n", "is\n5 in 1\n", "a\nis\n6 in 2\n", "is\n6 in 3\n", ""),
        ]
    },
    "only-a-wildcard-is-left": versus(
        "echo 1",
        "true",
        "inert-variant",
        stdout="ok\n...\n",
        before=MAIN + 'stdout = "wildcard"',
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_case(ran, name):
    check(ran, name, CASES[name])


def test_a_disagreement_blames_neither_side_and_cites_no_golden_file(ran):
    (finding,) = ran.findings("disagrees")
    assert (finding["path"], finding["line"]) == ("corpus/disagrees", None)
    assert "the oracle `other`" in finding["help"]
