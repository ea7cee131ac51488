"""What really differs between clinics, phones and studios is found and named. The talker is not."""

import re
from dataclasses import replace

import numpy as np
import pytest
from corpora import RATE, change, check, dataset_of, make_rows, wav
from scipy import ndimage, signal

MEASURED = "conditions,format,edges,timing"


@pytest.fixture(scope="module")
def null():
    return make_rows(speakers=32, seconds=12, seed=3)


def rng_of(x):
    return np.random.default_rng(len(x))


def floor(x):
    return x[:8000].std()


def tone(x, hertz):
    return np.sin(2 * np.pi * hertz * np.arange(len(x)) / RATE)


def filtered(kind, hertz, order=8):
    return lambda x: signal.sosfilt(signal.butter(order, hertz, kind, fs=RATE, output="sos"), x)


def is_pause(x):
    return ndimage.maximum_filter1d(np.abs(x), 1600) < 7 * floor(x)


def typing(x):
    rng, x = rng_of(x), x.copy()
    for at in rng.integers(len(x) - 320, size=2 * len(x) // RATE):
        x[at : at + 320] += rng.normal(0, 4 * floor(x), 320) * np.logspace(0, -2, 320)
    return x


def beeps(x):
    gate = ndimage.uniform_filter1d((np.arange(len(x)) % RATE < 2400).astype(float), 200)
    return x + 4 * floor(x) * tone(x, 2700) * gate


def gain_control(x):
    """The gain recovers at 12 dB a second in a pause."""
    since = np.arange(len(x)) - np.maximum.accumulate(np.arange(len(x)) * ~is_pause(x))
    return x * 10 ** (ndimage.uniform_filter1d(12 * since / RATE - 7, 400) / 20)


def denoised(x):
    spectrum = signal.stft(x, nperseg=512)[2]
    noise = np.abs(spectrum[:, :30]).mean(axis=1, keepdims=True)
    kept = (1 - 1.5 * noise / np.abs(spectrum).clip(1e-12)).clip(0.05)
    return 6 * signal.istft(spectrum * kept, nperseg=512)[1][: len(x)].clip(-0.16, 0.16)


def in_pauses(make):
    """Adds a sound of the talker's to the middle of each pause."""

    def add(x):
        x, rng = x.copy(), rng_of(x)
        for (pause,) in ndimage.find_objects(ndimage.label(is_pause(x))[0]):
            sound = make(rng, floor(x))
            if pause.stop - pause.start > len(sound) + 8000:
                x[(pause.start + pause.stop) // 2 - len(sound) // 3 :][: len(sound)] += sound
        return x

    return add


def cough(rng, _):
    return filtered("bandpass", (300, 3000), 2)(rng.normal(0, 0.05, 4000)) * np.logspace(
        0, -1.5, 4000
    )


def breath(rng, level):
    return filtered("bandpass", (500, 4000), 2)(rng.normal(0, 5 * level, 5000)) * np.hanning(5000)


def report_with(rows, effect, **options):
    altered = change(rows, "case", samples=lambda row: effect(row.samples))
    return check(dataset_of(altered), **{"probes": MEASURED} | options)


@pytest.mark.parametrize(
    ("effect", "kind", "words"),
    [
        (
            lambda x: x + rng_of(x).normal(0, 5 * floor(x), len(x)),
            "noise_level",
            "louder than 'control'",
        ),
        (
            lambda x: x + floor(x) * (tone(x, 120) + tone(x, 180)) / 2,
            "hum",
            "'case' carry a hum at 120 Hz and other multiples of 60 Hz",
        ),
        (lambda x: x + floor(x) * tone(x, 3150) / 4, "tone", "a tone near 3148 Hz"),
        (filtered("lowpass", 3400, 16), "bandwidth", "'case' are cut off at 3."),
        (filtered("highpass", 200, 4), "spectral_shape", "'case' have a brighter background"),
        (lambda x: x * ~is_pause(x), "digital_silence", "in 100% of their pauses"),
        (typing, "transients", "'case' have clicks in their pauses"),
        (lambda x: x + 0.01, "dc_offset", "'case' have a DC offset"),
        (lambda x: np.round(x * 8192) / 8192, "bit_depth", "2 bits short of 16"),
        (gain_control, "gain_control", "swells more"),
    ],
    ids=lambda value: value if isinstance(value, str) and " " not in value else "",
)
def test_a_condition_is_named_first(effect, kind, words, null):
    finding = report_with(null, effect).findings[0]
    assert (finding.probe, finding.kind) == ("conditions", kind)
    assert words in finding.text
    assert finding.next_step


@pytest.mark.parametrize("effect", [beeps, denoised])
def test_a_condition_with_no_name_is_still_caught(effect, null):
    assert report_with(null, effect).verdict == "flagged"


def test_a_condition_in_part_of_a_class_says_how_many():
    rows = make_rows(speakers=64, seconds=5)
    rows = [
        *change(rows[:32], "case", samples=lambda r: r.samples * ~is_pause(r.samples)),
        *rows[32:],
    ]
    finding = check(dataset_of(rows), probes=MEASURED).findings[0]
    assert re.match(r"5.% of the recordings of 'case' \(and 0% of 'control'\) hold", finding.text)


def test_a_class_that_lacks_a_condition_is_named():
    rows = make_rows(speakers=36, classes=("a", "b", "c"), hum={"a", "b"})
    finding = check(dataset_of(rows), probes=MEASURED).findings[0]
    assert finding.classes == ["c"]
    assert finding.text.startswith(
        "Recordings of the classes other than 'c', together, carry a hum"
    )


def test_a_set_up_that_many_small_classes_share_is_flagged():
    classes = [f"c{number:02d}" for number in range(20)]
    report = check(
        dataset_of(make_rows(160, classes=classes, hum=classes[:10], seconds=1)), probes=MEASURED
    )
    assert (report.verdict, report.findings[0].kind) == ("flagged", "hum")


def test_another_rate_is_a_format_and_no_loss_of_bandwidth(null):
    report = check(
        dataset_of(change(null, "case", stored=lambda r: wav(r.samples, 44_100))), probes=MEASURED
    )
    assert [finding.kind for finding in report.findings] == ["format"]


@pytest.mark.parametrize("sound", [cough, breath])
def test_the_talkers_own_sounds_do_not_flag(sound, null):
    report = report_with(null, in_pauses(sound), probes=None)
    assert report.verdict == "inconclusive"
    assert "may be the talker's breaths, coughs or laughs" in report.reasons[0]


def test_a_room_is_still_found_among_coughs(null):
    report = report_with(null, lambda x: in_pauses(cough)(x) + floor(x) * tone(x, 100))
    assert (report.findings[0].kind, report.findings[0].retested) == ("hum", True)


def test_where_gaps_are_too_short_to_retest_the_finding_stands_and_says_so():
    rows = make_rows(speakers=32, seconds=1, hum={"case"})
    ends = [np.flatnonzero(np.abs(row.samples) > 0.03)[[0, -1]] for row in rows]
    cut = [
        replace(r, samples=r.samples[a - 6200 : b + 8000])
        for r, (a, b) in zip(rows, ends, strict=True)
    ]
    finding = check(dataset_of(cut), probes=MEASURED).findings[0]
    assert (finding.kind, finding.retested) == ("hum", False)
    assert "too short to test again" in finding.text


def softer(x):
    return x * np.where(is_pause(x), 1, 0.25)


def levelled(rows):
    return [replace(row, samples=0.04 * row.samples / row.samples.std()) for row in rows]


def test_a_soft_voice_is_a_note(null):
    report = report_with(null, softer, probes=None)
    assert report.verdict == "no_evidence"
    assert any("'control' have louder speech" in note.text for note in report.notes)


def test_a_soft_voice_in_levelled_files_does_not_flag(null):
    report = check(dataset_of(levelled(change(null, "case", samples=lambda r: softer(r.samples)))))
    assert report.verdict == "inconclusive"
    assert "brought to one loudness" in report.reasons[0]
    assert not any(probe.flagged for probe in report.probes.values())


def test_a_hum_in_levelled_files_still_flags(rows):
    assert check(dataset_of(levelled(rows)), probes=MEASURED).findings[0].kind == "hum"


def test_duration_is_a_note():
    short, long = (make_rows(speakers=40, seconds=seconds, seed=seconds) for seconds in (3, 15))
    rows = [a if a.label == "control" else b for a, b in zip(short, long, strict=True)]
    report = check(dataset_of(rows), probes=MEASURED)
    assert report.verdict == "no_evidence"
    assert any("'case' are longer than 'control'" in note.text for note in report.notes)


@pytest.mark.parametrize("seconds", [(4, 10), (45, 110)])
@pytest.mark.parametrize(
    "start", [np.zeros(RATE), 0.02 * tone(np.zeros(3000), 1000)], ids=["zeros", "beep"]
)
def test_what_starts_every_file_does_not_make_duration_flag(start, seconds):
    short, long = (make_rows(speakers=18, seconds=each, seed=each) for each in seconds)
    rows = [a if a.label == "control" else b for a, b in zip(short, long, strict=True)]
    rows = [replace(row, samples=np.concatenate([start, row.samples])) for row in rows]
    assert check(dataset_of(rows), probes="conditions").findings == []


def test_a_room_is_still_found_where_the_classes_differ_in_length():
    short, long = (make_rows(speakers=20, seconds=n, seed=n, hum={"case"}) for n in (4, 10))
    rows = [a if a.label == "control" else b for a, b in zip(short, long, strict=True)]
    assert check(dataset_of(rows), probes="conditions").findings[0].kind == "hum"


def test_pauses_gated_in_every_class_are_no_all_clear(null):
    report = check(dataset_of([replace(r, samples=r.samples * ~is_pause(r.samples)) for r in null]))
    assert report.verdict == "inconclusive"
    assert "with digital silence for pauses" in report.reasons[0]
    assert "before a noise gate" in report.next_steps[0]


def test_a_retest_that_loses_the_classes_without_the_hum_decides_nothing():
    rows = make_rows(speakers=48, seconds=1, classes="abcd", hum="ab")
    rows = [r if r.label in "ab" else replace(r, samples=with_edges(r, 6200, 8000)) for r in rows]
    finding = check(dataset_of(rows), probes="conditions").findings[0]
    assert (finding.kind, finding.retested) == ("hum", False)


def test_leading_silence_flags_and_may_be_slowness(null):
    (finding,) = report_with(null, lambda x: np.concatenate([x[:12_000][::-1], x])).findings
    assert (finding.probe, finding.kind, finding.classes) == ("edges", "leading_silence", ["case"])
    assert "slowness to start" in finding.text


def with_edges(row, lead, trail=16_000, spoken=None):
    first, last = np.flatnonzero(np.abs(row.samples) > 0.03)[[0, -1]]
    room = np.pad(row.samples[:12_000], (0, 40_000), mode="reflect")
    return np.concatenate([room[:lead], row.samples[first:last][:spoken], room[:trail]])


def test_edges_within_the_detectors_error_do_not_flag(null):
    rows = [replace(r, samples=with_edges(r, 9600 if r.label == "case" else 8000)) for r in null]
    report = check(dataset_of(rows), probes="edges")
    assert report.probes["edges"].p_value < 0.001
    assert (report.findings, report.notes) == ([], [])


def test_edges_that_shorter_words_leave_in_clips_of_one_length_are_a_note(null):
    spoken = {"case": 8000, "control": 15_000}
    rows = [
        replace(r, samples=with_edges(r, 8000, 32_000 - spoken[r.label], spoken[r.label]))
        for r in null
    ]
    report = check(dataset_of(rows), probes=MEASURED)
    assert report.verdict == "no_evidence"
    assert any("follows from shorter speech" in note.text for note in report.notes)
