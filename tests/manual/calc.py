"""The project that the manual's examples are about, in the state that each page starts from."""

MAIN = """\
import sys

USAGE = "usage: calc [--round] [--version] FILE"


class Refusal(Exception):
    pass


def value_of(text, names):
    try:
        return eval(text, {"__builtins__": {}}, names)
    except NameError as error:
        raise Refusal(f"error[undefined]: `{error.name}` has no value") from None
    except ZeroDivisionError:
        raise Refusal("error[zero]: division by zero") from None


def fraction(value):
    below = next(n for n in range(1, 1000) if round(value * n, 9) % 1 == 0)
    return f"{round(value * below)}/{below}".removesuffix("/1")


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
                    print(round(value) if "--round" in sys.argv else fraction(value))
            except Refusal as refusal:
                print(f"{path}:{number}: {refusal}", file=sys.stderr)
                status = 1
    return status
"""
PRINTS_ZERO = MAIN.replace('raise Refusal("error[zero]: division by zero") from None', "return 0")
REWORDED = MAIN.replace("has no value", "is not defined")
SCRIPT = r"""#!/bin/sh
[ "$1" = --version ] && exec echo calc 1
[ "$1" = --help ] && exec echo 'usage: calc [--round] [--version] FILE'
exec awk '
function refuse(why) {
    print FILENAME ":" FNR ": " why >"/dev/stderr"
    exit 1
}
function value_of(text,    sign, left, right) {
    gsub(/^\(|\)$/, "", text)
    if (text ~ /^[0-9]+$/) return text
    if (text in names) return names[text]
    if (!match(text, " [-+*/] ")) refuse("error[undefined]: `" text "` has no value")
    sign = substr(text, RSTART + 1, 1)
    right = substr(text, RSTART + 3)
    left = value_of(substr(text, 1, RSTART - 1))
    right = value_of(right)
    if (sign != "/") return sign == "*" ? left * right : sign == "+" ? left + right : left - right
    if (right == 0) refuse("error[zero]: division by zero")
    return left / right
}
{ sub(/\r$/, "") }
/^let /   { names[$2] = value_of(substr($0, index($0, " = ") + 3)) }
/^print / { print value_of(substr($0, 7)) }' "$1"
"""
"""The same in awk, which starts far sooner, for the pages that run it hundreds of times."""
SCRIPT_PRINTS_ZERO = SCRIPT.replace('refuse("error[zero]: division by zero")', "return 0")
SCRIPT_KEEPS_THE_FIRST = SCRIPT.replace("{ names[$2] =", "{ if (!($2 in names)) names[$2] =")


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


def with_a_corpus(project):
    checkout(project)
    assert project.conform("init", report=False).exit == 0
    # Each start is quicker without the search for installed packages.
    config = "conformance/conform.toml"
    project.write(config, project.read(config).replace(b'"-P"', b'"-P", "-S"'))
    entry(project, "sum", "print 1 + 2\n", stdout="3\n")
    project.commit("Start")


def with_a_corpus_of_the_script(project, script=SCRIPT):
    (project.root / "conform.toml").unlink()
    project.write("calc", script)
    assert project.conform("init", "--program", "calc", report=False).exit == 0
    entry(project, "sum", "print 1 + 2\n", stdout="3\n")
    project.commit("Start")


def with_a_fix(project):
    """The fix is not committed, and there is no corpus yet."""
    checkout(project, PRINTS_ZERO)
    project.commit("Start")
    project.write("calc/main.py", MAIN)
    project.write("bug.calc", "print 1 / 0\n")


def with_a_pull_request(project):
    with_a_corpus_of_the_script(project, SCRIPT_PRINTS_ZERO)
    project.git("update-ref", "refs/remotes/origin/main", "HEAD")
    project.git("switch", "-qc", "fix")
    project.write("calc", SCRIPT)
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
    project.write("calc/main.py", REWORDED.replace("else fraction(value)", "else int(value)"))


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
    with_a_corpus_of_the_script(project)
    project.git("tag", "v1.0")
    for number in range(5):
        if number == 2:
            project.write("calc", SCRIPT_KEEPS_THE_FIRST)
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
