"""What no review can turn into a golden."""

import pytest

from blessing import bless
from support import MAIN_STEP, SH, Project, tree

SAME = '[[variant]]\nname = "v"\nenv = { V = "1" }\n'
DIFFERENT = f'{SAME}outcome = "different"\n'
NEVER = {
    "segfault": ("echo new; kill -SEGV $$", {}, "crashed"),
    "crash-pattern": ("echo panic", {}, "crashed"),
    "hang": ("echo new; sleep 600", {"toml": f"{MAIN_STEP}timeout = 0.2"}, "timed-out"),
    "misuse": ("echo usage: tool", {}, "misused"),
    "wrong-exit": ("echo new; exit 1", {}, "wrong-exit"),
    "failed-expect": (
        "echo new",
        {"toml": MAIN_STEP + 'expect = [{ lacks = "new" }]'},
        "expect-failed",
    ),
    "later-step-fails": (
        "echo new",
        {"toml": MAIN_STEP + '[[step]]\nname = "b"\nrun = "false"'},
        "wrong-exit",
    ),
    "leak": ("echo new; sleep 600 &", {}, "leaked-process"),
    "random": ("od -An -N8 -tx8 /dev/urandom", {}, "unstable-output"),
    "depends-on-the-folder": ("pwd | wc -c", {}, "unstable-output"),
    "not-json": ("echo new", {"toml": MAIN_STEP + 'stdout = "json"'}, "golden-mismatch"),
    "file-not-written": ("echo new", {"files": {"golden/main.files/x": "x"}}, "golden-mismatch"),
    "no-provenance": ("echo new", {"readme": "guards: a bug\n"}, "no-provenance"),
    "gap": (
        "echo new",
        {"toml": '[gap]\nreference = "#7"\nfindings = ["golden-mismatch"]'},
        "golden-mismatch",
    ),
    "broken-same": ("echo old$V", {"toml": SAME}, "golden-mismatch"),
    "same-breaks-after": ('[ "$V" ] && echo old || echo new', {"toml": SAME}, "golden-mismatch"),
    "inert-different": ("echo old", {"toml": DIFFERENT}, "inert-variant"),
    "becomes-inert": (
        "echo new",
        {"toml": DIFFERENT, "files": {"golden/@v/main.stdout": "new\n"}},
        "inert-variant",
    ),
}


@pytest.fixture(scope="module")
def outcome(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("never"))
    project.config(f'{SH}crash = ["panic"]\nmisuse = ["^usage: "]\n{MAIN_STEP}')
    for name, (script, more, _) in NEVER.items():
        project.entry(f"never/{name}", script, "old\n", **more)
    project.entry("sound", "echo new", "old\n")
    project.entry("never/high-status", "echo bad; exit 255")
    before = tree(project.root / "corpus/never")
    return project, bless(project), before


@pytest.mark.parametrize("name", NEVER)
def test_it_is_listed(outcome, name):
    ran = outcome[1]
    assert NEVER[name][2] in ran.codes(f"never/{name}")
    assert f"never/{name}" in ran.stdout.partition("never blessed: ")[2].partition("\n")[0]


def test_they_stay_as_they_were_and_the_sound_entry_is_blessed(outcome):
    project, ran, before = outcome
    assert ran.exit == 1
    assert tree(project.root / "corpus/never") == before
    assert project.read("corpus/sound/golden/main.stdout") == b"new\n"


def test_a_gap_alone_makes_the_status_1(project):
    script, more, _ = NEVER["gap"]
    project.entry("gap", script, "old\n", **more)
    assert project.run().exit == 0
    assert project.run("--bless").exit == 1


def test_a_variant_gets_its_own_goldens(project):
    like = '[[variant]]\nname = "w"\nenv = { W = "1" }\noutcome = "different"\nlike = "v"\n'
    hostile = DIFFERENT + 'extra_args = ["{value}"]\nvalues = "hostile"'
    project.entry("first", "echo base$V$W", "base\n", toml=DIFFERENT + like)
    project.entry(
        "both", "echo new$V", "old\n", toml=DIFFERENT, files={"golden/@v/main.stdout": "old1\n"}
    )
    project.entry("values", "printf '<%s>\\n' \"${1-none}\"", "<none>\n", toml=hostile)
    assert bless(project).exit == 0
    assert project.read("corpus/first/golden/@v/main.stdout") == b"base1\n"
    assert project.read("corpus/first/golden/main.stdout") == b"base\n"
    assert not (project.root / "corpus/first/golden/@w").exists()
    assert project.read("corpus/both/golden/@v/main.stdout") == b"new1\n"
    assert project.read("corpus/values/golden/@v/main.stdout") == b"<[VALUE]>\n"
    assert project.run().exit == 0


def test_a_configuration_that_fails_alike_twice_is_not_called_unstable(project):
    configs = '[[config]]\nname = "a"\n[[config]]\nname = "b"\nenv = { B = "1" }\n'
    gap = '[gap]\nreference = "#7"\nconfigs = "b"\nfindings = ["wrong-exit"]\n'
    project.config(SH + MAIN_STEP + configs)
    project.entry("both", "echo new", "old\n", toml=gap)
    ran = project.run("--bless")
    assert "unstable-output" not in ran.stdout
    assert "gap-changed" in ran.codes("both@b")


def test_a_first_bless_says_why_it_leaves_a_high_status(outcome):
    assert "put `exit = 255` in its entry.toml" in outcome[1].stdout
