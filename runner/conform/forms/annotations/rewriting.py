"""From the diagnostics that each configuration printed to new source files."""

from collections import Counter
from collections.abc import Mapping, Sequence

from conform.forms.annotations.annotation import Annotation, rules_for, step_for
from conform.forms.annotations.editor import Addition, SourceEditor
from conform.forms.annotations.judging import WrongDiagnostics
from conform.model.checks import Declined, Rewrite
from conform.model.diagnostics import Diagnostic
from conform.model.entry import Entry
from conform.model.goldens import golden_name_of

_ByConfig = Mapping[str | None, Sequence[WrongDiagnostics]]


class Rewriter:
    def __init__(self, entry: Entry, annotations: Sequence[Annotation]) -> None:
        self._entry, self._annotations = entry, annotations
        self._configs: Sequence[str | None] = entry.configs or [None]
        self._editors: dict[str, SourceEditor] = {}
        self._labels: dict[str, set[str]] = {}
        self._goldens: dict[str, list[str]] = {}
        self._has_added = False

    def _editor(self, name: str, *labels: str) -> SourceEditor:
        if name not in self._editors:
            own = [annotation for annotation in self._annotations if annotation.file == name]
            self._editors[name] = SourceEditor(self._entry, name, own)
        self._labels.setdefault(name, set()).update(labels)
        return self._editors[name]

    def mend(self, wrongs: _ByConfig) -> None:
        """What holds in only some configurations says so."""
        gone, narrowed = self._unmet(wrongs)
        additions: dict[object, list[Addition]] = {}
        for new in (*narrowed, *self._unannotated(wrongs)):
            additions.setdefault((new.printed.path, new.printed.line, new.configs), []).append(new)
        self._has_added = bool(additions)
        to_move = {one.key for own in wrongs.values() for w in own for one in w.to_move}
        for old in gone:
            alike = additions.get((old.path, old.line, old.configs), [])
            self._reword_or_remove(old, [] if old.key in to_move else alike)
        for alike in additions.values():
            for new in alike:
                self._editor(new.printed.path or "", "codes").add(new)
        for annotation in self._annotations:
            if annotation.kind == "clean" and self._has_added:
                self._editor(annotation.file, "codes").remove(annotation)

    def _reword_or_remove(self, old: Annotation, alike: list[Addition]) -> None:
        """The addition that takes its place leaves the list."""
        editor = self._editor(old.file, "codes")
        for new in sorted(alike, key=lambda new: new.printed.code.lower() != old.code.lower()):
            if editor.reword(old, new):
                alike.remove(new)
                return
        editor.remove(old)

    def _unmet(self, wrongs: _ByConfig) -> tuple[list[Annotation], list[Addition]]:
        """The annotations that fail somewhere, and each again for where it still holds."""
        lacking: dict[object, set[str | None]] = {}
        for config, own in wrongs.items():
            for annotation in (one for wrong in own for one in (*wrong.missing, *wrong.to_move)):
                lacking.setdefault(annotation.key, set()).add(config)
        gone, narrowed = [one for one in self._annotations if one.key in lacking], []
        for old in gone:
            if holding := [
                c for c in self._configs if old.holds_in(c) and c not in lacking[old.key]
            ]:
                printed = Diagnostic(
                    old.code, old.path, old.line, old.level, old.message, old.column
                )
                status = old.rule.exit[0] if old.rule.exit else None
                step = str(step_for(old.rule, old.kind, self._entry.steps))
                narrowed.append(Addition(printed, status, step, self._limited(holding)))
        return gone, narrowed

    def _unannotated(self, wrongs: _ByConfig) -> list[Addition]:
        counts = {config: Counter[Diagnostic]() for config in self._configs}
        sources: dict[Diagnostic, WrongDiagnostics] = {}
        for config, own in wrongs.items():
            for wrong in own:
                as_sets = self._entry.refusal.repeats == "ignore"
                new = (*wrong.extra, *wrong.in_order)
                counts[config].update(set(new) if as_sets else new)
                sources.update(dict.fromkeys(new, wrong))
        additions = []
        for printed, wrong in sources.items():
            for time in range(max(count[printed] for count in counts.values())):
                holding = [config for config in self._configs if counts[config][printed] > time]
                additions.append(
                    Addition(printed, wrong.status, wrong.step, self._limited(holding))
                )
        return additions

    def _limited(self, holding: Sequence[str | None]) -> tuple[str, ...]:
        return () if len(holding) == len(self._configs) else tuple(filter(None, holding))

    def say_clean(self, step: str) -> None:
        if not self._has_added:
            self._editor(self._main_file(), "codes", "empty").say_clean(step)

    def restate(self, golden: str, data: bytes) -> None:
        name, steps = golden_name_of(golden), self._entry.steps
        old = [one for one in self._annotations if one.kind == name.target.kind]
        old = [one for one in old if step_for(one.rule, one.kind, steps) == name.step]
        if len({one.file for one in old}) > 1 or any(one.configs for one in old):
            raise Declined(
                f"its {name.target.kind} is annotated in several files or configurations"
            )
        file = old[0].file if old else self._main_file()
        self._editor(file).restate(name, old, data)
        self._goldens.setdefault(file, []).append(golden)

    def _main_file(self) -> str:
        """The file that an annotation about the whole entry goes in."""
        if self._annotations:
            return self._annotations[0].file
        for name in self._entry.package.files:
            if rules_for(self._entry, name):
                return name
        raise Declined("no [[annotation]] reads a file of its package")

    def rewrites(self) -> dict[str, Rewrite]:
        return {
            name: Rewrite(editor.edited(), self._labels[name], self._goldens.get(name, ()))
            for name, editor in self._editors.items()
        }
