"""A recording's score: the mean of the class probabilities of all its chunks."""

import numpy as np
import torch

from .model import STRIDE, Models
from .windows import Chunks

WINDOWS_AT_ONCE = 4096


def score_rows(model: Models, chunks: Chunks, rows: np.ndarray) -> np.ndarray:
    """(rows, classes), by one model."""
    counts = chunks.per_row[rows]
    owner = np.repeat(np.arange(len(rows)), counts)
    numbers = np.arange(len(owner)) - (counts.cumsum() - counts)[owner]
    first_frames = chunks.first_frame(rows[owner], numbers)
    totals = np.zeros((len(rows), model.architecture.classes))
    at_once = max(WINDOWS_AT_ONCE * STRIDE // chunks.chunking.step // 2, 1)
    for start in range(0, len(owner), at_once):
        chunks.checkpoint()
        part = slice(start, start + at_once)
        np.add.at(totals, owner[part], _probabilities(model, chunks, first_frames[part]))
    return totals / counts[:, None]


def _probabilities(model: Models, chunks: Chunks, first_frames: np.ndarray) -> np.ndarray:
    """Of each chunk. A window that overlapping chunks share is convolved once."""
    positions, step = chunks.positions, chunks.chunking.step
    follows = np.append(False, np.diff(first_frames) == step)
    new_windows = np.where(follows, step // STRIDE, positions)
    offsets = new_windows.cumsum() - positions  # of each chunk's first window
    starts = np.repeat(first_frames - STRIDE * offsets, new_windows)
    starts += STRIDE * np.arange(len(starts))

    parameters = model.parameters
    activations = model.activations(parameters, chunks.windows(starts[None]))[0]
    members = chunks.tensor(offsets[:, None] + np.arange(positions))
    pooled = torch.nn.functional.embedding_bag(members, activations, mode="mean")
    return model.logits(parameters, pooled[None])[0].softmax(dim=1).cpu().numpy()
