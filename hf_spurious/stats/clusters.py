"""Stand-ins for speakers, where a data set names none."""

import numpy as np
from scipy.cluster import hierarchy, vq
from scipy.spatial import distance

# Rows of one speaker in two clusters raise false alarms; two speakers in one only cost power.
FEWEST_CLUSTERS, MOST_CLUSTERS = 6, 24
LINKED_ROWS = 2000  # Ward's method is quadratic, so other rows join the nearest cluster


def infer_clusters(profiles: np.ndarray, seed: int) -> np.ndarray:
    """Coarse clusters of rows with like background and voice. Labels play no part."""
    if len(profiles) <= FEWEST_CLUSTERS:
        return np.arange(len(profiles))
    points = (profiles - profiles.mean(axis=0)) / profiles.std(axis=0).clip(1e-3)
    linked = np.random.default_rng(seed).permutation(len(points))[:LINKED_ROWS]
    found = _best_cut(distance.pdist(points[linked]))
    centres = np.stack([points[linked[found == at]].mean(axis=0) for at in range(found.max() + 1)])
    clusters = vq.vq(points, centres)[0]
    clusters[linked] = found
    return clusters


def _best_cut(distances: np.ndarray) -> np.ndarray:
    """The best separated one, so that a corpus of eight speakers gives eight clusters."""
    from sklearn.metrics import silhouette_score  # slow to import, and seldom needed

    tree, square = hierarchy.ward(distances), distance.squareform(distances)
    sizes = range(FEWEST_CLUSTERS, min(MOST_CLUSTERS + 1, len(square)))
    cuts = [hierarchy.fcluster(tree, size, "maxclust") - 1 for size in sizes]
    return max(
        cuts, key=lambda cut: cut.any() and silhouette_score(square, cut, metric="precomputed")
    )
