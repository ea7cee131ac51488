"""Damaged input is read, or refused with one of our errors."""

import csv
import io
import re
import warnings

import pytest
from hypothesis import example, given, reject, settings
from hypothesis import strategies as st
from parsers import PARSERS, make_folder, saved

import hf_spurious as hs
from hf_spurious.request import Request
from hf_spurious.rows.times import TimeColumn
from hf_spurious.sources.tables import read_table, read_text

# What is damaged: a number, a value, what a pair of brackets holds, a line, or any character.
PLACES = r"-?\d+(\.\d+)?", r'"[^"\n]*"|\w+', r"\[[^][]*\]|\{[^{}]*\}", r".*\n", r"(?s).|\Z"
NUMBERS = [
    "0",
    "-1",
    "0.5",
    "7",
    "1e308",
    "-1e308",
    "1e999",
    "9" * 400,
    "9" * 50_000,
    "NaN",
    "٣",
    "²",
]
VALUES = [
    "null",
    "true",
    '""',
    '"1"',
    "[]",
    "{}",
    "[[]]",
    '"\\ud800"',
    "Infinity",
    "self",
    "[" * 5000,
]
MARKS = [*"\"',;\t|:=#\\/{}[]()<>*&!? \n\r\0\x15\ufeff\udcff", "", "(" * 5000, "-" * 50_000]
PIECES = st.sampled_from(NUMBERS) | st.sampled_from(VALUES) | st.sampled_from(MARKS)


@st.composite
def damaged(draw, text):
    for _ in range(draw(st.sampled_from([1, 1, 1, 2, 3]))):
        found = [[match.span() for match in re.finditer(place, text[:30_000])] for place in PLACES]
        spans = draw(st.sampled_from([each for each in found if each]))
        (start, end), other = draw(st.sampled_from(spans)), draw(st.sampled_from(spans))
        piece = draw(PIECES | st.text(max_size=4) | st.just(text[slice(*other)]))
        before, after = draw(st.sampled_from([(start, end)] * 4 + [(end, end), (start, len(text))]))
        text = text[:before] + piece + text[after:]
    return text


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return make_folder(tmp_path_factory.mktemp("fuzzing"))


@pytest.mark.parametrize("name", PARSERS)
def test_each_sample_is_sound(name, folder):
    sample, parse = PARSERS[name]
    assert parse(folder, sample)


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("lhotse cuts", '"s1_a.wav"', "[1]", "No column holds audio"),
        ("lhotse cuts", '"sources"', '"files"', "an entry lacks 'sources'"),
        ("rttm", "0.5", "1e308", "'1e308' is no time"),
        ("path_pattern", "s", "(" * 5000, "no regular expression"),
        ("region_cell", '"end"', "1", "no list of starts and ends"),
        ("card_header", "t-*", "**a", "is no pattern"),
        ("card_header", "name: a", "name: []", "Cannot read the configs"),
        ("settings", "folds", "self", "no setting 'self'"),
        ("policy", "150", "[" * 5000, "Cannot read the policy file"),
        ("ledger", "1", "[" * 50_000, "is damaged"),
    ],
    ids=lambda text: text[:20],
)
def test_damage_is_named(name, old, new, message, folder):
    sample, parse = PARSERS[name]
    with pytest.raises(hs.InputError, match=message):
        parse(folder, sample.replace(old, new, 1))


@pytest.mark.parametrize("name", PARSERS)
@settings(max_examples=15)
@given(data=st.data())
def test_damage_is_read_or_explained(name, folder, data):
    sample, parse = PARSERS[name]
    text = data.draw(damaged(sample))
    try:
        with warnings.catch_warnings(action="error", category=RuntimeWarning):
            parse(folder, text)
    except hs.InputError as error:
        message = str(error)
        assert re.search(r"[.?] +\S", message), "a cause, and then a cure"
        assert len(message) < 2000


TEXT = st.text(st.characters(exclude_categories=["Cs", "Cc"], exclude_characters="\ufeff"))
CELLS = (TEXT | st.text("ab1 ,;\t|\"'\n", max_size=6)).map(str.strip)


@given(TEXT, st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))
@example("诲挎绊残", "utf-8")
@example("# coding=cp1252 é", "utf-8")
def test_unicode_is_read_as_it_was_written(folder, text, encoding):
    text = f"s1.wav,{text}\ns2.wav,cn\n"
    assert read_text(saved(folder / "text.csv", text.encode(encoding))) == text


@given(
    st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=4),
    st.sampled_from(",;\t"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.sampled_from(["", "A study, wave 2\r\n"]),
    st.sampled_from([("file_name", "s{}.wav"), ("id", "s{}")]),
)
@example([("", ",")], ";", csv.QUOTE_MINIMAL, "A study, wave 2\r\n", ("id", "s{}"))
def test_a_table_gives_its_cells_or_an_error(folder, cells, separator, quoting, title, key):
    header = key[0], "label", "notes"
    rows = [(key[1].format(at), *row) for at, row in enumerate(cells)]
    csv.writer(text := io.StringIO(), delimiter=separator, quoting=quoting).writerows(
        [header, *rows]
    )
    try:
        table = read_table(saved(folder / "cells.csv", title + text.getvalue()), False).text
    except hs.InputError:
        reject()
    assert table.to_pylist() == [dict(zip(header, row, strict=True)) for row in rows]


@given(st.integers(0, 10**8))
def test_each_way_to_write_a_time_is_the_same_time(ms):
    seconds, (minutes, rest) = ms / 1000, divmod(ms, 60_000)
    clock = f"{minutes // 60}:{minutes % 60:02}:{rest / 1000:06.3f}"
    ways = [f"{seconds}", f"{seconds:,.4f}", f"{seconds:.9e}", f"{ms} ms", f"{ms:,}ms", clock]
    ways += [ways[1].translate(str.maketrans(",.", marks)) for marks in (".,", "\xa0,", "'.")]
    assert [TimeColumn("start").time(way).sample(1000) for way in ways] == [ms] * len(ways)


@given(st.lists(TEXT.map(str.strip), min_size=1, max_size=3), st.booleans())
def test_quoted_values_of_a_filter_are_kept(values, keeps):
    quoted = ", ".join('"' + value.replace('"', '""') + '"' for value in values)
    (found,) = Request.of(where=f"site {'=' if keeps else '!='} {quoted}").where
    assert (found.column, found.values, found.keeps) == ("site", values, keeps)


def test_lhotse_times_in_quotes_are_added_as_numbers(folder):
    sample, parse = PARSERS["lhotse cuts"]
    quoted = sample.replace('"start": 0, "duration": 2', '"start": "1", "duration": "2"')
    assert parse(folder, quoted)[3] == [[8000, 24_000]] * 4
