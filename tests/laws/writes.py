"""Law 4. A write changes only what it showed, also when it is killed, runs out of disk or runs twice."""

import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

from hypothesis import strategies as st

from blessing import EVERY_LABEL, accept_command
from faults import FAILING_AT, files_of
from laws.projects import Layout, plant, project_of
from support import environment

REWORDINGS = (
    "change",
    "add",
    "drop",
    "message",
    "code",
    "line",
    "more-diagnostics",
    "fewer-diagnostics",
    "file",
)
_STAMP = re.compile(r"^  --> (\S+) \(|^   \| ([-+])(.*)", re.MULTILINE)
_TAKEOVER = re.compile(r"^  golden/.* takes the place of .*:\n(?:   .*\n)*", re.MULTILINE)


def shown_in(review):
    """For each file, the lines that the review removes and adds."""
    shown, path = {}, None
    for name, sign, text in _STAMP.findall(review[review.index("\nchange 1 of") :]):
        if name:
            shown.setdefault(path := name, Counter())
        else:
            # A review shows a changed line's last spaces as dots.
            bare = text.rstrip("·")
            shown[path][bare.ljust(len(text))] += 1 if sign == "+" else -1
    return shown


def check_only_what_was_shown(old, new, review):
    shown, on_disk = shown_in(review), shown_in(_TAKEOVER.sub("", review))
    # A review names the entries whose change is that of the one before them, and shows it once.
    alike = re.findall(
        r"g\d+q", " ".join(re.findall(r"^  the same words change in: .*", review, re.MULTILINE))
    )
    for path in old.keys() | new.keys():
        if "blessed" in path or any(f"/{name}/" in path for name in alike):
            continue
        before, after = (lines_of(files.get(path, b"")) for files in (old, new))
        said = on_disk.get(path, Counter())
        if path not in old and ("/@" in path or shown.get(path) != on_disk.get(path)):
            said = shown.get(path, Counter())
            # A new overlay is shown against the answer whose place it takes.
            if "/golden/@" in path and (below := _below(path, old)):
                # One that equals that answer has no such diff, and is shown whole.
                before = lines_of(b"" if old[below] == new[path] else old[below])
            elif not on_disk.get(path):
                # That answer stands in a source file, a table or a file with a name of the suite's own.
                assert +said <= after, path
                continue
        after.subtract(before)
        assert (+after, -after) == (+said, -said), path


def _below(path, files):
    """The nearest golden file that an overlay is laid over, by the table in the manual."""
    top, _, rest = path.rpartition("/golden/")
    first, _, rest = rest.partition("/")
    layers = [rest]
    if rest.startswith("@"):
        plain = rest.partition("/")[2]
        layers += [f"{first}/{plain}", plain]
    paths = [
        f"{top}/{name}" if name == "refuses.txt" else f"{top}/golden/{name}" for name in layers
    ]
    return next((each for each in paths if each in files), None)


def lines_of(data):
    """Less the record that an archive holds."""
    return Counter(data.decode().partition("-- golden/blessed.toml --\n")[0].splitlines())


def meaning(project, case):
    """What the right subject makes of a case's input, but for the numbers of lines."""
    path = project.root / Layout(case).input
    said = subprocess.run(
        [project.root / "reference/tool", path], cwd=project.temp, capture_output=True, text=True
    )
    return re.sub(r"\d+", "", said.stdout + said.stderr)


def start(project, words, mishap, moment):
    python = Path(project.command[0]).with_name("python")
    command = [
        python if python.exists() else sys.executable,
        "-c",
        FAILING_AT,
        mishap,
        str(moment),
        *words,
    ]
    return subprocess.Popen(
        command,
        cwd=project.root,
        env=environment(**project.env),
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )


def write_with_mishap(project, words, draw):
    mishap = draw(st.sampled_from(["none", "kill", "full", "twice"]))
    moment = draw(st.integers(0, 40)) if mishap in ("kill", "full") else -2
    for running in [start(project, words, mishap, moment) for _ in range(1 + (mishap == "twice"))]:
        running.wait()
    return mishap


def check_bless(project, cases, draw):
    for case in cases:
        kind = draw(st.sampled_from(REWORDINGS))
        plant(project, case, draw(st.sampled_from(["all", *case.modes])), False, kind)
    old, meant = files_of(project), [meaning(project, case) for case in cases]
    review = project.run("--bless")
    assert files_of(project) == old, "a review writes"
    if "--accept" not in review.stdout:
        return
    mishap = write_with_mishap(project, [*accept_command(review), *EVERY_LABEL], draw)
    between = files_of(project)
    if "--accept" in (again := project.run("--bless")).stdout:
        assert mishap in ("kill", "full"), "an accepted bless is unfinished"
        project.conform(*accept_command(again), *EVERY_LABEL)
    new = files_of(project)
    check_only_what_was_shown(old, new, review.stdout)
    for path in (path for path in between.keys() | old.keys() if "blessed" not in path):
        assert between.get(path) in (old.get(path), new.get(path)), (
            f"{path} was neither old nor new"
        )
    assert [meaning(project, case) for case in cases] == meant, "a bless changes a program"
    stuck = {
        name for name, status in project.run().statuses.items() if status in ("failed", "rejected")
    }
    blessed = {
        entry["id"]
        for entry in review.report["entries"]
        if {f["code"] for f in entry["findings"]} == {"needs-review"}
    }
    for name in stuck & blessed:
        message = review.findings(name)[0]["message"]
        assert not message.endswith("would change"), f"{name} was blessed, and still fails"


def check_packing(project, case, draw):
    stray = draw(st.sampled_from([None, ".env", "desktop.ini", "._notes/today", "notes/today"]))
    if stray and case.form == "folder":
        project.write(f"corpus/{case.id}/{stray}", "a stray word\n")
    project.write(".gitignore", ".env\n")
    project.commit()
    before, words = project.run(), ["pack" if case.form == "folder" else "unpack", case.id]
    write_with_mishap(project, words, draw)
    after = project.run()
    assert (after.exit, after.statuses) == (before.exit, before.statuses), (
        "packing changes a verdict"
    )
    holders = [name for name, data in files_of(project).items() if b"a stray word" in data]
    assert bool(holders) == bool(stray and case.form == "folder"), "a file is lost"
    assert stray != ".env" or all(name.endswith(".env") for name in holders), (
        "an ignored file is in an archive"
    )


def check(cases, data, program=None):
    stored = [case for case in cases if case.form in ("folder", "archive")]
    with project_of(cases, program) as project:
        if stored and data.draw(st.integers(0, 3)) == 3:
            check_packing(project, stored[0], data.draw)
        else:
            check_bless(project, cases, data.draw)
