"""The differences that a mismatch stands for. Every cause of a step's failure comes from here."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from msgspec.structs import replace

from conform.common.paths_in_text import with_aliases
from conform.common.text import clip, plain
from conform.common.words import around_changes
from conform.judge.causes.crashes import crash_difference
from conform.judge.causes.outputs import file_difference, output_differences, tree_differences
from conform.model import mismatches as m
from conform.model.causes import Cause, Difference, Hits
from conform.model.diagnostics import Diagnostic
from conform.model.entry import Entry
from conform.model.observation import Death, Observation
from conform.system.signals import signal_name

MOST_CAUSES = 500
"""Past so many in one output, the rest are one cause, whose key is all of theirs."""
_WIDTH, _MOST_SHOWN = 240, 1200


def differences_of(mismatch: m.Mismatch, entry: Entry, seen: Observation) -> Iterable[Difference]:
    """There are none if the message of its finding says all that there is to say."""
    match mismatch:
        case m.Signalled(number) | m.SubjectDied(Death(number)):
            return [_crash(signal_name(number), seen, entry)]
        case m.CrashPrinted(line):
            return [_crash(line, seen, entry)]
        case m.TimedOut():
            return [Difference(Cause.of("crash", "does not end in time"), code="timed-out")]
        case m.WrongExit(expected, actual):
            return [status_difference(expected, actual)]
        case m.OutputDiffers():
            return output_differences(mismatch, entry)
        case m.TreeDiffers():
            return tree_differences(mismatch, entry)
        case m.UnexpectedFiles(files):
            return (file_difference(f"leaves {file.event}", file.path) for file in files)
        case m.WrongCodes():
            return _code_differences(
                mismatch.missing, () if mismatch.extra_allowed else mismatch.extra
            )
    return mismatch.differences(entry, seen)


def _crash(headline: str, seen: Observation, entry: Entry) -> Difference:
    out, err = (
        plain(with_aliases(each.tail(1 << 20), seen.aliases)) for each in (seen.stdout, seen.stderr)
    )
    return crash_difference(headline, out, err, entry.package.files)


def status_difference(expected: Sequence[int], actual: int) -> Difference:
    wanted = " or ".join(map(str, expected)) if len(expected) < 6 else "a refusal's status"
    return Difference(Cause.of("status", f"exits with {actual}, not {wanted}"), code="wrong-exit")


def _code_differences(
    missing: Sequence[Diagnostic], extra: Sequence[Diagnostic]
) -> Iterator[Difference]:
    moved = {each.code for each in missing} & {each.code for each in extra}
    for each in missing:
        verb = "another place for" if each.code in moved else "drops"
        yield Difference(Cause.of("diagnostic", f"{verb} `{each.code}`"), old=str(each))
    for each in extra:
        if each.code not in moved:
            yield Difference(Cause.of("diagnostic", f"adds `{each.code}`"), new=str(each))


def counted(differences: Iterable[Difference]) -> tuple[Hits, ...]:
    """Each cause once, in a form that is small enough to keep for every failure of a run."""
    counts, first = Counter[str](), list[Hits]()
    for difference in differences:
        if (cause := difference.cause) is None:
            continue
        if cause.id not in counts and len(first) < MOST_CAUSES:
            first.append(Hits(cause, 0, *shortened(difference)))
        counts[cause.id] += 1
    hits = [replace(each, count=counts.pop(each.cause.id)) for each in first]
    if counts:
        text = f"{len(counts)} further causes in one output"
        hits.append(Hits(Cause.of("other", text, sorted(counts)), counts.total()))
    return tuple(hits)


def shortened(difference: Difference) -> tuple[str | None, str | None]:
    old, new = difference.old, difference.new
    if old and new and old != new:
        old, new = around_changes(old, new, _WIDTH)
    return old and clip(old, _MOST_SHOWN), new and clip(new, _MOST_SHOWN)
