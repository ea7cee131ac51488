import io
import tracemalloc

import numpy as np
import pytest
import soundfile
from corpora import RATE, encode, speech, wav

from hf_spurious.audio import decode as decoding
from hf_spurious.audio import signal as signals
from hf_spurious.audio.decode import decode
from hf_spurious.audio.stored import Waveform
from hf_spurious.errors import UnreadableAudioError
from hf_spurious.measure.row import measure_row
from hf_spurious.settings import Settings

SPEECH = speech()
FILES = {
    "wav-8": (lambda: wav(SPEECH, subtype="PCM_U8"), ("wav", "pcm_u8", RATE, 1, 8)),
    "wav-16": (lambda: wav(SPEECH), ("wav", "pcm_s16le", RATE, 1, 16)),
    "wav-24": (lambda: wav(SPEECH, subtype="PCM_24"), ("wav", "pcm_s24le", RATE, 1, 24)),
    "wav-float": (lambda: wav(SPEECH, subtype="FLOAT"), ("wav", "pcm_f32le", RATE, 1, 32)),
    "wav-ulaw": (lambda: wav(SPEECH, 8000, "ULAW"), ("wav", "pcm_mulaw", 8000, 1, 8)),
    "wav-192k": (lambda: wav(SPEECH, 192_000), ("wav", "pcm_s16le", 192_000, 1, 16)),
    "stereo": (lambda: wav(np.outer(SPEECH, [2, 0]), 44_100), ("wav", "pcm_s16le", 44_100, 2, 16)),
    "array": (lambda: wav(np.outer(SPEECH, [1] * 16)), ("wav", "pcm_s16le", RATE, 16, 16)),
    "aiff": (lambda: wav(SPEECH, format="AIFF"), ("aiff", "pcm_s16be", RATE, 1, 16)),
    "flac-16": (lambda: wav(SPEECH, format="FLAC"), ("flac", "flac", RATE, 1, 16)),
    "flac-24": (lambda: wav(SPEECH, 48_000, "PCM_24", "FLAC"), ("flac", "flac", 48_000, 1, 24)),
    "mp3": (lambda: encode(SPEECH, "mp3", "libmp3lame"), ("mp3", "mp3", RATE, 1, None)),
    "ogg": (lambda: wav(SPEECH, subtype="VORBIS", format="OGG"), ("ogg", "vorbis", RATE, 1, None)),
    "opus": (lambda: encode(SPEECH, "ogg", "libopus"), ("ogg", "opus", 48_000, 1, None)),
    "m4a": (lambda: encode(SPEECH, "ipod", "aac"), ("mov", "aac", RATE, 1, None)),
    "webm": (lambda: encode(SPEECH, "webm", "libopus"), ("matroska", "opus", 48_000, 1, None)),
}


def samples_of(audio):
    with decode(audio)[1] as signal:
        return signal.read(0, signal.length)


@pytest.mark.parametrize("kind", FILES)
def test_each_format_is_read_by_content(kind, tmp_path):
    make, expected = FILES[kind]
    path = tmp_path / ("wrong.mp3" if kind.startswith("wav") else "wrong.wav")
    path.write_bytes(make())
    header, samples = decode(str(path))[0], samples_of(str(path))
    assert (
        header.container,
        header.codec,
        header.rate,
        header.channels,
        header.bit_depth,
    ) == expected
    assert len(samples) == pytest.approx(len(SPEECH), abs=0.15 * RATE)
    assert np.linalg.norm(samples) == pytest.approx(np.linalg.norm(SPEECH), rel=0.1)


def test_samples_are_those_of_another_decoder():
    data = wav(speech(seconds=40), subtype="PCM_24")
    expected = soundfile.read(io.BytesIO(data), dtype="float32")[0]
    np.testing.assert_array_equal(samples_of(data), expected)


@pytest.mark.parametrize("shape", [lambda x: x, lambda x: [x, x], lambda x: np.outer(x, [1, 1])])
def test_a_waveform_may_have_its_channels_either_way(shape):
    np.testing.assert_allclose(samples_of(Waveform(np.array(shape(SPEECH)), RATE)), SPEECH)


@pytest.mark.parametrize("kind", ["wav-16", "aiff", "flac-16", "mp3", "m4a", "webm"])
def test_a_truncated_file_is_unreadable(kind):
    data = FILES[kind][0]()
    with pytest.raises(UnreadableAudioError, match=r"truncated|damaged"):
        decode(data[: len(data) // 2])


@pytest.mark.parametrize("format", ["RF64", "W64", "AU", "CAF"])
def test_rarer_containers_state_their_size_too(format):
    data = wav(SPEECH, format=format)
    assert len(samples_of(data)) == len(SPEECH)
    with pytest.raises(UnreadableAudioError, match="truncated"):
        decode(data[: len(data) // 2])


@pytest.mark.parametrize("format", ["w64", "au", "caf"])
def test_rarer_containers_from_a_pipe_are_not_truncated(format):
    data = bytearray(wav(SPEECH, format=format.upper()))
    at, width = {"w64": (16, 8), "au": (8, 4), "caf": (data.find(b"data") + 4, 8)}[format]
    data[at : at + width] = b"\xff" * width
    assert len(samples_of(bytes(data))) == len(SPEECH)


def test_a_tag_that_is_not_utf8_costs_nothing():
    header, signal = decode(encode(SPEECH, "wav", "pcm_s16le").replace(b"Lavf", b"Caf\xe9"))
    with signal:
        assert signal.length == len(SPEECH)
    assert header.encoder.encode().startswith(b"Caf")


def test_a_wav_from_a_pipe_is_not_truncated():
    data = bytearray(wav(SPEECH))
    data[4:8] = data[40:44] = b"\xff" * 4
    assert len(samples_of(bytes(data))) == len(SPEECH)


@pytest.mark.parametrize(
    ("audio", "reason"),
    [
        (b"", "empty"),
        (b"version https://git-lfs.github.com/spec/v1\n", "not audio"),
        (wav(np.zeros(0)), "no samples"),
        ("absent.wav", "missing"),
        (".", "cannot be opened"),
        (None, "no audio"),
        (Waveform(SPEECH, 0), "0 Hz"),
    ],
)
def test_what_is_no_audio_says_why(audio, reason):
    with pytest.raises(UnreadableAudioError, match=reason):
        decode(audio)


def test_a_playlist_opens_no_other_file(tmp_path, monkeypatch):
    (tmp_path / "other.wav").write_bytes(wav(SPEECH))
    (tmp_path / "list.wav").write_text("ffconcat version 1.0\nfile other.wav\n")
    monkeypatch.chdir(tmp_path)
    with pytest.raises(UnreadableAudioError):
        decode("list.wav")


def test_a_recording_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(decoding, "MAX_HOURS", 1 / 3600)
    with pytest.raises(UnreadableAudioError, match="longer than the limit"):
        decode(wav(SPEECH))


def test_a_long_recording_is_measured_in_bounded_memory(monkeypatch, tmp_path):
    path = tmp_path / "long.wav"
    path.write_bytes(wav(np.tile(speech(seconds=30), 30)))
    whole = measure_row(str(path), Settings())
    monkeypatch.setattr(signals, "IN_MEMORY_BYTES", 2**20)
    tracemalloc.start()
    spilled = measure_row(str(path), Settings())
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    np.testing.assert_array_equal(spilled.frames, whole.frames)
    assert peak < whole.detection.length * 4 / 3


def test_flac_that_libsndfile_rejects(recordings):
    lengths = [len(samples_of(str(path))) for path in sorted(recordings.glob("odd/*.flac"))]
    assert sorted(lengths) == [26_560, 31_040]


@pytest.mark.parametrize("channels", [1, 2, 7, 8])
@pytest.mark.parametrize(
    ("format", "subtype"), [("OGG", "VORBIS"), ("WAV", "PCM_U8"), ("WAV", "PCM_24")]
)
def test_any_number_of_channels_is_averaged(channels, format, subtype):
    samples = speech()[:, None] * np.linspace(1, 0.5, channels, dtype="f4")
    data = wav(samples, subtype=subtype, format=format)
    expected = soundfile.read(io.BytesIO(data), always_2d=True)[0].mean(axis=1)
    with decode(data)[1] as signal:
        np.testing.assert_allclose(signal.read(0, len(expected)), expected, atol=1e-5)
