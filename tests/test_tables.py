"""Tables as people save them."""

import re

import pytest
from corpora import read

import hf_spurious as hs
from hf_spurious.rows.model_scores import ModelScores
from hf_spurious.sources import limits
from hf_spurious.sources.totals import without_totals

CLEAN = """file_name,label,speaker
clips/a.wav,AD,007
clips/b.wav,AD,07
clips/c.wav,None,José
clips/d.wav,NA,José
clips/e.wav,AD,7
"""


def with_text(cell, separator):
    """CLEAN with one more column, blank but for its fourth row."""
    lines = zip(CLEAN.splitlines(), ["text", "", "", "", cell, ""], strict=True)
    return "".join(separator.join([*line.split(","), text]) + "\n" for line, text in lines)


def reading(folder, content, name="metadata.csv"):
    (folder / "clips").mkdir(exist_ok=True)
    for letter in "abcde":
        (folder / "clips" / f"{letter}.wav").touch()
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    corpus = read(folder)
    paths = [audio for audio, _ in corpus.read()]
    return paths, corpus.labelling.label, corpus.labelling.labels, corpus.labelling.groups


@pytest.mark.parametrize(
    "content",
    [
        pytest.param(CLEAN, id="clean"),
        pytest.param(CLEAN.replace(",", ";"), id="semicolons"),
        pytest.param(CLEAN.replace(",", "\t"), id="tabs"),
        pytest.param(CLEAN.replace(",", " , "), id="spaces"),
        pytest.param("sep=;\n" + CLEAN.replace(",", ";"), id="excel-hint"),
        pytest.param(CLEAN.encode("utf-8-sig"), id="byte-order-mark"),
        pytest.param(
            CLEAN.replace("clips/c", "\ufefffile_name,label,speaker\nclips/c"), id="joined-files"
        ),
        pytest.param(CLEAN.encode("utf-16"), id="utf-16"),
        pytest.param(CLEAN.encode("cp1252"), id="windows-1252"),
        pytest.param(CLEAN.replace("\n", "\r\n"), id="crlf"),
        pytest.param(CLEAN.replace("\n", "\r"), id="cr"),
        pytest.param("\n" + CLEAN.replace("\n", "\n\n,,\n"), id="empty-rows"),
        pytest.param(CLEAN.replace("\n", ",,\n"), id="empty-columns"),
        pytest.param(CLEAN.replace("file_name,label", "File Name,Label"), id="header-case"),
        pytest.param(CLEAN.replace("AD,07", "ad ,07"), id="label-case"),
        pytest.param(CLEAN.replace("/", "\\"), id="backslashes"),
        pytest.param(CLEAN.replace("clips/a.wav", "./Clips/A.WAV"), id="path-case"),
        pytest.param("Memory study\n" + CLEAN, id="title"),
        pytest.param("Study, wave 2, site B, final\n,,\n" + CLEAN, id="title-with-commas"),
        pytest.param("Study, wave 2;;\n" + CLEAN.replace(",", ";"), id="title-and-semicolons"),
        pytest.param(CLEAN.replace("\n", ",\n").replace("r,\n", "r\n"), id="rows-end-in-a-comma"),
        pytest.param(re.sub("[^,\n]+", r'"\g<0>"', CLEAN).replace(",", "\t"), id="quoted-tabs"),
        pytest.param(with_text('"Hello, he said', "\t"), id="tabs-and-a-lone-quote"),
        pytest.param(with_text('"two\nlines"', "\t"), id="tabs-and-a-cell-of-two-lines"),
        pytest.param(CLEAN.replace("clips/", ""), id="bare-names"),
        pytest.param(CLEAN.replace("clips/", "C:\\Users\\me\\clips\\"), id="another-disk"),
        pytest.param(CLEAN + "file_name,label,speaker\n", id="repeated-header"),
        pytest.param(CLEAN + "\nTotal:,,5\nMean,,1.25\n", id="totals"),
    ],
)
def test_a_table_reads_as_the_clean_one(content, tmp_path):
    assert reading(tmp_path, content) == (
        [str(tmp_path / "clips" / f"{letter}.wav") for letter in "abcde"],
        "label",
        ["AD", "AD", "None", "NA", "AD"],
        ["007", "07", "José", "José", "7"],
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "has no header"),
        ("file_name,label\n", "has no rows"),
        (CLEAN.split("\n", 1)[1], "has no header"),
        (CLEAN.replace("speaker", "Label"), "two columns named 'label'"),
        (CLEAN.replace("AD,07", "AD, mild,07"), "Line 3 .* has 4 cells"),
        (CLEAN.replace("AD,07", '"AD,07'), "line 3 .* is never closed"),
        (with_text("", ",").replace("AD,07", "AD, mild,07"), "Line 3 .* has 5 cells"),
        (with_text('"Hello', ","), "line 5 .* is never closed"),
        (CLEAN.replace("clips/", "old/"), "'old/a.wav', which is not in .* has 'clips/a.wav'"),
        (CLEAN + "clips/a.wav,NA,1\n", "'clips/a.wav' is labelled both 'AD' and 'NA'"),
    ],
)
def test_an_ambiguous_table_names_the_cause(content, message, tmp_path):
    with pytest.raises(hs.InputError, match=message):
        reading(tmp_path, content)


@pytest.mark.parametrize(
    ("limit", "most", "unit"),
    [("MAX_ROWS", 5, "rows"), ("MAX_COLUMNS", 3, "columns"), ("MAX_CELLS", 15, "cells")],
)
def test_a_table_is_read_up_to_its_limit(limit, most, unit, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, limit, most)
    assert len(reading(tmp_path, CLEAN + "\n" * 9)[0]) == 5
    monkeypatch.setattr(limits, limit, most - 1)
    with pytest.raises(hs.InputError, match=f"has more than the limit of {most - 1} {unit}"):
        reading(tmp_path, CLEAN)


def test_a_line_of_totals_moves_no_median_and_a_class_of_that_name_stays(tmp_path):
    table = "file_name,label\n" + "".join(f"clips/{c}.wav,{n}.5\n" for n, c in enumerate("abcde"))
    assert reading(tmp_path, table + "Total,12.5\nMean,9.5\n") == reading(tmp_path, table)
    rows = [["total", "1"], ["partial", "2"], ["total", "3"]]
    assert without_totals(rows) == rows


def test_accents_as_macos_stores_them_name_the_same_file(tmp_path):
    (data := tmp_path / "data").mkdir()
    for name in ("Jose\u0301.wav", "b.wav"):
        (data / name).touch()
    (data / "metadata.csv").write_text("file_name,label\nJos\xe9.wav,a\nb.wav,b\n", "utf-8")
    (tmp_path / "p.csv").write_text("file_name,score\nJose\u0301.wav,0.25\nb.wav,0.75\n", "utf-8")
    (scores,) = ModelScores.read(tmp_path / "p.csv", corpus := read(data)).columns
    assert (scores.values.tolist(), corpus.unlisted) == ([0.25, 0.75], [])


def test_utf_16_with_no_mark_is_named(tmp_path):
    with pytest.raises(hs.InputError, match="Save it as CSV in UTF-8"):
        reading(tmp_path, CLEAN.encode("utf-16-le"))


def test_a_broken_json_line_is_named(tmp_path):
    with pytest.raises(hs.InputError, match="Line 2 of"):
        reading(tmp_path, '{"file_name": "a.wav"}\n{"file_name": \n', "metadata.jsonl")


def test_a_bare_name_that_fits_two_files_is_refused(tmp_path):
    (tmp_path / "more").mkdir()
    (tmp_path / "more" / "a.wav").touch()
    with pytest.raises(hs.InputError, match=r"has 'clips/a\.wav' and 'more/a\.wav'"):
        reading(tmp_path, CLEAN.replace("clips/", ""))


def test_a_repeated_row_counts_once(tmp_path):
    paths, *_ = reading(tmp_path, CLEAN + "clips/a.wav,AD,007\n")
    assert len(paths) == 5
    assert list(read(tmp_path).skipped) == [""] * 5 + ["repeated"]
