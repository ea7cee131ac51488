"""Which rows `baseline` trains on, validates on and scores, and what it hears of each."""

from dataclasses import replace

import numpy as np
import pytest
from baselines import copies_of, write_lineage
from corpora import change, dataset_of, make_rows, write_files, write_folder

import hf_spurious as hs
from hf_spurious import lineage
from hf_spurious.augmenting.cast import Cast
from hf_spurious.baselining.parts import TEST, TRAINING, VALIDATION, deal_parts
from hf_spurious.baselining.pool import original_pool, pool_of
from hf_spurious.baselining.windows import MOST_WINDOWS, window_seconds, windows_of
from hf_spurious.opening import open_corpus


@pytest.fixture(scope="module")
def real():
    return make_rows(speakers=12, seconds=1)


def cast_of(folder, **options):
    return Cast.of(*open_corpus(folder, jobs=1, progress=False, **options))


def pooled(folder, **options):
    notes = []
    pool = pool_of(cast_of(folder, **options), notes)
    return pool, " ".join(note.text for note in notes)


def speakers(pool, rows):
    return {pool.cast.speakers[row] for row in pool.rows[rows]}


def test_no_fit_meets_a_held_out_speakers_words_or_voice(real, tmp_path):
    pool, _ = pooled(write_lineage(tmp_path, real, copies_of(real)))
    donors, dealt = pool.cast.corpus.columns[lineage.DONOR], deal_parts(pool, 3, 2, 0)
    for parts in dealt:
        test, validation, training = (parts.rows(pool, p) for p in (TEST, VALIDATION, TRAINING))
        heard = speakers(pool, training) | {donors[row] for row in pool.rows[training]}
        assert not heard & (speakers(pool, test) | speakers(pool, validation))
        assert not speakers(pool, test) & speakers(pool, validation)
        assert pool.is_real[[*test, *validation]].all()
        assert not pool.is_real[training].all()
    named = [pool.cast.speakers[row] for row in pool.rows]
    assert len(set(zip(named, pool.speakers, strict=True))) == len(real)
    tested = [row for parts in dealt for row in parts.rows(pool, TEST)]
    assert sorted(tested) == sorted([*pool.scored] * 2)


def test_a_held_out_split_is_the_only_one_scored_and_its_kin_are_not_trained_on(real, tmp_path):
    pool, notes = pooled(write_lineage(tmp_path, real, copies_of(real), tested={"s00", "s03"}))
    assert speakers(pool, pool.scored) == {"s00", "s03"}
    assert not speakers(pool, ~pool.is_held_out) & {"s00", "s01", "s02", "s03"}
    assert "6 rows sharing a speaker, a voice or a room" in notes
    assert [len(parts.rows(pool, TEST)) for parts in deal_parts(pool, 5, 2, 0)] == [2, 2]


@pytest.mark.parametrize(
    ("tested", "learnt", "why"),
    [
        ({"s10", "s11"}, 10, None),
        ((), 10, "no held-out split here"),
        ({"s10", "s11"}, 0, "'augment_learnt_by' is gone"),
        ({"s08", "s09", "s10", "s11"}, 10, "speakers have moved"),  # who have no tts row
    ],
)
def test_tts_rows_need_the_split_that_their_model_never_read(real, tmp_path, tested, learnt, why):
    read = {row.speaker for row in real[:learnt]}
    folder = write_lineage(tmp_path, real, copies_of(real[:8]), "tts", tested, learnt=read)
    pool, notes = pooled(folder)
    assert ("tts" in pool.methods) == (why is None)
    assert why in notes if why else not notes


def test_a_tested_speaker_s_partner_costs_only_their_own_tts_rows(real, tmp_path):
    read = {row.speaker for row in real[:9]}
    tested = {"s09", "s10", "s11"}
    pool, _ = pooled(write_lineage(tmp_path, real, copies_of(real[:9]), "tts", tested, learnt=read))
    assert speakers(pool, pool.methods == "tts") == read - {"s08"}


def test_synthetic_or_repaired_rows_without_their_groups_are_refused(real, tmp_path):
    synthetic = write_lineage(tmp_path, real, copies_of(real), dropped=[lineage.FAMILY])
    repaired = dataset_of(real).add_column(lineage.ROOM_DONORS, ["s00"] * len(real))
    for source in (synthetic, repaired):
        with pytest.raises(hs.InputError, match="no column 'augment_group'"):
            pooled(source)


def test_rare_classes_are_named_and_too_few_speakers_are_refused(real, tmp_path):
    rows = [*real[:10], *(replace(row, label="rare") for row in real[10:])]
    pool, notes = pooled(write_folder(tmp_path / "rare", rows))
    assert pool.classes == ("case", "control")
    assert "under 3 separate speakers" in notes
    assert "'rare'" in notes
    with pytest.raises(hs.InputError, match=r"Two classes are needed.* in 'control'"):
        pooled(write_folder(tmp_path / "few", real[:5]))


def test_a_split_of_one_class_or_of_every_speaker_is_refused(real, tmp_path):
    with pytest.raises(hs.InputError, match=r"under two of the classes.*--split"):
        pooled(write_lineage(tmp_path / "one", real, tested={"s00", "s02"}))
    for split in ("train", "test"):
        write_folder(tmp_path / "all" / split, real)
    with pytest.raises(hs.InputError, match=r"none is left to train on.*--split"):
        pooled(tmp_path / "all")
    assert not pooled(tmp_path / "all", split="test")[0].is_split


def test_an_unlabelled_test_split_is_passed_over(real, tmp_path):
    rows = [*real[:10], *(replace(row, label="") for row in real[10:])]
    pool, notes = pooled(write_lineage(tmp_path, rows, tested={"s10", "s11"}))
    assert (pool.is_split, len(pool.scored)) == (False, 10)
    assert "no labelled row to score" in notes


def test_the_original_must_be_that_of_a_repaired_source(real, tmp_path):
    original = write_folder(tmp_path / "original", real)
    with pytest.raises(hs.InputError, match="still holds the recordings as they were"):
        original_pool(cast_of(original), pooled(original)[0], [])
    repaired = replace(pooled(original)[0], name="background")
    with pytest.raises(hs.InputError, match="no row for 4 of the groups"):
        original_pool(cast_of(write_folder(tmp_path / "part", real[:8])), repaired, [])


def test_without_speakers_the_original_is_matched_by_name(real, tmp_path):
    for name in ("original", "copy"):
        write_files(tmp_path / name, real, lambda row: f"{row.label}/{row.name}")
    repaired = replace(pooled(tmp_path / "copy")[0], name="background")
    original = original_pool(cast_of(tmp_path / "original"), repaired, [])
    assert np.array_equal(original.families, repaired.families)


def test_windows_show_neither_length_nor_padding(real, tmp_path):
    padded = change(real, "case", samples=lambda row: np.pad(row.samples, (0, 80_000)))
    padded[0] = replace(real[0], samples=np.resize(real[0].samples, 90 * 16_000))
    padded[1] = replace(real[1], samples=real[1].samples[:800])
    pool, _ = pooled(write_folder(tmp_path, padded))
    seconds = window_seconds(pool, 30)
    assert seconds >= 1
    windows = list(windows_of(pool, seconds))
    assert {each.shape[1] for each in windows} == {seconds * 16_000}
    assert len(windows[0]) == MOST_WINDOWS
    assert max((each == 0).mean() for each in windows) < 0.05
