"""Each recipe's example passes, and its variants catch a bug that the plain entry lets through."""

import json
import shutil
import subprocess
import sys
from functools import cache

import pytest

from support import CONFORM, TOP, conform, environment

EXAMPLES = TOP / "docs/examples"
# The entries, the module, its sound text, the bug, and the variants that must catch it.
BUGS = {
    "one-layer": ("wrappers", "calc", "while isinstance", "if isinstance", "layers"),
    "guess": ("wrappers", "calc", "len(node) != 2", "len(node) < 2", "malformed"),
    "diamond": ("generated", "deps", "continue", "break", "graphs"),
    "operands": ("backends", "calc", "right, left =", "left, right =", "machine generated"),
    "line-ends": ("taint", "lint", 'rstrip("\\r\\n")', 'rstrip("\\n")', "crlf"),
    "comments": ("taint", "lint", ' or line.startswith("#")', "", "comments"),
    "blank-lines": ("taint", "lint", "not line or ", "", "blank-lines"),
    "split": ("identity/must-merge", "identify", ' and not line.startswith(b"#")', "", "comments"),
    "merge": (
        "identity/must-not-merge",
        "identify",
        "line in file]",
        "line in file][:4]",
        "blank-lines comments",
    ),
    "unread": ("settings", "wrap", 'KIT_WIDTH")', 'KIT_WITDH")', "variable"),
    "falsy": ("settings", "wrap", 'if each not in (None, "")', "if each", "zero"),
    "empty": ("settings", "wrap", 'not in (None, "")', "is not None", "empty"),
    "omitted": ("settings", "wrap", '.get("width")', '["width"]', "omitted"),
    "null": ("settings", "wrap", '.get("width")', '.get("width", DEFAULT) + 0', "null"),
    "default": (
        "settings",
        "wrap",
        'not in (None, "")',
        'not in (None, "", str(DEFAULT))',
        "explicit-default",
    ),
    "shell": (
        "hostile",
        "tag",
        'os.execvp("printf", ["printf", "<%s>\\\\n", label])',
        "os.system(f\"printf '<%s>\\\\n' '{label}'\")",
        "any-label",
    ),
    "missing": ("damaged", "audit", 'raise Refused("K003"', 'return []  # ("K003"', "missing"),
    "unreadable": (
        "damaged",
        "audit",
        'raise Refused("K004"',
        'return []  # ("K004"',
        "cut-short garbled",
    ),
}
# The figure covers the process and every descendant that was waited for, as all workers are. A
# process starts with its parent's peak, so this small one stands between pytest and conform.
PEAK_MEMORY = """
import os, sys
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
print(usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024), file=sys.stderr)
sys.exit(os.waitstatus_to_exitcode(status))
"""


def copy_of(example, folder):
    ignored = shutil.ignore_patterns(".conform", "__pycache__")
    return shutil.copytree(EXAMPLES / example, folder / example, ignore=ignored)


def plant(path, sound, bug):
    text = path.read_text()
    assert text.count(sound) == 1
    path.write_text(text.replace(sound, bug))


def assert_only_variants_catch_it(root, entries, variants):
    """A finding of the plain entry would have no variant, so one run shows both halves."""
    ran = conform("run", *entries, cwd=root)
    assert ran.exit == 1
    assert {finding["variant"] for finding in ran.findings()} == set(variants.split())
    return ran.findings()


def variant_statuses(entries):
    return {variant["status"] for entry in entries for variant in entry["variants"]}


def test_the_example_passes_and_no_process_holds_its_100_megabytes(tmp_path):
    done = subprocess.run(
        [sys.executable, "-S", "-c", PEAK_MEMORY, CONFORM, "run", "--json", "report.json"],
        cwd=(root := copy_of("variants", tmp_path)),
        env=environment(),
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    entries = json.loads((root / "report.json").read_text())["entries"]
    assert len({entry["id"].split("/")[0] for entry in entries}) == 9
    assert variant_statuses(entries) == {"passed"}
    peak = int(done.stderr)
    print(f"peak resident memory: {peak / 1e6:.0f} MB")
    assert peak < 50_000_000


def turn_of(name):
    """How many bugs of the same module come before this one."""
    return [each for each in BUGS if BUGS[each][1] == BUGS[name][1]].index(name)


@pytest.fixture(scope="module")
def run_in_turn(tmp_path_factory):
    """No command of the kit uses another's module, so one run has a bug in each."""

    @cache
    def run_in_turn(turn):
        root = copy_of("variants", tmp_path_factory.mktemp("bugs"))
        bugs = [BUGS[name] for name in BUGS if turn_of(name) == turn]
        for _, module, sound, bug, _ in bugs:
            plant(root / f"kit/{module}.py", sound, bug)
        return conform("run", *(entries for entries, *_ in bugs), cwd=root)

    return run_in_turn


@pytest.mark.parametrize("name", BUGS)
def test_a_planted_bug_passes_the_entry_and_fails_its_variants(run_in_turn, name):
    entries, *_, variants = BUGS[name]
    ran = run_in_turn(turn_of(name))
    own = [each for each in ran.statuses if each.startswith(entries)]
    assert (ran.exit, ran.report["findings"]) == (1, [])
    # A finding of the plain entry would have no variant.
    assert {found["variant"] for each in own for found in ran.findings(each)} == {*variants.split()}


def test_a_lost_frame_shows_only_at_100_megabytes(tmp_path):
    root = copy_of("variants", tmp_path)
    plant(root / "kit/pack.py", "while data", "if data")
    (finding,) = assert_only_variants_catch_it(root, ["round-trip"], "100-megabytes")
    assert "against 100000000" in finding["detail"]


@pytest.mark.needs("cc", "tcc")
def test_two_real_compilers_agree(tmp_path):
    ran = conform("run", cwd=copy_of("compilers", tmp_path))
    assert (ran.exit, variant_statuses(ran.report["entries"])) == (0, {"passed"})


@pytest.mark.needs("cc", "tcc")
def test_the_oracle_catches_a_miscompilation(tmp_path):
    root = copy_of("compilers", tmp_path)
    # A compiler that forgets to narrow a value that is cast to `unsigned char`.
    (root / "bad-cc").write_text("""sed 's/(unsigned char)//' main.c | cc -x c -o program -""")
    plant(root / "conform.toml", '"cc", "-O2"', '"sh", "{root}/bad-cc"')
    plant(root / "conform.toml", 'version = ["--version"]', "")
    assert_only_variants_catch_it(root, [], "generated")


@pytest.mark.needs("cc")
def test_a_missing_compiler_is_a_visible_skip(tmp_path):
    root = copy_of("compilers", tmp_path)
    plant(root / "conform.toml", '["tcc"]', '["tcc-that-is-not-installed"]')
    ran = conform("run", cwd=root)
    assert (ran.exit, variant_statuses(ran.report["entries"])) == (0, {"skipped"})
    assert "2 variants skipped" in ran.stdout
