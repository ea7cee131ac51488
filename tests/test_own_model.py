"""For people with their own model: the AUC by speaker, and `predictions`."""

from dataclasses import replace

import datasets
import numpy as np
import pandas
import pytest
from corpora import check, dataset_of, make_rows, read, write_table
from sklearn.metrics import roc_auc_score

import hf_spurious as hs
from hf_spurious.rows.model_scores import ModelScores
from hf_spurious.stats.auc import Pairs
from hf_spurious.stats.design import Design

RNG = np.random.default_rng(0)
SPEAKERS = np.arange(40).repeat(10)
LABELS = SPEAKERS % 2
SCORES = RNG.normal(RNG.normal(size=40)[SPEAKERS] + LABELS, 0.2)


def test_the_interval_by_speaker_is_wider_than_by_recording():
    by_speaker, by_row = (hs.auc_by_speaker(SCORES, LABELS, g) for g in (SPEAKERS, range(400)))
    assert by_speaker["auc"] == pytest.approx(roc_auc_score(LABELS, SCORES))
    assert by_speaker["speakers"] == 40
    assert np.diff(by_speaker["ci"]) > 2.5 * np.diff(by_row["ci"])


def test_the_evaluate_module_takes_numbers_or_names():
    import evaluate

    metric = evaluate.load(hs.metric_path("speaker_auc"))
    expected = hs.auc_by_speaker(SCORES, LABELS, SPEAKERS)
    assert (
        metric.compute(prediction_scores=SCORES, references=LABELS, speakers=SPEAKERS) == expected
    )
    names, ids = [("control", "AD")[n] for n in LABELS], [f"s{n}" for n in SPEAKERS]
    result = metric.compute(prediction_scores=SCORES, references=names, speakers=ids, positive="AD")
    assert result == expected


@pytest.mark.parametrize(
    ("scores", "labels", "message"),
    [
        ([0.1, 0.2], ["AD", "HC"], "positive= must name"),
        ([0.1, 0.2], [1, 1], "two or more"),
        ([0.1, np.nan], [0, 1], "missing"),
        ([0.1, 0.2], pandas.Series([0, None], dtype="Int64"), "missing"),
        ([[0.1, 0.9], [0.2, 0.8]], [0, 1], r"shape \(2, 2\)"),
    ],
)
def test_bad_arguments(scores, labels, message):
    with pytest.raises(hs.InputError, match=message):
        hs.auc_by_speaker(scores, labels, ["a", "b"])


def test_within_strata_only_like_rows_are_compared():
    strata = np.arange(400) // 100
    each = [roc_auc_score(LABELS[strata == at], SCORES[strata == at]) for at in range(4)]
    pairs = Pairs(SCORES + 9 * strata, Design.of(LABELS, SPEAKERS), 1, strata)
    assert pairs.auc == pytest.approx(np.mean(each))


@pytest.fixture(scope="module")
def noisy():
    """The cases are 5 dB noisier, so the classes overlap."""
    rows = make_rows(speakers=96, seconds=1)
    return [replace(r, samples=r.samples * (1.8 if r.label == "case" else 1)) for r in rows]


def predictions(rows, lines, tmp_path, **dialect):
    path = write_table(tmp_path / "model.csv", lines, **dialect)
    return check(dataset_of(rows), predictions=path, probes="conditions").predictions


def test_a_model_of_the_room_keeps_nothing(noisy, tmp_path):
    lines = [("file", "score"), *((row.name, row.samples[:8000].std()) for row in noisy)]
    result = predictions(noisy, lines, tmp_path)
    assert result.auc > 0.8
    assert result.remaining_ci[0] < 0.5 < result.remaining_ci[1]
    assert "Among recordings alike in noise level" in result.text


def test_a_model_of_the_speech_keeps_its_auc(noisy, tmp_path):
    rng = np.random.default_rng(0)
    scores = [(r.name[:-4].upper(), rng.normal(2.0 * (r.label == "control"))) for r in noisy[:6:-1]]
    lines = [("ID", "P control"), *((name, str(s).replace(".", ",")) for name, s in scores)]
    result = predictions(noisy, lines, tmp_path, delimiter=";")
    assert result.rows <= 89
    assert result.remaining_auc == pytest.approx(result.auc, abs=0.07)
    assert result.auc > 0.85


@pytest.mark.parametrize(
    ("header", "cells", "chosen"),
    [
        (["HIV+", "HIV-"], lambda p: [p, 1 - p], {"hiv+": "HIV+", "hiv-": "HIV-"}),
        (["HIV+", "score"], lambda p: [round(p), p], {"score": None}),
        (
            ["prediction", "probability"],
            lambda p: [f"HIV{'-+'[round(p)]}", p],
            {"probability": None},
        ),
        (["prob_HIV-"], lambda p: [p], {"prob_hiv-": "HIV-"}),
    ],
)
def test_the_right_columns_are_read_and_repeats_merged(header, cells, chosen, tmp_path):
    names, scores = [f"{n}.wav" for n in range(4)], [0.1, 0.9, 0.3, 0.7]
    lines = [(name, *cells(score)) for name, score in zip(names, scores, strict=True)]
    path = write_table(tmp_path / "model.csv", [("file", *header), *lines, lines[0]])
    corpus = read(datasets.Dataset.from_dict({"audio": names, "label": ["HIV-", "HIV+"] * 2}))
    columns = ModelScores.read(path, corpus).columns
    assert {column.name: column.stands_for for column in columns} == chosen
    assert columns[0].values.tolist() == scores


def test_a_column_named_after_a_class_is_never_turned_round(rows, tmp_path):
    for name in ("case", "control"):
        lines = [("file", name), *((row.name, int(row.label != name)) for row in rows)]
        assert predictions(rows, lines, tmp_path).auc == 0


def test_classes_that_never_share_a_room_cannot_be_compared(rows, tmp_path):
    lines = [("file", "score"), *((row.name, int(row.label == "case")) for row in rows)]
    result = predictions(rows, lines, tmp_path)
    assert (result.auc, result.remaining_auc) == (1, None)
    assert "hardly overlap" in result.text


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ([("file", "score"), ("other.wav", 1)], "names such as 's00_0.wav'"),
        ([("file", "guess"), ("s00_0.wav", 1)], "need a column 'score'"),
        ([("file", "prediction"), ("s00_0.wav", "case")], "Row 1 .* no number"),
        ([("file", "score"), ("s00_0.wav", 0.1), ("s00_0.wav", 0.2)], "two scores"),
        ([("file", "label", "score"), ("s00_0.wav", "case", 0.9)], "confidence in each row's top"),
    ],
)
def test_predictions_that_cannot_be_used_say_why(lines, message, rows, tmp_path):
    with pytest.raises(hs.InputError, match=message):
        predictions(rows, lines, tmp_path)
