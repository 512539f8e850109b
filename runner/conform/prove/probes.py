"""Whether a variant's change really names the item that it claims to cover."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, filterfalse, pairwise

from msgspec.structs import replace

from conform.common.text import decode
from conform.model.entry import Entry
from conform.model.schema.files import Inventory
from conform.model.schema.values import Variables, Words
from conform.model.schema.variants import Variant


def spelling(variant: Variant, cover: str, inventory: Inventory, item: str, surface: str) -> str:
    spelled = variant.spelled
    if isinstance(spelled, dict):
        keys = (cover, cover.partition(":")[2], surface, item)
        spelled = next((spelled[key] for key in keys if key in spelled), None)
    template = inventory.spelled.get(surface, "{item}")
    shouted = re.sub(r"\W", "_", item).upper()
    return spelled or template.replace("{item}", item).replace("{ITEM}", shouted)


def names(entry: Entry, variant: Variant, word: str, surface: str) -> bool:
    """Whether the change has a word in it. On the surface `flag`, `env` or `file`, just there."""
    places = {
        "flag": list(_changed_arguments(entry, variant)),
        "env": list(_changed_variables(entry, variant)),
        "file": list(_changed_lines(entry, variant)),
    }
    texts = places.get(surface, chain(*places.values()))
    # `strict` is named by `--strict=1`, but not by `--no-strict`, `strict-ish` or `strict.level`.
    dashes = "" if word.startswith("-") else "-*"
    whole = re.compile(rf"(?<![\w-]){dashes}{re.escape(word)}(?![\w-]|\.\w)")
    return bool(word.strip()) and any(map(whole.search, texts))


def without(entry: Entry, variant: Variant, word: str) -> Variant | None:
    """The variant less an item in its arguments or variables, if it changes more than that."""
    dashes = "" if word.startswith("-") else "-*"
    is_item = re.compile(rf"{dashes}{re.escape(word)}(?:=.*)?", re.DOTALL).fullmatch
    # Where the entry has the item too, the probe changes only its value.
    if any(word in step.env or any(map(is_item, step.args or ())) for step in entry.steps):
        return None
    rest = replace(
        variant,
        args=variant.args and Words(filterfalse(is_item, variant.args)),
        extra_args=Words(filterfalse(is_item, variant.extra_args)),
        env=Variables({name: text for name, text in variant.env.items() if name != word}),
    )
    changes = (rest.args, rest.extra_args, rest.env, rest.files, rest.rewrite, rest.transform)
    return rest if rest != variant and (any(changes) or rest.subject) else None


def _changed_arguments(entry: Entry, variant: Variant) -> Iterator[str]:
    changed: list[str] = []
    for step in filter(variant.reaches, entry.steps):
        if not step.takes_args:
            continue
        if variant.args is not None:
            own = step.args or ()
            changed += [*_only_in(variant.args, own), *_only_in(own, variant.args)]
        else:
            changed += variant.extra_args
    values = variant.values if isinstance(variant.values, tuple) else ("",)
    return (word.replace("{value}", value) for word in changed for value in values)


def _only_in(words: Sequence[str], others: Sequence[str]) -> Iterator[str]:
    """The words that `others` lacks. A value brings the word before it, which may be its flag."""
    for before, word in pairwise(("", *words)):
        if words.count(word) > others.count(word):
            yield from [word] if word.startswith("-") else [before, word]


def _changed_variables(entry: Entry, variant: Variant) -> Iterator[str]:
    for name, value in variant.env.items():
        if any(step.env.get(name) != value for step in filter(variant.reaches, entry.steps)):
            yield f"{name}={value}"


def _changed_lines(entry: Entry, variant: Variant) -> Iterator[str]:
    for name, text in variant.files.items():
        old = decode(entry.package.read(name).read()) if name in entry.package.files else ""
        before, after = Counter(old.splitlines()), Counter(text.splitlines())
        yield from (before - after) + (after - before)
