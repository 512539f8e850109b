"""Print every option in the subject's `--help` and in that of each command, one a line."""

import re

from asking import ask


def help_of(*command: str) -> str:
    return ask(*command, "--help")


def options(page: str) -> list[str]:
    """Each spelling by itself: `-j, --jobs N` gives two."""
    rows = re.findall(r"^  (-[\w-]+(?:(?:, | / )-[\w-]+)*)", page, re.MULTILINE)
    if not rows:
        raise SystemExit(f"no option found in:\n{page}")
    return re.findall(r"-[\w-]+", " ".join(rows))


def main() -> None:
    top = help_of()
    everyday, further = top.partition("\nOptions:\n")[0].split("\nFurther commands:\n")
    commands = re.findall(r"^  ([a-z]+)  ", everyday, re.MULTILINE)
    commands += re.findall(r"(?:\S  +|, )([a-z]+)(?=,|$)", further, re.MULTILINE)
    pages = [top, *map(help_of, commands)]
    print(*sorted({option for page in pages for option in options(page)}), sep="\n")


if __name__ == "__main__":
    main()
