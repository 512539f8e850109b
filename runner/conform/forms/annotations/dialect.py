"""Annotations as a dialect."""

from collections.abc import Iterable, Iterator, Sequence
from typing import ClassVar, Self

from msgspec.structs import replace

from conform.common.lines import Lines
from conform.forms.annotations import applying
from conform.forms.annotations.annotation import PROVENANCE, Annotation, rules_for, without
from conform.forms.annotations.built_in import marker
from conform.forms.annotations.judging import WrongDiagnostics, has_place, judge_diagnostics
from conform.forms.annotations.reading import read_annotations
from conform.model.checks import (
    Alarm,
    Answers,
    Declined,
    Dialect,
    Differences,
    Moves,
    Recording,
    Rewrite,
    Statement,
    StepRun,
)
from conform.model.entry import Entry
from conform.model.findings import Fault, Finding
from conform.model.goldens import golden_name_of
from conform.model.mismatches import Mismatch, OutputDiffers, SourceDiffers


class Silence(SourceDiffers, frozen=True):
    """A step prints nothing, in an entry that has no other answer than to say so."""

    step: str


class Annotations(Dialect, frozen=True):
    noun: ClassVar[str] = "annotation"
    label: ClassVar[str] = "codes"

    written: tuple[Annotation, ...]
    unreadable: tuple[Finding, ...]
    expected: applying.ByStep = {}
    """The diagnostics of each step that is held against annotations, in this configuration."""
    default_file: str | None = None
    """The file that a diagnostic with no path is in."""

    @classmethod
    def read(cls, entry: Entry) -> Self:
        written, unreadable = read_annotations(entry)
        return cls(tuple(written), tuple(unreadable))

    def apply(self, entry: Entry, config: str | None) -> Entry:
        if self.unreadable:
            raise Fault(*self.unreadable)
        default_file = self._file(entry)
        written = [
            replace(one, path=default_file) if one.line and not one.path else one
            for one in self.written
        ]
        grouped = applying.by_step(entry, written)
        for annotation in self.written:
            if annotation.kind == "args" and annotation.holds_in(config):
                entry = applying.with_args(entry, annotation)
        entry = applying.with_goldens_and_statuses(entry, grouped, config)
        may_annotate = self._may_annotate(entry)
        expected = applying.expected_diagnostics(entry, grouped, config, may_annotate=may_annotate)
        if any(step.must_run for step in entry.steps) and not self._always_refuses(entry):
            # The later steps then have runs of their own.
            entry = replace(entry, steps=tuple(replace(s, must_run=False) for s in entry.steps))
        for step in entry.steps:
            if step.name in expected:
                has_own_status = step.must_run and step.own and all(step.own.exit or (0,))
                follows = step.status_from == "step" and not has_own_status
                entry = entry.with_step(
                    replace(step, states_diagnostics=True, status_follows=follows)
                )
        return entry.with_check(replace(self, expected=expected, default_file=default_file))

    def _always_refuses(self, entry: Entry) -> bool:
        """Whether each configuration must print a diagnostic that refuses."""
        errors = [
            annotation
            for annotation in self.written
            if annotation.kind == "diagnostic" and not annotation.optional
            if not annotation.level or entry.refusal.refuses(annotation.level)
        ]
        configs = entry.configs or [None]
        return all(any(error.holds_in(config) for error in errors) for config in configs)

    def _may_annotate(self, entry: Entry) -> bool:
        """A comment can hide the bug that an input guards, so none is added unasked."""
        return bool(self.written or (entry.case and not entry.case.has_golden_files))

    def _file(self, entry: Entry) -> str | None:
        if entry.case:
            return entry.case.path_of(entry.case.file)
        files = {annotation.file for annotation in self.written}
        files = files or {name for name in entry.package.files if rules_for(entry, name)}
        return files.pop() if len(files) == 1 else None

    def states_an_answer(self, entry: Entry) -> bool:
        return any(map(_is_an_answer, self.written)) or self._is_clean_unless_stated(entry)

    def _is_clean_unless_stated(self, entry: Entry) -> bool:
        return bool(self.expected and entry.case and entry.case.unstated == "clean")

    def advice(self, entry: Entry) -> str:
        if not self.expected:
            return ""
        return "annotate each diagnostic, say `clean`, or use `conform run --bless`"

    def judge(self, run: StepRun) -> Iterable[Mismatch]:
        if run.step.name not in self.expected or not run.step.states_diagnostics:
            return ()
        return judge_diagnostics(run, self.expected[run.step.name], self.default_file)

    def spells_out(self, run: StepRun, alarm: Alarm) -> bool:
        messages = (annotation.message for annotation in self.expected.get(run.step.name, ()))
        return bool(alarm.words) and any(
            alarm.words in text and text in alarm.line for text in messages
        )

    def follow(self, entry: Entry, moves: Moves) -> Entry:
        def followed(annotation: Annotation) -> Annotation:
            if not (annotation.line and annotation.path in entry.package.files):
                return annotation
            return annotation.moved_to(moves(annotation.path or "", annotation.line))

        expected = {step: list(map(followed, own)) for step, own in self.expected.items()}
        return entry.with_check(replace(self, expected=expected))

    def statements(self) -> Iterator[Statement]:
        holding = (one for own in self.expected.values() for one in own)
        required = {one.key for one in holding if not (one.optional or one.tag)}
        for one in self.written:
            if one.kind in PROVENANCE:
                yield Statement(one.file, one.at, f"{one.kind}: {one.text.strip()}", "provenance")
                continue
            said = (one.kind, one.text, one.wording, one.optional, one.one_of, one.some_of)
            text = repr((*said, one.configs, one.column, one.is_placeless))
            if one.kind in ("args", "exit"):
                setting = repr((one.kind, one.text.strip(), one.configs))
                yield Statement(one.file, one.at, setting, "setting")
            else:
                stream = "" if one.is_about_diagnostics else one.kind
                code = one.code if one.key in required else ""
                yield Statement(one.file, one.at, text, stream=stream, code=code)

    def input_in(self, entry: Entry, name: str) -> list[str] | None:
        if not rules_for(entry, name):
            return None
        lines = Lines(entry.package.read(name).read()).texts
        own = [annotation for annotation in self.written if annotation.file == name]
        for annotation in (one for one in reversed(own) if not one.listed):
            (start, end), line = annotation.spans[""], lines[annotation.at - 1]
            lines[annotation.at - 1] = without(line, start, end)
        return [line.rstrip() for line in lines if line.strip()]

    def answer_start(self, entry: Entry, name: str, line: str) -> int | None:
        patterns = [rule.pattern or marker(rule.comment or "") for rule in rules_for(entry, name)]
        matches = filter(None, (pattern.search(line) for pattern in patterns))
        return min((match.start() for match in matches), default=None)

    def propose(
        self, run: StepRun, mismatches: Sequence[Mismatch], recording: Recording
    ) -> Answers:
        for wrong in _wrong_diagnostics(mismatches):
            if wrong.unmet_tags or not all(has_place(run.entry, one) for one in wrong.extra):
                raise Declined("only a diagnostic with a line of its own can be annotated")
            if wrong.swapped and not wrong.to_move:
                raise Declined("annotations cannot say that a later line is reported first")
        for name in (wrong.name for wrong in mismatches if isinstance(wrong, OutputDiffers)):
            own = applying.by_step(run.entry, self.written).get(name.step, ())
            if any(one.kind == name.target.kind and run.entry.config in one.configs for one in own):
                raise Declined(f"its {name.target.kind} is annotated for this configuration")
        return {}

    def can_hold(self, entry: Entry, golden: str) -> bool:
        name = golden_name_of(golden)
        if not (name.file() == golden and name.target.is_stream and self._may_annotate(entry)):
            return False
        return any(rule.comment or rule.means == name.target.kind for rule in entry.rules)

    def states_after(self, entry: Entry, differences: Sequence[SourceDiffers]) -> bool:
        wrongs = _wrong_diagnostics(differences)
        gone = {annotation.key for wrong in wrongs for annotation in wrong.missing}
        kept = [annotation for annotation in self.written if annotation.key not in gone]
        if self._is_clean_unless_stated(entry):
            return True
        return any(wrong.extra for wrong in wrongs) or any(map(_is_an_answer, kept))

    def silence(self, entry: Entry, *, has_room: bool) -> SourceDiffers | None:
        if not self.expected or (has_room and not self.written):
            return None
        return Silence(next(iter(self.expected)))

    def rewrite(self, entry: Entry, asked: Differences, goldens: Answers) -> dict[str, Rewrite]:
        from conform.forms.annotations.rewriting import Rewriter

        rewriter = Rewriter(entry, self.written)
        rewriter.mend({config: _wrong_diagnostics(own) for config, own in asked.items()})
        silent = [one.step for own in asked.values() for one in own if isinstance(one, Silence)]
        for step in sorted(set(silent)):
            rewriter.say_clean(step)
        for file, blob in goldens.items():
            rewriter.restate(file, blob.data if blob else b"")
        return rewriter.rewrites()


def _is_an_answer(annotation: Annotation) -> bool:
    return annotation.is_about_diagnostics and not annotation.optional


def _wrong_diagnostics(mismatches: Iterable[Mismatch]) -> list[WrongDiagnostics]:
    return [mismatch for mismatch in mismatches if isinstance(mismatch, WrongDiagnostics)]
