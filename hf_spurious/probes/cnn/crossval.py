"""Repeated cross-validation of the chunk CNN."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

import numpy as np
import torch

from ...audio.chunks import Chunking
from ...audio.store import RowArrays
from ...runtime import Runtime
from ...settings import TrainerSettings
from ...stats.design import Design
from ...stats.folds import assign_folds
from .model import Architecture
from .scoring import score_rows
from .training import choose_epochs, refit
from .windows import Chunks, Sampler

# Fixed, and each run on one thread, so that the number of jobs cannot change the rounding.
FITS_IN_STEP_ON_CPU, FITS_IN_STEP_ON_GPU = 10, 80
MOST_THREADS = 8  # bounds the memory; the default 80 fits make no more blocks


@dataclass(frozen=True)
class Fit:
    folds: np.ndarray  # of each row
    test_fold: int
    rng: np.random.Generator

    @property
    def is_test(self) -> np.ndarray:
        return self.folds == self.test_fold

    @property
    def is_validation(self) -> np.ndarray:
        return self.folds == (self.test_fold + 1) % (self.folds.max() + 1)


def cross_validate(
    frames: RowArrays,
    chunking: Chunking,
    design: Design,
    settings: TrainerSettings,
    runtime: Runtime,
    is_blind_to_level: bool = False,
) -> np.ndarray:
    """(rows, classes) probabilities from models that never saw the row's group, over all seeds."""
    chunks = Chunks(frames, chunking, design, torch.device(runtime.device), is_blind_to_level)
    held = chunks.for_training(np.random.default_rng(settings.seed))
    fits = plan_fits(design, settings)
    size = FITS_IN_STEP_ON_CPU if chunks.device.type == "cpu" else FITS_IN_STEP_ON_GPU
    blocks = [fits[start : start + size] for start in range(0, len(fits), size)]
    scores = np.zeros((len(design), len(design.classes)), np.float32)
    with (
        _one_torch_thread(),
        runtime.progress_bar("Training on the non-speech", len(fits), "fit") as bar,
        ThreadPoolExecutor(
            min(runtime.workers, MOST_THREADS), initializer=torch.set_num_threads, initargs=(1,)
        ) as pool,
    ):
        try:
            results = pool.map(partial(_fit_and_score, chunks, *held, settings), blocks)
            for block, block_scores in zip(blocks, results, strict=True):
                for fit, fit_scores in zip(block, block_scores, strict=True):
                    scores[fit.is_test] += fit_scores
                bar.update(len(block))
        finally:
            chunks.cancelled.set()
    frames.release()
    return scores / settings.seeds


def plan_fits(design: Design, settings: TrainerSettings) -> list[Fit]:
    fits = []
    for rng in np.random.default_rng(settings.seed).spawn(settings.seeds):
        folds = assign_folds(design, settings.folds, rng)
        fits += [Fit(folds, fold, own) for fold, own in enumerate(rng.spawn(folds.max() + 1))]
    return fits


def _fit_and_score(
    chunks: Chunks, held: Chunks, held_rows: np.ndarray, settings: TrainerSettings, fits: list[Fit]
) -> list[np.ndarray]:
    """One training fold picks the number of epochs; then a new model is fitted on them all."""

    def sampler(fit: Fit, rows: np.ndarray) -> Sampler:
        return Sampler(held, np.flatnonzero(rows[held_rows]), fit.rng)

    chunks.checkpoint()
    architecture = Architecture(
        settings.channels, settings.projection_size, len(chunks.design.classes)
    )
    epochs = choose_epochs(
        [sampler(fit, ~fit.is_test & ~fit.is_validation) for fit in fits],
        [sampler(fit, fit.is_validation) for fit in fits],
        architecture,
        settings.patience,
        settings.max_epochs,
    )
    models = refit([sampler(fit, ~fit.is_test) for fit in fits], architecture, epochs)
    return [
        score_rows(model, chunks, np.flatnonzero(fit.is_test)).astype(np.float32)
        for model, fit in zip(models, fits, strict=True)
    ]


@contextmanager
def _one_torch_thread() -> Iterator[None]:
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(before)
