"""One annotation, as it was read from a source file."""

from collections.abc import Mapping, Sequence

from conform.common.globs import fits_file
from conform.model.diagnostics import Expected
from conform.model.entry import Entry
from conform.model.schema.cases import AnnotationRule, Kind
from conform.model.step import Step, last_subject_step

Span = tuple[int, int]
PROVENANCE = ("guards", "feature", "method", "class")


class Annotation(Expected, frozen=True, kw_only=True):
    """A diagnostic's `line` is the one that it is about, or None where a variant has moved it."""

    kind: Kind
    rule: AnnotationRule
    file: str
    """The path in the package of the file that it is written in."""
    at: int
    """The line that it is written on."""
    spans: Mapping[str, Span]
    """The columns of each of its groups, and under "" of the whole."""
    text: str = ""
    configs: tuple[str, ...] = ()
    """Those that it holds in. Empty for all."""
    listed: int | None = None
    """Its index among the codes of one comment, if that lists several."""

    @property
    def key(self) -> tuple[str, int, int, int | None]:
        """What tells it from every other annotation of its entry."""
        return self.file, self.at, self.spans[""][0], self.listed

    @property
    def is_about_diagnostics(self) -> bool:
        return self.kind in ("diagnostic", "clean")

    def holds_in(self, config: str | None) -> bool:
        return not self.configs or config in self.configs


def rules_for(entry: Entry, name: str) -> list[AnnotationRule]:
    """The rules that read a file of the package."""
    case = entry.case
    inner = name.removeprefix(f"{case.folder}/") if case else name

    def reads(rule: AnnotationRule) -> bool:
        if rule.paths:
            return any(fits_file(inner, glob) for glob in rule.paths)
        return not case or name in case.own_files

    return list(filter(reads, entry.rules))


def step_for(rule: AnnotationRule, kind: Kind, steps: Sequence[Step]) -> str | None:
    """The name of the step that such an annotation is about, if that step runs."""
    named = next((step for step in steps if step.name == rule.step), None)
    # The built-in syntax may name a step that runs the product, which prints no diagnostics.
    is_product = rule.comment and not (named and named.takes_args)
    if steps and (rule.step is None or (is_product and kind in ("diagnostic", "clean"))):
        return last_subject_step(steps).name
    return named.name if named else None


def without(line: str, start: int, end: int) -> str:
    """A line less one annotation. The words on its two sides stay apart."""
    before, after = line[:start], line[end:]
    if not after.strip():
        return before.rstrip() + after
    return (
        before + after.lstrip()
        if before[-1:].isspace() or not before
        else f"{before} {after.lstrip()}"
    )
