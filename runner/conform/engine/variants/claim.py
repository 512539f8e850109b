"""An entry with a variant's change to its steps, and the variant's claim as its goldens.

Under `same`, all of the entry's answer holds. Under `refused`, a subject step must exit with a
refusal status and print a diagnostic, and no other output is compared.

Under `different`, the entry's answer must fail and the variant's hold: `golden/@NAME/`, `refuses`
or `expect`. Its answer for a stream or a file takes the place of the entry's assertions on that.
But text that the entry forbids stays forbidden unless that answer spells it out, and the variant's
own `lacks` sets aside only an answer that has the text. Its answer for either stream also takes the
place of the annotated diagnostics of that step and earlier ones. A step that refuses is held only
to the variant's own answer.

`[VALUE]` is escaped as each comparison needs. The hostile values have spaces, a dash, quotes,
globs, shell syntax, line ends, Unicode, the empty string and `../`. At worst one makes a file
`conform-canary` in the scratch folder, which is a finding.
"""

import re
from collections.abc import Sequence
from glob import escape
from typing import Any

from msgspec.structs import replace

from conform.common.content import Content
from conform.common.text import decode
from conform.corpus.refuses import refuses_of
from conform.judge.compare import VALUE, spelling
from conform.model.checks import Dialect
from conform.model.diagnostics import RefusalChecks, Refuses
from conform.model.entry import Entry
from conform.model.goldens import Golden, GoldenName, Goldens
from conform.model.plan import Layout
from conform.model.schema.files import SubjectSpec
from conform.model.schema.steps import Expect
from conform.model.schema.values import InnerPaths, Statuses, Words
from conform.model.schema.variants import Variant
from conform.model.step import Step, last_step, last_subject_step
from conform.system.environment import UTF8_LOCALE


def layout_of(variant: Variant) -> Layout | None:
    """The scratch layout that its transform asks for, if any."""
    transform = variant.transform
    return transform if transform in ("relocate", "symlink-root", "file-order") else None


def with_change(entry: Entry, variant: Variant, value: str | None, spec: SubjectSpec) -> Entry:
    """Apply a variant's arguments and variables. staging.py applies its changes to files."""
    kept = entry.configuration.extra_args if entry.configuration else ()
    steps = tuple(
        _changed_step(step, variant, value, spec, kept) if variant.reaches(step) else step
        for step in entry.steps
    )
    # A STEP.exit is the plain entry's, so no bless of a variant may change it.
    steps = tuple(replace(s, status_from="entry") if s.status_from == "file" else s for s in steps)
    return replace(entry, steps=steps, variants=(), gap=None)


def _changed_step(
    step: Step, variant: Variant, value: str | None, spec: SubjectSpec, kept: Sequence[str]
) -> Step:
    env = dict(variant.env)
    if variant.transform == "locale":
        is_plain = (spec.env | step.env | env).get("LC_ALL") in ("C", "POSIX")
        env |= dict.fromkeys(("LANG", "LC_ALL"), UTF8_LOCALE if is_plain else "C")
    if step.takes_args:
        new = variant.extra_args if variant.args is None else variant.args
        words = [word if value is None else word.replace("{value}", value) for word in new]
        # New arguments replace the entry's, but the configuration's stay.
        step = (
            step.with_args(words)
            if variant.args is None
            else replace(step, args=Words([*words, *kept]))
        )
    return step.with_env(env)


def with_claim(entry: Entry, variant: Variant) -> Entry:
    """Make the entry's answer that which the variant claims."""
    if variant.outcome == "same":
        return entry
    if variant.outcome == "refused":
        entry = without_dialects(entry, has_status=True)
        unchecked = tuple(map(_unchecked, entry.steps))
        return replace(entry, steps=unchecked, goldens={}, refuses=_refusal(entry, variant))
    own = entry.overlays.get(variant.like or variant.name, {})
    answered = _steps_answered(entry, variant, own)
    entry = without_dialects(entry, answered, has_status=bool(variant.exit))
    entry = replace(
        entry, steps=tuple(_without_expects_on(step, variant, own) for step in entry.steps)
    )
    entry = _with_ending(_with_expects(entry, variant, own), variant)
    goldens = {
        name: golden
        for name, golden in {**entry.goldens, **own}.items()
        if not (name.target.is_file or name.target.is_absence) or name.absence not in own
    }
    return replace(entry, goldens=goldens)


def _steps_answered(entry: Entry, variant: Variant, own: Goldens) -> int:
    """How many steps there are, up to the last one for whose streams the variant has an answer."""
    if variant.oracle or variant.refuses or not (own or variant.expect):
        return len(entry.steps)
    names = {name.step for name in own if name.target.is_stream}
    if any(expect.target.is_stream or variant.exit for expect in variant.expect):
        names.add(last_step(entry.steps).name)
    if any(step.script for step in entry.steps) and variant.expect:
        return len(entry.steps)
    return max((n for n, step in enumerate(entry.steps, 1) if step.name in names), default=0)


def _with_expects(entry: Entry, variant: Variant, own: Goldens) -> Entry:
    """A variant's assertions take the place of all that the last step says of the same things."""
    last = last_step(entry.steps)
    targets = {each.target for each in variant.expect if _replaces_the_answer(each, entry, last)}
    others = tuple(
        expect
        for expect in last.expect
        if expect.target not in targets or _still_forbids(expect, last, variant, own)
    )
    names = {GoldenName(last.name, target) for target in targets}
    files = sorted(name.target.path for name in names - own.keys() if name.target.is_file)
    last = replace(last, expect=others + variant.expect)
    last = _ignoring(last, list(filter(last.tree_of, files)))
    goldens = {name: golden for name, golden in entry.goldens.items() if name not in names}
    return replace(entry.with_step(last), goldens=goldens)


def _replaces_the_answer(expect: Expect, entry: Entry, step: Step) -> bool:
    """To forbid text is no answer, so it sets the entry's aside only if that has the text."""
    if not expect.forbids:
        return True
    golden = entry.goldens.get(GoldenName(step.name, expect.target))
    return not isinstance(expect.lacks, str | None) or _is_spelt_out(expect, golden, step.expect)


def _with_ending(entry: Entry, variant: Variant) -> Entry:
    """Whether the package is refused, and with which status."""
    last, refuses = last_step(entry.steps), entry.refuses
    if variant.refuses:
        refuses = _refusal(entry, variant)
    elif refuses and (variant.refuses is not None or 0 in (variant.exit or ())):
        last, refuses = last.with_exit(variant.exit or Statuses((0,))), None
    elif variant.exit:
        last = last.with_exit(variant.exit)
        refuses = refuses and replace(refuses, exit=variant.exit)
    return replace(entry.with_step(last), refuses=refuses)


def without_dialects(entry: Entry, count: int | None = None, *, has_status: bool = False) -> Entry:
    """The entry for a variant whose own answer takes the place of that in the source.

    With `count`, it does so only in that many of the first steps.
    """
    steps = []
    for step in entry.steps[:count]:
        follows = step.reads_diagnostics and not has_status
        steps.append(
            replace(
                step, excused=(), states_diagnostics=False, status_follows=follows, must_run=False
            )
        )
    if later := entry.steps[len(steps) :]:
        return replace(entry, steps=(*steps, *later))
    checks = tuple(check for check in entry.checks if not isinstance(check, Dialect))
    return replace(entry, steps=tuple(steps), checks=checks)


def _ignoring(step: Step, paths: Sequence[str]) -> Step:
    """Take files out of a step's tree, since assertions check them instead."""
    modes = (
        {"**": step.compare_files} if isinstance(step.compare_files, str) else step.compare_files
    )
    ignored = {f"./{escape(path)}": "ignore" for path in paths}
    return replace(step, compare_files={**modes, **ignored}) if paths else step


def _unchecked(step: Step) -> Step:
    return replace(
        step,
        stdout="ignore",
        stderr="stdout" if step.stderr == "stdout" else "ignore",
        expect=(),
        ran=None,
        tree=InnerPaths(),
    )


def _without_expects_on(step: Step, variant: Variant, own: Goldens) -> Step:
    """A variant's own golden takes the place of the entry's assertions on the same thing."""
    kept = tuple(
        expect
        for expect in step.expect
        if GoldenName(step.name, expect.target) not in own
        or _still_forbids(expect, step, variant, own)
    )
    return replace(step, expect=kept)


def _still_forbids(expect: Expect, step: Step, variant: Variant, own: Goldens) -> bool:
    """Text that the entry forbids stays forbidden, unless the variant's answer spells it out."""
    if not expect.forbids or expect.at is not None:
        return False
    return not _is_spelt_out(expect, own.get(GoldenName(step.name, expect.target)), variant.expect)


def _is_spelt_out(forbidden: Expect, golden: Golden | None, expects: Sequence[Expect]) -> bool:
    """Whether an answer has the text that a `lacks` or a `lacks_match` forbids."""
    stated = [decode(golden.content.read())] if golden else []
    for each in expects:
        if each.target == forbidden.target:
            parts = (each.equals, each.contains, each.matches and each.matches.pattern, each.at)
            stated += [str(part) for part in parts if part is not None]
    if forbidden.lacks_match:
        return any(map(forbidden.lacks_match.search, stated))
    return any(forbidden.lacks in text for text in stated)


def _refusal(entry: Entry, variant: Variant) -> Refuses:
    """A variant's refusal may come from any subject step, and must come by the last."""
    listed = refuses_of(variant)
    last = last_subject_step([step for step in entry.steps if not step.ready] or entry.steps)
    statuses = variant.exit or entry.refusal.possible_statuses
    others = tuple(
        step.name
        for step in entry.steps
        if step.takes_args and not step.always and step is not last
    )
    return replace(
        listed, step=last.name, exit=statuses, other_steps=others, instead=RefusalChecks()
    )


def with_refusal_checks(entry: Entry, variant: Variant) -> Entry:
    """Hold a step that refuses because of the variant to the variant's own goldens and assertions.

    The entry's are about a package that is accepted, so they say nothing of this refusal.
    """
    if not (entry.refuses and entry.refuses.instead):
        return entry
    goldens = {name: each for name, each in entry.goldens.items() if each.source != "entry"}
    last = last_step(entry.steps)
    expect = {str(last.name): last.expect[-len(variant.expect) :]} if variant.expect else {}
    return replace(entry, refuses=replace(entry.refuses, instead=RefusalChecks(goldens, expect)))


def with_value(entry: Entry, value: str | None) -> Entry:
    """Fill in `[VALUE]` in goldens and assertions, escaped as each comparison needs."""
    if value is None:
        return entry
    by_name = {str(step.name): step for step in entry.steps}
    goldens = {
        name: _filled_golden(golden, spelling(value, by_name[name.step].mode(name.target)))
        for name, golden in entry.goldens.items()
    }
    steps = tuple(
        replace(step, expect=tuple(_filled_expect(expect, value) for expect in step.expect))
        for step in entry.steps
    )
    return replace(entry, goldens=goldens, steps=steps)


def _filled_golden(golden: Golden, value: bytes) -> Golden:
    return replace(golden, content=Content(golden.content.read().replace(VALUE.encode(), value)))


def _filled_expect(expect: Expect, value: str) -> Expect:
    def filled(item: Any) -> Any:
        if isinstance(item, list):
            return [filled(each) for each in item]
        if isinstance(item, dict):
            return {filled(key): filled(each) for key, each in item.items()}
        return item.replace(VALUE, value) if isinstance(item, str) else item

    parts = {kind: filled(getattr(expect, kind)) for kind in ("equals", "contains", "lacks")}
    for kind in ("matches", "lacks_match"):
        if pattern := getattr(expect, kind):
            text = pattern.pattern.replace(VALUE, f"(?:{re.escape(value)})")
            parts[kind] = re.compile(text, pattern.flags)
    return replace(expect, **parts)
