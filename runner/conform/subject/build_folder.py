"""The build folder in .conform/. Nobody sees it, so it is kept as a new clone's would be."""

import os
import re

from conform.common.files import digest, fingerprint, walk
from conform.common.patterns import deferred
from conform.model.layout import STATE
from conform.model.schema.files import SubjectSpec
from conform.subject.environment import build_surroundings
from conform.subject.files import source_files
from conform.system.files import remove_tree

NAME = f"{STATE}/build"
_MANIFEST = deferred(r"CMakeLists\.txt|.*\.cmake|meson\.(?:build|options)|meson_options\.txt")
_LIBRARY = deferred(r"\.(?:so[.\d]*|dylib|dll)$")


def _folder(spec: SubjectSpec, source: str) -> str | None:
    words = (word.rstrip("/") for command in spec.build or () for word in command)
    named = (word for word in words if re.fullmatch(rf"(?:\w[\w.-]*/)*{re.escape(NAME)}", word))
    return next((f"{source}/{word}" for word in named), None)


def start_afresh_if_stale(spec: SubjectSpec, source: str) -> None:
    """CMake and Meson keep the options that they first saw, and the programs of former targets."""
    if (folder := _folder(spec, source)) is None:
        return
    manifests = (
        path for path in source_files(source) if _MANIFEST.fullmatch(os.path.basename(path))
    )
    words = [word for command in spec.build or () for word in command]
    hashes = [(path, fingerprint(path)) for path in manifests]
    mark = f"{folder}/conform-{digest(words, hashes, build_surroundings(words, source))[:24]}"
    if not os.path.exists(mark):
        remove_tree(folder)
        os.makedirs(mark)


def libraries(spec: SubjectSpec, source: str) -> list[str]:
    """The shared libraries that were built there."""
    if (folder := _folder(spec, source)) is None or not os.path.isdir(folder):
        return []
    return [item.path for name, item in walk(folder) if _LIBRARY.search(name)]
