"""Each built-in transform passes a sound subject, and catches the bug that it is for."""

import sys

import pytest

from variants.cases import Case, check

TEXT = {"a.txt": "one\ntwo\n", "b.txt": "three\n"}
ON_TEXT = 'paths = "*.txt"\n'
# The transform's keys, a sound subject, a tainted one, and what both print as the entry stands.
HARMLESS = {
    "relocate": ("", 'cat "$PWD/b.txt"', "cat $PWD/b.txt 2>&1; true", "three\n"),
    "symlink-root": (
        "",
        'p=$(pwd -P)/a.txt; echo "${p#$(pwd -P)/}"',
        'p=$(pwd -P)/a.txt; echo "${p#$PWD/}"',
        "a.txt\n",
    ),
    "locale": (
        "",
        "LC_ALL=C wc -c <accent | tr -d ' '",
        "wc -m <accent | tr -d ' ' | tr 23 32",
        "3\n",
    ),
    "blank-lines": (ON_TEXT, "grep -c . a.txt", "grep -c '' a.txt", "2\n"),
    "comments": (ON_TEXT + 'prefix = "//"', "grep -vc ^// a.txt", "grep -c . a.txt", "2\n"),
    "crlf": (ON_TEXT, "tr -d '\\r' <b.txt", "cat b.txt", "three\n"),
}
REFUSE = "|| { echo E1; exit 1; }; echo ok"
# A subject that checks a.txt too little, and b.txt well.
TOO_LITTLE = {"delete": "true", "truncate": "test -s a.txt", "garble": "test $(wc -c <a.txt) = 8"}
WHOLE = {"a": 'test "$(cat a.txt)" = "one\ntwo"', "b": 'test "$(cat b.txt)" = three'}
PLACES = "grep -n bad a.txt b.txt | sed 's/^/E1 /; s/:bad//'"

CASES = {}
for name, (keys, sound, tainted, output) in HARMLESS.items():
    variant, files = f'transform = "{name}"\n{keys}', {**TEXT, "accent": "\u00e9\n"}
    CASES[f"{name}-sound"] = Case(sound, variant, "", files, output)
    CASES[f"{name}-tainted"] = Case(tainted, variant, "golden-mismatch", files, output)
for name, lax in TOO_LITTLE.items():
    variant = f'transform = "{name}"\n{ON_TEXT}outcome = "refused"'
    CASES[f"{name}-sound"] = Case(
        f"{WHOLE['a']} && {WHOLE['b']} {REFUSE}", variant, "", TEXT, runs=2
    )
    CASES[f"{name}-lax"] = Case(
        f"{lax} && {WHOLE['b']} {REFUSE}", variant, "missing-code wrong-exit", TEXT
    )
CASES |= {
    "file-order-sound": Case("echo *.txt", 'transform = "file-order"', "", TEXT, "a.txt b.txt\n"),
    "file-order-of-added-files": Case("echo ok", 'transform = "file-order"\nfiles = {a = ""}'),
    "relocate-renames": Case(
        'test "${PWD##*/}" = work && echo ok || echo no',
        'transform = "relocate"',
        "golden-mismatch",
    ),
    "only-the-paths-change": Case(
        "cat b.txt", 'transform = "crlf"\npaths = "a*"', "", TEXT, "three\n"
    ),
    "pinned-lines-may-move": Case(
        f"{PLACES}; exit 1",
        'transform = "blank-lines"\npaths = "a.txt"',
        files={"a.txt": "bad\n", "b.txt": "bad\n", "refuses.txt": "E1@a.txt:1 E1@b.txt:1"},
        stdout=None,
    ),
    "pinned-lines-of-other-files-may-not": Case(
        "echo E1 b.txt:$(grep -c '' a.txt); exit 1",
        'transform = "blank-lines"\npaths = "a.txt"',
        "extra-code missing-code",
        {"a.txt": "x\n", "b.txt": "bad\n", "refuses.txt": "E1@b.txt:1"},
        None,
    ),
    "comments-need-a-prefix": Case("echo ok", 'transform = "comments"', "bad-entry"),
}


@pytest.mark.parametrize("name", CASES)
def test_case(ran, name):
    check(ran, name, CASES[name])


@pytest.mark.parametrize("name", TOO_LITTLE)
def test_damage_is_done_to_one_file_a_run(ran, name):
    assert {finding["value"] for finding in ran.findings(f"{name}-lax")} == {"a.txt"}


@pytest.mark.skipif(sys.platform != "linux", reason="needs a file system whose order can be set")
def test_file_order_catches_an_unsorted_listing_every_time(project, tmp_path):
    folders = {"top": ".", "deeper": "sub"}
    listings = {name: f"echo $(ls -f {folder} | grep txt)" for name, folder in folders.items()}
    toml = '[[variant]]\nname = "v"\ntransform = "file-order"'
    # The plain order is the file system's own, so the first run finds out what it is.
    for name, folder in folders.items():
        files = {f"{folder}/{letter}.txt": "" for letter in "abcde"}
        script = f"{listings[name]} >>'{tmp_path / name}'; echo ok"
        project.entry(name, script, "ok\n", toml=toml, files=files)
    assert project.run().exit == 0
    orders = {name: (tmp_path / name).read_text().splitlines() for name in folders}
    for name, (plain, reordered) in orders.items():
        assert reordered.split() == plain.split()[::-1]
        project.entry(name, listings[name], f"{plain}\n")
    ran = project.run()
    for name, (_, reordered) in orders.items():
        (finding,) = ran.findings(name)
        assert (finding["code"], finding["variant"]) == ("golden-mismatch", "v")
        assert f"+{reordered}" in finding["detail"]
