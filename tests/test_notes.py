"""Other columns, the published splits, and repeated audio."""

from dataclasses import replace

import datasets
import numpy as np
import pytest
from corpora import check, dataset_of, make_rows

import hf_spurious as hs

PROBES = "conditions,columns,splits"


def notes(report):
    return {note.kind: note.text for note in report.notes}


@pytest.fixture(scope="module")
def two_sites():
    """Site B hums, and recorded most of the cases."""
    rows = make_rows(speakers=48, classes=("A", "B"), hum={"B"})
    is_case = [(row.label == "B") != (number < 6) for number, row in enumerate(rows)]
    labelled = [
        replace(r, label="case" if c else "control") for r, c in zip(rows, is_case, strict=True)
    ]
    dataset = dataset_of(labelled).add_column("site", [row.label for row in rows])
    dataset = dataset.add_column("sex", ["f", "f", "m", "m"] * 12)
    return dataset.add_column("age", [60 + 12 * case + n % 11 for n, case in enumerate(is_case)])


def test_the_column_that_explains_a_finding_is_named(two_sites):
    report = check(two_sites, probes=PROBES)
    assert report.findings[0].explained_by == "site"
    assert report.findings[0].text.endswith("The column 'site' accounts for it.")
    assert "goes with 'age' (AUC 1.00) and 'site' (AUC 0.88)." in notes(report)["columns"]


def test_sites_may_be_numbered(two_sites):
    codes = [2 * (n // 2 % 6) + (site == "B") for n, site in enumerate(two_sites["site"])]
    numbered = two_sites.remove_columns("site").add_column("site", codes)
    assert check(numbered, probes=PROBES).findings[0].explained_by == "site"


def test_a_column_that_only_follows_the_label_explains_nothing(rows):
    dataset = dataset_of(rows).add_column("diagnosis", [row.label.upper() for row in rows])
    sex = ["f" if (row.label == "case") != (row.speaker < "s04") else "m" for row in rows]
    report = check(dataset.add_column("sex", sex), probes=PROBES)
    assert report.findings[0].explained_by is None


def test_what_the_splits_share(rows):
    splits = {"train": dataset_of(rows[:21]), "test": dataset_of([*rows[21:], rows[0]])}
    found = notes(check(datasets.DatasetDict(splits), probes=PROBES))
    assert "share 2 speakers" in found["shared_speakers"]
    assert "share the audio of 1 recording" in found["shared_audio"]


def test_splits_that_share_nothing_get_no_note(rows):
    splits = {"train": dataset_of(rows[:20]), "test": dataset_of(rows[20:])}
    assert check(datasets.DatasetDict(splits), probes=PROBES).notes == []


def test_the_same_audio_under_two_speakers_counts_once():
    rows = make_rows(speakers=20)
    twice = dataset_of([*rows, *(replace(row, speaker=f"copy of {row.speaker}") for row in rows)])
    once, report = check(dataset_of(rows), chunk_seconds=0.5), check(twice, chunk_seconds=0.5)
    assert (report.verdict, report.probes) == ("no_evidence", once.probes)
    assert report.data.unused == {"repeated": {"case": 10, "control": 10}}
    result = hs.ChunkTrainer(seeds=2).cross_validate(twice.map(hs.FeatureChunks(0.5), batched=True))
    assert result.auc == once.probes["cnn"].auc
    assert np.isnan(result.scores[:, 0]).sum() == 20


def test_the_same_audio_under_two_labels_is_no_sharp_negative(rows):
    swapped = [replace(row, label="case" if row.label == "control" else "control") for row in rows]
    report = check(dataset_of([*rows, *swapped]), probes=PROBES)
    assert "for 32 recordings" in notes(report)["conflicting_labels"]
    assert "even a strong confound could have escaped" in report.reasons[0]
