"""Grouped, stratified folds."""

import numpy as np

from .design import Design


def assign_folds(design: Design, folds: int, rng: np.random.Generator) -> np.ndarray:
    """Each row's fold. No group straddles two, and folds shrink to the groups there are.

    Groups are dealt round, class by class. scikit-learn's `StratifiedGroupKFold` balances rows,
    where we weigh speakers, and it loops in Python over every group and fold.
    """
    cells, groups = design.cells, design.group_count
    # A group with several labels is dealt with the class that depends on it most.
    share_of_class = cells.weight / np.bincount(cells.label, cells.weight)[cells.label]
    by_share = np.lexsort((-share_of_class, cells.group))
    main_class = cells.label[by_share][np.searchsorted(cells.group, np.arange(groups))]

    class_order = rng.permutation(len(design.classes))
    dealt = np.lexsort((rng.random(groups), class_order[main_class]))
    fold_of_group = np.empty(groups, int)
    fold_of_group[dealt] = np.arange(groups) % min(folds, groups)
    return fold_of_group[design.groups]
