"""Variants: an entry run again with one change."""

from typing import Annotated, Literal

from msgspec import Meta, field

from conform.model.schema.steps import MOST_SECONDS, Expect, StepTable
from conform.model.schema.values import (
    Command,
    InnerPaths,
    Name,
    Statuses,
    Table,
    Texts,
    Variables,
    Words,
    doc,
)

MOST_SEEDS = 100_000
Transform = Literal[
    "relocate",
    "symlink-root",
    "file-order",
    "locale",
    "blank-lines",
    "comments",
    "crlf",
    "delete",
    "truncate",
    "garble",
]
DAMAGING = ("delete", "truncate", "garble")
FILE_TRANSFORMS = ("blank-lines", "comments", "crlf", *DAMAGING)


class Variant(Table, frozen=True):
    """A change to an entry, and a claim about what it does."""

    name: Annotated[Name, doc("Unique in the entry; its own goldens are in `golden/@NAME/`.")]
    entries: Annotated[Texts, doc("Outside entry.toml: globs of the entries it is for.")] = Texts()
    classes: Annotated[Texts, doc("Outside entry.toml: the class it is for.")] = field(
        name="class", default=Texts()
    )
    args: Annotated[Words | None, doc("Replaces the arguments of subject steps.")] = None
    extra_args: Annotated[Words, doc("Added to the arguments of subject steps.")] = Words()
    env: Annotated[Variables, doc("Further variables.")] = field(default_factory=Variables)
    steps: Annotated[Texts, doc("Limits arguments and `env` to these steps.")] = Texts()
    files: Annotated[dict[str, str], doc("Paths and texts, laid over the package.")] = {}
    subject: Annotated[str | None, doc("One of `[subjects]` to run instead.")] = None
    transform: Annotated[Transform | None, doc("A built-in change.")] = None
    paths: Annotated[InnerPaths, doc("Globs of the files to transform; all by default.")] = (
        InnerPaths()
    )
    prefix: Annotated[str | None, doc("What starts a comment, for `comments`.")] = None
    rewrite: Annotated[Command | None, doc("A program that changes the scratch copy.")] = None
    seeds: Annotated[
        Annotated[int, Meta(ge=1, le=MOST_SEEDS)] | None,
        doc("How many times to run `rewrite`; 1 by default."),
    ] = None
    timeout: Annotated[float, doc("Seconds for `rewrite`.", gt=0, le=MOST_SECONDS)] = 30
    oracle: Annotated[str | None, doc("One of `[subjects]`, whose results are the goldens.")] = None
    values: Annotated[
        tuple[str, ...] | Literal["hostile"] | None,
        doc("Each replaces `{value}` in arguments and `env`, and `[VALUE]` in goldens."),
    ] = None
    outcome: Annotated[Literal["same", "different", "refused"], doc("The claim.")] = "same"
    refuses: Annotated[Texts | None, doc("The codes that it is refused with.")] = None
    exit: Annotated[Statuses | None, doc("The status of the last or the refusing step.")] = None
    expect: Annotated[tuple[Expect, ...], doc("Its own assertions on the last step.")] = ()
    like: Annotated[str | None, doc("A `different` variant whose result it must have.")] = None
    covers: Annotated[Texts, doc("Items that it probes: `INVENTORY:ITEM[@SURFACE]`.")] = Texts()
    spelled: Annotated[
        str | dict[str, str] | None,
        doc("How the change spells the item; a table is keyed as in `covers`."),
    ] = None

    def reaches(self, step: StepTable) -> bool:
        """Whether its arguments and variables are for this step."""
        return step.name in self.steps or not self.steps

    @property
    def has_own_goldens(self) -> bool:
        """Whether `golden/@NAME/` holds its answer."""
        return self.outcome == "different" and not (self.like or self.oracle)
