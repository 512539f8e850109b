"""Any bytes, a kill at any moment, a full disk, and two blesses at once."""

import random
import resource
import shutil
import sys
import tomllib
from itertools import count

import forks
from blessing import EVERY_LABEL, accept_command, bless
from processes import start
from support import MAIN_STEP, environment, tree

PIECES = [
    b"a",
    b"\n",
    b"\r\n",
    b"\r",
    b"\0",
    b"\xff",
    b"...",
    b"[..]",
    b"\\",
    b" ",
    b"\xef\xbb\xbf",
    b"\x1b[0m",
]
# Runs the real command, and kills it just before its Nth change to the corpus.
KILLED_AT = """
import os, signal, sys
from conform.cli.main import main
left = int(sys.argv.pop(1))
def hook(event, arguments):
    global left
    writes = event in ("os.rename", "os.remove") or (event == "open" and arguments[1] == "w")
    if writes and "/corpus/" in str(arguments[0]):
        left -= 1
        if left < 0:
            os.kill(os.getpid(), signal.SIGKILL)
sys.addaudithook(hook)
main()
"""


def test_for_any_bytes_bless_then_run_passes_and_a_second_bless_changes_nothing(project):
    seeded = random.Random(1)
    outputs = {}
    for number in range(150):
        mode = ("exact", "wildcard", "unordered")[number % 3]
        out, err = (b"".join(seeded.choices(PIECES, k=seeded.randrange(8))) for _ in "12")
        old = seeded.choice([None, b"old\n", b"a[..]\n"])
        toml = f'{MAIN_STEP}stdout = "{mode}"'
        project.entry(
            f"{mode}/{number}",
            "cat out; exec cat err >&2",
            old,
            toml=toml,
            files={"out": out, "err": err},
        )
        outputs[f"{mode}/{number}"] = out
    assert bless(project).exit == 0
    for name, out in outputs.items():
        if name.startswith("exact") and out:
            assert project.read(f"corpus/{name}/golden/main.stdout") == out
    before = tree(project.root)
    again = project.run("--bless")
    assert (again.exit, again.statuses) == (0, dict.fromkeys(outputs, "passed"))
    assert tree(project.root) == before


def recorded_then_changed(project, script):
    project.entry("one", "echo old; echo old >&2")
    bless(project)
    project.entry("one", script)
    return accept_command(project.run("--bless"))


def test_killed_at_any_moment_each_golden_is_whole_and_still_recorded(project, tmp_path):
    command = recorded_then_changed(project, "echo new; echo new >&2")
    golden = project.root / "corpus/one/golden"
    shutil.copytree(golden, tmp_path / "saved")
    states = set()
    for moment in count():
        killed = [sys.executable, "-c", KILLED_AT, str(moment), *command]
        if forks.run(killed, cwd=project.root, env=environment(**project.env)).returncode == 0:
            break
        states.add(((golden / "main.stderr").read_text(), (golden / "main.stdout").read_text()))
        review = project.run("--bless")
        assert "[pinned]" not in review.stdout
        assert review.entry("one")["golden"] == "recorded"
        shutil.rmtree(golden)
        shutil.copytree(tmp_path / "saved", golden)
    assert states == {("old\n", "old\n"), ("new\n", "old\n"), ("new\n", "new\n")}
    assert sorted(tree(golden)) == ["blessed.toml", "main.stderr", "main.stdout"]


def test_on_a_full_disk_the_golden_stays_old_and_recorded(project):
    command = recorded_then_changed(project, "seq 5000; echo old >&2")

    def no_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))

    with start(project, *command, preexec_fn=no_room) as running:
        assert "error[io-error]" in running.communicate()[0]
    assert running.returncode == 1
    assert sorted(tree(project.root / "corpus/one/golden")) == [
        "blessed.toml",
        "main.stderr",
        "main.stdout",
    ]
    assert project.read("corpus/one/golden/main.stdout") == b"old\n"
    assert bless(project, allow=()).exit == 0


def test_two_blesses_at_once_do_not_mix(project, tmp_path):
    # Each subject waits for the other, so both runs have read the same old goldens.
    meet = f"cd {tmp_path}; touch $0; until [ -e left -a -e right ]; do sleep .01; done"
    for number in range(10):
        project.entry(f"e{number}", "", "old\n")
    commands = []
    for side in ("left", "right"):
        (tmp_path / "left").touch()
        (tmp_path / "right").touch()
        review = project.run("--bless", "--subject-command", f"sh -c '{meet}; echo $0' {side}")
        commands.append([*accept_command(review, side), *EVERY_LABEL])
    (tmp_path / "left").unlink()
    (tmp_path / "right").unlink()
    with start(project, *commands[0]) as left, start(project, *commands[1]) as right:
        left.communicate()
        right.communicate()
    assert sorted([left.returncode, right.returncode]) == [0, 1]
    winner = "right" if left.returncode else "left"
    for number in range(10):
        assert project.read(f"corpus/e{number}/golden/main.stdout") == f"{winner}\n".encode()
        record = tomllib.loads(project.read(f"corpus/e{number}/golden/blessed.toml").decode())
        assert record["files"]["main.stdout"]["reason"] == winner
