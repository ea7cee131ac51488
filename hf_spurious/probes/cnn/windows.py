"""The convolution's inputs, looked up in frames that are stored once."""

import threading
from concurrent.futures import CancelledError
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
import torch
from torch import Tensor

from ...audio.chunks import Chunking
from ...audio.store import RowArrays
from ...stats.design import Design, numbered
from .model import KERNEL, STRIDE, WINDOW_SIZE

MOST_FRAMES_HELD = 1_600_000  # 256 MB, or 4.4 hours


@dataclass(frozen=True)
class Chunks:
    """Rows that each fill at least one chunk, with their classes and groups."""

    frames: RowArrays
    chunking: Chunking
    design: Design
    device: torch.device
    is_blind_to_level: bool = False
    cancelled: threading.Event = field(default_factory=threading.Event)

    def checkpoint(self) -> None:
        """Ctrl-C reaches only the main thread, so the others ask here."""
        if self.cancelled.is_set():
            raise CancelledError

    @cached_property
    def per_row(self) -> np.ndarray:
        return self.chunking.count(self.frames.count)

    @property
    def positions(self) -> int:
        """Outputs of the convolution in one chunk. There is no padding."""
        return (self.chunking.length - KERNEL) // STRIDE + 1

    @cached_property
    def is_held(self) -> bool:
        """Whether the frames may stay in memory, or on the device, as training needs them to."""
        return len(self.frames.values) <= MOST_FRAMES_HELD

    @cached_property
    def _values(self) -> Tensor:
        return self.tensor(self.frames.values)

    def for_training(self, rng: np.random.Generator) -> tuple[Self, np.ndarray]:
        """These, or as many chunks as can be held, each as a row. And whose each row is."""
        design, rows = self.design, np.arange(len(self.design))
        if self.is_held:
            return self, rows
        length = self.chunking.length
        (rows,), (first,) = Sampler(self, rows, rng).draw_chunks(1, MOST_FRAMES_HELD // length)
        drawn = replace(self.frames, first=first, count=np.full(len(rows), length))
        frames = RowArrays.collect(drawn, self.frames.values[:0])
        design = Design(design.classes, design.labels[rows], numbered(design.groups[rows]))
        return replace(self, frames=frames, design=design), rows

    def tensor(self, array: np.ndarray) -> Tensor:
        return torch.from_numpy(array).to(self.device)

    def first_frame(self, rows: np.ndarray, chunk_numbers: np.ndarray) -> np.ndarray:
        return self.frames.first[rows] + chunk_numbers * self.chunking.step

    def windows(self, starts: np.ndarray) -> Tensor:
        """The window that begins at each frame, along a new last axis."""
        frames = (starts[..., None] + np.arange(KERNEL)).ravel()
        if self.is_held:
            values = self._values.index_select(0, self.tensor(frames))
        else:
            values = self.tensor(self.frames.gather(frames))
        if self.is_blind_to_level:
            values[:, 0] = 0  # a change of gain moves the first coefficient alone
        return values.view(*starts.shape, WINDOW_SIZE)


class Sampler:
    """Draws chunks from some rows: classes evenly, then speakers, then rows, then chunks."""

    def __init__(self, chunks: Chunks, rows: np.ndarray, rng: np.random.Generator) -> None:
        labels, weights = chunks.design.labels[rows], chunks.design.weights[rows]
        by_class = labels.argsort(kind="stable")
        chances = (weights / np.bincount(labels, weights)[labels])[by_class]
        self.chunks, self.rng = chunks, rng
        self._rows = rows[by_class]
        self._cumulative = chances.cumsum() / chances.sum()

    def draw_chunks(self, batches: int, size: int) -> tuple[np.ndarray, np.ndarray]:
        """The row and the first frame of each, as (batches, size)."""
        rows = self._rows[
            np.searchsorted(self._cumulative[:-1], _spread(self.rng, (batches,), size))
        ]
        return rows, self.chunks.first_frame(rows, self.rng.integers(self.chunks.per_row[rows]))

    def draw(self, batches: int, size: int, positions: int) -> tuple[np.ndarray, np.ndarray]:
        """The first frames of windows (batches, size, positions), and labels (batches, size).

        Each batch is spread evenly over the rows, and its windows over their chunk.
        """
        chunks, rng = self.chunks, self.rng
        rows, first = self.draw_chunks(batches, size)
        inside = _spread(rng, rows.shape, min(positions, chunks.positions)) * chunks.positions
        return first[..., None] + inside.astype(int) * STRIDE, chunks.design.labels[rows]


def _spread(rng: np.random.Generator, shape: tuple[int, ...], count: int) -> np.ndarray:
    """One random number from each of `count` equal parts of [0, 1)."""
    return (np.arange(count) + rng.random((*shape, count), np.float32)) / count
