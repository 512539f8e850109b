"""Suites that stay where they are, and answers that stand in the source."""

from typing import Annotated, Literal

from msgspec import field

from conform.model.schema.values import (
    InnerPath,
    InnerPaths,
    Regex,
    Statuses,
    Table,
    Text,
    Texts,
    doc,
)

Kind = Literal[
    "diagnostic",
    "stdout",
    "stderr",
    "exit",
    "args",
    "clean",
    "guards",
    "feature",
    "method",
    "class",
    "nothing",
]
FROM = "{from}/"
"""A glob of `with` that starts with this is read from the suite's folder."""
Match = Literal["contains", "whole", "pattern"]
Unstated = Literal["rejected", "clean", "unchanged"]


class Cases(Table, frozen=True):
    """Makes an entry of each file or folder that a glob matches."""

    match: Annotated[Texts, doc("Globs of the cases. One that ends in `/` takes folders.")]
    top: Annotated[Text, doc("Their folder; by default the group's own.")] = field(
        name="from", default_factory=lambda: Text(".")
    )
    exclude: Annotated[Texts, doc("Globs of what is no case.")] = Texts()
    further: Annotated[Texts | None, doc("Globs of further files, from the case's folder.")] = (
        field(name="with", default=None)
    )
    golden: Annotated[dict[str, Texts], doc("Where each golden lies, from the case's folder.")] = {}
    cwd: Annotated[InnerPath | None, doc("Where steps start, if not in the case's folder.")] = None
    unstated: Annotated[Unstated, doc("What holds for a case that states no answer.")] = "rejected"
    dialect: Annotated[str | None, doc("With `cram`, each case is a transcript.")] = None
    subject_at: Annotated[InnerPath | None, doc("A path in the copy that starts the subject.")] = (
        None
    )
    split: Annotated[Regex | None, doc("The line that starts a case. Groups: `name`, `codes`.")] = (
        None
    )
    main: Annotated[InnerPath | None, doc("The file for the text before the first member.")] = None
    members: Annotated[
        dict[str, str], doc("For each pattern of a line, the file that it starts.")
    ] = {}
    include: Annotated[
        dict[str, str], doc("For each pattern of a line, the name for the file in its group 1.")
    ] = {}
    trim: Annotated[bool, doc("Blank lines at the start of a member are dropped too.")] = False
    marker: Annotated[Regex | None, doc("A line with this must start a case or a member.")] = None
    comment: Annotated[Regex | None, doc("A line with this is left out.")] = None
    escape: Annotated[
        Regex | None, doc("A line with this is plain text, once this is removed.")
    ] = None

    @property
    def is_cut(self) -> bool:
        """Whether each file holds several files, or several cases."""
        return bool(self.split or self.members)


class AnnotationRule(Table, frozen=True):
    """How an answer is written beside the line that causes it."""

    comment: Annotated[str | None, doc("What starts a comment, for the built-in syntax.")] = None
    pattern: Annotated[Regex | None, doc("Or a pattern that reads one annotation.")] = None
    means: Annotated[Kind, doc("What the pattern reads.")] = "diagnostic"
    match: Annotated[Match, doc("How its text must fit a diagnostic's message.")] = "contains"
    ordered: Annotated[bool, doc("Diagnostics come in the order of a file's annotations.")] = False
    replace: Annotated[
        dict[str, str], doc("For each pattern in its text or message, what that stands for.")
    ] = {}
    paths: Annotated[InnerPaths, doc("Globs of the files that are read.")] = InnerPaths()
    level: Annotated[str | None, doc("The level, where the pattern has none.")] = None
    exit: Annotated[Statuses | None, doc("The status that such an annotation implies.")] = None
    step: Annotated[str | None, doc("The step; by default the last subject step.")] = None
    write: Annotated[str | None, doc("How bless spells one, such as `# E: {message}`.")] = None
    marker: Annotated[Regex | None, doc("Text that some pattern must read.")] = None

    @property
    def is_selective(self) -> bool:
        """False for a rule that takes every line of its `paths` for an annotation."""
        return not (self.pattern and self.pattern.search("any text"))

    def starts(self, text: str) -> bool:
        """Whether a text starts with such an annotation."""
        if self.pattern:
            return bool(self.pattern.match(text))
        return text.startswith(f"{(self.comment or '').strip()}~")

    def occurs_in(self, text: str) -> bool:
        if self.pattern:
            return bool(self.pattern.search(text))
        return f"{(self.comment or '').strip()}~" in text
