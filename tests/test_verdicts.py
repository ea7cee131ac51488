"""Corpora whose answer is known, through the whole pipeline."""

import json
from dataclasses import replace

import numpy as np
import pytest
from corpora import RATE, change, check, dataset_of, encode, make_rows, wav

from hf_spurious.demo import Speaker, record
from hf_spurious.probes.outcome import Outcome
from hf_spurious.probes.outcome import Test as ProbeTest
from hf_spurious.stats.design import Design
from hf_spurious.stats.evidence import Evidence
from hf_spurious.verdict.coverage import Coverage
from hf_spurious.verdict.rulings import _more_speakers
from hf_spurious.verdict.weighing import weigh

THREE = ("case", "control", "other")


@pytest.fixture(scope="module")
def null():
    return make_rows(speakers=32, seed=1)


def verdict_of(rows, **options):
    return check(dataset_of(rows), **options)


def notes(report):
    return {note.kind: note.text for note in report.notes}


def noise(row):
    return np.random.default_rng(len(row.samples)).normal(0, 0.05, 2 * RATE)


def trimmed(row):
    loud = np.flatnonzero(np.abs(row.samples) > 0.03)
    return row.samples[loud[0] :][:RATE]


def test_a_hum_is_flagged(clean):
    assert (clean.verdict, clean.exit_code) == ("flagged", 1)
    first = clean.findings[0]
    assert (first.probe, first.kind, first.classes) == ("conditions", "hum", ["case"])
    assert first.measurement == "50 Hz hum"
    assert len(clean.next_steps) == 1
    assert clean.probes["cnn"].flagged
    assert not clean.probes["format"].flagged


def test_a_null_is_no_evidence_and_says_what_could_have_escaped(null):
    report = verdict_of(null)
    assert (report.verdict, report.exit_code, report.findings) == ("no_evidence", 0, [])
    reach = report.probes["conditions"].classes["case"].detectable_auc
    assert 0.8 < reach < 0.9
    assert f"AUC under {reach:.2f} could have escaped" in report.reasons[0]
    assert "about 45 speakers: 29 more for 'case'" in report.next_steps[0]
    assert "clean" not in str(report).lower()


@pytest.mark.parametrize(
    ("store", "words"),
    [
        (lambda row: wav(row.samples, 44_100), "44100 Hz (100% against 0%)"),
        (lambda row: wav(row.samples, subtype="PCM_24"), "24-bit"),
        (lambda row: wav(np.outer(row.samples, [1, 1])), "2-channel"),
        (lambda row: wav(row.samples, format="FLAC"), "container 'flac'"),
        (lambda row: encode(row.samples, "wav", "pcm_s16le"), "encoder 'Lavf"),
    ],
)
def test_a_header_that_gives_the_class_away_is_named(store, words, null):
    report = verdict_of(change(null, "case", stored=store), probes="format")
    assert (report.verdict, report.probes["format"].auc) == ("flagged", pytest.approx(1))
    assert words in report.findings[0].text


def test_more_speakers_are_asked_for_in_the_class_that_lacks_them():
    coverage = Coverage({}, None, {}, [], "speaker")
    advice = _more_speakers(
        0.81, Design.of(["case"] * 10 + ["control"] * 300, range(310)), coverage
    )
    assert "about 30 speakers: 20 more for 'case'" in advice


def test_a_header_in_a_sixth_of_one_class_is_flagged():
    rows = make_rows(speakers=144, seconds=1)
    rows = [
        replace(row, stored=wav(row.samples, 22_050)) if number % 12 == 0 else row
        for number, row in enumerate(rows)
    ]
    report = verdict_of(rows, probes="format")
    assert report.probes["format"].auc == pytest.approx(0.5 + 1 / 12)
    assert report.verdict == "flagged"


def test_formats_that_both_classes_share_are_not_flagged(null):
    mixed = [
        replace(row, stored=wav(row.samples, (16_000, 22_050, 48_000)[number // 2 % 3]))
        for number, row in enumerate(null)
    ]
    report = verdict_of(mixed, probes="format")
    assert report.verdict == "no_evidence"
    assert report.probes["format"].p_value > 0.3
    assert "non-speech itself went unheard" in report.reasons[0]


def test_a_flacs_bit_rate_is_no_part_of_its_format(rows):
    flac = [replace(row, stored=wav(row.samples, format="FLAC")) for row in rows]
    assert verdict_of(flac, probes="format").probes["format"].remark == "every file is stored alike"


def test_the_class_that_leaks_is_named():
    report = verdict_of(make_rows(speakers=36, classes=THREE, hum={"other"}))
    assert report.findings[0].classes == ["other"]
    assert report.probes["cnn"].strongest_class == "other"


def test_speakers_with_several_labels():
    rng, rows = np.random.default_rng(0), make_rows(speakers=12, takes=2)
    voices = {row.speaker: Speaker.draw(rng) for row in rows}

    def sittings(hum):
        for number, row in enumerate(rows):
            samples = record(voices[row.speaker], 3, rng, hum=hum and number % 2)
            yield replace(row, label=("calm", "angry")[number % 2], samples=samples)

    assert verdict_of(list(sittings(hum=True))).verdict == "flagged"
    assert verdict_of(list(sittings(hum=False))).verdict == "no_evidence"


def test_few_speakers_are_inconclusive_however_many_takes():
    report = verdict_of(make_rows(speakers=6, takes=6))
    assert (report.verdict, report.exit_code) == ("inconclusive", 3)
    assert "'case' and 'control' (only 3 speakers)" in report.reasons[0]
    assert "8 speakers or more" in report.next_steps[0]


def test_a_class_with_one_speaker_is_named_and_the_others_are_tested(null):
    report = verdict_of([*null, *make_rows(speakers=1, takes=5, classes=["rare"], hum={"rare"})])
    assert report.verdict == "no_evidence"
    assert report.data.untested == {"rare": "only 1 speaker"}
    assert "This says nothing of: 'rare'" in report.reasons[1]


def test_a_thousand_rare_classes_beside_two_common_ones(rows):
    data = wav(rows[0].samples[: 2 * RATE])
    rare = [replace(rows[0], label=f"w{n}", speaker=f"t{n}", stored=data) for n in range(1000)]
    report = verdict_of([*rows, *rare])
    assert (report.verdict, len(report.data.untested)) == ("flagged", 1000)
    assert len(str(report).splitlines()) < 24


def test_tightly_trimmed_clips_are_inconclusive(rows):
    report = verdict_of([replace(row, samples=trimmed(row)) for row in rows])
    assert report.verdict == "inconclusive"
    assert "with under 0.25 s of non-speech" in report.reasons[0]
    assert "before trimming" in report.next_steps[0]


def test_a_class_too_short_to_hear_is_left_out_and_the_others_are_tested():
    rows = make_rows(speakers=30, classes=THREE, hum={"case"})
    report = verdict_of(change(rows, "other", samples=trimmed))
    assert (report.verdict, list(report.data.untested)) == ("flagged", ["other"])
    assert report.data.chunk_seconds >= 0.75
    assert "'other'" in notes(report)["untested"]


def test_a_noise_class_is_no_confound(null):
    noises = [replace(r, label="noise", stored=wav(noise(r), 44_100)) for r in null[:12]]
    report = verdict_of([*null, *noises])
    assert report.verdict == "no_evidence"
    assert report.data.unused["no_speech"] == {"noise": 12}
    assert report.non_speech.clips_share_of_speech > 0


def test_music_is_inconclusive(null):
    def chord(number):
        pitches = np.array([[262], [330], [392]]) * (1 + number % 2)
        return 0.1 * np.sin(2 * np.pi * pitches * np.arange(2 * RATE) / RATE + number).sum(axis=0)

    report = verdict_of([replace(row, samples=chord(n)) for n, row in enumerate(null)])
    assert report.verdict == "inconclusive"
    assert "Music and noise cannot be checked" in report.next_steps[0]


def test_coughs_are_the_subject_with_foreground_sound(null):
    def coughing(row):
        rng = np.random.default_rng(len(row.samples))
        samples = rng.normal(0, rng.uniform(0.001, 0.003), 3 * RATE)
        samples[RATE:][:4000] += rng.normal(0, 0.3 if row.label == "case" else 0.1, 4000)
        return replace(row, samples=samples)

    rows = list(map(coughing, null))
    assert "--foreground sound" in verdict_of(rows).next_steps[0]
    report = verdict_of(rows, foreground="sound")
    assert (report.verdict, report.data.unused) == ("no_evidence", {})


def test_a_detector_that_fails_on_one_class_is_reported(null):
    rows = [*change(null[:12], "case", samples=noise), *null[12:]]
    assert "38% of 'case' and 0% of 'control'" in notes(verdict_of(rows))["uneven_detection"]


def test_without_speakers_a_confound_is_found_by_cluster():
    rows = make_rows(speakers=32, takes=3, hum={"case"})
    report = verdict_of(rows, group="none")
    assert (report.verdict, report.data.grouping, report.data.group) == ("flagged", "cluster", None)
    assert "--path-pattern" in notes(report)["inferred_clusters"]


def test_without_speakers_many_takes_of_each_are_no_alarm():
    report = verdict_of(make_rows(speakers=28, takes=8, seed=2), group="none")
    assert report.verdict == "inconclusive"
    assert "row by row" in report.reasons[0]


def test_bad_rows_are_skipped_named_and_counted_by_class(rows):
    good = rows[0].data
    bad = [
        replace(rows[0], name="cut.wav", stored=good[: len(good) // 3]),
        replace(rows[0], name="empty.wav", stored=b""),
        replace(rows[2], name="text.wav", stored=b"not audio at all"),
        replace(rows[2], label=None),
    ]
    report = verdict_of([*bad, *rows])
    data = report.data
    assert (report.verdict, data.rows, data.unreadable, data.unlabelled) == ("flagged", 36, 3, 1)
    assert data.unused == {"unreadable": {"case": 2, "control": 1}}
    assert [row.name for row in data.unreadable_rows] == ["cut.wav", "empty.wav", "text.wav"]
    assert "'cut.wav' (truncated" in " ".join(str(report).split())


@pytest.mark.parametrize(
    "spoil",
    [
        lambda x: np.where(np.abs(x) > 0.02, x, 0),
        lambda x: np.where(np.arange(len(x)) % 999, x, np.nan),
        lambda x: x * 1e-4,
        lambda x: x[:3000],
        np.zeros_like,
    ],
    ids=["digital-silence", "nan", "very-quiet", "under-400-ms", "all-silent"],
)
def test_odd_samples_leave_the_json_finite(spoil, rows):
    odd = [replace(row, stored=wav(spoil(row.samples), subtype="FLOAT")) for row in rows]
    report = json.loads(verdict_of(odd).to_json(), parse_constant=pytest.fail)
    assert (report["data"]["rows"], report["data"]["unreadable"]) == (32, 0)


def scored(speakers, shift, seed=0):
    design = Design.of(np.arange(speakers) % 2, range(speakers))
    score = np.random.default_rng(seed).normal(design.labels * shift)
    evidence = Evidence(design, np.column_stack([-score, score]), seed=0)
    return Outcome(design, [ProbeTest("test", np.arange(speakers), evidence, explain=str)])


def test_a_significant_trace_is_no_alarm():
    (trial,) = weigh({"cnn": scored(4000, 0.2)})
    assert trial.p_value < 0.001
    assert (trial.is_alarm, trial.is_trace) == (False, True)


def test_the_probes_share_the_five_per_cent():
    outcomes = {name: scored(40, 0) for name in ("cnn", "conditions", "format", "edges")}
    for some in (outcomes, {"cnn": outcomes["cnn"]}):
        assert sum(trial.level for trial in weigh(some)) == pytest.approx(0.05)
