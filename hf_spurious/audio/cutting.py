"""Spans of long recordings. Each is cut at the file's own rate, as if it were its own file."""

import io
import math
from collections.abc import Iterator
from contextlib import ExitStack, closing, suppress
from fractions import Fraction
from itertools import chain
from tempfile import SpooledTemporaryFile

import av
import numpy as np
from av.container import InputContainer

from ..errors import UnreadableAudioError
from .decode import (
    Block,
    Keep,
    array_blocks,
    decode,
    failures_explained,
    frame_blocks,
    frames_of,
    open_container,
    open_file,
    to_signal,
    waveform_channels,
)
from .header import Header, read_header
from .signal import BLOCK, IN_MEMORY_BYTES, Signal
from .stored import RowAudio, Span, StoredAudio, Time, Waveform, whole

OVERSHOOT_SECONDS = 0.5  # times are rounded; Kaldi allows as much
MOST_LOST_SECONDS = 0.1  # lost packets shift every span after them
# A lossy decoder needs what came before, and other containers round their timestamps.
SEEKS_EXACTLY = {"wav", "w64", "aiff", "flac"}


def decode_row(audio: RowAudio) -> tuple[Header, Signal]:
    with closing(Cutter()) as cutter:
        return cutter.decode(audio)


def extent(audio: StoredAudio) -> tuple[float, int]:
    """A recording's seconds and its rate. It is decoded only if its header cannot tell."""
    if isinstance(audio, Waveform):
        return waveform_channels(audio)[1].shape[1] / max(audio.rate, 1), audio.rate
    with open_file(audio) as file, failures_explained(), open_container(file) as container:
        rate = read_header(container).rate
        if container.duration:
            return container.duration / av.time_base, rate
        return sum(frame.samples / frame.sample_rate for frame in frames_of(container)), rate


def is_part(audio: RowAudio) -> bool:
    """Whether the row is less than its file."""
    if not isinstance(audio, Span):
        return False
    return bool(audio.fault or audio.start != Time() or audio.end or audio.channels or audio.edit)


class Cutter:
    """Keeps the last recording open, so that spans in order of start decode it at most once."""

    def __init__(self) -> None:
        self._recording: _Recording | None = None

    def decode(self, audio: RowAudio, keep: Keep | None = None) -> tuple[Header, Signal]:
        if not (isinstance(audio, Span) and is_part(audio)):
            return decode(whole(audio), keep)
        if audio.fault:
            raise UnreadableAudioError(audio.fault)
        with failures_explained():
            if not (self._recording and self._recording.reaches(audio, not keep)):
                self.close()
                self._recording = _Recording(audio, not keep)
            blocks = self._recording.cut(audio)
            blocks = audio.edit.applied(blocks) if audio.edit else blocks
            return self._recording.header, to_signal(blocks, keep)

    def close(self) -> None:
        if self._recording:
            self._recording.close()
        self._recording = None


class _Recording:
    """Read forwards. What was decoded since the last gap between spans is kept, for overlaps."""

    def __init__(self, span: Span, is_mono: bool) -> None:
        self._audio, self._wanted = span.audio, (span.channels, is_mono)
        self._sample: np.dtype = np.dtype(np.float32)  # with all its channels
        self._seekable = None
        with ExitStack() as stack:
            if isinstance(span.audio, Waveform):
                self.header, samples = waveform_channels(span.audio)
                self._blocks = array_blocks(samples, span.audio.rate, *self._wanted)
            else:
                file = stack.enter_context(open_file(span.audio))
                container = stack.enter_context(open_container(file))
                self.header = read_header(container)
                self._blocks = frame_blocks(self._frames(container), *self._wanted)
                self._seekable = container if _seeks_exactly(container, self.header) else None
            self._kept = stack.enter_context(SpooledTemporaryFile(IN_MEMORY_BYTES))
            self.close = stack.pop_all().close
        self._first = self._stop = 0  # the samples that are kept
        self._is_damaged = False

    def reaches(self, span: Span, is_mono: bool) -> bool:
        is_same = span.audio == self._audio if isinstance(span.audio, str | bytes) else False
        is_ahead = span.start.sample(self.header.rate) >= self._first
        return is_same and (span.channels, is_mono) == self._wanted and is_ahead

    def cut(self, span: Span) -> Iterator[Block]:
        rate = self.header.rate
        start = span.start.sample(rate)
        stop = math.inf if span.end is None else span.end.sample(rate)
        if start < 0:
            raise UnreadableAudioError(f"the span starts before 0, at {start / rate:g} s")
        if stop <= start:
            raise UnreadableAudioError(
                f"the span ends at {stop / rate:g} s, not after its start at {start / rate:g} s"
            )
        if self._seekable and start > self._stop + BLOCK:
            self._seek(self._seekable, start)
        while self._stop < stop and self._decode_more(start):
            pass
        if self._stop < stop and self._is_damaged:
            raise UnreadableAudioError("the file is damaged before the span's end")
        if start >= self._stop:
            raise UnreadableAudioError(
                f"the span starts at {start / rate:g} s, past the file's end"
            )
        if self._stop + OVERSHOOT_SECONDS * rate < stop < math.inf:
            ends = f"{stop / rate:g} s, past the file's end at {self._stop / rate:g} s"
            raise UnreadableAudioError(f"the span ends at {ends}")
        last = int(min(stop, self._stop))
        self._kept.seek((start - self._first) * self._sample.itemsize)
        for at in range(start, last, BLOCK):
            data = self._kept.read(min(BLOCK, last - at) * self._sample.itemsize)
            yield np.frombuffer(data, self._sample), rate

    def _decode_more(self, wanted_from: int) -> bool:
        if (block := next(self._blocks, None)) is None:
            return False
        samples, rate = block
        if rate != self.header.rate:
            raise UnreadableAudioError("its header misstates its sampling rate; save it as WAV")
        if self._stop <= wanted_from:
            self._keep_from(self._stop)
        self._sample = np.dtype((samples.dtype, samples.shape[1:]))
        self._kept.seek(0, io.SEEK_END)
        self._kept.write(samples.tobytes())
        self._stop += len(samples)
        return True

    def _frames(self, container: InputContainer) -> Iterator[av.AudioFrame]:
        """Damage ends them, so that the spans before it can still be read."""
        try:
            yield from frames_of(container, MOST_LOST_SECONDS)
        except av.FFmpegError:
            self._is_damaged = True

    def _seek(self, container: InputContainer, sample: int) -> None:
        """To the sample or before it. Where that fails, as in a file cut short, to the start."""
        stream = container.streams.audio[0]
        for target in (min(sample, (stream.duration or 1) - 1), 0):
            with suppress(av.FFmpegError):
                container.seek(target, stream=stream)
                frames = self._frames(container)
                first = next(frames, None)
                if first and first.pts is not None and first.pts <= target:
                    self._keep_from(first.pts)
                    self._blocks = frame_blocks(chain([first], frames), *self._wanted)
                    return
            self._seekable = None
        self._blocks, self._is_damaged = iter(()), True

    def _keep_from(self, sample: int) -> None:
        self._kept.truncate(0)
        self._first = self._stop = sample


def _seeks_exactly(container: InputContainer, header: Header) -> bool:
    stream = container.streams.audio[0]
    is_plain = header.codec.startswith(("pcm_", "flac")) and header.container in SEEKS_EXACTLY
    return is_plain and bool(stream.duration) and stream.time_base == Fraction(1, header.rate)
