"""Annotations: what they say, and how a bless edits them."""

import random
import re
from itertools import permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from blessing import EVERY_LABEL, accept_command, bless
from conform.forms.annotations.reading import annotations_in
from conform.judge.matching import fits, paired
from conform.model.diagnostics import Diagnostic, Expected
from conform.model.schema.cases import AnnotationRule
from forms import lint
from forms.suites import codes_in, install, one_suite, statuses_in, with_suites
from support import Project

MISSING, EXTRA, BAD = "missing-code", "extra-code", "bad-entry"
OWN = r"""
[[annotation]]
pattern = '// E(?P<up>\^*)(?:\[(?P<one_of>\w+)\]|\{(?P<some_of>\w+)\})?(?:@(?P<line>\d+))?(?:: (?P<message>.*))?'
level = "error"
write = "// E{up}: {message}"
marker = '// E'
"""
CASES = {
    "same-line": ("bad #~ error[e1]: bad\n", ""),
    "arrows": ("#~vv error\n\nbad\nodd\n#~^ warning[W1]\n", ""),
    "as-before": ("bad\n#~^? note\n#~| error\n", ""),
    "two-on-a-line": ("bad #~? note #~ error\n", ""),
    "crlf": ("\ufeff\r\nbad #~ error: line\r\nsay hi #~ stdout: hi\r\n", ""),
    "clean": ("fine #~ clean\n", ""),
    "not-clean": ("odd #~ clean\n", EXTRA),
    "clean-and-not": ("bad #~ error\n#~ clean\n", BAD),
    "wrong-line": ("bad\nfine #~ error\n", f"{MISSING} {EXTRA}"),
    "wrong-level": ("bad #~ warning\n", f"{MISSING} {EXTRA}"),
    "wrong-code": ("bad #~ error[E2]\n", f"{MISSING} {EXTRA}"),
    "wrong-message": ("bad #~ error: good\n", f"{MISSING} {EXTRA}"),
    "twice": ("bad #~ error #~ error\n", MISSING),
    "unannotated": ("bad #~ error\nodd\n", EXTRA),
    "beside-output": ("say hi #~ stdout: hi\nodd\n", EXTRA),
    "unstated-output": ("bad #~ error\nsay hi\n", "golden-mismatch"),
    "output-order": ("say 1 #~ stdout: 2\nsay 2 #~ stdout: 1\n", "golden-mismatch"),
    "only-optional": ("odd #~? warning\n", "no-golden"),
    "only-status": ("#~ exit: 0\n", "no-golden"),
    "status-wins": ("bad #~ error\n#~ exit: 2\n", "wrong-exit"),
    "two-statuses": ("#~ clean\n#~ exit: 2\n#~ exit: 3\n", BAD),
    "unreadable": ("bad #~ error\n#~ !\n", BAD),
    "misspelt": ("bad #~ error\n#~ stdot: hi\n", BAD),
    "spaced": ("bad #~ error\nfine # ~ error\n", BAD),
    "above-the-top": ("#~^ error\n#~ clean\n", BAD),
    "unknown-config": ("bad #~@py error\n", BAD),
    "own-syntax": ("bad // E: bad\n// E@4\n\nbad\n", ""),
    "one-of": ("fine // E[t]\nbad // E[t]\n", ""),
    "one-of-both": ("bad // E[t]\nbad // E[t]\n", EXTRA),
    "one-of-none": ("fine // E[t]\nfine // E[t]\n", MISSING),
    "some-of-both": ("bad // E{t}\nbad // E{t}\n", ""),
    "some-of-none": ("fine // E{t}\n", MISSING),
}


@pytest.fixture(scope="module")
def ran(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("annotations"))
    one_suite(project, "match = '*.x'" + OWN, {f"{n}.x": text for n, (text, _) in CASES.items()})
    return project.run()


@pytest.mark.parametrize("name", CASES)
def test_verdict(ran, name):
    assert ran.codes(f"g/{name}.x") == sorted(CASES[name][1].split())


def test_findings_are_on_their_source_lines(ran):
    places = [(f["code"], f["path"], f["line"]) for f in ran.findings("g/wrong-line.x")]
    assert places == [(MISSING, "suite/wrong-line.x", 2), (EXTRA, "suite/wrong-line.x", 1)]


def test_the_status_must_follow_the_diagnostics(project):
    one_suite(project, "match = '*.x'", {"a.x": "bad #~ error\n", "b.x": "odd #~ warning\n"})
    project.write("tool", lint.TOOL.replace("exit status", "exit !status"))
    ran = project.run()
    assert ran.codes() == ran.codes("g/a.x") == ran.codes("g/b.x") == ["wrong-exit"]
    assert project.run("--bless").report["details"]["digest"] is None


def test_a_diagnostic_with_no_place_needs_refuses_txt(project):
    install(project, tool=lint.TOOL.replace('f ":" NR ": warning', '"gone:1: error'))
    project.entry("a", files={"main.x": "bad #~ error\nodd\n"})
    step = "step = [{ name = 'main', args = 'main.x' }]"
    project.entry("listed", toml=step, files={"main.x": "bad #~ error\nodd\n", "refuses.txt": "W1"})
    ran = project.run()
    assert (ran.codes(), ran.statuses) == ([EXTRA], {"a": "failed", "listed": "passed"})


def test_arguments_and_variants_that_move_lines(project):
    variant = "[[variant]]\nname = 'v'\ntransform = 'blank-lines'"
    one_suite(project, "match = '*.x'", {"a.x": "fine\nbad #~ error\n#~ args: 'x y'\n"}, variant)
    project.write("tool", lint.TOOL.replace("awk", '[ "$2" = "x y" ] && awk'))
    assert project.run().exit == 0


def test_a_later_step_with_an_answer_still_runs_after_a_refusal(project):
    install(project, "[[step]]\nname = 'then'\nrun = 'echo ran'")
    project.entry("ends", files={"main.x": "bad #~ error\n"})
    project.entry("goes-on", files={"main.x": "bad #~ error\n", "golden/then.stdout": "no\n"})
    assert project.run().statuses == {"ends": "passed", "goes-on": "failed"}


# Each source before and after a bless.
EDITS = [
    ("bad\t#~ error[E9]: bad\r\nfine", "bad\t#~ error[E1]: bad\r\nfine"),
    ("bad #~ error: old\n", "bad #~ error: a bad line\n"),
    ("bad #~ error\nodd", "bad #~ error\nodd  #~ warning[W1]: an odd line"),
    ("bad\n  #~^ note\n  #~^^ error\n", "bad\n  #~^ error\n"),
    ("bad\n#~^ note\n#~| error\n", "bad\n#~^ error\n"),
    ("fine #~ note\n#~^ note\n// E@4\nbad\n", "fine\n// E@3\nbad\n"),
    ("fine #~ error\n", "fine\n#~ clean\n"),
    ("#~ clean\nbad\n", "bad  #~ error[E1]: a bad line\n"),
    ("bad \\\n", "#~v error[E1]: a bad line\nbad \\\n"),
    (
        "say 1 #~ stdout: 1\nsay 2\nbad\n#~^ error\n",
        "say 1 #~ stdout: 1\n#~ stdout: 2\nsay 2\nbad\n#~^ error\n",
    ),
    ("say 1 #~ stdout: 1\nfine #~ stdout: 2\n", "say 1 #~ stdout: 1\nfine\n"),
]


@pytest.fixture(scope="module")
def edited(tmp_path_factory):
    """The project after its bless, and the review."""
    project = Project(tmp_path_factory.mktemp("edited"))
    files = {f"{number}.x": before for number, (before, _) in enumerate(EDITS)}
    one_suite(project, "match = '*.x'\n" + OWN, files)
    review = project.run("--bless")
    assert "needs-allow" in project.conform(*accept_command(review)).codes()
    assert project.conform(*accept_command(review), *EVERY_LABEL).exit == 0
    return project, review


@pytest.mark.parametrize("number", range(len(EDITS)))
def test_bless_edits_only_what_no_longer_fits(edited, number):
    project, review = edited
    assert re.search(rf"\[[a-z, ]+\]: 1 entry\n  --> suite/{number}\.x ", review.stdout), "no label"
    assert project.read(f"suite/{number}.x").decode() == EDITS[number][1]


def random_sources(count):
    chance = random.Random(13)
    code = ["bad", "odd", "say a .", "say b .", "fine", ""]
    marks = ["", "", " #~ error", " #~ warning[X]: y", " #~ stdout: a", " #~v note", " #~^? note"]
    for _ in range(count):
        lines = [chance.choice(code) + chance.choice(marks) for _ in range(chance.randint(1, 6))]
        yield chance.choice(["\n", "\r\n"]).join(["top", *lines, "end"])


SOURCES = "match = '*.x'\n"
RANDOM = {f"{number}.x": text for number, text in enumerate(random_sources(60))}
TO_BLESS = {
    "golden": (
        SOURCES + 'golden."main.stderr" = "{stem}.err"',
        {"a.x": "fine\n#~^ error\nbad #~ error\n", "a.err": "old\n"},
    ),
    "configs": (
        SOURCES + "[[config]]\nname = 'p'\n[[config]]\nname = 'q'\nenv.MORE = ' too'\n",
        {"a.x": "bad\nodd #~ warning: too\n"},
    ),
    "random": (SOURCES, RANDOM),
}


@pytest.fixture(scope="module")
def blessed(tmp_path_factory):
    """The project after its bless, and the run that follows."""
    project = with_suites(tmp_path_factory, TO_BLESS)
    assert bless(project).exit == 0
    return project, project.run()


def test_bless_writes_a_golden_for_the_lines_as_they_end_up(blessed):
    assert blessed[0].read("suite-golden/a.err") == b"a.x:2: error[E1]: a bad line\n"


def test_bless_says_which_configuration_a_diagnostic_is_in(blessed):
    project, ran = blessed
    assert statuses_in(ran, "configs") == {"a.x@p": "passed", "a.x@q": "passed"}
    first, second = project.read("suite-configs/a.x").decode().splitlines()
    assert first == "bad  #~ error[E1]: a bad line"
    assert second == "odd  #~@q warning: too  #~@p warning[W1]: an odd line"


def test_bless_then_run_passes_on_random_sources(blessed):
    _, ran = blessed
    assert (ran.exit, statuses_in(ran, "random")) == (0, dict.fromkeys(RANDOM, "passed"))


RULE = AnnotationRule(comment="#")
WORDS = st.sampled_from(["", "a", "b", "ab"])


@given(st.lists(st.tuples(WORDS, st.booleans()), max_size=4), st.lists(WORDS, max_size=4))
def test_the_pairing_is_found_whenever_there_is_one(wanted, messages):
    annotations = [
        Expected(path="f", line=1, message=text, optional=optional) for text, optional in wanted
    ]
    printed = [Diagnostic("", "f", 1, "error", message) for message in messages]
    exists = any(
        all(fits(annotations[i], each) for i, each in zip(order, printed, strict=True))
        and all(each.optional for i, each in enumerate(annotations) if i not in order)
        for order in permutations(range(len(annotations)), len(printed))
    )
    assert exists == (not any(paired(annotations, printed, as_sets=False)))


@given(st.lists(st.sampled_from([*"#~?^v|@[]: \n", "#~", "error", "stdout", "\r\n"]), max_size=14))
def test_each_mark_is_read_or_rejected(pieces):
    text = "".join(pieces)
    found, problems = annotations_in("f", text.encode(), [RULE])
    assert problems or len(found) == text.count("#~")


NO_TEXT = {
    "binary": (b'say "\xff\0"  #~ error[E1]\n', [MISSING]),
    "utf-16-le": ("say it  #~ error[E1]\n".encode("utf-16-le"), [BAD]),
    "utf-16-be": ("say it  #~ error[E1]\n".encode("utf-16-be"), [BAD]),
    "utf-16": ("say it  #~ error[E1]\n".encode("utf-16"), [BAD]),
    "utf-16-accent": ("say it  #~ error[E1]: é\n".encode("utf-16"), [BAD]),
    "by-chance": (b"\xff\0#~a\x01\n", []),
}


@pytest.fixture(scope="module")
def with_no_text(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("no-text"))
    files = {f"{name}.x": source for name, (source, _) in NO_TEXT.items()}
    one_suite(project, "match = '*.x'\nunstated = 'clean'", files)
    project.write("tool", "#!/bin/sh\n")
    return project.run()


@pytest.mark.parametrize("name", NO_TEXT)
def test_an_annotation_among_bytes_that_are_no_text_is_not_passed_over(with_no_text, name):
    assert with_no_text.codes(f"g/{name}.x") == NO_TEXT[name][1]
    assert with_no_text.report["findings"] == []


FIRST_STEPS = {
    "background": "args = 'a.x', ready = 'W1', env.READY = '1'",
    "script": "shell = 'lint a.x', stderr = 'ignore'",
}


@pytest.fixture(scope="module")
def with_helpers(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("helpers"))
    install(project, tool=lint.TOOL + "[ $READY ] && echo W1\nexit 0\n")
    for name, first in FIRST_STEPS.items():
        steps = f"step = [{{ name = 'a', {first} }}, {{ name = 'b', run = 'true' }}]"
        for source in ("odd", "even"):
            project.entry(f"{name}-{source}", toml=steps, files={"a.x": f"{source}  #~ clean\n"})
    return project.run()


@pytest.mark.parametrize("name", FIRST_STEPS)
@pytest.mark.parametrize(("source", "codes"), [("odd", [EXTRA]), ("even", [])])
def test_clean_is_not_left_to_a_later_helper(with_helpers, name, source, codes):
    assert codes_in(with_helpers, f"{name}-{source}") == codes


def test_a_message_that_holds_a_setting_is_not_blessed_into_the_source(project):
    one_suite(project, "match = '*.x'", {"a.x": "odd #~ warning[W1]: old\n"})
    project.write("tool", lint.TOOL.replace("an odd line", "write #~ args: --strict"))
    assert "--accept" not in project.run("--bless").stdout
