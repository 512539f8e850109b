"""`{file}` in a folder or an archive, which lets one default step serve every entry."""

import posixpath
import shlex
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from msgspec.structs import replace

from conform.common.patterns import deferred
from conform.common.text import some
from conform.corpus.package import resolve
from conform.model.entry import Entry
from conform.model.findings import Finding, fault
from conform.model.layout import is_readme
from conform.model.schema.values import InnerPath, Words
from conform.model.schema.variants import Variant
from conform.model.step import Step
from conform.model.tree import Tree

FILE = "{file}"
_IN_A_WORD = deferred(r"(-[\w-]+=)?\{file\}")
"""It must be a whole argument or value, since a linter's own format may have these braces too."""
_IN_A_LINE = deferred(r"""(?<![^\s<=(])(["']?)\{file\}\1(?![^\s|;&)>])""")
_MAIN = deferred(r"main\.(?!h$|hh$|hpp$)\w+")
_SETTINGS = (".toml", ".cfg", ".ini", ".json", ".yaml", ".yml", ".lock", ".mod", ".h")


def candidates(package: Tree) -> list[str]:
    """The files that could be the input: main.EXT, or else all, with the likeliest first."""
    names = [*package.files, *(n for n in package.links if resolve(package, n) in package.files)]
    names = [name for name in names if name[0] != "." and not is_readme(name)]
    names.sort(key=lambda name: (name.endswith(_SETTINGS), "/" in name, name))
    return list(filter(_MAIN.fullmatch, names)) or names


def as_argument(name: str) -> str:
    return f"./{name}" if name[0] == "-" else name


def takes_file(step: Step) -> bool:
    words = (*(step.args or ()), *(step.run or ()), step.stdin or "")
    return any(map(_IN_A_WORD.fullmatch, words)) or bool(_IN_A_LINE.search(step.shell or ""))


def _input_of(entry: Entry) -> str:
    names = candidates(entry.package)
    if len(names) == 1:
        return names[0]
    if names:
        message = f"{FILE} in {entry.path} could be any of {some(names)}"
        advice = "call the input main.EXT, or give the entry a [[step]] of its own"
    else:
        message = f"{entry.path} has no file for {FILE}"
        advice = "add its input or, for a dotfile, name it in `args` of a [[step]] or in `--args`"
    raise fault("bad-entry", message, entry.path, help=advice)


def _argument(entry: Entry, cwd: str | None) -> str:
    return as_argument(posixpath.relpath(f"/{_input_of(entry)}", f"/{cwd or ''}"))


def _filled(words: Iterable[str] | None, entry: Entry, cwd: str | None = None) -> Any:
    def filled(word: str) -> str:
        return word.replace(FILE, _argument(entry, cwd)) if _IN_A_WORD.fullmatch(word) else word

    return words and Words(map(filled, words))


def steps_with_file(steps: Sequence[Step], entry: Entry) -> tuple[Step, ...]:
    def filled(step: Step) -> Step:
        stdin = InnerPath(_input_of(entry)) if step.stdin == FILE else step.stdin
        args, run = (_filled(words, entry, step.cwd) for words in (step.args, step.run))
        quoted = shlex.quote(_argument(entry, step.cwd))
        shell = step.shell and _IN_A_LINE.sub(lambda _: quoted, step.shell)
        return replace(step, args=args, run=run, stdin=stdin, shell=shell)

    return tuple(filled(step) if takes_file(step) else step for step in steps)


def unfilled_names(steps: Sequence[Step], entry: Entry) -> Iterator[Finding]:
    """Globs that only a case in place fills in. Here they would fit no file, and fail nothing."""
    for step in steps:
        for glob in (*step.absent, *(step.when or ())):
            if FILE in glob or "{stem}" in glob:
                problem = f"step `{step.name}` has `{glob}`, which only a case in place fills in"
                advice = "give the entry a [[step]] that spells the name out, or use a glob"
                yield Finding("unread-setting", f"{entry.path}: {problem}", entry.path, help=advice)


def variant_with_file(variant: Variant, entry: Entry) -> Variant:
    args, extra_args = _filled(variant.args, entry), _filled(variant.extra_args, entry)
    return replace(variant, args=args, extra_args=extra_args)
