"""The C example, copied away from this checkout."""

import shutil
import subprocess

import pytest

from support import TOP, conform, git

pytestmark = pytest.mark.needs("cc")

GUARD = "records/same-named-fields"
CLASS = "resolution.same_named_fields"
MUTANT = "conformance/mutants/field-by-name-alone.patch"
# The entry, its file, a text and what takes its place, and the codes that must follow.
WRONG = {
    "day": (
        "records/layout",
        "golden/build.files/layout.txt",
        "day 2",
        "day 3",
        ["golden-mismatch"],
    ),
    "line": ("refusals/unknown-field", "refuses.txt", ":4", ":3", ["extra-code", "missing-code"]),
    "unlisted": ("refusals/duplicates", "refuses.txt", "R002  # the value", "", ["extra-code"]),
    "sum": ("scripts/transfer", "scenario.rec", "== 70", "== 71", ["wrong-exit"]),
    "unasserted": ("scripts/transfer", "scenario.rec", "assert ", "# assert ", ["no-golden"]),
}


@pytest.fixture
def example(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return copy_into(tmp_path)


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("c")
    root = copy_into(folder)
    if shutil.which("git"):
        commit(root)
    return root, conform("run", cwd=root, env={"XDG_CACHE_HOME": folder / "cache"})


@pytest.fixture
def built(example, first_run):
    return with_build(example, first_run)


def with_build(example, first_run):
    """The example as a run leaves it, with its program and its state."""
    shutil.copy(first_run[0] / "rec", example)
    shutil.copytree(first_run[0] / "conformance/.conform", example / "conformance/.conform")
    return example


def copy_into(folder):
    leftovers = shutil.ignore_patterns("rec", ".conform")
    return shutil.copytree(TOP / "docs/examples/c", folder / "top" / "my copy", ignore=leftovers)


def edit(path, old, new):
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new))


def commit(folder):
    git(folder, "init", "-q")
    git(folder, "add", "-A")
    git(folder, "commit", "-q", "-m", "Work")


def not_passed(ran):
    return [name for name, status in ran.statuses.items() if status != "passed"]


def test_it_passes(first_run):
    _, ran = first_run
    assert ran.exit == 0
    assert ran.statuses[GUARD] == "passed"
    assert not_passed(ran) == []


def test_it_compiles_without_warnings(example):
    command = ["cc", "-std=c11", "-Wall", "-Wextra", *example.glob("src/*.c")]
    done = subprocess.run(command, cwd=example, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.needs("git")
def test_a_run_leaves_the_checkout_clean(first_run):
    root, ran = first_run
    assert ran.exit == 0
    assert (root / "rec").exists()
    assert git(root, "status", "--porcelain") == ""


@pytest.fixture(scope="module")
def spoilt(tmp_path_factory, first_run):
    """A run with a spoilt copy of an entry beside it, for each of the wrong goldens."""
    root = with_build(copy_into(tmp_path_factory.mktemp("spoilt")), first_run)
    corpus = root / "conformance/corpus"
    for name, (entry, file, old, new, _) in WRONG.items():
        edit(shutil.copytree(corpus / entry, corpus / f"{entry}-{name}") / file, old, new)
    return conform("run", "--no-build", cwd=root, env={"XDG_CACHE_HOME": root / "../../cache"})


@pytest.mark.parametrize("name", WRONG)
def test_a_wrong_golden_is_caught(spoilt, name):
    entry, *_, codes = WRONG[name]
    assert (spoilt.exit, spoilt.codes(f"{entry}-{name}")) == (1, codes)
    assert set(not_passed(spoilt)) == {f"{case[0]}-{each}" for each, case in WRONG.items()}


def test_a_subject_that_finds_no_tests_is_caught(example):
    edit(example / "src/main.c", 'glob("tests/', 'glob("test/')
    ran = conform("run", "scripts/fresh-values", cwd=example)
    assert (ran.exit, ran.codes()) == (1, ["nothing-ran"])


def test_a_wrong_call_is_a_misuse(built):
    edit(built / "conformance/conform.toml", "check . --codes", "check . --code")
    ran = conform("run", "refusals", "--no-build", cwd=built)
    assert (ran.exit, ran.codes()) == (1, ["misused"])


def test_a_broken_build_never_falls_back_on_the_old_binary(built):
    edit(built / "src/eval.c", "#include <stdlib.h>", "#error planted fault")
    ran = conform("run", cwd=built)
    assert ran.exit == 3
    assert "error[build-failed]" in ran.output
    assert "planted fault" in ran.output
    assert "passed" not in ran.statuses.values()


@pytest.fixture(scope="module")
def fixed(tmp_path_factory):
    """The example with the bug committed and its fix built, and the runs before and after it."""
    folder = tmp_path_factory.mktemp("fixed")
    root, env = copy_into(folder), {"XDG_CACHE_HOME": folder / "cache"}
    git(root, "apply", MUTANT)
    commit(root)
    before = conform("run", cwd=root, env=env)
    git(root, "apply", "--reverse", MUTANT)
    return root, env, before, conform("run", cwd=root, env=env)


@pytest.mark.needs("git")
def test_the_guard_fails_with_the_bug_and_passes_without_it(fixed):
    *_, before, after = fixed
    assert (before.exit, not_passed(before)) == (1, [GUARD])
    assert "got 2, expected 1" in before.output
    assert after.exit == 0


@pytest.mark.needs("git")
def test_the_guard_is_a_witness_of_its_fix(fixed):
    root, env, *_ = fixed
    ran = conform("witness", GUARD, "--base", "HEAD", "--no-build", cwd=root, env=env)
    assert ran.exit == 0
    assert "got 2, expected 1" in ran.output
    ran = conform("witness", "records/layout", "--base", "HEAD", "--no-build", cwd=root, env=env)
    assert (ran.exit, ran.codes()) == (1, ["not-a-witness"])


def test_classes_shows_what_covers_the_class(example):
    ran = conform("classes", cwd=example)
    assert ran.exit == 0
    for part in (CLASS, GUARD, "other-order"):
        assert part in ran.output
    (example / MUTANT).unlink()
    assert conform("classes", cwd=example).exit == 1


@pytest.mark.needs("git")
@pytest.mark.parametrize("repository", [None, ".", ".."])
def test_the_mutant_is_caught_wherever_the_example_lies(built, repository):
    if repository:
        commit(built / repository)
    source = (built / "src/eval.c").read_bytes()
    ran = conform("mutants", *(["--no-build"] if repository else []), cwd=built)
    assert ran.exit == 0
    assert "got 2, expected 1" in ran.output
    assert (built / "src/eval.c").read_bytes() == source


@pytest.mark.needs("git")
def test_the_mutant_survives_a_weakened_guard(built):
    tests = built / "conformance/corpus" / GUARD / "tests/fields.rec"
    tests.write_text("assert cell.x + cell.y == 3\n")
    commit(built)
    assert conform("run", "--no-build", cwd=built).exit == 0
    assert conform("mutants", "--no-build", cwd=built).exit == 1


def test_no_entry_passes_against_a_subject_that_does_nothing(built):
    assert conform("mutants", "--null", "--no-build", cwd=built).exit == 0
    (built / "conformance/corpus/records/layout/golden/build.stdout").write_text("")
    shutil.rmtree(built / "conformance/corpus/records/layout/golden/build.files")
    ran = conform("mutants", "--null", "--no-build", cwd=built)
    assert ran.exit == 1
    assert "records/layout" in ran.output
