"""Steps and variants as one case sees them: with its name filled in, and in its folder."""

import posixpath
from collections.abc import Iterable
from glob import escape
from typing import Any

from msgspec.structs import replace

from conform.common.environment import expand
from conform.model.entry import Case
from conform.model.schema.steps import Expect
from conform.model.schema.values import Files, InnerPath, InnerPaths, Words
from conform.model.schema.variants import Variant
from conform.model.step import Step


class Placer:
    """Commands and variables are filled in as a step starts, since a shell line needs quoting."""

    def __init__(self, case: Case) -> None:
        self._case, self._values = case.in_steps, case.in_steps.placeholders

    def _path(self, text: str | None) -> Any:
        return text and InnerPath(self._case.path_of(expand(text, self._values)))

    def globs(self, texts: Iterable[str] | None) -> Any:
        if not texts:
            return texts
        values, folder = {k: escape(v) for k, v in self._values.items()}, escape(self._case.folder)
        return InnerPaths(
            posixpath.normpath(posixpath.join(folder, expand(t, values))) for t in texts
        )

    def _words(self, words: Iterable[str] | None) -> Any:
        return words and Words(expand(word, self._values) for word in words)

    def _expects(self, expects: Iterable[Expect]) -> tuple[Expect, ...]:
        keys = ("file", "same_as", "differs_from")
        return tuple(replace(e, **{k: self._path(getattr(e, k)) for k in keys}) for e in expects)

    def step(self, step: Step) -> Step:
        modes = step.compare_files
        return replace(
            step,
            args=self._words(step.args),
            cwd=self._path(step.cwd or ("." if self._case.folder else None)),
            stdin=self._path(step.stdin),
            save=self._path(step.save),
            files=Files({self._path(name): text for name, text in step.files.items()}),
            tree=InnerPaths(map(self._path, step.tree)),
            compare_files=modes
            if isinstance(modes, str)
            else {self.globs([g])[0] if "/" in g or "{" in g else g: m for g, m in modes.items()},
            expect=self._expects(step.expect),
            absent=self.globs(step.absent),
            writes=self.globs(step.writes),
            when=self.globs(step.when),
        )

    def variant(self, variant: Variant) -> Variant:
        return replace(
            variant,
            args=self._words(variant.args),
            extra_args=self._words(variant.extra_args),
            files={self._path(name): text for name, text in variant.files.items()},
            paths=self.globs(variant.paths),
            expect=self._expects(variant.expect),
        )
