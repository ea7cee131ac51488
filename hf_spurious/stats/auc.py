"""The AUC of one class against the rest, its interval and its p-value. See docs/method.md."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri, ndtri_exp

from .design import Design

# In cross-validation each pair of speakers meets twice, once on each side of a fold. That nearly
# doubles the variance of the AUC, and neither shuffling nor resampling fixed scores can see it.
WIDENING = float(np.sqrt(2))
RESAMPLES = 1000


@dataclass(frozen=True)
class AucTest:
    auc: float
    z: float  # standard deviations over 0.5
    null_spread: float  # the standard deviation of the AUC if the label had no bearing


def ranks(scores: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The share of the weight below each score, with ties counted half."""
    level = np.unique(scores, return_inverse=True)[1]
    tied = np.bincount(level, weights)
    return ((tied.cumsum() - tied / 2) / tied.sum())[level]


class Ranking:
    """One score for each row, ready to be tested against any class.

    The AUC is 0.5 plus a weighted sum of the cells' mean ranks, so its variance under
    permutation has a closed form. Cells are permuted within their speaker, and speakers whole.
    """

    def __init__(self, scores: np.ndarray, design: Design) -> None:
        self.cells = cells = design.cells
        row_rank = ranks(scores, design.weights)
        self.cell_rank = np.bincount(cells.of_row, design.weights * row_rank) / cells.weight
        self.size = np.bincount(cells.group)
        self.group_rank = np.bincount(cells.group, self.cell_rank) / self.size
        squares = np.bincount(cells.group, (self.cell_rank - self.group_rank[cells.group]) ** 2)
        self.variance_in_group = squares / np.maximum(self.size - 1, 1)

    def test(self, label: int, widening: float = 1) -> AucTest:
        cells = self.cells
        is_member = cells.label == label
        inside, outside = cells.weight[is_member].sum(), cells.weight[~is_member].sum()
        contrast = cells.weight * np.where(is_member, 1 / inside, -1 / outside)
        excess = float(np.sum(contrast * self.cell_rank))

        group_contrast = np.bincount(cells.group, contrast)
        contrast_squares = np.bincount(cells.group, contrast**2) - group_contrast**2 / self.size
        within = max(np.sum(contrast_squares * self.variance_in_group), 0)
        spread = float(np.sqrt(within + _variance_between(group_contrast, self.group_rank)))

        z = abs(excess) / spread if spread > 1e-9 else 0.0
        if z > 2 and self.size.max() == 1:
            z = min(z, _largest_z(np.sign(excess) * self.cell_rank, is_member))
        auc = float(np.clip(0.5 + excess, 0, 1))
        return AucTest(auc, float(np.sign(excess)) * z / widening, spread * widening)


def _variance_between(contrast: np.ndarray, rank: np.ndarray) -> float:
    """Of the contrast of the speakers' ranks, when speakers swap labels.

    Shuffling understates it when the smaller class has the noisier scores (from fewer or shorter
    takes), so the sandwich estimate is taken where that is larger.
    """
    size = np.sum(contrast**2)
    if len(rank) < 2 or size < 1e-18:
        return 0
    residual = rank - rank.mean() - contrast * np.sum(contrast * rank) / size
    return float(max(size * rank.var(ddof=1), np.sum((contrast * residual) ** 2)))


def _largest_z(rank: np.ndarray, is_member: np.ndarray) -> float:
    """A bound for small classes with tied scores, where the normal tail is far too thin.

    The exact p-value is at least the chance that each member draws a rank as high as it has.
    """
    if is_member.mean() > 0.5:
        rank, is_member = -rank, ~is_member
    members = np.sort(-rank[is_member])
    as_high = np.searchsorted(np.sort(-rank), members + 1e-12)
    taken = np.arange(len(members))
    return max(0.0, -float(ndtri_exp(np.log((as_high - taken) / (len(rank) - taken)).sum())))


class Pairs:
    """Each row of a class against each row of the rest; with `strata`, only within one."""

    def __init__(
        self, scores: np.ndarray, design: Design, label: int, strata: np.ndarray | int = 0
    ) -> None:
        self.design, self.is_member = design, design.labels == label
        keys = np.unique(scores, return_inverse=True)[1] + strata * len(scores)
        levels, self.level = np.unique(keys, return_inverse=True)
        self.stratum = levels // len(scores)  # of each level
        self.auc = float(self._auc(design.weights))

    def _auc(self, weights: np.ndarray) -> float:
        sides = self.is_member, ~self.is_member
        inside, outside = (np.bincount(self.level, weights * side) for side in sides)
        members, others = (np.bincount(self.stratum, side) for side in (inside, outside))
        below = outside.cumsum() - outside / 2 - (others.cumsum() - others)[self.stratum]
        pairs = np.sum(members * others)
        return np.sum(inside * below) / pairs if pairs else np.nan

    def interval(self, seed: int, widening: float = 1) -> tuple[float, float]:
        """A 95% interval from resampling groups."""
        design, rng = self.design, np.random.default_rng(seed)
        groups = design.group_count
        draws = (rng.integers(groups, size=groups) for _ in range(RESAMPLES))
        times_drawn = (np.bincount(draw, minlength=groups) for draw in draws)
        resampled = [self._auc(design.weights * times[design.groups]) for times in times_drawn]
        low, high = self.auc + widening * (np.nanquantile(resampled, [0.025, 0.975]) - self.auc)
        # Every resample of a perfect ranking is perfect. It proves no more than n hits in n do.
        cells = len(design.cells.label)
        wilson = cells / (cells + ndtri(0.975) ** 2)
        return float(np.clip(low, 0, wilson)), float(np.clip(high, 1 - wilson, 1))


def weighted_median(values: np.ndarray, weights: np.ndarray) -> float:
    return float(np.quantile(values, 0.5, weights=weights, method="inverted_cdf"))
