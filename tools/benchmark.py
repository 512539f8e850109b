"""Time conform beside other golden runners, and beside the floor of only starting the processes.

    tools/env python tools/benchmark.py [--temp DIR] [--rounds N] [PART]...

Every case is a package of three files, and no two are alike. Each runner copies it afresh, runs
`cat main.txt` in the copy and compares the output with a golden, on two workers. The peers are
installed on first use. The parts are throughput, transcripts, in-place, start-up, scale, cache,
shard, warm and fixture. The last release runs beside this one where a part has its peers.
"""

import argparse
import json
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, product
from pathlib import Path

PEERS = Path(__file__).resolve().parent.parent / ".tools" / "peers"
PEER_RELEASES = (
    "lit==23.1.8",
    "cram==0.7",
    "prysk==0.20.0",
    "turnt==1.12.0",
    "pytest==9.2.0",
    "syrupy==7.0.4",
    "pyflakes==3.4.0",
    "yamllint==1.37.1",
    "mypy==2.5.0",
)
LAST_RELEASE = "61a5e29"
CONFORM = str(Path(sys.executable).parent / "conform")
CAT, CP, CMP, ECHO, RM = (shutil.which(name) or name for name in ("cat", "cp", "cmp", "echo", "rm"))
# A process starts with its parent's peak memory, so a small one does the measuring.
STOPWATCH = """
import os, sys, time
commands = [each.split("\\n") for each in sys.argv[1:]]
quiet = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_RDWR, 0) for stream in (0, 1, 2)]
started = time.perf_counter()
pids = [os.posix_spawnp(each[0], each, os.environ, file_actions=quiet) for each in commands]
ends = [os.wait4(pid, 0) for pid in pids]
seconds = time.perf_counter() - started
print(max(end[1] for end in ends), seconds, max(end[2].ru_maxrss for end in ends))
"""
PRELOAD = {"pyflakes": "pyflakes.api", "yamllint": "yamllint.cli", "mypy": "mypy.main"}
OPTIONS = {"mypy": ["--cache-dir=/dev/null", "--no-error-summary"], "yamllint": ["-f", "parsable"]}
PYTEST_MODULE = """
import shutil, subprocess, tempfile
import pytest

@pytest.mark.parametrize("case", {cases})
def test(case, snapshot):
    with tempfile.TemporaryDirectory() as scratch:
        copy = shutil.copytree(case + "/package", scratch + "/copy")
        assert subprocess.check_output(["cat", "main.txt"], cwd=copy, text=True) == snapshot
"""

LINTER = """format = 2
{}
[subject]
installed = true
command = {}
preload = "{}"
"""
LINTER_GROUP = r"""provenance = { feature = "an unknown name", method = "it is not defined" }
step = [{ name = "check", args = "ARGS" }]
annotation = [{ comment = "#" }]
refusal.pattern = '^[^:]+:(?P<line>\d+):'
cases = { from = "{root}/../suite", match = "*.py" }
"""
MYPY_CACHE = """fixtures = "cache"
fixture.cache.step = [{ name = "fill", args = ["--cache-dir=.", "-c", "import typing"] }]"""

Commands = list[list[str]]
"""Started together. A runner with no workers of its own gets half of the cases in each of two."""


def text_of(case: str) -> str:
    return "".join(f"line {number} of {case}\n" for number in range(5))


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def write_package(folder: Path, case: str) -> None:
    write(folder / "main.txt", text_of(case))
    write(folder / "library.txt", "some library text\n" * 20)
    write(folder / "manifest.txt", f"name = {case}\n")


def halves(items: list[str]) -> list[list[str]]:
    return [half for half in (items[::2], items[1::2]) if half]


def peer(program: str) -> str:
    return str(PEERS / "bin" / program)


def floor(root: Path, cases: list[str]) -> Commands:
    write(root / "files", "".join(f"{case}/package/main.txt\n" for case in cases))
    return [["xargs", "-P2", "-n1", "-afiles", CAT]]


def conform(root: Path, cases: list[str]) -> Commands:
    subject = '[subject]\ninstalled = true\ncommand = ["cat"]\nenv = { LC_ALL = "C" }\n'
    write(root / "conform.toml", f"format = 2\n{subject}")
    (root / "corpus").mkdir()
    for case in cases:
        entry = (root / case / "package").rename(root / "corpus" / case)
        (root / case).rmdir()
        write(entry / "README.md", f"feature: prints {case}\nmethod: the file itself\n")
        write(entry / "entry.toml", f'# {case}\n[[step]]\nname = "show"\nargs = "main.txt"\n')
        write(entry / "golden" / "show.stdout", text_of(case))
    return [[CONFORM, "run", "-j2"]]


def in_place(root: Path, cases: list[str], *, is_cut: bool = False) -> Commands:
    """Each case is one file beside its golden, or a section of a file of 1,000."""
    subject = '[subject]\ninstalled = true\ncommand = ["cat"]\nenv = { LC_ALL = "C" }\n'
    write(root / "conform.toml", f"format = 2\n{subject}")
    group = 'provenance = { feature = "prints", method = "the file itself" }\n'
    group += 'step = [{ name = "show", args = "{file}" }]\n[cases]\nfrom = "{root}/suite"\n'
    if is_cut:
        group += "match = '*.test'\nsplit = '^= (?P<name>.+)'\nmembers.'^>$' = 'golden/show.stdout'"
        for start in range(0, len(cases), 1000):
            texts = (f"= {c}\n{text_of(c)}>\n{text_of(c)}" for c in cases[start : start + 1000])
            write(root / "suite" / f"{start}.test", "".join(texts))
    else:
        group += "match = '*.txt'\ngolden.'show.stdout' = '{stem}.out'"
        for case, suffix in product(cases, ("txt", "out")):
            write(root / "suite" / f"{case}.{suffix}", text_of(case))
    write(root / "corpus/suite/group.toml", group)
    return [[CONFORM, "run", "-j2"]]


def transcripts(work: Path) -> list["Contender"]:
    """40 transcripts that each start `echo` 25 times, on one worker."""
    root = Path(tempfile.mkdtemp(dir=work))
    for number in range(40):
        lines = (f"  $ tool {number} {start}\n  {number} {start}\n" for start in range(25))
        write(root / f"suite/{number}.t", "".join(lines))
    (root / "bin").mkdir()
    (root / "bin/tool").symlink_to(ECHO)
    subject = f'[subject]\ninstalled = true\ncommand = ["{ECHO}"]\nnames = ["tool"]\n'
    write(root / "conform.toml", f"format = 2\n{subject}")
    group = 'provenance = { feature = "prints", method = "its arguments" }\n'
    group += 'cases = { from = "{root}/suite", match = "*.t", dialect = "cram" }\n'
    write(root / "corpus/suite/group.toml", group)
    path = f"PATH={root}/bin:{os.environ['PATH']}"
    ours = Contender("conform", root, [[CONFORM, "run", "-j1"]])
    cram = Contender("cram", root, [["env", path, peer("cram"), "-q", "suite"]])
    return [cram, ours, as_last_release(ours)]


def as_last_release(ours: "Contender", name: str = "the last release") -> "Contender":
    program = str(PEERS.with_name(LAST_RELEASE) / "bin" / "conform")
    return Contender(name, ours.root, [[program, *ours.commands[0][1:]]], fails=ours.fails)


def in_git(root: Path) -> Path:
    """A committed copy, where conform also asks git whether the checkout is dirty."""
    copy = shutil.copytree(root, f"{root}-git")
    settings = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "gc.auto=0"]
    for command in (["init", "-q"], ["add", "."], ["commit", "-qm", "Corpus"], ["status"]):
        subprocess.run(["git", *settings, *command], cwd=copy, check=True, capture_output=True)
    return Path(copy)


def lit(root: Path, cases: list[str]) -> Commands:
    settings = "config.name = 'cases'\nconfig.suffixes = ['.test']\n"
    settings += "config.excludes = ['package']\nconfig.test_format = lit.formats.ShTest()\n"
    write(root / "lit.cfg.py", f"import lit.formats\n{settings}")
    # By their full paths, or lit would start its own Python versions of these programs.
    steps = f"{CP} -R %S/package %t && cd %t && {CAT} main.txt | {CMP} - %S/golden"
    for case in cases:
        write(root / case / "case.test", f"RUN: {RM} -rf %t && {steps}\n")
        write(root / case / "golden", text_of(case))
    return [[peer("lit"), "-q", "-j2", "--skip-test-time-recording", "."]]


def prysk(root: Path, cases: list[str]) -> Commands:
    for case in cases:
        lines = ['$ cp -R "$TESTDIR/package/." . && cat main.txt', *text_of(case).splitlines()]
        write(root / case / f"{case}.t", "".join(f"  {line}\n" for line in lines))
    return [[peer("prysk"), "-q", *half] for half in halves([f"{c}/{c}.t" for c in cases])]


def turnt(root: Path, cases: list[str]) -> Commands:
    command = "copy=$TMPDIR/turnt-$$; cp -R {filename}/package $copy && cd $copy && cat main.txt"
    write(root / "turnt.toml", f"command = '{command}; status=$?; rm -rf $copy; exit $status'\n")
    for case in cases:
        write(root / case / "out.out", text_of(case))
    return [[peer("turnt"), *half] for half in halves(cases)]


def pytest_with_syrupy(root: Path, cases: list[str]) -> Commands:
    write(root / "pytest.ini", "[pytest]\n")
    commands = []
    for number, half in enumerate(halves(cases)):
        module = f"half{number}/test_half{number}.py"
        write(root / module, PYTEST_MODULE.format(cases=half))
        commands.append([peer("pytest"), "-q", "-p", "no:cacheprovider", module])
        subprocess.run([*commands[-1], "--snapshot-update"], cwd=root, capture_output=True)
    return commands


@dataclass
class Contender:
    name: str
    root: Path
    commands: Commands
    seconds: list[float] = field(default_factory=list)
    mebibytes: float = 0
    forgets: bool = False
    """Whether each round starts with no cache."""
    fails: bool = False

    def run(self) -> tuple[bool, float]:
        if self.forgets:
            shutil.rmtree(self.root / ".conform", ignore_errors=True)
        words = [sys.executable, "-S", "-c", STOPWATCH, *map("\n".join, self.commands)]
        status, seconds, peak = subprocess.check_output(words, cwd=self.root).split()
        self.mebibytes = max(self.mebibytes, int(peak) / 1024)
        return bool(int(status)) == self.fails, float(seconds)


def contender(
    work: Path, runner: Callable[[Path, list[str]], Commands], size: int, name: str = ""
) -> Contender:
    """Shown to pass, and to fail on a wrong input, before it is timed."""
    root, cases = Path(tempfile.mkdtemp(dir=work)), [f"case{number}" for number in range(size)]
    for case in cases:
        write_package(root / case / "package", case)
    made = Contender(name or runner.__name__.replace("_", " "), root, runner(root, cases))
    if runner is not floor:
        planted = next(chain(root.glob("suite/*0.t*t"), root.glob("**/case0/**/main.txt")))
        right = planted.read_text()
        planted.write_text(right.replace("line 0", "wrong", 1))
        if made.run()[0]:
            sys.exit(f"{made.name} passes a wrong answer")
        planted.write_text(right)
    if not made.run()[0]:
        sys.exit(f"{made.name} fails a right answer")
    return made


def failing(work: Path, size: int) -> Contender:
    """Each entry fails by one rewording, and each tenth by a number of its own too."""
    root = Path(tempfile.mkdtemp(dir=work))
    cases = [f"case{number}" for number in range(size)]
    for case in cases:
        write_package(root / case / "package", case)
    (command,) = conform(root, cases)
    for number, path in enumerate(sorted(root.glob("corpus/*/main.txt"))):
        text = path.read_text().replace("line", "row")
        path.write_text(text if number % 10 else text.replace("row 0", f"row {number + 1}"))
    reports = [f"--json={work}/report.json", f"--html={work}/report.html"]
    return Contender(f"{size:,} failures", root, [[*command, *reports]], fails=True)


def sweeps(work: Path) -> list[Contender]:
    """5,000 files in 20 projects. The base differs on none, on one file in 50, or on all."""
    root, pyflakes = Path(tempfile.mkdtemp(dir=work)), peer("pyflakes")
    for number in range(5000):
        functions = "".join(f"def f{n}(a):\n    return a + {n}\n" for n in range(40))
        name = "rare" if number % 50 == 0 else f"unknown{number}"
        write(root / f"code/p{number % 20}/m{number}.py", f"{functions}print({name})\n")
    step = '{ name = "a", args = "{files}", exit = 1 }'
    sweep = f'name = "s"\nprojects = "code/*"\nmatch = "*.py"\nstep = [{step}]'
    subject = f'subject = {{ installed = true, command = "{pyflakes}" }}'
    write(
        root / "conform.toml",
        f"format = 2\n{subject}\n[[sweep]]\n{sweep}\n",
    )
    write(root / "projects", "".join(f"code/p{number}\n" for number in range(20)) * 2)
    bare = ["xargs", "-P2", "-n1", "-aprojects", "sh", "-c", f'cd "$0"; {pyflakes} *.py; true']
    contenders = [Contender("both sides, bare", root, [bare])]
    for name, edit in (("no hit", ""), ("100 hits", "/rare/d"), ("5,000 hits", "s/undefined/no/")):
        write(
            base := root / f"base{len(contenders)}",
            f'#!/bin/sh\n{pyflakes} "$@" | sed "{edit}"; exit 1\n',
        )
        base.chmod(0o755)
        command = [CONFORM, "sweep", "-j2", "--base-command", str(base)]
        contenders.append(Contender(name, root, [command], fails=bool(edit)))
    return contenders


def linter(work: Path, tool: str, size: int, ways: dict[str, tuple[str, str]]) -> list[Contender]:
    """The floor, then conform in each way: with those further settings, and that flag."""
    root, names = Path(tempfile.mkdtemp(dir=work)), [f"case{number}" for number in range(size)]
    options = OPTIONS.get(tool, [])
    command = [peer("python"), "-P", "-m", tool, *options]
    for name in names:
        source = f"def f(x: int) -> int:\n    return x + {name}  #~ error\n"
        if tool == "yamllint":
            source = f"---\n{name}: 1\n{name}: 2  # yaml~ error\n"
        write(root / "suite" / f"{name}.py", source)
    write(root / "files", "".join(f"suite/{name}.py\n" for name in names))
    # xargs exits with 123 if a command finds a fault, as each of these must.
    starts = f"xargs -P2 -n1 -afiles {' '.join(command)}; [ $? = 123 ]"
    contenders = [Contender("floor", root, [["sh", "-c", starts]])]
    # yamllint wants a space after the `#`.
    group = LINTER_GROUP.replace('"#"', '"# yaml"') if tool == "yamllint" else LINTER_GROUP
    for number, (name, (settings, flag)) in enumerate(ways.items()):
        args = "{file}" + " --cache-dir=../cache" * ("fixture" in settings)
        write(
            root / str(number) / "conform.toml",
            LINTER.format(settings, json.dumps(command), PRELOAD[tool]),
        )
        write(root / str(number) / "corpus/suite/group.toml", group.replace("ARGS", args))
        contenders.append(Contender(name, root / str(number), [[CONFORM, "run", "-j2", flag]]))
    return contenders


def race(title: str, contenders: list[Contender], rounds: int) -> None:
    """Interleaved and shuffled, so that a slow spell of the machine falls on all alike."""
    order = random.Random(0)
    for _ in range(rounds):
        for each in order.sample(contenders, len(contenders)):
            passed, seconds = each.run()
            if not passed:
                sys.exit(f"{each.name} failed in a timed round")
            each.seconds.append(seconds)
    first = contenders[0]
    print(f"\n| {title} | Median | Range | Against {first.name} | Peak memory |")
    print("|---|---|---|---|---|")
    for each in contenders:
        ratios = [ours / theirs for ours, theirs in zip(each.seconds, first.seconds, strict=True)]
        spread = f"{min(each.seconds):.3f} to {max(each.seconds):.3f}"
        times = f"{statistics.median(each.seconds):.3f} s | {spread}"
        ratio = statistics.median(ratios)
        print(f"| {each.name} | {times} | {ratio:.2f}x | {each.mebibytes:.0f} MiB |")
    sys.stdout.flush()


def install_peers() -> None:
    if not (PEERS / "bin" / "pip").exists():
        subprocess.run([sys.executable, "-m", "venv", PEERS], check=True)
    subprocess.run([peer("pip"), "install", "-qq", *PEER_RELEASES], check=True)
    release = PEERS.with_name(LAST_RELEASE)
    if not (release / "bin" / "conform").exists():
        subprocess.run([sys.executable, "-m", "venv", release], check=True)
        source = f"git+file://{Path(__file__).resolve().parent.parent}@{LAST_RELEASE}"
        subprocess.run([release / "bin" / "pip", "install", "-qq", source], check=True)


def main() -> None:
    parts = ["throughput", "transcripts", "in-place", "start-up", "scale", "cache", "shard"]
    parts += ["warm", "fixture", "causes", "sweep"]
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("parts", nargs="*", default=parts, metavar="PART")
    parser.add_argument("--temp", default="/dev/shm", help="holds the suites, and is TMPDIR")
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(parts):
        parser.error(f"no such part: {', '.join(unknown)}")
    install_peers()
    with tempfile.TemporaryDirectory(prefix="benchmark-", dir=arguments.temp) as folder:
        work, rounds = Path(folder), arguments.rounds
        os.environ |= {"TMPDIR": folder, "LC_ALL": "C"}
        if "throughput" in arguments.parts:
            runners = (floor, conform, lit, prysk, turnt, pytest_with_syrupy)
            contenders = [contender(work, each, 2000) for each in runners]
            race("2,000 entries", [*contenders, as_last_release(contenders[1])], rounds)
        if "transcripts" in arguments.parts:
            race("1,000 starts in transcripts", transcripts(work), rounds)
        if {"start-up", "scale", "cache"} & set(arguments.parts):
            large = contender(work, conform, 20_000, "20,000 entries")
        if "start-up" in arguments.parts:
            pick = [[*large.commands[0], "case7"]]
            contenders = [
                contender(work, conform, 1),
                Contender("conform, one of 20,000", large.root, pick),
                Contender("conform, one of 20,000 in git", in_git(large.root), pick),
                contender(work, lit, 1),
            ]
            contenders += [as_last_release(one, f"before: {one.name}") for one in contenders[:3]]
            race("One entry", contenders, 6 * rounds)
        if "in-place" in arguments.parts:
            cut = contender(work, partial(in_place, is_cut=True), 2000, "in files of 1,000")
            race(
                "2,000 cases",
                [contender(work, floor, 2000), contender(work, in_place, 2000), cut],
                rounds,
            )
        if "cache" in arguments.parts:
            command = [[*large.commands[0], "--cache"]]
            copy = Path(shutil.copytree(large.root, f"{large.root}-cached"))
            kept = Contender("unchanged", copy, command)
            kept.run()
            before = as_last_release(kept, "before: unchanged")
            before.root = Path(shutil.copytree(large.root, f"{large.root}-before"))
            before.run()
            first = Contender("the first run", large.root, command, forgets=True)
            race(
                "--cache",
                [Contender("a full run", large.root, large.commands), first, kept, before],
                rounds,
            )
        if "warm" in arguments.parts:
            ways = {"cold": ("", "--no-warm"), "warm": ("", "--warm")}
            for tool in ("pyflakes", "yamllint"):
                race(f"300 entries of {tool}", linter(work, tool, 300, ways), rounds)
        if "fixture" in arguments.parts:
            ways = {"prepared cache": (MYPY_CACHE, "--no-warm"), "and warm": (MYPY_CACHE, "--warm")}
            race("100 entries of mypy", linter(work, "mypy", 100, ways), rounds)
        if "causes" in arguments.parts:
            few, many = failing(work, 2000), failing(work, 20_000)
            race(
                "Failures, with the page",
                [few, many, as_last_release(few, "before: 2,000")],
                rounds,
            )
        if "sweep" in arguments.parts:
            race("A sweep with pyflakes", sweeps(work), rounds)
        if "scale" in arguments.parts:
            race("conform", [contender(work, conform, 2000, "2,000 entries"), large], rounds)
        # Last, since its million files can slow all that follows.
        if "shard" in arguments.parts:
            # A tmpfs has room for only so many files.
            for earlier in work.iterdir():
                shutil.rmtree(earlier)
            whole, huge = (
                contender(work, conform, 10_000, "10,000 entries"),
                Path(tempfile.mkdtemp(dir=work)),
            )
            names = [f"case{number}" for number in range(100_000)]
            for name in names:
                write_package(huge / name / "package", name)
            command = [[*conform(huge, names)[0], "--shard", "1/10"]]
            shards = [
                Contender("of 100,000", huge, command),
                Contender("of 100,000 in git", in_git(huge), command),
            ]
            race("One shard of ten", [whole, *shards], rounds)


if __name__ == "__main__":
    main()
