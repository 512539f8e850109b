"""What an entry takes from conform.toml and from the groups above it."""

import pytest

from corpus.cases import REFUSAL, Case, planted, step, unpinned
from support import MAIN_STEP, SH


def normalize(pattern, replace):
    return f"[[normalize]]\npattern = '{pattern}'\nreplace = '{replace}'\n"


CONFIG = SH + MAIN_STEP + REFUSAL + "[defaults]\nenv = { A = 'top' }\n" + normalize("one", "two")
FILES = {
    "corpus/steps/group.toml": step(args="main.sh outer"),
    "corpus/steps/inner/group.toml": step(args="main.sh inner"),
    "corpus/defaults/group.toml": "[defaults]\nenv = { A = 'group' }\nexit = 4\n",
    "corpus/normal/group.toml": normalize("two", "three"),
    "corpus/dialect/group.toml": "[refusal]\nargs = 'main.sh'\npattern = '^(?P<code>W.)'\nexit = 2",
    "corpus/mixed/group.toml": MAIN_STEP + "[[step]]\nname = 'then'\nrun = 'echo then'\n",
    "corpus/asserting/group.toml": step("expect = [{ contains = 'hi' }]"),
    "corpus/by-default/group.toml": "[defaults]\nexpect = [{ contains = 'hi' }]",
    "corpus/broken/group.toml": "[[step]\n",
    "corpus/misspelt/group.toml": "[default]\ntimeout = 1\n" + normalize("(?s).+", "x"),
    "corpus/subject/group.toml": "[subject]\ncommand = 'true'\n",
}
ARGS, VARIABLE = 'echo "$@"', 'echo "$A"; exit 4'
CASES = {
    "top": Case(script='echo "$A" one', stdout="top two\n"),
    "steps/outer": Case(script=ARGS, stdout="outer\n"),
    "steps/plain/outer": Case(script=ARGS, stdout="outer\n"),
    "steps/inner/nearest": Case(script=ARGS, stdout="inner\n"),
    "steps/own": Case(toml=step(args="main.sh own"), script=ARGS, stdout="own\n"),
    "steps/extra": Case(toml="extra_args = '-x \"a  b\"'", script=ARGS, stdout="outer -x a  b\n"),
    "steps/refused": unpinned(script='echo "error[E1]$1"; exit 1', files={"refuses.txt": "E1"}),
    "defaults/inherited-step": Case(script=VARIABLE, stdout="group\n"),
    "defaults/own-step": Case(toml=step(), script=VARIABLE, stdout="group\n"),
    "defaults/own-key": Case("wrong-exit", step("exit = 0"), script="echo hi; exit 4"),
    "defaults/refused": unpinned(script="echo error[E1]; exit 1", files={"refuses.txt": "E1"}),
    "normal/add-up": Case(toml=normalize("three", "four"), script="echo one", stdout="four\n"),
    "unaffected": Case(script="echo two three", stdout="two three\n"),
    "dialect/nearest": unpinned(script="echo W1; exit 2", files={"refuses.txt": "W1"}),
    "mixed/extra-for-the-subject": Case(
        toml="extra_args = ['hi']", script=ARGS, files={"golden/then.stdout": "then\n"}
    ),
    "extra-for-nothing": Case("bad-entry", "extra_args = '-x'\n" + step(), "extra_args"),
    "asserting/no-golden": unpinned("no-golden"),
    "asserting/still-holds": Case("expect-failed", script="echo no", stdout="no\n"),
    "by-default/no-golden": unpinned("no-golden", step()),
    "broken/inner/entry": Case("bad-entry", says="corpus/broken/group.toml"),
    "misspelt/entry": Case("bad-entry vacuous-check", says="did you mean `defaults`?"),
    "subject/entry": Case("bad-entry", says="unknown key `subject`"),
}


@pytest.fixture(scope="module")
def ran(tmp_path_factory):
    return planted(tmp_path_factory, CASES, CONFIG, FILES).run()


@pytest.mark.parametrize("name", CASES)
def test_verdict(ran, name):
    CASES[name].check(ran, name)


def test_defaults_are_checked_where_only_the_refusal_step_takes_them(project):
    project.config(SH + REFUSAL + "[defaults]\nexpect = [{ contains = 3 }]\n")
    project.entry("a", "echo error[E1]; exit 1", files={"refuses.txt": "E1"})
    ran = project.run()
    assert (ran.exit, ran.codes()) == (2, ["bad-config"])
