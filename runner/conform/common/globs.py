"""The one glob dialect, for entry ids and for paths in a package."""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase, translate
from functools import cache


def is_glob(text: str) -> bool:
    return any(character in text for character in "*?[")


def matches(path: str, glob: str) -> bool:
    """`*` stays within a name and `**` crosses folders. Matching a folder matches all in it."""
    names = path.split("/")
    reached = {0}
    for part in glob.split("/"):
        if part == "**":
            reached = set(range(min(reached), len(names) + 1))
        elif part != ".":
            reached = {
                index + 1
                for index in reached
                if index < len(names) and (names[index] == part or fnmatchcase(names[index], part))
            }
        if not reached:
            return False
    return True


def matches_any(path: str, globs: Iterable[str]) -> bool:
    return any(matches(path, glob) for glob in globs)


def fits_file(path: str, glob: str) -> bool:
    """Like `matches`, but a glob with no `/` also fits a file of that name in any folder."""
    return matches(path, glob) or ("/" not in glob and matches(path.rpartition("/")[2], glob))


@cache
def whole(glob: str) -> re.Pattern[str]:
    """The pattern of the paths that a glob names itself, and not of what is inside them."""
    parts = [part for part in glob.split("/") if part not in ("", ".")]
    names = (
        "(?:[^/]+/)*" if part == "**" else f"(?=[^/]+/)(?:{_within_name(part)})/" for part in parts
    )
    return re.compile("".join(names))


def _within_name(part: str) -> str:
    pattern = ""
    for piece in re.findall(r"\[!?\]?[^\]]*\]|.", part, re.DOTALL):
        if piece == "*":
            pattern += "[^/]*"
        elif is_glob(piece):
            # The last two characters of what `translate` gives anchor its end.
            pattern += f"(?!/){translate(piece)[:-2]}"
        else:
            pattern += re.escape(piece)
    return pattern


def names(path: str, globs: Iterable[str]) -> bool:
    """Whether one of the globs names this very path."""
    return any(whole(glob).fullmatch(f"{path}/") for glob in globs)


def may_be_inside(folder: str, glob: str) -> bool:
    """Whether a glob could name something inside a folder."""
    parts = [part for part in glob.split("/") if part not in ("", ".")]
    for index, name in enumerate(folder.split("/")):
        if index >= len(parts) - 1 or parts[index] == "**":
            return parts[index : index + 1] == ["**"]
        if not (name == parts[index] or fnmatchcase(name, parts[index])):
            return False
    return True
