"""From each case's own steps to those of the group, and what some cases add or have instead."""

import os
import re
import shlex
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import takewhile

from conform.common.text import count
from conform.scaffold.adopt.draft import SUBJECT, Draft, Table
from conform.scaffold.adopt.mends import args_file_rule
from conform.scaffold.adopt.survey import Survey, suffix_of
from conform.scaffold.adopt.watch.answers import directive_for

Steps = Mapping[str, list[Table]]
"""The steps of each case, by its absolute path."""


def set_steps(survey: Survey, draft: Draft, steps: Steps) -> None:
    usual = _commonest([_without_words(own) for own in steps.values()])
    alike = {case: own for case, own in steps.items() if _without_words(own) == usual}
    group, added = _commonest(list(alike.values())), dict[str, list[str]]()
    if len(group) == 1 and "args" in group[0]:
        group, added = _with_room_for_words(alike)
        _state_words(survey, draft, added)
    draft.tables["step"] = group
    own = {case: steps[case] for case in steps if case not in added and steps[case] != group}
    if own:
        draft.by_case["step"] = {_name(draft, case): own.get(case, []) for case in steps}
        draft.guessed.append(
            f"{count(len(own), 'case starts', 'cases start')} it otherwise; see [entries]"
        )
        _take_stated_words_out(survey, draft, own)
    if any(added.values()):
        draft.by_case["extra_args"] = {_name(draft, case): added.get(case, []) for case in steps}
        number = sum(map(bool, added.values()))
        draft.guessed.append(f"{count(number, 'case has', 'cases have')} `extra_args` in [entries]")


def shared_start(lists: Sequence[Sequence[str]]) -> list[str]:
    columns = zip(*lists, strict=False)
    return [column[0] for column in takewhile(lambda column: len(set(column)) == 1, columns)]


def _name(draft: Draft, case: str) -> str:
    return case.removeprefix(f"{draft.top}/")


def _commonest(values: Sequence[list[Table]]) -> list[Table]:
    text = Counter(map(repr, values)).most_common(1)[0][0]
    return [dict(step) for step in next(value for value in values if repr(value) == text)]


def _without_words(steps: Sequence[Table]) -> list[Table]:
    return [{key: key == "args" or value for key, value in step.items()} for step in steps]


def _with_room_for_words(steps: Steps) -> tuple[list[Table], dict[str, list[str]]]:
    """The step that the cases share, and the words that each puts in its one gap."""
    step = _commonest(list(steps.values()))[0]
    words = {case: own[0]["args"] for case, own in steps.items()}
    start = shared_start(list(words.values()))
    end = shared_start([own[len(start) :][::-1] for own in words.values()])[::-1]
    added = {case: own[len(start) : len(own) - len(end)] for case, own in words.items()}
    is_case_added = any("{file}" in own for own in added.values())
    if is_case_added or not any(added.values()):
        return [step], {}
    if not end:
        return [step | {"args": list(start)}], added
    if "subject" in step:
        return [step], {}
    del step["args"]
    return [{"name": step["name"], "run": [SUBJECT, *start, "{args}", *end]} | step], added


def _stated(survey: Survey, draft: Draft, case: str) -> list[str]:
    """The words that the draft's rules read from a case."""
    words = []
    for rule in draft.rules("args"):
        path = case.removesuffix(suffix_of(case)) + rule["paths"][1:] if "paths" in rule else case
        for match in re.finditer(rule["pattern"], survey.text_at(path), re.MULTILINE):
            with suppress(ValueError):
                words += shlex.split(match["text"])
    return words


def _state_words(survey: Survey, draft: Draft, added: dict[str, list[str]]) -> None:
    """Where the cases say their own arguments, a rule reads them, and so a new case's too."""
    if any(added.values()) and not draft.rules("args"):
        lines = {case: [" ".join(words)] if words else [] for case, words in added.items()}
        if pattern := directive_for(survey, lines, lambda text: " ".join(text.split())):
            draft.add_rules({"means": "args", "pattern": pattern})
            draft.guessed.append(f"a case states its arguments as `{pattern.partition(' ?(')[0]}`")
        elif suffix := _suffix_of_argument_files(survey, added):
            draft.add("with", "{stem}" + suffix)
            draft.add_rules(args_file_rule(suffix))
            draft.guessed.append(f"{{stem}}{suffix} has a case's arguments")
    for case, words in added.items():
        added[case] = _less(words, _stated(survey, draft, case))


def _take_stated_words_out(survey: Survey, draft: Draft, own: Steps) -> None:
    for case, steps in own.items():
        for step in (step for step in steps if "args" in step):
            step["args"] = _less(step["args"], _stated(survey, draft, case))


def _less(words: list[str], stated: list[str]) -> list[str]:
    for index in range(len(words) if stated else 0):
        if words[index : index + len(stated)] == stated:
            return words[:index] + words[index + len(stated) :]
    return words


def _suffix_of_argument_files(survey: Survey, added: Mapping[str, list[str]]) -> str | None:
    stems = {case: case.removesuffix(suffix_of(case)) for case in added}
    first = next(stems[case] for case, words in added.items() if words)
    beside = (
        path for path in survey.files_in[os.path.dirname(first)] if path.startswith(f"{first}.")
    )
    for suffix in (path.removeprefix(first) for path in beside):
        if all(survey.text_at(stems[case] + suffix).split() == added[case] for case in added):
            return suffix
    return None
