"""What a dialogue's patterns see of a terminal, however its output is cut into reads."""

import pytest

from support import MAIN_STEP, SH, Project

PAUSE = "sleep .1"
CASES = {
    "caret-is-no-middle-of-a-line": ("echo ab", "{ expect = 'a' }, { expect = '^b' }", False),
    "caret-is-a-line": ("echo a; echo b", r"{ expect = 'a\n' }, { expect = '^b' }", True),
    "caret-is-where-a-line-was-typed": (
        "printf '> '; read x; echo b",
        "{ expect = '>', send = 'x' }, { expect = '^b' }",
        True,
    ),
    "start-is-the-last-match": ("echo ab", r"{ expect = 'a' }, { expect = '\Ab' }", True),
    "start-is-nowhere-else": ("echo a-b", r"{ expect = 'a' }, { expect = '\Ab' }", False),
    "looks-behind": ("echo ab", "{ expect = 'a' }, { expect = '(?<=a)b' }", True),
    "cut-colour": (rf"printf 'a\033['; {PAUSE}; printf '1mb'", "{ expect = 'ab' }", True),
    "cut-character": (rf"printf 'a\303'; {PAUSE}; printf '\251'", "{ expect = 'aé' }", True),
    "cut-line-end": (
        rf"stty -onlcr; printf 'a\r'; {PAUSE}; printf '\nb'",
        r"{ expect = 'a\nb' }",
        True,
    ),
    "ends-in-a-return": (r"printf 'a\r'; read x", r"{ expect = 'a\r', send = 'x' }", True),
    "one-return-matches-once": (r"printf 'a\r'", r"{ expect = '\r' }, { expect = '\r' }", False),
    "early-in-a-flood": ("echo a; seq 99999", "{ expect = '^a$' }, { expect = '^99999$' }", True),
    "cut-is-no-line": ("printf b; yes a | head -200000 | tr -d '\\n'", "{ expect = '^a' }", False),
}


@pytest.fixture(scope="module")
def ran(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("searches"))
    project.config(SH + MAIN_STEP)
    for name, (script, turns, _) in CASES.items():
        project.entry(name, script, toml=f"{MAIN_STEP}dialogue = [{turns}]")
    return project.run()


@pytest.mark.parametrize("name", CASES)
def test_search(ran, name):
    is_found = CASES[name][2]
    assert ran.codes(name) == ([] if is_found else ["expect-failed"])
