"""How strictly an annotation is held: its text, its order, its column and its place."""

import pytest

from support import SH, Project

REFUSAL = r"""
provenance = { guards = "#7", method = "from the rules" }
cases.match = "a.x"
step = [{ name = "main", args = ["-c", "cat said >&2; ! grep -q error said"] }]
[refusal]
pattern = '^(?:(?P<path>\S+?):(?P<line>\d+):(?:(?P<column>\d+):)? )?(?P<level>error|note)(?:\[(?P<code>\w+)\])?: (?P<message>.*)'
levels = "error"
""".replace('cases.match = "a.x"', 'cases = { match = "a.x", with = "said" }')
BUILT_IN = '[[annotation]]\ncomment = "#"\n'


def rule(pattern, *keys):
    return "\n".join(["[[annotation]]", f"pattern = '{pattern}'", *keys, ""])


OWN = r"# E:(?:(?P<column>\d+):)? (?P<message>[^#\\]*)"
WHOLE, PATTERN = BUILT_IN + 'match = "whole"', BUILT_IN + 'match = "pattern"'
ORDERED, REMARKS = BUILT_IN + "ordered = true", 'remarks = "note"\n' + BUILT_IN
OFFSET = rule(r"# (?P<offset>[-+]\d+): \[(?P<code>[\w, ]+)\]")
PLACELESS = rule(r"# (?P<placeless>\?) (?P<message>.*)")
NAMED = rule(r"^# at (?P<path>[\w.]*)(?::(?P<line>\d+))? (?P<message>.*)")
REPLACING = rule(OWN.replace("[^#\\\\]", "."), r"""replace = { '\\\\' = '\\', '\\t' = "\t" }""")
BOTH, MISSING, EXTRA, BAD = "extra-code missing-code", "missing-code", "extra-code", "bad-entry"
# The group's rules, the source, what the subject prints, and the findings.
CASES = {
    "part": (BUILT_IN, "x #~ error: wide", "a.x:1: error: too wide", ""),
    "whole": (WHOLE, "x #~ error: too wide", "a.x:1: error: too wide", ""),
    "whole-with-more": (WHOLE, "x #~ error: too wide", "a.x:1: error: too wide now", BOTH),
    "whole-with-no-text": (WHOLE, "x #~ error", "a.x:1: error: anything", ""),
    "pattern": (PATTERN, r"x #~ error: ^\d+ wide$", "a.x:1: error: 81 wide", ""),
    "pattern-unmet": (PATTERN, r"x #~ error: ^\d+ wide$", "a.x:1: error: too wide", BOTH),
    "pattern-malformed": (PATTERN, "x #~ error: (wide", "a.x:1: error: (wide", BAD),
    "any-order": (BUILT_IN, "#~ error: a\n#~ error: b", "a.x:2: error: b\na.x:1: error: a", ""),
    "ordered": (ORDERED, "#~ error: a\n#~ error: b", "a.x:1: error: a\na.x:2: error: b", ""),
    "swapped": (ORDERED, "#~ error: a\n#~ error: b", "a.x:2: error: b\na.x:1: error: a", MISSING),
    "column": (rule(OWN), "x # E:3: a", "a.x:1:3: error: a", ""),
    "other-column": (rule(OWN), "x # E:3: a", "a.x:1:4: error: a", BOTH),
    "no-column-printed": (rule(OWN), "x # E:3: a", "a.x:1: error: a", BOTH),
    "continued": (rule(OWN), "x # E: a \\\n  # E: b", "a.x:1: error: a\na.x:1: error: b", ""),
    "not-continued": (rule(OWN), "x # E: a\n  # E: b", "a.x:1: error: a\na.x:1: error: b", BOTH),
    "offset": (OFFSET, "# +2: [E1, E2]\n\nx", "a.x:3: error[E2]: a\na.x:3: error[E1]: a", ""),
    "one-of-a-list": (OFFSET, "x\n# -1: [E1, E2]", "a.x:1: error[E1]: a", MISSING),
    "offset-past-the-file": (OFFSET, "# -1: [E1]", "a.x:1: error[E1]: a", BAD),
    "placeless": (PLACELESS, "# ? no input", "error: no input", ""),
    "placeless-elsewhere": (PLACELESS, "# ? broken", "lib.x:4: error: broken", ""),
    "placeless-but-placed": (PLACELESS, "# ? broken", "a.x:1: error: broken", BOTH),
    "placeless-unprinted": (PLACELESS, "# ? broken", "", MISSING),
    "named": (NAMED, "# at lib.x:4 a\n# at :9 b", "lib.x:4: error: a\na.x:9: error: b", ""),
    "named-otherwise": (NAMED, "# at lib.x:4 a", "a.x:4: error: a", BOTH),
    "remark-unasked": (REMARKS, "x #~ error", "a.x:1: error: a\na.x:1: note: b", ""),
    "remark-asked": (REMARKS, "x #~ note: b", "a.x:1: note: b\na.x:2: note: c", EXTRA),
    "remark-below": (
        REMARKS,
        "#~ error\n#~^ note: b",
        "a.x:1: error: a\n --> a.x:1:1\n  = note: b",
        "",
    ),
    "other-stream": (
        'stream = "stdout"\n' + BUILT_IN,
        "x #~ note",
        "a.x:1: note: a",
        f"golden-mismatch {MISSING}",
    ),
    "replaced-once": (REPLACING, r"x # E: c:\\tmp", r"a.x:1: error: c:\tmp", ""),
    "replace-malformed": (rule(OWN, "replace = { '(' = '' }"), "x # E: a", "a.x:1: error: a", BAD),
    "nothing": (
        rule("# E: later.*", 'means = "nothing"') + rule(OWN, 'marker = "# E"'),
        "x # E: a\ny # E: later",
        "a.x:1: error: a",
        "",
    ),
    "match-of-a-stream": (
        rule("# (?P<text>.*)", 'means = "stdout"', 'match = "whole"'),
        "# a",
        "",
        BAD,
    ),
}


def plant(project, name, rules, source, said):
    project.write(f"corpus/{name}/group.toml", REFUSAL + rules)
    project.write(f"corpus/{name}/a.x", f"{source}\n".encode())
    project.write(f"corpus/{name}/said", f"{said}\n".lstrip().encode())


@pytest.fixture(scope="module")
def ran(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("exact"))
    project.config(SH)
    for name, case in CASES.items():
        plant(project, name, *case[:3])
    return project.run()


@pytest.mark.parametrize("name", CASES)
def test_verdict(ran, name):
    assert ran.codes(f"{name}/a.x") == CASES[name][3].split()


# The rules, the source, what is said, and the source after a bless, or None if that is declined.
BLESSES = {
    "whole": (WHOLE, "x #~ error: wide", "a.x:1: error: too wide", "x #~ error: too wide"),
    "pattern": (PATTERN, "x #~ error: old", "a.x:1: error: f(*) [1]", r"x #~ error: f\(\*\) \[1\]"),
    "column": (rule(OWN), "x # E:3: a", "a.x:1:14: error: a", "x # E:14: a"),
    "in-order": (
        ORDERED,
        "x  #~ note: b",
        "a.x:1: error: a\na.x:1: note: b",
        "x  #~ error: a  #~ note: b",
    ),
    "out-of-order": (ORDERED, "#~ error: a\n#~ error: b", "a.x:2: error: b\na.x:1: error: a", None),
    "offset": (OFFSET, "x\n# -1: [E1, E2]", "a.x:1: error[E1]: a", None),
}


@pytest.fixture(scope="module")
def blessed(tmp_path_factory):
    """The project after its bless, the review, and the run that follows."""
    project = Project(tmp_path_factory.mktemp("blessed"))
    project.config(SH)
    for name, case in BLESSES.items():
        plant(project, name, *case[:3])
    review = project.run("--bless")
    digest = review.report["details"]["digest"]
    project.run("--bless", "--accept", digest, "--reason", "it is meant", "--allow", "codes,pinned")
    return project, review, project.run()


@pytest.mark.parametrize("name", BLESSES)
def test_a_bless_writes_what_then_holds_or_nothing(blessed, name):
    project, review, ran = blessed
    _, source, _, new = BLESSES[name]
    assert ("needs-review" in review.codes(f"{name}/a.x")) == bool(new)
    assert project.read(f"corpus/{name}/a.x").decode() == f"{new or source}\n"
    assert ran.statuses[f"{name}/a.x"] == ("passed" if new else "failed")


def test_a_stream_that_a_step_merges_away_is_rejected(project):
    project.config(SH + '[defaults]\nstderr = "stdout"')
    plant(project, "g", 'stream = "stderr"\n' + BUILT_IN, "x #~ error", "a.x:1: error: a")
    assert project.run().codes() == ["bad-entry"]
