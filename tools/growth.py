"""Look for work that grows faster than its input, in each command and for each form of entry.

    tools/env python tools/growth.py [SHAPE]...

Each shape is made at ten times a usual size, and at a quarter of that. Every answer in it is out of
date. A command whose processor time grows by more than 5x is marked, and the status is then 1.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import chdir
from functools import partial
from pathlib import Path

CONFORM = str(Path(sys.executable).parent / "conform")
GROUP = "conformance/corpus/group"
STEP = 'step = [{ name = "run", args = "{file}" }]\n'
CASES = '[cases]\nfrom = "{source}/tests"\n'
DIAGNOSTICS = r"""
refusal.pattern = '^(?P<path>.+?):(?P<line>\d+): (?P<level>\w+)\[(?P<code>\w+)\]'
annotation = [{ comment = "#" }]
"""
MOST_GROWTH = 5


def write(path: str, text: str) -> None:
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text)


def write_project(group: str, tool: str = 'exec cat "$1"') -> None:
    write("tool", f"#!/bin/sh\n{tool}\n")
    os.chmod("tool", 0o755)
    subject = 'subject = { source = "..", command = ["{source}/tool"], names = "tool" }'
    write("conformance/conform.toml", f"format = 2\n{subject}\n")
    write(f"{GROUP}/group.toml", 'provenance = { feature = "prints", method = "cat" }\n' + group)


def in_place(size: int) -> None:
    """Each case has an [entries] table, as `new` and `adopt` write them."""
    tables = (f'[entries."{n}.x"]\nprovenance.guards = "#{n}"\n' for n in range(size))
    cases = 'match = "*.x"\ngolden."run.stdout" = "{stem}.out"\n'
    write_project(STEP + CASES + cases + "".join(tables))
    for number in range(size):
        write(f"tests/{number}.x", f"new {number}\n")
        write(f"tests/{number}.out", f"old {number}\n")


def cut_file(size: int) -> None:
    cases = "match = '*.test'\nsplit = '^= (?P<name>.+)'\nmembers.'^>$' = 'golden/run.stdout'\n"
    write_project(STEP + CASES + cases)
    write("tests/all.test", "".join(f"= case{n}\nnew {n}\n>\nold {n}\n" for n in range(size)))


def archives(size: int) -> None:
    write_project(STEP)
    for number in range(size):
        members = f"-- a.x --\nnew {number}\n-- golden/run.stdout --\nold {number}\n"
        write(f"{GROUP}/{number}.txtar", members)


def annotations(size: int) -> None:
    linter = """awk -v file="$1" '{ print file ":" NR ": error[new]" } END { exit 1 }' "$1" """
    write_project(DIAGNOSTICS + STEP + CASES + 'match = "*.py"\n', linter)
    lines = (f"x = {n}  #~ error[{'old' if n % 2 else 'new'}]\n" for n in range(size))
    write("tests/all.py", "".join(lines))


def transcript_output(size: int) -> None:
    write_project(CASES + 'match = "*.t"\ndialect = "cram"\n')
    lines = (f"  {n if n % 50 else 'x'}{'' if n % 7 else ' (re)'}\n" for n in range(1, size + 1))
    write("tests/all.t", f"  $ tool /dev/null; seq {size}\n" + "".join(lines))


def transcript_commands(size: int) -> None:
    write_project(CASES + 'match = "*.t"\ndialect = "cram"\n')
    commands = (f"  $ echo {number}\n  x\n" for number in range(size))
    write("tests/all.t", "  $ tool /dev/null\n" + "".join(commands))


def output(comparison: str, size: int) -> None:
    write_project(f'step = [{{ name = "run", args = "a.x", stdout = "{comparison}" }}]\n')
    write(f"{GROUP}/a/a.x", "".join(f"{number}\n" for number in range(size)))
    golden = (f"{number if number % 50 else -1}\n" for number in range(size))
    write(f"{GROUP}/a/golden/run.stdout", "".join(golden))


def tree(size: int) -> None:
    write_project('step = [{ name = "run", args = "a", tree = "out" }]\n', "cp -R src out")
    for number in range(size):
        write(f"{GROUP}/a/src/{number}", "new\n")
        write(f"{GROUP}/a/golden/run.files/out/{number + size // 2}", "old\n")


SHAPES: dict[str, tuple[Callable[[int], None], int]] = {
    "in-place": (in_place, 20_000),
    "cut-file": (cut_file, 10_000),
    "archives": (archives, 4_000),
    "annotations": (annotations, 5_000),
    "transcript-output": (transcript_output, 100_000),
    "transcript-commands": (transcript_commands, 6_000),
    "tree": (tree, 2_000),
    **{
        comparison: (partial(output, comparison), 100_000)
        for comparison in ("exact", "wildcard", "unordered", "numeric", "jsonl")
    },
}


def commit() -> None:
    settings = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "gc.auto=0"]
    for command in (["init", "-q"], ["add", "."], ["commit", "-qm", "Corpus"]):
        subprocess.run(["git", *settings, *command], check=True)


def seconds_of_commands() -> dict[str, float]:
    """The processor time of each command, on the project in the current folder."""
    seconds = {}

    def timed(name: str, status: int, *words: str) -> str:
        before = os.times()
        ran = subprocess.run([CONFORM, *words], capture_output=True, text=True, input="")
        after = os.times()
        if ran.returncode != status:
            sys.exit(f"`{name}` exits with {ran.returncode}:\n{(ran.stdout + ran.stderr)[-2000:]}")
        seconds[name] = sum(after[2:4]) - sum(before[2:4])
        return ran.stdout

    commit()
    timed("check", 0, "check", *map(str, Path().glob("tests/*.x")))
    timed("reports", 1, "run", "--html", "../html", "--junit", "../xml", "--json", "../json")
    [accept] = re.findall(r"--accept \w+", timed("review", 1, "run", "--bless"))
    labels = "new,pinned,empty,codes,exit"
    timed("accept", 0, "run", "--bless", *accept.split(), "--reason=it is meant", "--allow", labels)
    commit()
    timed("contract", 0, "contract", "--base", "HEAD^")
    return seconds


def measure(make: Callable[[int], None], size: int, temp: str) -> dict[str, float]:
    with tempfile.TemporaryDirectory(dir=temp) as folder:
        os.environ |= {"TMPDIR": folder, "XDG_CACHE_HOME": f"{folder}/cache"}
        os.mkdir(f"{folder}/project")
        with chdir(f"{folder}/project"):
            make(size)
            return seconds_of_commands()


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("shapes", nargs="*", default=list(SHAPES), metavar="SHAPE")
    parser.add_argument("--temp", default="/dev/shm", help="holds the projects, and is TMPDIR")
    arguments = parser.parse_args()
    if unknown := set(arguments.shapes) - set(SHAPES):
        parser.error(f"no such shape: {', '.join(unknown)}; there are {', '.join(SHAPES)}")
    status = 0
    for name in arguments.shapes:
        make, size = SHAPES[name]
        small, large = (measure(make, each, arguments.temp) for each in (size // 4, size))
        cells = []
        for command, seconds in large.items():
            growth = seconds / small[command]
            status |= growth > MOST_GROWTH
            mark = " (too fast a growth)" if growth > MOST_GROWTH else ""
            cells.append(f"{command} {seconds:.1f} s, {growth:.1f}x{mark}")
        print(f"{name} at {size:,}: {'; '.join(cells)}", flush=True)
    return status


if __name__ == "__main__":
    sys.exit(main())
