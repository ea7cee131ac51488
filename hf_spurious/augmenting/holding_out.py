"""A test split for a corpus that has none: a language model spoils every speaker that it reads."""

from dataclasses import replace

import numpy as np

from ..errors import PublicError
from ..stats.design import Design
from ..stats.folds import assign_folds
from .cast import Cast

TRAIN, TEST, VALIDATION = "train", "test", "validation"


def with_test_split(cast: Cast, share: float) -> Cast:
    """Whole families, and about that share of each class's. A challenge's own has no labels."""
    if not share or any(cast.labels[row] for row in np.flatnonzero(cast.is_held_out)):
        return cast
    if any(method == "tts" for method in cast.methods):
        raise PublicError(
            "A language model has already read every speaker of this corpus, so none can be held "
            "out. Pass --hold-out 0, or start again from the original."
        )
    cast.refuse_if_none_lends()
    rows = [row for own in cast.by_speaker(cast.lenders).values() for row in own]
    design = Design.of([cast.labels[row] for row in rows], cast.families[rows])
    folds = assign_folds(design, round(1 / share), np.random.default_rng(cast.settings.seed))
    is_last = ~np.isin(design.labels, design.labels[folds > 0])  # of its class, so it must stay
    families = cast.families[rows]
    is_held = np.isin(cast.families, np.setdiff1d(families[folds == 0], families[is_last]))
    if not is_held.any():
        raise PublicError(
            "The classes have too few speakers to hold some out for a test. Pass --hold-out 0."
        )
    name = VALIDATION if cast.is_held_out.any() else TEST
    splits = [
        name if held else own or TRAIN for held, own in zip(is_held, cast.splits, strict=True)
    ]
    return replace(cast, splits=list(splits), is_held_out=is_held | cast.is_held_out)
