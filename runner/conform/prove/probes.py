"""Whether a variant's change really names the item that it claims to cover."""

import re
from collections.abc import Iterator

from conform.common.content import Content
from conform.common.text import decode
from conform.model import Entry
from conform.schema.files import Inventory
from conform.schema.variants import Variant


def spelling(variant: Variant, cover: str, inventory: Inventory, item: str, surface: str) -> str:
    spelled = variant.spelled
    if isinstance(spelled, dict):
        keys = (cover, cover.partition(":")[2], surface, item)
        spelled = next((spelled[key] for key in keys if key in spelled), None)
    template = inventory.spelled.get(surface, "{item}")
    shouted = re.sub(r"\W", "_", item).upper()
    return spelled or template.replace("{item}", item).replace("{ITEM}", shouted)


def names(entry: Entry, variant: Variant, word: str, surface: str) -> bool:
    """The surfaces `flag`, `env` and `file` must be reached in that very way."""
    places = {
        "flag": list(_changed_arguments(entry, variant)),
        "env": [f"{name}={value}" for name, value in variant.env.items()],
        "file": list(_changed_lines(entry, variant)),
    }
    texts = (
        places.get(surface) if surface in places else [t for each in places.values() for t in each]
    )
    whole = re.compile(rf"(?<![\w-]){'' if word[:1] == '-' else '-*'}{re.escape(word)}(?![\w-])")
    return bool(word.strip()) and any(map(whole.search, texts or ()))


def _changed_arguments(entry: Entry, variant: Variant) -> Iterator[str]:
    """Those added or taken away, each with the word before it, which may be its flag."""
    changed = list(variant.extra_args)
    for step in entry.steps:
        if (
            variant.args is None
            or step.args is None
            or (variant.steps and step.name not in variant.steps)
        ):
            continue
        for words, others in ((variant.args, step.args), (step.args, variant.args)):
            for before, word in zip(("", *words), words, strict=False):
                if word not in others:
                    changed += [word] if word[:1] == "-" else [before, word]
    values = variant.values if isinstance(variant.values, tuple) else ("",)
    return (word.replace("{value}", value) for word in changed for value in values)


def _changed_lines(entry: Entry, variant: Variant) -> Iterator[str]:
    for name, text in variant.files.items():
        path = f"{entry.package.folder}/{name}"
        old = decode(Content.of_file(path).read()) if name in entry.package.files else ""
        yield from set(old.splitlines()) ^ set(text.splitlines())
