"""Loading one entry, with every fault that it has."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from msgspec.structs import replace

from conform.common import globs
from conform.common.content import Content
from conform.common.files import is_inside
from conform.common.text import decode, suggestion
from conform.corpus import goldens, package
from conform.corpus.checks import normalizer_faults, requirement_faults, step_faults
from conform.corpus.discovery import ENTRY_FILES, Listing, is_readme
from conform.corpus.project import Project
from conform.corpus.provenance import parse_provenance, what_is_missing
from conform.corpus.reading import Raw, read_mended, read_text
from conform.corpus.refuses import REFUSES, parse_refuses
from conform.corpus.settings import Settings, given_steps, refusal_steps, with_defaults
from conform.corpus.validation import entry_faults
from conform.corpus.variants import is_for, variant_faults, with_likes
from conform.findings import Fault, Finding, fault
from conform.model import WORK, Diagnostic, Edits, Entry, Refuses, Site, Tree
from conform.results import Origin, Provenance
from conform.schema.files import EntryFile
from conform.schema.steps import Step
from conform.schema.values import Words


def load_entry(project: Project, site: Site, edits: Edits | None = None) -> Entry:
    """Never raises for a malformed entry: see its `faults`. `edits` previews a bless."""
    if site.findings:
        return Entry(site.id, Tree(""), Provenance(), faults=site.findings)
    loader = _Loader(project, site.id, edits or {})
    entry = None
    with loader.collecting():
        entry = loader.load()
    entry = entry or Entry(site.id, Tree(""), loader.provenance)
    return replace(entry, faults=tuple(dict.fromkeys(loader.faults))) if loader.faults else entry


def read_provenance(project: Project, entry: str, names: list[str] | None = None) -> Provenance:
    path = f"corpus/{entry}"
    inherited = project.settings(os.path.dirname(path)).provenance
    readme = next(filter(is_readme, names or os.listdir(f"{project.root}/{path}")), None)
    text = read_text(project.root, f"{path}/{readme}", "bad-entry") if readme else ""
    return parse_provenance(text, inherited)


class _Loader:
    def __init__(self, project: Project, entry: str, edits: Edits) -> None:
        self.project, self.root, self.id, self.edits = project, project.root, entry, edits
        self.path = f"corpus/{entry}"
        self.toml = f"{self.path}/entry.toml"
        self.settings: Settings = project.settings(os.path.dirname(self.path))
        self.faults: list[Finding] = list(self.settings.faults)
        self.provenance = Provenance()

    @contextmanager
    def collecting(self) -> Iterator[None]:
        try:
            yield
        except Fault as error:
            self.faults += error.findings
        except OSError as error:
            place = os.path.relpath(error.filename, self.root) if error.filename else self.path
            self.faults.append(
                Finding("bad-entry", f"cannot read {place}: {error.strerror}", place)
            )

    def load(self) -> Entry | None:
        listing = list(os.scandir(f"{self.root}/{self.path}"))
        own = {i.name: i for i in listing if i.name in ENTRY_FILES or is_readme(i.name)}
        for name, item in own.items():
            if item.is_symlink():
                raise fault("bad-entry", f"{self.path}/{name} is a link", f"{self.path}/{name}")
        if self.settings.unreadable:
            return None
        with self.collecting():
            self._read_provenance(list(own))
        file, raw = self._read_file() if "entry.toml" in own else (EntryFile(), {})
        tree = self._package(file, [item for item in listing if item.name not in own], own)
        refuses = self._read_refuses() if REFUSES in own else None
        steps = self._steps(file, raw, refuses)
        running = tuple(step for step in steps if step.when is None or _when_files(step, tree))
        files = self._golden_files("golden" in own)
        own_goldens, overlays = goldens.split_layers(files, f"{self.path}/golden")
        variants = [
            (path, variant)
            for path, variant in self.settings.variants
            if is_for(variant, path, self.id, self.provenance.classes)
        ] + [(self.toml, variant) for variant in file.variant]
        entry = Entry(
            id=self.id,
            package=tree,
            provenance=self.provenance,
            steps=running,
            left_out=tuple(str(step.name) for step in steps if step not in running),
            fixtures=self._fixtures(file),
            goldens=own_goldens,
            overlays=overlays,
            origin=self._origin(files),
            refuses=self._placed(refuses, steps, file) if refuses and steps else None,
            refusal=self.settings.refusal,
            normalizers=self.settings.normalizers + file.normalize,
            variants=with_likes([variant for _, variant in variants]) if variants else (),
            gap=file.gap,
            requires=file.requires,
        )
        self.faults += entry_faults(entry, lambda: self._has_own_check(file, entry))
        if variants:
            self.faults += variant_faults(entry, variants, self.project.config.subjects)
        return entry

    def _read_provenance(self, names: list[str]) -> None:
        self.provenance = read_provenance(self.project, self.id, names)
        readme = f"{self.path}/README.md"
        if missing := what_is_missing(self.provenance):
            lack = "needs" if any(map(is_readme, names)) else "is missing; it needs"
            message = f"{readme} {lack} {' and '.join(missing)}, with no TODO"
            self.faults.append(Finding("no-provenance", message, readme))
        for name in self.provenance.classes:
            known = [each.id for each in self.project.classes]
            if name not in known:
                message = f"{readme} names the unknown class `{name}`{suggestion(name, known)}"
                self.faults.append(Finding("unknown-class", message, readme))

    def _read_file(self) -> tuple[EntryFile, Raw]:
        file, raw, misspelt = read_mended(self.root, self.toml, EntryFile, "bad-entry")
        self.faults += misspelt
        self.faults += normalizer_faults(file.normalize, self.toml)
        self.faults += requirement_faults(file.requires, self.toml)
        return file, raw

    def _package(self, file: EntryFile, top: Listing, own: dict[str, os.DirEntry[str]]) -> Tree:
        tree = package.scan(self.root, self.path, top)
        self.faults += package.lookalikes(self.path, top)
        if tree.folders:
            needs_readme = self.settings.provenance is None or any(map(is_readme, own))
            self.faults += package.hidden_entries(
                self.root, self.path, tree, file.package, needs_readme=needs_readme
            )
        path = self.path
        if file.package:
            if file.package not in tree.folders:
                message = f"{self.toml}: the package `{file.package}` is no sub-folder of the entry"
                raise fault("bad-entry", message, self.toml)
            path = f"{self.path}/{file.package}"
            tree = package.scan(self.root, path)
        if tree.links:
            self.faults += package.link_faults(tree, path, file.fixtures)
        return tree

    def _fixtures(self, file: EntryFile) -> dict[str, Tree]:
        trees = {}
        for name in file.fixtures:
            path, shared = f"fixtures/{name}", f"{self.root}/fixtures"
            real = os.path.realpath(f"{self.root}/{path}")
            # Whatever else lies beside the package in a scratch folder starts with `conform-`.
            if "/" in name or name in (".", WORK) or name.startswith("conform-"):
                problem = "cannot be the name of a fixture"
            elif not (os.path.isdir(real) and is_inside(real, os.path.realpath(shared))):
                known = os.listdir(shared) if os.path.isdir(shared) else []
                problem = f"is no folder in fixtures/{suggestion(name, set(known) - {name})}"
            else:
                trees[str(name)] = package.scan(self.root, path)
                self.faults += package.link_faults(trees[name], path, file.fixtures)
                continue
            self.faults.append(Finding("bad-entry", f"{self.toml}: `{name}` {problem}", self.toml))
        return trees

    def _read_refuses(self) -> Refuses:
        path = f"{self.path}/{REFUSES}"
        with self.collecting():
            if (edited := self.edits.get(REFUSES)) is not None:
                return parse_refuses(edited.decode("utf-8-sig"), path)
            return parse_refuses(read_text(self.root, path, "bad-entry"), path)
        # A stand-in, so that the entry's other faults show in the same pass.
        return Refuses((Diagnostic("unreadable"),), path=path)

    def _steps(self, file: EntryFile, raw: Raw, refuses: Refuses | None) -> tuple[Step, ...]:
        defaults = self.settings.defaults
        if file.step:
            steps = tuple(with_defaults(step, defaults) for step in given_steps(file.step, raw))
            self.faults += step_faults(steps, self.toml)
        elif refuses is None:
            steps = self.settings.steps
        elif self.settings.refusal.args is not None:
            steps = refusal_steps(self.settings.refusal, defaults)
        else:
            message = f"{self.path} has {REFUSES}, but no steps and no [refusal] with `args`"
            raise fault("bad-entry", message, refuses.path)
        if not file.extra_args:
            return steps
        if file.step or all(step.run for step in steps):
            message = (
                f"{self.toml}: `extra_args` is for inherited subject steps, and there are none"
            )
            self.faults.append(Finding("bad-entry", message, self.toml))
        return tuple(
            step if step.args is None else replace(step, args=Words(step.args + file.extra_args))
            for step in steps
        )

    def _placed(self, refuses: Refuses, steps: tuple[Step, ...], file: EntryFile) -> Refuses:
        statuses = (file.step and file.step[-1].exit) or self.settings.refusal.exit
        return replace(refuses, step=steps[-1].name, exit=statuses)

    def _golden_files(self, present: bool) -> dict[str, Content]:
        files = goldens.read_golden_folder(self.root, f"{self.path}/golden") if present else {}
        return goldens.with_edits(files, self.edits) if self.edits else files

    def _origin(self, files: dict[str, Content]) -> Origin:
        """One recorded file makes the entry recorded."""
        if goldens.RECORD not in files:
            return "pinned"
        record, folder = goldens.read_record(self.root, self.path), f"{self.root}/{self.path}"
        names = [REFUSES, *(f"golden/{name}" for name in files)]
        recorded = any(goldens.blessing_of(folder, name, record) for name in names)
        return "recorded" if recorded else "pinned"

    def _has_own_check(self, file: EntryFile, entry: Entry) -> bool:
        """Whether something other than a golden file or a refusal code states the answer."""
        for step in file.step:
            states = any(expect.lacks is None for expect in step.expect)
            awaits = any(turn.expect for turn in step.dialogue or ())
            if (states or awaits) and step.name not in entry.left_out:
                return True
        return any(
            step.asserts.search(decode(block))
            for step in entry.steps
            if step.asserts
            for name in _when_files(step, entry.package)
            if os.path.isfile(f"{entry.package.folder}/{name}")
            for block in Content.of_file(f"{entry.package.folder}/{name}").blocks()
        )


def _when_files(step: Step, tree: Tree) -> list[str]:
    """A `.gitkeep` does not make an empty `tests/` count."""
    names = (name for name in (*tree.files, *tree.links) if not name.endswith("/.gitkeep"))
    return [name for name in names if globs.matches_any(name, step.when or ())]
