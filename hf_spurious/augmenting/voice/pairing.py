"""Gives each speaker the partner who is least like them, as far as the whole allows."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Sequence
from itertools import combinations
from types import ModuleType

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist
from scipy.stats import median_abs_deviation

from ...extras import need

MOST_AT_ONCE = 1000  # in one matching, whose time grows with the cube
STEPS = 10**9  # to a distance of 1: the library's weights are whole numbers
OUTLIER = 5  # robust deviations

Pair = tuple[int, int]


def graphs() -> ModuleType:
    return need("rustworkx", "voice", "Pairing speakers")


def standardised(features: np.ndarray) -> np.ndarray:
    """Wild values are pulled in first: a normalised deviation has no bound."""
    middle, reach = np.median(features, axis=0), median_abs_deviation(features, scale="normal")
    reach = np.where(reach > 0, OUTLIER * reach, np.inf)
    tamed = features.clip(middle - reach, middle + reach)
    return (tamed - tamed.mean(axis=0)) / np.where(np.ptp(tamed, axis=0) > 0, tamed.std(axis=0), 1)


def paired(
    points: np.ndarray,
    families: Sequence[Hashable],
    losses: Sequence[float],
    earlier: Collection[Pair] = (),
) -> list[Pair]:
    """Pairs of speakers, by their places. They tie no family to more than one other.

    The odd one out is among those of least loss. `earlier` has, both ways round, the pairs that
    must not come again.
    """
    members = defaultdict[Hashable, list[int]](list)
    for speaker, family in enumerate(families):
        members[family].append(speaker)
    groups = list(members.values())
    # What it is worth to leave a speaker out. `len(points)` is more than all distances together.
    spare = len(points) * np.equal(losses, min(losses, default=0))
    pairs = []
    for some in _dealt(len(groups)):
        for joined in _joined([groups[at] for at in some], points, spare):
            for part in _dealt(len(joined)):
                own = np.array(joined)[part].tolist()
                is_new = np.array([[(a, b) not in earlier for b in own] for a in own])
                weights = np.where(is_new, distances(points[own], points[own]), -3 * len(points))
                pairs += [
                    (own[a], own[b]) for a, b in _matching(weights, spare[own]) if is_new[a, b]
                ]
    return sorted(pairs)


def distances(some: np.ndarray, others: np.ndarray) -> np.ndarray:
    """By the cosine. A speaker at the very mean is as far from one as from another."""
    return np.nan_to_num(cdist(some, others, "cosine"), nan=1)


def _dealt(count: int) -> list[np.ndarray]:
    """Runs of places that are short enough to match. Only the last may be odd."""
    size = 2 * -(-count // (2 * -(-count // MOST_AT_ONCE))) if count else 1
    return [np.arange(first, min(first + size, count)) for first in range(0, count, size)]


def _joined(groups: list[list[int]], points: np.ndarray, spare: np.ndarray) -> list[list[int]]:
    """The families two by two, and perhaps one alone."""
    weights = np.zeros((len(groups), len(groups)))
    for a, b in combinations(range(len(groups)), 2):
        between = distances(points[groups[a]], points[groups[b]])
        weights[a, b] = between[linear_sum_assignment(between, maximize=True)].sum()
    # Two families of an odd size leave no one out, which counts for most of all.
    is_odd = np.array([len(group) % 2 for group in groups])
    weights += np.outer(is_odd, is_odd) * 3 * len(points)
    found = _matching(weights, np.array([spare[group].max() for group in groups]))
    alone = set(range(len(groups))).difference(*found)
    return [groups[a] + groups[b] for a, b in found] + [groups[at] for at in alone]


def _matching(weights: np.ndarray, spare: np.ndarray) -> list[Pair]:
    """Of the greatest weight. `spare` is the weight that each would have as the odd one out."""
    count, graph = len(weights), graphs().PyGraph()
    graph.add_nodes_from(range(count + count % 2))
    steps = np.rint(weights * STEPS).astype(int).tolist()
    graph.add_edges_from([(a, b, steps[a][b]) for a, b in combinations(range(count), 2)])
    if count % 2:
        graph.add_edges_from([(a, count, int(spare[a]) * STEPS) for a in range(count)])
    found = graphs().max_weight_matching(graph, max_cardinality=True, weight_fn=int)
    return sorted((min(pair), max(pair)) for pair in found if count not in pair)
