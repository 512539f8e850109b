"""refuses.txt: the codes and the messages that a package must be refused with."""

import re
from collections.abc import Iterator

from conform.common.text import clip
from conform.model.diagnostics import UNCODED, Expected, Refuses
from conform.model.findings import Fault, Finding
from conform.model.layout import REFUSES
from conform.model.places import Place
from conform.model.schema.variants import Variant
from conform.system.paths import normpath

_FURTHER = ("...", "\u2026")
_TOKEN = re.compile(r'#[^\r\n]*|(?:"[^"\r\n]*"|[^\s,#])+')
_QUOTED_LINE = re.compile(
    r'[^\S\n]*"(?:(?P<remarked>[^"]*)"(?:\s+#\s.*|\s*#[^"]*)|(?P<whole>.*)"\s*)'
)
_QUOTED_CODE = re.compile(r'"[^\s",#][^\s",#@]*@[^"]+"')
_NO_CODE = re.compile(r"[\s,#;\"'`\u2018\u2019\u201c\u201d]|\.\.\.")
_PLACE = re.compile(r"(?P<path>.+?)(?::(?P<line>[0-9]{1,9})(?::(?P<column>[0-9]{1,9}))?)?")


def _message_in(line: str) -> str | None:
    """The text of a line in double quotes. A quoted CODE@path:line is a code."""
    quoted = _QUOTED_LINE.fullmatch(line)
    if quoted is None or _QUOTED_CODE.match(line.lstrip()):
        return None
    return quoted["whole"] or quoted["remarked"] or ""


def tokens(text: str) -> Iterator[re.Match[str]]:
    """Each code, and each `...`."""
    for line in re.finditer(r"[^\r\n]+", text):
        if _message_in(line[0]) is None:
            found = _TOKEN.finditer(text, *line.span())
            yield from (token for token in found if token[0][0] != "#")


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
    if _NO_CODE.search(code) or code.upper() == "TODO":
        advice = 'separate bare codes by lines or commas, and give a "message" its own line'
        raise ValueError(f"`{clip(token, 60)}` is no code: {advice}")
    if not pinned:
        return Expected(code)
    line = int(pinned["line"]) if pinned["line"] else None
    column = int(pinned["column"]) if pinned["column"] else None
    return Expected(code, normpath(pinned["path"]), line, column=column)


def parse_refuses(text: str, path: str) -> Refuses:
    def malformed(problem: str, offset: int) -> Fault:
        has_lines = path.endswith(REFUSES) or isinstance(path, Place)
        line = text.count("\n", 0, offset) + 1 if has_lines else None
        return Fault(Finding("bad-entry", f"{path}: {problem}", path, line))

    parsed, messages = [], []
    for token in tokens(text):
        try:
            parsed.append(parse_token(token[0]))
        except ValueError as error:
            raise malformed(str(error), token.start()) from None
    for line in re.finditer(r"[^\r\n]+", text):
        if (message := _message_in(line[0])) is None:
            continue
        if message.strip().upper() in ("", "TODO"):
            raise malformed(f"`{clip(line[0], 60)}` is no message", line.start())
        messages.append(message)
    codes = tuple(filter(None, parsed))
    return Refuses(codes, further=None in parsed, path=path, messages=tuple(messages))


def could_be_printed(code: str, pattern: re.Pattern[str]) -> bool:
    """Whether the group `code` of a [refusal] pattern could match this. In doubt, it could."""
    _, group, rest = pattern.pattern.partition("(?P<code>")
    if code.lower() == UNCODED or not group:
        return code.lower() == UNCODED
    for end in re.finditer(r"\)", rest):
        try:
            alone = re.compile(group + rest[: end.end()], pattern.flags | re.IGNORECASE)
        except re.error:
            continue
        looks_around = re.search(r"\(\?<?[=!]", alone.pattern)
        return bool(looks_around or alone.fullmatch(code))
    return True


def refuses_of(variant: Variant, path: str = "") -> Refuses:
    """The codes that a variant lists. With none, any diagnostic will do."""
    return parse_refuses("\n".join(variant.refuses or ["..."]), path)
