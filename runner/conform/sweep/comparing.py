"""The differences between what the base did with some files and what the subject did."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import replace

from conform.common.content import Content
from conform.common.text import encode
from conform.judge.causes.blanking import without_names
from conform.judge.causes.outputs import file_difference, output_differences
from conform.judge.compare import agree
from conform.judge.output import is_binary
from conform.model.causes import Cause, Difference
from conform.model.entry import Entry
from conform.model.goldens import STREAMS, GoldenName, Target, file_target
from conform.model.mismatches import OutputDiffers
from conform.model.step import Step
from conform.model.tree import Tree
from conform.sweep.parts import parts_by_file
from conform.sweep.sides import Outcome

_MODE = "/mode"
"""No step has this name. It stands for a file's execute bit."""
_IN_ORDER = b"\0the order of the files:\n"


class Part(NamedTuple):
    """A status, a written file, or what one stream says about one file."""

    file: str | None
    step: str
    target: Target | None


Values = tuple[bytes | None, bytes | None]
"""The base's, and then the subject's."""


def differing_parts(base: Outcome, here: Outcome, tree: Tree) -> dict[Part, Values]:
    entry, parts = here.entry, dict[Part, Values]()
    only = next(iter(entry.package.files)) if len(entry.package.files) == 1 else None
    steps = [step for step in entry.steps if step.name in base.seen and step.name in here.seen]
    for step in steps:
        name = str(step.name)
        old, new = (b"%d" % (side.seen[name].status or 0) for side in (base, here))
        if old != new:
            parts[Part(only, name, None)] = old, new
        for stream in STREAMS:
            if step.mode(stream) != "ignore":
                texts = base.stream(name, stream), here.stream(name, stream)
                parts |= _in_stream(entry, step, stream, texts, only)
    for file in sorted({*base.written, *here.written}):
        target, values = file_target(file), (base.file(file, tree), here.file(file, tree))
        last, owner = entry.steps[-1], file if file in entry.package.files else only
        modes = base.is_executable(file, tree), here.is_executable(file, tree)
        if not _agree(values, last, target):
            parts[Part(owner, str(last.name), target)] = values
        if modes[0] != modes[1] and None not in values and last.mode(target) != "ignore":
            parts[Part(owner, _MODE, target)] = b"%d" % modes[0], b"%d" % modes[1]
    return parts


def _agree(values: Values, step: Step, target: Target) -> bool:
    (old, new), mode = values, step.mode(target)
    if old == new or mode == "ignore":
        return True
    # An output has no wildcards, since nobody wrote it.
    is_loose = mode not in ("exact", "wildcard") and old is not None and new is not None
    return is_loose and agree(old or b"", new or b"", mode, step.allowance)


def _in_stream(
    entry: Entry, step: Step, stream: Target, texts: tuple[bytes, bytes], only: str | None
) -> dict[Part, Values]:
    if _agree(texts, step, stream):
        return {}
    if only or step.mode(stream) in ("json", "jsonl"):
        return {Part(only, step.name, stream): texts}
    old, new = (parts_by_file(text, entry.package.files) for text in texts)
    pairs = {file: (old.get(file, b""), new.get(file, b"")) for file in {**old, **new}}
    differing = {file: pair for file, pair in pairs.items() if not _agree(pair, step, stream)}
    if not differing:
        # Each file's lines are the same, so only the order of the files is left to differ.
        was, now = (_IN_ORDER + "\n".join(map(ascii, side)).encode() for side in (old, new))
        return {Part(None, step.name, stream): (was, now)}
    return {Part(file, step.name, stream): pair for file, pair in differing.items()}


def differences_in(part: Part, values: Values, entry: Entry) -> Iterator[Difference]:
    old, new = values
    if part.target is None:
        text = f"exits with {int(new or 0)}, where the base exits with {int(old or 0)}"
        yield Difference(Cause.of("status", text))
    elif part.step == _MODE:
        yield file_difference("changes the execute bit of", part.target.path)
    elif (new or b"").startswith(_IN_ORDER):
        yield Difference(Cause.of("lines", "reports the files in another order"), "", "")
    elif old is None:
        yield file_difference("writes", part.target.path)
    elif new is not None and any(is_binary(Content(each), part.target) for each in (old, new)):
        name = part.target.path or part.target.kind
        yield file_difference("has other bytes in", name)
    else:
        step = next(step for step in entry.steps if step.name == part.step)
        mode = "exact" if step.mode(part.target) == "wildcard" else step.mode(part.target)
        name_in_step = GoldenName(step.name, part.target)
        if part.file and part.target.is_stream:
            old, new = (_in_one_word(part.file, text or b"") for text in (old, new))
        wrong = OutputDiffers(name_in_step, None, old, new, mode, step.allowance)
        files = {part.file: entry.package.files[part.file]} if part.file else {}
        found = output_differences(wrong, replace(entry, package=Tree(files)))
        yield from map(_as_count, found)


def _in_one_word(file: str, output: bytes) -> bytes:
    """With spaces, a file's name would be taken for words of the message."""
    return output.replace(encode(file), encode(file.replace(" ", "\u2423")))


def is_of_numbers(difference: Difference) -> bool:
    """Whether only a number differs."""
    old, new = difference.old, difference.new
    return bool(old and new) and old != new and _blanked(old or "") == _blanked(new or "")


def _blanked(text: str) -> str:
    return re.sub(r"\d+(?:( \w+?)s?\b)?", r"N\1", text)


def _as_count(difference: Difference) -> Difference:
    """A summary has other numbers for each project, which would each be a cause."""
    cause, text = difference.cause, difference.new or ""
    if cause is None or cause.kind != "lines" or not is_of_numbers(difference):
        return difference
    if not re.search(r"\d (?:[a-z]+ )?(?:error|warning|file|problem|issue|fix|offense|note)", text):
        return difference
    return replace(
        difference,
        cause=Cause.of("count", f"another count in `{_blanked(without_names(text.strip()))}`"),
    )
