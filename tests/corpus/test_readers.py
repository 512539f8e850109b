"""Properties of the readers of typed text, and of the glob matcher."""

import re
from contextlib import suppress

import msgspec
import tomli_w
from hypothesis import given
from hypothesis import strategies as st

from conform.common import globs
from conform.corpus.checks import step_faults
from conform.corpus.provenance import parse_provenance
from conform.corpus.reading import parse_toml
from conform.corpus.refuses import parse_refuses
from conform.model.findings import Fault
from conform.model.schema.files import FILES, EntryFile
from conform.model.schema.steps import Expect, StepTable


def soup(*pieces):
    return st.lists(st.sampled_from(pieces) | st.text(max_size=2), max_size=20).map("".join)


@given(
    st.sampled_from(["", "- ", "* ", "  + ", "1. ", "> "]),
    st.sampled_from(["", "*", "**", "_", "__", "`"]),
    st.sampled_from(["{0}{1}:{0} {2}", "{0}{1}{0}: {2}", "{0}{1}: {2}{0}", "{1}: {0}{2}{0}"]),
    st.sampled_from(["method", "Method", "METHOD"]),
    st.sampled_from(["by hand", "RFC 3986: 5.4", "a_b * c", "Vec<T>", "a | b", "caf\xe9"]),
    st.sampled_from(["\n", "\r\n"]),
)
def test_dressing_a_provenance_line_changes_nothing(bullet, mark, form, key, value, end):
    text = end.join(["# Title", "", bullet + form.format(mark, key, value), "", "Prose."])
    assert parse_provenance(text).method == value


@given(soup("method", "guards:", "class:", ":", "\n", " ", "*", "`", "|", "<!--", "TODO", "+++"))
def test_any_readme_gives_one_line_values(text):
    found = parse_provenance(text)
    assert all(len(value.splitlines()) <= 1 for value in (found.method, found.guards))
    assert "method" in text.lower() or not found.method


@given(
    st.lists(
        st.tuples(
            st.sampled_from(["E1", "e1", "no-undef", "@scope/rule", "E2@a/b.c:3", "E2@a", "..."]),
            st.sampled_from([" ", ",", " , ", "\n", "\r\n", "\t", " # E9, E8\n", "#\r\n"]),
        )
    )
)
def test_codes_survive_any_separators(pairs):
    read = parse_refuses("".join(code + gap for code, gap in pairs), "refuses.txt")
    assert list(map(str, read.codes)) == [code for code, _ in pairs if code != "..."]
    assert read.further == any(code == "..." for code, _ in pairs)


@given(soup("E1", "@", ":", "3", "#", ",", " ", "\n", "...", ";", "/"))
def test_any_list_is_read_or_refused_at_a_line(text):
    try:
        assert all(each.code in text for each in parse_refuses(text, "refuses.txt").codes)
    except Fault as error:
        assert 1 <= error.findings[0].line <= text.count("\n") + 1


def keys(*tables):
    names = {field.encode_name for table in tables for field in msgspec.structs.fields(table)}
    return st.sampled_from([*sorted(names), "", "stepp"])


KEYS = keys(StepTable, *FILES.values())
SCALARS = st.one_of(
    st.sampled_from(["", "a", "(", "'", "..", "\0", "json", 0, -1, 1 << 70, 10**400, True]),
    st.floats(),
    st.dates(),
)
VALUES = st.recursive(
    SCALARS, lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=2)
)


def is_read_or_refused(text, kind):
    try:
        return isinstance(parse_toml(text, "a.toml", kind, "bad-entry")[0], kind)
    except Fault as error:
        return error.findings and all(each.message.startswith("a.toml") for each in error.findings)


@given(st.sampled_from(list(FILES.values())), st.data())
def test_any_table_is_read_or_refused(kind, data):
    table = data.draw(st.dictionaries(keys(kind), VALUES, max_size=3))
    assert is_read_or_refused(tomli_w.dumps(table), kind)


@given(
    st.dictionaries(keys(StepTable), SCALARS, max_size=1),
    st.dictionaries(keys(Expect), SCALARS, max_size=2),
)
def test_any_step_is_checked_or_refused(step, expect):
    text = tomli_w.dumps({"step": [{"name": "a", "args": "b", "expect": [expect], **step}]})
    assert is_read_or_refused(text, EntryFile)
    with suppress(Fault):
        steps = parse_toml(text, "a.toml", EntryFile, "bad-entry")[0].step
        assert {each.code for each in step_faults(steps, "")} <= {"bad-entry", "vacuous-check"}


@given(soup("[[step]]", "[", "]", "{", "}", "name", "=", '"', "'", "\n", "\r", "\\", ".", "1"))
def test_any_text_is_read_or_refused(text):
    assert is_read_or_refused(text, EntryFile)


def paths(*names):
    return st.lists(st.sampled_from(names), min_size=1, max_size=4).map("/".join)


@given(paths("a", "b", "ab", ".a", "A"), paths("a", "b", "*", "**", "a*", "?", "*b"))
def test_globs_agree_with_a_regular_expression(path, glob):
    parts = (
        "([^/]+/)*" if part == "**" else part.replace("*", "[^/]*").replace("?", "[^/]") + "/"
        for part in glob.split("/")
    )
    assert globs.matches(path, glob) == bool(re.match("".join(parts), path + "/"))


@given(paths("a", "[", "[a]", "[!", "[z-a]", "*", "\\", "a b", "\n"))
def test_a_path_matches_itself_and_all_in_it(path):
    assert globs.matches(path, path)
    assert globs.matches(f"{path}/inner", path)
