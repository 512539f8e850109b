"""What an entry depends on, outside its own files. The cache and the proofs both ask this."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from conform.common.content import Content
from conform.common.environment import expand, has_placeholder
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
_WHOLE_FOLDER = re.compile(
    r"""\{(source|root)\}["']?(?:/\.?)?(?:/\.\.|/[\w.+-]*[$*?\[`]|(?![\w/.-]))"""
)
"""A way into the checkout or the corpus, which does not say what is read there."""
_PARENT_FOLDER = re.compile(r"\bdirname\W{1,5}\{(source|root)\}")
"""The same, by way of a path in it."""
_IMPORT = re.compile(r"(?m)(?:^[ \t]*(?:from|import|use|require\w*) |\brequire\()(.*)")
"""What follows may name a package's folder, or a file without its suffix."""
_VARIABLE = re.compile(r"\$(\w+)|\$\{(\w+)\}|%(\w+)%|(?<![\w$])([A-Z_][A-Z\d_]*)\b(?!=)")
"""The last form is how a script in another language names one."""


class Dependencies(NamedTuple):
    paths: frozenset[str]
    """The files and folders that it names, and the programs that it may start."""
    given: frozenset[str]
    """Those of them that a script, an argument or a variable of the entry names."""
    unknown: str
    """`source` or `root`, if a script may read anything there."""
    gives_source: bool
    """Whether a variable of the entry leads the subject into `{source}` itself."""


def dependencies(
    entry: Entry, prepared: Mapping[str, Sequence[Step]], subject: Subject
) -> Dependencies:
    """`prepared` has the steps of each prepared fixture."""
    steps = [*entry.steps, *(step for name in entry.fixtures for step in prepared.get(name, ()))]
    envs = [subject.spec.env, *(step.env for step in steps), *(v.env for v in entry.variants)]
    scripts = _filled(entry, (_with_values(text, envs) for text in _scripts(entry, steps)))
    values = subject.placeholders
    given = set(named_paths(scripts, values))
    if given:
        own = set(named_paths(subject.spec.command, values))
        given |= _neighbours(given - own, (values["source"], values["root"]))
    words = [word for step in steps for word in step.args or ()]
    for variant in entry.variants:
        words += [*(variant.args or ()), *variant.extra_args]
    words += (text for env in envs[1:] for text in env.values())
    given.update(named_paths(_filled(entry, (w for w in words if "/" in w or "{" in w)), values))
    paths = {*given, *_programs(entry, scripts, envs, values)}
    ways = (_WHOLE_FOLDER, _PARENT_FOLDER)
    reached = {name for text in scripts for way in ways for name in way.findall(text)}
    unknown = max(reached, default="")
    return Dependencies(frozenset(paths), frozenset(given), unknown, _gives_source(entry, steps))


def _filled(entry: Entry, texts: Iterable[str]) -> list[str]:
    """The texts with a case's `{file}` and `{stem}`, and once for each `{value}` of a variant."""
    own = entry.case.in_steps.placeholders if entry.case else {}
    filled = []
    for text in texts:
        if has_placeholder(text, "value"):
            filled += [expand(text, {**own, "value": value}) for value in _values(entry)]
        else:
            filled.append(expand(text, own))
    return filled


def _values(entry: Entry) -> list[str]:
    """A glob stands for the built-in list, so the whole folder counts."""
    found = list[str]()
    for variant in entry.variants:
        found += ["*"] if variant.values == "hostile" else variant.values or ()
    return found or ["*"]


def _gives_source(entry: Entry, steps: Sequence[Step]) -> bool:
    envs = [step.env for step in steps if step.is_subject]
    if envs:
        envs += [variant.env for variant in entry.variants]
    return any("source" in _WHOLE_FOLDER.findall(text) for env in envs for text in env.values())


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
    if texts:
        yield from _files_named_in(entry, texts)


def _files_named_in(entry: Entry, texts: Sequence[str]) -> Iterator[str]:
    """The text of each file that a command names, since it may be a script that goes on."""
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
        text = decode(script.read())
        words = set(re.findall(r"[\w.+-]+/?", text))
        imported = set(re.findall(r"[\w-]+", " ".join(_IMPORT.findall(text))))
        for item in scandir(os.path.dirname(path)):
            # An import names a file without its suffix.
            names = (
                {f"{item.name}/"} if item.is_dir() else {item.name, item.name.removesuffix(".py")}
            )
            is_named = names & words or os.path.splitext(item.name)[0] in imported
            if is_named and item.path not in found and item.path not in tops:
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
