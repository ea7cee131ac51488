"""Puts an engine, which knows short mono clips at one rate, to work on any recording."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import soxr
from scipy.ndimage import minimum_filter1d, uniform_filter1d

from ...audio.segments import Segments, frame_mask, gaps, support
from ...writing import NewAudio
from .room import room_spectrum, without_room

# In seconds:
LONGEST_PIECE, SHORTEST_PIECE = 20, 15
CONTEXT = 0.25  # which the engine hears on each side of what is kept
FADE = 0.02
LEVEL_WINDOW = 0.05
MOST_GAIN = 10  # over the piece's mean, in restoring the level
INVERTED = -0.9  # a correlation. Microphones that are only far apart do not reach it

Change = Callable[[np.ndarray], np.ndarray]


def converted(
    audio: NewAudio, speech: Segments | None, change: Change, engine_rate: int
) -> Iterator[np.ndarray]:
    """`speech` counts the audio's own samples. None says that all of it is speech."""
    rate = audio.form.rate
    revoice, fade = _Revoicer(change, rate, engine_rate), round(FADE * rate)
    tail = np.empty((0, audio.form.channels))
    for first, samples, start, stop in _pieces(audio.blocks, rate, audio.form.channels):
        whole = np.array([[0, len(samples)]])
        new = revoice(samples, whole if speech is None else support(speech - first, len(samples)))
        new[start : start + len(tail)] += (tail - new[start : start + len(tail)]) * (
            np.linspace(1, 0, len(tail))[:, None]
        )
        yield new[start:stop]
        tail = new[stop : stop + fade]


def _pieces(
    blocks: Iterable[np.ndarray], rate: int, channels: int
) -> Iterator[tuple[int, np.ndarray, int, int]]:
    """Where each lies, its samples, and the part of them to keep. They meet where it is quiet."""
    shortest, longest, context = SHORTEST_PIECE * rate, LONGEST_PIECE * rate, round(CONTEXT * rate)
    waiting, first, start = np.empty((0, channels)), 0, 0
    for block in blocks:
        waiting = np.concatenate([waiting, block.reshape(-1, channels)])
        while len(waiting) >= longest + context:
            stop = shortest + int(_power(waiting[shortest:longest], rate).sum(axis=1).argmin())
            yield first, waiting[: stop + context], start, stop
            waiting, first, start = waiting[stop - context :], first + stop - context, context
    if len(waiting):
        yield first, waiting, start, len(waiting)


@dataclass
class _Revoicer:
    change: Change
    rate: int
    engine_rate: int
    room: np.ndarray | None = None  # as last heard

    def __call__(self, samples: np.ndarray, speech: Segments) -> np.ndarray:
        """Adds a difference, so that the room, and all above the engine's band, stay."""
        low = soxr.resample(samples, self.rate, self.engine_rate)
        spoken = speech * self.engine_rate // self.rate
        pauses = (low[start:end] for start, end in gaps(spoken, len(low)))
        if (room := room_spectrum(pauses, self.engine_rate)) is not None:
            self.room = room
        difference = np.zeros((len(low) + self.engine_rate // 100, low.shape[1]))
        context = round(CONTEXT * self.engine_rate)
        for start, end in support(spoken + np.array([-context, context]), len(low)):
            old = without_room(low[start:end], self.room, self.engine_rate)
            difference[start:end] = self._in_new_voice(old) - old
        added = soxr.resample(difference, self.engine_rate, self.rate)[: len(samples)]
        share = _eased(frame_mask(speech, len(samples), 1).astype(float), self.rate)
        new = samples + share * added
        ceiling = max(1, np.abs(samples).max())
        # A vocoder's pulses are sharper than a voice's, and may pass full scale.
        return new * _eased(ceiling / np.abs(new).max(axis=1).clip(ceiling), self.rate)

    def _in_new_voice(self, old: np.ndarray) -> np.ndarray:
        """One voice for all channels, at the level that each had."""
        sizes = np.linalg.norm(old, axis=0)
        is_inverted = old[:, sizes.argmax()] @ old < INVERTED * sizes.max() * sizes
        polarity = np.where(is_inverted, -1, 1)
        mono = (old * polarity).mean(axis=1)
        if not (peak := np.abs(mono).max()):
            return old
        new = self.change(mono * (0.5 / peak))[:, None]
        had, has = _power(old, self.engine_rate), _power(new, self.engine_rate) + 1e-20
        gain = np.minimum(np.sqrt(had / has), MOST_GAIN * np.sqrt(had.mean(axis=0) / has.mean()))
        return new * gain * polarity


def _power(samples: np.ndarray, rate: int) -> np.ndarray:
    size = round(LEVEL_WINDOW * rate)
    return uniform_filter1d(uniform_filter1d(samples**2, size, axis=0), size, axis=0).clip(0)


def _eased(gains: np.ndarray, rate: int) -> np.ndarray:
    """A column with no steps, and nowhere higher. Where it is 0 or 1, it is exactly so."""
    size = round(FADE * rate) | 1
    return uniform_filter1d(minimum_filter1d(gains, size), size).round(9)[:, None]
