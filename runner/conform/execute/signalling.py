"""Whether an entry may need the exact launcher. A wrong `no` only costs a second run."""

import re

from conform.common.patterns import deferred
from conform.common.text import decode
from conform.model.entry import Entry

_MOST_SCRIPT_BYTES = 1 << 16
_HINT = deferred(
    r"\b(?:p?kill\w*|timeout|trap|mkfifo|coproc|terminate|send_signal|SIG[A-Z]{3,})\b"
    r"|(?<![&>|<])&(?![&>])"
)


def may_signal(entry: Entry) -> bool:
    """Whether a script may send a signal, expect one, or talk to a subject that still runs."""
    texts: list[str] = []
    for step in entry.steps:
        if step.ready or step.signal or step.dialogue is not None:
            return True
        if not step.is_subject:
            texts += [step.script.text] if step.script else step.command_words
            texts += step.files.values()
    if not texts:
        return False
    names = set(re.findall(r"[\w.+-]+", " ".join(texts)))
    for tree in (entry.package, *entry.fixtures.values()):
        for name in tree.files:
            if name.rpartition("/")[2] in names:
                texts.append(decode(tree.read(name).head(_MOST_SCRIPT_BYTES)))
    return any(map(_HINT.search, texts))
