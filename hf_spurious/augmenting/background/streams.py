"""Steps on a recording that comes in blocks. None moves a sound in time."""

from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np
import soxr

from ...audio.decode import LOUDEST_SAMPLE

Blocks = Iterator[np.ndarray]
SPARE = 64  # samples, for those that rounding loses on the way to another rate and back


def mono(blocks: Iterable[np.ndarray]) -> Blocks:
    """As `check` hears them: the mean of the channels, and silence for what is no number."""
    for block in filter(len, blocks):
        samples = np.where(np.abs(block) <= LOUDEST_SAMPLE, block, 0)
        yield samples.reshape(len(block), -1).mean(axis=1).astype(np.float32)


def resampled(blocks: Blocks, old: int, new: int) -> Blocks:
    if old == new:
        yield from blocks
        return
    stream = soxr.ResampleStream(old, new, 1)
    yield from map(stream.resample_chunk, blocks)
    yield stream.resample_chunk(np.empty(0, np.float32), last=True)


def low_passed(blocks: Blocks, rate: int, hertz: int) -> Blocks:
    """Nothing over `hertz` is left, and all under nine tenths of it is."""
    owed = 0

    def counted() -> Blocks:
        nonlocal owed
        for block in blocks:
            owed += len(block)
            yield block

    padded = chain(counted(), [np.zeros(SPARE, np.float32)])
    for block in resampled(resampled(padded, rate, 2 * hertz), 2 * hertz, rate):
        kept = block[:owed]
        owed -= len(kept)
        yield kept


def beside(blocks: Blocks, endless: Blocks) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Each block, with as many samples of the other stream."""
    rest = np.empty(0, np.float32)
    for block in filter(len, blocks):
        parts, missing = [rest], len(block) - len(rest)
        while missing > 0:
            parts.append(next(endless))
            missing -= len(parts[-1])
        taken, rest = np.split(np.concatenate(parts), [len(block)])
        yield block, taken
