"""Stand-ins for speakers, where a data set names none."""

import numpy as np
from scipy.cluster import hierarchy, vq

# Rows of one speaker in two clusters raise false alarms; two speakers in one only cost power.
CLUSTERS = 24
LINKED_ROWS = 3000  # Ward's method is quadratic, so other rows join the nearest cluster


def infer_clusters(profiles: np.ndarray, seed: int) -> np.ndarray:
    """Coarse clusters of rows with like background and voice. Labels play no part."""
    if len(profiles) < 2:
        return np.zeros(len(profiles), int)
    points = (profiles - profiles.mean(axis=0)) / profiles.std(axis=0).clip(1e-3)
    linked = np.random.default_rng(seed).permutation(len(points))[:LINKED_ROWS]
    found = hierarchy.fcluster(hierarchy.ward(points[linked]), CLUSTERS, "maxclust") - 1
    centres = np.stack([points[linked[found == at]].mean(axis=0) for at in range(found.max() + 1)])
    clusters = vq.vq(points, centres)[0]
    clusters[linked] = found
    return clusters
