"""`--artifacts`: a folder for each failure, with all that its steps printed and wrote."""

import os
import re
from collections.abc import Iterable

from conform.common.content import Content
from conform.common.files import digest
from conform.engine.steps import Execution
from conform.engine.variants.runs import VariantRun
from conform.model.goldens import EXIT, STREAMS, GoldenName, file_target
from conform.system.files import remove_tree

SUFFIX = ".failure"
"""It ends the name of each such folder, so that conform removes no other."""
_REFUSED = re.compile(r'[":<>|*?\\\r\n]|%(?=[0-9A-F]{2})')
_MOST_NAME_BYTES = 200


def _uploadable(path: str) -> str:
    """A path with `%XX` for each character that GitHub's upload and Windows refuse."""
    parts = []
    for part in path.split("/"):
        name = _REFUSED.sub(lambda match: f"%{ord(match[0]):02X}", part)
        if len(os.fsencode(name)) > _MOST_NAME_BYTES:
            name = f"{name[: _MOST_NAME_BYTES // 5]}-{digest(part)[:16]}"
        parts.append(name)
    return "/".join(parts)


def folder_of(artifacts: str, result: str) -> str:
    return f"{artifacts}/{_uploadable(result)}{SUFFIX}"


def clear_artifacts(artifacts: str, results: Iterable[str]) -> None:
    """Remove what an earlier run kept for these. Another shard's folders stay."""
    os.makedirs(artifacts, exist_ok=True)
    for each in results:
        remove_tree(folder_of(artifacts, each))


def keep_output(artifacts: str, execution: Execution, run: VariantRun | None) -> None:
    """The files are named as goldens are, and hold the output as it was, with no normaliser."""
    from conform.writer.outputs import write_output

    folder = folder_of(artifacts, execution.plan.entry.id)
    if run:
        folder += f"/@{_uploadable(run.variant)}" + (f"/{run.seed}" if run.seed else "")
    for result in execution.steps:
        seen = result.seen
        contents = {stream: seen.stream(stream) for stream in STREAMS}
        contents |= {file_target(path): content for path, content in seen.files.items()}
        contents[EXIT] = Content(
            f"{seen.ending if seen.status is None else seen.status}\n".encode()
        )
        for target, content in contents.items():
            name = _uploadable(str(GoldenName(result.step.name, target)))
            write_output(f"{folder}/{name}", content.chunks())
