"""Files below {source} that an entry reads. Where they differ, its failure proves nothing."""

import os
from collections.abc import Iterator

from conform.common.content import Content
from conform.common.files import is_inside
from conform.corpus.project import Project
from conform.model.entry import Entry
from conform.model.subject import Subjects
from conform.subject.dependencies import dependencies
from conform.subject.files import every_file, named_paths
from conform.subject.git.status import is_tracked


def other_inputs(entry: Entry, project: Project, here: Subjects, other: Subjects) -> Iterator[str]:
    """How the other checkout differs in the files that the entry depends on."""
    ours, theirs = here.main.source, other.main.source
    if ours == theirs:
        return
    needs = dependencies(entry, project.fixture_steps, other.main)
    if needs.unknown == "source" or needs.gives_source:
        yield "may differ in any file that a step reaches through {source} itself"
    programs, own = _paths_of(other)
    for path in sorted(path for path in needs.paths if is_inside(path, theirs)):
        # A folder in the subject's own variables is its data, to which a fix can add a file.
        is_opened = path in needs.given and not any(is_inside(path, folder) for folder in own)
        start = ours + path.removeprefix(theirs)
        files = every_file(start) if is_opened else [start]
        for file in files:
            inner = file.removeprefix(ours)
            if os.path.exists(file) and not os.path.exists(theirs + inner):
                yield f"has no {{source}}{inner}, which a step needs"
            elif theirs + inner not in programs and _are_other_files(file, theirs + inner):
                yield f"has another {{source}}{inner}, which a step uses and which is no subject"


def _paths_of(subjects: Subjects) -> tuple[set[str], set[str]]:
    """Those that their commands name, and those that their commands or variables do."""
    specs = [each.spec for each in (subjects.main, *subjects.named.values()) if each]
    values = subjects.main.placeholders
    programs = set(named_paths((word for spec in specs for word in spec.command), values))
    texts = (text for spec in specs for text in spec.env.values())
    return programs, programs.union(named_paths(texts, values))


def _are_other_files(ours: str, theirs: str) -> bool:
    if not (os.path.isfile(ours) and os.path.isfile(theirs)):
        return False
    new = Content.of_file(ours)
    # A program that is built may differ from one build to the next.
    return not new.same_as(Content.of_file(theirs)) and (
        not new.holds_any([b"\0"]) or is_tracked(ours)
    )
