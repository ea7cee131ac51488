"""A seeded order whose every beginning is spread evenly over the whole."""

import numpy as np

GOLDEN_RATIO = (5**0.5 - 1) / 2


def spread_order(size: int, seed: int) -> np.ndarray:
    """`range(size)`, shuffled so that the first few never bunch, as a plain shuffle's may.

    >>> sorted(spread_order(100, seed=0)[:5].tolist())
    [12, 33, 54, 67, 88]
    """
    start = np.random.default_rng(seed).random()
    return np.argsort((start + GOLDEN_RATIO * np.arange(size)) % 1)
