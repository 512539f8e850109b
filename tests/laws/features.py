"""What a generated case may be made of, and which pairs of those no user can write."""

from itertools import combinations, product

from hypothesis import strategies as st

FEATURES = {
    "form": ("folder", "archive", "file", "section", "example", "transcript"),
    "answer": (
        *("golden", "annotations", "refuses", "messages"),
        *("expect", "implied", "header", "session"),
    ),
    "start": ("args", "script", "helper", "pipe", "stdin"),
    "compare": ("exact", "wildcard", "unordered", "spaces", "json", "jsonl", "numeric"),
    "before": ("nothing", "server", "dialogue"),
    "settings": ("own", "inherited"),
    "config": ("none", "env", "args"),
    "variant": (
        *("none", "crlf", "blank-lines", "comments", "append", "prepend"),
        *("relocate", "symlink-root"),
        *("values", "different", "refused", "subject", "oracle"),
    ),
    "fixture": ("none", "plain", "prepared"),
    "gap": ("none", "entry", "variant", "config"),
    "output": ("none", "file", "asserted", "tree"),
    "normalize": ("no", "yes"),
    "crlf_as_lf": ("no", "yes"),
}
CODES = "answer=refuses,messages,header"
# Each row has two sets of features that cannot meet, and why.
APART = [
    (
        "form=transcript",
        "answer=golden,annotations,refuses,messages,expect,implied",
        "a transcript is its own answer",
    ),
    (
        "answer=session",
        "form=folder,archive,file,section,example",
        "only a transcript is a session",
    ),
    ("answer=header", "form=folder,archive,file,example,transcript", "only a cut file has headers"),
    (
        "form=transcript",
        "compare=unordered,spaces,json,jsonl,numeric",
        "it has only its own markers",
    ),
    (
        "answer=session",
        "compare=unordered,spaces,json,jsonl,numeric",
        "it has only its own markers",
    ),
    ("form=transcript", "config=args", "its step takes no arguments"),
    ("answer=session", "config=args", "its step takes no arguments"),
    ("form=transcript", "variant=refused", "a session has no refusal status"),
    ("answer=session", "variant=refused", "a session has no refusal status"),
    ("form=transcript", "before=server,dialogue", "a transcript takes no step beside it"),
    ("answer=session", "before=server,dialogue", "a transcript takes no step beside it"),
    ("answer=expect", "settings=inherited", "an inherited assertion is no golden"),
    (CODES, "variant=refused", "the entry is refused already, so the variant is inert"),
    ("gap=variant", "variant=none", "it has no variant to be about"),
    ("gap=config", "config=none", "it has no configuration to be about"),
]


def named(text):
    name, _, values = text.partition("=")
    return [(name, value) for value in values.split(",")]


IMPOSSIBLE = {
    frozenset(pair) for one, other, _ in APART for pair in product(named(one), named(other))
}
ALL = [(name, value) for name, values in FEATURES.items() for value in values]
PAIRS = {frozenset(pair) for pair in combinations(ALL, 2) if pair[0][0] != pair[1][0]} - IMPOSSIBLE


def pairs_in(features):
    return {frozenset(pair) for pair in combinations(features.items(), 2)}


@st.composite
def feature_sets(draw, without=()):
    """`without` has features to leave out, such as those that an older release lacks."""
    chosen = {}
    for name, values in FEATURES.items():
        fitting = [
            v
            for v in values
            if f"{name}={v}" not in without and not pairs_in(chosen | {name: v}) & IMPOSSIBLE
        ]
        chosen[name] = draw(st.sampled_from(fitting))
    return chosen
