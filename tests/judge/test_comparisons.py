"""Each looser comparison forgives only what it says."""

import pytest

from support import MAIN_STEP, Project

BIG = "12345678901234567890123"
# mode, golden, output, whether they agree
CASES = [
    ("wildcard", "took [..] s\n", "took 1.5 s\n", True),
    ("wildcard", "took [..] s\n", "took 1\n5 s\n", False),
    ("wildcard", "a[..]\n", "a", False),
    ("wildcard", "a[..]", "ab\n", False),
    ("wildcard", "ab[..]bc\n", "abc\n", False),
    ("wildcard", "a\n...\nz\n", "a\nz\n", True),
    ("wildcard", "a\n...\nz\n", "a\nb\nc\nz\n", True),
    ("wildcard", "a\n...\na\n", "a\n", False),
    ("wildcard", "...\nz\n", "z\nmore\n", False),
    ("wildcard", "a\n...\n", "a\nunfinished", True),
    ("wildcard", "a...\n", "abcd\n", False),
    ("wildcard", "a.*\n", "abc\n", False),
    ("wildcard", "x\\[..]\n\\...\n", "x[..]\n...\n", True),
    ("wildcard", "x\\[..]\n", "xy\n", False),
    ("wildcard", "x\n\\...\n", "x\n", False),
    ("wildcard", "C:\\\\[..]\\n\n", "C:\\dir\\n\n", True),
    ("unordered", "a\nb\n", "b\na\n", True),
    ("unordered", "a\nb", "b\na", True),
    ("unordered", "a\nb\n", "b\na", False),
    ("unordered", "a\na\nb\n", "a\nb\nb\n", False),
    ("unordered", "a\nb\n", "b\na \n", False),
    ("unordered", "a\nb\n", "a\n\nb\n", False),
    ("json", '{"a": 1, "b": [1.0, null]}', '{"b":[1,null],"a":1e0}\n', True),
    ("json", '\ufeff{\r\n"a": "\\u00e9"}', '{"a": "é"}', True),
    ("json", "[true]", "[1]", False),
    ("json", "[0]", "[false]", False),
    ("json", '["1"]', "[1]", False),
    ("json", "[1, 2]", "[2, 1]", False),
    ("json", f"[{BIG}4]", f"[{BIG}5]", False),
    ("json", f"[0.{BIG}4]", f"[0.{BIG}5]", False),
    ("json", "[1e400]", "[2e400]", False),
    ("json", '{"a": null}', "{}", False),
    ("json", '{"a": 2}', '{"a": 1, "a": 2}', False),
    ("json", "[1]", "[1] trailing", False),
    ("json", "NaN", "NaN", False),
    ("json", "[]", "[" * 100_000, False),
    ("json", "[1]", "[1e99999999999999999999999]", False),
    ("json 0.01", "[1.0]", "[1.01]", True),
    ("json 0.01", "[1.0]", "[1.011]", False),
    ("json 0.5", f"[{BIG}4]", f"[{BIG}5]", False),
    ("json 2", "[1]", "[true]", False),
]
DIFFS = {
    "wildcard": (
        "start [..]\n...\ntotal: 5\n...\nend in [..] s\n",
        "start 9\nnoise\ntotal: 6\nmore noise\nend in 3 s\n",
        ["-total: 5", "+total: 6"],
    ),
    "unordered": ("a\nb\nb\nc\n", "c\nd\nb\na\n", ["-b", "+d"]),
    "json": ('{"z": 1, "a/b": [{"n": 1}]}', '{"a/b": [{"n": 2}], "z": 1.0}', ["-1", "+2"]),
    "exact": (
        "a\nb \nc\r\nd\n",
        "a\nb\nc\nd",
        ["-b·", "-c\\r", "-d", "+b", "+c", "+d  (no newline at the end)"],
    ),
}
# A matcher that backtracks, or compares all pairs, would not finish these in time.
HARD = {
    "many-dots": ("wildcard", "...\na\n" * 2000 + "b\n", "a\n" * 20_000),
    "many-gaps": ("wildcard", "a[..]" * 500 + "b\n", "a" * 200_000 + "\n"),
    "long-block": ("wildcard", "...\n" + "a[..]\n" * 5000 + "b\n...\n", "a\n" * 20_000),
    "long-array": ("json", str([1] * 30_000), str([1] * 30_000 + [2])),
}


def add(project, name, mode, golden, output, seconds=30):
    mode, _, tolerance = mode.partition(" ")
    toml = f'{MAIN_STEP}stdout = "{mode}"\ntimeout = {seconds}\n'
    toml += f"tolerance = {tolerance}" if tolerance else ""
    project.entry(name, "cat out", golden.encode(), toml=toml, files={"out": output.encode()})


@pytest.fixture(scope="module")
def ran(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("comparisons"))
    for number, case in enumerate(CASES):
        add(project, f"case-{number}", *case[:3])
    for mode, case in DIFFS.items():
        add(project, mode, mode, *case[:2])
    for name, case in HARD.items():
        add(project, name, *case, seconds=5)
    add(project, "crlf", "wildcard", "a\r\n...\r\n", "a\nb\n")
    return project.run()


@pytest.mark.parametrize("number", range(len(CASES)))
def test_verdict(ran, number):
    assert ran.codes(f"case-{number}") == ([] if CASES[number][3] else ["golden-mismatch"])


@pytest.mark.parametrize("mode", DIFFS)
def test_the_diff_shows_the_real_difference_alone(ran, mode):
    (finding,) = ran.findings(mode)
    assert [line for line in finding["detail"].split("\n") if line[0] in "-+"] == DIFFS[mode][2]


def test_a_json_mismatch_names_its_pointer(ran):
    assert "@@ /a~1b/0/n @@" in ran.findings("json")[0]["detail"]


def test_line_ends_are_named_as_the_cause(ran):
    assert "only in line ends" in ran.findings("crlf")[0]["message"]


@pytest.mark.parametrize("name", HARD)
def test_hard_goldens_get_a_verdict(ran, name):
    assert ran.codes(name) == ["golden-mismatch"]


def test_a_stream_is_normalised_even_where_it_equals_the_golden(project):
    rule = 'normalize = [{ pattern = "hello", replace = "bye" }]'
    project.entry("raw", "echo hello", "hello\n", toml=rule)
    project.entry("normalised", "echo hello", "bye\n", toml=rule)
    assert project.run().statuses == {"raw": "failed", "normalised": "passed"}
