"""What each transform keeps and changes, whatever the bytes."""

from hypothesis import given
from hypothesis import strategies as st

from conform.engine.variants.transforms import transformed

BOM = b"\xef\xbb\xbf"
PIECES = [b"a", b"b c", b"\n", b"\r\n", b"\r", b"\\", b"#!", BOM, b"\xff", b" "]
TEXT = st.binary(max_size=12).map(lambda picks: b"".join(PIECES[n % len(PIECES)] for n in picks))
NOT_EMPTY = st.binary(min_size=1)
INSERTING = st.sampled_from([("blank-lines", None), ("comments", "//")])


@given(NOT_EMPTY)
def test_truncate_leaves_a_shorter_start(data):
    cut = transformed(data, "truncate", None)
    assert data.startswith(cut)
    assert len(cut) < len(data)


@given(NOT_EMPTY)
def test_garble_changes_bytes_but_not_the_length_even_a_second_time(data):
    once = transformed(data, "garble", None)
    twice = transformed(once, "garble", None)
    assert data != once != twice
    assert len(data) == len(once) == len(twice)
    assert once == transformed(data, "garble", None)


@given(TEXT)
def test_crlf_changes_every_line_end_and_nothing_else(data):
    new = transformed(data, "crlf", None)
    assert new.count(b"\r\n") == new.count(b"\n") == data.count(b"\n")
    assert new.replace(b"\r\n", b"\n") == data.replace(b"\r\n", b"\n")


@given(TEXT)
def test_blank_lines_add_nothing_but_blank_lines(data):
    def filled(text):
        return [line for line in text.removeprefix(BOM).split(b"\n") if line not in (b"", b"\r")]

    assert filled(transformed(data, "blank-lines", None)) == filled(data)


@given(TEXT)
def test_taking_the_comments_out_gives_the_file_back(data):
    lines = transformed(data, "comments", "//").removeprefix(BOM).split(b"\n")
    kept = [line for line in lines if not line.startswith(b"// ")]
    assert b"\n".join(kept) == data.removeprefix(BOM)


@given(TEXT, INSERTING, st.sampled_from([BOM, b"#!/bin/sh\n"]))
def test_a_shebang_or_a_byte_order_mark_stays_first(data, how, start):
    assert transformed(start + data, *how).startswith(start)


@given(TEXT, INSERTING)
def test_a_continued_line_stays_joined(data, how):
    assert b"one \\\ntwo" in transformed(data + b"one \\\ntwo", *how)


@given(TEXT, INSERTING)
def test_added_lines_end_as_the_file_does(data, how):
    new = transformed(transformed(data + b"\n", "crlf", None), *how)
    assert new.count(b"\r\n") == new.count(b"\n")


@given(TEXT, INSERTING | st.just(("crlf", None)))
def test_a_binary_file_is_left_alone(data, how):
    assert transformed(data + b"\0", *how) == data + b"\0"
