"""The project that the manual's examples are about, in the state that each page starts from."""

MAIN = """\
import re
import sys
from fractions import Fraction

USAGE = "usage: calc [--round] [--version] FILE"


class Refusal(Exception):
    pass


def value_of(text, names):
    def spelt(word):
        if not word[0].isdigit() and word[0] not in names:
            raise Refusal(f"error[undefined]: `{word[0]}` has no value")
        return f"Fraction('{names.get(word[0], word[0])}')"

    try:
        return eval(re.sub(r"\\w+", spelt, text))
    except ZeroDivisionError:
        raise Refusal("error[zero]: division by zero") from None


def main():
    if "--version" in sys.argv or "--help" in sys.argv:
        return print("calc 1" if "--version" in sys.argv else USAGE)
    status = 0
    for path in (word for word in sys.argv[1:] if word[0] != "-"):
        names = {}
        for number, line in enumerate(open(path), 1):
            verb, _, rest = line.partition("#")[0].strip().partition(" ")
            try:
                if verb == "let":
                    name, _, text = rest.partition(" = ")
                    names[name] = value_of(text, names)
                elif verb == "print":
                    value = value_of(rest, names)
                    print(round(value) if "--round" in sys.argv else value)
            except Refusal as refusal:
                print(f"{path}:{number}: {refusal}", file=sys.stderr)
                status = 1
    return status
"""
PRINTS_ZERO = MAIN.replace('raise Refusal("error[zero]: division by zero") from None', "return 0")
KEEPS_THE_FIRST = MAIN.replace(
    "names[name] = value_of(text, names)", "names.setdefault(name, value_of(text, names))"
)
REWORDED = MAIN.replace("has no value", "is not defined")


def checkout(project, main=MAIN):
    (project.root / "conform.toml").unlink()
    project.write("pyproject.toml", '[project.scripts]\ncalc = "calc.main:main"\n')
    project.write(".gitignore", "__pycache__/\n")
    project.write("calc/__init__.py", "")
    project.write("calc/main.py", main)


def entry(project, name, source, **goldens):
    members = {"main.calc": source} | {f"golden/main.{k}": text for k, text in goldens.items()}
    text = "".join(f"-- {member} --\n{content}" for member, content in members.items())
    readme = f"feature: {name}\nmethod: the manual\n"
    project.write(f"conformance/corpus/{name}.txtar", readme + text)


def with_a_corpus(project, main=MAIN):
    checkout(project, main)
    assert project.conform("init", report=False).exit == 0
    entry(project, "sum", "print 1 + 2\n", stdout="3\n")
    project.commit("Start")


def with_a_fix(project):
    """The fix is not committed, and there is no corpus yet."""
    checkout(project, PRINTS_ZERO)
    project.commit("Start")
    project.write("calc/main.py", MAIN)
    project.write("bug.calc", "print 1 / 0\n")


def with_a_pull_request(project):
    with_a_corpus(project, PRINTS_ZERO)
    project.git("update-ref", "refs/remotes/origin/main", "HEAD")
    project.git("switch", "-qc", "fix")
    project.write("calc/main.py", MAIN)
    message = "main.calc:1: error[zero]: division by zero\n"
    entry(project, "zero", "print 1 / 0\n", stderr=message, exit="1\n")
    project.commit("Fix division by zero")


def with_an_entry_of_a_class(project):
    with_a_pull_request(project)
    path = "conformance/corpus/zero.txtar"
    project.write(path, b"class: arithmetic.undefined\n" + project.read(path))


def with_a_reworded_message(project):
    """One further entry has a wrong answer."""
    with_a_corpus(project)
    for name in ("count", "limit", "total"):
        message = f"main.calc:1: error[undefined]: `{name}` has no value\n"
        entry(project, name, f"print {name}\n", stderr=message, exit="1\n")
    entry(project, "half", "print 1 / 2\n", stdout="1/2\n")
    project.commit("Add entries")
    project.write("calc/main.py", REWORDED.replace("else value)", "else int(value))"))


def with_a_suite(project):
    checkout(project)
    for name, source, output in (("sum", "1 + 2", "3"), ("half", "1 / 2", "1/2")):
        project.write(f"tests/{name}.calc", f"print {source}\n")
        project.write(f"tests/{name}.out", f"{output}\n")
    project.write(
        "tests/run.sh", 'for f in tests/*.calc; do calc $f | diff "${f%.*}.out" -; done\n'
    )
    project.commit("Start")


def with_a_regression(project):
    """Since the tag v1.0, one commit of five has made a second `let` of a name do nothing."""
    with_a_corpus(project)
    project.git("tag", "v1.0")
    for number in range(5):
        if number == 2:
            project.write("calc/main.py", KEEPS_THE_FIRST)
        project.commit("Simplify let" if number == 2 else f"Step {number}")
    lines = [f"let a{n} = {n}\nprint a{n} * 2\n" for n in range(6)]
    lines.insert(3, "let x = 1\nlet x = 2\nprint x\n")
    project.write("report.calc", "".join(lines))
    project.write("../code/shop/prices.calc", "".join(lines))
    project.write("../code/shop/tax.calc", "print 7 / 100\n")


def with_several_entries(project):
    with_a_corpus(project)
    for number in range(3):
        entry(project, f"times-{number}", f"print {number} * 2\n", stdout=f"{number * 2}\n")
    project.commit("Add entries")
