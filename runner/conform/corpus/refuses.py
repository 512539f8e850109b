"""refuses.txt: the codes that a package must be refused with."""

import re
from collections.abc import Iterator

from conform.common.text import clip
from conform.model.diagnostics import Expected, Refuses
from conform.model.findings import Fault, Finding
from conform.model.layout import REFUSES
from conform.model.places import Place
from conform.model.schema.variants import Variant
from conform.system.paths import normpath

_FURTHER = ("...", "\u2026")
_TOKEN = re.compile(r'#[^\r\n]*|(?:"[^"\r\n]*"|[^\s,#])+')
_PLACE = re.compile(r"(?P<path>.+?)(?::(?P<line>[0-9]{1,9}))?")


def tokens(text: str) -> Iterator[re.Match[str]]:
    return (token for token in _TOKEN.finditer(text) if token[0][0] != "#")


def parse_token(token: str) -> Expected | None:
    """One listed diagnostic, or None for `...`. A code may start with `@`, as ESLint's do."""
    if token in _FURTHER:
        return None
    # Quotes are for a place with a space, a comma or a `#` in it.
    token = token.replace('"', "") if "@" in token[2:] and token.count('"') == 2 else token
    rest, at, place = token[1:].partition("@")
    code = token[0] + rest
    pinned = _PLACE.fullmatch(place)
    if not token.isprintable() or not re.search(r"\w", code) or (at and not pinned):
        raise ValueError(f"`{clip(token, 60)}` is not a CODE, CODE@path:line or `...`")
    if re.search(r"[\s,#;\"'`]|\.\.\.", code) or code.upper() == "TODO":
        raise ValueError(f"`{clip(token, 60)}` is no code: separate bare codes by lines or commas")
    if not pinned:
        return Expected(code)
    line = int(pinned["line"]) if pinned["line"] else None
    return Expected(code, normpath(pinned["path"]), line)


def parse_refuses(text: str, path: str) -> Refuses:
    parsed = []
    for token in tokens(text):
        try:
            parsed.append(parse_token(token[0]))
        except ValueError as error:
            line = (
                text.count("\n", 0, token.start()) + 1
                if path.endswith(REFUSES) or isinstance(path, Place)
                else None
            )
            raise Fault(Finding("bad-entry", f"{path}: {error}", path, line)) from None
    return Refuses(tuple(filter(None, parsed)), further=None in parsed, path=path)


def refuses_of(variant: Variant, path: str = "") -> Refuses:
    """The codes that a variant lists. With none, any diagnostic will do."""
    return parse_refuses("\n".join(variant.refuses or ["..."]), path)
