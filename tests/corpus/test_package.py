"""What is copied for an entry, and that nothing in it reaches outside."""

import pytest

from corpus.cases import REFUSAL, Case, planted, step
from support import MAIN_STEP, SH, tree

FILES = {"fixtures/lib/a.txt": "hi\n", "fixtures/conform-subject/a": "", "outside/a.txt": "hi\n"}
LIB, OUTSIDE = "fixtures = ['lib']\n", "../../outside"
CASES = {
    "own-files-left-out": Case(
        toml=step(),
        script="ls -A; echo error[E1] >&2; exit 1",
        stdout=".hidden\nmain.sh\n",
        files={"refuses.txt": "E1", ".hidden": "", ".DS_Store": ""},
    ),
    "modes-kept": Case(script="./tool", files={"tool": "#!/bin/sh\necho hi\n"}),
    "writes-to-a-copy": Case(toml=LIB, script="cat ../lib/a.txt; rm main.sh ../lib/a.txt"),
    "package/alone": Case(
        toml="package = 'p/'",
        script=None,
        stdout="README.md\ngolden\nmain.sh\n",
        files={"p/main.sh": "ls", "p/README.md": "", "p/golden/x": ""},
    ),
    "package/missing": Case("bad-entry", "package = 'p'", "no sub-folder"),
    "package/its-golden": Case("bad-entry", "package = 'golden'"),
    "package/above": Case("bad-entry", "package = '../alone'"),
    "package/link": Case("bad-entry", "package = 'p'", links={"p": f"../{OUTSIDE}"}),
    "fixture/beside": Case(toml=LIB, script="cat ../lib/a.txt"),
    "fixture/unasked": Case(script="test -e ../lib || echo hi"),
    "fixture/linked-to": Case(toml=LIB, script="cat lib/a.txt", links={"lib": "../lib"}),
    "fixture/misspelt": Case("bad-entry", "fixtures = ['libb']", "`lib`?"),
    "fixture/above": Case("bad-entry", "fixtures = ['../outside']"),
    "fixture/all": Case("bad-entry", "fixtures = ['.']"),
    "fixture/link": Case("bad-entry", "fixtures = ['link']"),
    "fixture/reserved": Case("bad-entry", "fixtures = ['conform-subject']", "cannot be the name"),
    "inner-link": Case(script="test -L d/b && cat d/b", files={"a": "hi\n"}, links={"d/b": "../a"}),
    "looped-link": Case(links={"a": "b", "b": "a"}),
    "relative-link": Case("bad-entry", says="leads out", links={"a": OUTSIDE}),
    "absolute-link": Case("bad-entry", says="leads out", links={"a": "/"}),
    "link-by-a-link": Case("bad-entry", says="leads out", links={"a": ".", "b": "a/.."}),
    "golden-link": Case("bad-entry", links={"golden/main.stderr": f"../{OUTSIDE}/a.txt"}),
    "golden-folder-link": Case("bad-entry", stdout=None, links={"golden": "../modes-kept/golden"}),
    "readme-link": Case("bad-entry", readme=None, links={"README.md": "../modes-kept/README.md"}),
    **{
        f"made-link/{name}": Case(
            "escaped-path",
            step("env = { OUT = '{root}/outside' }") + step(key, name="next", args="-c true"),
            script='ln -s "$OUT" out; echo hi',
        )
        for name, key in {
            "cwd": "cwd = 'out'",
            "stdin": "stdin = 'out/a.txt'",
            "save": "save = 'out/a.txt'",
            "file": "expect = [{ file = 'out/a.txt', equals = 'hi' }]",
            "same-as": "expect = [{ same_as = 'out/a.txt' }]",
        }.items()
    },
}


@pytest.fixture(scope="module")
def ran(tmp_path_factory):
    project = planted(tmp_path_factory, CASES, SH + MAIN_STEP + REFUSAL, FILES)
    (project.root / "fixtures/link").symlink_to("../outside")
    before = tree(project.root)
    ran = project.run()
    assert tree(project.root) == before
    return ran


@pytest.mark.parametrize("name", CASES)
def test_verdict(ran, name):
    CASES[name].check(ran, name)
