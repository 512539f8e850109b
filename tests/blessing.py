"""Going through a review as a user without a terminal would."""

import hashlib
import shlex

EVERY_LABEL = ("--allow", "new,pinned,empty,codes,exit")
REASON = "the wording changed"


def accept_command(review, reason=REASON):
    """The command that a review ends with, less the program's name."""
    program, *words = shlex.split(review.stdout.splitlines()[-1])
    assert program == "conform"
    return [reason if word == "WHY" else word for word in words]


def accept(project, review, allow=EVERY_LABEL):
    words = accept_command(review)
    return project.conform(words[0], *allow, *words[1:])


def bless(project, *selectors, allow=EVERY_LABEL):
    return accept(project, project.run("--bless", *selectors), allow)


def recorded(goldens):
    """An entry's files for these goldens, as an earlier bless has left them."""
    record = "".join(
        f'[files."{name}"]\nsha256 = "{hashlib.sha256(text.encode()).hexdigest()}"\n'
        'reason = "it was right"\n'
        for name, text in goldens.items()
    )
    return {f"golden/{name}": text for name, text in (goldens | {"blessed.toml": record}).items()}
