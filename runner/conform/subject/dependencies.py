"""What an entry depends on, outside its own files. The cache and the proofs both ask this."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from conform.common.content import Content
from conform.common.environment import expand
from conform.common.files import is_inside
from conform.common.text import decode
from conform.model.entry import Entry
from conform.model.step import Step
from conform.model.subject import Subject
from conform.subject.files import named_paths
from conform.system.environment import search_path, variable_name
from conform.system.paths import scandir
from conform.system.programs import find_program

_MOST_SCRIPT_BYTES = 1 << 16
_READ_UNNAMED = {
    "make": ("Makefile", "makefile", "GNUmakefile"),
    "cmake": ("CMakeLists.txt",),
    "meson": ("meson.build",),
    "ninja": ("build.ninja",),
    "npm": ("package.json",),
    "just": ("justfile",),
}
"""The scripts that these programs find by themselves."""
_WHOLE_FOLDER = re.compile(r"""\{(source|root)\}["']?(?:/\.?)?(?:/\.\.|/[$*`]|(?![\w/.-]))""")
"""A way into the checkout or the corpus, which does not say what is read there."""
_VARIABLE = re.compile(r"\$(\w+)|\$\{(\w+)\}|%(\w+)%|(?<![\w$])([A-Z_][A-Z\d_]*)\b(?!=)")
"""The last form is how a script in another language names one."""


class Dependencies(NamedTuple):
    paths: frozenset[str]
    """The files and folders that it names, and the programs that it may start."""
    read_by_scripts: frozenset[str]
    """Those of them that another program than the subject is given."""
    arguments: frozenset[str]
    """Those of them that the subject is given as arguments."""
    unknown: str
    """`source` or `root`, if a script may read anything there."""


def dependencies(
    entry: Entry, prepared: Mapping[str, Sequence[Step]], subject: Subject
) -> Dependencies:
    """`prepared` has the steps of each prepared fixture."""
    steps = [*entry.steps, *(step for name in entry.fixtures for step in prepared.get(name, ()))]
    envs = [subject.spec.env, *(step.env for step in steps), *(v.env for v in entry.variants)]
    scripts = [_with_values(text, envs) for text in _scripts(entry, steps)]
    words = [word for step in steps for word in step.args or ()]
    for variant in entry.variants:
        words += [*(variant.args or ()), *variant.extra_args]
    values = subject.placeholders
    by_scripts = set(named_paths(scripts, values))
    if by_scripts:
        own = set(named_paths(subject.spec.command, values))
        by_scripts |= _neighbours(by_scripts - own, (values["source"], values["root"]))
    given = frozenset(named_paths((w for w in words if "/" in w or "{" in w), values))
    in_variables = (text for env in envs[1:] for text in env.values() if "/" in text or "{" in text)
    paths = {*by_scripts, *given, *named_paths(in_variables, values)}
    paths.update(_programs(entry, scripts, envs, values))
    reached = {name for text in scripts for name in _WHOLE_FOLDER.findall(text)}
    return Dependencies(frozenset(paths), frozenset(by_scripts), given, max(reached, default=""))


def _scripts(entry: Entry, steps: Sequence[Step]) -> Iterator[str]:
    """Each text that another program than the subject may take for commands or paths."""
    texts = [word for variant in entry.variants for word in variant.rewrite or ()]
    for step in steps:
        if step.script:
            texts += ["sh", step.script.text]
        elif step.shell is not None:
            texts += ["bash", step.shell]
        elif step.run:
            texts += step.run
    yield from texts
    if not texts:
        return
    # A file that a command names may be a script that goes on from there.
    unread = [
        (tree, name) for tree in (entry.package, *entry.fixtures.values()) for name in tree.files
    ]
    while texts:
        words = set(re.findall(r"[\w.+-]+", " ".join(texts)))
        words.update(*(_READ_UNNAMED.get(word, (f"{word}.py",)) for word in list(words)))
        named = [(tree, name) for tree, name in unread if name.rpartition("/")[2] in words]
        unread = [(tree, name) for tree, name in unread if name.rpartition("/")[2] not in words]
        contents = (tree.read(name) for tree, name in named)
        texts = [decode(each.read()) for each in contents if each.size <= _MOST_SCRIPT_BYTES]
        # Nothing fills in a placeholder there.
        yield from (text.replace("{source}", "").replace("{root}", "") for text in texts)


def _neighbours(paths: set[str], tops: Sequence[str]) -> set[str]:
    """What lies beside these scripts and is named in them, as a file that one sources is."""
    found, pending = set[str](), [p for p in paths if any(is_inside(p, top) for top in tops)]
    while pending:
        path = pending.pop()
        if not os.path.isfile(path) or (script := Content.of_file(path)).size > _MOST_SCRIPT_BYTES:
            continue
        words = set(re.findall(r"[\w.+-]+/?", decode(script.read())))
        for item in scandir(os.path.dirname(path)):
            # An import names a file without its suffix.
            names = (
                {f"{item.name}/"} if item.is_dir() else {item.name, item.name.removesuffix(".py")}
            )
            if names & words and item.path not in found and item.path not in tops:
                found.add(item.path)
                pending.append(item.path)
    return found


def _with_values(text: str, envs: Sequence[Mapping[str, str]]) -> str:
    """A script with the value of each variable that holds a path in place of its name."""
    paths = {name: value for env in envs for name, value in env.items() if "{" in value}

    def value_of(match: re.Match[str]) -> str:
        name = match[match.lastindex or 0]
        return match[0] if name == "PATH" else paths.get(name, match[0])

    return _VARIABLE.sub(value_of, text) if paths else text


def _programs(
    entry: Entry,
    scripts: Sequence[str],
    envs: Sequence[Mapping[str, str]],
    values: Mapping[str, str],
) -> Iterator[str]:
    """Any word of a script may be a program."""
    names = set(re.findall(r"[\w.+-]+", " ".join(scripts)))
    names.update(
        expand(word, values) for word in scripts if word.startswith("{") and " " not in word
    )
    names.update(each if isinstance(each, str) else each.run[0] for each in entry.requires)
    if not names:
        return
    paths = {search_path()}
    for env in envs:
        paths.update(
            expand(text, values) for name, text in env.items() if variable_name(name) == "PATH"
        )
    for path in paths:
        yield from filter(None, (_found(name, path) for name in names))


@cache
def _found(name: str, path: str) -> str | None:
    return find_program(name, path, "/")
