"""From a clip's edges to the samples that are kept."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from ..audio.decode import to_signal
from ..audio.native import Native
from ..audio.segments import NO_SEGMENTS
from ..audio.signal import RATE, Signal
from ..detector_names import MANUAL
from ..detectors.kinds import Detector, automatic, parse
from ..measure.detection import Detection
from ..measure.given import GIVEN, Given
from ..settings import DetectorSettings
from .edges import Edges

SEARCH_MS, FADE_MS = 4, 5
CANCELLED = 0.25  # the power of the channels' sum, over that of the loudest


@dataclass(frozen=True)
class Cut:
    """In the clip's own samples. What lies outside the clip is digital silence."""

    start: int
    stop: int
    fade_in: int = 0
    fade_out: int = 0

    @classmethod
    def between(cls, native: Native, start: int, stop: int) -> Self:
        """At or just outside these places. An end that is not cut is not touched."""
        search, fade = samples_in(SEARCH_MS, native), samples_in(FADE_MS, native)
        is_start_cut, is_stop_cut = start > search + fade, stop < native.length - search - fade
        return cls(
            _quietest(native, start - search, start + 1) if is_start_cut else 0,
            _quietest(native, stop - 1, stop + search) + 1 if is_stop_cut else native.length,
            fade * is_start_cut,
            fade * is_stop_cut,
        )

    def blocks(
        self, native: Native, start: int | None = None, stop: int | None = None
    ) -> Iterator[np.ndarray]:
        """The trimmed clip, or the part of it between two places in the source."""
        start = self.start if start is None else max(start, self.start)
        stop = self.stop if stop is None else min(stop, self.stop)
        first, end = max(self.start, 0), min(self.stop, native.length)
        if start < first:
            yield np.zeros((min(first, stop) - start, native.channels), np.float32)
        at = max(start, 0)
        for block in native.blocks(at, stop):
            _fade(block, at - first, self.fade_in)
            at += len(block)
            _fade(block[::-1], end - at, self.fade_out)
            yield block
        if stop > end:
            yield np.zeros((stop - max(end, start), native.channels), np.float32)


def find_edges(
    native: Native, settings: DetectorSettings, known: Mapping[str, Any]
) -> Edges | None:
    """None if there is no speech. What a person marked, or asked to count as speech, all stays."""
    if (channel := _cancelled_channel(native)) is None:
        return _edges(native.signal, settings, known)
    blocks = ((block[:, channel].astype(np.float32), native.rate) for block in native.blocks())
    with to_signal(blocks) as alone:
        return _edges(alone, settings, known)


def _cancelled_channel(native: Native) -> int | None:
    """The loudest, if it is lost in the mix, as when one channel is wired the wrong way round."""
    if native.channels == 1:
        return None
    with np.errstate(all="ignore"):  # a file of floats may hold anything
        products = np.sum([block.T @ block for block in native.blocks()], axis=0, dtype=float)
    powers = np.diagonal(products)
    return int(powers.argmax()) if np.sum(products) < CANCELLED * powers.max() else None


def _edges(signal: Signal, settings: DetectorSettings, known: Mapping[str, Any]) -> Edges | None:
    found = Detection.of(signal, settings, known)
    if not len(found.speech):
        return None
    given, marked = known.get(GIVEN) or Given(), NO_SEGMENTS
    if given.turns is not None:
        marked = given.turns
    elif Detector(MANUAL) in parse(settings.detector):
        marked = found.speech
    if settings.foreground == "sound":
        marked = found.speech
    marked = np.concatenate([marked, given.heard])
    return Edges(signal, found.speech, marked, bool(automatic(settings)))


def samples_in(milliseconds: float, native: Native) -> int:
    return round(milliseconds * native.rate / 1000)


def own_samples(extent: tuple[int, int], native: Native) -> tuple[int, int]:
    """From 16 kHz, rounded outward."""
    start, end = extent
    return start * native.rate // RATE, min(-(-end * native.rate // RATE), native.length)


def _quietest(native: Native, start: int, stop: int) -> int:
    return start + int(np.abs(native.read(start, stop)).max(axis=1).argmin())


def _fade(block: np.ndarray, done: int, length: int) -> None:
    """`done` samples of the fade came before this block."""
    if done < length:
        steps = np.arange(done, length)[: len(block)]
        block[: len(steps)] *= np.sin(np.pi / 2 * steps / length)[:, None] ** 2
