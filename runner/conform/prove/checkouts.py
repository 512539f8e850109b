"""Subjects other than today's: from an old commit, from a patched copy, or from a command."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress

from msgspec.structs import replace

from conform.common.environment import placeholders
from conform.common.files import fingerprint, is_inside
from conform.corpus.project import Project
from conform.engine.progress import Progress
from conform.model.codes import CODES
from conform.model.findings import Fault, fault
from conform.model.subject import Subjects
from conform.subject.build import source_of
from conform.subject.environment import build_surroundings
from conform.subject.files import every_file, named_paths
from conform.subject.git.kept import KeptBuild
from conform.subject.git.patches import copied, lay_over, local_changes
from conform.subject.git.revisions import Part, commit_of, parts_of, repository_of
from conform.subject.prepare import Preparer
from conform.system.paths import relpath

_NO_BUILD = (
    "it has no file that git ignores, such as node_modules: have `build` make what it needs, "
    "or choose a base that builds"
)
_ELSEWHERE = (
    "check its path; if that revision builds the program elsewhere, have `build` put it in one "
    "place for every revision"
)


class Checkouts:
    """In each method, `names` are those of [subjects] to build too. The rest stay as they are."""

    def __init__(self, project: Project, here: Subjects, progress: Progress) -> None:
        self._project, self._here, self._progress = project, here, progress
        self._announced: set[str] = set()
        self._parts: dict[str, list[Part]] = {}
        self._ready: dict[tuple[str, tuple[str, ...]], Subjects] = {}
        """The subjects of each kept build that this run has used, by its folder and their names."""

    def base(
        self, base: str | Sequence[str], names: Sequence[str]
    ) -> AbstractContextManager[Subjects]:
        """From a commit, or else from a command."""
        if isinstance(base, str):
            return self.at_commit(base, names)
        with _as_evidence("the base"):
            preparer = Preparer(self._project.config, self._project.root)
            return nullcontext(replace(self._here, main=preparer.subjects((), base).main))

    @contextmanager
    def at_commit(
        self, commit: str, names: Sequence[str], what: str = "the base", changes: Sequence[str] = ()
    ) -> Iterator[Subjects]:
        """From a commit, with these changed files of the working tree laid over it."""
        top = repository_of(own_source(self._project))
        recipe = self._recipe(names), [(path, fingerprint(path)) for path in changes]
        if commit not in self._parts:
            self._parts[commit] = parts_of(top, commit)
        with KeptBuild(top, self._parts[commit], recipe) as kept:
            key = kept.folder, tuple(names)
            subjects = self._ready.get(key) if kept.is_built else None
            if kept.is_built and subjects is None:
                # Someone may have cleaned the cache in part. Then it is built again.
                with suppress(Fault):
                    subjects = self._prepared(top, kept.folder, names, what, built=True)
                    if commit not in self._announced:
                        self._progress.reusing_build(commit)
            if subjects is None:
                kept.start_afresh()
                lay_over(top, changes, kept.folder)
                subjects = self._prepared(top, kept.folder, names, what)
                kept.mark_built()
            self._announced.add(commit)
            self._ready[key] = subjects
            # What its own build left there is no uncommitted change.
            main = subjects.main
            identity = replace(main.identity, dirty=False, built=bool(main.spec.build))
            yield replace(subjects, main=replace(main, identity=identity))

    @contextmanager
    def copy(self, patch: str | None, names: Sequence[str], what: str) -> Iterator[Subjects]:
        """From a copy of the checkout, with a patch applied if one is given."""
        with copied(own_source(self._project), self._project.root, patch) as (top, copy):
            yield self._prepared(top, copy, names, what)

    def like_a_base(self, names: Sequence[str], what: str) -> AbstractContextManager[Subjects]:
        """Today's source, checked out and built just as a base is."""
        top = repository_of(own_source(self._project))
        changes = local_changes(top, self._project.root)
        return self.at_commit(commit_of(top, "HEAD"), names, what, changes)

    def _recipe(self, names: Iterable[str]) -> object:
        """All from the working tree that a build at another revision depends on."""
        config, root = self._project.config, self._project.root
        specs = [config.subject, *(config.subjects[name] for name in names)]
        words = [word for spec in specs for command in spec.build or () for word in command]
        values = placeholders(f"{root}/no source", root)
        paths = named_paths((word for word in words if "{root}" in word), values)
        scripts = [fingerprint(file) for path in sorted(set(paths)) for file in every_file(path)]
        builds = [(source_of(spec, root), spec.build) for spec in specs]
        return builds, scripts, build_surroundings(words, self._here.main.source) if words else ()

    def _prepared(
        self, top: str, copy: str, names: Iterable[str], what: str, *, built: bool = False
    ) -> Subjects:
        """Build the subjects in `copy`, which stands for the folder `top`."""

        def relocate(source: str) -> str:
            moved = copy + source[len(top) :]
            if not os.path.isdir(moved):
                raise fault("subject-missing", f"it has no folder {relpath(source, top)}")
            return moved

        config, root = self._project.config, self._project.root
        inside = [name for name in names if is_inside(source_of(config.subjects[name], root), top)]
        preparer = Preparer(
            config,
            root,
            lambda doing: self._progress.busy(f"{doing} from {what}"),
            should_build=not built,
            relocate=relocate,
        )
        with _as_evidence(what):
            theirs = preparer.subjects(inside)
        return Subjects(theirs.main, {**self._here.named, **theirs.named})


def own_source(project: Project) -> str:
    """The source folder of a subject that is built from one."""
    spec = project.config.subject
    if not spec.mentions_source:
        message = "the subject is an installed program, so no other source can be built for it"
        raise fault("bad-usage", message, help="for a witness, name it with --base-command")
    return source_of(spec, project.root)


@contextmanager
def _as_evidence(what: str) -> Iterator[None]:
    """A base or a mutant that cannot be made ready says nothing about any bug."""
    try:
        yield
    except Fault as error:
        first = error.findings[0]
        message = f"{what} is no evidence ({first.code}): {first.message}"
        origin = first.help or CODES["wrong-origin"].help
        helps = {"wrong-origin": origin, "build-failed": _NO_BUILD, "subject-missing": _ELSEWHERE}
        advice = helps.get(first.code, "")
        raise fault("no-evidence", message, detail=first.detail, help=advice) from None
