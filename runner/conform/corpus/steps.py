"""An entry's steps, from its own settings, its configuration and what it inherits."""

from collections.abc import Collection, Iterator, Sequence

from msgspec.structs import replace

from conform.common.text import suggestion
from conform.corpus.checks import step_faults
from conform.corpus.entry_file import OwnSettings
from conform.corpus.reading import text_of
from conform.corpus.settings import Settings, refusal_steps, with_defaults
from conform.corpus.unread_keys import unread_in_steps, unread_words
from conform.model.diagnostics import MESSAGE_ADVICE, Refuses
from conform.model.entry import Entry
from conform.model.findings import Finding, fault
from conform.model.goldens import EXIT, Golden, GoldenName
from conform.model.layout import ENTRY_FILE
from conform.model.schema.files import Config, EntryFile
from conform.model.schema.steps import ARGS, MOST_SECONDS
from conform.model.schema.values import Statuses
from conform.model.step import Step, last_step, last_subject_step


def declared_steps(
    own: OwnSettings, settings: Settings, config: str | None, refuses: Refuses | None
) -> tuple[Step, ...]:
    """Its own steps or else those that it inherits, before `when` leaves any out."""
    if own.steps:
        pairs = zip(own.steps, own.table.step, strict=True)
        return tuple(
            replace(
                with_defaults(keys, settings.defaults), own=table, must_run=not own.shares_steps
            )
            for keys, table in pairs
        )
    given = settings.configs[config].given_steps if config else ()
    if given and takes_config_steps(own, settings, refuses):
        return tuple(with_defaults(step, settings.defaults) for step in given)
    if refuses is None or (refuses.has_only_messages and settings.refusal.args is None):
        return settings.steps
    if settings.refusal.args is None:
        message = f"{refuses.path} needs steps in {ENTRY_FILE}, or a [refusal] with `args`"
        advice = "an entry with codes inherits no [[step]]; give [refusal] the `args` of that step"
        if settings.refusal.pattern is None:
            advice = MESSAGE_ADVICE
        elif not settings.steps_path:
            advice = 'add `args = "{file}"` to [refusal]'
        raise fault("bad-entry", message, refuses.path, help=advice)
    return refusal_steps(settings.refusal, settings.defaults)


def takes_config_steps(own: OwnSettings, settings: Settings, refuses: Refuses | None) -> bool:
    return not own.steps and not (refuses and settings.refusal.args is not None)


def idle_config(own: OwnSettings, config: Config) -> Iterator[Finding]:
    """For an entry that does not take a configuration's steps, and would pass in it untested."""
    changes_more = config.extra_args or config.env or config.subject
    if config.step and not changes_more and own.table.configs is None:
        lack = f"configuration `{config.name}` only replaces steps that this entry does not inherit"
        advice = "name the configurations that it is meant for in its `configs`"
        yield Finding("unread-setting", f"{own.path}: {lack}", own.path, help=advice)


def adapted(steps: Sequence[Step], file: EntryFile, config: Config | None) -> tuple[Step, ...]:
    """With the arguments and variables that the configuration and the entry add."""
    if config:
        steps = [step.with_args(config.extra_args).with_env(config.env) for step in steps]
    return tuple(step.with_args(file.extra_args) for step in steps)


def adaptation_faults(
    steps: Sequence[Step], own: OwnSettings, config: Config | None, subjects: Collection[str]
) -> Iterator[Finding]:
    """What the entry or its configuration asks of these steps in vain."""
    file, path, problems = own.table, own.path, list[str]()
    if own.steps:
        yield from step_faults(steps, path)
        yield from unread_in_steps(steps, own.steps, path)
    if file.extra_args:
        yield from unread_words(path, "the entry", "extra_args", file.extra_args)
    problems += _untaken_args(steps, file, config)
    for name in (config.subject if config else None, *(step.subject for step in steps)):
        if name is not None and name not in subjects:
            hint = suggestion(name, subjects)
            problems.append(f"the subject `{name}` is not in [subjects]{hint}")
    if file.exit and own.steps:
        given = own.steps[list(steps).index(last_subject_step(steps))]
        if "exit" in given or "signal" in given:
            problems.append("`exit` is given both for the entry and for its step; keep one")
    yield from (Finding("bad-entry", f"{path}: {problem}", path) for problem in problems)


def _untaken_args(steps: Sequence[Step], file: EntryFile, config: Config | None) -> Iterator[str]:
    takers = [step for step in steps if step.takes_args and not step.always]
    if file.extra_args and all(step.own and step.is_subject for step in takers):
        yield f"`extra_args` is for inherited subject steps or `{ARGS}`; it has none"
    if config and config.extra_args and steps and not takers:
        lack = f"configuration `{config.name}` adds arguments, and no step takes them"
        yield f"{lack}; place them with `{ARGS}`, or narrow `configs`"


def scaled(step: Step, factor: float) -> Step:
    timeout, grace = (min(each * factor, MOST_SECONDS) for each in (step.timeout, step.grace))
    return replace(step, timeout=timeout, grace=grace)


def status_in(golden: Golden) -> Statuses:
    """The status that a STEP.exit holds."""
    text = text_of(golden.content, golden.path, "bad-entry").strip()
    if not (text.isascii() and text.isdecimal() and len(text) < 4 and int(text) < 256):
        message = f"{golden.path} must hold one exit status, from 0 to 255"
        raise fault("bad-entry", message, golden.path, help="write 0, and bless if that is wrong")
    return Statuses([int(text)])


def with_statuses(entry: Entry, own: OwnSettings) -> Entry:
    """Apply the entry's `exit` and its STEP.exit files, which then leave its goldens."""
    if own.table.exit and entry.steps:
        last = last_subject_step(entry.steps)
        entry = entry.with_step(last.with_stated_exit(own.table.exit, "entry"))
    if not (entry.overlays or any(name.target == EXIT for name in entry.goldens)):
        return entry
    goldens = dict(entry.goldens)
    for step in entry.steps:
        name = GoldenName(step.name, EXIT)
        if (golden := goldens.pop(name, None)) is None:
            continue
        by_hand = step.status_from == "entry" or (step.own and (step.own.exit or step.own.signal))
        if by_hand and name.file() not in entry.places.overlaid:
            message = f"both {golden.path} and {own.path} say how step `{step.name}` ends"
            raise fault("bad-entry", message, golden.path, help="keep one of them")
        entry = entry.with_step(step.with_stated_exit(status_in(golden), "file"))
    entry = replace(entry, goldens=goldens)
    return _with_variant_statuses(entry) if entry.steps else entry


def _with_variant_statuses(entry: Entry) -> Entry:
    name = GoldenName(last_step(entry.steps).name, EXIT)
    overlays = {key: dict(layer) for key, layer in entry.overlays.items()}
    stated = {
        str(variant.name): status_in(overlays[variant.name].pop(name))
        for variant in entry.variants
        if variant.has_own_goldens and not variant.exit and name in overlays.get(variant.name, ())
    }
    variants = (replace(v, exit=stated.get(v.like or v.name, v.exit)) for v in entry.variants)
    return replace(entry, variants=tuple(variants), overlays=overlays)
