"""Failures grouped by cause, and changed words marked, on the console."""

import json
import re
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from conform.common.words import word_changes
from support import MAIN_STEP, SH, Project, environment


def test_crashes_come_first_and_then_the_rarest_cause(project):
    for n in range(6):
        project.entry(
            f"e{n}", f"echo 'f{n}.x:{n}: cannot find y{n}'", f"f{n}.x:{n}: did not find y{n}\n"
        )
    project.entry("odd", "echo 'cannot find 2'", "did not find 1\n")
    project.entry("z", "kill -SEGV $$", "x\n")
    *_, title, crash, odd, usual, _, _ = project.run().stdout.splitlines()
    assert title == "8 failures with 3 causes, crashes and the rarest first:"
    assert crash.split() == ["1", "SIGSEGV", "(z)"]
    assert "`1` → `2`" in odd and odd.endswith("(odd)")
    assert usual.strip() == "7  `did not` → `cannot`  (e0, e1 and 5 more)"


def test_changed_words_are_marked_in_a_failure_and_in_a_review(project):
    project.entry("a", "echo 'got a str here'", "got a float here\n")
    marked = "   | -got a float here\n   :        ^^^^^\n   | +got a str here\n   :        ^^^\n"
    assert marked in project.run().stdout and marked in project.run("--bless").stdout


@given(st.text("ab .", max_size=12), st.text("ab .", max_size=12))
def test_the_marked_changes_turn_the_old_line_into_the_new(old, new):
    for was, now in reversed(word_changes(old, new)):
        old = old[: was[0]] + new[slice(*now)] + old[was[1] :]
    assert old == new


def test_a_reworded_annotation_is_one_kind_and_each_exception_another(project):
    pattern = r"(?P<path>\S+):(?P<line>\d+): (?P<level>error): (?P<message>.*)"
    project.config(
        f"{SH}{MAIN_STEP}[refusal]\npattern = '{pattern}'\n[[annotation]]\ncomment = '#'\n"
    )
    for name in "abcd":
        script = (
            f"echo 'main.sh:1: error: {name} is unknown'; exit 1  #~ error: {name} is undefined\n"
        )
        project.entry(name, script)
    for name in ("KeyError", "OSError"):
        project.entry(name, f"{sys.executable} -Sc 'raise {name}'  #~ error: x\n")
    out = project.run().stdout
    assert "6 failures with 3 causes" in out and "`undefined` → `unknown`  (a, b and 2 more)" in out


def causes(ran):
    return {cause["text"]: cause["entries"] for cause in ran.report["details"]["causes"]}


def differing(project, name, old, new, toml=""):
    files = {"out": new.encode()}
    project.entry(name, "cat out", old, files=files, **({"toml": toml} if toml else {}))


@pytest.mark.parametrize(
    "around",
    ["{}\n", "word " * 900 + "{}\n", "x" * 900 + " {}\n", "was\n" * 300 + "{}\n"],
    ids=["short", "many words", "one long word", "many lines"],
)
def test_a_change_past_what_is_shown_has_its_own_cause(project, around):
    for name, last in {"a": "u64", "b": "u64", "c": "i32"}.items():
        old, new = "was\n" + around.format("u64"), "now\n" + around.format(last)
        differing(project, name, old, new.replace("was", "now"))
    ran = project.run()
    assert causes(ran) == {"`u64` → `i32`": ["c"], "`was` → `now`": ["a", "b", "c"]}


def test_a_long_line_shows_each_part_that_changed(project):
    line = "{} " + "same " * 200 + "{} " + "same " * 200 + "end\n"
    differing(project, "a", line.format("first", "u64"), line.format("second", "i32"))
    shown = next(line for line in project.run().stdout.splitlines() if "| +" in line)
    assert "second" in shown and "i32" in shown and len(shown) < 300


def test_one_change_is_one_cause_in_every_form_and_comparison(project):
    pattern = r"(?P<path>\S+):(?P<line>\d+): (?P<level>error): (?P<message>.*)"
    project.config(
        f"{SH}{MAIN_STEP}[refusal]\npattern = '{pattern}'\n[[annotation]]\ncomment = '#'\n"
    )
    said = 'no "{}.x" here'
    old, new = said.format("old"), said.format("new")
    for mode in ("exact", "wildcard", "unordered", "numeric", "spaces"):
        differing(project, mode, f"1\n{old}\n", f"1\n{new}\n", f'{MAIN_STEP}stdout = "{mode}"')
    for mode in ("json", "jsonl"):
        texts = (json.dumps({"said": [text]}) + "\n" for text in (old, new))
        differing(project, mode, *texts, f'{MAIN_STEP}stdout = "{mode}"')
    project.entry("equals", f"printf '{new}'", toml=f"{MAIN_STEP}expect = [{{ equals = '{old}' }}]")
    project.entry("annotated", f"echo 'main.sh:1: error: {new}'; exit 1  #~ error: {old}\n")
    group = (
        'provenance = { feature = "f", method = "m" }\n[cases]\nmatch = "*.t"\ndialect = "cram"\n'
    )
    project.write("corpus/t/group.toml", group)
    project.write(
        "corpus/t/a.t", f"  $ $CONFORM_SUBJECT -c 'echo \"$0\"' '{new}'\n  {old}\n".encode()
    )
    ran = project.run()
    assert causes(ran) == {"`old` → `new`": sorted(ran.statuses)} and len(ran.statuses) == 10


def test_diagnostics_are_added_dropped_moved_or_reworded(project):
    said = "{0}.c:{1}:5: warning: unused '{0}' [-Wunused]\n"
    other = "{0}.c:9:1: error: no type for {0}_t\n"
    for name in ("ab", "cd"):
        first = said.format(name, 3)
        differing(project, f"added-{name}", first, said.format(name, 1) + first)
        differing(project, f"dropped-{name}", other.format(name) + first, first)
        differing(project, f"moved-{name}", first, said.format(name, 4))
        differing(project, f"other-{name}", first, other.format(name))
    assert causes(project.run()) == {
        "a line number changes by +1": ["moved-ab", "moved-cd"],
        "adds `warning: unused '_' [-Wunused]`": ["added-ab", "added-cd"],
        "drops `warning: unused '_' [-Wunused]`": ["other-ab", "other-cd"],
        "adds `error: no type for _`": ["other-ab", "other-cd"],
        "drops `error: no type for _`": ["dropped-ab", "dropped-cd"],
    }


def test_a_rewritten_source_is_grouped_by_its_kinds_of_token(project):
    project.config(SH + '[[step]]\nname = "main"\nargs = "main.sh"\n')
    for name, word in {"a": "alpha", "b": "beta", "c": "gamma"}.items():
        old = f"{word} = call(one, two, {word}, 7)\n"
        new = f"{word} = call(\n    one, two, {word}, {8 if name == 'c' else 7},\n)\n"
        project.entry(name, "tr @ '\\n' <new", old, files={"in.py": old, "new": new.encode()})
    assert causes(project.run()) == {"`7` → `8`": ["c"], "adds `,`; takes more lines": list("abc")}


def test_ids_stay_in_another_run_and_a_merge_gives_the_causes_of_one_run(project):
    for number in range(6):
        differing(project, f"e{number}", f"no 'n{number}'\n1\n", f"not 'n{number}'\n{number}\n")
    whole = project.run().report["details"]["causes"]
    assert [(cause["hits"], len(cause["entries"])) for cause in whole] == [(1, 1)] * 5 + [(6, 6)]
    assert project.run("e3").report["details"]["causes"][0]["id"] in {
        cause["id"] for cause in whole
    }
    for shard in "12":
        project.write(f"../{shard}.json", json.dumps(project.run("--shard", f"{shard}/2").report))
    assert project.conform("merge", "../1.json", "../2.json").report["details"]["causes"] == whole


def test_past_the_limit_of_causes_a_further_change_still_shows(project):
    old = "".join(f"{number}\n" for number in range(1000, 1600))
    new = "".join(f"{number}\n" for number in range(2000, 2600))
    differing(project, "a", old, new)
    differing(project, "b", old, new.replace("2599", "7"))
    found = project.run().report["details"]["causes"]
    assert [cause["entries"] for cause in found[:3]] == [["a"], ["b"], ["a", "b"]]


ALIKE = [
    (b"\xfc", "ü".encode()),
    (b"\xa0", "\xa0".encode()),
    (b"\\t", b"\t"),
    (b"\\u00fc", "ü".encode()),
    ("e\u0301".encode(), "é".encode()),
    (b"a", "\u0430".encode()),
    ("·".encode(), b" "),
]


@pytest.fixture(scope="module", params=["ascii", "latin-1", "utf-8"])
def alike(request, tmp_path_factory):
    """What a console with this encoding shows of each pair, from its headline to its advice."""
    project = Project(tmp_path_factory.mktemp("alike"))
    for number, (old, new) in enumerate(ALIKE):
        project.entry(f"e{number}", "cat out", b"x%s\n" % old, files={"out": b"x%s\n" % new})
    env = environment() | {"PYTHONIOENCODING": request.param}
    ran = subprocess.run([*project.command, "run"], cwd=project.root, env=env, capture_output=True)
    failure = r"(?s)error\[golden-mismatch\]: (e\d+)(.*?)  help: "
    return dict(re.findall(failure, ran.stdout.decode(request.param)))


@pytest.mark.parametrize("number", range(len(ALIKE)))
def test_two_lines_that_differ_never_look_the_same(alike, number):
    out = alike[f"e{number}"]
    was, now = (re.findall(rf"\| {sign}(.*)", out)[0] for sign in ("-", r"\+"))
    # An escape on one side, or on both, tells them apart.
    assert (was != now and "\\" in was + now) or "may look alike" in out


JSON = f'{MAIN_STEP}stdout = "json"'


@pytest.mark.parametrize(
    ("usual", "planted", "toml"),
    [
        (
            ("expected @, got int", "got int but wanted @"),
            ("expected q, got int", "got q but wanted int"),
            "",
        ),
        (("version 1", "version 2"), ("version 1\ntotal 1", "version 2\ntotal 2"), ""),
        (("f(@,1)", "f(@, 1)"), ('f(q,"a,b")', 'f(q, "a, b")'), ""),
        (('{"val": "@"}', '{"value": "@"}'), ('{"val": 3}', '{"value": 99}'), JSON),
        (
            ('{"a": true}', '{"a": false}'),
            ('{"a": true, "b": true}', '{"a": false, "b": false}'),
            JSON,
        ),
    ],
)
def test_a_change_that_looks_like_the_usual_one_has_a_cause_of_its_own(
    project, usual, planted, toml
):
    for name in ("alpha", "beta"):
        differing(project, name, *(text.replace("@", name) + "\n" for text in usual), toml)
    differing(project, "planted", *(f"{text}\n" for text in planted), toml)
    rare, common = causes(project.run()).values()
    assert (rare, common[:2]) == (["planted"], ["alpha", "beta"])


def test_a_bare_name_is_known_by_the_source_line_and_a_stream_tells_two_changes_apart(project):
    for name, end in (("alpha", ">&2"), ("beta", ">&2"), ("gamma", "")):
        script = f"echo ok; . ./rest # declared and not used\n{name}=1\n"
        files = {"rest": f"echo './main.sh:2:1: declared and not used: {name}' {end}"}
        project.entry(name, script, "ok\n", files=files)
    assert causes(project.run()) == {
        "adds `declared and not used: _`": ["gamma"],
        "adds `declared and not used: _`, on stderr": ["alpha", "beta"],
    }


def test_a_huge_line_shows_where_it_first_differs_and_joins_no_other_change(project):
    line = "a " * 600_000
    for name, word in {"a": "i32", "b": "f32"}.items():
        project.entry(name, "cat line", f"{line}u64\n")
        project.write(f"corpus/{name}/line", f"{line}{word}\n".encode())
    ran = project.run()
    assert len(ran.report["details"]["causes"]) == 2
    assert all(f"a a {word}\n" in ran.stdout for word in ("u64", "i32", "f32"))


def test_a_unit_on_every_number_is_one_cause_and_one_question_beside_a_wrong_value(project):
    for name, (old, new) in {"a": (1, 1), "b": (20, 20), "c": (33, 33), "d": (4, 40)}.items():
        differing(project, name, f"took {old}\n", f"took {new}ms\n")
    assert causes(project.run()) == {
        "`4` → `40ms`, after `took`": ["d"],
        "adds `ms` after a number, after `took`": list("abc"),
    }
    review = project.run("--bless").stdout
    assert "change 1 of 2 [pinned]: 3 entries" in review and "same words change in: b, c" in review


def test_the_list_says_what_stands_for_a_name(project):
    for name in "abcd":
        differing(project, name, "ok\n", f"ok\nunused '{name}'\n")
    assert "adds `unused '_'`  (a, b and 2 more)\n        (_ stands for" in project.run().stdout


def test_a_space_inside_an_operator_is_not_lost_among_other_spaces(project):
    for name, (was, now) in {"a": ("f(x,y)", "f(x, y)"), "b": ("x ??= y", "x ?? = y")}.items():
        old, new = (f"let one = two;\n{line};\n" for line in (was, now))
        project.entry(name, "cat new", old, files={"in.js": old, "new": new.encode()})
    assert causes(project.run()) == {
        "changes the spaces within a line": ["a"],
        "splits the signs `??=`": ["b"],
    }
