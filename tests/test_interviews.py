"""Only the participant's turns. Each speaker is a tone, so what is left of each can be measured."""

from contextlib import closing
from pathlib import Path

import datasets
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import soundfile
from corpora import RATE, speech, wav, write_table

import hf_spurious as hs
from hf_spurious.audio.cutting import Cutter
from hf_spurious.audio.native import Native
from hf_spurious.audio.segments import common, lengths, support
from hf_spurious.augmenting.cast import Cast
from hf_spurious.errors import UnreadableAudioError
from hf_spurious.interviews.interview import GUARD, Interview, widened
from hf_spurious.interviews.keeping import with_participant
from hf_spurious.interviews.options import InterviewOptions
from hf_spurious.interviews.results import Kept
from hf_spurious.interviews.splicing import FADE, Splice
from hf_spurious.opening import open_corpus
from hf_spurious.regions.placing import Length
from hf_spurious.writing import Outcome, Step, write_folder

OWN, OTHER, SECONDS = 400, 1500, 10  # Hz
TURNS = [(0.2, 1, OTHER), (1.5, 3, OWN), (4, 5.5, OWN), (5.2, 6, OTHER), (7, 9, OWN)]
KEPT = (5.1 - 1.25) + (9.25 - 6.75) - 0.01
SPOKEN = 1.5 + 1.1 + 2


def interview(seed=0):
    samples = np.random.default_rng(seed).normal(0, 0.001, SECONDS * RATE)
    times = np.arange(len(samples)) / RATE
    for start, end, pitch in TURNS:
        samples += 0.2 * np.sin(2 * np.pi * pitch * times) * ((times >= start) & (times < end))
    return samples.astype(np.float32)


def seconds_of(pitch, samples):
    frames = samples[: len(samples) // 160 * 160].reshape(-1, 160)
    return np.sum(abs(np.fft.rfft(frames))[:, pitch // 100] > 4) / 100


def rttm(stem, own="PAR", other="INV", turns=TURNS):
    return "".join(
        f"SPEAKER {stem} 1 {a} {b - a:.3f} <NA> <NA> {own if who == OWN else other} <NA> <NA>\n"
        for a, b, who in turns
    )


def make(tmp_path, marks, rows=4, samples=interview, **columns):
    """`marks` gives each row's RTTM, from its stem."""
    (folder := tmp_path / "data").mkdir()
    stems = [f"p{n}00" for n in range(rows)]
    for n, stem in enumerate(stems):
        (folder / f"{stem}.wav").write_bytes(wav(samples(n)))
    lines = [(f"{s}.wav", "ab"[n % 2], f"id-{s}", *columns.values()) for n, s in enumerate(stems)]
    write_table(folder / "metadata.csv", [("file_name", "label", "speaker", *columns), *lines])
    (tmp_path / "turns.rttm").write_text("".join(map(marks, stems)), "utf-8")
    return folder, tmp_path / "turns.rttm"


def keep(source, turns, participant=(), **options):
    opened = open_corpus(source, **{"jobs": 1, "progress": False, "cache": False} | options)
    return with_participant(opened, InterviewOptions(turns=turns, participant=participant))


def heard(opened, row=0):
    ((audio, _),) = opened.recordings.read(np.array([row]))
    with closing(Cutter()) as cutter, cutter.decode(audio)[1] as signal:
        return signal.read(0, signal.length)


def assert_only_the_participant(samples):
    assert len(samples) / RATE == pytest.approx(KEPT, abs=0.002)
    assert seconds_of(OTHER, samples) == 0
    assert seconds_of(OWN, samples) == pytest.approx(SPOKEN, abs=0.05)


def test_without_turns_nothing_changes(tmp_path):
    opened = open_corpus(make(tmp_path, rttm)[0])
    same, kept = with_participant(opened, InterviewOptions())
    assert same is opened
    assert kept is None


def test_the_interviewer_and_overlaps_go_and_own_pauses_stay_exactly(tmp_path):
    folder, turns = make(tmp_path, rttm, transcript="so and then", words='[{"start": 1}]')
    opened, kept = keep(folder, turns)
    assert_only_the_participant(samples := heard(opened))
    whole = soundfile.read(folder / "p000.wav", dtype="float32")[0]
    assert np.array_equal(samples[: 3 * RATE], whole[20_000:68_000])
    assert (kept.rows, kept.seconds_before) == (4, 40)
    assert kept.seconds_kept == pytest.approx(4 * KEPT)
    assert kept.stale_columns == ["transcript", "words"]
    assert "'PAR'" in " ".join(kept.sentences())
    assert "PAR" not in kept.model_dump_json() + kept.summary


def textgrid(tiers):
    lines = ['File type = "ooTextFile"', 'Object class = "TextGrid"', f"0 10 <exists> {len(tiers)}"]
    for name, marks in tiers.items():
        lines += [f'"IntervalTier" "{name}" 0 10 {len(marks)}']
        lines += [f'{a} {b} "{label}"' for a, b, label in marks]
    return "\n".join(lines)


def lines_of(form, own="PAR", other="INV"):
    return "".join(
        form.format(
            a=a, b=b, d=b - a, ms=f"{a * 1000:.0f}_{b * 1000:.0f}", who=own if p == OWN else other
        )
        for a, b, p in TURNS
    )


def tier(pitch):
    return [(a, b, "well") for a, b, who in TURNS if who == pitch]


LABELLED = [(a, b, "Patient" if who == OWN else "Doctor") for a, b, who in TURNS]
FORMATS = {
    "chat": (".cha", "@UTF8\n" + lines_of("*{who}:\twell . \x15{ms}\x15\n")),
    "daic": (
        "_TRANSCRIPT.csv",
        "start_time\tstop_time\tspeaker\tvalue\n"
        + lines_of("{a}\t{b}\t{who}\twell\n", "Participant", "Ellie"),
    ),
    "tiers": (".TextGrid", textgrid({"PAR - words": tier(OWN), "Anna - words": tier(OTHER)})),
    "one tier": (".TextGrid", textgrid({"speaker": LABELLED, "words": [(0, 10, "all of it")]})),
    "audacity": (".txt", lines_of("{a}\t{b}\t{who}\n")),
    "elan": (".txt", lines_of("{who}\t\t{a:.3f}\t{b:.3f}\t{d:.3f}\twell\n")),
}


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_that_names_speakers_gives_the_same(tmp_path, name):
    folder, _ = make(tmp_path, rttm, rows=2)
    (marks := tmp_path / "marks").mkdir()
    for stem in ("p000", "p100"):
        (marks / f"{stem}{FORMATS[name][0]}").write_text(FORMATS[name][1])
    assert_only_the_participant(heard(keep(folder, marks)[0]))


@pytest.mark.parametrize(("untimed", "seconds"), [("PAR", KEPT), ("INV", 1 + 2.5 - 0.01)])
def test_a_chat_line_with_no_time_takes_its_surroundings_if_it_is_anothers(
    tmp_path, untimed, seconds
):
    folder, _ = make(tmp_path, rttm, rows=2)
    text = FORMATS["chat"][1].replace("3000\x15\n", f"3000\x15\n*{untimed}:\tmhm .\n")
    for stem in ("p000", "p100"):
        (folder / f"{stem}.cha").write_text(text)
    assert len(heard(keep(folder, folder)[0])) / RATE == pytest.approx(seconds, abs=0.002)


@pytest.mark.parametrize(
    ("marks", "asked", "rule"),
    [
        (lambda s: rttm(s, "INV", "PAR"), "inv", "named"),
        (lambda s: rttm(s, f"id-{s}", "PAR"), "speaker", "named"),
        (lambda s: rttm(s, f"id-{s}", f"x{s}"), (), "speaker"),
        (lambda s: rttm(s, "Bo", "INV2"), (), "not_interviewer"),
        (lambda s: rttm(s, f"x{s}", "Anna"), (), "not_recurring"),
        (lambda s: rttm(s, f"x{s}", "Anna" if s < "p2" else "Bo"), (), "not_recurring"),
        (
            lambda s: rttm(s, "SPEAKER_00", "SPEAKER_01" if s > "p1" else "SPEAKER_02"),
            (),
            "talks_most",
        ),
        (lambda s: rttm(s, "PAR1", "PAR0"), (), "talks_most"),
    ],
)
def test_who_the_participant_is(tmp_path, marks, asked, rule):
    opened, kept = keep(*make(tmp_path, marks), asked)
    assert kept.rules == {rule: 4}
    assert_only_the_participant(heard(opened))


def test_a_speakers_number_that_meets_an_anonymous_label_means_nothing(tmp_path):
    folder, turns = make(tmp_path, lambda stem: rttm(stem, "0", "1"))
    table = folder / "metadata.csv"
    table.write_text(table.read_text().replace("id-p000", "1"))
    assert_only_the_participant(heard(keep(folder, turns)[0]))


def test_an_interviewer_who_came_once_is_not_taken_for_the_participant(tmp_path):
    pairs = {f"p{n}00": (f"x{n}", f"y{n}") for n in range(8)}
    pairs |= {"p000": ("Ada", "Zoe"), "p100": ("Ada", "Yan"), "p200": ("Bea", "Yan")}
    opened, _ = keep(*make(tmp_path, lambda s: rttm(s, *pairs[s]), rows=8), group="none")
    assert_only_the_participant(heard(opened))


def test_a_name_is_the_same_in_any_spelling(tmp_path):
    folder, turns = make(tmp_path, lambda stem: rttm(stem, "Jos\xe9"))
    turns.write_text(turns.read_text("utf-8").replace("Jos\xe9", "JOSE\u0301", 1), "utf-8")
    assert_only_the_participant(heard(keep(folder, turns, "jos\xe9")[0]))


def test_a_stored_record_still_opens():
    kept = Kept.model_validate_json((Path(__file__).parent / "stored/turns-1.json").read_bytes())
    assert "0.4 of 0.7 minutes, in 4 rows, with 1 more left out" in kept.sentences()[0]


def test_rows_in_doubt_are_counted_named_and_never_heard(tmp_path):
    odd = {
        "p000": "",
        "p100": rttm("p100", "A", "B", [(0, 5, OWN), (5, 9, OTHER)]),
        "p200": rttm("p200", "INV", "INV"),
    }
    folder, turns = make(tmp_path, lambda stem: odd.get(stem, rttm(stem)), rows=8)
    (folder / "p300.wav").write_bytes(b"no audio")
    opened, kept = keep(folder, turns)
    assert kept.left_out == {"unmarked": 1, "unclear": 1, "absent": 1, "unreadable": 1}
    assert all(f"p{n}00.wav" in " ".join(kept.sentences()) for n in range(4))
    assert "p100" not in kept.model_dump_json()
    for row, reason in enumerate(["no marks", "unclear", "never speaks", "not audio"]):
        with pytest.raises(UnreadableAudioError, match=reason):
            heard(opened, row)
    written = write_folder(opened, tmp_path / "out", Step(command="test"), as_it_is)
    assert [bool(row.file) for row in written.rows] == [False] * 4 + [True] * 4
    assert "unclear who" in (tmp_path / "out/dropped.csv").read_text()


@pytest.mark.parametrize(
    ("marks", "asked", "message"),
    [
        (rttm, "PRA", "no speaker 'PRA'.*'INV' and 'PAR'"),
        (rttm, ("PAR", "PRA"), "no speaker 'PRA'"),
        (lambda s: rttm(s, "speech", "speech"), (), "no marks say who speaks"),
        (lambda s: rttm(s, "<NA>", "<NA>"), (), "no marks say who speaks"),
        (lambda s: rttm(s, "spk1", "spk1"), (), "unclear.*--participant"),
        (lambda s: rttm(s, "Bo", "Anna"), (), "unclear.*'Anna' and 'Bo'.*--participant"),
        (lambda s: rttm(s) * (s == "p000"), (), "known in 1 of 4 rows"),
        (lambda s: rttm(s, turns=[(0, 2000, OWN)]), (), "past the recording's end"),
    ],
)
def test_marks_that_cannot_settle_it_are_refused(tmp_path, marks, asked, message):
    with pytest.raises(hs.InputError, match=message):
        keep(*make(tmp_path, marks), asked)


@pytest.mark.parametrize("turns", [None, "pyannote"])
def test_a_name_needs_marks(turns):
    with pytest.raises(hs.InputError, match="your own marks"):
        InterviewOptions(turns=turns, participant="PAR")


def test_an_interviewer_whom_nobody_marked_is_not_kept_as_a_pause(tmp_path):
    def talk(row):
        quiet = np.random.default_rng(row).normal(0, 1e-3, 3 * RATE)
        own, other = (speech(seed=seed)[RATE // 2 :][: 3 * RATE] for seed in (0, 1))
        return np.concatenate([own, other if row else quiet, own])

    own = [(0, 3, OWN), (6, 9, OWN)]
    opened, kept = keep(*make(tmp_path, lambda s: rttm(s, turns=own), rows=2, samples=talk))
    assert kept.rows_alone == 2
    assert len(heard(opened, 0)) == 9 * RATE
    assert 5.7 < len(heard(opened, 1)) / RATE < 6.5


def as_it_is(row):
    return Outcome()


def test_a_folder_is_written_in_workers_with_its_names_and_new_durations(tmp_path):
    folder, turns = make(tmp_path, rttm, duration=10, n_samples=SECONDS * RATE)
    out, step = tmp_path / "out", Step(command="test")
    write_folder(keep(folder, turns, jobs=2)[0], out, step, as_it_is, changes_audio=False)
    (table,) = out.rglob("metadata.parquet")
    first = pq.read_table(table).to_pylist()[0]
    samples = soundfile.read(table.parent / "p000.wav")[0]
    assert_only_the_participant(samples)
    assert (first["duration"], first["n_samples"]) == (
        pytest.approx(KEPT),
        len(samples),
    )
    with pytest.raises(hs.InputError):  # other turns are another job
        write_folder(keep(folder, turns, "INV")[0], out, step, as_it_is, changes_audio=False)


def test_spans_keep_their_part_of_the_turns(tmp_path):
    folder, turns = make(tmp_path, rttm, rows=2)
    times = [(0, 1.1), (2, 8)]
    lines = [(f"p{n}00.wav", "ab"[n], n, *span) for n in range(2) for span in times]
    write_table(
        folder / "metadata.csv", [("file_name", "label", "speaker", "start", "end"), *lines]
    )
    opened, kept = keep(folder, turns)
    assert (kept.left_out, kept.stale_columns) == ({"absent": 2}, [])
    assert seconds_of(OTHER, samples := heard(opened, 1)) == 0
    assert seconds_of(OWN, samples) == pytest.approx(1 + 1.1 + 1, abs=0.05)
    written = write_folder(opened, tmp_path / "out", Step(command="test"), as_it_is)
    assert written.rows[1].file.endswith("p000_2000-8000.wav")


def test_embedded_stereo_audio_keeps_its_rate_and_channels(tmp_path):
    _, turns = make(tmp_path, rttm, rows=2)
    stereo = [wav(np.column_stack([interview(n), interview(n) / 2]), 44_100) for n in range(2)]
    audio = [{"bytes": data, "path": f"p{n}00.wav"} for n, data in enumerate(stereo)]
    rows = datasets.Dataset(pa.table({"audio": audio, "label": ["a", "b"]}))
    opened, _ = keep(rows.cast_column("audio", datasets.Audio(decode=False)), turns)
    with Native(next(opened.recordings.read())[0]) as native:
        assert (native.rate, native.channels) == (44_100, 2)
        assert native.seconds == pytest.approx(KEPT)
        assert np.allclose(native.signal.read(0, native.signal.length), heard(opened), atol=1e-6)
    assert_only_the_participant(heard(opened))


def test_measurements_follow_the_turns_through_the_cache_and_regions_move(tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HOME", str(tmp_path / "home"))
    folder, turns = make(tmp_path, rttm, rows=2)

    def found(asked):
        opened, _ = keep(folder, turns, asked, regions=str(turns), detector="manual", cache=True)
        return Cast.of(*opened).measurements.segments("speech", 0) / RATE

    assert found("PAR") == pytest.approx(np.array([[0.25, 1.75], [2.75, 3.85], [4.09, 6.09]]))
    assert found("INV")[0] == pytest.approx([0.2, 1])


def spliced(samples, pieces, block):
    blocks = ((samples[at : at + block], RATE) for at in range(0, len(samples), block))
    splice = Splice(tuple(map(tuple, pieces)), (len(samples), RATE))
    joined = np.concatenate([part for part, _ in splice.applied(blocks)])
    assert len(joined) == splice.length
    return joined


def test_a_join_neither_clicks_nor_dips():
    pieces = [(at, at + 2000) for at in range(0, 800_000, 4020)]
    tone = np.sin(2 * np.pi * OWN * np.arange(810_000) / RATE)  # each cut reverses its phase
    assert abs(np.diff(spliced(tone, pieces, 2**18))).max() < 1.5 * abs(np.diff(tone)).max()
    room = spliced(np.random.default_rng(0).normal(5, 1, len(tone)), pieces, 2**18)
    middles = room[:-FADE].reshape(len(pieces), -1)[1:, FADE // 4 : -FADE // 4 + FADE]
    assert (middles.mean(), middles.std()) == pytest.approx((5, 1), abs=0.05)


@pytest.mark.parametrize("seed", range(30))
def test_pieces_avoid_all_others_and_join_alike_in_any_blocks(seed):
    rng, total = np.random.default_rng(seed), 20 * RATE
    starts = rng.integers(0, total, (3, 5, 1))
    own, other, doubt = (
        support(each, total) for each in starts + rng.integers(1, 2 * RATE, (3, 5, 1)) * [0, 1]
    )
    pieces = Interview(Length(20, RATE), {"a": own, "b": other}, {"": doubt}).pieces(["a"])
    others = support(widened(np.concatenate([other, doubt]), GUARD), total)
    assert not len(common(pieces, others))
    assert np.array_equal(pieces, support(pieces, total))
    alone = lengths(own).sum() - lengths(common(own, others)).sum()
    assert lengths(common(pieces, own)).sum() > alone - 0.2 * RATE
    samples = rng.normal(size=total)
    assert np.array_equal(spliced(samples, pieces, 97 + seed * 31), spliced(samples, pieces, total))
