"""Whole, overlapping chunks of the joined non-speech frames of each row."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from tempfile import TemporaryFile
from typing import Self

import numpy as np

from .mfcc import COEFFICIENTS, FRAMES_PER_SECOND, NO_FRAMES


@dataclass(frozen=True)
class Chunking:
    """A short last chunk is dropped: padding it would show the model the duration."""

    length: int  # frames
    step: int  # frames

    @classmethod
    def of(cls, seconds: float) -> Self:
        """Chunks that overlap by about four fifths.

        The step is even, so that overlapping chunks share the outputs of a stride-2 convolution.
        """
        length = round(seconds * FRAMES_PER_SECOND)
        return cls(length, step=length // 10 * 2)

    @property
    def seconds(self) -> float:
        return self.length / FRAMES_PER_SECOND

    def count(self, frames: np.ndarray | int) -> np.ndarray:
        return np.maximum((frames - self.length) // self.step + 1, 0)

    def cut(self, frames: np.ndarray) -> np.ndarray:
        """(frames, coefficients) to (chunks, length, coefficients), without copying."""
        shape = (int(self.count(len(frames))), self.length, frames.shape[1])
        strides = (self.step * frames.strides[0], *frames.strides)
        return np.lib.stride_tricks.as_strided(frames, shape, strides, writeable=False)

    def join(self, chunks: np.ndarray) -> np.ndarray:
        """The frames that `cut` used, each once."""
        parts = chunks[:1], chunks[1:, -self.step :]
        return np.concatenate([part.reshape(-1, chunks.shape[2]) for part in parts])


@dataclass(frozen=True)
class RowFrames:
    """The non-speech frames of many rows, kept once. Chunks are positions in `values`."""

    values: np.ndarray  # (frames, coefficients)
    first: np.ndarray  # each row's first frame
    count: np.ndarray  # each row's number of frames

    @classmethod
    def collect(cls, rows: Iterable[np.ndarray]) -> Self:
        """Frames go to a nameless file: they need not fit in memory, and a kill leaves nothing."""
        with TemporaryFile() as file:
            written = np.array([file.write(frames.tobytes()) for frames in rows], int)
            file.flush()
            values = np.memmap(file, np.float32, "r+") if written.any() else NO_FRAMES
        count = written // (COEFFICIENTS * values.itemsize)
        return cls(np.asarray(values).reshape(-1, COEFFICIENTS), count.cumsum() - count, count)

    def take(self, rows: np.ndarray) -> Self:
        return replace(self, first=self.first[rows], count=self.count[rows])
