"""The step that would repeat one start, with the case's name taken out of it."""

import os
import posixpath
import re
from collections.abc import Collection, Sequence
from glob import escape

from conform.common.files import is_inside
from conform.common.text import decode
from conform.model.schema.cases import FROM
from conform.model.start import Start
from conform.scaffold.adopt.draft import SUBJECT, Table
from conform.scaffold.adopt.mends import templated
from conform.scaffold.adopt.survey import Survey, from_source
from conform.scaffold.adopt.watch.placing import Placed, Placer
from conform.scaffold.adopt.watch.running import Watched
from conform.scaffold.adopt.watch.variables import added_variables
from conform.system.paths import relpath

_RANDOM = re.compile(r"^tmp\.?\w{6,10}(?=\.|$)")
"""mktemp and its like give such a name, which would differ each time that `adopt` is run."""
_OPTION = re.compile(r"--?[\w-]+=|-[A-Za-z](?=[\w./])")
_MOST_TEXT = 1 << 16
"""A larger input that the runner made is not written into the group."""


class Shaper:
    """Makes the steps of cases, in one layout of the scratch copy."""

    def __init__(
        self, survey: Survey, watched: Watched, top: str, cwd: str | None, ending: str
    ) -> None:
        """`top` is `from`. Steps start in `cwd` or else in the case's folder."""
        self._survey, self._watched, self._placer = survey, watched, Placer(survey, watched)
        self._top, self._cwd, self._ending = top, cwd, ending
        self.further: dict[str, None] = {}
        """The globs of `with` that the steps so far need."""
        self.withheld: set[str] = set()
        """The variables that may hold a secret, and so are not written."""

    def placeholders(self, case: str) -> dict[str, str]:
        file = posixpath.basename(case)
        stem = file.removesuffix(self._ending) if self._ending else posixpath.splitext(file)[0]
        return {"file": file, "stem": stem}

    def folder_of(self, case: str) -> str:
        return case if os.path.isdir(case) else posixpath.dirname(case)

    def local_name(self, placed: Placed, path: str) -> str:
        """A file that the subject writes goes beside its case."""
        start, (case, way, spelling) = placed
        if self._placer.real(start, path) == case or (way, spelling) == ("argument", path):
            return "{file}"
        leaf = _RANDOM.sub("out", posixpath.basename(path.rstrip("/")))
        name = templated(leaf, self.placeholders(case))
        is_taken = f"{self.folder_of(case)}/{posixpath.basename(path)}" in self._survey.known_files
        if self._cwd and not name.startswith(("{file}", "{stem}")):
            # There only a placeholder leads to the case's folder.
            return "{stem}-" + re.sub(r"\{\w+\}", "", name)
        return (
            f"{name}.new"
            if is_taken and self._placer.real(start, path) not in self._survey.known_files
            else name
        )

    def steps(self, case: str, starts: Sequence[Placed]) -> list[Table]:
        products: dict[str, str] = {}
        steps = []
        for number, placed in enumerate(starts, 1):
            steps.append(
                {"name": f"run{number}" if number > 1 else "run"} | self._step(placed, products)
            )
            for path in placed.start.written:
                products[self._placer.real(placed.start, path)] = self.local_name(placed, path)
        return steps

    def _step(self, placed: Placed, products: dict[str, str]) -> Table:
        start, case = placed.start, placed.mention.case
        files: dict[str, str] = {}
        words = []
        for before, word in zip(["", *start.arguments], start.arguments, strict=False):
            words.append(self._word(word, placed, products, files, is_value=before.startswith("-")))
        step: Table = {"args": words}
        if any(re.search(r"\{(?:source|root|work)\}", word) for word in words):
            # Only `run` has these filled in.
            names = self._survey.project.config.subjects[start.label].names if start.label else ()
            step = {"run": [names[0] if names else SUBJECT, *words]}
        elif start.label:
            step["subject"] = start.label
        if placed.mention.way == "stdin":
            step["stdin"] = "{file}"
        elif start.stdin:
            step |= self._stdin(case, start.stdin)
        env, withheld = added_variables(start, self._watched)
        self.withheld |= withheld
        if env:
            step["env"] = {name: self._value(text, placed) for name, text in sorted(env.items())}
        if files:
            step["files"] = files
        if start.is_merged:
            step["stderr"] = "stdout"
        return step

    def _value(self, text: str, placed: Placed) -> str:
        case, path = placed.mention.case, self._placer.real(placed.start, text)
        if path == case:
            return "{file}"
        if "/" in text and not os.path.isabs(text) and self._survey.files_below[path]:
            return from_source(self._survey.project, path)
        source = self._watched.copy + self._survey.source[len(self._watched.top) :]
        return text.replace(source, "{source}").replace(self._survey.source, "{source}")

    def _stdin(self, case: str, data: bytes) -> Table:
        files = self._survey.files_in[self.folder_of(case)]
        stem = self.placeholders(case)["stem"]
        # A file with the case's name comes first, since another may hold the same text by chance.
        for path in sorted(files, key=lambda path: not posixpath.basename(path).startswith(stem)):
            if path != case and self._survey.bytes_at(path) == data:
                return {"stdin": self._copied(case, path)}
        return {"input": decode(data)} if _is_small_text(data) else {}

    def _word(
        self,
        word: str,
        placed: Placed,
        products: dict[str, str],
        files: dict[str, str],
        *,
        is_value: bool,
    ) -> str:
        start, (case, way, spelling) = placed
        if way == "argument" and _spells(word, spelling):
            is_dotted = self._cwd is not None and spelling.startswith("./")
            return word.replace(spelling, "./{file}" if is_dotted else "{file}")
        option = _OPTION.match(word)
        head = option[0] if option else ""
        text = word.removeprefix(head)
        path = self._placer.real(start, text)
        if not text or text.startswith("-"):
            return word
        if path == case:
            return head + ("{file}" if self._cwd or way != "folder" else ".")
        if path in products:
            return head + products[path]
        if text in start.written:
            return head + self.local_name(placed, text)
        if text in start.read and self._is_made(path) and _is_small_text(start.read[text]):
            name = _unused(self.local_name(placed, text), files)
            files[name] = decode(start.read[text])
            return head + name
        is_path = text in start.read or "/" in text or is_value or bool(head)
        return head + self._path(text, path, placed) if is_path else word

    def _is_made(self, path: str) -> bool:
        """Whether the runner made this file for a start, so that the checkout lacks it."""
        is_new = path in self._watched.rewritten or not is_inside(path, self._watched.top)
        return is_new and not os.path.exists(path)

    def _path(self, text: str, path: str, placed: Placed) -> str:
        """What stands for a word that may name a file or a folder which is not the case."""
        survey, case = self._survey, placed.mention.case
        is_written_to = any(is_inside(other, path) for other in self._watched.rewritten)
        if survey.files_below[path] and not is_written_to:
            if is_inside(path, self._top) and (self._cwd or is_inside(path, survey.top)):
                return self._copied(case, path)
            return from_source(survey.project, path)
        if text in placed.start.read and is_inside(path, self._watched.top):
            return from_source(survey.project, path)
        if is_written_to and path not in self._watched.rewritten:
            return "."
        if _is_temporary_folder(text):
            return "."
        is_ours = is_inside(path, self._watched.top) and ("/" in text or is_written_to)
        is_gone = os.path.isabs(text) and not os.path.lexists(path) and text.count("/") > 1
        if (is_ours and self._could_be_made(placed.start, text)) or is_gone:
            # It names an output that was not written, or a file that has been removed since.
            return self.local_name(placed, text)
        return text

    def _could_be_made(self, start: Start, text: str) -> bool:
        """A pattern such as s/a/b/ has slashes too, and no folder on its way exists."""
        first = (
            self._placer.real(start, text.partition("/")[0])
            if text[0] != "/"
            else self._watched.top
        )
        return os.path.isdir(first) or any(
            is_inside(path, first) for path in self._watched.rewritten
        )

    def _copied(self, case: str, path: str) -> str:
        """The spelling of a file or a folder that `with` must give the case."""
        folder, end = self.folder_of(case), "/**" if os.path.isdir(path) else ""
        inner = templated(relpath(path, folder), self.placeholders(case))
        is_own = inner.startswith(("{file}", "{stem}"))
        if is_inside(folder, path):
            # A folder above the case would be copied for each case, with every other case in it.
            return relpath(path, self._cwd) if self._cwd else f"{{work}}/{relpath(path, self._top)}"
        if is_own or (self._cwd is None and is_inside(path, folder)):
            if not os.path.isdir(case):
                self.further[(inner if is_own else escape(inner)) + end] = None
            return inner
        self.further[FROM + escape(relpath(path, self._top)) + end] = None
        return relpath(path, self._cwd) if self._cwd else f"{{work}}/{relpath(path, self._top)}"


def _is_temporary_folder(path: str) -> bool:
    return (
        os.path.isabs(path)
        and os.path.isdir(path)
        and bool(_RANDOM.match(posixpath.basename(path)))
    )


def _spells(word: str, case: str) -> bool:
    """A plain name may be a part of another word by chance, and a path may not."""
    return case == word or (case in word and ("." in case or "/" in case))


def _unused(name: str, taken: Collection[str]) -> str:
    return f"{len(taken) + 1}-{name}" if name in taken else name


def _is_small_text(data: bytes) -> bool:
    return (
        len(data) <= _MOST_TEXT
        and b"\0" not in data
        and decode(data).encode(errors="ignore") == data
    )
