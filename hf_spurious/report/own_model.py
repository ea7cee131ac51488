"""A user's own model: how much of its AUC is left among recordings of like background."""

import numpy as np

from ..phrasing import count, quote
from ..results import Predictions
from ..rows.model_scores import ModelScores
from ..stats.auc import Pairs, ranks
from ..stats.design import Design
from ..study import Study
from ..verdict.weighing import Trial
from .details import row_scores

GROUPS_IN_A_STRATUM, FEWEST_STRATA, MOST_STRATA = 8, 4, 20
LEAST_OVERLAP = 4  # speakers of each class who have a like speaker of the other


def compare(model: ModelScores, study: Study, leading: list[Trial], seed: int) -> Predictions:
    """The leading trial gives the non-speech score, and the class to tell from the rest."""
    if not leading:
        return Predictions(text="There is no non-speech score to hold your model's against.")
    trial = leading[0]
    name, design = trial.test.evidence.design.classes[trial.label], study.sample.design
    column = next((each for each in model.columns if each.stands_for == name), model.columns[0])
    if column.stands_for != name and len(design.classes) > 2:
        return Predictions(text=f"Your file has no scores for {quote(name)}.")
    scores, background = column.values[study.rows], row_scores(trial, study)
    known = np.flatnonzero(np.isfinite(scores) & np.isfinite(background))
    design, scores, background = design.take(known), scores[known], background[known]
    if name not in design.classes or len(design.classes) < 2:
        return Predictions(text="Your scores and the usable recordings share only one class.")
    label = design.classes.index(name)
    is_reversed = Pairs(scores, design, label).auc < 0.5
    if column.stands_for not in (None, name) or (column.stands_for is None and is_reversed):
        scores = -scores

    parts = np.clip(design.group_count // GROUPS_IN_A_STRATUM, FEWEST_STRATA, MOST_STRATA)
    strata = (ranks(background, design.weights) * parts).astype(int)
    everywhere, alike = Pairs(scores, design, label), Pairs(scores, design, label, strata)
    auc, ci = everywhere.auc, everywhere.interval(seed)
    what = trial.test.name if trial.test.evidence.is_measured else f"their {trial.probe} score"
    text = f"On {count(len(design), 'recording')}, your {quote(column.name)} "
    text += f"has AUC {_figure(auc, ci)}. "
    if _overlap(design, label, strata) < LEAST_OVERLAP:
        text += f"The classes hardly overlap in {what}, so this data cannot show what it uses."
        return Predictions(text=text, rows=len(design), auc=auc, ci=ci)
    left, left_ci = alike.auc, alike.interval(seed)
    text += f"Among recordings alike in {what}, it has {_figure(left, left_ci)}."
    return Predictions(
        text=text, rows=len(design), auc=auc, ci=ci, remaining_auc=left, remaining_ci=left_ci
    )


def _figure(auc: float, ci: tuple[float, float]) -> str:
    return f"{auc:.2f} ({ci[0]:.2f}-{ci[1]:.2f})"


def _overlap(design: Design, label: int, strata: np.ndarray) -> int:
    is_member = design.labels == label
    is_mixed = np.isin(strata, np.intersect1d(strata[is_member], strata[~is_member]))
    return min(len(set(design.groups[is_mixed & side])) for side in (is_member, ~is_member))
