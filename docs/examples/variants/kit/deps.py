"""deps FILE: every file that it includes, directly or not, once and in sorted order."""


def includes(path):
    with open(path, encoding="utf-8") as file:
        return [line.split()[1] for line in file if line.startswith("include ")]


def main(path):
    found, pending = set(), includes(path)
    while pending:
        name = pending.pop()
        if name in found:
            continue
        found.add(name)
        pending += includes(name)
    for name in sorted(found):
        print(name)
