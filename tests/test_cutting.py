"""A span's samples are those of the same cut, saved as its own file."""

import io
from contextlib import closing

import numpy as np
import pytest
import soundfile
from corpora import RATE, encode, speech

from hf_spurious.audio import cutting
from hf_spurious.audio.cutting import Cutter, decode_row, extent
from hf_spurious.audio.decode import decode
from hf_spurious.audio.stored import Span, Time, Waveform
from hf_spurious.errors import UnreadableAudioError
from hf_spurious.measure.workers import measure
from hf_spurious.runtime import Runtime
from hf_spurious.settings import DetectorSettings

TIMES = [(0, 1.5), (1.25, 30), (2, 3), (70.1234, 72.5), (10, 11), (78, 80)]


def noise(seconds, rate=RATE, channels=1):
    return np.random.default_rng(0).uniform(-0.5, 0.5, (seconds * rate, channels))


def saved(samples, rate=RATE, format="WAV"):
    buffer = io.BytesIO()
    soundfile.write(buffer, samples, rate, "PCM_16", format=format)
    return buffer.getvalue()


def span(audio, start, end, **more):
    return Span(audio, "one", Time(start), None if end is None else Time(end), **more)


def samples_of(decoded):
    with decoded[1] as signal:
        return signal.read(0, signal.length)


@pytest.mark.parametrize(
    ("format", "rate"), [("WAV", 16_000), ("WAV", 44_100), ("FLAC", 22_050), ("AIFF", 8000)]
)
def test_a_span_equals_the_cut_file(format, rate):
    samples = noise(80, rate, channels=2)
    whole = saved(samples, rate, format)
    with closing(Cutter()) as cutter:
        for start, end in TIMES:
            cut = saved(samples[round(start * rate) : round(end * rate)], rate, format)
            ours, theirs = cutter.decode(span(whole, start, end)), decode(cut)
            assert ours[0] == theirs[0]
            assert np.array_equal(samples_of(ours), samples_of(theirs))


@pytest.mark.parametrize(("container", "codec"), [("mp3", "libmp3lame"), ("mp4", "aac")])
def test_a_span_of_a_lossy_file_equals_that_part_of_the_whole(container, codec):
    stored = encode(noise(40)[:, 0].astype(np.float32), container, codec)
    cut = samples_of(decode_row(span(stored, 35, 37.5)))
    assert np.array_equal(cut, samples_of(decode(stored))[35 * RATE : int(37.5 * RATE)])


def test_samples_channels_and_arrays():
    samples = noise(4, 8000, channels=2).astype(np.float32)
    part = Span(Waveform(samples, 8000), "one", Time(samples=8000), Time(1, 8000), (1,))
    expected = decode(Waveform(samples[8000:16_000, 1], 8000))
    assert np.array_equal(samples_of(decode_row(part)), samples_of(expected))
    assert extent(part.audio) == extent(saved(samples, 8000)) == (4, 8000)


@pytest.mark.parametrize("format", ["WAV", "FLAC"])
@pytest.mark.parametrize(
    ("start", "end", "more", "reason"),
    [
        (3, 2, {}, "ends at 2 s, not after its start at 3 s"),
        (-1, 2, {}, "starts before 0"),
        (4, 6, {}, "ends at 6 s, past the file's end at 5 s"),
        (900, 901, {}, "starts at 900 s, past the file's end"),
        (1, 2, {"channels": (1,)}, "no channel 1"),
        (1, 2, {"fault": "its start is blank"}, "its start is blank"),
    ],
)
def test_a_span_that_is_not_there_is_unreadable(start, end, more, reason, format):
    stored = saved(noise(5), format=format)
    with closing(Cutter()) as cutter:
        with pytest.raises(UnreadableAudioError, match=reason):
            cutter.decode(span(stored, start, end, **more))
        assert len(samples_of(cutter.decode(span(stored, 4, 5.2)))) == RATE


@pytest.mark.parametrize("format", ["WAV", "FLAC"])
def test_a_truncated_recording_keeps_its_early_spans(format):
    stored = saved(noise(80), format=format)
    stored = stored[: len(stored) // 2]
    assert len(samples_of(decode_row(span(stored, 30, 32)))) == 2 * RATE
    with pytest.raises(UnreadableAudioError, match=r"damaged|past the file's end"):
        decode_row(span(stored, 70, 72))


@pytest.mark.parametrize("is_embedded", [False, True])
def test_shuffled_spans_open_each_recording_once(is_embedded, tmp_path, monkeypatch):
    paths = [str(tmp_path / f"{name}.mp3") for name in "ab"]
    for name in "ab":
        (tmp_path / f"{name}.mp3").write_bytes(encode(np.tile(speech(), 14), "mp3", "libmp3lame"))
    if is_embedded:
        paths = [(tmp_path / "a.mp3").read_bytes()] * 2
    opened, open_file = [], cutting.open_file
    monkeypatch.setattr(cutting, "open_file", lambda path: opened.append(path) or open_file(path))
    starts = np.random.default_rng(0).permutation(80) / 2
    lengths = 0.25 + np.arange(80) / 400
    tasks = [(span(paths[at % 2], starts[at], starts[at] + lengths[at]), {}) for at in range(80)]
    measured = measure(tasks, 80, DetectorSettings(), Runtime(jobs=1, progress=False, cache=False))
    assert opened == paths[is_embedded:]
    assert measured["seconds"] == pytest.approx(lengths)
