"""`conform run --bless`: the review, on a terminal or by digest."""

import sys

import click
from msgspec.structs import replace

from conform.bless.propose import Changes, Plan, digest_of, propose
from conform.bless.record import LABELS
from conform.bless.review import Group, edit_lines, group_lines, grouped, labels_of
from conform.bless.write import write_changes
from conform.cli.session import Session
from conform.common.environment import in_ci
from conform.common.text import count, is_placeholder, some, suggestion, visible
from conform.findings import Finding, fault
from conform.report.text import summary

_ANSWERS = ("y", "yes", "n", "no", "", "q", "quit")
_NOT_REASONS = {
    "why",
    "reason",
    "wip",
    "xxx",
    "n/a",
    "na",
    "none",
    "bless",
    "blessed",
    "your reason",
}


def bless(session: Session) -> None:
    params = session.params
    if in_ci():
        raise fault("bless-in-ci", "CI is set, and goldens change only after a person's review")
    allowed = _allowed(params["allow"])
    if (params["accept"] is not None or params["reason"] is not None) and not _is_reason(
        params["reason"]
    ):
        raise click.UsageError(
            "--reason must say why the new output is right, and be no placeholder"
        )
    sites = session.select()
    plan = propose(
        session.project, sites, session.subjects_for(sites), session.options, session.console
    )
    _list_unblessable(session, plan)
    accepted: Changes = {}
    try:
        if params["accept"] is not None:
            chosen, reason = _by_digest(plan, params["accept"], allowed), params["reason"]
        elif sys.stdin.isatty() and session.console.stream.isatty():
            chosen, reason = _on_terminal(session, grouped(plan.changes), allowed)
        else:
            chosen, reason = {}, ""
            _print_review(session, plan)
        write_changes(session.project.root, chosen, reason.strip())
        accepted = chosen
    finally:
        _record_results(session, plan, accepted)
    if accepted:
        files = count(sum(map(len, accepted.values())), "file")
        session.console.say(f"blessed {files} in {count(len(accepted), 'entry', 'entries')}")
    elif not plan.changes:
        session.console.say("nothing to bless")
    session.report.details = {
        "digest": digest_of(plan.changes) if plan.changes else None,
        "blessed": list(accepted),
    }
    session.history.save(session.report.entries, {}, partial=False)


def _allowed(given: tuple[str, ...]) -> set[str]:
    kinds = {kind.strip() for text in given for kind in text.split(",")} - {""}
    for kind in kinds - LABELS.keys():
        raise click.UsageError(
            f"--allow takes {', '.join(LABELS)}, not `{kind}`{suggestion(kind, LABELS)}"
        )
    return kinds


def _is_reason(text: str | None) -> bool:
    bare = (text or "").strip(" \t.\"'<>[]{}$").lower()
    is_text = (text or "").replace("\n", " ").replace("\t", " ").isprintable()
    return is_text and len(bare) > 1 and bare not in _NOT_REASONS and not is_placeholder(text or "")


def _list_unblessable(session: Session, plan: Plan) -> None:
    stuck = [plan.results[name] for name in sorted(plan.results)]
    stuck = [result for result in stuck if result.status != "passed"]
    for result in stuck:
        session.console.result(result)
    gaps = [result for result in stuck if result.status == "gap"]
    paths = (f"corpus/{result.id}" for result in gaps)
    session.add(*(Finding("never-blessed", f"{path} is a [gap] entry", path) for path in paths))
    if never := [result.id for result in stuck if result.status != "skipped"]:
        session.console.say(f"never blessed: {some(never, 50)}", "")


def _by_digest(plan: Plan, digest: str, allowed: set[str]) -> Changes:
    if not plan.changes or digest != digest_of(plan.changes):
        raise fault("stale-review", f"the changes are not those that `{digest}` was given for")
    if needed := [label for label in labels_of(plan.changes) if label not in allowed]:
        meanings = "\n".join(f" {label}: {LABELS[label]}" for label in needed)
        raise fault(
            "needs-allow", f"these changes need --allow {','.join(needed)}", detail=meanings
        )
    return plan.changes


def _print_review(session: Session, plan: Plan) -> None:
    groups = grouped(plan.changes)
    if not groups:
        return
    console, params = session.console, session.params
    for number, group in enumerate(groups, 1):
        console.show([*group_lines(group, number, len(groups), console.context), ""])
    waiting = count(len(plan.changes), "entry has", "entries have")
    console.findings([Finding("needs-review", f"{waiting} changes, and nothing was written")])
    if labels := labels_of(plan.changes):
        console.say(f"  labelled changes also need --allow with their labels: {', '.join(labels)}")
    same = [f"--class={text}" for text in params["classes"]]
    same += [f"--guards={text}" for text in params["guards"]]
    same += ["--failed"] * params["failed"] + ["--no-build"] * params["no_build"]
    options = ["--bless", *same, "--accept", digest_of(plan.changes), "--reason", "WHY"]
    command = console.context.command("run", options, params["selectors"])

    def last_lines() -> str:
        console.say(summary(session.report), "To accept, say why in place of WHY:")
        return command

    session.summary = last_lines


def _on_terminal(session: Session, groups: list[Group], allowed: set[str]) -> tuple[Changes, str]:
    console, chosen = session.console, Changes()
    for number, group in enumerate(groups, 1):
        console.show(group_lines(group, number, len(groups), console.context))
        question = f"Accept? [y]es, [n]o, {'[d]iffs of all, ' * (len(group.changes) > 1)}[q]uit: "
        while (answer := _ask(session, question).lower()) not in _ANSWERS:
            for name, edits in group.changes.items() if answer[:1] == "d" else ():
                console.show(edit_lines(name, edits, console.context))
        if answer[:1] == "q":
            return {}, ""
        questions = (f"Allow `{label}`? [y/N]: " for label in group.labels if label not in allowed)
        if answer[:1] == "y" and all(
            _ask(session, each).lower() in ("y", "yes") for each in questions
        ):
            chosen |= group.changes
    reason = session.params["reason"]
    while chosen and not _is_reason(reason):
        reason = _ask(session, "Reason (why is the new output right?): ")
    return chosen, reason or ""


def _ask(session: Session, question: str) -> str:
    session.console.write(question)
    answer = sys.stdin.readline()
    if not answer:
        session.console.write("\n")
        raise fault("needs-review", "the review was left unfinished, so nothing was written")
    return answer.strip()


def _record_results(session: Session, plan: Plan, accepted: Changes) -> None:
    for name, result in plan.results.items():
        if name in accepted:
            wrote = any(edit.new is not None for edit in accepted[name])
            result = replace(result, golden="recorded" if wrote else result.golden)
        elif name in plan.changes:
            paths = (visible(f"corpus/{name}/{edit.name}") for edit in plan.changes[name])
            pending = tuple(Finding("needs-review", f"{path} would change", path) for path in paths)
            firsts = (edit for edit in plan.changes[name] if "new" in edit.labels)
            has_none = any(not edit.name.startswith("golden/@") for edit in firsts)
            origin = None if has_none else result.golden
            result = replace(result, status="failed", golden=origin, findings=pending)
        session.report.entries.append(result)
