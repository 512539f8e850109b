"""Steps, and what is asked of their results."""

from typing import Annotated, Any, Literal

from msgspec import field

from conform.common.globs import fits_file
from conform.model.goldens import Target, file_target
from conform.model.schema.values import (
    REFUSING,
    Command,
    Files,
    InnerPath,
    InnerPaths,
    Name,
    Regex,
    SignalName,
    Statuses,
    Table,
    Text,
    Texts,
    Variables,
    Words,
    doc,
)

Stream = Literal["stdout", "stderr"]
Mode = Literal["exact", "wildcard", "unordered", "spaces", "json", "jsonl", "numeric", "ignore"]
ASSERTIONS = (
    *("equals", "contains", "lacks", "matches", "lacks_match"),
    *("count", "same_as", "differs_from"),
)
ARGS = "{args}"
MOST_SECONDS = 7 * 24 * 3600


class Expect(Table, frozen=True):
    """One assertion on a stream or a file."""

    stream: Annotated[Stream | None, doc("The stream to look at; stdout by default.")] = None
    file: Annotated[InnerPath | None, doc("A file in the package to look at instead.")] = None
    at: Annotated[str | None, doc("A JSON pointer: look at that value alone.")] = None
    equals: Annotated[Any, doc("The whole text or, with `at`, the JSON value.")] = None
    contains: Annotated[Any, doc("Text in it or, with `at`, an item or key too.")] = None
    lacks: Annotated[Any, doc("The opposite of `contains`. Not a golden by itself.")] = None
    matches: Annotated[Regex | None, doc("A pattern that is found in it.")] = None
    lacks_match: Annotated[Regex | None, doc("A pattern that is not. Not a golden either.")] = None
    count: Annotated[int | None, doc("Its number of lines or, with `at`, of items.")] = None
    same_as: Annotated[InnerPath | None, doc("A file that it equals; `at` applies to both.")] = None
    differs_from: Annotated[InnerPath | None, doc("A file that exists and differs.")] = None

    @property
    def kinds(self) -> list[str]:
        return [kind for kind in ASSERTIONS if getattr(self, kind) is not None]

    @property
    def forbids(self) -> bool:
        """Whether it only says what must not be there."""
        return self.lacks is not None or self.lacks_match is not None

    @property
    def target(self) -> Target:
        return file_target(self.file) if self.file else Target(self.stream or "stdout")

    @property
    def other_file(self) -> str | None:
        """The file that the target is compared with."""
        return self.same_as or self.differs_from


class Turn(Table, frozen=True):
    """One turn of a dialogue. With several keys, `expect` comes first."""

    expect: Annotated[Regex | None, doc("Wait for output that matches this.")] = None
    send: Annotated[str | None, doc("Type this line.")] = None
    control: Annotated[str | None, doc("Press Ctrl and this letter.")] = None


class StepTable(Table, frozen=True):
    """One process run inside an entry."""

    name: Annotated[Name, doc("Required and unique; names the step's golden files.")] = field(
        default_factory=Name
    )
    args: Annotated[Words | None, doc("Arguments for the subject, passed as written.")] = None
    run: Annotated[Command | None, doc("Another program to run instead of the subject.")] = None
    shell: Annotated[Text | None, doc("Or a line for `bash -o pipefail`.")] = None
    subject: Annotated[str | None, doc("One of `[subjects]` that takes `args`.")] = None
    cwd: Annotated[InnerPath | None, doc("The folder in the package to run in.")] = None
    env: Annotated[Variables, doc("Further variables.")] = field(default_factory=Variables)
    unset: Annotated[Texts, doc("Variables to remove.")] = Texts()
    files: Annotated[Files, doc("Paths and texts, written before it starts.")] = field(
        default_factory=Files
    )
    timeout: Annotated[float, doc("Seconds that it may take.", gt=0, le=MOST_SECONDS)] = 30
    max_output: Annotated[int, doc("Bytes that it may print on each stream.", gt=0)] = 64 << 20
    stdin: Annotated[InnerPath | None, doc("A file in the package to read.")] = None
    input: Annotated[str | None, doc("Or the text to read.")] = None
    save: Annotated[InnerPath | None, doc("A file in the package to keep stdout in.")] = None
    exit: Annotated[Statuses | None, doc('The status, a list or `"nonzero"`; 0 by default.')] = None
    signal: Annotated[SignalName | None, doc("Or the signal that it must die on.")] = None
    stdout: Annotated[Mode, doc("How stdout is compared with its golden.")] = "exact"
    stderr: Annotated[
        Literal[Mode, "stdout"], doc("Likewise, or `stdout` to merge it into that stream.")
    ] = "exact"
    crlf_as_lf: Annotated[bool, doc("On Windows, read CRLF in its text output as LF.")] = False
    compare_files: Annotated[
        Mode | dict[str, Mode], doc("How files are compared; a table is keyed by glob.")
    ] = "exact"
    tree: Annotated[InnerPaths, doc("Folders whose goldens list every file.")] = InnerPaths()
    crash_reports: Annotated[bool, doc("Whether a stack trace fails it unless pinned.")] = True
    tolerance: Annotated[float, doc("How far numbers may differ.", ge=0, le=1e300)] = 0
    relative: Annotated[bool, doc("Whether `tolerance` is a share of the golden's number.")] = False
    expect: Annotated[tuple[Expect, ...], doc("Assertions on streams and files.")] = ()
    absent: Annotated[
        InnerPaths, doc("Paths or globs that must not exist after. `cwd` does not move them.")
    ] = InnerPaths()
    writes: Annotated[InnerPaths | None, doc("Globs outside which nothing may change.")] = None
    always: Annotated[bool, doc("Clean-up: it runs after a failure or an interrupt too.")] = False
    ready: Annotated[Regex | None, doc("Run in the background; go on at this output.")] = None
    stop: Annotated[SignalName, doc("The signal that ends a `ready` step.")] = field(
        default_factory=lambda: SignalName("SIGTERM")
    )
    grace: Annotated[float, doc("Seconds that it then gets.", gt=0, le=MOST_SECONDS)] = 1
    dialogue: Annotated[tuple[Turn, ...] | None, doc("Run on a terminal, with these turns.")] = None
    when: Annotated[InnerPaths | None, doc("Run only if the package has such a file.")] = None
    asserts: Annotated[Regex | None, doc("A `when` file that matches this is a golden.")] = None
    ran: Annotated[Regex | None, doc("Output must match; group 1 counts the tests.")] = None


class Refusal(Table, frozen=True):
    """How the subject refuses a package."""

    args: Annotated[Words | None, doc("The step of an entry that has only refuses.txt.")] = None
    pattern: Annotated[
        Regex | None,
        doc("Matches one diagnostic: `code`, `path`, `line`, `column`, `level`, `message`."),
    ] = None
    stream: Annotated[Stream | None, doc("The stream that has them; both by default.")] = None
    exit: Annotated[Statuses, doc("The statuses that mean refused.")] = Statuses((1,))
    levels: Annotated[Texts, doc("The levels that refuse; all by default.")] = Texts()
    remarks: Annotated[
        Texts, doc("Levels that need annotations only in an entry that has one of that level.")
    ] = Texts()
    repeats: Annotated[Literal["count", "ignore"], doc("Whether repeated codes count.")] = "count"
    further: Annotated[
        Literal["forbid", "allow"], doc("`allow` acts as a `...` in every list of codes.")
    ] = "forbid"

    @property
    def possible_statuses(self) -> tuple[int, ...]:
        """Those of a refusal that states none. Only a corpus with a [refusal] narrows them."""
        return self.exit if self.pattern else tuple(REFUSING)

    def refuses(self, level: str) -> bool:
        if not self.levels:
            return level.lower() not in map(str.lower, self.remarks)
        return level.lower() in map(str.lower, self.levels)


class Normalizer(Table, frozen=True):
    """A rewrite of actual output before it is compared."""

    pattern: Annotated[Regex, doc("What to find.")]
    replace: Annotated[str, doc("What to put there; `\\1` is the first group.")]
    within: Annotated[Texts, doc("`stdout`, `stderr` or globs of files; all by default.")] = field(
        name="in", default=Texts()
    )

    def applies_to(self, target: Target) -> bool:
        if target.is_stream:
            return target.kind in self.within or not self.within
        return any(fits_file(target.path, glob) for glob in self.within) or not self.within
