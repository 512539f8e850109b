"""turnt's commands as shell lines that leave the suite alone.

turnt starts a command in the folder of turnt.toml, and conform in a copy that holds one case. A
command may write to any path that it names, so it gets a copy of each that is in the suite.
"""

import os
import posixpath
import re
import shlex
from collections.abc import Collection
from fnmatch import fnmatchcase

from conform.common.files import is_inside, upward
from conform.scaffold.adopt.survey import Survey, from_source
from conform.system.paths import joinpath, normpath, realpath, relpath, stays_inside

_PATH = re.compile(r"""(?<![^\s<>=])[\w./-]*(?:[./][\w./-]+|\w/)(?![^\s;|)])""")
_REDIRECTED = re.compile(r""">\|?\s*["']?([\w./{}-]+)""")


class Commands:
    """The commands of one turnt.toml. Its `folder` and its `cases` are absolute paths."""

    def __init__(self, survey: Survey, folder: str, cases: Collection[str]) -> None:
        self._survey, self._folder = survey, folder
        self.is_flat = all(posixpath.dirname(case) == folder for case in cases)
        self._stems = {posixpath.splitext(case)[0] for case in cases}
        configs = [f"{survey.top}/{name}" for name in survey.turnt_files]
        self._of_tests = {path for file in (*cases, *configs) for path in upward(file)}

    def shell_line(self, command: str, checked: Collection[str]) -> str:
        """`checked` has the files that the command writes and that have goldens."""
        command = command.replace(f"{self._folder}/", "./")
        written = [
            self._whole(re.sub(r"\{\w+\}", "*", name))
            for name in (*checked, *_REDIRECTED.findall(command))
        ]
        copied = set[str]()

        def placed(match: re.Match[str]) -> str:
            word, path = match[0], self._whole(match[0])
            is_written = any(fnmatchcase(path, glob) for glob in written)
            if not is_inside(realpath(path), self._survey.top):
                is_read = os.path.exists(path) and not (is_written or os.path.isabs(word))
                return from_source(self._survey.project, path) if is_read else word
            if not (os.path.exists(path) or is_written or os.path.isabs(word)):
                return word
            if os.path.exists(path) and path != self._folder and not is_written:
                copied.update([path], self._helpers_beside(path, written))
            return word if stays_inside(word) else f"./{self._in_copy(path)}"

        line = _PATH.sub(placed, command)
        return " && ".join([*self._preparations(copied, written), line])

    def _whole(self, word: str) -> str:
        return normpath(joinpath(self._folder, word))

    def _in_copy(self, path: str) -> str:
        """What lies above turnt.toml goes below it in the copy, with `__` for each `..`."""
        names = relpath(path, self._folder).split("/")
        return "/".join("__" if name == ".." else name for name in names)

    def _helpers_beside(self, path: str, written: Collection[str]) -> list[str]:
        """A script may read what lies beside it. Old output could pass for new, so it stays out."""
        if os.path.isdir(path):
            return []
        folder = posixpath.dirname(path)
        files = (f"{self._survey.top}/{name}" for name in self._survey.files)
        names = {f[len(folder) + 1 :].partition("/")[0] for f in files if is_inside(f, folder)}
        return [
            other
            for other in (f"{folder}/{name}" for name in names)
            if other not in self._of_tests and posixpath.splitext(other)[0] not in self._stems
            if not any(fnmatchcase(other, glob) or is_inside(glob, other) for glob in written)
        ]

    def _preparations(self, copied: Collection[str], written: Collection[str]) -> list[str]:
        """The commands that make the folders for these paths, and then the copies."""
        sources: dict[str, list[str]] = {}
        for path in sorted(copied):
            start, slash, rest = from_source(self._survey.project, path).partition("/")
            target = posixpath.dirname(self._in_copy(path)) or "."
            sources.setdefault(target, []).append(start + slash + (rest and shlex.quote(rest)))
        folders = set(sources)
        for folder in map(posixpath.dirname, written):
            if os.path.isdir(folder) and is_inside(folder, self._survey.top):
                folders.add(self._in_copy(folder))
        lines = [f"mkdir -p {shlex.quote(folder)}" for folder in sorted(folders - {"."})]
        for target, paths in sources.items():
            lines.append(f"cp -RL {' '.join(paths)} {shlex.quote(target)}")
        return lines
