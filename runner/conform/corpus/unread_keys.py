"""Keys that are well-formed, and yet have no effect where they stand."""

import os
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any

from msgspec.structs import replace

from conform.common.environment import has_placeholder
from conform.common.globs import fits_file
from conform.common.patterns import deferred
from conform.common.text import is_near
from conform.model.entry import Entry
from conform.model.findings import Finding
from conform.model.goldens import STDOUT, STREAMS, Target, file_target
from conform.model.layout import CONFIG
from conform.model.schema.files import Config, ConformFile, EntryFile, requirements
from conform.model.schema.steps import Expect, Normalizer, StepTable
from conform.model.schema.values import Texts
from conform.model.schema.variants import Variant
from conform.model.step import Step
from conform.system.paths import normpath

UNREAD = "unread-setting"

_IN_BUILDS = ("source", "root", "home", "python")
_IN_STEPS = (*_IN_BUILDS, "work")
_KNOWN = (*_IN_STEPS, "value", "args")
# Only a whole word, a value or the start of a path counts, so a format string stays text.
_PLACEHOLDER = deferred(r"(?<![$\w{])\{(\w+)\}(?=/)|(?:^|(?<=[=:]))\{(\w+)\}(?=$|:)")
_CASE_NAME = deferred(r"(?<![$\w{])\{(?:file|stem)\}")
_IN_A_PATTERN = deferred(rf"(?<![$\\{{])\{{(?:file|stem|{'|'.join(_IN_STEPS)})\}}")
_IN_A_NAME = deferred(rf"\{{(?:config|{'|'.join(_KNOWN)})\}}|\[VALUE\]")
_BRACES = deferred(r"\{[^{}]*,[^{}]*\}")
_STEP_PATHS = ("args", "cwd", "stdin", "save", "absent", "writes", "when", "tree", "unset")
_OTHER_SYSTEMS = frozenset(
    ("unix", "posix", "win32", "win64", "freebsd", "openbsd", "netbsd", "ubuntu", "debian", "bsd")
)
_NO_PROGRAM = deferred(r"[<>=!,;|&*@$^]|^~|^[^/].*/")


def _unread(path: str, about: str, problems: Iterable[str]) -> Iterator[Finding]:
    return (Finding(UNREAD, f"{path}: {about} {problem}", path) for problem in problems)


def _placeholders(key: str, value: Any, filled: Collection[str] = ()) -> Iterator[str]:
    """What looks like a placeholder in a key's text, and is not among those `filled` in there."""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list | tuple):
        for item in value:
            yield from _placeholders(key, item, filled)
    elif isinstance(value, str) and "{" in value:
        for name in (match[1] or match[2] for match in _PLACEHOLDER.finditer(value)):
            if name in _KNOWN and name not in filled:
                yield f"has `{{{name}}}` in `{key}`, where it is plain text"
            elif name not in filled and (meant := [n for n in filled if is_near(name, n)]):
                yield f"has `{{{name}}}` in `{key}`; did you mean `{{{meant[0]}}}`?"


def unread_in_config(config: ConformFile) -> Iterator[Finding]:
    specs = {"subject": config.subject} | {f"subjects.{n}": s for n, s in config.subjects.items()}
    for table, spec in specs.items():
        filled = {"command": _IN_STEPS, "env": _IN_STEPS, "build": _IN_BUILDS, "origin": _IN_BUILDS}
        for key in (*filled, "source", "version", "preload"):
            problems = _placeholders(key, getattr(spec, key), filled.get(key, ()))
            yield from _unread(CONFIG, f"[{table}]", problems)
    for each in config.inventory:
        both = (*_placeholders("args", each.args), *_placeholders("run", each.run, _IN_STEPS))
        yield from _unread(CONFIG, f"inventory `{each.name}`", both)
    odd = (name for name in config.sandbox.pass_env if re.search(r"[\s,=$]", name))
    problems = (
        f"has `{name}` in `pass_env`; list one variable's name in each string" for name in odd
    )
    yield from _unread(CONFIG, "[sandbox]", problems)


def unread_words(path: str, about: str, key: str, words: Any) -> Iterator[Finding]:
    """Placeholders in arguments, which are passed as they are written."""
    return _unread(path, about, _placeholders(key, words))


def unread_in_steps(
    steps: Sequence[Step], given: Sequence[Mapping[str, Any]], path: str
) -> Iterator[Finding]:
    """`given` is what each step's own table says. A default may well be for other steps."""
    for step, own in zip(steps, given, strict=True):
        yield from _unread(path, f"step `{step.name}`", _step_problems(step, own))


def _step_problems(step: Step, own: Mapping[str, Any]) -> Iterator[str]:
    yield from _unfilled(step)
    if own.get("relative") and not step.tolerance:
        yield "has `relative`, but no `tolerance`"
    for expect in step.expect:
        yield from _expect_problems(expect)
    if own.get("tolerance") and not reads_tolerance(step):
        yield "has a `tolerance`, but compares no numbers"
    if not step.ready:
        yield from (f"has `{key}`, but no `ready`" for key in ("stop", "grace") if key in own)
    if step.dialogue is not None and own.get("stderr", "ignore") not in ("ignore", "stdout"):
        yield "has `stderr`, but a dialogue's transcript is all in stdout"


def _unfilled(step: Step) -> Iterator[str]:
    """Placeholders and braces that stay text where a step has them."""
    for key in _STEP_PATHS:
        if value := getattr(step, key):
            yield from _placeholders(key, value)
    for name in filter(None, map(_IN_A_NAME.search, step.absent)):
        if not _PLACEHOLDER.search(name.string) or name[0] == "{config}":
            yield f"has `{name[0]}` in `absent`, where it is plain text"
    for glob in filter(_BRACES.search, (*step.absent, *(step.when or ()))):
        yield f"has the glob `{glob}`, where braces are plain text; list each name by itself"
    if step.files:
        yield from _placeholders("files", list(step.files))
    if not step.is_subject:
        yield from _placeholders("run", step.run, (*_IN_STEPS, "args"))
        yield from _placeholders("shell", (step.shell or "").split(), (*_IN_STEPS, "args"))
    if step.env:
        yield from _placeholders("env", step.env, (*_IN_STEPS, "value"))


def _expect_problems(expect: Expect) -> Iterator[str]:
    for key in ("file", "lacks", "same_as", "differs_from"):
        yield from _placeholders(key, getattr(expect, key))
    if isinstance(expect.lacks, str) and (name := _CASE_NAME.search(expect.lacks)):
        yield f"has `{name[0]}` in `lacks`, where it is plain text"
    if expect.lacks_match and (name := _IN_A_PATTERN.search(expect.lacks_match.pattern)):
        yield f"has `{name[0]}` in `lacks_match`, where it is plain text; escape its braces"


def reads_tolerance(step: Step) -> bool:
    by_value = (
        each.at is not None or not isinstance(each.equals, str | None) for each in step.expect
    )
    files = step.compare_files
    modes = {step.stdout, step.stderr, *([files] if isinstance(files, str) else files.values())}
    return bool(modes & {"json", "jsonl", "numeric"}) or any(by_value)


def unread_in_config_table(
    config: Config, steps: Sequence[Step], given: Sequence[Mapping[str, Any]], path: str
) -> Iterator[Finding]:
    problems = (
        *_placeholders("extra_args", config.extra_args),
        *_placeholders("env", config.env, _IN_STEPS),
    )
    yield from _unread(path, f"configuration `{config.name}`", problems)
    yield from unread_in_steps(steps, given, path)


def checked_targets(entry: Entry) -> Iterator[Target]:
    """Every stream and file that an entry may compare, apart from further files in a `tree`."""
    for goldens in (entry.goldens, *entry.overlays.values()):
        yield from (name.target for name in goldens)
    expects = [each for step in entry.steps for each in step.expect]
    expects += (each for variant in entry.variants for each in variant.expect)
    yield from (each.target for each in expects)
    yield from (file_target(each.other_file) for each in expects if each.other_file)
    for step in entry.steps:
        yield from STREAMS if step.has_stderr else [STDOUT]


def idle_targets(normalizer: Normalizer, entries: Iterable[Entry]) -> list[str]:
    """What a normaliser's `in` names and none of these entries compares."""
    idle = list(normalizer.within)
    if not idle:
        return idle
    for entry in entries:
        targets = list(checked_targets(entry))
        parts = ((each, replace(normalizer, within=Texts([each]))) for each in idle)
        idle = [each for each, part in parts if not any(map(part.applies_to, targets))]
        if not idle or _awaits_goldens(entry):
            return []
    return idle


def _awaits_goldens(entry: Entry) -> bool:
    """Whether it has a `tree` that is yet to be blessed, whose files may have any name."""
    return any(
        step.tree and not any(step.tree_of(name.target.path) for name in entry.goldens)
        for step in entry.steps
    )


def _idle_keys(entry: Entry, step: StepTable) -> Iterator[str]:
    modes = step.compare_files
    if modes != "exact" and not _awaits_goldens(entry):
        files = [target.path for target in checked_targets(entry) if target.is_file]
        by_glob = modes if isinstance(modes, dict) else {"**": modes}
        for glob, mode in by_glob.items():
            if mode != "ignore" and not any(fits_file(file, glob) for file in files):
                yield f"has `compare_files` for `{glob}`, but no such golden"
    if step.name in entry.left_out:
        yield "never runs: `when` fits no file"


def unread_in_entry(entry: Entry, file: EntryFile, path: str) -> Iterator[Finding]:
    """What shows only with the whole entry at hand. `path` is that of its entry.toml."""
    for idle in (name for each in file.normalize for name in idle_targets(each, [entry])):
        yield from _unread(path, "a normaliser", [f"is `in` `{idle}`, which is never compared"])
    for own in file.step:
        yield from _unread(path, f"step `{own.name}`", _idle_keys(entry, own))
    for step in entry.steps:
        if step.ready and step.writes is not None and entry.writes_during(step) is None:
            problem = "runs in the background, so its `writes` needs one on each step beside it"
            yield from _unread(entry.path, f"step `{step.name}`", [problem])
    config = entry.configuration
    for name in (*entry.requires, *requirements(config.requires if config else ())):
        if isinstance(name, str) and (name.lower() in _OTHER_SYSTEMS or _NO_PROGRAM.search(name)):
            problem = f"has `{name}`, which is no platform or program, so the entry never runs"
            yield from _unread(path, "`requires`", [problem])


def unread_in_variant(variant: Variant, entry: Entry, path: str) -> Iterator[Finding]:
    value = ("value",) if variant.values is not None else ()
    problems = [
        *_placeholders("args", (variant.args, variant.extra_args), value),
        *_placeholders("env", variant.env, (*_IN_STEPS, *value)),
        *_placeholders("rewrite", variant.rewrite, _IN_STEPS),
        *_placeholders("files", list(variant.files)),
        *(problem for expect in variant.expect for problem in _expect_problems(expect)),
    ]
    if value and any(has_placeholder(text, "value") for text in variant.files.values()):
        problems.append("has `{value}` in `files`, where it is plain text")
    if variant.timeout != Variant(variant.name).timeout and not variant.rewrite:
        problems.append("has a `timeout`, which is for a `rewrite`")
    words = " ".join(
        word for step in entry.steps for word in (*step.command_words, step.stdin or "")
    )
    words += " ".join([*(variant.args or ()), *variant.extra_args, *variant.env.values()])
    # A `different` variant fails by itself if its change does not arrive.
    for name in map(normpath, variant.files if variant.outcome == "same" else ()):
        is_named = re.search(rf"(?<![\w./-]){re.escape(name)}(?![\w.-])", words)
        if not is_named and (meant := _meant_file(name, entry)):
            problems.append(f"adds `{name}`, which the package lacks; did you mean `{meant}`?")
    return _unread(path, f"variant `{variant.name}`", problems)


def _meant_file(name: str, entry: Entry) -> str | None:
    """The file of the package that a new path is a slip for. A plainly new file is no slip."""
    package = entry.package
    if name in package.files or name in package.links:
        return None
    folder, leaf = os.path.split(name)
    for other in package.files:
        other_folder, other_leaf = os.path.split(other)
        is_misplaced = leaf == other_leaf and folder not in package.folders and leaf[:2] != "__"
        if is_misplaced or (folder == other_folder and _is_slip(leaf, other_leaf)):
            return other
    return None


def _is_slip(name: str, other: str) -> bool:
    (stem, suffix), (other_stem, other_suffix) = os.path.splitext(name), os.path.splitext(other)
    if name.lower() == other.lower() or (stem == other_stem and not suffix):
        return True
    # main2.c beside main.c is a second file, and so is main.h.
    is_numbered = re.sub(r"\d", "", stem) == re.sub(r"\d", "", other_stem)
    return (suffix == other_suffix and not is_numbered and is_near(stem, other_stem)) or (
        stem == other_stem and len(suffix) > 3 and is_near(suffix[1:], other_suffix[1:])
    )
