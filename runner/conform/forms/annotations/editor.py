"""Editing the annotations in a source file, and leaving every other byte as it is.

Only the part that no longer fits changes, and never `args`, `exit` or a tag. A comment can hide the
bug that an input guards, so one is added only to an entry that has annotations, or to a case whose
suite has no golden files.

For a line in a string, a here-document or a continued line, it goes on a line of its own. A suite's
own syntax needs `{up}` or `{line}` in its `write` for that, or bless declines. It knows the
languages that Pygments knows, and else the usual quotes.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple, cast

from conform.common.changes import changes
from conform.common.environment import expand
from conform.common.lines import Lines, joined
from conform.common.text import clip, some
from conform.forms.annotations import built_in
from conform.forms.annotations.annotation import Annotation, rules_for, step_for
from conform.forms.annotations.layout import Layout, NewDiagnostic
from conform.forms.annotations.syntax import indent_of
from conform.model.checks import Declined
from conform.model.diagnostics import Diagnostic
from conform.model.entry import Entry
from conform.model.goldens import GoldenName
from conform.model.schema.cases import AnnotationRule, Kind


class Addition(NamedTuple):
    printed: Diagnostic
    status: int | None
    """That of the step, by which a rule that implies one is chosen."""
    step: str
    configs: tuple[str, ...] = ()

    def message(self, rule: AnnotationRule) -> str:
        """A comment is one line, and a backslash at its end could make it swallow the next."""
        message = self.printed.message.partition("\n")[0].rstrip("\\ ")
        if rule.match == "pattern":
            return re.sub(r"[][\\.^$*+?{}|()]", r"\\\g<0>", message)
        return message

    def suits(self, rule: AnnotationRule) -> bool:
        return not rule.exit or self.status in rule.exit


class SourceEditor:
    """One file. Its methods raise Declined for what its syntax cannot say."""

    def __init__(self, entry: Entry, name: str, annotations: Sequence[Annotation]) -> None:
        self._entry, self._rules = entry, rules_for(entry, name)
        self._annotations = annotations
        self._layout = Layout(name, entry.package.read(name).read(), annotations)

    def remove(self, annotation: Annotation) -> None:
        if annotation.listed is not None:
            raise Declined(f"`{annotation.code}` is one of a list of codes; remove it by hand")
        self._layout.remove(annotation)

    def reword(self, annotation: Annotation, new: Addition) -> bool:
        """Make an annotation fit, by changing only its parts that do not. False if it cannot."""
        printed, parts = new.printed, {}
        if annotation.level.lower() not in ("", printed.level.lower()):
            parts["level"] = printed.level.upper() if annotation.level.isupper() else printed.level
        if annotation.code.lower() not in ("", printed.code.lower()):
            parts["code"] = printed.code
        if not annotation.has_message(printed.message):
            parts["message"] = new.message(annotation.rule)
        if annotation.column not in (None, printed.column):
            parts["column"] = "" if printed.column is None else str(printed.column)
        has_room = all(parts.values()) and parts.keys() <= annotation.spans.keys()
        if not (has_room and new.suits(annotation.rule)) or annotation.listed is not None:
            return False
        for group, text in parts.items():
            self._layout.splice(annotation, group, text)
        return True

    def add(self, new: Addition) -> None:
        printed = new.printed
        for rule in self._writers("diagnostic", new.step):
            has_level = (rule.level or printed.level).lower() == printed.level.lower()
            can_limit = rule.comment or not new.configs or "{config}" in (rule.write or "")
            if has_level and can_limit and new.suits(rule):
                self._layout.add(NewDiagnostic(printed.line or 1, _spelt(rule, new), rule.comment))
                return
        where = f" in {some(new.configs)} alone" if new.configs else ""
        raise Declined(f"no [[annotation]] has a `write` for `{clip(printed.wording, 80)}`{where}")

    def _writers(self, kind: Kind, step: str) -> Iterator[AnnotationRule]:
        for rule in self._rules:
            can_write = rule.comment or (rule.means == kind and rule.write)
            if can_write and step_for(rule, kind, self._entry.steps) == step:
                yield rule

    def say_clean(self, step: str) -> None:
        rule = next(self._writers("clean", step), None)
        if rule is None:
            raise Declined("it has no diagnostic left, and no [[annotation]] can say `clean`")
        text = built_in.spelt(rule.comment, "clean") if rule.comment else rule.write or ""
        self._layout.add_after(len(self._layout.lines), text)

    def restate(self, name: GoldenName, old: Sequence[Annotation], data: bytes) -> None:
        """Make a stream's annotations say these lines."""
        new = Lines(data).texts
        if joined(new) != data:
            kind = name.target.kind
            raise Declined(f"annotations cannot hold {kind}: it has a CR, or no final newline")
        for change in changes(joined(annotation.text for annotation in old), data):
            start = change.line - 1
            end = start + len(change.removed)
            texts = iter(Lines(b"".join(change.added)).texts)
            for annotation in old[start:end]:
                if (text := next(texts, None)) is None:
                    self.remove(annotation)
                else:
                    self._layout.splice(annotation, "text", text)
            if end:
                beside, after = old[end - 1], old[end - 1].at
            elif old:
                beside, after = old[0], old[0].at - 1
            else:
                beside, after = None, len(self._layout.lines)
            for text in texts:
                self._layout.add_after(after, self._stream_line(name, beside, text))

    def _stream_line(self, name: GoldenName, beside: Annotation | None, text: str) -> str:
        kind = cast(Kind, name.target.kind)
        line = self._layout.lines[beside.at - 1] if beside else ""
        rule = next(self._writers(kind, name.step), None)
        if rule and rule.comment:
            spelt = built_in.spelt(rule.comment, f"{kind}: {text}" if text else f"{kind}:")
        elif rule:
            spelt = expand(rule.write or "", {"text": text})
        elif beside:
            (start, end), (text_start, text_end) = beside.spans[""], beside.spans["text"]
            spelt = line[start:text_start] + text + line[text_end:end]
        else:
            raise Declined(f"no [[annotation]] has a `write` for {kind}")
        return indent_of(line) + spelt

    def edited(self) -> bytes:
        return self._layout.edited(self._sample())

    def _sample(self) -> str:
        for rule in self._rules:
            if rule.comment:
                return built_in.spelt(rule.comment, "error")
            if rule.write:
                return re.sub(r"\{\w+\}", "a", rule.write)
        if not self._annotations:
            return ""
        first = self._annotations[0]
        return self._layout.lines[first.at - 1][slice(*first.spans[""])].strip()


def _spelt(rule: AnnotationRule, new: Addition) -> str:
    """`{up}` and `{line}` stay, to be filled in when its place is known."""
    level, code, configs = new.printed.level, new.printed.code, ",".join(new.configs)
    if rule.comment:
        wording = Diagnostic(code, level=level, message=new.message(rule)).wording
        return built_in.spelt(rule.comment, wording, configs)
    values = {"level": level, "code": code, "message": new.message(rule), "config": configs}
    if new.printed.column is not None:
        values["column"] = str(new.printed.column)
    return expand(rule.write or "", values)
