"""Telling the names and numbers in a line, which differ from use to use, from its wording."""

import re
from collections.abc import Collection

from msgspec import Struct

NAME, NUMBER = "_", "N"
_TOKEN = re.compile(
    r"""(?P<key>^\s*"[^"\n]{0,300}":)"""
    r"""|(?P<quoted>"[^"\n]{0,2000}"|`[^`\n]{0,2000}`|\u2018[^\u2019\n]{0,2000}\u2019"""
    r"""|(?<!\w)'[^'\n]{0,2000}'(?!\w))"""
    r"|\x1b\[[0-9;]*[A-Za-z]"
    r"|(?P<word>(?:(?<![\w.%)\]])\.(?=\d))?\w++(?:[./\\-]\w++)*+)|(?s:.)"
)
"""The key of a line of JSON says what the line is about, so it is wording."""
_QUOTE = re.compile("[\"'`\u2018]")
_CODE = re.compile(r"[A-Z]+-?\d+")
_SIGN_OF_A_NAME = re.compile(r"[\d_./\\]")


class Token(Struct, frozen=True, gc=False):
    text: str
    """A quoted name has no quotes here."""
    shape: str
    """What stands for it in a blanked line."""
    kind: str = ""
    """NAME, NUMBER, or nothing if it is wording."""

    @property
    def is_word(self) -> bool:
        """A sign, a space or a text in quotes is none."""
        return self.shape[0].isalnum() or self.shape == NAME


def tokens_of(line: str, names: Collection[str] = ()) -> list[Token]:
    """`names` has plain words that are known to be names."""
    tokens = []
    for match in _TOKEN.finditer(line):
        text = match[0]
        if match.lastgroup == "quoted":
            tokens.append(Token(text[1:-1], f"{text[0]}{NAME}{text[-1]}", NAME))
        elif match.lastgroup != "word" or _CODE.fullmatch(text):
            tokens.append(Token(text, text))
        elif text[0].isdigit() or text[0] == ".":
            tokens.append(Token(text, NUMBER, NUMBER))
        elif text in names or _SIGN_OF_A_NAME.search(text):
            tokens.append(Token(text, NAME, NAME))
        else:
            tokens.append(Token(text, text))
    return tokens


def shape_of(tokens: Collection[Token]) -> str:
    return "".join(token.shape for token in tokens)


def without_names(text: str) -> str:
    return shape_of(tokens_of(text))


def blanked(line: str, names: Collection[str] = ()) -> str:
    """A line with no wording at all stays as it is, since its names are all that it says."""
    tokens = tokens_of(line, () if _QUOTE.search(line) else names)
    has_wording = any(not token.kind and any(map(str.isalpha, token.text)) for token in tokens)
    return shape_of(tokens) if has_wording else line
