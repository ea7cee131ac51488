"""Figures for people with their own model, as functions and as `evaluate` modules."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas

from ..errors import InputError
from ..phrasing import quote, quote_all
from ..stats.auc import Pairs
from ..stats.design import Design

Values = Sequence[Any] | np.ndarray


def metric_path(name: str) -> str:
    """Where `evaluate.load` finds one of our modules."""
    modules = sorted(path.parent.name for path in Path(__file__).parent.glob("*/README.md"))
    if name not in modules:
        raise InputError(f"There is no metric {quote(name)}. There is {quote_all(modules)}.")
    return str(Path(__file__).parent / name)


def auc_by_speaker(
    scores: Values, labels: Values, speakers: Values, *, positive: Any = None, seed: int = 0
) -> dict[str, Any]:
    """The AUC with each speaker weighed equally, and a 95% interval from resampling speakers.

    Args:
        scores: Higher means more likely `positive`.
        positive: The class to tell from the rest. With labels 0 and 1, it is 1.

    >>> auc_by_speaker([0.1, 0.2, 0.3, 0.9], [0, 0, 1, 1], ["a", "a", "b", "c"])["auc"]
    1.0
    """
    values, labels, speakers = np.asarray(scores, float), _plain(labels), _plain(speakers)
    if values.ndim != 1 or not len(values) == len(labels) == len(speakers):
        raise InputError(
            f"Scores of shape {values.shape}, {len(labels)} labels and {len(speakers)} speakers "
            "do not match. Give one of each for every recording."
        )
    if not np.isfinite(values).all() or any(map(pandas.isna, [*labels, *speakers])):
        raise InputError("Some scores, labels or speakers are missing. Leave those rows out.")
    names = set(labels)
    positive = 1 if positive is None and names == {0, 1} else positive
    if len(names) < 2 or positive not in names:
        raise InputError(
            f"The labels are {quote_all(sorted(map(str, names)))}. There must be two or more, and "
            "unless they are 0 and 1, positive= must name the one that a high score stands for."
        )
    design = Design.of([int(label == positive) for label in labels], list(speakers))
    if design.group_count < 2:
        raise InputError("There is one speaker, and an interval by speaker needs more.")
    pairs = Pairs(values, design, 1)
    return {"auc": pairs.auc, "ci": pairs.interval(seed), "speakers": design.group_count}


def _plain(values: Values) -> list[Any]:
    return values.tolist() if hasattr(values, "tolist") else list(values)
