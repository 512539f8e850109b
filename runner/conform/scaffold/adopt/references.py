"""The files that cases name, and the globs of `with` that give each case its own."""

import posixpath
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from glob import escape

from conform.common.files import is_inside
from conform.model.schema.cases import FROM
from conform.scaffold.adopt.survey import Survey, suffix_of
from conform.system.paths import normpath, relpath

_NAME = re.compile(
    r"""["'<(](?P<quoted>[\w./@+-]{1,200})(?=["'>)?#])"""
    r"|\b(?:import|include|require|use|load|from|mod|source)\s+(?P<imported>[\w./-]{1,200})"
    r"|(?P<path>(?<![\w./@+-])[\w@+-]{0,200}[./][\w./@+-]{1,200})"
)
_MOST_IN_A_FOLDER = 300
"""A folder with more files is not copied whole for each case."""


def named_in(survey: Survey, text: str, folders: Sequence[str], suffix: str) -> set[str]:
    """The files of the source that a text names, from one of these folders."""
    found = set[str]()
    for name in {match[match.lastgroup or 0].rstrip(".") for match in _NAME.finditer(text)}:
        spellings = (name, name + suffix, name.replace(".", "/").lstrip("/") + suffix, f"{name}.js")
        paths = (normpath(f"{folder}/{each}") for folder in folders for each in spellings)
        if path := next((path for path in paths if path in survey.known_files), None):
            found.add(path)
    return found


def needs_of(survey: Survey, case: str, folders: Sequence[str], said: str = "") -> set[str]:
    """What a case names, what the subject `said` of it, and what those files name in turn."""
    suffix, own = suffix_of(case), [posixpath.dirname(case), *folders]
    needed = named_in(survey, f"{survey.text_at(case)}\n{said}", own, suffix)
    pending = list(needed)
    while pending and len(needed) < _MOST_IN_A_FOLDER:
        path = pending.pop()
        new = named_in(survey, survey.text_at(path), [posixpath.dirname(path), *own], suffix)
        pending += new - needed
        needed |= new
    return needed - {case}


def with_globs(
    survey: Survey, needs: Iterable[tuple[str, str]], top: str, is_case: Callable[[str], bool]
) -> list[str]:
    """`needs` has pairs of a case and a file. `top` is a folder above them all."""
    found = {glob for case, path in needs for glob in _globs(survey, case, path, top, is_case)}
    return without_covered(found)


def without_covered(globs: Collection[str]) -> list[str]:
    """Less those that lie in a folder which another takes whole."""
    folders = [glob.removesuffix("**") for glob in globs if glob.endswith("/**")]
    return sorted(
        glob for glob in globs if not any(glob.startswith(f) and glob != f"{f}**" for f in folders)
    )


def _globs(
    survey: Survey, case: str, path: str, top: str, is_case: Callable[[str], bool]
) -> Iterator[str]:
    own, (folder, name) = posixpath.dirname(case), posixpath.split(path)
    if folder == own:
        stem = posixpath.splitext(posixpath.basename(case))[0]
        if name.startswith(f"{stem}.") and not is_case(path):
            yield "{stem}" + escape(name.removeprefix(stem))
        else:
            yield escape(name)
        return
    is_small = survey.files_below[folder] <= _MOST_IN_A_FOLDER
    taken, end = (folder, "/**") if is_small and not is_inside(own, folder) else (path, "")
    if is_inside(path, own):
        yield escape(relpath(taken, own)) + end
    else:
        yield FROM + escape(relpath(taken, top)) + end
