"""Entries and variants that cannot run here, or were not asked for.

An entry is skipped where its `requires` names a missing program or another platform. With `CI` set,
and not `0` or `false`, a missing program or an unmet probe fails the run without `--allow-skips`.
So does an entry to which no configuration applies.

A configuration whose platform or probe does not hold gives no result, and is listed under
`not_applied`. A probe that names `{source}` runs after the build. One that cannot start, or that
fails without printing a match, is a missing program. If it starts the subject and that crashes, its
results fail everywhere.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from msgspec.structs import replace

from conform.common.text import clip, plain
from conform.engine.request import VariantFilter
from conform.judge.crash_reports import crash_line
from conform.model.entry import Entry
from conform.model.findings import Finding
from conform.model.results import Result, VariantResult
from conform.model.schema.files import Probe, Requirement, SubjectSpec, requirements
from conform.model.subject import Subjects
from conform.subject.requirements import Lack, unmet
from conform.system import abilities
from conform.system.commands import Completed
from conform.system.programs import shell_program
from conform.system.signals import signal_name

_TRANSFORM_NEEDS: dict[str | None, abilities.Ability] = {
    "symlink-root": "links",
    "file-order": "a chosen order of files",
}


def skipped_entry(entry: Entry, subjects: Subjects, *, skips_fail: bool) -> Result | None:
    """The result of an entry whose `requires` is not met here."""
    if entry.configs and entry.config is None:
        lack: Lack | None = Lack("missing", "none of its configurations applies here")
    elif absent := [name for name in entry.step_subjects if subjects.named.get(name) is None]:
        lack = Lack("missing", f"the subject `{min(absent)}` is not installed")
    else:
        lack = _system_lack(entry) if abilities.MAY_LACK_SOME else None
    crash_in = partial(crash_in_probe, subjects.main.spec)
    # Another platform comes first, since there its programs are not expected.
    for requires, env in _requirements(entry):
        other = unmet(requires, subjects.main.placeholders, env, crash_in) if requires else None
        lack = other if other and (not lack or other.kind in ("platform", "crash")) else lack
    return lack and skipped_for(entry, lack, skips_fail=skips_fail)


def crash_in_probe(spec: SubjectSpec, probe: Probe, ran: Completed) -> str:
    """Another program's traceback is an answer, as for a missing module. The subject's is not."""
    is_named = probe.run[0] in spec.names or probe.run[: len(spec.command)] == tuple(spec.command)
    if not (is_named or any("{source}" in word for word in probe.run)):
        return ""
    if ran.status < 0:
        return f"died on {signal_name(-ran.status)}"
    line = crash_line(plain(ran.output), spec.crash)
    return f"printed `{clip(line)}`" if line else ""


def _system_lack(entry: Entry) -> Lack | None:
    """What the entry's steps and files ask of this system in vain."""
    steps, trees = entry.steps, (entry.package, *entry.fixtures.values())
    needs: dict[abilities.Ability, bool] = {
        "terminals": any(step.dialogue is not None for step in steps),
        # A background step's `exit` is about what it does on its `stop` signal.
        "signals": any(s.signal or (s.ready and (s.exit or s.stop != "SIGTERM")) for s in steps),
        "links": any(tree.links for tree in trees),
    }
    for ability, is_needed in needs.items():
        if is_needed and not abilities.has(ability):
            return Lack("platform", _needs(ability))
    for shell in ("sh" if step.script else "bash" for step in steps if step.script or step.shell):
        if not shell_program(shell):
            return Lack("missing", f"needs {shell}, which is not installed")
    return None


def _needs(ability: abilities.Ability) -> str:
    return f"needs {ability}, which this system lacks"


def skipped_for(entry: Entry, lack: Lack, *, skips_fail: bool) -> Result:
    if lack.kind == "crash":
        return Result.of(entry).failing(
            Finding("crashed", lack.reason, entry.path, help="fix the subject")
        )
    fails = skips_fail and lack.kind != "platform"
    findings = (Finding("skipped-in-ci", lack.reason, entry.path),) if fails else ()
    return replace(Result.of(entry), state="skipped", reason=lack.reason, findings=findings)


def _requirements(entry: Entry) -> Iterator[tuple[Sequence[Requirement], Mapping[str, str]]]:
    """The entry's own and its configuration's, each with the variables that probes get."""
    config = entry.configuration
    yield entry.requires, config.env if config else {}
    if config:
        yield requirements(config.requires), config.env


def skipped_variants(
    entry: Entry, wanted: VariantFilter, subjects: Subjects, *, entry_failed: bool
) -> dict[str, VariantResult]:
    skipped = {}
    for variant in entry.variants:
        name, named = str(variant.name), filter(None, (variant.subject, variant.oracle))
        absent = [each for each in named if subjects.named.get(each) is None]
        if not wanted.wants(name):
            skipped[name] = VariantResult(name, "skipped", reason="not asked for")
        elif entry_failed:
            skipped[name] = VariantResult(name, "skipped", reason="the entry fails")
        elif absent:
            reason = f"the subject `{absent[0]}` is not installed"
            skipped[name] = VariantResult(name, "skipped", reason=reason, missing=True)
        elif (ability := _TRANSFORM_NEEDS.get(variant.transform)) and not abilities.has(ability):
            skipped[name] = VariantResult(name, "skipped", reason=_needs(ability), missing=True)
    return skipped


def with_skipped_variants_failing(result: Result) -> Result:
    """In CI, a variant that lacks its program fails its entry."""
    missing = [each for each in result.variants if each.missing]
    skips = [Finding("skipped-in-ci", v.reason, result.path, variant=v.name) for v in missing]
    return result.failing(*result.findings, *skips) if skips else result
