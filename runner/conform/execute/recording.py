"""Setting system/recorder.py up in front of some subjects, and reading what it wrote down."""

import json
import os
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import conform
from conform.model.start import Start
from conform.system.paths import slashed

_BOOT = (
    "import sys; sys.path.append(sys.argv.pop(1)); from conform.common.damage import applied; "
    "from conform.system.recorder import main; main(applied)"
)


class Recorded(NamedTuple):
    """What the recorder starts for one label."""

    command: Sequence[str]
    env: Mapping[str, str]


class WantedDamage(NamedTuple):
    start: str
    """The name of the start, from an earlier recording."""
    kind: str
    seed: str


class Recording:
    """It lives in an empty folder."""

    def __init__(self, folder: str) -> None:
        self.folder = folder

    def begin(
        self,
        subjects: Mapping[str, Recorded],
        *,
        terminal: str | None = None,
        damage: WantedDamage | None = None,
    ) -> None:
        """With `terminal`, the file that a runner prints to, the subjects' input is kept too."""
        os.mkdir(f"{self.folder}/starts")
        status = os.stat(terminal) if terminal else None
        settings = {
            "subjects": {label: subject._asdict() for label, subject in subjects.items()},
            "terminal": [status.st_dev, status.st_ino] if status else [],
            "keeps_input": status is not None,
            "damage": damage and damage._asdict(),
        }
        Path(self.folder, "settings.json").write_text(json.dumps(settings))

    def command(self, label: str) -> list[str]:
        """This, with a subject's arguments after it, starts that subject."""
        home = os.path.dirname(os.path.dirname(conform.__file__))
        python = [slashed(sys.executable), "-I", "-S", "-c", _BOOT]
        return [*python, home, self.folder, label]

    def count(self) -> int:
        """How many starts there have been so far."""
        return len(os.listdir(f"{self.folder}/starts"))

    def was_damaged(self, start: str) -> bool:
        return os.path.exists(f"{self.folder}/starts/{start}/damaged")

    def starts(self) -> list[Start]:
        """Those that came to an end, in the order in which they began."""
        found = []
        for folder in Path(self.folder, "starts").iterdir():
            with suppress(FileNotFoundError):
                found.append(_read(folder))
        return sorted(found, key=lambda start: start.began)


def _read(folder: Path) -> Start:
    record = json.loads((folder / "start.json").read_bytes())
    for kind in ("read", "written"):
        paths = enumerate(record[kind])
        record[kind] = {path: (folder / f"{kind}-{index}").read_bytes() for index, path in paths}
    for stream in ("stdin", "stdout", "stderr"):
        if (folder / stream).exists():
            record[stream] = (folder / stream).read_bytes()
    return Start(name=folder.name, **record | {"cwd": slashed(record["cwd"])})
