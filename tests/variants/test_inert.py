"""A variant that proves nothing fails, even though no output is wrong."""

import pytest

from variants.cases import Case, check

DIFFERENT = 'extra_args = "x"\noutcome = "different"\n'
MAIN = '[[step]]\nname = "main"\nargs = "main.sh"\n'


def inert(variant, files=None, **more):
    return Case("echo ok", variant, "inert-variant", files or {}, **more)


def on_a(transform):
    return f'transform = "{transform}"\npaths = "a"'


CASES = {
    "no-change": inert(""),
    "empty-extra-args": inert("extra_args = []"),
    "the-same-args": inert('args = "main.sh"'),
    "the-same-variable": inert('env = {X = "1"}', before=MAIN + 'env = {X = "1"}'),
    "the-sandbox-variable": inert('env = {TZ = "UTC"}'),
    "the-same-files": inert('files = {a = "1"}', {"a": "1"}),
    "the-same-subject": inert('subject = "twin"'),
    "a-subject-that-never-runs": inert(
        'subject = "other"', before='[[step]]\nname = "main"\nrun = "sh main.sh"'
    ),
    "an-ellipsis-is-no-code": Case("echo ok", DIFFERENT + 'refuses = ["\u2026"]', "no-golden"),
    "the-same-oracle": inert('oracle = "twin"'),
    "its-own-oracle": inert('subject = "other"\noracle = "other"'),
    "args-for-no-subject-step": inert(
        'extra_args = "x"', before='[[step]]\nname = "main"\nrun = "sh main.sh"'
    ),
    "left-out/locale-for-that-step": inert(
        'transform = "locale"\nsteps = ["test"]',
        group=MAIN + '[[step]]\nname = "test"\nargs = "x"\nwhen = "tests/*"\nasserts = "assert"',
    ),
    "no-values": inert('extra_args = "{value}"\nvalues = []'),
    "values-with-no-place": inert('extra_args = "x"\nvalues = ["a"]'),
    "the-same-value": inert('args = "{value}"\nvalues = ["main.sh"]'),
    "rewrite-does-nothing": inert('rewrite = "true"'),
    "rewrite-writes-the-same": inert('rewrite = "sh r"', {"r": "printf 1 >a", "a": "1"}),
    "rewrite-only-touches": inert('rewrite = "touch main.sh"'),
    "rewrite-writes-elsewhere": inert('rewrite = "sh r"', {"r": "touch ../a ~/a $TMPDIR/a"}),
    "rewrite-leaves-bytecode": inert(
        'rewrite = ["{python}", "r.py"]', {"r.py": "import layers", "layers.py": ""}
    ),
    "rewrite-only-loosens-the-golden": inert(
        'rewrite = "sh r"',
        {"r": "echo 'o[..]' >$CONFORM_GOLDEN/main.stdout"},
        before=MAIN + 'stdout = "wildcard"',
    ),
    "glob-matches-nothing": inert(on_a("crlf")),
    "one-glob-matches-nothing": inert('transform = "crlf"\npaths = ["a", "*.c"]', {"a": "1\n"}),
    "crlf-already": inert(on_a("crlf"), {"a": b"1\r\n"}),
    "blank-lines-in-binary": inert(on_a("blank-lines"), {"a": b"\0\n"}),
    "delete-nothing": inert(on_a("delete")),
    "truncate-empty": inert(on_a("truncate"), {"a": ""}),
    "garble-empty": inert(on_a("garble"), {"a": ""}),
    "order-of-one-file": inert('transform = "file-order"'),
    "different-is-not": inert(DIFFERENT, own="new\n"),
    "different-with-the-same-golden": inert(DIFFERENT, own="ok\n"),
    "different-with-a-looser-check": inert(DIFFERENT + 'expect = [{contains = "o"}]'),
    "different-for-one-value-only": Case(
        "echo ${1:-ok}",
        'extra_args = "{value}"\nvalues = ["new", "ok"]\noutcome = "different"',
        "inert-variant",
        own="[VALUE]\n",
    ),
    "different-with-the-same-codes": Case(
        "echo E1; exit 1",
        DIFFERENT + 'refuses = ["E1"]',
        "inert-variant",
        {"refuses.txt": "E1"},
        None,
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_case(ran, name):
    check(ran, name, CASES[name])
