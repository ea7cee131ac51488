"""The AUC of one class against the rest, its interval and its p-value. See docs/method.md."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, ndtri

from .design import Design

# In cross-validation each pair of speakers meets twice, once on each side of a fold. That nearly
# doubles the variance of the AUC, and neither shuffling nor resampling fixed scores can see it.
WIDENING = np.sqrt(2)
RESAMPLES = 1000


@dataclass(frozen=True)
class AucTest:
    auc: float
    p_value: float  # one-sided: an AUC under 0.5 is no evidence
    null_spread: float  # the standard deviation of the AUC if the label had no bearing


def ranks(scores: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The share of the weight below each score, with ties counted half."""
    level = np.unique(scores, return_inverse=True)[1]
    tied = np.bincount(level, weights)
    return ((tied.cumsum() - tied / 2) / tied.sum())[level]


def auc_test(scores: np.ndarray, design: Design, label: int) -> AucTest:
    """Do out-of-fold scores rank the class above the rest?

    The AUC is 0.5 plus a weighted sum of the cells' mean ranks, so its variance under
    permutation has a closed form. Cells are permuted within their speaker, and speakers whole.
    """
    cells = design.cells
    row_rank = ranks(scores, design.weights)
    cell_rank = np.bincount(cells.of_row, design.weights * row_rank) / cells.weight
    is_member = cells.label == label
    inside, outside = cells.weight[is_member].sum(), cells.weight[~is_member].sum()
    contrast = cells.weight * np.where(is_member, 1 / inside, -1 / outside)
    excess = float(contrast @ cell_rank)

    size = np.bincount(cells.group)
    group_contrast = np.bincount(cells.group, contrast)
    group_rank = np.bincount(cells.group, cell_rank) / size
    contrast_squares = np.bincount(cells.group, contrast**2) - group_contrast**2 / size
    rank_squares = np.bincount(cells.group, (cell_rank - group_rank[cells.group]) ** 2)
    within = np.sum(contrast_squares * rank_squares / np.maximum(size - 1, 1))
    variance = max(within, 0) + _variance_between(group_contrast, group_rank)

    spread = float(WIDENING * np.sqrt(variance))
    p_value = float(ndtr(-excess / spread)) if spread > 1e-9 else 1.0
    return AucTest(float(np.clip(0.5 + excess, 0, 1)), p_value, spread)


def _variance_between(contrast: np.ndarray, rank: np.ndarray) -> float:
    """Of `contrast @ rank` when speakers swap labels.

    Shuffling understates it when the smaller class has the noisier scores (from fewer or shorter
    takes), so the sandwich estimate is taken where that is larger.
    """
    size = contrast @ contrast
    if len(rank) < 2 or size < 1e-18:
        return 0
    residual = rank - rank.mean() - contrast * (contrast @ rank) / size
    return float(max(size * rank.var(ddof=1), np.sum((contrast * residual) ** 2)))


def auc_interval(scores: np.ndarray, design: Design, label: int, seed: int) -> tuple[float, float]:
    """A 95% interval from resampling groups, widened as the p-value is."""
    rng = np.random.default_rng(seed)
    level = np.unique(scores, return_inverse=True)[1]
    is_member = design.labels == label

    def auc(weights: np.ndarray) -> float:
        inside, outside = (np.bincount(level, weights * side) for side in (is_member, ~is_member))
        pairs = inside.sum() * outside.sum()
        return np.sum(inside * (outside.cumsum() - outside / 2)) / pairs if pairs else np.nan

    groups = design.group_count
    times_drawn = (
        np.bincount(rng.integers(groups, size=groups), minlength=groups) for _ in range(RESAMPLES)
    )
    resampled = [auc(design.weights * times[design.groups]) for times in times_drawn]
    centre = auc(design.weights)
    low, high = centre + WIDENING * (np.nanquantile(resampled, [0.025, 0.975]) - centre)
    # Every resample of a perfect ranking is perfect. It proves no more than n successes in n do.
    cells = len(design.cells.label)
    wilson = cells / (cells + ndtri(0.975) ** 2)
    return float(np.clip(low, 0, wilson)), float(np.clip(high, 1 - wilson, 1))
