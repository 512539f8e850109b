r"""Holding a stream or a file against its golden.

`exact` compares bytes. The others forgive only this:

- `wildcard`: any text within a line at `[..]`, and any lines at a line `...`. A backslash before
  either makes it text, and `\\[..]` is a backslash before a wildcard.
- `unordered`: the order of lines. Repeats and the final newline count.
- `spaces`: what `diff -b` does.
- `json`: layout, key order, the spelling of a number, and a difference up to `tolerance`. Numbers
  are exact at any size, `true` is not `1`, and a repeated key or `NaN` is an error.
- `jsonl`: the same, for one value on each line. `at` sees them as a list.
- `numeric`: a difference up to `tolerance` in each number. Digits in a name or a version must be
  equal.
- `ignore`: everything but crashes, `misuse` patterns and annotated diagnostics.

Paths are replaced first, also in URLs and JSON; HOME, TMPDIR and fixtures lie in `[WORK]/..`.
Normalisers leave binary files alone. Crashes, diagnostics and `ran` are looked for before those
apply, with colour removed.
"""

from collections.abc import Container, Iterator
from functools import lru_cache
from typing import Any

from msgspec.structs import replace

from conform.common import wildcard
from conform.common.content import CHUNK, EMPTY, TooLarge
from conform.common.text import encode
from conform.judge.output import find_all, normalized, normalizers_for
from conform.model.entry import Entry
from conform.model.goldens import STDOUT, STREAMS, Golden, GoldenName, Goldens, Target, file_target
from conform.model.mismatches import OutputDiffers, TreeDiffers
from conform.model.observation import Observation
from conform.model.schema.steps import Mode
from conform.model.step import Step

VALUE = "[VALUE]"
"""In a golden, this stands for the value that a variant tries."""


def check_goldens(
    entry: Entry,
    step: Step,
    seen: Observation,
    goldens: Goldens,
    *,
    only_goldens: bool = False,
    excused: Container[Target] = (),
) -> Iterator[OutputDiffers | TreeDiffers]:
    """Compare a step's streams and files with their goldens.

    A stream that nothing else checks must be empty, unless `only_goldens` is set.
    """
    names = [GoldenName(step.name, each) for each in STREAMS if step.mode(each) != "ignore"]
    files = [name for name in goldens if name.step == step.name and name.target.is_file]
    names += [name for name in files if not step.tree_of(name.target.path)]
    for name in names:
        golden = goldens.get(name)
        is_compared = golden or not (
            only_goldens or name.target in excused or _may_print(name.target, step, seen)
        )
        if is_compared and (mismatch := _compare(entry, step, seen, name, golden)):
            yield mismatch
    for folder in step.tree:
        own = {n.target.path: goldens[n] for n in files if step.tree_of(n.target.path) == folder}
        if (own or not only_goldens) and (differs := _check_tree(entry, step, seen, folder, own)):
            yield differs


def _check_tree(
    entry: Entry, step: Step, seen: Observation, folder: str, goldens: dict[str, Golden]
) -> TreeDiffers | None:
    """`goldens` are those of the folder, by their paths in the package."""
    if seen.too_large:
        raise TooLarge(seen.too_large)
    paths = {path for path in (*goldens, *seen.files) if step.tree_of(path) == folder}
    names = (GoldenName(step.name, file_target(path)) for path in sorted(paths))
    compared = (
        _compare(entry, step, seen, name, goldens.get(name.target.path))
        for name in names
        if step.mode(name.target) != "ignore"
    )
    files = tuple(filter(None, compared))
    modes = tuple(
        path
        for path, golden in goldens.items()
        if path in seen.files and golden.executable != (path in seen.executables)
    )
    oddities = tuple(each for each in seen.oddities if step.tree_of(f"{each}/") == folder)
    return TreeDiffers(folder, files, modes, oddities) if files or modes or oddities else None


def _may_print(stream: Target, step: Step, seen: Observation) -> bool:
    """Whether something other than a golden accounts for what is on a stream."""
    content = seen.stream(stream)
    return bool(
        not content.size
        or is_accounted_for(stream, replace(step, ran=None))
        or (step.ran and any(find_all(step.ran, content, seen)))
    )


def is_accounted_for(stream: Target, step: Step) -> bool:
    """Whether a step's own keys may let a stream with no golden hold something."""
    return bool(
        step.ready
        or step.ran
        or step.dialogue is not None
        or (stream == STDOUT and step.save)
        or any(expect.target == stream for expect in step.expect)
    )


def _compare(
    entry: Entry, step: Step, seen: Observation, name: GoldenName, golden: Golden | None
) -> OutputDiffers | None:
    content, mode = seen.content(name.target), step.mode(name.target)
    if content is None:
        return OutputDiffers(name, golden, b"", None, mode, step.allowance)
    wanted = golden.content if golden else EMPTY
    normalizers = normalizers_for(entry, name.target, content)
    # A file that a step wrote may be pinned as it is, whatever the normalisers would make of it.
    as_is = mode == "exact" and not (normalizers and name.target.is_stream)
    is_added = name.target.is_file and not golden
    if as_is and not is_added and content.same_as(wanted):
        return None
    expected = wanted.read()
    if seen.crlf_as_lf and b"\r\n" in expected:
        seen = replace(seen, crlf_as_lf=False)
    actual = normalized(content, seen, normalizers)
    if not is_added and agree(expected, actual, mode if golden else "exact", step.allowance):
        return None
    return OutputDiffers(name, golden, expected, actual, mode, step.allowance)


def json_of(data: bytes, mode: Mode) -> Any:
    """The value of a text. JSON Lines read as a list. Raises ValueError with the reason."""
    from conform.judge import json_lines, json_values

    return json_lines.parse(data) if mode == "jsonl" else json_values.parse(data)


def agree(golden: bytes, actual: bytes, mode: Mode, tolerance: float) -> bool:
    if mode == "wildcard":
        from conform.judge import wildcards

        return wildcards.matches(golden, actual)
    if mode == "unordered":
        from conform.judge import unordered

        return unordered.agree(golden, actual)
    if mode == "spaces":
        from conform.judge import spaces

        return spaces.agree(golden, actual)
    if mode == "numeric":
        from conform.judge import numeric

        return numeric.agree(golden, actual, tolerance)
    if mode in ("json", "jsonl"):
        try:
            values = json_of(golden, mode), json_of(actual, mode)
        except ValueError:
            return False
        from conform.judge import json_values

        return json_values.equal(*values, tolerance)
    return golden == actual


def updated(golden: bytes, actual: bytes, mode: Mode, tolerance: float) -> bytes:
    """The golden for this output that keeps most of the old one. ValueError if none can match."""
    from conform.judge import json_lines, json_values, numeric, spaces, unordered, wildcards

    if mode == "wildcard":
        return wildcards.updated(golden, actual)
    if mode == "unordered":
        return unordered.updated(golden, actual)
    if mode == "spaces":
        return spaces.updated(golden, actual)
    if mode == "numeric":
        return numeric.updated(golden, actual, tolerance)
    if mode == "jsonl":
        return json_lines.updated(golden, actual, tolerance)
    if mode == "json":
        value = json_values.parse(actual)
        try:
            old = json_values.parse(golden)
        except ValueError:
            old = json_values.MISSING
        return encode(json_values.dump(json_values.toward(old, value, tolerance), "") + "\n")
    return actual


def unforgiven(golden: bytes, actual: bytes, mode: Mode, tolerance: float) -> bytes:
    """The output with the golden's own text wherever the comparison forgives what differs."""
    if mode in ("numeric", "spaces") or (mode == "wildcard" and can_be_aligned(golden, actual)):
        update = _last_updated if len(golden) + len(actual) <= CHUNK else updated
        return update(golden, actual, mode, tolerance)
    return actual


_last_updated = lru_cache(maxsize=1)(updated)
"""The diff of a failure and its causes ask for the same text, one after the other."""


def can_be_aligned(golden: bytes, actual: bytes) -> bool:
    """Whether an output is short enough to be lined up with the wildcards of its golden."""
    return len(actual) <= 2 * len(golden) + (8 << 20)


def spelling(value: str, mode: str) -> bytes:
    """A value as it stands in a golden that is compared in this mode."""
    if mode in ("json", "jsonl"):
        import json

        return json.dumps(value)[1:-1].encode()
    return wildcard.escape(encode(value)) if mode == "wildcard" else encode(value)
