"""One fit: train until the validation families stop gaining, and score the held-out ones."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import dataclass
from functools import partial

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ..probes.cnn.crossval import torch_threads
from ..probes.cnn.windows import stratified
from .banks import Bank
from .model import TUNED_AT_ONCE, Classifier, Tower
from .parts import TEST, TRAINING, VALIDATION, Parts
from .pool import REAL, Pool
from .results import SPEC

LEARNING_RATE, TUNING_RATE, WEIGHT_DECAY = 2e-3, 1e-5, 0.01
BATCH_ROWS, FROZEN_AT_ONCE = 32, 256
LEAST_STEPS, MOST_STEPS = 8, 100  # in an epoch
PATIENCE, LEAST_GAIN = 4, 0.005
MOST_VALIDATION_ROWS = 1000


@dataclass(frozen=True)
class Trainer:
    """Of one classifier on one line."""

    pool: Pool
    banks: Sequence[Bank]  # speech, and then text
    methods: Sequence[str]
    max_epochs: int

    @property
    def is_used(self) -> np.ndarray:
        return np.isin(self.pool.methods, [REAL, *self.methods]) & ~self.pool.is_held_out

    @property
    def is_tuned(self) -> bool:
        return any(bank.tuned for bank in self.banks)

    def out_of_fold(self, dealt: Sequence[Parts], step: str) -> np.ndarray:
        """(repeats, scored rows, classes): probabilities by models that never met the family."""
        pool, runtime = self.pool, self.pool.cast.runtime
        scores = np.zeros((dealt[-1].repeat + 1, len(pool), len(pool.classes)), np.float32)

        def collect(each: Callable) -> None:
            with runtime.progress_bar(step, len(dealt), "fit") as bar:
                for parts, found in zip(dealt, each(self._scores, dealt), strict=True):
                    scores[parts.repeat, parts.rows(pool, TEST)] = found
                    bar.update()

        if self.is_tuned:  # one copy of the encoders at a time
            collect(map)
        else:
            with torch_threads(runtime) as cores:
                collect(cores.map)
        return scores[:, pool.scored]

    def _scores(self, parts: Parts) -> np.ndarray:
        logits = self._logits(self.fit(parts), parts.rows(self.pool, TEST))
        return logits.softmax(dim=1).cpu().numpy()

    def fit(self, parts: Parts) -> Classifier:
        pool, rng, classes = self.pool, np.random.default_rng(parts.seed), len(self.pool.classes)
        rows = parts.rows(pool, TRAINING)
        rows = rows[self.is_used[rows]]
        validation = rng.permutation(parts.rows(pool, VALIDATION))[:MOST_VALIDATION_ROWS]
        towers = [
            Tower(bank, own, classes, rng)
            for bank in self.banks
            if len(own := rows[bank.entries.count[rows] > 0])
        ]
        model = Classifier(towers, classes).to(self.banks[0].device)
        new, pretrained = model.parameters_by_origin()
        groups: list[dict] = [{"params": new}, {"params": pretrained, "lr": TUNING_RATE}]
        optimiser = torch.optim.AdamW(groups, LEARNING_RATE, weight_decay=WEIGHT_DECAY, fused=True)
        # By the real rows, so that no line gains just by training for longer.
        steps = int(np.clip(pool.is_real[rows].sum() // BATCH_ROWS, LEAST_STEPS, MOST_STEPS))
        edges, shares = self._shares(rows).cumsum()[:-1], self._tensor(self._shares(validation))
        least, best, best_epoch = np.inf, deepcopy(model.state_dict()), 0
        for epoch in range(self.max_epochs):
            for batch in rows[np.searchsorted(edges, stratified(rng, (steps,), BATCH_ROWS))]:
                for some in batch.reshape(-1, TUNED_AT_ONCE if self.is_tuned else BATCH_ROWS):
                    (self._loss(self._drawn(model, some, rng), some).sum() / len(batch)).backward()
                optimiser.step()
                optimiser.zero_grad()
            loss = float(self._loss(self._logits(model, validation), validation) @ shares)
            if loss < least - LEAST_GAIN:
                least, best, best_epoch = loss, deepcopy(model.state_dict()), epoch
            elif epoch - best_epoch >= PATIENCE:
                break
        model.load_state_dict(best)
        return model

    def _shares(self, rows: np.ndarray) -> np.ndarray:
        """Classes weigh alike, and so do the speakers in each."""
        labels, weights = self.pool.labels[rows], self.pool.weights(rows)
        shares = weights / np.bincount(labels, weights)[labels]
        return shares / shares.sum()

    def _loss(self, logits: Tensor, rows: np.ndarray) -> Tensor:
        labels = torch.from_numpy(self.pool.labels[rows]).to(logits.device)
        return functional.cross_entropy(logits, labels, reduction="none")

    def _drawn(self, model: Classifier, rows: np.ndarray, rng: np.random.Generator) -> Tensor:
        """From one window and one piece of each row, so that their number says nothing."""

        def each(tower: Tower, bank: Bank, own: np.ndarray) -> Tensor:
            return tower(bank.draw(own, rng, SPEC in self.methods), rng)

        return self._joined(model, rows, each)

    @torch.no_grad()
    def _logits(self, model: Classifier, rows: np.ndarray) -> Tensor:
        """From the mean over all of each row's windows, and over all its pieces."""
        at_once = TUNED_AT_ONCE if self.is_tuned else FROZEN_AT_ONCE
        return self._joined(model, rows, partial(_mean_logits, at_once=at_once))

    def _joined(
        self,
        model: Classifier,
        rows: np.ndarray,
        logits_of: Callable[[Tower, Bank, np.ndarray], Tensor],
    ) -> Tensor:
        logits = []
        for tower, bank in zip(model.towers, self.banks, strict=False):
            has_any = bank.entries.count[rows] > 0
            logits.append(self._tensor(np.zeros((len(rows), len(self.pool.classes)))))
            if has_any.any():
                logits[-1][has_any] = logits_of(tower, bank, rows[has_any])  # type: ignore[arg-type]
        return model(logits, self._tensor(has_any))

    def _tensor(self, values: np.ndarray) -> Tensor:
        return torch.from_numpy(values.astype(np.float32)).to(self.banks[0].device)


def _mean_logits(tower: Tower, bank: Bank, rows: np.ndarray, at_once: int) -> Tensor:
    counts = bank.entries.count[rows]
    starts = counts.cumsum() - counts
    places = np.repeat(bank.entries.first[rows] - starts, counts) + np.arange(counts.sum())
    parts = np.split(places, range(at_once, len(places), at_once))
    logits = torch.cat([tower(bank.take(part)) for part in parts])
    means = np.add.reduceat(logits.cpu().numpy(), starts) / counts[:, None]
    return torch.from_numpy(means).to(logits)
