"""`augment` as a whole: what is written, from what, and what is said of it."""

import json
import shutil
from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from corpora import check, make_rows, table_of, wav, write_files, write_folder, write_table
from folders import listed, stock
from typer.testing import CliRunner

import hf_spurious as hs
from hf_spurious import lineage
from hf_spurious.augmenting.cast import Cast
from hf_spurious.augmenting.holding_out import with_test_split
from hf_spurious.augmenting.options import AugmentOptions
from hf_spurious.augmenting.text_options import TextOptions
from hf_spurious.augmenting.transcripts import text_column
from hf_spurious.augmenting.turns import cut_once
from hf_spurious.cli import app
from hf_spurious.interviews.options import InterviewOptions
from hf_spurious.opening import open_corpus

QUICK = {"probes": "conditions,format,splits", "jobs": 1, "progress": False}
CONSENT = "All <b>agreed</b> | in writing."
TESTED = ("s00", "s01", "s02", "s03")


def augment(source, out, method, **options):
    return hs.augment(source, out, method, **QUICK | options)


def table(out):
    tables = {path.parent.name: path for path in out.rglob("metadata.parquet")}
    return pd.concat([pd.read_parquet(p).assign(split=split) for split, p in tables.items()])


@pytest.fixture(scope="module")
def small():
    return make_rows(speakers=13, hum={"case"}, seconds=2)


@pytest.fixture(scope="module")
def source(small, tmp_path_factory):
    """Nine speakers for training, so one is the odd one out; and two broken files."""
    folder = tmp_path_factory.mktemp("source")
    stored = {"broken.wav": b"no audio", "cut.wav": small[5].data[:30_001]}
    broken = [replace(small[5], name=name, stored=data) for name, data in stored.items()]
    write_folder(folder / "test", [row for row in small if row.speaker in TESTED])
    write_folder(folder / "train", [*(row for row in small if row.speaker not in TESTED), *broken])
    return folder


@pytest.fixture(scope="module")
def both(source, tmp_path_factory):
    out = tmp_path_factory.mktemp("both") / "out"
    return augment(source, out, "voice+Background", consent=CONSENT)


def test_the_repair_is_shown_before_and_after(folder, tmp_path):
    done = augment(folder, tmp_path / "out", "background")
    assert (done.before.verdict, done.after.verdict) == ("flagged", "no_evidence")
    assert "Before  FLAGGED (hum" in str(done)
    assert "After   NO EVIDENCE" in str(done)
    assert all("echo" in text for text in (str(done), done.after.to_card()))
    assert done.after.probes == check(done.folder, **QUICK).probes


def test_a_confound_that_survives_is_named(tmp_path):
    def late(row):
        quiet = np.tile(row.samples[:3200], 6 * (row.label == "case"))
        return replace(row, samples=np.concatenate([quiet, row.samples]))

    source = write_folder(tmp_path / "data", list(map(late, make_rows(16, seconds=2))))
    done = augment(source, tmp_path / "out", "background", probes="edges")
    assert done.surviving == ["leading_silence"]
    assert "A confound survives the repair." in str(done)


def test_rows_are_added_only_to_training_and_only_from_it(both):
    rows = table(both.folder)
    new = rows[rows[lineage.METHOD] == "voice"]
    assert (len(rows), len(new), set(new.split)) == (21, 8, {"train"})
    assert not {*new[lineage.SOURCE_SPEAKER], *new[lineage.DONOR]} & {*TESTED}
    assert (new[lineage.SOURCE_SPEAKER] == new.speaker).all()
    assert (new[lineage.DONOR] != new.speaker).all()
    assert set(new[lineage.ENGINE]) == {"world"}
    assert len(set(zip(rows.speaker, rows.label, strict=True))) == 13


def test_the_groups_are_closed_small_and_within_a_split(both):
    rows = table(both.folder)
    group_of = dict(zip(rows.speaker, rows[lineage.FAMILY], strict=True))
    for _, row in rows.fillna("").iterrows():
        lent = {row[lineage.DONOR], *row[lineage.ROOM_DONORS].split("; ")} - {""}
        assert lent
        assert {group_of[name] for name in lent} == {row[lineage.FAMILY]}
    assert rows.groupby(lineage.FAMILY).split.nunique().max() == 1
    assert max(Counter(group_of.values()).values()) <= 5


def test_the_odd_speaker_and_the_broken_files_are_named_and_nothing_else_is_lost(both):
    [odd] = both.left_out
    assert (odd.method, both.rows["kept"], both.rows["unreadable"]) == ("voice", 13, 2)
    assert f"voice made nothing of 1 row ('{odd.speaker}')" in str(both)
    assert "Left out 2 rows whose audio cannot be used." in str(both)
    names = {name.rpartition("/")[2] for _, name, _ in listed(both.folder / "dropped.csv")}
    assert names == {f"{odd.speaker}_0.wav", "broken.wav", "cut.wav"}


def test_the_cards_say_what_is_synthetic_and_name_no_one(both):
    for name, card in {
        "own": (both.folder / "README.md").read_text(encoding="utf-8"),
        "check": both.after.to_card(),
        "ledger": (both.folder / "hf-spurious.json").read_text(encoding="utf-8"),
    }.items():
        assert "8 of 21 rows are synthetic: 8 by voice conversion (WORLD)" in card
        assert "in writing" in card
        assert "s0" not in card
        assert name == "ledger" or "<b>" not in card


def test_the_lineage_outlives_the_stock_loader(both):
    report = check(stock(both.folder), **QUICK)
    assert report.probes == both.after.probes
    assert "8 of 21 rows are synthetic" in report.to_card()


def test_a_finished_job_is_not_done_again_and_another_is_refused(source, both):
    again = augment(source, both.folder, ["background", "voice"], consent=CONSENT)
    assert (again.rows, again.left_out) == (both.rows, both.left_out)
    with pytest.raises(hs.InputError, match="output of another job"):
        augment(source, both.folder, "background")


def test_a_second_run_keeps_the_first_one_s_lineage_and_repeats_none_of_its_rows(source, tmp_path):
    first = augment(source, tmp_path / "first", "voice", consent=CONSENT)
    second = augment(first.folder, tmp_path / "second", "voice,background")
    rows = table(second.folder)
    new = rows[rows[lineage.METHOD] == "voice"]
    group_of = dict(zip(rows.speaker, rows[lineage.FAMILY], strict=True))
    assert len(new) == len(set(zip(new.speaker, new[lineage.DONOR], strict=True))) == 16
    assert f"Consent: {CONSENT}" in str(second)
    assert new[lineage.ROOM_DONORS].notna().all()
    assert list(new[lineage.DONOR].map(group_of)) == list(new[lineage.FAMILY])


def test_a_failed_synthesis_or_a_renamed_class_with_no_audio_loses_nothing_else(small, tmp_path):
    holed = np.where(np.arange(len(small[0].samples)) % 999, small[0].samples, np.nan)
    failing = replace(small[0], name="holed.wav", stored=wav(holed, subtype="FLOAT"))
    lost = replace(small[4], label="other", stored=b"no audio")
    source = write_folder(tmp_path / "data", [*small[:4], failing, lost])
    done = augment(source, tmp_path / "out", "voice", label_map={"other": "case"}, probes="format")
    assert [(each.row, "synthesis" in each.reason) for each in done.left_out] == [
        ("holed.wav", True)
    ]
    assert (done.rows["kept"], done.rows["new"], done.after.data.rows) == (5, 4, 9)


def test_spec_adds_no_rows(source, tmp_path):
    done = augment(source, tmp_path / "out", "spec")
    assert (done.rows["kept"], done.rows["new"]) == (13, 0)
    assert "hf_spurious.SpecAugment" in str(done)


def test_a_corpus_whose_speakers_are_all_tested_is_refused_and_leaves_the_folder_free(
    small, tmp_path
):
    source = write_folder(tmp_path / "data" / "train", small).parent
    shutil.copytree(source / "train", source / "test")
    with pytest.raises(hs.InputError, match="held-out split too"):
        augment(source, tmp_path / "out", "voice")
    assert augment(source, tmp_path / "out", "spec").rows["kept"] == 26


@pytest.mark.parametrize("seed", range(3))
def test_the_test_split_that_tts_gets_has_whole_speakers_of_each_class(folder, seed):
    cast = with_test_split(Cast.of(*open_corpus(folder, jobs=1, seed=seed)), 0.25)
    held = {(cast.speakers[row], cast.labels[row]) for row in np.flatnonzero(cast.is_held_out)}
    assert Counter(label for _, label in held) == {"case": 2, "control": 2}
    assert Counter(cast.splits) == {"train": 24, "test": 8}
    assert not cast.is_held_out[cast.lenders].any()


@pytest.mark.parametrize("seed", range(4))
def test_a_class_of_one_speaker_stays_for_training_beside_a_test_split_with_no_labels(
    small, tmp_path, seed
):
    write_folder(tmp_path / "train", [*small[:8], replace(small[8], label="rare")])
    write_folder(tmp_path / "test", [replace(small[9], label="")])
    cast = with_test_split(Cast.of(*open_corpus(tmp_path, jobs=1, seed=seed)), 0.5)
    parts = Counter(zip(cast.splits, cast.labels, strict=True))
    assert (parts["train", "rare"], parts["test", None]) == (1, 1)
    assert parts["validation", "case"] == parts["validation", "control"] == 2
    assert cast.is_held_out.sum() == 5


def test_an_interview_is_cut_once_and_its_transcript_is_not_trusted(small, tmp_path):
    source = write_files(tmp_path / "data", small[:6])
    lines = zip(table_of(small[:6]), ["text", *["How are you? Fine."] * 6], strict=True)
    write_table(source / "metadata.csv", [(*line, text) for line, text in lines])
    turn = "SPEAKER {} 1 {} {} <NA> <NA> {} <NA> <NA>\n".format
    marks = (turn(r.name[:-4], 0, 0.2, "INV") + turn(r.name[:-4], 0.2, 2, "PAR") for r in small[:6])
    (turns := tmp_path / "turns.rttm").write_text("".join(marks))
    out = augment(source, tmp_path / "out", "spec", turns=turns).folder
    with pytest.raises(hs.InputError, match="Leave out --turns"):
        augment(out, tmp_path / "again", "spec", turns=turns)

    whole = open_corpus(source, jobs=1)
    now, _ = cut_once(whole, InterviewOptions(turns=turns))
    for opened, inferred in [(whole, "text"), (now, None), (open_corpus(out, jobs=1), None)]:
        cast = Cast.of(*opened)
        assert [text_column(cast, TextOptions(text=t)) for t in (None, "text")] == [
            inferred,
            "text",
        ]


def test_labels_are_read_from_the_copy_as_they_were_from_the_source(small, tmp_path):
    source = write_files(tmp_path / "data", small)
    scores = [
        (row.speaker, 29 - 10 * (row.label == "case") - at % 3) for at, row in enumerate(small)
    ]
    sheet = write_table(tmp_path / "scores.csv", [("Participant", "MMSE"), *scores])
    options = {"metadata": sheet, "metadata_key": "{Participant}_0", "label": "mmse"}
    done = augment(source, tmp_path / "out", "background", threshold=24, **options)
    assert done.after.data.classes == done.before.data.classes == {"< 24": 7, ">= 24": 6}


def test_any_model_or_marks_may_be_a_path(tmp_path):
    names = "turns", "voice_model", "language_model", "tts_model", "recogniser"
    paths = dict.fromkeys(names, tmp_path)
    options = AugmentOptions(method="tts", voice_engine="openvoice", consent=CONSENT, **paths)
    assert {getattr(options, name) for name in names} == {str(tmp_path)}


def test_the_command(source, tmp_path):
    def run(*flags):
        arguments = ["augment", str(source), "--out", str(tmp_path / "out"), "--jobs", "1", *flags]
        return CliRunner().invoke(app, [*arguments, "--probes", "format"])

    wrong = run("--method", "pitch")
    assert wrong.exit_code == 2
    assert "one or more of: background, voice, tts, spec" in wrong.stderr
    assert "--consent" in run("--method", "voice", "--voice-engine", "openvoice").stderr
    done = run("--method", "spec", "--method", "background", "--json")
    assert done.exit_code == 0
    assert json.loads(done.stdout)["methods"] == ["background", "spec"]
