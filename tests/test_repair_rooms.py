"""A room that was heard in one row, and played again."""

from itertools import islice

import numpy as np
import pytest
from corpora import RATE, speech, wav
from hypothesis import given
from hypothesis import strategies as st
from scipy import signal

from hf_spurious.audio.native import Native
from hf_spurious.augmenting.background.listening import listen
from hf_spurious.augmenting.background.playing import played
from hf_spurious.augmenting.background.room import HERTZ, Room, missing_from
from hf_spurious.augmenting.background.streams import low_passed
from hf_spurious.augmenting.cast import Heard

VOICE = speech(6)


def heard(pause, voice=VOICE, stored=RATE, rate=RATE):
    """A row of speech, and then this pause."""
    samples = np.append(voice, pause).astype(np.float32)
    spans = np.array([[[0, len(voice)]], [[len(voice), len(samples)]]])
    with Native(wav(samples, stored, "FLOAT")) as native:
        return listen(Heard(native, *spans, rate))


def play(room, seconds=20, rate=RATE):
    return np.concatenate(list(islice(played(room, rate, np.random.default_rng(1)), 4 * seconds)))


def noise(seconds, db=-55):
    white = np.random.default_rng(0).normal(size=round(seconds * RATE))
    dull = signal.lfilter([1], [1, -0.9], white)
    return dull / dull.std() * 10 ** (db / 20)


def octaves(samples, rate=RATE):
    hertz, power = signal.welch(samples, rate, nperseg=rate // 8)
    edges = 220 * 2 ** np.arange(5)
    return 10 * np.log10([power[(hertz >= low) & (hertz < 2 * low)].mean() for low in edges])


@pytest.mark.parametrize(("seconds", "stored", "rate"), [(1, RATE, RATE), (8, 44_100, 22_050)])
def test_noise_comes_back_at_its_level_and_never_repeats(seconds, stored, rate):
    again = play(heard(noise(seconds), stored=stored, rate=rate).room, rate=rate)
    assert octaves(again, rate) == pytest.approx(octaves(noise(20)), abs=1)
    likeness = signal.correlate(again, again)[len(again) + rate // 10 :]
    assert likeness.max() < 0.05 * np.sum(again**2)


def test_noise_has_no_joins():
    by_place = play(Room(np.full(len(HERTZ), 1e-9)), 60).reshape(-1, 10, RATE // 40)
    assert np.ptp(by_place.std(axis=(0, 2))) < 0.02 * by_place.std()


def test_a_hum_stays_a_line():
    time = np.arange(2 * RATE) / RATE
    pause = noise(2) + 0.002 * np.sin(2 * np.pi * 149.7 * time)
    hertz, power = signal.periodogram(play(heard(pause).room), RATE, "hann", scaling="spectrum")
    line = np.abs(hertz - hertz[power.argmax()]) < 0.2
    assert hertz[power.argmax()] == pytest.approx(149.7, abs=0.3)
    assert power[line].sum() / 1.5 == pytest.approx(0.002**2 / 2, rel=0.2)


def test_a_buzz_keeps_its_shape():
    time = np.arange(2 * RATE) / RATE
    buzz = 0.001 * sum(np.cos(2 * np.pi * 60.03 * number * time) for number in range(1, 13))
    late = play(heard(noise(2, -65) + buzz).room, 30)[-RATE:]
    assert np.mean(late**3) == pytest.approx(np.mean(buzz**3), rel=0.2)


def test_typing_comes_back_as_clicks_and_not_as_hiss():
    pause, rng = noise(10), np.random.default_rng(2)
    for at in range(RATE, 9 * RATE, RATE // 2):
        pause[at : at + 320] += rng.normal(0, 0.01, 320) * np.logspace(0, -2, 320)
    again = play(heard(pause).room, 60)
    cells = (np.diff(again, prepend=0) ** 2).reshape(-1, 64).mean(axis=1)
    clicks, _ = signal.find_peaks(cells, 10 * np.median(cells), distance=8)
    assert len(clicks) / 60 == pytest.approx(1.7, rel=0.3)
    assert np.median(cells) == pytest.approx(np.diff(noise(10)).var(), rel=0.15)


def test_drift_carries_over():
    def swing(samples):
        return np.std(20 * np.log10(np.diff(samples, prepend=0).reshape(-1, 4000).std(axis=1)))

    drifting = noise(12) * 10 ** (np.sin(np.arange(12 * RATE) / RATE) / 10)
    assert swing(play(heard(drifting).room, 24)) == pytest.approx(swing(drifting), rel=0.3)
    assert swing(play(heard(noise(12)).room)) < 0.3


def test_speech_that_the_detector_missed_is_not_lent():
    pause, loudest = noise(8), np.abs(VOICE).argmax()
    pause[3 * RATE : 4 * RATE] += VOICE[loudest - RATE // 2 : loudest + RATE // 2]
    room = heard(pause).room
    assert not room.clicks
    assert octaves(play(room)) == pytest.approx(octaves(noise(20)), abs=1)


def test_a_gated_room_is_silence_and_a_trimmed_one_is_unknown():
    assert not play(heard(np.zeros(2 * RATE)).room, 1).any()
    assert heard(noise(0.1)).room is None


def test_every_class_ends_with_one_mixture_and_fifty_do_not_swamp_the_speech():
    rng = np.random.default_rng(0)
    for classes in (2, 3, 50):
        rooms = [Room(rng.lognormal(0, 1, len(HERTZ))) for _ in range(classes)]
        sums = np.array(
            [
                own.density + missing_from(own, [r for r in rooms if r is not own]).density
                for own in rooms
            ]
        )
        densities = np.array([room.density for room in rooms])
        expected = np.minimum(densities.sum(axis=0), 2 * densities.max(axis=0))
        assert np.allclose(sums, expected)


def test_a_filter_s_edge_is_found_and_a_vowel_s_is_not():
    hiss = np.random.default_rng(0).normal(0, 0.03, 3 * RATE).astype(np.float32)
    narrow = np.concatenate(list(low_passed(iter([hiss]), RATE, 4000)))
    assert heard(narrow[:RATE] / 30, narrow).edge == pytest.approx(3800, abs=150)
    room = np.random.default_rng(1).normal(0, 0.0003, 4 * RATE)
    assert heard(room[:RATE], narrow + room[RATE:]).edge == RATE / 2


@given(st.lists(st.integers(1, 3000), min_size=1, max_size=5), st.sampled_from([3400, 5100, 7200]))
def test_a_low_pass_moves_nothing_in_time(sizes, hertz):
    bump = np.exp(-(((np.arange(sum(sizes)) - sum(sizes) // 2) / 20) ** 2)).astype(np.float32)
    blocks = np.split(bump, np.cumsum(sizes)[:-1])
    filtered = np.concatenate(list(low_passed(iter(blocks), RATE, hertz)))
    assert len(filtered) == len(bump)
    assert len(bump) < 200 or np.abs(filtered - bump).max() < 1e-3
