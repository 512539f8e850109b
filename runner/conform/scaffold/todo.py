"""What is left to do before a new entry can pass."""

from collections.abc import Iterator
from pathlib import Path

from conform.corpus.configs import in_configs
from conform.corpus.discovery import discover
from conform.corpus.loading import Loaded, as_far_as_read, load
from conform.corpus.project import Project
from conform.model.layout import ENTRY_FILE, README
from conform.model.results import Result
from conform.report.text import Context
from conform.scaffold.new import Made, NewEntry
from conform.system.paths import normpath, relpath


def _loaded(project: Project, made: Made) -> Loaded:
    fresh = project.reread()
    return load(fresh, next(in_configs(fresh, discover(fresh, made.id))))


def lacks_answer(project: Project, made: Made) -> bool:
    return any(
        finding.code == "no-golden" for finding in Result.of(_loaded(project, made)).findings
    )


def left_to_do(project: Project, wanted: NewEntry, made: Made) -> Iterator[str]:
    loaded = _loaded(project, made)
    entry, folder = as_far_as_read(loaded), relpath(made.path)
    is_folder, context = made.path.is_dir(), Context(relpath(project.root))
    package = normpath(f"{folder}/{entry.package_folder}") if entry and is_folder else folder
    readme = f"{folder}/{README}" if is_folder else relpath(made.group_file or made.path)
    if made.main and entry and made.main not in entry.package.files:
        yield f"put the reproducer in {package}/{made.main}, which its steps read"
    elif not wanted.sources and wanted.args is None:
        yield f"put the files that show the bug in {package}"
    if wanted.args is None and entry and [step.args for step in entry.steps] == [()]:
        yield f"give the subject's arguments in {folder}/{ENTRY_FILE}"
    for finding in Result.of(loaded).findings:
        if finding.code == "no-provenance" and b"TODO" in Path(readme).read_bytes():
            yield f"replace each TODO in {readme}"
        elif finding.code == "no-golden":
            yield f"state the intended answer in {folder}: {context.advice(finding)}"
        else:
            yield context.with_paths(finding.message, finding.path)
