"""A malformed entry is rejected with all its faults, and the others still run."""

import pytest

from corpus.cases import Case, planted, step, unpinned

HUGE = "0x" + "f" * 5000
BAD_KEYS = {
    "stdot = 'exact'": "did you mean `stdout`?",
    "expect = [{ contain = 'x' }]": "did you mean `contains`?",
    "skip = true": "unknown key `skip`",
    "stdout = 'exactly'": "it can be exact, wildcard",
    "run = 'true'": "either `args`",
    "timeout = 0": "timeout",
    "timeout = nan": "timeout",
    "timeout = '3'": "timeout",
    "exit = 256": "0 to 255",
    "exit = []": "0 to 255",
    "exit = true": "0 to 255",
    "env = { A = 1 }": "in quotes",
    "env = { 'A=B' = '' }": "`=`",
    'env = { A = "\\u0000" }': "NUL",
    "expect = { contains = 'x' }": "list of tables",
    "expect = [{}]": "exactly one",
    "expect = [{ contains = 'a', lacks = 'b' }]": "exactly one",
    "expect = [{ stream = 'stderr', file = 'f', count = 1 }]": "both",
    "expect = [{ at = 'rows', count = 1 }]": "JSON pointer",
    "expect = [{ contains = 3 }]": "in quotes",
    "expect = [{ equals = 2020-01-01 }]": "in quotes",
    "expect = [{ count = -1 }]": "count",
    "expect = [{ matches = '(' }]": "not a regular expression",
    'expect = [{ matches = "\\bx" }]': "single quotes",
    'expect = [{ matches = "\\d" }]': "single quotes",
    "expect = [{ count = " + HUGE + " }]": "too large",
    "expect = [{ equals = " + "[" * 210 + "]" * 210 + " }]": "nested too deeply",
    "expect = [{ equals = " + "[" * 5000 + "]" * 5000 + " }]": "nested too deeply",
    "cwd" + ".a" * 2000 + " = 1": "nested too deeply",
    "x = { 'at line 99' = 1, 'at line 99' = 2 }": "not valid TOML",
    "cwd = \u201csub\u201d": "curly quotes",
    "asserts = 'assert'": "no `when`",
    "ran = 'passed'": "group",
    "cwd = '..'": "no `..`",
    "stdin = '/dev/null'": "relative",
    "save = 'a/../../b'": "no `..`",
    "absent = ['../x']": "no `..`",
    "writes = ['../*']": "no `..`",
    "when = '../*'": "no `..`",
    "expect = [{ file = '../x', count = 1 }]": "no `..`",
    "expect = [{ same_as = '../x' }]": "no `..`",
    "expect = [{ differs_from = '/x' }]": "relative",
}
VACUOUS = [
    "contains = ''",
    "matches = ''",
    "matches = '.*'",
    "matches = 'x|'",
    "file = 'f', same_as = './f'",
]
CASES = {
    **{
        f"key/{number}": Case("bad-entry", step(line), says)
        for number, (line, says) in enumerate(BAD_KEYS.items())
    },
    **{
        f"vacuous/{number}": unpinned("vacuous-check no-golden", step(f"expect = [{{ {text} }}]"))
        for number, text in enumerate(VACUOUS)
    },
    "vacuous/beside-a-golden": Case("vacuous-check", step("expect = [{ contains = '' }]")),
    "vacuous/dots": Case("vacuous-check no-golden", step("stdout = 'wildcard'"), stdout="...\n"),
    "vacuous/asserts": Case("vacuous-check", step("when = '*.sh'", "asserts = '.*'")),
    "vacuous/normaliser": Case("vacuous-check", "[[normalize]]\npattern = '.+'\nreplace = 'hi'"),
    "fine": Case(),
    "windows": Case(toml=("\ufeff" + step("exit = 0")).replace("\n", "\r\n")),
    "empty-golden": Case(script="true", stdout=""),
    "no-golden/none": unpinned("no-golden", says="golden/main.stdout"),
    "no-golden/exit": unpinned("no-golden", step("exit = 3")),
    "no-golden/lacks": unpinned("no-golden", step("expect = [{ lacks = 'x' }]")),
    "no-golden/absent": unpinned("no-golden", step("absent = 'x'", "writes = []", "save = 'y'")),
    "no-golden/record": unpinned("no-golden", files={"golden/blessed.toml": ""}),
    "no-golden/litter": unpinned(
        "no-golden", files={"golden/.DS_Store": "", "golden/.gitkeep": ""}
    ),
    "no-golden/left-out": unpinned(
        "no-golden unread-setting", step("when = 'x'", "expect = [{ count = 1 }]")
    ),
    "no-golden/a-file": unpinned("bad-entry", files={"golden": "hi\n"}),
    "orphan/misspelt": Case(
        "orphan-golden", says="`main.stderr`?", files={"golden/main.sterr": ""}
    ),
    "orphan/only": unpinned("orphan-golden no-golden", files={"golden/mian.stdout": "hi\n"}),
    "orphan/files": Case("orphan-golden", files={"golden/other.files/a": ""}),
    "orphan/ignored": Case("orphan-golden no-golden", step("stdout = 'ignore'"), "ignores"),
    "orphan/left-out": Case("orphan-golden no-golden unread-setting", step("when = 'x'"), "`when`"),
    "orphan/variant": Case("orphan-golden", files={"golden/@other/main.stdout": ""}),
    "orphan/gap": Case("orphan-golden", says="[gap]", files={"golden/@gap/main.stdout": ""}),
    "step/no-name": Case("bad-entry", step() + "[[step]]\nargs = 'x'", "needs a `name`"),
    "step/no-args": Case("bad-entry", "[[step]]\nname = 'main'", "either `args`"),
    "step/twice": Case("bad-entry", step() + step(), "repeats"),
    "step/path": Case("bad-entry", step(name="../main"), "cannot name a file"),
    "step/open-quote": Case("bad-entry", step(args='a "b'), "quotation"),
    "step/long-args": Case("bad-entry", step(args="a" * 1_000_000), "as a list"),
    "step/single-brackets": Case("bad-entry", "[step]\nname = 'main'", "[[step]]"),
    "bad-replace": Case("bad-entry", "[[normalize]]\npattern = 'a'\nreplace = '\\1'", "replace"),
    "disabled": Case("bad-entry", "disabled = true", "unknown key"),
    "requires/nothing": Case("bad-entry", "requires = ['']", "requires"),
    "requires/platform": Case("bad-entry", "requires = 'macOS'", "`darwin`"),
    "requires/two-in-one": Case("bad-entry", "requires = 'sh cat'", "list"),
    "latin-1": Case("bad-entry", b"\n# caf\xe9\n", "UTF-8"),
    "too-large": Case("bad-entry", "#" * (1 << 20) + "\n", "1 MiB"),
    "toml-folder": Case("bad-entry", files={"entry.toml/x": ""}),
    "all-at-once": unpinned(
        "bad-entry no-golden no-provenance orphan-golden",
        "fixturs = ['none']\n" + step("timout = 1", "stdrr = 'ignore'"),
        readme="",
        files={"golden/old.stdout": ""},
    ),
    "all-values": Case("bad-entry", step("timeout = -1", "exit = 'x'", "cwd = '/'")),
}


@pytest.fixture(scope="module")
def ran(tmp_path_factory):
    return planted(tmp_path_factory, CASES).run()


@pytest.mark.parametrize("name", CASES)
def test_verdict(ran, name):
    CASES[name].check(ran, name)


def test_every_fault_of_a_file_shows_with_its_line(ran):
    def lines(name):
        return [each["line"] for each in ran.findings(name) if each["line"]]

    assert sorted(lines("all-at-once")) == [1, 5, 6]
    assert sorted(lines("all-values")) == [4, 5, 6]
    assert lines("latin-1") == [2]
    assert "--> corpus/all-values/entry.toml:4\n  help: " in ran.stdout
