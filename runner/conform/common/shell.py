"""A `shell` step's line, with its placeholders filled in so that each value stays text."""

import re
import shlex
from collections.abc import Mapping, Sequence

_PLACEHOLDER = r"(?<!\$)\{(?P<name>\w+)\}"
_HERE_TEXT = r"""<<-?[ \t]*(?P<quote>['"]?)(?P<word>\w+)(?P=quote)"""
# What comes next, outside quotes and inside each kind.
_TOKENS = {
    "": re.compile(rf"{_PLACEHOLDER}|<<<|{_HERE_TEXT}|(?<!\S)#[^\n]*|\$\(|\\.|.", re.DOTALL),
    '"': re.compile(rf"{_PLACEHOLDER}|\$\(|\\.|.", re.DOTALL),
    "'": re.compile(rf"{_PLACEHOLDER}|.", re.DOTALL),
}


def shell_script(line: str, values: Mapping[str, Sequence[str]]) -> str:
    """A placeholder may stand bare or inside quotes, and for several words.

    A value that needs quoting goes through a variable, so it can never be read as code.
    """
    quotes, parts, assignments, position, here_end = [""], [], {}, 0, ""

    def filled(match: re.Match[str], quote: str = '"') -> str:
        if (name := match["name"]) not in values:
            return match[0]
        if all(shlex.quote(word) == word for word in values[name]):
            return " ".join(values[name])
        assignments[name] = f"conform_{name}=({shlex.join(values[name])}); "
        variable = f"${{conform_{name}[@]}}"
        return {"": f'"{variable}"', '"': variable, "'": f"'\"{variable}\"'"}[quote]

    while token := _TOKENS[quotes[-1]].match(line, position):
        text, position = token[0], token.end()
        parts.append(filled(token, quotes[-1]))
        here_end = token.groupdict().get("word") or here_end
        if text == "\n" and here_end and not quotes[-1]:
            # Quotes in a here-document are plain text.
            body = re.split(rf"(?m)^(?=\t*{here_end}$)", line[position:], maxsplit=1)[0]
            parts.append(re.sub(_PLACEHOLDER, filled, body))
            position, here_end = position + len(body), ""
        elif text in ("'", '"') and quotes[-1] in ("", text):
            quotes[-1] = "" if quotes[-1] else text
        elif text == "$(" or (text == "(" and not quotes[-1]):
            quotes.append("")
        elif text == ")" and not quotes[-1] and quotes[1:]:
            quotes.pop()
    return "".join([*assignments.values(), *parts])
