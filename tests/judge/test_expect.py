"""Each kind of `expect`, holding and broken."""

import pytest

from corpus.cases import planted, step, unpinned

TEXT = "printf 'one\\ntwo\\n'"
JSON = """echo '{"rows": [1, {"a": true}], "name": "ox", "a/b": 1.5, "none": null}'"""
FILE = "printf 'one\\ntwo' > out"
FILES = {"same": "one\ntwo\n", "other": "one\n", "doc": '{"name": "ox", "rows": []}'}
# A script, an assertion that holds of it, and some that do not.
TABLE = [
    (TEXT, 'equals = "one\\ntwo\\n"', 'equals = "one\\ntwo"', "equals = ''"),
    (TEXT, "contains = 'tw'", "contains = 'Two'", "contains = 't.o'"),
    (TEXT, "count = 2 }, { lacks = 'six'", "count = 2 }, { lacks = 'two'"),
    (TEXT, "matches = '^t.o$'", "matches = '^wo'"),
    (TEXT, "count = 2", "count = 1", "count = 3", "count = 0", "at = '', count = 2"),
    (TEXT, "same_as = 'same'", "same_as = 'other'", "same_as = 'gone'"),
    (TEXT, "differs_from = 'other'", "differs_from = 'same'", "differs_from = 'gone'"),
    ("true", "count = 0", "count = 1", "at = '/a', equals = 1"),
    ("echo hi >&2", "stream = 'stderr', contains = 'hi'", "stream = 'stderr', contains = 'x'"),
    ("pwd", 'equals = "[WORK]\\n"', "contains = '/'"),
    ("printf 'a\\377\\000b'", "matches = 'a..b'", "equals = 'ab'"),
    (FILE, "file = 'out', count = 2", "file = 'out', same_as = 'same'"),
    (FILE, "file = 'out', contains = 'two'", "file = 'gone', count = 0", "file = '.', count = 0"),
    (FILE, "file = 'doc', at = '/rows', count = 0", "count = 0 }, { file = 'gone', lacks = 'x'"),
    (JSON, "at = '/rows', count = 2", "at = '/rows', count = 1", "at = '/name', count = 2"),
    (JSON, "at = '/rows/0', equals = 1.0", "at = '/rows/0', equals = true"),
    (JSON, "at = '/a~1b', equals = 1.5", "at = '/a~1b', equals = '1.5'"),
    (JSON, "at = '/rows/1', equals = { a = true }", "at = '/rows/1/a', equals = false"),
    (JSON, "at = '/rows', contains = { a = true }", "at = '/rows', contains = 2"),
    (JSON, "at = '', contains = 'none'", "at = '/none', contains = 'null'"),
    (JSON, "at = '/name', matches = '^ox$'", "at = '/rows/2', matches = 'x'"),
    (JSON, "count = 1 }, { at = '/rows', lacks = 2", "count = 1 }, { at = '/gone', lacks = 2"),
    (JSON, "at = '/name', same_as = 'doc'", "at = '/rows', same_as = 'doc'"),
    (JSON, "at = '/rows', differs_from = 'doc'", "at = '/none', differs_from = 'doc'"),
]
CASES = {
    f"{row}-{column}": unpinned(
        "expect-failed" if column else "",
        step(f"expect = [{{ {assertion} }}]"),
        script=script,
        files=FILES,
    )
    for row, (script, *assertions) in enumerate(TABLE)
    for column, assertion in enumerate(assertions)
} | {
    "other-stream": unpinned(
        "golden-mismatch", step("expect = [{ count = 1 }]"), script="echo hi; echo oops >&2"
    ),
    "file-leaves-stdout": unpinned(
        "golden-mismatch", step("expect = [{ file = 'main.sh', count = 1 }]")
    ),
    "ignored-stream": unpinned("expect-failed", step("stdout = 'ignore'\nexpect = [{count = 2}]")),
    "normalised": unpinned(
        toml=step("expect = [{ contains = 'ho' }]") + "[[normalize]]\npattern='i'\nreplace='o'"
    ),
    "two-broken": unpinned("expect-failed", step("expect = [{ count = 2 }, { contains = 'x' }]")),
}


@pytest.fixture(scope="module")
def ran(tmp_path_factory):
    return planted(tmp_path_factory, CASES).run()


@pytest.mark.parametrize("name", CASES)
def test_verdict(ran, name):
    CASES[name].check(ran, name)


def test_every_broken_assertion_is_reported(ran):
    assert len(ran.findings("two-broken")) == 2
