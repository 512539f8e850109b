"""Listing the files that a subject is made of."""

import os
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping

from conform.common import files, globs
from conform.common.environment import expand
from conform.common.patterns import deferred
from conform.model.layout import STATE
from conform.model.schema.files import SubjectSpec
from conform.subject.git.commands import WITH_MAGIC, top_of, try_git
from conform.system.paths import normpath, realpath

_COMPUTED = deferred(r"(?<=.)[$`].*")
"""The rest of a path that a shell works out."""
_ATTACHED_PATH = deferred(r"(?:[<@]|(?<!\S)-[A-Za-z]+)(/[^\s;|&)]+)")
"""An absolute path straight after a sign or a flag."""
_PATH_IN_WORD = deferred(r"""(?:\{(?:source|root|home)\}|(?<=[\s,;'"])/)[^\s:,;'"|&<>()]*""")


def source_files(folder: str, apart: Collection[str] = ()) -> Iterator[str]:
    """What git tracks or would track, submodules included. Outside git, every file.

    What is inside the folders `apart` is left out.
    """
    listed, top = None, top_of(folder)
    if top:
        inner = [each[len(top) :] for each in apart if each.startswith(f"{folder}/")]
        # The patterns spare git a walk through them, and the pathspecs hide what it tracks.
        patterns = ("--exclude=" + re.sub(r"([^\w/])", r"\\\1", each) + "/" for each in inner)
        pathspecs = (f":(top,exclude,literal){each[1:]}/" for each in inner)
        listing = ("ls-files", "-z", "--cached", "--others", "--exclude-standard", *patterns)
        listed = try_git(folder, *listing, "--", ".", *pathspecs, **WITH_MAGIC)
    if listed is None or listed.status or not listed.stdout:
        yield from every_file(folder, apart)
        return
    for name in sorted(set(os.fsdecode(listed.stdout).split("\0")[:-1])):
        path = normpath(f"{folder}/{name}")
        if not os.path.isdir(path) or os.path.islink(path):
            yield path
        elif os.path.lexists(f"{path}/.git"):
            yield from source_files(path)


def every_file(path: str, apart: Collection[str] = ()) -> Iterator[str]:
    if not os.path.isdir(path):
        yield path
    for name, item in files.walk(path, apart):
        if not (is_noise(name) or item.is_dir(follow_symlinks=False)):
            yield item.path


def is_noise(name: str) -> bool:
    """Whether a path is of what tools keep beside a source, and no part of it."""
    parts = name.split("/")
    return files.is_litter(parts[-1]) or not {".git", STATE, "__pycache__"}.isdisjoint(parts)


def through_links(
    folder: str, listing: Callable[[str], Iterable[str]], apart: Collection[str] = ()
) -> set[str]:
    """The files of a folder, and those of every folder that a link not in `apart` leads to."""
    found: set[str] = set()
    pending, seen = [folder], {folder}
    while pending:
        for path in listing(pending.pop()):
            found.add(path)
            if path not in apart and os.path.islink(path) and os.path.isdir(real := realpath(path)):
                if real not in seen and not files.is_inside(path, real):
                    pending.append(real)
                seen.add(real)
    return found


def named_paths(words: Iterable[str], values: Mapping[str, str]) -> Iterator[str]:
    """The files that words point at, and the folders of the project, even where git ignores them.

    A path may be part of a word: `-I{source}/include`, `A:B`, or a line for `sh -c`.
    """
    tops = values["source"], values["root"]
    for word in words:
        unquoted = re.sub(r"""["']""", "", word)
        inner = _PATH_IN_WORD.findall(word) + _PATH_IN_WORD.findall(unquoted)
        inner += _ATTACHED_PATH.findall(unquoted)
        for part in {word, *re.split("[=:]", word), *inner}:
            path = normpath(before_glob(expand(_COMPUTED.sub("*", part), values)))
            if not os.path.isabs(path) or any(files.is_inside(top, path) for top in tops):
                continue
            is_ours = part.startswith(("{source}", "{root}")) or files.is_inside(path, tops[0])
            if is_ours or os.path.isfile(path):
                yield path


def before_glob(path: str) -> str:
    """For a path such as `lib/*`, which the program expands itself, the folder that it is in."""
    while globs.is_glob(path) and not os.path.lexists(path):
        path = os.path.dirname(path)
    return path


def named_files(spec: SubjectSpec, values: Mapping[str, str]) -> Iterator[str]:
    """What a subject's command and variables point at."""
    for path in named_paths((*spec.command, *spec.env.values()), values):
        yield from through_links(path, every_file)
