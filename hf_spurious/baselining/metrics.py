"""Scores of held-out rows, and how far other speakers or another training run would move them.

Each score comes with every family's pull on it (its influence). The pulls' sum of squares is the
variance that resampling families would find, and their differences give a paired interval.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import stdtrit

from ..stats.auc import WIDENING, ranks
from .pool import Pool
from .results import Figure

LEVEL = 0.05


@dataclass(frozen=True)
class Estimate:
    values: np.ndarray  # of each repeat
    pulls: np.ndarray  # of each family, on their mean
    cells: int  # pairs of a family and a class that it rests on
    freedom: int
    widening: float

    def __sub__(self, other: Self) -> Self:
        cells, freedom = min(self.cells, other.cells), min(self.freedom, other.freedom)
        differences = self.values - other.values, self.pulls - other.pulls
        return type(self)(*differences, cells, freedom, self.widening)

    def share(self) -> Figure:
        """Wilson's interval. A perfect score has no spread, but proves only as much as n in n."""
        value, (variance, t) = float(self.values.mean()), self._spread(LEVEL)
        is_plain = variance > 1e-12 and 0 < value < 1
        reach = t**2 * (variance / (value * (1 - value)) if is_plain else 1 / self.cells)
        half = np.sqrt(reach * value * (1 - value) + reach**2 / 4)
        low, high = (value + reach / 2 + np.array([-half, half])) / (1 + reach)
        surest = self.cells / (self.cells + t**2)
        ci = np.clip(low, 0, min(surest, value)), np.clip(high, max(1 - surest, value), 1)
        return Figure(value=value, ci=ci)

    def gain(self, tests: int) -> Figure:
        """Of a difference, as one of so many. Two lines that agree might yet differ on one cell."""
        value, (variance, t) = float(self.values.mean()), self._spread(LEVEL / tests)
        half = t * max(np.sqrt(variance), 1 / self.cells)
        return Figure(value=value, ci=(max(value - half, -1), min(value + half, 1)))

    def _spread(self, level: float) -> tuple[float, float]:
        """The variance from speakers and from training, and Student's t for both (Welch's rule)."""
        repeats = len(self.values)
        speakers = np.sum(self.pulls**2) * (1 + 1 / self.freedom) * self.widening**2
        training = self.values.var(ddof=1) / repeats if repeats > 1 else 0.0
        doubt = speakers**2 / self.freedom + training**2 / max(repeats - 1, 1)
        freedom = min((speakers + training) ** 2 / doubt, self.freedom) if doubt else self.freedom
        return float(speakers + training), float(stdtrit(freedom, 1 - level / 2))


class Scoring:
    """Of some rows, in which each speaker weighs the same. Scores are (repeats, rows, classes)."""

    def __init__(self, pool: Pool, rows: np.ndarray, families: int) -> None:
        self._labels, self._weights = pool.labels[rows], pool.weights(rows)
        self._families, self._family_count = pool.families[rows], families
        self._groups = pool.by_family(rows).groups_by_class
        self._widening = 1.0 if pool.is_split else WIDENING
        self.labels = np.flatnonzero(self._groups).tolist()

    def micro_f1(self, scores: np.ndarray) -> Estimate:
        """With one label a row, that is the accuracy."""
        is_right = scores.argmax(axis=2) == self._labels
        return self._ratio(is_right, np.ones_like(is_right), self._groups)

    def f1(self, scores: np.ndarray, label: int) -> Estimate:
        said, true = scores.argmax(axis=2) == label, self._labels == label
        return self._ratio(2 * (said & true), 1 * said + true, self._groups[[label]])

    def auc(self, scores: np.ndarray) -> Estimate:
        """The mean over the classes, each against the rest. The pulls are DeLong's."""
        values, pulls = np.zeros(len(scores)), np.zeros(scores.shape[:2])
        for label in self.labels:
            is_member = self._labels == label
            inside, outside = self._weights * is_member, self._weights * ~is_member
            shares = inside / inside.sum() + outside / outside.sum()
            for repeat, own in enumerate(scores[..., label]):
                wins = np.where(is_member, ranks(own, outside), 1 - ranks(own, inside))
                auc = np.average(wins, weights=inside)
                values[repeat] += auc / len(self.labels)
                pulls[repeat] += shares * (wins - auc) / len(self.labels)
        return self._estimate(values, pulls, self._groups)

    def _ratio(self, above: np.ndarray, below: np.ndarray, groups: np.ndarray) -> Estimate:
        totals = below @ self._weights
        values = above @ self._weights / totals
        pulls = self._weights * (above - values[:, None] * below) / totals[:, None]
        return self._estimate(values, pulls, groups)

    def _estimate(self, values: np.ndarray, pulls: np.ndarray, groups: np.ndarray) -> Estimate:
        """The smaller of two classes sets the degrees of freedom; of many, the middle one."""
        by_family = np.bincount(self._families, pulls.mean(axis=0), self._family_count)
        freedom = max(int(np.quantile(groups[groups > 0], 0.5, method="lower")) - 1, 1)
        return Estimate(values.clip(0, 1), by_family, int(groups.sum()), freedom, self._widening)
