"""Converting one recording with WORLD."""

import pickle
import sys
import tracemalloc

import numpy as np
import pytest
import soxr
from corpora import RATE
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import signal

from hf_spurious.audio.segments import frame_mask, support
from hf_spurious.augmenting.voice import world
from hf_spurious.augmenting.voice.descriptors import descriptors_of
from hf_spurious.augmenting.voice.engines import load_converter
from hf_spurious.augmenting.voice.options import VoiceOptions
from hf_spurious.augmenting.voice.pieces import converted
from hf_spurious.augmenting.voice.pitch import TooLittleSpeechError, pitch_of
from hf_spurious.errors import InputError
from hf_spurious.runtime import Runtime
from hf_spurious.writing import Form, NewAudio

VOWELS = [(700, 1200, 2500), (300, 2200, 2900), (500, 900, 2400), (550, 1800, 2500)]


def pulses(hertz, seconds, heights=(1,)):
    samples = np.zeros(round(seconds * RATE))
    places = np.arange(0, len(samples), round(RATE / hertz))
    samples[places] = np.resize(heights, len(places))
    return samples


def through(samples, formants, width=90):
    for hertz in formants:
        pole = np.exp((-np.pi * width + 2j * np.pi * hertz) / RATE)
        samples = signal.lfilter([1], np.poly([pole, pole.conjugate()]).real, samples)
    return 0.3 * (samples - samples.mean()) / np.abs(samples).max()


def talk(hertz, scale=1.0):
    """Four vowels in 1.2 s, with a known pitch and known formants."""
    return np.concatenate([through(pulses(hertz, 0.3), scale * np.array(v)) for v in VOWELS])


def middle_pitch(samples):
    """By WORLD's own tracker, which the converter does not use."""
    hertz, _ = world.pyworld().dio(np.ascontiguousarray(samples, float), RATE)
    return np.median(hertz[hertz > 0])


def level_at(samples, low, high):
    hertz, power = signal.welch(samples, RATE, nperseg=4096)
    return 10 * np.log10(power[(hertz >= low) & (hertz <= high)].sum())


def peak_between(samples, low, high):
    hertz, power = signal.welch(samples, RATE, nperseg=128, nfft=2048)
    return hertz[(power * (hertz > low) * (hertz < high)).argmax()]


LOW, HIGH = talk(100), talk(200, 1.16)


@pytest.fixture(scope="module")
def convert():
    converter = pickle.loads(pickle.dumps(load_converter(VoiceOptions(), Runtime())))
    voices = converter.describe(LOW, RATE), converter.describe(HIGH, RATE)

    def run(samples, rate=RATE, speech=None):
        form = Form(rate, samples.reshape(len(samples), -1).shape[1])
        made = converter.convert(NewAudio([samples], form), *voices, speech)
        assert made.form == form
        return np.concatenate(list(made.blocks)).reshape(samples.shape)

    return run


@pytest.mark.parametrize("rate", [8000, 11025, 16000, 44100, 96000])
def test_pitch_and_formants_become_the_targets(convert, rate):
    made = soxr.resample(convert(soxr.resample(LOW, RATE, rate), rate), rate, RATE)
    assert middle_pitch(made) == pytest.approx(200, rel=0.03)
    assert peak_between(made[10_000:14_000], 2000, 3500) == pytest.approx(2400 * 1.16, rel=0.04)
    assert made.std() == pytest.approx(LOW.std(), rel=0.1)


@pytest.mark.parametrize("scale", [0.85, 1.0, 1.1])
def test_the_formant_scale_is_found_whatever_the_pitch(scale):
    source, target = (world.World().describe(v) for v in (talk(110), talk(125, scale)))
    assert world.formant_scale(source, target) == pytest.approx(scale, abs=0.025)


def test_pitch_is_found_on_a_telephone_and_over_mains_hum():
    phone = signal.sosfilt(signal.butter(8, [300, 3400], "band", fs=RATE, output="sos"), LOW)
    hum = LOW.std() * np.sin(2 * np.pi * 60 * np.arange(len(LOW)) / RATE)
    for samples in (phone, LOW + hum):
        assert np.mean(np.abs(pitch_of(samples, 160) - 100) < 2) > 0.9


def test_a_hum_goes_on_under_the_new_voice_and_keeps_its_pitch(convert):
    clean = np.pad(np.concatenate([LOW, np.zeros(RATE), LOW]), RATE)
    hum = 0.02 * np.sin(2 * np.pi * 150 * np.arange(len(clean)) / RATE)
    made = convert(clean + hum, speech=np.array([[RATE, len(clean) - RATE]]))
    unnoticed_pause = slice(RATE + len(LOW) + 2000, 2 * RATE + len(LOW) - 2000)
    assert made[unnoticed_pause] == pytest.approx(hum[unnoticed_pause], abs=1e-3)
    spoken = slice(RATE, RATE + len(LOW))
    assert made[spoken] @ hum[spoken] / (hum[spoken] @ hum[spoken]) == pytest.approx(1, abs=0.3)
    assert middle_pitch((made - hum)[spoken]) == pytest.approx(200, rel=0.03)


def test_a_band_that_is_missing_stays_missing(convert):
    narrow = soxr.resample(soxr.resample(LOW, RATE, 5600), 5600, RATE)
    made = convert(narrow)
    assert level_at(made, 3000, 8000) < level_at(made, 0, 3000) - 45


def test_each_channel_keeps_its_level_and_they_stay_in_step(convert):
    made = convert(np.column_stack([LOW, -0.5 * LOW, 0 * LOW]))
    assert middle_pitch(made[:, 0]) == pytest.approx(200, rel=0.03)
    assert made[:, 1] == pytest.approx(-0.5 * made[:, 0], abs=1e-5)
    assert not made[:, 2].any()


def test_microphones_that_are_far_apart_do_not_come_to_cancel(convert):
    late = min((np.roll(LOW, n) for n in range(40)), key=lambda r: abs(r @ LOW / (LOW @ LOW) + 0.2))
    assert late @ LOW < 0
    assert convert(np.column_stack([LOW, late])).mean(axis=1).std() > 0.8 * LOW.std()


def test_loud_speech_is_not_clipped_and_quiet_speech_is_converted_alike(convert):
    loud = convert((20 * LOW).clip(-1, 1))
    assert 0.9 < np.abs(loud).max() <= 1 + 1e-6
    assert np.mean(np.abs(loud) > 0.999) < 0.005
    assert middle_pitch(1e4 * convert(1e-4 * LOW)) == pytest.approx(200, rel=0.03)


@pytest.mark.parametrize("length", [1, 2, 79, 700])
@pytest.mark.parametrize("rate", [8000, 96000])
def test_very_short_clips_keep_their_length(convert, length, rate):
    assert np.abs(convert(LOW[:length], rate)).max() <= 1
    assert not convert(np.zeros(length), rate).any()


@settings(max_examples=20)
@given(
    st.lists(st.tuples(st.integers(0, 45_000), st.integers(1, 9000)), max_size=5),
    st.integers(100, 50_000),
)
def test_only_speech_changes_whatever_the_blocks(spans, size):
    rate, length = 1000, 45_000  # three pieces
    samples = np.random.default_rng(0).uniform(-0.3, 0.3, (length, 2)).astype(np.float32)
    speech = support(np.array([(at, at + n) for at, n in spans], int).reshape(-1, 2), length)
    is_speech = frame_mask(speech, length, 1)
    samples[~is_speech] /= 100
    whole, in_blocks = (
        np.concatenate(list(converted(NewAudio(blocks, Form(rate, 2)), speech, np.flip, rate)))
        for blocks in ([samples], np.split(samples, range(size, length, size)))
    )
    assert np.array_equal(whole, in_blocks)
    assert np.array_equal(whole[~is_speech], samples[~is_speech])
    for start, end in speech[np.diff(speech)[:, 0] > 100]:
        assert not np.allclose(whole[start:end], samples[start:end])


def test_a_long_recording_is_joined_with_no_click_in_bounded_memory():
    rate, phases = 4000, iter(np.arange(1000) * 2.0)
    tone = 0.3 * np.sin(2 * np.pi * 100 * np.arange(rate) / rate)

    def out_of_step(samples):
        return np.sin(2 * np.pi * 50 * np.arange(len(samples)) / rate + next(phases))

    tracemalloc.start()
    length, steepest, last = 0, 0, np.empty(0)
    for block in converted(NewAudio([tone] * 600, Form(rate)), None, out_of_step, rate):
        steepest = max(steepest, np.abs(np.diff(np.append(last, block))).max())
        length, last = length + len(block), block[-1]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert length == 600 * rate
    assert steepest < 1.3 * 0.3 * 2 * np.pi * 50 / rate
    assert peak < 8 * length


@pytest.mark.parametrize("bursts", [2, 4])
def test_voiced_segments_are_counted(bursts):
    burst = through(pulses(125, 0.15), VOWELS[0])
    samples = np.tile(np.pad(burst, (0, RATE // bursts - len(burst))), 3 * bursts)
    assert descriptors_of(samples).segments_per_second == pytest.approx(bursts)


@pytest.mark.parametrize("decibels", [0, 0.5, 1.5])
def test_shimmer_is_the_step_from_one_period_to_the_next(decibels):
    heights = 10 ** (np.random.default_rng(0).choice([-1, 1], 250).cumsum() % 4 * decibels / 20)
    samples = through(pulses(125, 2, heights), VOWELS[0], width=400)
    expected = np.abs(np.diff(20 * np.log10(heights))).mean()
    assert descriptors_of(samples).shimmer == pytest.approx(expected, abs=0.05)


def test_the_deviation_of_mfcc_1_follows_the_changes_of_tilt():
    def tilted(times):
        samples = pulses(100, 2)
        for _ in range(times):
            samples = signal.lfilter([1], [1, -0.7], samples)
        return samples / samples.std()

    # Each filter adds as much to MFCC 1, so two halves differ as the numbers of filters do.
    def deviation(first, second):
        return descriptors_of(np.append(tilted(first), tilted(second))).mfcc_deviation

    assert deviation(2, 2) < 0.02
    assert 1 / deviation(2, 3) - 1 / deviation(1, 2) == pytest.approx(2, abs=0.2)


def test_descriptors_do_not_depend_on_the_level():
    assert descriptors_of(LOW / 1000) == pytest.approx(descriptors_of(LOW), rel=1e-3)


@pytest.mark.parametrize(
    "samples", [np.zeros(RATE), LOW[:100], LOW[:0], np.random.default_rng(0).normal(0, 0.1, RATE)]
)
def test_no_voice_is_described_without_voiced_speech(samples):
    with pytest.raises(TooLittleSpeechError):
        load_converter(VoiceOptions(), Runtime()).describe(samples, RATE)


def test_world_loads_without_pkg_resources_and_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "pkg_resources", None)
    assert world.pyworld.__wrapped__().get_cheaptrick_fft_size(RATE) == world.FFT_SIZE
    monkeypatch.setitem(sys.modules, "pyworld", None)
    with pytest.raises(InputError, match=r"pip install 'hf-spurious\[voice\]'"):
        world.pyworld.__wrapped__()
