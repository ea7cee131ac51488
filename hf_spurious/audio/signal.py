"""A decoded recording, and its units."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from tempfile import SpooledTemporaryFile
from typing import Self

import numpy as np
import xxhash

RATE = 16_000
LEVEL_FRAME = 512  # samples
BLOCK = 512 * LEVEL_FRAME  # samples worked on at once: 16 s
IN_MEMORY_BYTES = 64 * 2**20  # 17 minutes
SAMPLE_BYTES = np.dtype(np.float32).itemsize


def to_samples(seconds: float) -> int:
    return round(seconds * RATE)


def amplitude(decibels: float) -> float:
    return 10 ** (decibels / 20)


def decibels(power: np.ndarray | float) -> np.ndarray:
    """Digital silence reads as -150 dB."""
    return 10 * np.log10(np.maximum(power, 1e-15))


class Signal:
    """Mono samples at 16 kHz. A long signal spills to a nameless file, so memory is bounded."""

    def __init__(self, blocks: Iterable[np.ndarray]) -> None:
        self._samples = SpooledTemporaryFile(IN_MEMORY_BYTES)  # noqa: SIM115
        content = xxhash.xxh3_64()
        try:
            for block in blocks:
                data = block.astype(np.float32, copy=False).tobytes()
                self._samples.write(data)
                content.update(data)
        except BaseException:
            self._samples.close()
            raise
        self.length = self._samples.tell() // SAMPLE_BYTES
        self.digest = content.hexdigest()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._samples.close()

    def read(self, start: int, stop: int) -> np.ndarray:
        self._samples.seek(start * SAMPLE_BYTES)
        return np.frombuffer(self._samples.read((stop - start) * SAMPLE_BYTES), np.float32)

    def blocks(self) -> Iterator[np.ndarray]:
        for start in range(0, self.length, BLOCK):
            yield self.read(start, start + BLOCK)

    @property
    def peak(self) -> float:
        return max(float(np.abs(block).max()) for block in self.blocks())

    @cached_property
    def levels(self) -> np.ndarray:
        """The RMS of each 32 ms frame, less any DC offset."""
        return np.concatenate([level_frames(block).std(axis=1) for block in self.blocks()])


def level_frames(block: np.ndarray) -> np.ndarray:
    """The block as rows of 32 ms. Its last sample fills up the last row."""
    return np.pad(block, (0, -len(block) % LEVEL_FRAME), mode="edge").reshape(-1, LEVEL_FRAME)
