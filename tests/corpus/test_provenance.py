"""A README's provenance lines mean the same however they are dressed."""

import pytest

from corpus.cases import Case, planted
from support import README

DRESSED = {
    "plain": "method: by hand\nguards: bug #7\nclass: a.b",
    "capitals": "METHOD: by hand\nGuards: bug #7\nClass: a.b\n",
    "bullets": "- method: by hand\n* guards: bug #7\n+ class: a.b\n",
    "numbered": "1. method: by hand\n2) guards: bug #7\n3. class: a.b\n4. Something else\n",
    "bold": "**method:** by hand\n**guards**: bug #7\n__class:__ **a.b**\n",
    "bold-lines": "**method: by hand**\n__guards: bug #7__\n__class: a.b__\n",
    "italics": "*method:* *by hand*\n_guards_: _bug #7_\nclass: _a.b_\n",
    "ticks": "`method:` by hand\n`guards: bug #7`\n- `class`: `a.b`\n",
    "fenced": "```\nmethod: by hand\nguards: bug #7\nclass: a.b\n```\nProse.\n",
    "quoted": "> method: by\n> hand\n> guards: bug #7\n>\n> class: a.b\n",
    "yaml": "---\nmethod: 'by hand'\nguards: \"bug #7\"\nclass: [a.b]\ntitle: T\n---\nProse.\n",
    "yaml-blocks": "---\nmethod: >-\n  by\n  hand\nguards: |\n  bug #7\nclass:\n- a.b\n---\n",
    "toml": '+++\nmethod = "by hand"\ntitle = "T"\nguards = "bug #7"\nclass = "a.b"\n+++\n',
    "table": "| | |\n|-|-|\n| method | by hand |\n| guards | bug #7 |\n| class | a.b |\n",
    "wrapped": "# Title\n\nmethod: by\nhand\n\nProse.\n\nguards: bug\n  #7\nclass: a.b\nProse.\n",
    "windows": "\ufeffmethod: by hand\r\nguards: bug #7\r\nclass: a.b\r\n",
    "spaced": "\tmethod :  by hand  \n  guards:bug #7\nclass:\xa0a.b\n",
    "commented": "<!-- method: old -->\nmethod: by hand <!-- why -->\nguards: bug #7\nclass: a.b\n",
    "about-comments": "It drops `<!--`.\n\nmethod: by hand\nguards: bug #7\nclass: a.b\n",
}
UNFILLED = {
    "empty": "",
    "todo": "TODO",
    "todo-with-text": "todo: say how",
    "todo-bold": "**TODO**",
    "todo-italic": "_TODO_",
    "todo-ticks": "`TODO`",
    "dots": "...",
    "blank": "____",
    "quotes": '""',
    "angled": "<how the answer is known>",
    "comment": "<!-- how the answer is known -->",
    "prose-after": "\nProse that follows.",
}
CASES = {
    **{f"dressed/{name}": Case(readme=text) for name, text in DRESSED.items()},
    **{
        f"unfilled/{name}": Case(
            "no-provenance", says="`method:`", readme=f"guards: x\nmethod: {v}"
        )
        for name, v in UNFILLED.items()
    },
    "feature": Case(readme="method: by hand\nfeature: Vec<T>\n"),
    "no-readme": Case("no-provenance", says="missing", readme=None),
    "no-method": Case("no-provenance", says="`method:`", readme="guards: x\n"),
    "no-purpose": Case("no-provenance", says="`guards:`", readme="method: x\nclass: a.b\n"),
    "mid-sentence": Case("no-provenance", readme="The method: x. It guards: y.\n"),
    "header-row": Case("no-provenance", readme="guards: x\n\n| Method | Result |\n|---|---|\n"),
    "unknown-class": Case("unknown-class", says="`a.b`?", readme=README + "class: a.bb\n"),
    "utf-16": Case("bad-entry", says="UTF-8", readme=README.encode("utf-16")),
    "at-the-limit": Case(readme=(README + "\n").ljust(1 << 20, "x")),
    "past-the-limit": Case("bad-entry", says="1 MiB", readme=README.ljust((1 << 20) + 1)),
    "suite/inner/bare": Case(readme=None),
    "suite/own": Case(readme="guards: its own bug\n"),
    "unfilled-suite/bare": Case("no-provenance", readme=None),
}
FILES = {
    "classes.toml": "[[class]]\nid = 'a.b'\n",
    "corpus/suite/group.toml": "[provenance]\nmethod = 'the RFC'\nfeature = 'URLs'\nclass = 'a.b'",
    "corpus/unfilled-suite/group.toml": "[provenance]\nmethod = 'TODO'\nfeature = 'URLs'",
}


@pytest.fixture(scope="module")
def ran(tmp_path_factory):
    return planted(tmp_path_factory, CASES, files=FILES).conform("check")


@pytest.mark.parametrize("name", CASES)
def test_verdict(ran, name):
    CASES[name].check(ran, name)


@pytest.mark.parametrize("name", DRESSED)
def test_dressing_is_no_part_of_the_value(ran, name):
    plain = {"method": "by hand", "guards": "bug #7", "feature": "", "classes": ["a.b"]}
    assert ran.entry(f"dressed/{name}")["provenance"] == plain


def test_brackets_are_part_of_the_value(ran):
    assert ran.entry("feature")["provenance"]["feature"] == "Vec<T>"


def test_a_readme_adds_to_its_groups_provenance(ran):
    both = {"method": "the RFC", "guards": "its own bug", "feature": "URLs", "classes": ["a.b"]}
    assert ran.entry("suite/own")["provenance"] == both
