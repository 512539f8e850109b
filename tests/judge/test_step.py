"""The verdict on a step: status, goldens, files, in-package tests, crashes and misuse."""

import pytest

from corpus.cases import REFUSAL, Case, planted, step, unpinned
from support import MAIN_STEP, SH

CONFIG = (
    SH
    + "crash = ['internal error']\nmisuse = ['^usage: ', '^error.E99']\n"
    + "env = { SRC = '{source}', BRACES = '{x} {}' }\n"
    + MAIN_STEP
    + REFUSAL
)
TESTED = step("stdout = 'ignore'", name="build", args="-c true") + step(
    "stdout = 'ignore'",
    "when = 'tests/*'",
    r"asserts = '\bassert\b'",
    r"ran = '(\d+) passed; 0 ignored'",
)
IN_PYTHON = "[[step]]\nname = 'main'\nrun = ['{python}', '-c', 'print(\"hi\")']"
ASSERTS, USAGE = {"tests/a": "assert 1\n"}, "echo 'usage: ox [FILE]'"
OUT = {"golden/main.files/d/out": "hi\n"}
BAD = "golden-mismatch"
CASES = {
    "exit/default": Case("wrong-exit", says="exited with 3", script="echo hi; exit 3"),
    "exit/listed": Case(toml=step("exit = [1, 3]"), script="echo hi; exit 3"),
    "exit/zero-unlisted": Case("wrong-exit", step("exit = 1")),
    "exact/text": Case(BAD, script="echo ho"),
    "exact/nothing": Case(BAD, script="true"),
    "exact/space": Case(BAD, script="echo 'hi '"),
    "exact/newline": Case(BAD, says="final newline", script="printf hi"),
    "exact/crlf": Case(BAD, says="line ends", stdout="hi\r\n"),
    "exact/mark": Case(BAD, says="byte-order mark", stdout="\ufeffhi\n"),
    "exact/colour": Case(BAD, script="printf '\\033[1mhi\\n'"),
    "exact/no-wildcards": Case(BAD, stdout="h[..]\n"),
    "exact/bytes": Case(script="printf '\\377\\000\\r'", stdout=b"\xff\0\r"),
    "exact/other-bytes": Case(BAD, script="printf '\\376'", stdout=b"\xff"),
    "stderr/unpinned": Case(BAD, says="must be empty", script="echo hi; echo >&2"),
    "stderr/pinned": unpinned(script="echo hi >&2", files={"golden/main.stderr": "hi\n"}),
    "stderr/swapped": Case(BAD, script="echo hi >&2"),
    "stderr/ignored": Case(toml=step("stderr = 'ignore'"), script="echo hi; echo x >&2"),
    "files/equal": unpinned(script="mkdir d; echo hi > d/out; touch other", files=OUT),
    "files/differs": unpinned(BAD, script="mkdir d; echo ho > d/out", files=OUT),
    "files/missing": unpinned(BAD, says="does not exist", script="true", files=OUT),
    "files/folder": unpinned(BAD, script="mkdir -p d/out", files=OUT),
    "files/empty-dotfile": Case(BAD, files={"golden/main.files/.keep": ""}),
    "files/after-that-step": unpinned(
        toml=step() + step(name="clean", args='-c "rm -r d"'),
        script="mkdir d; echo hi > d/out",
        files=OUT,
    ),
    "order/one-copy": Case(toml=step(name="a", args='-c "echo echo hi > main.sh"') + step()),
    "order/stops": Case("wrong-exit", step(name="a", args="-c false") + step(), script="echo no"),
    "run/program": Case(toml=step(name="first", args="-c true") + IN_PYTHON),
    "run/alone": Case("subject-unused", IN_PYTHON),
    "run/missing": Case("not-started", "[[step]]\nname = 'main'\nrun = './gone'"),
    "as-written": Case(
        toml=step(args='main.sh x{work} $HOME * "a;b" $(x)'),
        script='echo "$@" "$BRACES"',
        stdout="x{work} $HOME * a;b $(x) {x} {}\n",
    ),
    "as-written-placeholder": Case("unread-setting", step(args="main.sh {work}")),
    "stdin/file": Case(toml=step("stdin = 'in'"), script="cat", files={"in": "hi\n"}),
    "stdin/empty": Case(script="cat; echo hi"),
    "stdin/missing": Case("not-started", step("stdin = 'in'"), "`in`"),
    "save": Case(toml=step("save = 'd/out'", name="a") + step("stdin = 'd/out'", args="-c cat")),
    "cwd/inside": Case(
        toml=step("cwd = 'd'", "stdin = 'in'", args="../main.sh"),
        script="pwd; cat > out",
        stdout="[WORK]/d\n",
        files={"d/x": "", "in": "hi\n", **OUT},
    ),
    "cwd/missing": Case("not-started", step("cwd = 'd'"), "`d`"),
    "absent/holds": Case(toml=step("absent = ['out', '*.o']")),
    "absent/file": Case("unexpected-file", step("absent = 'out'"), script="echo hi | tee out"),
    "absent/link": Case("unexpected-file", step("absent = 'out'"), script="echo hi; ln -s x out"),
    "absent/glob": Case("unexpected-file", step("absent = '**/*.o'"), files={"d/a.o": ""}),
    "writes/inside": Case(toml=step("writes = 'd/*.o'"), script="mkdir d; echo hi | tee d/a.o"),
    **{
        f"writes/{name}": Case(
            "unexpected-file", step("writes = 'd/*'"), script=f"echo hi; {does}", files={"a": "1"}
        )
        for name, does in {
            "creates": "touch b",
            "changes": "printf 2 > a",
            "removes": "rm a",
            "mode": "chmod +x a",
            "folder": "mkdir e",
            "beside": "touch ../b",
        }.items()
    },
    "tests/ran": unpinned(toml=TESTED, script="echo 10 passed\\; 0 ignored", files=ASSERTS),
    "tests/zero": unpinned(
        "nothing-ran", TESTED, script="echo 0 passed\\; 0 ignored", files=ASSERTS
    ),
    "tests/ignored": unpinned(
        "nothing-ran", TESTED, script="echo 1 passed\\; 1 ignored", files=ASSERTS
    ),
    "tests/failing": unpinned("wrong-exit", TESTED, script="echo 0 passed; exit 1", files=ASSERTS),
    "tests/silent": unpinned("nothing-ran", TESTED, script="true", files=ASSERTS),
    "tests/no-assertion": unpinned(
        "no-golden", TESTED, files={"tests/a": "asserted", "b": "assert"}
    ),
    "tests/none": unpinned("no-golden unread-setting", TESTED),
    "inherited/none": unpinned("no-golden"),
    "inherited/left-out": unpinned(script="exit 9", files={"golden/build.stderr": ""}),
    "paths/both": Case(script='echo "$PWD/a:1 ($SRC)."', stdout="[WORK]/a:1 ([SOURCE]).\n"),
    "paths/in-files": unpinned(script="pwd > out", files={"golden/main.files/out": "[WORK]\n"}),
    "paths/in-a-diff": Case(script='echo "--- a$PWD/f"', stdout="--- a[WORK]/f\n"),
    "paths/in-json": Case(script="printf '%s' \"\\n$PWD\\t$SRC\"", stdout="\\n[WORK]\\t[SOURCE]"),
    "paths/in-colour": Case(script='printf "\\033[K$SRC"', stdout="\x1b[K[SOURCE]"),
    "paths/longer-name": unpinned(
        toml=step("expect = [{ count = 1 }, { lacks = '[SOURCE]' }]"),
        script='echo "${SRC}2 /usr$SRC"',
    ),
    "normalise/groups": Case(
        toml="[[normalize]]\npattern = '^(\\w+) in \\d+s$'\nreplace = '\\1 in [TIME]'",
        script="echo a in 3s; echo b in 45s",
        stdout="a in [TIME]\nb in [TIME]\n",
    ),
    "normalise/not-the-golden": Case(
        BAD, "[[normalize]]\npattern = '\\d'\nreplace = 'N'", script="echo 1", stdout="2\n"
    ),
    "crash/pinned": Case("crashed", script="echo internal error", stdout="internal error\n"),
    "crash/ignored-stream": Case(
        "crashed", step("stderr = 'ignore'"), script="echo hi; echo internal error >&2"
    ),
    "crash/normalised": Case(
        "crashed",
        "[[normalize]]\npattern = 'internal error'\nreplace = 'hi'",
        script="echo internal error",
    ),
    "crash/coloured": Case("crashed", script="printf 'internal \\033[1merror'"),
    "crash/refused": unpinned(
        "crashed", script="echo error[E1]; echo internal error; exit 1", files={"refuses.txt": "E1"}
    ),
    "misuse/unpinned": Case("misused", step("stderr = 'ignore'"), script=f"echo hi; {USAGE} >&2"),
    "misuse/pinned": Case(script=USAGE, stdout="usage: ox [FILE]\n"),
    "misuse/code": unpinned(script="echo error[E99]; exit 1", files={"refuses.txt": "E99"}),
    "misuse/further-code": unpinned(
        "misused", script="echo error[E1]; echo error[E99]; exit 1", files={"refuses.txt": "E1 ..."}
    ),
    **{
        f"misuse/expect-{number}": unpinned(codes, step(f"expect = [{{ {text} }}]"), script=USAGE)
        for number, (text, codes) in enumerate(
            {
                "contains = 'usage: ox'": "",
                "contains = 'usage'": "",
                "matches = '^usage:.*FILE'": "",
                "contains = 'ox'": "misused",
                "matches = '\\w+'": "misused",
                "count = 1": "misused",
            }.items()
        )
    },
}


@pytest.fixture(scope="module")
def ran(tmp_path_factory):
    return planted(tmp_path_factory, CASES, CONFIG, {"corpus/inherited/group.toml": TESTED}).run()


@pytest.mark.parametrize("name", CASES)
def test_verdict(ran, name):
    CASES[name].check(ran, name)


def test_reports_list_the_steps_that_when_left_out(ran):
    assert ran.entry("inherited/left-out")["left_out"] == ["main"]
    assert "inherited/left-out  (left out by `when`: main)" in ran.stdout
