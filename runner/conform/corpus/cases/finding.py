"""Finding a suite's entries, and the files in it that look like checks and are none."""

import os
import posixpath
import re
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, product

from conform.common import globs
from conform.common.content import Content
from conform.common.files import walk
from conform.common.text import visible
from conform.corpus import records
from conform.corpus.cases.cutting import Member
from conform.corpus.cases.suite import Suite
from conform.corpus.stores.case import CaseStore
from conform.corpus.stores.store import Found
from conform.model.checks import dialects_of
from conform.model.entry import Entry, Places, Provenance, Rejection
from conform.model.findings import Fault, Finding, fault
from conform.model.forms import with_checks
from conform.model.layout import CASE_RECORDS, RECORD, id_at
from conform.model.tree import Blob, Tree


def found_in(suite: Suite) -> Iterator[Found]:
    path, found = suite.settings_path, list[Found]()
    try:
        for name in suite.cases:
            found += _entries_of(suite, name)
        problems = [
            f"`match` has `{glob}`, which selects nothing in {suite.shown('') or '.'}"
            for glob in suite.spec.match
            if not any(globs.names(name, [glob]) for name in suite.cases)
        ]
        found += _leftovers(suite, {each.id for each in found})
    except OSError as error:
        problems = [f"cannot read {error.filename}: {error.strerror}"]
    yield from found
    if problems:
        findings = tuple(Finding("bad-entry", f"{path}: {each}", path) for each in problems)
        yield Rejection(id_at(path), path, findings, is_entry=False)


def _id_of(suite: Suite, name: str) -> str:
    return id_at(f"{suite.group}/{name}")


def _entries_of(suite: Suite, name: str) -> Iterator[Found]:
    entry, shown = _id_of(suite, name), suite.shown(name)
    try:
        if not name.isprintable():
            raise fault("bad-entry", f"the name of {shown} is not printable UTF-8 text", shown)
        if not suite.spec.split:
            yield CaseStore(entry, suite.root, suite=suite, name=name)
            return
        sections = dict(suite.sections(name))
        before = sections.pop("")
        for case, each in sections.items():
            if suite.spec.exclude and suite.excludes(f"{name}/{case}"):
                continue
            line = each.line or 1
            yield CaseStore(
                f"{entry}/{case}", suite.root, suite=suite, name=name, section=case, line=line
            )
        problems = before.problems + [
            (m.header, "this is in no case") for m in before.members.values() if m.header
        ]
        problems += _checks_in(next(iter(before.members.values())), suite, name)
        if problems or not sections:
            problems = problems or [(1, "`split` finds no case in it")]
            raise Fault(*(Finding("bad-entry", text, shown, line) for line, text in problems))
    except Fault as error:
        yield Rejection(visible(entry), shown, error.findings)


def _checks_in(preamble: Member, suite: Suite, name: str) -> Iterator[tuple[int, str]]:
    """The lines before a file's first case that were meant to be part of one."""
    split, main = suite.spec.split, suite.spec.main or posixpath.basename(name)
    for number, text in zip(preamble.numbers, preamble.texts, strict=True):
        if split and split.search(text.strip()):
            yield number, "this starts no case, since it is indented"
    package, places = Tree({main: Blob(preamble.data)}), Places(suite.shown)
    alone = Entry(name, name, package, Provenance(), places, rules=suite.rules)
    for dialect in dialects_of(with_checks(alone, suite.forms)):
        for statement in dialect.statements():
            yield preamble.numbers[statement.line - 1], f"this {dialect.noun} is in no case"


def _leftovers(suite: Suite, ids: set[str]) -> Iterator[Rejection]:
    """The goldens and the records of cases that are gone."""
    top = f"{suite.root}/{suite.group}/{CASE_RECORDS}"
    stale = {
        name.removesuffix(".toml"): item.path
        for name, item in walk(top)
        if name.endswith(".toml") and item.is_file() and _id_of(suite, name[:-5]) not in ids
    }
    for path, case in orphans(suite):
        shown, record = suite.shown(path), stale.get(case)
        finding = Finding(
            "orphan-golden",
            f"{shown} is the golden of {case}, which is not there",
            shown,
            help="remove it, or `exclude` that name",
        )
        removable = [shown] if record and _is_recorded(f"{suite.top}/{path}", record) else []
        yield Rejection(
            visible(_id_of(suite, path)),
            shown,
            (finding,),
            is_entry=False,
            leftovers=tuple(removable),
        )
    # An excluded case may come back, and so keeps its record.
    for case in (each for each in stale if not globs.matches_any(each, suite.spec.exclude)):
        path = suite.record_path(_id_of(suite, case))
        finding = Finding("stale-record", f"{path} is the record of a case that is gone", path)
        yield Rejection(visible(id_at(path)), path, (finding,), is_entry=False, leftovers=(path,))


def _is_recorded(path: str, record: str) -> bool:
    with suppress(Fault, OSError):
        blessings = records.read_record(Tree({RECORD: record}), record).values()
        return Content.of_file(path).sha256() in (each.sha256 for each in blessings)
    return False


def orphans(suite: Suite) -> Iterator[tuple[str, str]]:
    """Each golden whose case is missing, with the path that this case would have."""
    templates = [t for t in chain(*suite.spec.golden.values()) if re.search("{(stem|file)}", t)]
    if not templates or suite.takes_folders:
        return
    listing = {name: item.is_dir() for name, item in suite.walk(_reach(suite, templates))}
    loose = sorted(name for name in listing.keys() - suite.cases_set if not suite.is_golden(name))
    if not loose:
        return
    folders, seen = ["", *filter(listing.get, listing)], set[str]()
    suffixes = _suffixes(suite)
    for folder, template in product(folders, templates):
        whole = posixpath.normpath(posixpath.join(folder, template))
        prefix, pattern = whole.partition("{")[0], _inverse(whole, suite)
        for path in loose[bisect_left(loose, prefix) : bisect_left(loose, prefix + "\U0010ffff")]:
            match = pattern.fullmatch(path)
            case = match and _missing_case(suite, folder, match.groupdict(), suffixes)
            if case and path not in seen and not _is_input(suite, path):
                seen.add(path)
                yield path, case


def _reach(suite: Suite, templates: list[str]) -> list[str]:
    """Globs of all the places where a golden could lie."""
    if any(".." in template for template in templates):
        return ["**"]
    reach = list(suite.spec.match)
    for glob, template in product(suite.spec.match, templates):
        anywhere = re.sub(r"\{\w+\}", "*", f"{posixpath.dirname(glob)}/{template}")
        reach.append(posixpath.normpath(anywhere).lstrip("/") + "/**")
    return reach


def _suffixes(suite: Suite) -> list[str]:
    """What may follow a case's stem."""
    extensions = (posixpath.splitext(name)[1] for name in (*suite.cases, *suite.spec.match))
    return [end for end in dict.fromkeys([*suite.endings, *extensions]) if not globs.is_glob(end)]


def _missing_case(
    suite: Suite, folder: str, said: dict[str, str], suffixes: list[str]
) -> str | None:
    """The case that a golden's name tells of, if there is none by any such name."""
    names = [said["file"]] if "file" in said else [said["stem"] + end for end in suffixes]
    cases = [posixpath.join(folder, name) for name in names]
    if any(os.path.lexists(f"{suite.top}/{case}") for case in cases):
        return None
    return next(filter(suite.would_take, cases), None)


def _is_input(suite: Suite, path: str) -> bool:
    """Whether `with` names a file itself, and not only as one of many."""
    literal = (glob for glob in suite.spec.further or () if not globs.is_glob(glob))
    cases = map(suite.case_of, suite.cases)
    return any(path == case.further_path(glob) for glob, case in product(literal, cases))


def _inverse(template: str, suite: Suite) -> re.Pattern[str]:
    """The pattern that reads a golden's path back into its placeholders."""
    pattern = re.escape(template).replace(
        r"\{config\}", f"(?:{'|'.join(map(re.escape, suite.configs))})"
    )
    for name in ("stem", "file"):
        pattern = pattern.replace(rf"\{{{name}\}}", f"(?P<{name}>[^/]+)", 1).replace(
            rf"\{{{name}\}}", f"(?P={name})"
        )
    return re.compile(pattern)


def claimed_by(suite: Suite) -> set[str]:
    """The real paths of every case, golden and further file."""
    paths = {*suite.cases, *suite.owners}
    for name in suite.cases:
        with suppress(Fault, OSError):
            paths.update(suite.further_files(suite.case_of(name)))
        paths.update(suite.included_by(name))
    return {f"{suite.top}/{path}" for path in paths}


def idle_further_globs(suite: Suite) -> Iterator[str]:
    for glob in suite.spec.further or ():
        with suppress(Fault, OSError):
            if not any(suite.selected(suite.case_of(name), glob) for name in suite.cases):
                yield glob
