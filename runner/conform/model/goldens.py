"""Goldens, and the only code that reads or spells their file names.

golden/STEP.stdout          golden/@CONFIG/...
golden/STEP.stderr          golden/@VARIANT/...
golden/STEP.exit            golden/@CONFIG/@VARIANT/...
golden/STEP.files/PATH      golden/@VARIANT/STEP.absent/PATH
"""

from collections.abc import Container, Mapping
from typing import Literal, NamedTuple

from msgspec import Struct

from conform.common.content import Content
from conform.model.layout import GOLDEN, RECORD, REFUSES

GAP_OVERLAY = "gap"
"""The overlay that pins a known failure's wrong output."""

Origin = Literal["pinned", "recorded"]
"""Whether a person wrote a golden, or `--bless` did."""


class Target(NamedTuple):
    """Something that a step produces: a stream, or a file of the package."""

    kind: str
    """`stdout`, `stderr`, `exit`, `files` or `absent`. A misnamed golden may have any other."""
    path: str = ""

    @property
    def is_file(self) -> bool:
        return self.kind == "files" and bool(self.path)

    @property
    def is_absence(self) -> bool:
        """Whether it is a file of the entry's tree that a variant's tree lacks."""
        return self.kind == "absent" and bool(self.path)

    @property
    def is_stream(self) -> bool:
        return self.kind in ("stdout", "stderr") and not self.path


STDOUT, STDERR = STREAMS = Target("stdout"), Target("stderr")
EXIT = Target("exit")


def file_target(path: str) -> Target:
    return Target("files", path)


class GoldenName(NamedTuple):
    """What a golden is the answer for."""

    step: str
    target: Target

    @classmethod
    def parse(cls, text: str) -> "GoldenName":
        """Read a path below golden/ or an overlay. Validation rejects one that fits no step."""
        head, _, path = text.partition("/")
        step, _, kind = head.rpartition(".")
        return cls(step, Target(kind, path))

    @property
    def head(self) -> str:
        """The name of the file, or of the `STEP.files` folder that holds it."""
        return f"{self.step}.{self.target.kind}" if self.step else self.target.kind

    @property
    def absence(self) -> "GoldenName":
        """The name of the empty file which says that a variant's tree lacks this one."""
        return GoldenName(self.step, Target("absent", self.target.path))

    def __str__(self) -> str:
        return f"{self.head}/{self.target.path}" if self.target.path else self.head

    def file(self, overlay: str | None = None) -> str:
        """Its path in the entry."""
        return f"{overlay_folder(overlay)}/{self}"


def overlay_folder(overlay: str | None) -> str:
    return GOLDEN if overlay is None else f"{GOLDEN}/@{overlay}"


def split_overlay(path: str) -> tuple[str | None, str]:
    """A path below golden/, as the overlay that it is in, if any, and the rest."""
    first, slash, rest = path.partition("/")
    return (first[1:], rest) if slash and first[0] == "@" else (None, path)


def in_config(file: str, config: str | None) -> str:
    """The path that a configuration's own version of a golden, or of refuses.txt, has."""
    return file if config is None else f"{overlay_folder(config)}/{file.removeprefix(f'{GOLDEN}/')}"


def out_of_config(file: str, configs: Container[str]) -> tuple[str | None, str]:
    """The inverse of `in_config`: the configuration that a file is for, if any, and its twin."""
    config, rest = split_overlay(file.removeprefix(f"{GOLDEN}/"))
    if config is None or config not in configs or not file.startswith(f"{GOLDEN}/"):
        return None, file
    return config, rest if rest == REFUSES else f"{GOLDEN}/{rest}"


def layers_below(file: str, configs: Container[str]) -> list[str]:
    """The files whose answer holds where this one does not exist, the nearest first."""
    config, twin = out_of_config(file, configs)
    below = [] if config is None else [twin]
    if overlay_of(twin) is not None:
        plain = golden_name_of(twin).file()
        below += [plain] if config is None else [in_config(plain, config), plain]
    return below


def golden_file(key: str) -> str:
    """The path in an entry of a golden that a table names, such as `run.stdout`."""
    return key if key == REFUSES else f"{GOLDEN}/{key}"


def in_folder(file: str, folder: str) -> str:
    """The path of a file's golden, where its step starts in a folder of the package."""
    return file.replace(".files/", f".files/{folder}/", 1) if folder else file


def golden_name_of(file: str) -> GoldenName:
    """What a file in golden/ is the answer for, whichever overlays it is in."""
    return GoldenName.parse(split_overlay(split_overlay(file.removeprefix(f"{GOLDEN}/"))[1])[1])


def overlay_of(file: str) -> str | None:
    """The overlay that a file of an entry is in, if any."""
    return split_overlay(file.removeprefix(f"{GOLDEN}/"))[0]


def is_golden_file(path: str) -> bool:
    """Whether a file below golden/ counts. A dotfile does only as a file of the package."""
    return ".files/" in path or ".absent/" in path or not (path[0] == "." or "/." in path)


def holds_an_answer(file: str) -> bool:
    """Whether a file of an entry is a golden or its list of codes."""
    inner = file.removeprefix(f"{GOLDEN}/")
    return file == REFUSES or (inner != file and file != RECORD and is_golden_file(inner))


class Golden(Struct, frozen=True):
    content: Content
    path: str
    """Where reports say that it is."""
    source: Literal["entry", "overlay", "rewrite", "oracle"] = "entry"
    """Where it came from. The last two are made as a variant runs, and are in no entry."""
    executable: bool = False
    written_in: Literal["file", "settings", "package"] = "file"
    """It has a file of its own, stands in an [entries] table, or stands in the input itself."""


Goldens = Mapping[GoldenName, Golden]
