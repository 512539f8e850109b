"""Goldens of streams, files and trees.

A stream must be empty unless it has a golden or an `expect`, is set to `"ignore"`, or is used by
`save`, `ready`, `dialogue` or `ran`. A status, a `signal`, `lacks`, an inherited assertion or a
check that cannot fail is no golden by itself.

In a `tree`, a further file, a missing one, another execute bit or a link fails the step. Empty
folders do not count. Where a variant's tree lacks a file, it has an empty
`golden/@VARIANT/STEP.absent/PATH`.
"""

import posixpath
from collections.abc import Iterable, Iterator, Sequence

from msgspec.structs import replace

from conform.common.files import is_litter
from conform.common.text import encode, plain, some
from conform.corpus.goldens import has_golden_file
from conform.judge.compare import VALUE, check_goldens, spelling, updated
from conform.model.checks import Alarm, Answers, Check, Declined, Recording, StepRun
from conform.model.entry import Entry
from conform.model.goldens import STDOUT, GoldenName, file_target
from conform.model.mismatches import Mismatch, OutputDiffers, TreeDiffers
from conform.model.tree import Blob
from conform.system.paths import relpath


class GoldenFiles(Check, frozen=True):
    """It also holds that a stream which nothing accounts for is empty."""

    def states_an_answer(self, entry: Entry) -> bool:
        return has_golden_file(entry)

    def advice(self, entry: Entry) -> str:
        compared = [step for step in entry.steps if step.stdout != "ignore" and not step.always]
        if not compared:
            return ""
        file = GoldenName(compared[-1].name, STDOUT).file()
        if entry.case:
            place, file = entry.place(file), "a golden that [cases] names"
            if place != entry.path:
                file = f"{relpath(place, posixpath.dirname(entry.path) or '.')} beside the case"
        return (
            f"write {file}, put a refusal's code or quoted message in refuses.txt, "
            "or record the output with `conform run --bless`"
        )

    def judge(self, run: StepRun) -> Iterable[Mismatch]:
        goldens, excused = run.entry.goldens, set(run.step.excused)
        if run.refuses and run.refuses.instead:
            goldens = run.refuses.instead.goldens
        if run.step.states_diagnostics:
            excused.update(stream for stream, _ in run.diagnostics)
        return check_goldens(
            run.entry, run.step, run.seen, goldens, only_goldens=bool(run.refuses), excused=excused
        )

    def spells_out(self, run: StepRun, alarm: Alarm) -> bool:
        golden = run.entry.goldens.get(GoldenName(run.step.name, alarm.stream))
        if golden is None:
            return False
        expected = plain(golden.content.read())
        if alarm.pattern.search(expected):
            return True
        if run.step.mode(alarm.stream) != "wildcard" or not alarm.words:
            return False
        # A wildcard may stand for the part of a report that varies.
        lines = [line for line in expected.split("\n") if alarm.words in line]
        if not alarm.is_crash:
            return bool(lines)
        from conform.judge import wildcards

        return any(wildcards.matches(encode(line), encode(alarm.line)) for line in lines)

    def propose(
        self, run: StepRun, mismatches: Sequence[Mismatch], recording: Recording
    ) -> Answers:
        if recording.is_first and not run.refuses:
            # A stream that only a `lacks` or an inherited assertion checks may become a golden.
            bare = replace(run.step, expect=(), ran=None, states_diagnostics=False)
            mismatches = list(self.judge(replace(run, step=bare)))
        new: dict[GoldenName, Blob | None] = {}
        for wrong in mismatches:
            if isinstance(wrong, OutputDiffers):
                executable = bool(wrong.golden and wrong.golden.executable)
                new[wrong.name] = Blob.of(_new_golden(wrong, recording), executable=executable)
            elif isinstance(wrong, TreeDiffers):
                new.update(_new_tree(wrong, run, recording))
        return {name.file(recording.overlay): blob for name, blob in new.items()}


def _new_tree(
    tree: TreeDiffers, run: StepRun, recording: Recording
) -> Iterator[tuple[GoldenName, Blob | None]]:
    goldens, executables = run.entry.goldens, run.seen.executables
    paths = [file.name.target.path for file in tree.files]
    if unfit := [*tree.oddities, *filter(_has_unfit_name, paths)]:
        raise Declined(f"no golden can hold {some(unfit)}; `compare_files` can ignore it")
    for path in tree.modes:
        name = GoldenName(run.step.name, file_target(path))
        yield name, Blob.of(goldens[name].content.read(), executable=path in executables)
    for file, path in zip(tree.files, paths, strict=True):
        if file.actual is not None:
            yield file.name, Blob.of(_new_golden(file, recording), executable=path in executables)
        elif goldens[file.name].source == "rewrite":
            raise Declined("the variant's `rewrite` writes this golden")
        else:
            yield file.name, None


def _has_unfit_name(path: str) -> bool:
    parts = path.split("/")
    return ".git" in parts or not path.isprintable() or any(map(is_litter, parts))


def _new_golden(wrong: OutputDiffers, recording: Recording) -> bytes:
    if wrong.golden and wrong.golden.source == "rewrite":
        raise Declined("the variant's `rewrite` writes this golden")
    if wrong.actual is None:
        what = f"the file {wrong.name.target.path}"
        raise Declined(f"{what} was not written; if that is right, delete its golden")
    golden = updated(wrong.expected, wrong.actual, wrong.mode, wrong.tolerance)
    if not recording.value:
        return golden
    return golden.replace(spelling(recording.value, wrong.mode), VALUE.encode())
