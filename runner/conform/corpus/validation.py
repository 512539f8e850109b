"""Faults of an entry as a whole: goldens that nobody reads, and having none that counts."""

from collections.abc import Iterator

from conform.common import globs
from conform.common.text import decode, is_placeholder, suggestion
from conform.corpus.checks import states_an_answer
from conform.corpus.goldens import golden_faults
from conform.corpus.package import resolve
from conform.model.codes import OBSERVED
from conform.model.diagnostics import MESSAGE_ADVICE, Refuses
from conform.model.entry import Entry
from conform.model.findings import Finding
from conform.model.schema.files import Gap
from conform.model.step import Step, last_step
from conform.model.tree import Tree


def entry_faults(entry: Entry) -> list[Finding]:
    faults = list(golden_faults(entry))
    if not _states_an_answer(entry):
        faults.append(_no_golden(entry))
    elif entry.refuses and entry.refuses.is_empty:
        path = entry.refuses.path
        faults.append(Finding("no-golden", f"{path} lists no code", path))
    if entry.refuses:
        faults += _refuses_faults(entry, entry.refuses)
    if entry.refusal.stream == "stderr":
        faults += _merged_diagnostics(entry)
    if entry.gap:
        faults += _gap_faults(entry, entry.gap)
    return faults


def _merged_diagnostics(entry: Entry) -> Iterator[Finding]:
    for step in entry.steps:
        is_read = step.reads_diagnostics or (entry.refuses and entry.refuses.step == step.name)
        if is_read and not step.has_stderr:
            message = f"step `{step.name}` has all in stdout, and [refusal] reads only stderr"
            yield Finding("bad-entry", message, entry.path, help="drop `stream` from [refusal]")


def lacks_golden(entry: Entry) -> bool:
    """Whether the entry is rejected until someone writes or records its answer."""
    return not _states_an_answer(entry) or bool(entry.refuses and entry.refuses.is_empty)


def when_files(step: Step, package: Tree) -> list[str]:
    """The files that a step's `when` selects. A `.gitkeep` does not make an empty folder count."""
    names = (name for name in (*package.files, *package.links) if not name.endswith("/.gitkeep"))
    return [name for name in names if globs.matches_any(name, step.when or ())]


def _states_an_answer(entry: Entry) -> bool:
    return any(check.states_an_answer(entry) for check in entry.checks)


def has_own_check(entry: Entry) -> bool:
    """Whether an assertion of its own, a dialogue or the package's tests state the answer."""
    for step in filter(None, (step.own for step in entry.steps)):
        states = any(map(states_an_answer, step.expect))
        awaits = any(turn.expect for turn in step.dialogue or ())
        if states or awaits:
            return True
    package = entry.package
    return any(
        step.asserts.search(decode(block))
        for step in entry.steps
        if step.asserts
        for name in when_files(step, package)
        if (file := resolve(package, name) or "") in package.files
        for block in package.read(file).blocks()
    )


def _no_golden(entry: Entry) -> Finding:
    if entry.gap:
        advice = "write the intended answer by hand, since a known failure is never blessed"
    elif not entry.steps:
        advice = "no step runs for it either: give it the files that `when` asks for, or a [[step]]"
    else:
        general = "add tests that assert something, a step with `expect`, or a refuses.txt"
        advice = next(filter(None, (check.advice(entry) for check in entry.checks)), general)
    message = f"{entry.path} has nothing to hold its result against"
    if any(step.expect and not step.own for step in entry.steps):
        message += ", since an inherited `expect` is no golden"
    return Finding("no-golden", message, entry.path, help=advice)


def _refuses_faults(entry: Entry, refuses: Refuses) -> Iterator[Finding]:
    pattern, problems = entry.refusal.pattern, []
    if pattern is None and not refuses.has_only_messages:
        message = "needs a [refusal] with a `pattern`, in conform.toml or a group.toml"
        yield Finding("bad-entry", f"{refuses.path} {message}", refuses.path, help=MESSAGE_ADVICE)
    if pattern and any(
        (code.path and "path" not in pattern.groupindex)
        or (code.line is not None and "line" not in pattern.groupindex)
        for code in refuses.codes
    ):
        problems.append("pins a place, but the [refusal] pattern has no `path` and `line` groups")
    has_column = any(code.column is not None for code in refuses.codes)
    if pattern and has_column and "column" not in pattern.groupindex:
        problems.append("pins a column, but the [refusal] pattern has no group `column`")
    if refuses.step in entry.left_out:
        problems.append(f"is for step `{refuses.step}`, which `when` leaves out")
    elif last_step(entry.steps).ready:
        problems.append(f"is for step `{refuses.step}`, which runs in the background")
    elif last_step(entry.steps).signal:
        problems.append(f"is for step `{refuses.step}`, which must die on a `signal`")
    if 0 in refuses.exit and 0 not in entry.refusal.exit:
        problems.append(f"is for step `{refuses.step}`, whose `exit` 0 is no refusal status")
    for problem in problems:
        yield Finding("bad-entry", f"{refuses.path} {problem}", refuses.path)


def _gap_faults(entry: Entry, gap: Gap) -> Iterator[Finding]:
    path, names = entry.places.settings, [variant.name for variant in entry.variants]
    if gap.variant is not None and gap.variant not in names:
        message = f"[gap] names the unknown variant `{gap.variant}`{suggestion(gap.variant, names)}"
        yield Finding("bad-entry", f"{path}: {message}", path)
    if is_placeholder(gap.reference):
        yield Finding("bad-entry", f"{path}: [gap] needs a real `reference`", path)
    for code in gap.findings:
        if code in ("not-started", "inert-variant", "subject-unused"):
            message = f"{path}: [gap] lists `{code}`, which is a fault of the entry and no bug"
            yield Finding("vacuous-gap", message, path)
        elif code not in OBSERVED:
            message = f"[gap] lists `{code}`, which no run can give{suggestion(code, OBSERVED)}"
            yield Finding("bad-entry", f"{path}: {message}", path)
