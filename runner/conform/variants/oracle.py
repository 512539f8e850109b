"""Another subject's results as the goldens."""

from msgspec.structs import replace

from conform.attempt import attempt
from conform.common import wildcard
from conform.common.content import EMPTY, Content
from conform.execute.sandbox import Ground
from conform.findings import Fault, Finding, fault
from conform.judge.compare import updated
from conform.judge.output import normalized
from conform.judge.refusal import diagnostics, refusal_at
from conform.model import Diagnostic, Entry, Golden, Observation, Subject
from conform.schema.steps import STREAMS, Expect, Step


def with_oracle_goldens(entry: Entry, oracle: Subject, name: str, ground: Ground) -> Entry:
    entry = replace(entry, steps=tuple(map(_heeding_asserted_streams, entry.steps)))
    goldens: dict[str, Golden] = {}
    codes: list[Diagnostic] = []

    def take(step: Step, seen: Observation, findings: list[Finding]) -> list[Finding]:
        findings = [each for each in findings if not _is_about_the_answer(each, seen)]
        if findings:
            return findings
        refusing = refusal_at(entry, step, seen)
        if refusing:
            codes.extend(Diagnostic(each.code) for each in diagnostics(entry.refusal, seen))
        for target in _targets(entry, step, only_goldens=bool(refusing or step.ready)):
            key, path = f"{step.name}.{target}", target.removeprefix("files/")
            content = seen.stream(target) if target in STREAMS else seen.file(path)
            if content is None:
                return [Finding("golden-mismatch", f"did not write {path}")]
            old = entry.goldens[key].content if key in entry.goldens else EMPTY
            mode = step.mode(target) if target in STREAMS else "exact"
            answer = normalized(content, seen, entry.normalizers)
            try:
                if answer or key in entry.goldens or _asserts_on(step, target):
                    answer = updated(old.read(), answer, mode, step.tolerance)
                    goldens[key] = Golden(entry.path, Content(answer), overlay=True)
            except ValueError as error:
                return [Finding("golden-mismatch", f"printed no JSON on {target}: {error}")]
        return []

    steps = tuple(
        replace(step, expect=tuple(e for e in step.expect if not _gives_way(e, step)))
        for step in entry.steps
    )
    if failures := attempt(entry, oracle, replace(ground, keep=False), take).findings:
        message = f"the oracle `{name}` gave no answer: {failures[0].message}"
        raise Fault(replace(failures[0], code="oracle-failed", message=message, help=""))
    if entry.refuses and not codes:
        raise fault("oracle-failed", f"the oracle `{name}` refused with no diagnostic")
    wild = {
        f"{s.name}.{stream}" for s in steps for stream in STREAMS if s.mode(stream) == "wildcard"
    }
    if not codes and not any(
        golden.content.size and not (key in wild and wildcard.pins_nothing(golden.content.read()))
        for key, golden in goldens.items()
    ):
        raise fault("inert-variant", f"the oracle `{name}` gave nothing to compare")
    refuses = entry.refuses and replace(entry.refuses, codes=tuple(codes), path="")
    return replace(entry, steps=steps, goldens=goldens, refuses=refuses)


def _gives_way(expect: Expect, step: Step) -> bool:
    """To the oracle's answer. Relations between files still hold, as do a server's assertions."""
    return not (expect.same_as or expect.differs_from or step.ready)


def _replaced_streams(step: Step) -> set[str]:
    return {each.target for each in step.expect if _gives_way(each, step) and not each.file}


def _heeding_asserted_streams(step: Step) -> Step:
    """Or an assertion on an ignored stream would give way to no check at all."""
    ignored = (stream for stream in _replaced_streams(step) if step.mode(stream) == "ignore")
    return replace(step, **dict.fromkeys(ignored, "exact"))


def _is_about_the_answer(finding: Finding, seen: Observation) -> bool:
    about = ("golden-mismatch", "expect-failed", "missing-code", "extra-code")
    return finding.code in about and seen.ending != "unanswered"


def _asserts_on(step: Step, target: str) -> bool:
    return any(expect.target == target for expect in step.expect)


def _targets(entry: Entry, step: Step, *, only_goldens: bool) -> list[str]:
    """All that the entry looks at after a step."""
    prefix = f"{step.name}."
    owned = [name.removeprefix(prefix) for name in entry.goldens if name.startswith(prefix)]
    targets = {name for name in owned if name in STREAMS or name.startswith("files/")}
    targets |= {each.target for each in step.expect if each.file}
    for stream in () if only_goldens else STREAMS:
        only_saved = stream == "stdout" and step.save and stream not in _replaced_streams(step)
        if step.mode(stream) != "ignore" and not only_saved:
            targets.add(stream)
    return sorted(targets)
