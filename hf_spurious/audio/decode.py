"""From stored audio to a header and a mono signal at 16 kHz."""

import io
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, BinaryIO

import av
import numpy as np
import soxr
from av.container import InputContainer

from ..errors import UnreadableAudioError
from .header import Header, promised_bytes, promised_seconds, read_header
from .signal import BLOCK, RATE, Signal
from .stored import StoredAudio, Waveform

MAX_HOURS = 24
MIN_RATE = 1000
LOUDEST_SAMPLE = 2.0**31  # float files may hold integer scales; beyond that, squares overflow
SLACK_SECONDS = 0.25  # codecs pad and trim; more than this is missing audio
# PyAV 18, the last for Python 3.11, fails on a tag that is not UTF-8 unless told not to.
LENIENT_TAGS: dict[str, Any] = {"metadata_errors": "replace"} if av.__version__[:2] == "18" else {}
FFMPEG_OPTIONS = {
    "max_probe_packets": "1",  # the default reads ahead, at six times the cost for a short clip
    "protocol_whitelist": "none",  # a playlist named .wav must not open other files or URLs
}


def decode(audio: StoredAudio) -> tuple[Header, Signal]:
    """Read by content, whatever the extension. Raises `UnreadableAudioError` with the reason."""
    if audio is None:
        raise UnreadableAudioError("the row has no audio")
    if isinstance(audio, Waveform):
        return _from_waveform(audio)
    with _open(audio) as file:
        try:
            return _from_file(file)
        except av.FFmpegError as error:
            raise UnreadableAudioError(f"not audio, or damaged: {error.strerror}") from error
        except ValueError as error:
            raise UnreadableAudioError(f"the audio stream is inconsistent: {error}") from error


def _open(audio: bytes | str) -> BinaryIO:
    if isinstance(audio, bytes):
        return io.BytesIO(audio)
    try:
        if "://" not in audio:
            return Path(audio).open("rb")
        import fsspec  # only rows of a stream point at remote files

        return fsspec.open(audio).open()
    except FileNotFoundError as error:
        raise UnreadableAudioError("the file is missing") from error
    except (OSError, ValueError, ImportError) as error:
        reason = getattr(error, "strerror", None) or type(error).__name__
        raise UnreadableAudioError(f"the file cannot be opened: {reason}") from error


def _from_file(file: BinaryIO) -> tuple[Header, Signal]:
    size = file.seek(0, io.SEEK_END)
    if not size:
        raise UnreadableAudioError("the file is empty")
    whole_size = promised_bytes(file)
    file.seek(0)
    with av.open(file, "r", options=FFMPEG_OPTIONS, **LENIENT_TAGS) as container:
        if not container.streams.audio or container.streams.audio[0].codec_context is None:
            raise UnreadableAudioError("the file holds no audio that can be decoded")
        header = read_header(container)
        promised = promised_seconds(container)
        _refuse_if_too_long((container.duration or 0) / av.time_base)
        signal = _to_signal(_mono_blocks(container))
    seconds = signal.length / RATE
    promised = max(promised, seconds * whole_size / size)
    if seconds < promised - SLACK_SECONDS:
        with signal:
            raise UnreadableAudioError(f"truncated: {seconds:.1f} s of {promised:.1f} s are there")
    return header, signal


def _frames(container: InputContainer) -> Iterator[av.AudioFrame]:
    for packet in container.demux(container.streams.audio[0]):
        try:
            yield from packet.decode()
        except av.InvalidDataError:
            continue  # a stray tag, say; if much is lost, the duration shows it


def _mono_blocks(container: InputContainer) -> Iterator[tuple[np.ndarray, int]]:
    """Blocks of samples with their rate. Frames are pooled first, as each call costs time."""
    pool, to_float = av.AudioFifo(), av.AudioResampler(format="flt")

    def drain() -> Iterator[tuple[np.ndarray, int]]:
        for frame in to_float.resample(pool.read()) if pool.samples else ():
            channels = frame.to_ndarray().reshape(frame.samples, -1).T
            yield _mix_down(channels), frame.sample_rate

    for frame in _frames(container):
        frame.pts = None
        pool.write(frame)
        if pool.samples >= BLOCK:
            yield from drain()
    yield from drain()


def _from_waveform(waveform: Waveform) -> tuple[Header, Signal]:
    samples = np.atleast_2d(waveform.samples)
    if samples.ndim > 2 or samples.dtype.kind not in "fi" or not samples.size:
        raise UnreadableAudioError("the array holds no samples")
    if samples.dtype.kind == "i":  # Arrow widens 16-bit samples, so the type gives no scale
        samples = samples / 2**15
    channels = samples if len(samples) <= samples.shape[1] else samples.T
    blocks = (
        (_mix_down(channels[:, start : start + BLOCK]), waveform.rate)
        for start in range(0, channels.shape[1], BLOCK)
    )
    return Header("array", "array", waveform.rate, len(channels), None, ""), _to_signal(blocks)


def _mix_down(channels: np.ndarray) -> np.ndarray:
    mono = np.zeros(channels.shape[1], np.float32)
    for channel in channels:
        mono += np.where(np.abs(channel) <= LOUDEST_SAMPLE, channel, 0)  # NaN becomes silence
    return mono / len(channels)


def _to_signal(blocks: Iterable[tuple[np.ndarray, int]]) -> Signal:
    signal = Signal(_resample(blocks))
    if not signal.length:
        with signal:
            raise UnreadableAudioError("the file holds no samples")
    return signal


def _resample(blocks: Iterable[tuple[np.ndarray, int]]) -> Iterator[np.ndarray]:
    resampler, seconds = None, 0.0
    for block, rate in blocks:
        if rate < MIN_RATE:
            raise UnreadableAudioError(f"its sampling rate is given as {rate} Hz")
        seconds += len(block) / rate
        _refuse_if_too_long(seconds)
        if rate != RATE:
            resampler = resampler or soxr.ResampleStream(rate, RATE, 1)
            block = resampler.resample_chunk(block)
        yield block
    if resampler:
        yield resampler.resample_chunk(np.empty(0, np.float32), last=True)


def _refuse_if_too_long(seconds: float) -> None:
    if seconds > MAX_HOURS * 3600:
        raise UnreadableAudioError(f"longer than the limit of {MAX_HOURS} hours; split the file")
