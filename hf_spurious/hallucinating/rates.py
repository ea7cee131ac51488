"""The two figures. Clips of one recording are taken to rise and fall together."""

from collections.abc import Hashable, Sequence

import numpy as np
from scipy.special import betaincinv, gammaincinv

from ..results.hallucination import ClipRate, Interval, PauseRate
from ..stats.design import numbered

TAIL = 0.025


def clip_rate(words: Sequence[int], recordings: Sequence[Hashable]) -> ClipRate:
    sizes, hits = np.bincount(numbered(recordings)), int(np.count_nonzero(words))
    return ClipRate(
        clips=len(words),
        recordings=len(sizes),
        with_text=hits,
        share=hits / len(words),
        ci=_share_interval(hits / len(words), sizes),
    )


def pause_rate(
    words: Sequence[int], recordings: Sequence[Hashable], are_lost: Sequence[bool] = ()
) -> PauseRate:
    hit, groups = clip_rate(words, recordings), numbered(recordings)
    return PauseRate(
        pauses=hit.clips,
        recordings=hit.recordings,
        with_words=hit.with_text,
        share=hit.share,
        share_ci=hit.ci,
        words=sum(words),
        words_per_pause=sum(words) / len(words),
        ci=_mean_interval(np.bincount(groups, np.array(words)), np.bincount(groups)),
        with_lost_speech=sum(are_lost),
    )


def _share_interval(share: float, sizes: np.ndarray) -> Interval:
    """Clopper and Pearson's, on Kish's effective number of recordings."""
    trials = sizes.sum() ** 2 / (sizes**2).sum()
    hits, misses = share * trials, (1 - share) * trials
    return (
        float(betaincinv(hits, misses + 1, TAIL)) if hits else 0,
        float(betaincinv(hits + 1, misses, 1 - TAIL)) if misses else 1,
    )


def _mean_interval(totals: np.ndarray, sizes: np.ndarray) -> Interval:
    """Fay and Feuer's gamma interval, with each recording's words as one event.

    Words come in rare bursts. The upper end allows for one more, as large as the largest.
    """

    def quantile(level: float, events: np.ndarray) -> float:
        mean, variance = events.sum(), (events**2).sum()
        return float(gammaincinv(mean**2 / variance, level) * variance / mean)

    unseen = max(totals.max(), sizes.max())
    low = quantile(TAIL, totals) if totals.any() else 0
    return low / sizes.sum(), quantile(1 - TAIL, np.append(totals, unseen)) / sizes.sum()
