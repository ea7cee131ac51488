"""A row's pieces, joined as it is decoded."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any

import numpy as np

from ..audio.decode import Block
from ..audio.segments import Segments, common, lengths, support
from ..audio.signal import RATE, to_samples
from ..audio.stored import RowAudio, Span
from ..measure.given import Given
from ..rows.spans import identity

FADE = to_samples(0.01)  # neighbours overlap by this
VERSION = 1  # raise it when the same pieces would give other samples: measurements are kept by it


@dataclass(frozen=True)
class LeftOut:
    """Its audio cannot be had, so nothing is trained on the whole interview by mistake."""

    reason: str

    def __call__(self, audio: RowAudio) -> Span:
        return Span(None, "", fault=self.reason)


@dataclass(frozen=True)
class Splice:
    pieces: tuple[tuple[int, int], ...]  # in samples at 16 kHz, from the start of the row
    before: tuple[int, int]
    version: int = VERSION

    def __call__(self, audio: RowAudio) -> Span:
        return replace(
            audio if isinstance(audio, Span) else Span(audio, identity(audio)), edit=self
        )

    @property
    def length(self) -> int:
        return sum(end - start - FADE for start, end in self.pieces) + FADE

    def applied(self, blocks: Iterable[Block]) -> Iterator[Block]:
        rate = self.before[1]
        fade, tail = max(round(FADE * rate / RATE), 1), None
        for _, parts in groupby(self._parts(blocks), lambda part: part[0]):
            held = None  # the piece's last samples so far, which may turn out to be its tail
            for _, samples in parts:
                held = samples.copy() if held is None else np.concatenate([held, samples])
                if tail is not None and len(held) >= fade:
                    held[:fade], tail = _blend(tail, held[:fade]), None
                if len(held) > fade:
                    yield held[:-fade], rate
                    held = held[-fade:]
            tail = held if tail is None else tail  # the file may end early, inside a fade
        if tail is not None:
            yield tail, rate

    def moved(self, given: Given) -> Given:
        """What was known of the whole row, in the time of what is kept."""
        values = vars(given).items()
        moved: dict[str, Any] = {k: self._moved(v) for k, v in values if isinstance(v, np.ndarray)}
        return replace(given, **moved)

    def _moved(self, segments: Segments) -> Segments:
        pieces = np.array(self.pieces)
        sizes = lengths(pieces) - FADE
        shifts = np.cumsum(sizes) - sizes - pieces[:, 0]
        kept = common(support(segments, pieces[-1, 1]), pieces)
        own = np.searchsorted(pieces[:, 0], kept[:, 0], side="right") - 1
        return support(kept + shifts[own, None], self.length)

    def _parts(self, blocks: Iterable[Block]) -> Iterator[tuple[int, np.ndarray]]:
        """What each block holds of each piece, with that piece's number."""
        starts, ends = np.rint(np.array(self.pieces) * self.before[1] / RATE).astype(int).T
        at = 0
        for block, _ in blocks:
            first = np.searchsorted(ends, at, side="right")
            for number in range(first, np.searchsorted(starts, at + len(block))):
                yield number, block[max(starts[number] - at, 0) : ends[number] - at]
            at += len(block)


def _blend(tail: np.ndarray, head: np.ndarray) -> np.ndarray:
    """At equal power: a dip in the room's noise at each join would count the prompts."""
    turn = (np.arange(len(tail)) + 0.5) / len(tail) * np.pi / 2
    offset = (tail.mean(axis=0) + head.mean(axis=0)) / 2  # which would swell, being in both
    return offset + ((tail - offset).T * np.cos(turn) + (head - offset).T * np.sin(turn)).T
