"""Whole, overlapping chunks of the joined non-speech frames of each row."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from .mfcc import FRAMES_PER_SECOND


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
