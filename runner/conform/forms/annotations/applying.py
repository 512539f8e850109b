"""What an entry's annotations say of its steps and its goldens."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from conform.common.content import Content
from conform.common.environment import expand
from conform.common.lines import joined
from conform.common.text import suggestion
from conform.corpus.validation import has_own_check
from conform.forms.annotations.annotation import PROVENANCE, Annotation, step_for
from conform.model.entry import Entry
from conform.model.findings import Fault, Finding
from conform.model.goldens import EXIT, STREAMS, Golden, GoldenName
from conform.model.places import on_lines
from conform.model.schema.steps import ARGS
from conform.model.schema.values import Regex, Statuses, Words
from conform.model.step import Step

ByStep = dict[str, list[Annotation]]


def _fault(entry: Entry, annotation: Annotation, problem: str) -> Fault:
    place = entry.source_place(annotation.file)
    return Fault(Finding("bad-entry", f"the annotation {problem}", place, annotation.at))


def by_step(entry: Entry, annotations: Sequence[Annotation]) -> ByStep:
    """The annotations that state an answer, under the name of the step that gives it."""
    grouped = ByStep()
    for annotation in annotations:
        for name in annotation.configs:
            if name not in entry.configs:
                problem = f"names `{name}`, which is no configuration of this entry"
                raise _fault(entry, annotation, problem + suggestion(name, entry.configs))
        if annotation.kind in PROVENANCE:
            continue
        if any(step.script for step in entry.steps):
            raise _fault(entry, annotation, "has no place in a script, which holds its own answer")
        if annotation.kind == "args":
            continue
        if (step := step_for(annotation.rule, annotation.kind, entry.steps)) is None:
            problem = f"is for step `{annotation.rule.step}`, which does not run"
            raise _fault(entry, annotation, problem)
        grouped.setdefault(step, []).append(annotation)
    return grouped


def with_args(entry: Entry, annotation: Annotation) -> Entry:
    try:
        words: Sequence[str] = Words.parse(annotation.text)
    except ValueError as error:
        raise _fault(entry, annotation, f"cannot be split into arguments: {error}") from None
    if entry.case:
        words = [expand(word, entry.case.in_steps.placeholders) for word in words]
    named = None if annotation.rule.comment else annotation.rule.step
    takers = [step for step in entry.steps if step.takes_args and named in (None, step.name)]
    if not takers:
        problem = f"adds arguments, and no step takes them; place them with `{ARGS}`"
        raise _fault(entry, annotation, problem)
    for step in takers:
        count = step.args_from_source + len(words)
        entry = entry.with_step(replace(step.with_args(words), args_from_source=count))
    return entry


def with_goldens_and_statuses(entry: Entry, grouped: ByStep, config: str | None) -> Entry:
    for step in entry.steps:
        own = grouped.get(step.name, [])
        goldens = {**entry.goldens, **dict(_stream_goldens(entry, step.name, own, config))}
        entry = replace(entry, goldens=goldens)
        if statuses := _statuses(entry, [one for one in own if one.holds_in(config)]):
            exits = [annotation for annotation in own if annotation.kind == "exit"]
            if not _is_overlaid(entry, GoldenName(step.name, EXIT), exits, config):
                entry = entry.with_step(_with_status(entry, step, statuses, own[0]))
    return entry


def _with_status(entry: Entry, step: Step, statuses: Statuses, first: Annotation) -> Step:
    if step.status_from != "file":
        return step.with_stated_exit(statuses, "entry")
    file = GoldenName(step.name, EXIT).file()
    if step.statuses[0] not in statuses:
        raise _fault(entry, first, f"gives another status than {entry.place(file)}; keep one")
    return step


def _is_overlaid(
    entry: Entry, name: GoldenName, written: Sequence[Annotation], config: str | None
) -> bool:
    """A configuration's file takes the place of shared annotations, but not of its own."""
    if (stored := entry.places.overlaid.get(name.file())) is None:
        return False
    for annotation in written:
        if config in annotation.configs:
            problem = f"states {annotation.kind} for `{config}`, and so does {entry.place(stored)}"
            raise _fault(entry, annotation, f"{problem}; keep one")
    return True


def _stream_goldens(
    entry: Entry, step: str, own: Sequence[Annotation], config: str | None
) -> Iterator[tuple[GoldenName, Golden]]:
    for stream in STREAMS:
        name = GoldenName(step, stream)
        written = [annotation for annotation in own if annotation.kind == stream.kind]
        if not written or _is_overlaid(entry, name, written, config):
            continue
        if (other := entry.goldens.get(name)) and other.written_in == "file":
            problem = f"states {stream.kind}, and so does {other.path}; keep one"
            raise _fault(entry, written[0], problem)
        lines = [annotation for annotation in written if annotation.holds_in(config)]
        first = (lines or written)[0]
        numbers = [line.at for line in lines if line.file == first.file] or [first.at]
        place = on_lines(entry.source_place(first.file), numbers)
        content = Content(joined(line.text for line in lines))
        yield name, Golden(content, place, written_in="package")


def _statuses(entry: Entry, annotations: Sequence[Annotation]) -> Statuses | None:
    """An `exit` annotation wins over the status that a rule implies."""
    written = [annotation for annotation in annotations if annotation.kind == "exit"]
    implying = [one for one in annotations if one.rule.exit and not one.optional]
    found: Statuses | None = None
    for annotation in written or implying:
        try:
            statuses = _statuses_of(annotation)
        except ValueError as error:
            raise _fault(entry, annotation, f"has no status: {error}") from None
        if found not in (None, statuses):
            raise _fault(entry, annotation, "gives another exit status than an earlier one")
        found = statuses
    return found


def _statuses_of(annotation: Annotation) -> Statuses:
    text = annotation.text.strip() if annotation.kind == "exit" else ""
    if annotation.rule.exit and not text:
        return annotation.rule.exit
    is_number = text.isascii() and text.isdecimal() and len(text) < 4
    return Statuses.parse(int(text) if is_number else text)


def expected_diagnostics(
    entry: Entry, grouped: ByStep, config: str | None, *, may_annotate: bool
) -> ByStep:
    """For each step whose diagnostics are held against annotations, those that it must print."""
    expected = ByStep()
    if may_annotate and _awaits_diagnostics(entry, grouped):
        for rule in entry.rules:
            if rule.means == "diagnostic" and (name := step_for(rule, rule.means, entry.steps)):
                expected[name] = []
    for name, own in grouped.items():
        if about := [annotation for annotation in own if annotation.is_about_diagnostics]:
            expected[name] = _holding(entry, about, config)
            if _is_clean_throughout(entry, name, about, config):
                others = (str(step.name) for step in entry.steps if not step.always)
                expected = dict.fromkeys(others, expected[name]) | expected
    return dict(sorted(expected.items()))


def _is_clean_throughout(
    entry: Entry, name: str, about: Sequence[Annotation], config: str | None
) -> bool:
    """Where any step may be the one that starts the subject, `clean` is about them all."""
    holding = [annotation for annotation in about if annotation.holds_in(config)]
    if any(one.rule.step or (one.kind == "diagnostic" and not one.optional) for one in holding):
        return False
    is_known = any(step.takes_args for step in entry.steps if step.name == name)
    return not is_known and any(annotation.kind == "clean" for annotation in holding)


def _awaits_diagnostics(entry: Entry, grouped: ByStep) -> bool:
    """An entry whose answer is all in files stays as it is. One with none yet may get them."""
    pattern = entry.refusal.pattern
    if not pattern or "line" not in pattern.groupindex or any(s.script for s in entry.steps):
        return False
    if entry.refuses or any(golden.written_in != "package" for golden in entry.goldens.values()):
        return False
    kinds = {annotation.kind for own in grouped.values() for annotation in own}
    return bool(kinds & {"stdout", "stderr"}) or not has_own_check(entry)


def _holding(entry: Entry, about: Sequence[Annotation], config: str | None) -> list[Annotation]:
    for annotation in about:
        if problem := _why_unmet(annotation, entry.refusal.pattern):
            raise _fault(entry, annotation, problem)
    holding = [annotation for annotation in about if annotation.holds_in(config)]
    listed = [annotation for annotation in holding if annotation.kind == "diagnostic"]
    required = [annotation for annotation in listed if not annotation.optional]
    errors = [one for one in required if not one.level or entry.refusal.refuses(one.level)]
    for annotation in holding:
        # A suite's own mark, such as rustc's `check-pass`, may stand beside warnings.
        if annotation.kind == "clean" and (required if annotation.rule.comment else errors):
            problem = "says that there are no diagnostics, and others list some"
            raise _fault(entry, annotation, problem)
    return listed


def _why_unmet(annotation: Annotation, pattern: Regex | None) -> str:
    if pattern is None:
        return "needs a [refusal] with a `pattern`, to read what the subject prints"
    needs = {
        "line": annotation.kind == "diagnostic",
        "code": bool(annotation.code),
        "column": annotation.column is not None,
    }
    for group, is_needed in needs.items():
        if is_needed and group not in pattern.groupindex:
            return f"needs a group `{group}` in the [refusal] pattern"
    return ""
