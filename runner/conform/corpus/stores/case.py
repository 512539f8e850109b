"""An entry that is a file or a folder of a suite, or one section of such a file."""

import os
import posixpath
from collections.abc import Mapping, Sequence
from contextlib import suppress

from msgspec.structs import replace

from conform.common.content import Content
from conform.common.files import is_inside
from conform.common.globs import is_glob
from conform.common.text import decode
from conform.corpus.cases.cutting import Member, Section
from conform.corpus.cases.suite import Suite
from conform.corpus.stores.store import Store
from conform.model.edits import Edit, FileChange
from conform.model.entry import Case
from conform.model.findings import Fault, Finding, fault
from conform.model.goldens import in_folder
from conform.model.layout import ENTRY_FILE, ENTRY_FILES, GOLDEN, PACKAGE, RECORD
from conform.model.places import Place
from conform.model.tree import Blob, Tree
from conform.system.paths import normpath, realpath

_PREFIX = f"{PACKAGE}/"


class CaseStore(Store, frozen=True, kw_only=True):
    """Its package is the folder `package`, which stands for the suite's `from`."""

    suite: Suite
    name: str
    """Its path in the suite."""
    section: str = ""
    line: int | None = None
    """Where that section started when it was found."""

    @property
    def path(self) -> str:
        shown = self.suite.shown(self.name)
        return Place.at(shown, self.line) if self.section else shown

    @property
    def group(self) -> str:
        return self.suite.group

    @property
    def in_suite(self) -> Suite:
        return self.suite

    def has_twin(self) -> bool:
        return f"{self.name}@{self.config}" in self.suite.cases_set

    @property
    def _case(self) -> Case:
        return self.suite.case_of(self.name)

    @property
    def _stem(self) -> str:
        return self._case.path_of(self._case.placeholders["stem"])

    def case(self, files: Tree) -> Case:
        case, spec = self._case, self.suite.spec
        if self.suite.takes_folders:
            own = [name for name in files.files if name.startswith(f"{_PREFIX}{self.name}/")]
        elif spec.is_cut:
            own, case = list(self._members()), replace(case, file=spec.main or case.file)
        elif self.suite.cases_are_answers:
            own = [name for name in files.files if name.startswith(_PREFIX + self._stem + ".")]
        else:
            return case
        return replace(
            case, own_files=tuple(n[len(_PREFIX) :] for n in own if n.startswith(_PREFIX))
        )

    def _section(self) -> Section:
        if (section := self.suite.sections(self.name).get(self.section)) is None:
            raise fault("bad-entry", f"the case `{self.section}` has gone", self.path)
        if section.problems:
            shown = self.suite.shown(self.name)
            raise Fault(
                *(Finding("bad-entry", text, shown, line) for line, text in section.problems)
            )
        return section

    def _members(self) -> dict[str, Member]:
        """By their names in the entry."""
        if not self.suite.spec.is_cut:
            return {}
        return {self._file_of(name): member for name, member in self._section().members.items()}

    def _file_of(self, member: str) -> str:
        if member.partition("/")[0] in ENTRY_FILES:
            return in_folder(member, self._case.folder)
        return _PREFIX + self._case.path_of(member)

    def _member_of(self, file: str) -> str:
        folder = self._case.folder
        if file.startswith(_PREFIX):
            return posixpath.relpath(f"/{file}", f"/{_PREFIX}{folder}")
        return file.replace(f".files/{folder}/", ".files/", 1) if folder else file

    def stored(self) -> Tree:
        suite, case = self.suite, self._case
        files: dict[str, str | Blob] = {}
        whole = [] if suite.takes_folders or suite.spec.is_cut else [self.name]
        for name in (*whole, *suite.further_files(case)):
            if (suite.spec.is_cut or suite.cases_are_answers) and name == self.name:
                continue
            if not os.path.isfile(real := suite.real(name)):
                raise fault("bad-entry", f"{suite.shown(name)} is no file", suite.shown(name))
            files[_PREFIX + name] = real
        for file, path in suite.golden_paths(case).items():
            files |= self._goldens(file, path)
        if os.path.exists(record := f"{self.root}/{suite.record_path(self.entry)}"):
            files[RECORD] = record
        files |= self._included()
        for name, member in self._members().items():
            if name in files and not name.startswith(_PREFIX):
                other = suite.shown(self._path_of(name) or "")
                message = f"both a member and {other} state {self._member_of(name)}"
                raise fault("bad-entry", message, self.place(name), help="keep one of them")
            files[name] = Blob(member.data)
        folders = (case.folder, case.in_steps.folder)
        return Tree.of(files, *(_PREFIX + folder if folder else PACKAGE for folder in folders))

    def _included(self) -> dict[str, str]:
        """The files of the suite that the case's lines name, by their names in the entry."""
        if not self.suite.spec.include:
            return {}
        files = {}
        for name, (line, path) in self._section().included.items():
            real = self.suite.real(self._case.path_of(path))
            if not os.path.isfile(real):
                shown = self.suite.shown(self.name)
                raise Fault(Finding("bad-entry", f"`{path}` is no file", shown, line))
            if self.suite.cutter(self.name).has_annotation(decode(Content.of_file(real).read())):
                shown, problem = self.suite.shown(self.name), "has an annotation, which is not read"
                raise Fault(Finding("unread-file", f"`{path}` {problem}", shown, line))
            files[self._file_of(name)] = real
        return files

    def watched(self, files: Tree) -> tuple[list[str], bool]:
        suite, case = self.suite, self._case
        further = list(map(case.further_path, suite.spec.further or ()))
        named = [
            f"{suite.top}/{each}"
            for each in (self.name, *further, *suite.golden_paths(case).values())
        ]
        is_whole = not (
            suite.spec.dialect or any(map(is_glob, further)) or any(map(os.path.isdir, named))
        )
        return [
            *dict.fromkeys([*named, *Store.watched(self, files)[0]]),
            suite.record_path(self.entry),
        ], is_whole

    def _goldens(self, file: str, path: str) -> dict[str, str]:
        """The golden at a path, if it is there, or all those of a folder."""
        suite = self.suite
        if others := [each for each in suite.owners.get(path, ()) if each != self.name]:
            problem = f"is also the golden of {others[0]}; name it with {{stem}} or {{file}}"
        elif self.section:
            problem = "would be shared by every case of its file; make it one of the `members`"
        elif path.split("/")[0] in ("", ".."):
            problem = "is outside the suite's folder; set `from` to a folder above both"
        elif suite.cases_are_answers and path == self.name:
            return {file: suite.real(path)}
        elif not suite.takes_folders and suite.would_take(path):
            problem = "is a case too; `exclude` it, or narrow `match`"
        elif not os.path.lexists(f"{suite.top}/{path}"):
            return {}
        elif os.path.isfile(real := suite.real(path)):
            return {file: real}
        elif os.path.isdir(real) and ".files/" in file:
            inside = (name for name, item in suite.walk(["**"], path) if not item.is_dir())
            return {file + name[len(path) :]: suite.real(name) for name in inside}
        else:
            problem = "is no file"
        raise fault("bad-entry", f"the golden {suite.shown(path)} {problem}", suite.settings_path)

    def _path_of(self, file: str) -> str | None:
        """Where in the suite a file of the entry lies, unless it is a member or has no place."""
        if file.startswith(_PREFIX):
            if self.suite.spec.include:
                with suppress(Fault, OSError, KeyError):
                    return self._case.path_of(self._section().included[self._member_of(file)][1])
            return file[len(_PREFIX) :]
        for name, path in self.suite.golden_paths(self._case).items():
            if file == name or (".files/" in name and is_inside(file, name)):
                return path + file[len(name) :]
        return None

    def place(self, file: str) -> str:
        if file == RECORD:
            return self.suite.record_path(self.entry)
        with suppress(Fault, OSError):
            if member := self._members().get(file):
                return Place.at(self.suite.shown(self.name), member.header or 1, member.numbers)
        if file == ENTRY_FILE:
            return self.suite.settings_path
        path = self._path_of(file)
        return self.path if path is None else self.suite.shown(path)

    def can_hold(self, file: str) -> bool:
        if file in self._members() or self._path_of(file) is not None:
            return True
        with suppress(ValueError):
            return bool(self.suite.cutter(self.name).header_of(self._member_of(file)))
        return False

    def why_not(self, edits: Sequence[Edit]) -> str:
        for edit in edits:
            if edit.new is not None and not self.can_hold(edit.file):
                key = self._member_of(edit.file).removeprefix(f"{GOLDEN}/")
                if self.suite.spec.is_cut:
                    return f"`{key}` has no place; give it one in the `members` of [cases]"
                line = f'"{key}" = "{{stem}}.{key.rpartition(".")[2]}"'
                return f"`{key}` has no place; give it one in the `golden` of [cases]: {line}"
            if (
                edit.new is None
                and self.suite.cases_are_answers
                and self._path_of(edit.file) == self.name
            ):
                return f"{edit.path} would be removed, and is the case itself; empty it by hand"
            is_outside = not self.suite.is_in_corpus and not self.is_member(edit.file)
            if edit.new is None and edit.old is not None and "pinned" in edit.labels and is_outside:
                return (
                    f"{edit.path} would be removed, and bless did not write it; remove it by hand"
                )
        try:
            self.changes(edits)
        except ValueError as error:
            return str(error)
        except Fault as error:
            return error.findings[0].message
        return ""

    def is_member(self, file: str) -> bool:
        """Whether one of its files is, or would be, only some lines of a real one."""
        is_cut = self.suite.spec.is_cut and file != RECORD
        return is_cut and (file in self._members() or self._path_of(file) is None)

    @property
    def folder(self) -> str:
        return normpath(f"{self.suite.top}/{self._case.folder}")

    def real_path(self, file: str) -> str:
        if file == RECORD:
            return realpath(f"{self.root}/{self.place(RECORD)}")
        return self.suite.real(self.name if self.is_member(file) else self._path_of(file) or "")

    def _change(self, path: str, edits: tuple[Edit, ...]) -> FileChange:
        file = edits[0].file
        if self.is_member(file):
            section, members = self._section(), {self._member_of(e.file): e.new for e in edits}
            new = self.suite.cutter(self.name).edited(section, members)
            return FileChange(path, section.data, new, part=section.part, edits=edits)
        if any(edit.new != edits[0].new for edit in edits):
            raise ValueError(f"{edits[0].path} and {edits[1].path} are one file, through a link")
        change = super()._change(path, edits)
        if file == RECORD:
            return replace(change, keep=realpath(f"{self.root}/{self.group}"))
        if change.new is None:
            # If the golden is a link, that goes, and its target stays.
            folder, name = posixpath.split(self._path_of(file) or "")
            return replace(change, path=f"{self.suite.real(folder)}/{name}")
        return change

    def seen_in(self, contents: "NewContents") -> dict[str, Blob | None]:
        """Those of its files that would change, if some files on disk had these contents."""
        suite, old = self.suite, self.stored()
        paths = {file: path for file, path in old.files.items() if isinstance(path, str)}
        for file, path in suite.golden_paths(self._case).items():
            paths.setdefault(file, suite.real(path))
        if not suite.rules:
            # With no annotation in them, further files are mere input, as a fixture is.
            own = self.case(old).own_files
            paths = {
                file: path
                for file, path in paths.items()
                if not file.startswith(_PREFIX) or file.removeprefix(_PREFIX) in own
            }
        new = {file: contents.files[path] for file, path in paths.items() if path in contents.files}
        if suite.spec.is_cut and suite.real(self.name) in contents.files:
            section = contents.sections(suite, self.name).get(self.section, Section(0))
            new |= dict.fromkeys(self._members())
            new |= {self._file_of(name): member.data for name, member in section.members.items()}
        seen = {}
        for file, data in new.items():
            was = old.blob(file)
            if data != (was and was.data):
                seen[file] = None if data is None else Blob(data, was.mode if was else 0o644)
        return seen


class NewContents:
    """What some files on disk would hold. Each is cut only once for a suite."""

    def __init__(self, files: Mapping[str, bytes | None]) -> None:
        self.files = files
        """By real path. None removes the file."""
        self._sections: dict[tuple[Suite, str], dict[str, Section]] = {}

    def sections(self, suite: Suite, name: str) -> dict[str, Section]:
        if (suite, name) not in self._sections:
            data = self.files[suite.real(name)] or b""
            self._sections[suite, name] = suite.cutter(name).sections(data)
        return self._sections[suite, name]
