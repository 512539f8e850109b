"""Where a suite keeps what the subject was seen to print, write and return."""

import posixpath
import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from conform.common.environment import expand
from conform.common.text import decode
from conform.judge import json_values
from conform.judge.compare import agree
from conform.model.schema.steps import Mode
from conform.scaffold.adopt.companions import kind_of
from conform.scaffold.adopt.mends import templated
from conform.scaffold.adopt.sections import literal
from conform.scaffold.adopt.survey import Survey
from conform.scaffold.adopt.watch.shapes import Shaper
from conform.system.paths import normpath, relpath

Outputs = Mapping[str, bytes]
"""One output of one step, for each case that has that step."""
_MODES: tuple[Mode, ...] = ("exact", "spaces", "json")
_SAMPLE = 200


class Holder(NamedTuple):
    """The file that holds an output, for the cases that have one."""

    template: str
    mode: Mode
    cases: frozenset[str]
    """Those whose file agrees."""
    inexact: frozenset[str] = frozenset()
    """Those of them that need `mode` for it."""
    alike: frozenset[str] = frozenset()
    """Those whose file agrees if all spaces are left out."""
    differing: frozenset[str] = frozenset()
    """Those that have such a file, with another text."""


class AnswerFiles:
    def __init__(
        self, survey: Survey, shaper: Shaper, cases: Sequence[str], rewritten: set[str]
    ) -> None:
        """A file that the runner has `rewritten` holds an output, and no answer."""
        self._survey, self._shaper, self._cases = survey, shaper, set(cases)
        stems = {posixpath.basename(case).partition(".")[0] for case in cases}
        self._files = {
            path
            for path in survey.known_files - rewritten - self._cases
            if path.startswith(f"{survey.top}/")
            or posixpath.basename(path).partition(".")[0] in stems
        }
        self._by_gist: dict[bytes, list[str]] = {}
        for path in sorted(self._files):
            self._by_gist.setdefault(gist(survey.bytes_at(path)), []).append(path)
        self._stems = Counter(shaper.placeholders(case)["stem"] for case in cases)
        self._cases_in = Counter(map(shaper.folder_of, cases))

    def path(self, case: str, template: str) -> str:
        return normpath(
            f"{self._shaper.folder_of(case)}/{expand(template, self._shaper.placeholders(case))}"
        )

    def templates(self, case: str, output: bytes) -> Iterator[str]:
        """Those that lead from a case to a file with about this output."""
        folder, values = self._shaper.folder_of(case), self._shaper.placeholders(case)
        for path in self._by_gist.get(gist(output), ()):
            is_own_folder = posixpath.dirname(path) == folder and self._cases_in[folder] == 1
            # A name that many cases share, such as `input`, ties no file to one of them.
            is_named = values["stem"] in path and (
                self._stems[values["stem"]] == 1 or posixpath.basename(folder) in path.split("/")
            )
            if is_named or is_own_folder:
                inner = relpath(path, folder)
                template = templated(inner, values)
                if template != inner:
                    yield template
                if is_own_folder:
                    yield inner

    def holder(self, outputs: Outputs, unwanted: Sequence[str] = ()) -> Holder | None:
        """The template that fits most. An empty file says nothing, since any silence fits it."""
        telling = [(case, output) for case, output in outputs.items() if output.strip()]
        step = len(telling) // _SAMPLE + 1
        found = Counter(t for case, output in telling[::step] for t in self.templates(case, output))
        named = self._survey.wanted.golden
        ranked = sorted(
            found, key=lambda t: (t != named, -found[t], not kind_of(t), "{" not in t, len(t))
        )
        for template in (template for template in ranked if template not in unwanted):
            paths = {case: self.path(case, template) for case in outputs}
            texts = {
                c: self._survey.bytes_at(path) for c, path in paths.items() if path in self._files
            }
            # The runner passed, so a file that it compares cannot often differ but in its spaces.
            holder = _agreeing(template, texts, outputs)
            if template == named or len(holder.alike) * 2 > len(texts):
                return holder
        return None

    def in_the_cases(self, outputs: Outputs) -> Holder:
        """For cases that are themselves the expected output."""
        texts = {case: self._survey.bytes_at(case) for case in outputs}
        return _agreeing("{file}", texts, outputs)._replace(cases=frozenset(outputs))


def _agreeing(template: str, texts: Outputs, outputs: Outputs) -> Holder:
    """By the strictest of the comparisons under which most agree."""
    agreeing = {m: {c for c in texts if agree(texts[c], outputs[c], m, 0)} for m in _MODES}
    mode = max(_MODES, key=lambda mode: len(agreeing[mode]))
    cases = frozenset(agreeing[mode])
    alike = cases.union(case for case in texts if gist(texts[case]) == gist(outputs[case]))
    return Holder(template, mode, cases, cases - agreeing["exact"], alike, frozenset(texts) - cases)


def gist(data: bytes) -> bytes:
    """It is the same for two texts that any of the modes takes for equal."""
    if data.lstrip()[:1] in (b"{", b"["):
        with suppress(ValueError):
            return _canonical(json_values.parse(data)).encode(errors="replace")
    return b"".join(data.split())


def _canonical(value: object) -> str:
    if isinstance(value, dict):
        return repr(sorted((key, _canonical(inner)) for key, inner in value.items()))
    if isinstance(value, list):
        return repr(list(map(_canonical, value)))
    return repr(value) if isinstance(value, str | bool | None) else "number"


def header_before(survey: Survey, outputs: Outputs) -> str | None:
    """The line below which most cases hold this output themselves."""
    telling = {case: decode(data).strip("\n") for case, data in outputs.items() if data.strip()}
    headers = Counter[str]()
    for case, output in telling.items():
        before, found, _ = (survey.text_at(case) + "\n").rpartition(f"\n{output}\n")
        if found and before.strip():
            headers[before.rstrip().rpartition("\n")[2]] += 1
    for header, times in headers.most_common(1):
        if times * 2 > len(telling) and re.search(r"[^\w\s]", header):
            return header
    return None


def directive_for(
    survey: Survey, lines: Mapping[str, Sequence[str]], clean: Callable[[str], str] = str.rstrip
) -> str | None:
    """The pattern of a comment by which all the cases state these lines, and no others."""
    telling = [(case, own[0]) for case, own in lines.items() if own and own[0].strip()]
    starts = Counter[str]()
    for case, first in telling[:20]:
        for line in map(str.rstrip, survey.text_at(case).split("\n")):
            if line.endswith(first) and (head := line.removesuffix(first)).strip():
                marks = re.finditer(r"(?<!\S)[^\w\s]|^\w+[:=]", head)
                starts.update(head[mark.start() :].rstrip() for mark in marks)
    for start, _ in starts.most_common(5):
        pattern = rf"{literal(start)} ?(?P<text>.*)"
        agreeing = sum(
            list(map(clean, re.findall(pattern, survey.text_at(case)))) == list(map(clean, own))
            for case, own in lines.items()
        )
        if len(start) > 1 and agreeing == len(lines):
            return pattern
    return None
