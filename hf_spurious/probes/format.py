"""Do the files' headers give the label away?"""

from functools import partial
from typing import Any

import numpy as np

from ..phrasing import listing, quote, quote_all
from ..results import Finding
from ..runtime import Runtime
from ..settings import Settings
from ..stats.auc import ranks
from ..stats.design import Design
from ..stats.evidence import Evidence
from ..stats.folds import assign_folds
from .outcome import Outcome, Test, class_means
from .sample import Sample, testable_rows

TREES = 16
MOST_SEEDS = 3  # headers are few and discrete, so more deals of the folds add little
MOST_TRAITS = 200
TOLD_GAP = 0.5  # traits are named down to this share of the largest difference

Trait = tuple[str, Any]  # a field of the header, and its value


def probe(sample: Sample, settings: Settings, runtime: Runtime) -> Outcome:
    rows = testable_rows(sample.design, np.ones(len(sample.design), bool), sample.class_rows)
    design = sample.design.take(rows)
    if len(design.classes) < 2:
        return Outcome(design, remark="not run: no two classes have speech from enough speakers")
    traits, has_trait = _traits(sample.measurements.table["header"].take(rows).combine_chunks())
    if not traits:
        return Outcome(design, remark="every file is stored alike")
    evidence = Evidence(design, _cross_validate(has_trait, design, settings), settings.seed)
    explain = partial(_explain, traits, has_trait, evidence)
    return Outcome(
        design, [Test("format", rows, evidence, explain, kind="format", traits=has_trait)]
    )


def _traits(headers: Any) -> tuple[list[Trait], np.ndarray]:
    """The commonest values that some rows have and others lack, and which rows have each."""
    found = []
    for field in headers.type:
        column = headers.field(field.name).dictionary_encode(null_encoding="encode")
        codes = column.indices.to_numpy()
        times = np.bincount(codes)
        for code in np.argsort(-times, kind="stable")[:MOST_TRAITS] if len(times) > 1 else ():
            found.append(((field.name, column.dictionary[code].as_py()), codes == code))
    return [trait for trait, _ in found], np.array([has for _, has in found]).T


def _cross_validate(has_trait: np.ndarray, design: Design, settings: Settings) -> np.ndarray:
    """A row's score is where a forest that never saw its group ranks its header among all rows.

    Probabilities would differ a little from fold to fold, always against the held-out class.
    That breaks the ties between like headers the wrong way, and hides a partial confound.
    """
    from sklearn.ensemble import RandomForestClassifier  # slow to import, and seldom needed

    headers, header_of_row = np.unique(has_trait, axis=0, return_inverse=True)
    popularity = np.bincount(header_of_row, design.weights)
    scores = np.zeros((len(design), len(design.classes)))
    seeds = min(settings.seeds, MOST_SEEDS)
    for rng in np.random.default_rng(settings.seed).spawn(seeds):
        folds = assign_folds(design, settings.folds, rng)
        for fold in range(folds.max() + 1):
            held_out = folds == fold
            totals = np.zeros((len(headers), len(design.classes)))
            cell = header_of_row[~held_out], design.labels[~held_out]
            np.add.at(totals, cell, design.weights[~held_out])
            # Like rows are merged into one of their joint weight, so they are not resampled.
            header, label = totals.nonzero()
            forest = RandomForestClassifier(TREES, bootstrap=False, random_state=settings.seed)
            weight = totals[header, label] / totals.sum(axis=0)[label]
            forest.fit(headers[header], label, sample_weight=weight)
            for seen, column in zip(forest.classes_, forest.predict_proba(headers).T, strict=True):
                standing = ranks(column.round(9), popularity)
                scores[held_out, seen] += standing[header_of_row[held_out]]
    return (scores / seeds).round(9)


def _explain(
    traits: list[Trait], has_trait: np.ndarray, evidence: Evidence, leaking: list[int]
) -> Finding:
    design = evidence.design
    inside, outside = class_means(has_trait, design, leaking[0])
    gaps = np.abs(inside - outside).round(6)
    told: dict[str, str] = {}
    for at in np.lexsort((-inside, -gaps)):
        if gaps[at] >= TOLD_GAP * gaps.max():
            shares = f"{inside[at]:.0%} against {outside[at]:.0%}"
            told.setdefault(traits[at][0], f"{_in_words(*traits[at])} ({shares})")
    names = [design.classes[label] for label in leaking]
    is_pair = len(design.classes) == 2
    rest = quote(names[1]) if is_pair else "the other classes"
    also = "" if is_pair or len(names) == 1 else f" So do those of {quote_all(names[1:])}."
    return Finding(
        probe="format",
        kind="format",
        classes=names,
        auc=evidence.auc(leaking[0]),
        text=f"Files of {quote(names[0])} differ from {rest} in how they are stored: "
        f"{listing(list(told.values())[:3])}.{also}",
        next_step="Export every class from its originals in one format, and check again. "
        "Converting hides a header, but not what a codec or a lower rate did to the sound.",
    )


def _in_words(field: str, value: Any) -> str:
    if not value:
        return f"no stated {field.replace('_', ' ')}"
    units = {"rate": f"{value} Hz", "channels": f"{value}-channel", "bit_depth": f"{value}-bit"}
    return units.get(field, f"{field} {quote(value)}")
