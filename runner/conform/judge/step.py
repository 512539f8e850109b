"""The verdict on one step."""

import re
import signal
from collections.abc import Iterator

from conform.common.text import clip, plain, quoted, some
from conform.findings import Finding
from conform.judge.compare import comparisons, mismatch
from conform.judge.output import find_all, line_of, searchable, with_aliases
from conform.judge.refusal import check_codes, refusal_at
from conform.model import Entry, Goldens, Observation, Refuses
from conform.schema.files import SubjectSpec
from conform.schema.steps import STREAMS, Step


def judge_step(entry: Entry, step: Step, seen: Observation, spec: SubjectSpec) -> list[Finding]:
    """A step that broke down has that one finding: its output is not worth comparing."""
    if broken := _breakdown(step, seen) or _bad_output(entry, step, seen, spec):
        return [broken]
    refuses = refusal_at(entry, step, seen)
    findings = list(_wrong_exit(step, refuses, seen))
    exit_is_right = not findings
    if refuses:
        findings += check_codes(refuses, entry.refusal, seen, "" if findings else printed(seen))
    goldens = goldens_for(entry, refuses)
    for each in comparisons(step, seen, goldens, only_goldens=refuses is not None):
        if finding := mismatch(each, entry, step, seen):
            findings.append(finding)
    if not (refuses and refuses.by_variant):
        findings += _assertions(entry, step, seen, exit_is_right)
    if seen.unexpected:
        findings.append(Finding("unexpected-file", some(seen.unexpected)))
    return findings


def goldens_for(entry: Entry, refuses: Refuses | None) -> Goldens:
    """What the entry prints when it is accepted says nothing of a variant's refusal."""
    if refuses and refuses.by_variant:
        return {name: golden for name, golden in entry.goldens.items() if golden.overlay}
    return entry.goldens


def printed(seen: Observation) -> str:
    parts = [(name, seen.stream(name)) for name in STREAMS if seen.stream(name).size]
    return "\n".join(
        f"@@ {name} @@\n" + quoted(with_aliases(content.tail(), seen), 15)
        for name, content in parts
    )


def _breakdown(step: Step, seen: Observation) -> Finding | None:
    if seen.ending == "not-started":
        return Finding("not-started", f"cannot start: {seen.problem}")
    if seen.ending == "flooded":
        code, message = "too-much-output", f"printed more than {step.max_output} bytes"
    elif seen.ending == "timed-out":
        doing = f"waiting for {seen.problem}" if seen.problem else "running"
        code, message = "timed-out", f"still {doing} after {step.timeout:g} s"
    elif seen.status is not None and seen.status < 0:
        names = {int(each): each.name for each in signal.Signals}
        code, message = "crashed", f"died on {names.get(-seen.status, f'signal {-seen.status}')}"
    else:
        return None
    return Finding(code, message, detail=printed(seen))


def _bad_output(entry: Entry, step: Step, seen: Observation, spec: SubjectSpec) -> Finding | None:
    misused = None
    for stream in STREAMS if spec.crash or spec.misuse else ():
        for text in searchable(seen.stream(stream), seen):
            for pattern in spec.crash:
                if crash := pattern.search(text):
                    return _printed("crashed", crash, seen)
            for match in filter(None, (pattern.search(text) for pattern in spec.misuse)):
                if not (misused or _is_pinned(entry, step, stream, match)):
                    misused = _printed("misused", match, seen)
    if misused:
        return misused
    if seen.ending == "unanswered":
        message = f"ended with status {seen.status} before it printed {seen.problem}"
        code = "not-started" if step.ready else "expect-failed"
        return Finding(code, message, detail=printed(seen))
    return None


def _printed(code: str, match: re.Match[str], seen: Observation) -> Finding:
    return Finding(code, f"printed `{clip(line_of(match))}`", detail=printed(seen))


def _is_pinned(entry: Entry, step: Step, stream: str, misuse: re.Match[str]) -> bool:
    """Whether the entry itself says that this usage message is the intended answer."""
    golden = entry.goldens.get(f"{step.name}.{stream}")
    if golden and misuse.re.search(plain(golden.content.read())):
        return True
    expects = [each for each in step.expect if each.target == stream]
    patterns = [each.matches for each in expects] + [turn.expect for turn in step.dialogue or ()]
    line = line_of(misuse)
    texts = [text for each in expects for text in (each.equals, each.contains)]
    texts += [each.pattern.removeprefix("^") for each in patterns if each and each.search(line)]
    # It must be spelt out: the program's own name, or `\w+`, is found in a usage line by chance.
    words = misuse[0].strip(" :\n").lower()
    for text in texts:
        if isinstance(text, str) and (misuse.re.search(text) or (words and words in text.lower())):
            return True
    diagnostic = entry.refusal.pattern and entry.refusal.pattern.search(line)
    code = diagnostic.groupdict().get("code") if diagnostic else None
    listed = entry.refuses.codes if entry.refuses else ()
    return bool(code) and any(each.code.lower() == str(code).lower() for each in listed)


def _wrong_exit(step: Step, refuses: Refuses | None, seen: Observation) -> Iterator[Finding]:
    statuses = refuses.exit if refuses else step.statuses
    if seen.status is not None and seen.status not in statuses:
        message = f"exited with {seen.status}, expected {' or '.join(map(str, statuses))}"
        advice = "fix the subject, which must refuse this package, or set `exit` in [refusal]"
        yield Finding(
            "wrong-exit",
            message,
            detail=printed(seen),
            help=advice if refuses else "",
            status=seen.status,
        )


def _assertions(
    entry: Entry, step: Step, seen: Observation, exit_is_right: bool
) -> Iterator[Finding]:
    if step.expect:
        from conform.judge.expect import check_expect

        checked = (check_expect(each, step, seen, entry.normalizers) for each in step.expect)
        yield from filter(None, checked)
    # Tests that ran and failed show in the exit status, whatever their summary line says.
    if step.ran and exit_is_right:
        counts = (
            match[1] or ""
            for stream in (seen.stdout, seen.stderr)
            for match in find_all(step.ran, stream, seen)
        )
        if not any(count.isdecimal() and count.strip("0") for count in counts):
            message = f"nothing matches `{step.ran.pattern}` with a count of at least one"
            yield Finding("nothing-ran", message, detail=printed(seen))
