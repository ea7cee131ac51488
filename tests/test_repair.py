"""The repair's plan for a corpus, and the samples that come of it."""

import io
import pickle
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
import soundfile
import soxr
from corpora import RATE, change, check, make_rows, wav, write_files, write_folder, write_table
from scipy import signal

import hf_spurious as hs
from hf_spurious.augmenting.background.planning import plan
from hf_spurious.augmenting.cast import Cast
from hf_spurious.opening import open_corpus
from hf_spurious.writing import Form, NewAudio

QUICK = {"jobs": 1, "progress": False}


class Repaired:
    def __init__(self, folder, **options):
        self.cast = Cast.of(*open_corpus(folder, **QUICK, **options))
        self.planned = plan(self.cast)
        self.names = [name.rpartition("/")[2] for name in self.cast.corpus.names]
        self.plans = {self.names[row]: own for row, own in self.planned.plans.items()}
        self.facts, self.notes = self.planned.facts, " ".join(self.planned.notes)

    def samples(self, row):
        samples, rate = soundfile.read(io.BytesIO(row.data), dtype="float32", always_2d=True)
        blocks = np.array_split(samples, 3)
        made = self.plans[row.name].applied(NewAudio(blocks, Form(rate, samples.shape[1])))
        return np.concatenate(list(made.blocks))


def decibels(samples):
    return 10 * np.log10(np.var(samples))


def lead(samples):
    """No row speaks this early."""
    return samples[: 3 * RATE // 4]


def narrowed(row):
    return soxr.resample(soxr.resample(row.samples, RATE, 8000), 8000, RATE)


@pytest.fixture(scope="module")
def few():
    return make_rows(speakers=6, hum={"case"})


@pytest.fixture(scope="module")
def plain(few, tmp_path_factory):
    return Repaired(write_folder(tmp_path_factory.mktemp("few"), few))


def test_partners_end_with_one_room_and_keep_their_speech(few, plain):
    assert plain.facts | {"gain_db": 0} == {
        "rate": RATE,
        "band_hz": None,
        "gain_db": 0,
        "sets": 3,
        "largest_set": 2,
        "rows_with_rooms": 6,
        "rows_raised": 0,
    }
    by_speaker = {row.speaker: row for row in few}
    for row in few:
        repair, own = plain.plans[row.name], plain.samples(row)
        [partner] = map(by_speaker.get, repair.donors)
        assert partner.label != row.label
        assert plain.plans[partner.name].donors == [row.speaker]
        assert decibels(lead(own)) == pytest.approx(decibels(lead(plain.samples(partner))), abs=1)
        added = own / repair.headroom - row.samples
        assert decibels(added) == pytest.approx(decibels(lead(partner.samples)), abs=1)


def test_it_follows_the_seed_and_not_the_names_or_the_order(few, plain, tmp_path):
    renamed = [replace(r, name=f"{9 - n}.wav", speaker=f"p{9 - n}") for n, r in enumerate(few)]
    again = Repaired(write_folder(tmp_path, renamed[::-1]))
    again.plans = pickle.loads(pickle.dumps(again.plans))
    assert all(
        np.array_equal(plain.samples(a), again.samples(b))
        for a, b in zip(few, renamed, strict=True)
    )
    assert not np.array_equal(plain.samples(few[0]), Repaired(tmp_path, seed=1).samples(renamed[0]))


def test_all_rows_get_one_form_and_the_band_of_the_narrow_class(few, tmp_path):
    def studio(row):
        return wav(np.column_stack([row.samples] * 2), 44_100, "PCM_24", "FLAC")

    rows = change(change(few, "case", samples=narrowed), "control", stored=studio)
    rows[-1] = replace(rows[-1], label="")
    done = Repaired(write_folder(tmp_path, rows))
    assert {repair.form for repair in done.plans.values()} == {Form(RATE)}
    assert 3400 <= done.facts["band_hz"] <= 3800
    assert "1 row with no label" in done.notes
    assert f"cut off at {done.facts['band_hz']:,} Hz" in done.notes
    assert "channels of 3 rows" in done.notes
    speech = NewAudio([soxr.resample(few[1].samples, RATE, 22_050)], Form(22_050))
    fitted = np.concatenate(list(done.plans[rows[0].name].fitted(speech).blocks))
    for row, own in [*((row, done.samples(row)) for row in rows), (few[1], fitted)]:
        hertz, power = signal.welch(own, RATE, "blackmanharris", 1024)
        assert power[hertz > 3900].max() < 1e-9 * power.max()
        assert abs(len(own) - len(row.samples)) <= 1
        assert signal.correlate(own, row.samples).argmax() == len(row.samples) - 1


def test_one_odd_file_costs_the_others_nothing(few, tmp_path):
    odd = replace(few[0], stored=wav(few[0].samples, 8000))
    done = Repaired(write_folder(tmp_path, [odd, *few[1:]]))
    assert (done.facts["rate"], done.facts["band_hz"]) == (RATE, None)


def test_offsets_padding_and_integer_scales_go_and_nothing_clips(few, tmp_path):
    def loud(row):
        samples = np.append(np.zeros(RATE // 2), row.samples / np.abs(row.samples).max() + 0.05)
        return samples.clip(-1, 1)

    rows = change(few, "case", samples=loud)
    scaled = few[1].samples * 2**15
    rows[1] = replace(rows[1], stored=wav(scaled, subtype="FLOAT"))
    done = Repaired(write_folder(tmp_path, rows))
    assert -6 <= done.facts["gain_db"] < 0
    for row in rows:
        own = done.samples(row)
        assert np.abs(own).max() < 1
        assert abs(own[-RATE // 2 :].mean()) < 0.5 * own[-RATE // 2 :].std()
        assert decibels(own[: RATE // 2]) == pytest.approx(decibels(own[-RATE // 2 :]), abs=2)


def test_a_quiet_recording_is_not_drowned(few, tmp_path):
    rows = change(few, "control", stored=lambda row: wav(row.samples / 30, subtype="FLOAT"))
    done = Repaired(write_folder(tmp_path, rows))
    assert "speech of 3 rows" in done.notes
    for row in rows:
        assert decibels(done.samples(row)) - decibels(lead(done.samples(row))) > 7


def test_rooms_stay_in_their_split_and_only_sure_rows_lend(few, tmp_path):
    hiss = np.random.default_rng(0).normal(0, 0.05, 2 * RATE)
    nameless, noisy = replace(few[4], speaker=""), replace(few[5], samples=hiss)
    broken = replace(few[0], name="broken.wav", stored=b"no audio")
    write_folder(tmp_path / "train", [*few[:2], nameless, noisy, broken])
    write_folder(tmp_path / "test", few[2:4])
    write_folder(tmp_path / "dev", [replace(few[4], name="only.wav", samples=few[4].samples / 2)])
    done = Repaired(tmp_path)
    lent = {name[:3]: "".join(repair.donors) for name, repair in done.plans.items()}
    assert lent == {
        **{"s00": "s01", "s01": "s00", "s04": "s01", "s05": "s00"},
        **{"s02": "s03", "s03": "s02", "onl": ""},
    }
    assert "No room is added to 1 row: in their split" in done.notes


def test_a_speaker_with_both_labels_swaps_with_themselves(few, tmp_path):
    rows = [replace(row, speaker=f"p{number // 2}") for number, row in enumerate(few)]
    done = Repaired(write_folder(tmp_path, rows))
    assert all(done.plans[row.name].donors == [row.speaker] for row in rows)
    assert (done.facts["sets"], done.facts["largest_set"]) == (3, 1)


def test_a_class_with_no_pauses_is_given_rooms_and_is_named(few, tmp_path):
    start = np.argmax(np.abs(few[4].samples) > 0.03)
    trimmed = replace(few[4], label="trimmed", samples=few[4].samples[start : start + RATE])
    done = Repaired(write_folder(tmp_path, [*few[:4], trimmed]))
    assert len(done.plans[trimmed.name].donors) == 2
    assert "Not every row has a room from 'trimmed'" in done.notes


def test_with_no_speakers_named_clusters_form_the_sets(folder):
    done = Repaired(folder, group="none")
    assert done.facts["rows_with_rooms"] == 32
    assert done.facts["sets"] > 1


def test_one_stray_take_does_not_make_a_speaker_a_set(tmp_path):
    rows = make_rows(speakers=2, takes=8, seconds=1)
    rows[0], rows[8] = replace(rows[0], label="control"), replace(rows[8], label="case")
    assert Repaired(write_folder(tmp_path, rows)).facts["largest_set"] == 2


def test_a_second_repair_adds_nothing(few, tmp_path):
    source = write_folder(tmp_path / "source", few)
    first = hs.augment(source, tmp_path / "out", "background", probes="format", **QUICK)
    again = Repaired(first.folder)
    assert (again.facts["rows_with_rooms"], again.facts["sets"]) == (0, 3)
    assert "gave 6 rows their rooms" in again.notes
    assert {(repair.gain, repair.headroom) for repair in again.plans.values()} == {(1, 1)}


def test_a_synthetic_row_is_given_a_room_and_lends_none(few, tmp_path):
    methods = ["", "", "voice", "tts"]
    write_files(tmp_path, few[:4])
    lines = [(r.name, r.label, r.speaker, m) for r, m in zip(few, methods, strict=False)]
    heading = ("file_name", "label", "speaker", "augment_method")
    write_table(tmp_path / "metadata.csv", [heading, *lines])
    plans = Repaired(tmp_path).plans
    assert [plans[row.name].donors for row in few[:4]] == [["s01"], ["s00"]] * 2


def test_a_long_recording_takes_little_memory(few, plain):
    blocks = (np.full(10 * RATE, 0.01, np.float32) for _ in range(60))
    repair = replace(plain.plans[few[1].name], band_hz=5000)
    tracemalloc.start()
    length = sum(map(len, repair.applied(NewAudio(blocks, Form(RATE))).blocks))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert length == 600 * RATE
    assert peak < length  # a quarter of its bytes


def test_split_apart_the_sets_turn_the_shortcut_upside_down(rows, folder, tmp_path):
    done = Repaired(folder)
    families = done.cast.linked(done.planned.links).families
    sets = {name: f"set{number}" for name, number in zip(done.names, families, strict=True)}
    apart = [replace(row, samples=done.samples(row)) for row in rows]
    together = [replace(row, speaker=sets[row.name]) for row in apart]
    aucs = [
        check(write_folder(tmp_path / name, own), probes="cnn").probes["cnn"].auc
        for name, own in (("together", together), ("apart", apart))
    ]
    assert aucs[1] < 0.35 < aucs[0] < 0.65
