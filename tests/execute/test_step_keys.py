"""Each key of a step, where it must pass and where it must fail."""

import pytest

from corpus.cases import REFUSAL, Case, planted, step, unpinned
from support import MAIN_STEP, SH

CONFIG = f"""{SH}names = "tool"
{MAIN_STEP}{REFUSAL}
[subjects.upper]
installed = true
command = "tr a-z A-Z"
crash = ["BUG"]
names = "upper"
[subjects.absent]
installed = true
command = "no-such-program"
"""
BOTH = "echo 1; echo 2 >&2; echo 3"
ABORT = "echo hi; ulimit -c 0; kill -ABRT $$"
MERGED, SIGNAL = "stderr = 'stdout'", "signal = 'SIGABRT'"
MISMATCH, EXIT, BAD, INERT = "golden-mismatch", "wrong-exit", "bad-entry", "inert-variant"
VARIANT = "[[variant]]\nname = 'v'\nextra_args = 'x'"
HOSTILE = """["a b", "$(touch x)", "it's", '"']"""
TREE = {"golden/main.files/out/a": "1\n", "golden/main.files/out/bin/b": "#!x\n"}
GENERATE = "mkdir -p out/bin; echo 1 >out/a; echo '#!x' >out/bin/b; chmod +x out/bin/b; "


def shell(line, *keys):
    return "\n".join(["[[step]]\nname = 'main'", f"shell = '''{line} '''", *keys, ""])


def other(*keys):
    return "\n".join(["[[step]]\nname = 'main'", *keys, ""])


def compared(codes, mode, golden, printed, *keys):
    toml = step(f"stdout = '{mode}'", *keys)
    return Case(codes, toml, script="cat printed", stdout=golden, files={"printed": printed})


def tree(codes, more, *keys, says=""):
    toml = step("tree = 'out'", *keys)
    return unpinned(codes, toml, script=GENERATE + more, files=TREE, says=says)


def normalised(codes, where):
    rule = f"[[normalize]]\npattern = '\\d'\nreplace = 'N'\nin = {where}"
    files = {"golden/main.stderr": "2\n", "golden/main.files/a.log": "N\n"}
    script = "echo 1; echo 2 >&2; echo 3 >a.log"
    return Case(codes, rule, script=script, stdout="N\n", files=files)


CASES = {
    "merged": Case("", step(MERGED), script=BOTH, stdout="1\n2\n3\n"),
    "merged-order": Case(MISMATCH, step(MERGED), script=BOTH, stdout="1\n3\n2\n"),
    "merged-golden": Case("orphan-golden", step(MERGED), files={"golden/main.stderr": ""}),
    "merged-expect": Case(BAD, step(MERGED, "expect = [{ stream = 'stderr', count = 0 }]")),
    "pipe": Case("", shell("tool main.sh | upper"), stdout="HI\n"),
    "pipefail": Case(EXIT, shell("tool main.sh | cat"), script="echo hi; exit 3"),
    "crash-in-pipe": Case("crashed", shell("tool main.sh | cat", "exit = 'nonzero'"), script=ABORT),
    "others-crash": Case("crashed", shell("echo bug | upper"), stdout="BUG\n"),
    "no-subject": Case("subject-unused", shell("echo hi")),
    "shell-args": Case(
        "",
        f"extra_args = {HOSTILE}\n" + shell("tool main.sh {args}", "writes = []"),
        script="printf '<%s>' \"$@\"",
        stdout="<a b><$(touch x)><it's><\">",
    ),
    "shell-apostrophes": Case(
        "",
        "extra_args = ['a b']\n" + shell(": it\\'s <<E # don't\nit's\nE\ntool main.sh {args}"),
        script='echo "$1"',
        stdout="a b\n",
    ),
    "args-only-for-clean-up": Case(
        INERT,
        shell("tool main.sh") + step("always = true", name="tidy", args="-c :") + VARIANT,
        status="rejected",
    ),
    "tree-is-a-link": tree(MISMATCH, "mv out real; ln -s real out"),
    "numeric-name": compared(MISMATCH, "numeric", "sha-256\n", "sha-255\n", "tolerance = 5"),
    "run-args": Case(
        "", "extra_args = 'hi'\n" + other("run = 'tool main.sh {args}'"), script="echo $1"
    ),
    "args-unplaced": Case(BAD, "extra_args = 'hi'\n" + shell("tool main.sh")),
    "quoted-placeholders": Case(
        "",
        shell("""tool {work}/main.sh "{work}/main.sh" '{work}/main.sh' "$(ls {work}/*.sh)" """)
        + "[[variant]]\nname = 'v'\ntransform = 'relocate'",
        script='for each; do [ -f "$each" ] || exit; done; echo hi',
    ),
    "shell-and-args": Case(BAD, shell("tool", "args = 'x'")),
    "subject": Case("", other("subject = 'upper'\nargs = []\ninput = 'hi'"), stdout="HI"),
    "subject-unknown": Case(BAD, step("subject = 'uper'"), says="did you mean `upper`"),
    "subject-absent": Case("", step("subject = 'absent'"), status="skipped"),
    "input-and-stdin": Case(BAD, step("input = ''", "stdin = 'main.sh'")),
    "files": Case("", step('files."d/a" = "hi\\n"', "writes = []"), script="cat d/a"),
    "files-outside": Case(BAD, step('files."../a" = ""')),
    "files-undo-variant": Case(
        INERT,
        step("files.a = ''") + "[[variant]]\nname = 'v'\nfiles.a = 'x'",
        status="rejected",
    ),
    "files-undo-transform": Case(
        INERT,
        step("files.a = ''") + "[[variant]]\nname = 'v'\ntransform = 'crlf'\npaths = 'a'",
        files={"a": "x\n"},
    ),
    "nonzero": Case("", step("exit = 'nonzero'"), script="echo hi; exit 42"),
    "nonzero-0": Case(EXIT, step("exit = 'nonzero'"), says='expected "nonzero"'),
    "nonzero-127": Case(EXIT, step("exit = 'nonzero'"), script="echo hi; exit 127"),
    "nonzero-signal": Case("crashed", step("exit = 'nonzero'"), script=ABORT),
    "signal": Case("", step(SIGNAL), script=ABORT),
    "signal-in-shell": Case(
        "", shell("tool main.sh | cat", SIGNAL, "stderr = 'ignore'"), script=ABORT
    ),
    "signal-none": Case(EXIT, step(SIGNAL)),
    "signal-as-status": Case(EXIT, step(SIGNAL), script="echo hi; exit 134"),
    "signal-other": Case("crashed", step("signal = 'SEGV'"), script=ABORT),
    "signal-time-out": Case(
        "timed-out", step("signal = 'KILL'", "timeout = 0.1"), script="sleep 9"
    ),
    "signal-alone": unpinned("no-golden", step(SIGNAL), script=ABORT),
    "signal-misspelt": Case(BAD, step("signal = 'SIGABORT'"), says="SIGABRT"),
    "tree": tree("", ""),
    "tree-added": tree(MISMATCH, ": >out/.new", says="1 added"),
    "tree-removed": tree(MISMATCH, "rm out/a", says="1 removed"),
    "tree-changed": tree(MISMATCH, "echo 2 >out/a", says="1 changed"),
    "tree-mode": tree(MISMATCH, "chmod -x out/bin/b", says="execute bit"),
    "tree-link": tree(MISMATCH, "mv out/a a; ln -s ../a out/a", says="link"),
    "tree-ignores": tree("", "date >out/bin/x.log", "compare_files.'*.log' = 'ignore'"),
    "tree-alone": unpinned("no-golden", step("tree = 'out'")),
    "unset": Case("", step("unset = 'NO_COLOR'"), script="echo ${NO_COLOR-hi}"),
    "unset-and-set": Case(BAD, step("unset = 'A'", "env.A = '1'")),
    "jsonl": compared("", "jsonl", '{"a":1,"b":2}\n[]\n', '{"b": 2, "a": 1.0}\r\n[]'),
    "jsonl-order": compared(MISMATCH, "jsonl", "1\n2\n", "2\n1\n"),
    "jsonl-one-line": compared(MISMATCH, "jsonl", "1\n2\n", "1 2\n"),
    "jsonl-at": compared("", "jsonl", "1\n[2]", "1\n[2]", "expect = [{ at = '/1/0', equals = 2 }]"),
    "numeric": compared("", "numeric", "x=1.50ms, 2e3\n", "x=1.54ms, 2000\n", "tolerance = 0.05"),
    "numeric-far": compared(MISMATCH, "numeric", "1.50\n", "1.56\n", "tolerance = 0.05"),
    "numeric-sign": compared(MISMATCH, "numeric", "1\n", "-1\n", "tolerance = 1"),
    "numeric-code": compared(MISMATCH, "numeric", "E0308\n", "E0309\n", "tolerance = 5"),
    "numeric-version": compared(MISMATCH, "numeric", "1.2.3\n", "1.2.4\n", "tolerance = 5"),
    "numeric-nan": compared(MISMATCH, "numeric", "1\n", "nan\n", "tolerance = 5"),
    "relative": compared("", "numeric", "1000", "1009", "tolerance = 0.01", "relative = true"),
    "relative-far": compared(MISMATCH, "json", "0.1", "0.105", "tolerance = 0.01\nrelative = true"),
    "relative-alone": compared("unread-setting", "numeric", "1", "1", "relative = true"),
    "compare-files": Case(
        "",
        step("compare_files = 'json'"),
        script="echo hi; echo [1,2] >a",
        files={"golden/main.files/a": "[1, 2]"},
    ),
    "compare-files-differ": Case(
        MISMATCH,
        step("compare_files = 'json'"),
        script="echo hi; echo [2,1] >a",
        files={"golden/main.files/a": "[1, 2]"},
    ),
    "compare-no-files": Case("unread-setting", step("compare_files = 'json'")),
    "lacks-match": Case("", step("expect = [{ lacks_match = '\\d' }]")),
    "lacks-match-found": Case("expect-failed", step("expect = [{ lacks_match = '^h' }]")),
    "lacks-match-alone": unpinned("no-golden", step("expect = [{ lacks_match = 'x' }]")),
    "in": normalised("", "['stdout', '*.log']"),
    "in-too-few": normalised(MISMATCH, "'stdout'"),
    "in-nothing": normalised("unread-setting", "['stdout', '*.log', 'stdrr']"),
    "entry-exit": Case("", "exit = 3", script="echo hi; exit 3"),
    "entry-exit-wrong": Case(EXIT, "exit = 3"),
    "entry-exit-of-subject": Case(
        "", "exit = 3\n" + step() + "[[step]]\nname = 'b'\nrun = 'true'", script="echo hi; exit 3"
    ),
    "entry-exit-alone": unpinned("no-golden", "exit = 0"),
    "entry-exit-twice": Case(BAD, "exit = 3\n" + step("exit = 3")),
    "exit-file": Case(script="echo hi; exit 3", files={"golden/main.exit": "\ufeff 3\r\n"}),
    "exit-file-wrong": Case(EXIT, files={"golden/main.exit": "3"}),
    "exit-file-alone": unpinned("no-golden", files={"golden/main.exit": "0"}),
    "exit-file-words": Case(BAD, files={"golden/main.exit": "three"}),
    "exit-file-orphan": Case("orphan-golden", files={"golden/mian.exit": "0"}),
    "exit-file-and-key": Case(BAD, "exit = 0", files={"golden/main.exit": "0"}),
    "probe": Case("", "requires = ['sh', { run = 'echo 1.9', matches = '1\\.9' }]"),
    "probe-unmet": Case("", "requires = { run = 'false' }", status="skipped"),
    "probe-vacuous": Case("vacuous-check", "requires = { run = 'true', matches = '.*' }"),
    "refusal-before-clean-up": unpinned(
        "",
        step() + "[[step]]\nname = 'tidy'\nrun = 'true'\nalways = true",
        script="echo 'error[E1]'; exit 1",
        files={"refuses.txt": "E1"},
    ),
}


@pytest.fixture(scope="module")
def ran(tmp_path_factory):
    return planted(tmp_path_factory, CASES, CONFIG).run()


@pytest.mark.parametrize("name", CASES)
def test_verdict(ran, name):
    CASES[name].check(ran, name)


def test_a_trees_diff_names_each_file(project):
    tree("", "rm out/a; : >out/c; echo 2 >out/bin/b").plant(project, "a")
    (finding,) = project.run().findings()
    for line in ("added: out/c", "removed: out/a", "changed: out/bin/b", "+2"):
        assert line in finding["detail"].splitlines()


def test_needs_add_up_from_the_top_down(project):
    project.config("fixtures = 'one'\n" + SH + MAIN_STEP)
    project.write("corpus/g/group.toml", "fixtures = 'two'")
    project.write("corpus/h/group.toml", "requires = 'no-such-program'")
    for name in ("one", "two", "three"):
        project.write(f"fixtures/{name}/f", name)
    project.entry("g/a", "cat ../*/f", "onethreetwo", toml="fixtures = 'three'")
    project.entry("h/a", "echo hi", "hi\n", toml="requires = 'sh'")
    assert project.run().statuses == {"g/a": "passed", "h/a": "skipped"}


def test_exclude_leaves_entries_out_and_says_so(project):
    project.entry("g/bad", "echo no", "hi\n")
    project.entry("good", "echo hi", "hi\n")
    ran = project.run("--exclude", "g/*")
    assert (ran.statuses, ran.report["partial"]) == ({"good": "passed"}, True)
    assert project.run("--exclude", "x*").exit == project.run("--exclude", "**").exit == 2


def test_a_pass_with_longer_time_outs_is_not_remembered_for_a_plain_run(project):
    project.entry("a", "sleep 0.3; echo hi", "hi\n", toml=step("timeout = 0.1"))
    assert project.run().codes() == ["timed-out"]
    assert project.run("--timeout-scale", "900", "--cache").exit == 0
    assert project.run("--cache", "--failed").codes() == ["timed-out"]
    assert project.run("--timeout-scale", "nan").codes() == ["bad-usage"]
