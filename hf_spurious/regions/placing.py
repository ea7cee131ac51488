"""From marks in a recording's time to segments of a row, once they are known to fit it."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from ..audio.cutting import OVERSHOOT_SECONDS, extent
from ..audio.decode import decode
from ..audio.segments import NO_SEGMENTS, Segments, common, gaps, support
from ..audio.signal import RATE, to_samples
from ..audio.stored import Span, StoredAudio, Time
from .marks import END, Faults, Kind, Mark, Marked

EARLY_SECONDS = 0.01  # a start that was rounded to under 0
PAST_CURE = "Check that these are the right recordings, and that the times are in seconds."


class Length(NamedTuple):
    seconds: float
    rate: int
    codec: str = ""  # known once it is decoded

    @classmethod
    def of(cls, audio: StoredAudio) -> Self:
        """By the header, which is quick. Raises `UnreadableAudioError`, as does `decoded`."""
        seconds, rate = extent(audio)
        return cls(seconds, max(rate, 1))

    @classmethod
    def decoded(cls, audio: StoredAudio) -> Self:
        """The header of an MP3 may only guess."""
        header, signal = decode(audio)
        with signal:
            return cls(signal.length / RATE, header.rate, header.codec)

    def at(self, time: Time) -> float:
        return self.seconds if time == END else time.seconds + time.samples / self.rate

    def of_span(self, span: Span) -> tuple[float, float]:
        return self.at(span.start), min(self.at(span.end or END), self.seconds)


class Regions(NamedTuple):
    """Each is in order, with no overlaps."""

    speech: Segments
    unsure: Segments = NO_SEGMENTS

    @property
    def turns(self) -> Segments:
        """All that a check must keep out of the non-speech."""
        both = np.concatenate(self)
        return support(both, both.max(initial=0))

    def within(self, start: float, end: float) -> "Regions":
        first, last = to_samples(start), to_samples(end)

        def cut(segments: Segments) -> Segments:
            near = np.searchsorted(segments[:, 1], first), np.searchsorted(segments[:, 0], last)
            return support(segments[slice(*near)] - first, max(last - first, 0))

        return Regions(cut(self.speech), cut(self.unsure))


def length_for(audio: StoredAudio, found: Sequence[Marked]) -> Length:
    """Decoded if the marks reach past what the header says."""
    length = Length.of(audio)
    ends = (length.at(mark.end) for marked in found for mark in marked.marks)
    return Length.decoded(audio) if max(ends, default=0) > length.seconds + 0.1 else length


def placed(found: Sequence[Marked], length: Length, faults: Faults) -> Regions:
    """All that was said of one recording, in samples at 16 kHz."""
    total = to_samples(length.seconds)
    for marked in found:
        check_times(marked, length, faults)
    marks = [mark for marked in found for mark in marked.marks]

    speech, unsure, covered = (
        joined([mark for mark in marks if mark.kind is kind], length)
        for kind in (Kind.SPEECH, Kind.UNSURE, Kind.COVERED)
    )
    if len(covered):
        unsure = support(np.concatenate([unsure, gaps(covered, total)]), total)
    pauses = joined([mark for mark in marks if mark.kind is Kind.SILENCE and mark.label], length)
    if len(pauses) and not len(speech):  # it was the pauses that were marked
        speech = gaps(np.concatenate([pauses, unsure]), total)
    return Regions(speech, common(unsure, gaps(speech, total)))


def joined(marks: Sequence[Mark], length: Length) -> Segments:
    times = np.array([(length.at(mark.start), length.at(mark.end)) for mark in marks])
    samples = np.rint(times.reshape(-1, 2).clip(0, 1e9) * RATE).astype(np.int64)
    return support(samples, to_samples(length.seconds))


def check_times(marked: Marked, length: Length, faults: Faults) -> None:
    is_past = False  # said once, since all that follows is past the end too
    for mark in marked.marks:
        start, end = length.at(mark.start), length.at(mark.end)
        if mark.kind is Kind.UNSURE and not mark.line:  # ours, from lines that are checked
            continue
        if end < start:
            fault = f"it ends at {end:g} s, before its start at {start:g} s"
            faults.add(marked.where, mark.line, fault)
        elif start < -EARLY_SECONDS:
            faults.add(marked.where, mark.line, f"it starts before 0, at {start:g} s")
        elif end > length.seconds + OVERSHOOT_SECONDS and not is_past:
            is_past = True
            fault = f"it ends at {end:g} s, past the recording's end at {length.seconds:.2f} s"
            faults.add(marked.where, mark.line, fault, PAST_CURE)
