"""`{file}` in a folder or an archive, which lets one default step serve every entry."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from msgspec.structs import replace

from conform.common.text import some
from conform.corpus.package import resolve
from conform.model.entry import Entry
from conform.model.findings import fault
from conform.model.layout import is_readme
from conform.model.schema.values import InnerPath, Words
from conform.model.schema.variants import Variant
from conform.model.step import Step
from conform.model.tree import Tree

FILE = "{file}"
"""Only a whole argument counts, since a linter's own format may have these braces too."""


def candidates(package: Tree) -> list[str]:
    """The files that could be the input: main.EXT, or else those at the top, or else all."""
    names = [*package.files, *(n for n in package.links if resolve(package, n) in package.files)]
    names = sorted(name for name in names if name[0] != "." and not is_readme(name))
    top = [name for name in names if "/" not in name]
    return [name for name in top if re.fullmatch(r"main\.\w+", name)] or top or names


def as_argument(name: str) -> str:
    return f"./{name}" if name[0] == "-" else name


def takes_file(step: Step) -> bool:
    return FILE in (*(step.args or ()), *(step.run or ()), step.stdin)


def _input_of(entry: Entry) -> str:
    names = candidates(entry.package)
    if len(names) == 1:
        return names[0]
    if names:
        message = f"{FILE} in {entry.path} could be any of {some(names)}"
        advice = "call the input main.EXT, or give the entry a [[step]] of its own"
    else:
        message = f"{entry.path} has no file for {FILE}"
        advice = "add its input, or give the entry a [[step]] of its own"
    raise fault("bad-entry", message, entry.path, help=advice)


def _filled(words: Iterable[str] | None, entry: Entry) -> Any:
    return words and Words(as_argument(_input_of(entry)) if w == FILE else w for w in words)


def steps_with_file(steps: Sequence[Step], entry: Entry) -> tuple[Step, ...]:
    def filled(step: Step) -> Step:
        stdin = InnerPath(_input_of(entry)) if step.stdin == FILE else step.stdin
        args, run = _filled(step.args, entry), _filled(step.run, entry)
        return replace(step, args=args, run=run, stdin=stdin)

    return tuple(filled(step) if takes_file(step) else step for step in steps)


def variant_with_file(variant: Variant, entry: Entry) -> Variant:
    args, extra_args = _filled(variant.args, entry), _filled(variant.extra_args, entry)
    return replace(variant, args=args, extra_args=extra_args)
