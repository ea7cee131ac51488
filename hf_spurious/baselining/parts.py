"""The part that each family plays in each fit. Every line gets the same."""

from dataclasses import dataclass

import numpy as np

from ..stats.folds import assign_folds
from .pool import Pool

TEST, VALIDATION, TRAINING = 0, 1, 2
VALIDATION_FOLDS = 5  # one in this many of the training families says when to stop


@dataclass(frozen=True)
class Parts:
    repeat: int
    of_family: np.ndarray
    seed: int

    def rows(self, pool: Pool, part: int) -> np.ndarray:
        """Only training takes synthetic rows."""
        return np.flatnonzero(
            (self.of_family[pool.families] == part) & (pool.is_real | (part == TRAINING))
        )


def deal_parts(pool: Pool, folds: int, repeats: int, seed: int) -> list[Parts]:
    real, dealt = np.flatnonzero(pool.is_real), []
    for repeat, rng in enumerate(np.random.default_rng(seed).spawn(repeats)):
        if pool.is_split:
            tests = [pool.is_held_out[real]]
        else:
            fold = assign_folds(pool.by_family(real), folds, rng)
            tests = [fold == each for each in range(fold.max() + 1)]
        for is_test in tests:
            rest = real[~is_test]
            design = pool.by_family(rest)
            # With fewer families in a class than folds, a fold would miss that class.
            usual = int(np.quantile(design.groups_by_class, 0.5, method="lower"))
            is_validation = assign_folds(design, min(max(usual, 2), VALIDATION_FOLDS), rng) == 0
            of_family = np.full(pool.families.max() + 1, TRAINING)
            of_family[pool.families[rest[is_validation]]] = VALIDATION
            of_family[pool.families[real[is_test]]] = TEST
            dealt.append(Parts(repeat, of_family, int(rng.integers(2**32))))
    return dealt
