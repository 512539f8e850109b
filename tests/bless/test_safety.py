"""Any bytes, a kill at any moment, a full disk, and two blesses at once."""

import json
import random
import shutil
import sys
import tomllib
from itertools import count

import forks
from blessing import EVERY_LABEL, accept_command, bless, recorded
from support import environment, tree
from writer.together import together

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
WITH_NO_ROOM = """
import resource
from conform.cli.main import main
resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))
main()
"""


def printing(data):
    return "printf '" + "".join(f"\\{byte:03o}" for byte in data) + "'"


def test_for_any_bytes_bless_then_run_passes_and_a_second_bless_changes_nothing(project):
    seeded = random.Random(1)
    olds = {"first": None, "plain": b"old\n", "wild": b"a[..]\n"}
    steps, exact = {}, {}
    for number in range(150):
        mode = ("exact", "wildcard", "unordered")[number % 3]
        out, err = (b"".join(seeded.choices(PIECES, k=seeded.randrange(8))) for _ in "12")
        old = seeded.choice(list(olds))
        # Each example is a step. A silent one stands alone, since other answers would excuse it.
        name, step = f"{mode}/{old if out else number}", f"s{number}"
        script = f"{printing(out)}; {printing(err)} >&2"
        keys = f"name = '{step}'\nargs = ['-c', {json.dumps(script)}]\nstdout = '{mode}'"
        steps[name] = f"{steps.get(name, '')}[[step]]\n{keys}\n"
        project.entry(name, toml=steps[name], files={f"golden/{step}.stdout": olds[old]})
        if mode == "exact" and out:
            exact[f"corpus/{name}/golden/{step}.stdout"] = out
    assert bless(project).exit == 0
    assert {path: project.read(path) for path in exact} == exact
    before = tree(project.root)
    again = project.run("--bless")
    assert (again.exit, again.statuses) == (0, dict.fromkeys(steps, "passed"))
    assert tree(project.root) == before


def recorded_then_changed(project, script):
    project.entry("one", script, files=recorded({"main.stdout": "old\n", "main.stderr": "old\n"}))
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
    limited = [sys.executable, "-c", WITH_NO_ROOM, *command]
    done = forks.run(limited, cwd=project.root, env=environment(**project.env))
    assert "error[io-error]" in done.stdout + done.stderr
    assert done.returncode == 1
    assert sorted(tree(project.root / "corpus/one/golden")) == [
        "blessed.toml",
        "main.stderr",
        "main.stdout",
    ]
    assert project.read("corpus/one/golden/main.stdout") == b"old\n"
    assert bless(project, allow=()).exit == 0


def test_two_blesses_at_once_do_not_mix(project, tmp_path):
    # Each subject waits for the other, so both runs have read the same old goldens.
    meet = f"cd {tmp_path}; : >$0; until [ -e left -a -e right ]; do sleep .01; done"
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
    statuses = together(project, commands)
    assert sorted(statuses) == [0, 1]
    winner = "right" if statuses[0] else "left"
    for number in range(10):
        assert project.read(f"corpus/e{number}/golden/main.stdout") == f"{winner}\n".encode()
        record = tomllib.loads(project.read(f"corpus/e{number}/golden/blessed.toml").decode())
        assert record["files"]["main.stdout"]["reason"] == winner
