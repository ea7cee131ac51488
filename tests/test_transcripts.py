"""Where each row's words come from."""

import numpy as np
import pytest
from corpora import make_rows, table_of, write_files, write_table

from hf_spurious.augmenting.cast import Cast
from hf_spurious.augmenting.text_options import TextOptions
from hf_spurious.augmenting.transcripts import SCRIPT, text_column, transcripts_of
from hf_spurious.opening import open_corpus

ROWS = np.arange(4)


def seconds_heard(samples):
    return f"{len(samples) // 16_000} seconds"


def found(folder, columns, rows=None, **options):
    rows = rows or make_rows(4, seconds=2)
    cells = zip(*([name, *own] for name, own in columns.items()), strict=True)
    lines = [(*line, *more) for line, more in zip(table_of(rows), cells, strict=True)]
    write_table(write_files(folder, rows) / "metadata.csv", lines)
    cast = Cast.of(*open_corpus(folder, jobs=1, progress=False))
    options = TextOptions(**{"recogniser": f"{__name__}:seconds_heard"} | options)
    return text_column(cast, options), list(map(transcripts_of(cast, ROWS, options).get, ROWS))


def test_a_blank_among_transcripts_stays_blank(tmp_path):
    texts = ["one", "", "three", "four"]
    assert found(tmp_path, {"Transcript": texts}) == ("transcript", texts)


@pytest.mark.parametrize(("cell", "text"), [("", None), ("unwanted", "none")])
def test_with_no_transcripts_the_recogniser_makes_them(cell, text, tmp_path):
    column, texts = found(tmp_path, {"text": [cell] * 4}, text=text)
    assert column is None
    assert all(each.endswith(" seconds") for each in texts)


def test_the_words_of_synthetic_rows_are_not_taken_for_the_corpus_s_transcripts(tmp_path):
    column, texts = found(tmp_path, {SCRIPT: ["", "", "", "new words"]})
    assert column is None
    assert [each.split()[1] for each in texts] == ["seconds"] * 3 + ["words"]


def test_a_synthetic_row_has_its_words_beside_transcripts_that_tts_did_not_use(tmp_path):
    columns = {"text": ["a", "b", "c", ""], SCRIPT: ["", "", "", "new words"]}
    assert found(tmp_path, columns) == ("text", ["a", "b", "c", "new words"])


def test_a_long_row_is_heard_in_windows_that_whisper_can_take(tmp_path):
    rows = [*make_rows(3, seconds=2), *make_rows(4, seconds=70)[3:]]
    _, texts = found(tmp_path, {"age": [1, 2, 3, 4]}, rows)
    seconds = list(map(int, texts[3].split()[::2]))
    assert max(seconds) < 30 < 50 < sum(seconds)
