"""Faults of an entry as a whole: goldens that nobody reads, and having none that counts."""

from collections.abc import Callable, Iterator

from conform.common.text import is_placeholder, suggestion, visible
from conform.corpus.checks import expect_problems
from conform.corpus.goldens import golden_faults
from conform.findings import OBSERVED, Finding
from conform.model import Entry, Refuses
from conform.schema.files import Gap


def entry_faults(entry: Entry, has_own_check: Callable[[], bool]) -> list[Finding]:
    faults = list(golden_faults(entry.goldens, entry.steps, entry.left_out))
    unsound = {finding.path for finding in faults}
    has_file = any(visible(golden.path) not in unsound for golden in entry.goldens.values())
    has_codes = bool(entry.refuses and entry.refuses.codes)
    if not (has_file or has_codes or (has_own_check() and not _only_vacuous(entry))):
        faults.append(_no_golden(entry))
    elif entry.refuses and not has_codes:
        faults.append(
            Finding("no-golden", f"{entry.refuses.path} lists no code", entry.refuses.path)
        )
    if entry.overlays:
        faults += _overlay_faults(entry)
    if entry.refuses:
        faults += _refuses_faults(entry, entry.refuses)
    if entry.gap:
        faults += _gap_faults(entry.gap, f"{entry.path}/entry.toml")
    return faults


def _only_vacuous(entry: Entry) -> bool:
    stated = [(each, step) for step in entry.steps for each in step.expect if each.lacks is None]
    return bool(stated) and all(
        any(code == "vacuous-check" for code, _ in expect_problems(*pair)) for pair in stated
    )


def _no_golden(entry: Entry) -> Finding:
    message = f"{entry.path} has nothing to hold its result against"
    compared = [step.name for step in entry.steps if step.stdout != "ignore"]
    if not entry.steps:
        advice = "it has no step either: add a [[step]] to entry.toml or conform.toml"
    elif compared and not entry.refuses:
        advice = (
            f"write golden/{compared[-1]}.stdout, list the expected codes in refuses.txt, "
            "or record the output with `conform run --bless`"
        )
    elif entry.refuses:
        advice = "list the expected codes in refuses.txt, or record them with `conform run --bless`"
    else:
        advice = "add tests that assert something, a step with `expect`, or a refuses.txt"
    return Finding("no-golden", message, entry.path, help=advice)


def _overlay_faults(entry: Entry) -> Iterator[Finding]:
    readers = {
        v.name for v in entry.variants if v.outcome == "different" and not (v.like or v.oracle)
    }
    for name, goldens in entry.overlays.items():
        if name in readers or (name == "gap" and entry.gap):
            yield from golden_faults(goldens, entry.steps, entry.left_out)
            continue
        lack = "[gap]" if name == "gap" else f"`different` variant `{name}` with its own goldens"
        for golden in goldens.values():
            message = f"no step reads {golden.path}: there is no {lack}{suggestion(name, readers)}"
            yield Finding("orphan-golden", message, golden.path)


def _refuses_faults(entry: Entry, refuses: Refuses) -> Iterator[Finding]:
    pattern, problems = entry.refusal.pattern, []
    if pattern is None:
        problems.append("needs a [refusal] with a `pattern`, in conform.toml or a group.toml")
    elif any(
        (code.path and "path" not in pattern.groupindex)
        or (code.line is not None and "line" not in pattern.groupindex)
        for code in refuses.codes
    ):
        problems.append("pins a place, but the [refusal] pattern has no `path` and `line` groups")
    if refuses.step in entry.left_out:
        problems.append(f"is for step `{refuses.step}`, which `when` leaves out")
    elif entry.steps[-1].ready:
        problems.append(f"is for step `{refuses.step}`, which runs in the background")
    if 0 in refuses.exit and 0 not in entry.refusal.exit:
        problems.append(f"is for step `{refuses.step}`, whose `exit` 0 is no refusal status")
    for problem in problems:
        yield Finding("bad-entry", f"{refuses.path} {problem}", refuses.path)


def _gap_faults(gap: Gap, path: str) -> Iterator[Finding]:
    if is_placeholder(gap.reference):
        yield Finding("bad-entry", f"{path}: [gap] needs a real `reference`", path)
    for code in gap.findings:
        if code not in OBSERVED:
            message = f"[gap] lists `{code}`, which no run can give{suggestion(code, OBSERVED)}"
            yield Finding("bad-entry", f"{path}: {message}", path)
