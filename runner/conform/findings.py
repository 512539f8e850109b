"""Findings, and the one table of their codes."""

from collections.abc import Iterable
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import force_setattr

from conform.common.text import visible

FAILED, USAGE, NO_VERDICT = 1, 2, 3


class Code(NamedTuple):
    exit: int
    meaning: str
    help: str


# fmt: off
MALFORMED = {
    "no-golden": Code(FAILED,
        "The entry has nothing to hold its result against. An exit status, an inherited assertion "
        "and `lacks` are not goldens.",
        "write a file in golden/, an `expect` or refuses.txt, or record one with `--bless`"),
    "no-provenance": Code(FAILED,
        "The entry's README.md does not say why it exists and how its answer is known.",
        "give README.md a `method:` line, and a `guards:` or `feature:` line"),
    "orphan-golden": Code(FAILED,
        "No step reads this file in golden/, so it looks like a check and is none.",
        "rename it after a step, or remove it"),
    "bad-entry": Code(FAILED,
        "A file of the entry or its group is malformed, or asks for something that cannot be done.",
        "correct it; `conform schema entry` describes the keys"),
    "vacuous-check": Code(FAILED,
        "A check would pass on any output.",
        "make it say something about the answer, or remove it"),
    "loose-file": Code(FAILED,
        "A file lies in corpus/ or a group, where it belongs to no entry and never runs.",
        "move it into an entry's folder, or out of the corpus"),
    "hidden-entry": Code(FAILED,
        "An entry lies inside another entry or a dot-folder, where it would never run.",
        "move it out, give the outer folder a group.toml, or name the package with `package`"),
    "unknown-class": Code(FAILED,
        "A `class` names no bug class in classes.toml.",
        "register the class, or correct the name; `conform classes` lists them"),
}
OBSERVED = {
    "golden-mismatch": Code(FAILED,
        "A stream or file differs from its golden. A stream with no golden must be empty.",
        "fix the subject or, if the new output is right, review it with `conform run --bless`"),
    "expect-failed": Code(FAILED,
        "An `expect` assertion does not hold, or a dialogue ended before the awaited text came.",
        "fix the subject, or correct the assertion"),
    "wrong-exit": Code(FAILED,
        "A step exited with a status that the entry does not allow.",
        "fix the subject, or set `exit` in the [[step]] or in [defaults]"),
    "missing-code": Code(FAILED,
        "The subject did not print a diagnostic code that the entry lists.",
        "fix the subject, or correct the listed codes"),
    "extra-code": Code(FAILED,
        "The subject printed a diagnostic code that the entry does not list.",
        "fix the subject, or list the code; a line `...` allows further codes"),
    "nothing-ran": Code(FAILED,
        "The output does not match the step's `ran` with a count of at least one.",
        "find out why the package's tests were not run, or correct `ran`"),
    "unexpected-file": Code(FAILED,
        "A step left a path that must be `absent`, changed one outside `writes`, or acted on a "
        "hostile value.",
        "fix the subject, or allow the path"),
    "escaped-path": Code(FAILED,
        "A path that a step names leads out of the scratch copy, through a link made as it ran.",
        "keep the step's files inside the package"),
    "crashed": Code(FAILED,
        "A step died on a signal or printed a `crash` pattern. No golden can accept that.",
        "fix the subject; `--keep` leaves the scratch copy and prints the command"),
    "misused": Code(FAILED,
        "A step printed a `misuse` pattern, so the subject never looked at the package.",
        "correct the step's arguments, or pin this text in a golden or `expect` if it is meant"),
    "timed-out": Code(FAILED,
        "A step was still running, or still awaited, after its `timeout`.",
        "fix the hang, or raise the step's `timeout`"),
    "too-much-output": Code(FAILED,
        "A stream passed the step's `max_output`, or something to compare is too large to load.",
        "fix the flood or, for large output, raise `max_output` and use `save` with `same_as`"),
    "not-started": Code(FAILED,
        "A step's program, folder or input is not there, or it ended before it was `ready`.",
        "correct the step, or name the program in `requires`"),
    "leaked-process": Code(FAILED,
        "A process outlived the entry, and was killed.",
        "wait for it, start it in a step with `ready`, or take \"processes\" out of `leaks`"),
    "leaked-temp": Code(FAILED,
        "Files were left in the entry's TMPDIR.",
        "make the subject clean up, or take \"temp\" out of `leaks`"),
    "worker-died": Code(FAILED,
        "The conform process that ran this entry was killed. Other entries are not affected.",
        "see whether the subject signals its parent, or the machine ran out of memory"),
    "inert-variant": Code(FAILED,
        "A variant proves nothing: its change changes nothing, a glob matches nothing, or a "
        "`different` result is the same.",
        "make the change reach the subject, or remove the variant"),
}
OTHERS = {
    "gap-closed": Code(FAILED,
        "An entry marked as a known failure passes.",
        "remove its [gap] table and golden/@gap/, so that it guards the fix"),
    "gap-changed": Code(FAILED,
        "A known failure now fails in another way than its [gap] table or golden/@gap/ says.",
        "look for a second bug, or update `findings` and golden/@gap/"),
    "rewrite-failed": Code(FAILED,
        "A variant's `rewrite` program did not succeed.",
        "fix the program; it runs in the scratch copy with CONFORM_SEED set"),
    "oracle-failed": Code(FAILED,
        "A variant's oracle did not end as the step declares, so it gave no answer to agree with.",
        "make the input valid for the oracle, or correct its command"),
    "skipped-in-ci": Code(FAILED,
        "A program is missing while CI is set, so a check that looks green never ran.",
        "install the program, or pass `--allow-skips`"),
    "bad-usage": Code(USAGE,
        "The command line is wrong.",
        "see `conform --help`"),
    "bad-config": Code(USAGE,
        "conform.toml or a file beside it is missing or malformed.",
        "correct it; `conform schema` lists the keys"),
    "empty-corpus": Code(USAGE,
        "There is no entry to run, so nothing is proven.",
        "add one with `conform new ENTRY`"),
    "no-match": Code(USAGE,
        "A selector matches nothing.",
        "`conform list` shows the entries"),
    "build-failed": Code(NO_VERDICT,
        "A `build` command failed. An older binary is never tested in its place.",
        "fix the build"),
    "subject-missing": Code(NO_VERDICT,
        "The subject's program is not there.",
        "build or install it, or correct `command`"),
    "wrong-origin": Code(NO_VERDICT,
        "The subject that would run does not come from the checkout under test.",
        "point `command` or `env` at {source}; for Python, set PYTHONPATH"),
    "all-skipped": Code(NO_VERDICT,
        "Every selected entry was skipped, so nothing is proven.",
        "install what the entries require, or run them on their platform"),
    "no-isolation": Code(NO_VERDICT,
        "`network = \"deny\"` is set, and the system gives no private network.",
        "on Linux allow user namespaces (on Ubuntu: `sysctl "
        "kernel.apparmor_restrict_unprivileged_userns=0`), or use `network = \"proxy\"`"),
    "io-error": Code(NO_VERDICT,
        "conform could not read or write one of its own files or folders.",
        "check the path, its permissions and the free space"),
    "internal-error": Code(NO_VERDICT,
        "conform itself has a bug.",
        "report it, with this message"),
    "interrupted": Code(NO_VERDICT,
        "A signal ended the run. The exit status is 128 plus its number.",
        "run it again"),
    "unstable-output": Code(FAILED,
        "Two runs in different folders gave different output, so neither can be a golden.",
        "make the output repeatable, or hide what varies with [[normalize]] or a wildcard"),
    "never-blessed": Code(FAILED,
        "`--bless` met a known failure. Its golden is the intended answer, and stays.",
        "edit a gap's goldens by hand, or select other entries"),
    "needs-review": Code(FAILED,
        "`--bless` has changes that nobody has accepted. They were not written.",
        "read the diffs, then accept them"),
    "needs-allow": Code(FAILED,
        "A labelled kind of change was not allowed, so `--bless` wrote nothing.",
        "read what the label means, then name it in `--allow`"),
    "stale-review": Code(FAILED,
        "The output or the goldens are no longer what was reviewed, so `--bless` wrote nothing.",
        "run `conform run --bless` and review again"),
    "bless-in-ci": Code(USAGE,
        "`--bless` was asked for with CI set, where nobody reviews.",
        "bless on your own machine, and commit the goldens"),
    "already-exists": Code(USAGE,
        "`init` or `new` would overwrite something.",
        "edit what is there, or choose another name"),
    "not-a-witness": Code(FAILED,
        "The entry passes on the base, so it would not have caught the bug.",
        "sharpen the entry, or check that the base has the bug"),
    "no-evidence": Code(NO_VERDICT,
        "A base or mutant does not build or start, is misused, or passes no control. Its failure "
        "says nothing about the bug.",
        "choose a base that works apart from the bug"),
    "bad-revision": Code(NO_VERDICT,
        "Git does not have the revision or the history that is needed.",
        "check the name; in a shallow clone, run `git fetch --unshallow`"),
    "bad-class": Code(FAILED,
        "A bug class in classes.toml is incomplete, or names something that is not there.",
        "complete the class"),
    "mutant-survived": Code(FAILED,
        "With the bug put back, every entry of its class still passes.",
        "add an entry or variant that fails with the patch applied"),
    "stale-mutant": Code(NO_VERDICT,
        "A mutant's patch no longer applies.",
        "put the bug back by hand, and save `git diff`: a mutant adds the bug, not the fix"),
    "null-survivor": Code(FAILED,
        "The entry passes against a subject that does nothing.",
        "pin something that only the real subject produces"),
    "unproven-fix": Code(FAILED,
        "There are more fix commits than new or changed entries that prove a fix.",
        "for each fix add a witness, in a class that has a variant and a caught mutant"),
    "uncovered-item": Code(FAILED,
        "An item of an inventory has no passing probe, refusal entry or exemption.",
        "add a variant with `covers`, or an entry that is refused with the code"),
    "bad-probe": Code(FAILED,
        "A variant `covers` an item that is not listed, or that its change does not name.",
        "correct `covers`, or give the item's spelling in `spelled`"),
    "bad-inventory": Code(FAILED,
        "An inventory's command failed or listed nothing.",
        "correct its `args`, `run` or `pattern`"),
    "inventory-mismatch": Code(FAILED,
        "Two inventories that must list the same items do not.",
        "add the item to one list, or take it from the other"),
    "stale-exemption": Code(FAILED,
        "An exemption's item is gone or covered, or its `check` no longer succeeds.",
        "remove the exemption from exemptions.toml"),
    "new-exemption": Code(FAILED,
        "An exemption that the base did not have. Exemptions may only shrink.",
        "cover the item with a probe instead"),
    "bad-report": Code(USAGE,
        "A file given to `merge` is not a JSON report of `conform run`.",
        "write each shard's report with `conform run --shard K/N --json FILE`"),
    "bad-shards": Code(FAILED,
        "The reports do not show that every entry ran exactly once on the same source.",
        "merge one report from each shard of one run"),
}
# fmt: on
CODES = MALFORMED | OBSERVED | OTHERS


class Finding(Struct, frozen=True):
    """One typed fault. Its text is made printable here, so that no report has to."""

    code: str
    message: str
    path: str = ""
    """Relative to the folder of conform.toml."""
    line: int | None = None
    step: str = ""
    variant: str | None = None
    seed: int | None = None
    value: str | None = None
    detail: str = ""
    help: str = ""
    status: int | None = None
    """The exit status that was wrong."""
    change: str = ""
    """How a variant changed the input."""

    def __post_init__(self) -> None:
        for field in ("code", "message", "path", "step", "variant", "value", "help"):
            if text := getattr(self, field):
                force_setattr(self, field, visible(text))
        for field in ("detail", "change"):
            force_setattr(self, field, "\n".join(map(visible, getattr(self, field).split("\n"))))
        if not self.help and self.code in CODES:
            force_setattr(self, "help", CODES[self.code].help)


class Fault(Exception):
    """Findings that end the work at hand."""

    def __init__(self, *findings: Finding) -> None:
        super().__init__(*findings)
        self.findings = findings


def fault(code: str, message: str, path: str = "", *, detail: str = "", help: str = "") -> Fault:
    return Fault(Finding(code, message, path, detail=detail, help=help))


def from_exception(error: Exception) -> tuple[Finding, ...]:
    if isinstance(error, Fault):
        return error.findings
    if isinstance(error, OSError):
        place = f": {error.filename}" if error.filename else ""
        return (Finding("io-error", f"{error.strerror or error}{place}"),)
    from traceback import extract_tb

    frames = (f"{frame.filename}:{frame.lineno}" for frame in extract_tb(error.__traceback__))
    return (Finding("internal-error", repr(error), detail="\n".join(frames)),)


def exit_status(findings: Iterable[Finding]) -> int:
    """A failure outranks the lack of a verdict."""
    statuses = {CODES[each.code].exit if each.code in CODES else FAILED for each in findings}
    return next((status for status in (USAGE, FAILED, NO_VERDICT) if status in statuses), 0)
