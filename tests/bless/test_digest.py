"""The review without a terminal, its labels and its record."""

import hashlib
import tomllib

import pytest

from blessing import EVERY_LABEL, REASON, accept_command, bless, recorded
from support import MAIN_STEP, SH, Project, tree

REFUSAL = (
    "[refusal]\nargs = 'main.sh'\npattern = '^(?P<code>E\\d+)( (?P<path>\\S+):(?P<line>\\d+))?$'\n"
)


def test_a_review_writes_nothing_and_its_command_writes_what_was_shown(project):
    project.entry("one", "echo new; echo warning >&2", "old\n")
    before = tree(project.root)
    review = project.run("--bless")
    assert (review.exit, review.codes()) == (1, ["needs-review"])
    assert "| -old\n   | +new\n" in review.stdout
    assert "--allow" not in accept_command(review)
    assert tree(project.root) == before

    assert project.conform(*accept_command(review), "--allow", "pinned").exit == 0
    assert project.read("corpus/one/golden/main.stdout") == b"new\n"
    assert tomllib.loads(project.read("corpus/one/golden/blessed.toml").decode())["files"] == {
        "main.stdout": {"sha256": hashlib.sha256(b"new\n").hexdigest(), "reason": REASON},
        "main.stderr": {"sha256": hashlib.sha256(b"warning\n").hexdigest(), "reason": REASON},
    }
    assert "(0 pinned, 1 recorded)" in project.run().stdout


def test_a_recorded_golden_needs_no_label_until_someone_edits_it(project):
    project.entry("one", "echo second", files=recorded({"main.stdout": "first\n"}))
    assert bless(project, allow=()).exit == 0
    project.entry("one", "echo third", "typed on purpose\n")
    assert project.run().entry("one")["golden"] == "pinned"
    assert bless(project, allow=()).codes() == ["needs-allow", "needs-review"]


@pytest.fixture(scope="module")
def with_every_label(tmp_path_factory):
    """A project, its files, and the command that accepts its review."""
    project = Project(tmp_path_factory.mktemp("labels"))
    project.config(SH + REFUSAL + MAIN_STEP)
    project.entry("new", "echo hi")
    project.entry("emptied", "true", "old\n")
    project.entry("codes", "echo E2; exit 1", files={"refuses.txt": "E1\n"})
    return project, tree(project.root), accept_command(project.run("--bless"))


@pytest.mark.parametrize("label", ["new", "pinned", "empty", "codes"])
def test_each_label_needs_its_own_allow(with_every_label, label):
    project, before, command = with_every_label
    others = ",".join({"new", "pinned", "empty", "codes"} - {label})
    ran = project.conform(*command, "--allow", others)
    assert ran.exit == 1
    assert f"need --allow {label}\n" in ran.stderr
    assert tree(project.root) == before


@pytest.fixture(scope="module")
def reviewed(tmp_path_factory):
    """A project, and the command that accepts its review. Each test writes the entry anew."""
    project = Project(tmp_path_factory.mktemp("reviewed"))
    project.entry("one", "echo new", "old\n")
    return project, [*accept_command(project.run("--bless")), *EVERY_LABEL]


@pytest.mark.parametrize(("script", "golden"), [("echo newer", "old\n"), ("echo new", "edited\n")])
def test_a_digest_covers_the_old_and_the_new_bytes(reviewed, script, golden):
    project, command = reviewed
    project.entry("one", script, golden)
    before = tree(project.root)
    ran = project.conform(*command)
    assert (ran.exit, ran.report["error"]["code"]) == (1, "stale-review")
    assert tree(project.root) == before


@pytest.mark.parametrize("reason", ["WHY", "", " ", "TODO", "...", "<reason>"])
def test_a_placeholder_is_no_reason(project, reason):
    project.entry("one", "echo new", "old\n")
    assert project.run("--bless", "--accept", "0", "--reason", reason).exit == 2


def test_ci_never_blesses(reviewed):
    project, command = reviewed
    project.entry("one", "echo new", "old\n")
    ran = project.conform(*command, env={"CI": "true"})
    assert (ran.exit, ran.codes()) == (2, ["bless-in-ci"])
    assert project.read("corpus/one/golden/main.stdout") == b"old\n"


def test_only_selected_entries_and_failing_goldens_are_touched(project):
    project.entry(
        "-a b/chosen", "echo new; echo same >&2", "old\n", files={"golden/main.stderr": "same\n"}
    )
    project.entry("other", "echo new", "old\n")
    passing = project.root / "corpus/-a b/chosen/golden/main.stderr"
    stamp = passing.stat()
    assert bless(project, "--", "-a b").exit == 0
    assert project.run().statuses == {"-a b/chosen": "passed", "other": "failed"}
    assert (passing.stat().st_ino, passing.stat().st_mtime_ns) == (stamp.st_ino, stamp.st_mtime_ns)


def test_a_wording_change_in_many_entries_is_one_change(project):
    # The numbers have one, two and three digits.
    for number in range(0, 120, 8):
        line = f"file{number}.c:{number}: error: "
        project.entry(
            f"e{number}",
            f"echo '{line}unknown name x{number}'",
            f"{line}undefined name x{number}\n",
        )
    project.entry("odd", "echo 'error: unknown name, 2 found'", "error: undefined name, 1 found\n")
    review = project.run("--bless").stdout
    assert "change 1 of 2 [pinned]: 15 entries" in review
    assert "+error: unknown name, 2 found" in review


def plant_comparisons(project):
    steps = "".join(
        f'[[step]]\nname = "{mode}"\nargs = "{mode}.sh"\nstdout = "{mode}"\ntolerance = 0.5\n'
        for mode in ("wildcard", "unordered", "json")
    )
    files = {
        "wildcard.sh": "echo pid $$; echo noise; echo 'total [..] 6'; echo $PWD > out.txt",
        "golden/wildcard.stdout": "pid [..]\n...\ntotal 5\n",
        "golden/wildcard.files/out.txt": "old\n",
        "unordered.sh": "printf 'd\\nc\\nb\\nz\\n'",
        "golden/unordered.stdout": "z\na\nb\n",
        "json.sh": """echo '{"a": 1.25, "z": 9}'""",
        "golden/json.stdout": '{"z": 2, "a": 1.0}',
        "golden/gone.files/deep/x": "orphan\n",
    }
    project.entry("comparisons", toml=steps.replace("tolerance = 0.5\n", "", 2), files=files)


def test_every_step_file_and_comparison_is_brought_up_to_date(blessed):
    project, ran = blessed
    folder = project.root / "corpus/comparisons"
    goldens = tree(folder / "golden")
    del goldens["blessed.toml"]
    assert goldens == {
        "wildcard.stdout": b"pid [..]\n...\ntotal \\[..] 6\n",
        "wildcard.files/out.txt": b"[WORK]\n",
        "unordered.stdout": b"z\nb\nc\nd\n",
        "json.stdout": b'{\n  "z": 9,\n  "a": 1.0\n}\n',
    }
    assert not (folder / "golden/gone.files").exists()
    assert ran.statuses["comparisons"] == "passed"


CODES = {
    "replaced": (
        "# why\nE1  # first\ne2 # second\n",
        "E3\nE2",
        "# why\nE3  # first\ne2 # second\n",
    ),
    "added": ("E1 # no newline", "E1\nE1", "E1 # no newline\nE1\n"),
    "removed": ("E1, E2, E3\nE4\nE5 # stays\n", "E1\nE3", "E1, E3\n# stays\n"),
    "windows": ("\ufeffE1\r\n", "E2\nE3", "\ufeffE2\r\nE3\r\n"),
    "moved": ("E1@a.c:3 # here\n", "E1 a.c:4", "E1@a.c:4 # here\n"),
    "further": ("E1\n...\n", "E2", "E2\n...\n"),
    "first": ("# fill in\n", "E7", "# fill in\nE7\n"),
}


@pytest.mark.parametrize("name", CODES)
def test_codes_change_and_comments_survive(blessed, name):
    project, ran = blessed
    assert project.read(f"corpus/{name}/refuses.txt").decode() == CODES[name][2]
    assert f"(0 pinned, {len(ran.statuses)} recorded)" in ran.stdout


def test_a_reworded_line_keeps_its_wildcards(blessed):
    golden = blessed[0].read("corpus/reworded/golden/main.stdout")
    assert golden == b"a.c([..]): unknown name, in [..] ms\n"


UNPRINTABLE = {"space": "a\u00a0b", "tab": "a\tb", "joiner": "\U0001f468\u200d\U0001f4bb"}


@pytest.fixture(scope="module")
def blessed(tmp_path_factory):
    """The project after its bless, and the run that follows."""
    project = Project(tmp_path_factory.mktemp("blessed"))
    project.config(SH + REFUSAL + MAIN_STEP)
    plant_comparisons(project)
    for name, (old, printed, _) in CODES.items():
        project.entry(name, f"echo '{printed}'; exit 1", files={"refuses.txt": old.encode()})
    project.entry(
        "reworded",
        'echo "a.c($$): unknown name, in $$ ms"',
        "a.c([..]): undefined name, in [..] ms\n",
        toml=MAIN_STEP + 'stdout = "wildcard"',
    )
    for entry, name in UNPRINTABLE.items():
        files = {f"golden/main.files/{name}": "old\n", f"golden/gone.files/{name}": "orphan\n"}
        project.entry(entry, f"echo a; echo new >'{name}'", "a\n", files=files)
    review = project.run("--bless")
    assert review.codes() == ["needs-review"]
    assert project.conform(*accept_command(review), *EVERY_LABEL).exit == 0
    return project, project.run()


@pytest.mark.parametrize("entry", UNPRINTABLE)
def test_a_golden_whose_name_cannot_be_printed_is_blessed_like_any_other(blessed, entry):
    project, ran = blessed
    assert project.read(f"corpus/{entry}/golden/main.files/{UNPRINTABLE[entry]}") == b"new\n"
    assert (ran.exit, ran.statuses[entry]) == (0, "passed")
