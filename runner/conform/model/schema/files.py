"""The top level of each TOML file."""

from typing import Annotated, Literal

from msgspec import field

from conform.model.schema.cases import AnnotationRule, Cases
from conform.model.schema.steps import Normalizer, Refusal, StepTable
from conform.model.schema.values import (
    Command,
    InnerPath,
    InnerPaths,
    Name,
    Names,
    Regex,
    Statuses,
    Table,
    Text,
    Texts,
    Variables,
    Words,
    doc,
)
from conform.model.schema.variants import Variant


class SubjectSpec(Table, frozen=True):
    """A program under test."""

    command: Annotated[Command, doc("How to start it. It or `env` must mention `{source}`.")]
    source: Annotated[Text, doc("The checkout under test, from the folder of conform.toml.")] = (
        field(default_factory=lambda: Text("."))
    )
    build: Annotated[tuple[Command, ...] | None, doc("Commands run once a run, in `source`.")] = (
        None
    )
    env: Annotated[Variables, doc("Variables for every step.")] = field(default_factory=Variables)
    installed: Annotated[bool, doc("It is an installed program, not built from source.")] = False
    names: Annotated[Names, doc("What scripts call it. These come first on their PATH.")] = Names()
    preload: Annotated[Texts, doc("Python modules to import once, for a warm start.")] = Texts()
    version: Annotated[Words, doc("Arguments that print its version, for reports.")] = Words()
    origin: Annotated[Words, doc("A command whose printed path must lie in `source`.")] = Words()
    crash: Annotated[tuple[Regex, ...], doc("Output that means a crash.")] = ()
    misuse: Annotated[tuple[Regex, ...] | None, doc("Output that means it was called wrongly.")] = (
        None
    )

    @property
    def mentions_source(self) -> bool:
        return any("{source}" in word for word in (*self.command, *self.env.values()))


class SandboxSpec(Table, frozen=True):
    """What an entry is kept from."""

    network: Annotated[
        Literal["allow", "deny", "proxy"],
        doc("`deny` leaves only a private loopback; `proxy` sets dead proxy variables."),
    ] = "allow"
    leaks: Annotated[
        tuple[Literal["processes", "temp"], ...], doc("What may not be left behind.")
    ] = ("processes",)
    pass_env: Annotated[Texts, doc("Variables, or globs of them, to let through.")] = Texts()


class Inventory(Table, frozen=True):
    """A list that the subject gives of its own flags, settings or codes."""

    name: Annotated[str, doc("What `covers` and exemptions call it.", pattern=r"^[^:]+$")]
    pattern: Annotated[Regex, doc("Matches one item: its first group, or all of it.")]
    args: Annotated[Words | None, doc("Arguments that make the subject list the items.")] = None
    run: Annotated[Command | None, doc("Another program that lists them.")] = None
    exit: Annotated[Statuses, doc("The statuses that the listing may end with.")] = Statuses((0,))
    covered_by: Annotated[str, doc("`probes`, `refusals`, or another inventory.")] = "probes"
    surfaces: Annotated[Texts, doc("Ways to set an item; each needs a probe.")] = Texts()
    spelled: Annotated[
        dict[str, str], doc("An item's spelling on each surface, with `{item}` or `{ITEM}`.")
    ] = {}


class Fixture(Table, frozen=True):
    """A fixture that is made once for each subject."""

    step: Annotated[
        tuple[StepTable, ...],
        doc("They run in a copy of fixtures/NAME, or an empty folder.", min_length=1),
    ]


class Sweep(Table, frozen=True):
    """Steps to run over real projects, which have no goldens."""

    name: Annotated[Name, doc("What `conform sweep` calls it.")]
    projects: Annotated[Texts, doc("Folders, globs of folders, and git URLs that end in @COMMIT.")]
    match: Annotated[Texts, doc("Globs of the files to sweep in each project.")]
    step: Annotated[
        tuple[StepTable, ...],
        doc("`{files}` is all those files, and `{file}` one for each start.", min_length=1),
    ]


class Contract(Table, frozen=True):
    """Which commits `conform contract` takes for fixes, and what it asks of each."""

    fix: Annotated[Regex | None, doc("Found in the message of a fix commit.")] = None
    paths: Annotated[InnerPaths, doc("Globs in `source`; a fix touches one.")] = InnerPaths()
    require: Annotated[
        Literal["witness", "class"],
        doc("`witness` asks for a variant and a mutant only of an entry that names a class."),
    ] = "class"


class Probe(Table, frozen=True):
    """A requirement that a command decides. It runs in `source`, with your environment."""

    run: Annotated[Command, doc("The command.")]
    matches: Annotated[Regex | None, doc("Found in its output. Without this, it must exit 0.")] = (
        None
    )


Requirement = str | Probe
Requires = Annotated[
    str | Probe | tuple[Requirement, ...],
    doc("Programs, probes, and platforms: `linux`, `darwin` or `windows`."),
]


def requirements(requires: Requires) -> tuple[Requirement, ...]:
    return requires if isinstance(requires, tuple) else (requires,)


class Config(Table, frozen=True):
    """A configuration. Each entry runs once in each."""

    name: Annotated[Name, doc("Its results are `ENTRY@NAME`, and its goldens in `golden/@NAME/`.")]
    extra_args: Annotated[Words, doc("Added to the arguments of subject steps.")] = Words()
    env: Annotated[Variables, doc("Further variables.")] = field(default_factory=Variables)
    subject: Annotated[str | None, doc("One of `[subjects]` to run instead.")] = None
    step: Annotated[tuple[StepTable, ...], doc("Steps that replace the inherited ones.")] = ()
    requires: Requires = ()


class Needs(Table, frozen=True, kw_only=True):
    """What an entry needs in order to run. Its own and the inherited ones add up."""

    fixtures: Annotated[InnerPaths, doc("Folders of fixtures/ to copy beside it.")] = InnerPaths()
    requires: Requires = ()
    locks: Annotated[Texts, doc("Entries that share a name never run at once.")] = Texts()


class Inheritable(Needs, frozen=True, kw_only=True):
    config: Annotated[tuple[Config, ...], doc("Configurations that entries run in.")] = ()
    refusal: Annotated[Refusal | None, doc("How the subject refuses a package.")] = None
    defaults: Annotated[StepTable | None, doc("A default for any step key but `name`.")] = None
    step: Annotated[tuple[StepTable, ...], doc("The steps of entries that have none.")] = ()
    normalize: Annotated[tuple[Normalizer, ...], doc("Rewrites of actual output.")] = ()
    annotation: Annotated[tuple[AnnotationRule, ...], doc("Answers in the source.")] = ()
    variant: Annotated[tuple[Variant, ...], doc("Variants that entries inherit.")] = ()


class ConformFile(Inheritable, frozen=True):
    """conform.toml"""

    format: Annotated[int, doc("2. Format 1 means the same.")]
    subject: Annotated[SubjectSpec, doc("The program under test.")]
    subjects: Annotated[dict[str, SubjectSpec], doc("Further subjects, by name.")] = {}
    fixture: Annotated[dict[str, Fixture], doc("Prepared fixtures, by name.")] = {}
    sandbox: Annotated[SandboxSpec, doc("What an entry is kept from.")] = SandboxSpec()
    inventory: Annotated[tuple[Inventory, ...], doc("Lists that must be covered.")] = ()
    contract: Annotated[Contract, doc("Which commits are fixes.")] = Contract()
    sweep: Annotated[tuple[Sweep, ...], doc("What `conform sweep` runs.")] = ()


class GroupProvenance(Table, frozen=True):
    """Stands in for the README of each entry in the group."""

    method: Annotated[str, doc("How the intended answers are known.")] = ""
    guards: Annotated[str, doc("The bug that the entries guard against.")] = ""
    feature: Annotated[str, doc("The feature that they show.")] = ""
    classes: Annotated[Texts, doc("Their bug class.")] = field(name="class", default=Texts())


class Gap(Table, frozen=True):
    """A known failure."""

    reference: Annotated[str, doc("Where the bug is tracked.")]
    findings: Annotated[tuple[str, ...], doc("The codes that it fails with today.", min_length=1)]
    configs: Annotated[Texts, doc("The configurations that it fails in; all by default.")] = Texts()
    variant: Annotated[str | None, doc("The variant that fails, if the entry itself passes.")] = (
        None
    )
    flaky: Annotated[bool, doc("It may also pass, so it proves nothing.")] = False


class EntryFile(Needs, frozen=True):
    """entry.toml"""

    step: Annotated[tuple[StepTable, ...], doc("Its own steps, in order.")] = ()
    variant: Annotated[tuple[Variant, ...], doc("Its own variants.")] = ()
    normalize: Annotated[tuple[Normalizer, ...], doc("Rewrites of actual output.")] = ()
    annotation: Annotated[tuple[AnnotationRule, ...], doc("Answers in the source.")] = ()
    gap: Annotated[Gap | None, doc("Marks a known failure.")] = None
    extra_args: Annotated[Words, doc("Added to inherited subject steps.")] = Words()
    exit: Annotated[Statuses | None, doc("The status of the last subject step.")] = None
    configs: Annotated[Texts | None, doc("The configurations that it runs in.")] = None
    package: Annotated[InnerPath | None, doc("The sub-folder that alone is the package.")] = None


class EntriesTable(EntryFile, frozen=True):
    """The keys of entry.toml, for the entries that a glob selects."""

    golden: Annotated[dict[str, str], doc("The text of each golden that an entry lacks.")] = {}
    recorded: Annotated[bool, doc("Its `exit` or `golden` was taken from the subject.")] = False
    provenance: Annotated[GroupProvenance | None, doc("Added to the group's.")] = None


class GroupFile(Inheritable, frozen=True):
    """group.toml"""

    provenance: Annotated[GroupProvenance | None, doc("For entries with no README.")] = None
    cases: Annotated[Cases | None, doc("A suite that stays where it is.")] = None
    entries: Annotated[dict[str, EntriesTable], doc("Settings by glob. A later one wins.")] = {}


class ClassGap(Table, frozen=True):
    """A part of a class that is still open."""

    description: Annotated[str, doc("What still goes wrong.")] = ""
    reference: Annotated[str, doc("Where it is tracked.")] = ""
    canary: Annotated[str | None, doc("A `[gap]` entry that shows it.")] = None


class BugClass(Table, frozen=True):
    """A kind of bug. Entries join it with `class:` in their README."""

    id: Annotated[str, doc("Unique and dotted.")] = ""
    invariant: Annotated[str, doc("What holds while the class is closed.")] = ""
    fixed_by: Annotated[Texts, doc("The fixes.")] = Texts()
    oracle: Annotated[
        str, doc("How answers are known: `relation`, `implementation`, `tool` or `table`.")
    ] = ""
    mutants: Annotated[Texts, doc("Patches that each put a real bug back.")] = Texts()
    tests: Annotated[Texts, doc("Test files outside the corpus.")] = Texts()
    gaps: Annotated[tuple[ClassGap, ...], doc("What is still open.")] = ()


class ClassesFile(Table, frozen=True):
    """classes.toml"""

    classes: Annotated[tuple[BugClass, ...], doc("Bug classes.")] = field(name="class", default=())


class Exemption(Table, frozen=True):
    """An inventory item that has no probe."""

    item: Annotated[str, doc("`INVENTORY:ITEM`, or `INVENTORY:ITEM@SURFACE`.")]
    reason: Annotated[str, doc("Why it cannot have one.")]
    check: Annotated[Words, doc("A command that succeeds while the reason holds.")] = Words()


class ExemptionsFile(Table, frozen=True):
    """exemptions.toml"""

    exempt: Annotated[tuple[Exemption, ...], doc("Exemptions.")] = ()


class Blessing(Table, frozen=True):
    """One file that `--bless` wrote."""

    sha256: Annotated[str, doc("The hash of what was written.")]
    reason: Annotated[str, doc("The reviewer's reason.")]
    replaces: Annotated[
        "Blessing | None", doc("The earlier record, kept until the new file is in place.")
    ] = None


class BlessedFile(Table, frozen=True):
    """golden/blessed.toml"""

    files: Annotated[dict[str, Blessing], doc("By name in golden/, or `refuses.txt`.")] = {}


FILES: dict[str, type[Table]] = {
    "conform": ConformFile,
    "group": GroupFile,
    "entry": EntryFile,
    "classes": ClassesFile,
    "exemptions": ExemptionsFile,
    "blessed": BlessedFile,
}
