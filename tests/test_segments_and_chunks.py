import numpy as np
import pytest
from corpora import speech
from hypothesis import given
from hypothesis import strategies as st

from hf_spurious.audio.chunks import Chunking
from hf_spurious.audio.mfcc import HOP, WINDOW, mfcc_within
from hf_spurious.audio.segments import frame_mask, gaps, runs, support
from hf_spurious.audio.signal import Signal
from hf_spurious.detectors import find_non_speech
from hf_spurious.settings import Settings

LENGTH = 200
SEGMENTS = st.lists(st.tuples(st.integers(-20, 220), st.integers(-20, 220)), max_size=8).map(
    lambda pairs: np.array(pairs, int).reshape(-1, 2)
)


def covered(segments, length=LENGTH):
    at = np.arange(length)[:, None]
    return ((segments[:, 0] <= at) & (at < segments[:, 1])).any(axis=1)


@given(SEGMENTS)
def test_gaps_and_support_divide_the_recording(segments):
    assert gaps(segments, LENGTH).tolist() == runs(~covered(segments)).tolist()
    assert support(segments, LENGTH).tolist() == runs(covered(segments)).tolist()
    assert covered(runs(covered(segments))).tolist() == covered(segments).tolist()


@given(SEGMENTS, st.sampled_from([1, 4, 10]))
def test_a_frame_is_marked_only_if_wholly_inside(segments, hop):
    mask = frame_mask(support(segments, LENGTH), LENGTH // hop, hop)
    assert mask.tolist() == covered(segments).reshape(-1, hop).all(axis=1).tolist()


@given(SEGMENTS)
def test_non_speech_keeps_its_distance_from_speech(segments):
    spoken = support(segments, LENGTH) * 800
    for start, end in find_non_speech(spoken, LENGTH * 800, Settings()):
        assert end - start >= 2400
        assert all((start >= spoken[:, 1] + 4000) | (end <= spoken[:, 0] - 1600))


@given(st.integers(0, 1500), st.floats(0.25, 6))
def test_chunks_are_whole_and_as_many_as_fit(frames, seconds):
    chunking = Chunking.of(seconds)
    values = np.arange(frames * 2, dtype=np.float32).reshape(frames, 2)
    chunks = chunking.cut(values)
    starts = range(0, frames - chunking.length + 1, chunking.step)
    assert chunks.shape == (len(starts), chunking.length, 2)
    for chunk, start in zip(chunks, starts, strict=True):
        np.testing.assert_array_equal(chunk, values[start : start + chunking.length])
    np.testing.assert_array_equal(chunking.cut(chunking.join(chunks)), chunks)


def test_five_second_chunks_overlap_by_four():
    assert Chunking.of(5) == Chunking(length=500, step=100)


def test_no_window_reaches_outside_its_gap():
    samples = speech()
    inside = np.array([[1000, 1000 + WINDOW + 3 * HOP + 159], [5000, 5000 + WINDOW - 1]])
    poisoned = np.where(covered(inside, len(samples)), samples, np.nan)
    with Signal([poisoned]) as signal:
        frames = mfcc_within(signal, inside)
    assert frames.shape == (4, 40)
    assert np.isfinite(frames).all()


@pytest.mark.parametrize("seconds", [3, 25])
def test_mfccs_agree_with_torchaudio(seconds):
    import torch

    try:
        import torchaudio
    except (ImportError, OSError):
        pytest.skip("torchaudio does not import beside this build of torch")
    oracle = torchaudio.transforms.MFCC(
        n_mfcc=40,
        melkwargs={
            "n_fft": 400,
            "hop_length": 160,
            "n_mels": 80,
            "center": False,
            "norm": "slaney",
            "mel_scale": "slaney",
        },
    )
    oracle.amplitude_to_DB.top_db = None  # its clamp makes a frame depend on the loudest one
    samples = speech(seconds)
    with Signal([samples]) as signal:
        ours = mfcc_within(signal, np.array([[0, len(samples)]]))
    np.testing.assert_allclose(ours, oracle(torch.from_numpy(samples)).T, rtol=0, atol=1e-3)
