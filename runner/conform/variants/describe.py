"""How a variant changed the input, for the report of a failure."""

from collections.abc import Iterator

from conform.common.content import EMPTY, Content
from conform.common.text import shell_line
from conform.judge.diff import diff
from conform.judge.output import is_small
from conform.model import Entry, Tree
from conform.schema.variants import Variant

_MOST_FILES = 3
_LAYOUTS = {
    "relocate": "the package was moved to a deeper folder with another name, spaces and an accent",
    "symlink-root": "the package was reached through a link",
    "file-order": "the package's folders list their files in another order",
}


def describe_change(before: Entry, after: Entry, variant: Variant) -> str:
    lines = [f" {_LAYOUTS[after.layout]}"] if after.layout in _LAYOUTS else []
    if variant.subject:
        lines.append(f" the subject was `{variant.subject}`")
    if variant.oracle:
        lines.append(f" the goldens came from `{variant.oracle}`")
    for old, new in zip(before.steps, after.steps, strict=True):
        env = [f"{name}={text}" for name, text in new.env.items() if old.env.get(name) != text]
        env = [
            each if after.value is None else each.replace("{value}", after.value) for each in env
        ]
        if env or old.args != new.args:
            lines.append(f" step {new.name}: {shell_line([*env, *(new.args or ())])}")
    if before.package != after.package:
        lines += _file_changes(before.package, after.package)
        for name, tree in before.fixtures.items():
            lines += _file_changes(tree, after.fixtures[name], f"../{name}/")
    return "\n".join(lines)


def _file_changes(before: Tree, after: Tree, place: str = "") -> Iterator[str]:
    changed = 0
    had, has = set(before.files), set(after.files)
    for name in sorted(had | has):
        old = Content.of_file(f"{before.folder}/{name}") if name in had else None
        new = Content.of_file(f"{after.folder}/{name}") if name in has else None
        if old and new and old.same_as(new):
            continue
        changed += 1
        if changed <= _MOST_FILES:
            verb = "deleted" if not new else "changed" if old else "added"
            yield f"@@ {place}{name} was {verb} @@"
            if new and is_small(old or EMPTY, new):
                yield diff((old or EMPTY).read(), new.read(), most=12)
    if changed > _MOST_FILES:
        yield f"… and {changed - _MOST_FILES} more files"
