"""A test split for a corpus that has none: a language model spoils every speaker that it reads."""

from dataclasses import replace

import numpy as np

from ..errors import PublicError
from ..stats.design import Design
from ..stats.folds import assign_folds
from .cast import Cast

TRAIN, TEST = "train", "test"


def with_test_split(cast: Cast, share: float) -> Cast:
    """Whole families, and about that share of each class's."""
    if cast.is_held_out.any() or not share:
        return cast
    if any(method == "tts" for method in cast.methods):
        raise PublicError(
            "A language model has already read every speaker of this corpus, so none can be held "
            "out. Pass --hold-out 0, or start again from the original."
        )
    rows = [row for own in cast.by_speaker(cast.lenders).values() for row in own]
    design = Design.of([cast.labels[row] for row in rows], cast.families[rows])
    folds = assign_folds(design, round(1 / share), np.random.default_rng(cast.settings.seed))
    is_held = np.isin(cast.families, cast.families[rows][folds == 0])
    if len(design.take(np.flatnonzero(folds)).classes) < len(design.classes):
        raise PublicError(
            "A class has too few speakers to hold some out for a test. Drop it with --label-map, "
            "or pass --hold-out 0."
        )
    splits = [
        TEST if held else own or TRAIN for held, own in zip(is_held, cast.splits, strict=True)
    ]
    return replace(cast, splits=list(splits), is_held_out=is_held)
