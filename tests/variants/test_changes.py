"""Arguments, variables, files and other subjects reach the steps that they should."""

import pytest

from variants.cases import Case, check

DIFFERENT = '\noutcome = "different"'
THREE_STEPS = """
[[step]]
name = "first"
args = "main.sh 1"
[[step]]
name = "tool"
run = "sh main.sh 2"
[[step]]
name = "main"
args = "main.sh 3"
"""


def three_steps(variant, **own):
    files = {"golden/first.stdout": "1\n", "golden/tool.stdout": "2\n"}
    files |= {f"golden/@v/{step}.stdout": text for step, text in own.items()}
    return Case('echo "$@" $X', variant + DIFFERENT, files=files, stdout="3\n", before=THREE_STEPS)


CASES = {
    "extra-args-harmless": Case("echo ok", 'extra_args = "-q"'),
    "extra-args-caught": Case('echo ok "$@"', 'extra_args = "-q"', "golden-mismatch"),
    "extra-args-skip-run-steps": three_steps('extra_args = "x"', first="1 x\n", main="3 x\n"),
    "extra-args-in-steps": three_steps('extra_args = "x"\nsteps = ["main"]', main="3 x\n"),
    "args-replace": three_steps('args = "main.sh x"', first="x\n", main="x\n"),
    "args-in-steps": three_steps('args = "main.sh x"\nsteps = ["first"]', first="x\n"),
    "env-in-all-steps": three_steps('env = {X = "x"}', first="1 x\n", tool="2 x\n", main="3 x\n"),
    "env-in-steps": three_steps('env = {X = "x"}\nsteps = ["tool"]', tool="2 x\n"),
    "env-has-placeholders": Case(
        "echo ok $X", 'env = {X = "{work}/a"}' + DIFFERENT, own="ok [WORK]/a\n"
    ),
    "files-replace-and-add": Case(
        "cat a; cat new/b 2>/dev/null; cat kept",
        'files = {a = "1\\n", "new/b" = "2\\n"}' + DIFFERENT,
        files={"a": "o", "kept": "k\n"},
        own="1\n2\nk\n",
    ),
    "files-keep-the-mode": Case(
        "./tool",
        'files = {tool = "#!/bin/sh\\necho new\\n"}' + DIFFERENT,
        files={"tool": "#!/bin/sh\necho ok\n"},
        own="new\n",
    ),
    "files-stay-in-the-package": Case("echo ok", 'files = {"../../x" = "x"}', "bad-entry"),
    "files-over-a-folder": Case("echo ok", 'files = {d = "x"}', "bad-entry", {"d/a": ""}),
    "subject-agrees": Case("echo ok", 'subject = "other"'),
    "subject-disagrees": Case("echo ok $WHO", 'subject = "other"', "golden-mismatch"),
    "subject-in-a-run-step": Case(
        "echo ok $WHO",
        'subject = "other"',
        "golden-mismatch",
        before='[[step]]\nname = "main"\nrun = ["sh", "-c", "$CONFORM_SUBJECT main.sh"]',
    ),
    "subject-unknown": Case("echo ok", 'subject = "otter"', "bad-entry"),
    "step-unknown": Case("echo ok", 'extra_args = "x"\nsteps = ["main", "mian"]', "bad-entry"),
    "changes-combine": Case(
        "echo ok $1 $X $WHO $(cat a)",
        'extra_args = "1"\nenv = {X = "2"}\nsubject = "other"\nfiles = {a = "3"}' + DIFFERENT,
        files={"a": ""},
        own="ok 1 2 other 3\n",
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_case(ran, name):
    check(ran, name, CASES[name])
