"""A user's own model: how much of its AUC is left among recordings of like background."""

import os
from collections import Counter
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Self

import numpy as np

from .column_names import AUDIO_NAMES, name_key
from .errors import InputError
from .phrasing import count, quote, quote_all
from .results import Predictions
from .rows.corpus import Corpus
from .rows.labels import as_number
from .rows.partitions import distinct
from .sources.files import posix_name
from .sources.folders import read_file
from .sources.source import Column, Source
from .stats.auc import Pairs, ranks
from .stats.design import Design

SCORE_NAMES = ("score", "prediction", "pred", "probability", "prob", "proba", "logit", "p")
GROUPS_IN_A_STRATUM, MOST_STRATA = 8, 20
LEAST_OVERLAP = 4  # speakers of each class who have a like speaker of the other


@dataclass(frozen=True)
class ModelScores:
    """A score for each row of the corpus, or NaN; by class, or under None for one of two."""

    columns: dict[str | None, np.ndarray]

    @classmethod
    def read(cls, path: str | os.PathLike[str], corpus: Corpus) -> Self:
        path = Path(path).expanduser()
        if not path.is_file():
            raise InputError(f"There is no file {quote(path)}. Check the path after --predictions.")
        table = Source([read_file(path)])
        places = _match_rows(table, corpus.names)
        chosen = _score_columns(table, sorted(distinct(corpus.labelling.labels)))
        return cls(
            {
                name: np.append(_numbers(table, column), np.nan)[places]
                for name, column in chosen.items()
            }
        )

    def compare(
        self,
        design: Design,
        rows: np.ndarray,
        background: np.ndarray,
        label: int,
        what: str,
        seed: int,
    ) -> Predictions:
        """`rows` are the design's in the corpus, and `background` is their non-speech score."""
        name = design.classes[label]
        others = [scores for key, scores in self.columns.items() if key != name]
        if name not in self.columns and len(design.classes) > 2:
            return Predictions(text=f"Your file has no scores for {quote(name)}.")
        scores = self.columns.get(name, others[0] if others else np.empty(0))[rows]
        known = np.flatnonzero(np.isfinite(scores) & np.isfinite(background))
        design, scores, background = design.take(known), scores[known], background[known]
        if name not in design.classes or len(design.classes) < 2:
            return Predictions(text="Your scores and the usable recordings share only one class.")
        label = design.classes.index(name)
        if name not in self.columns and Pairs(scores, design, label).auc < 0.5:
            scores = -scores  # they are the other class's

        parts = int(np.clip(design.group_count // GROUPS_IN_A_STRATUM, 4, MOST_STRATA))
        strata = (ranks(background, design.weights) * parts).astype(int)
        everywhere, alike = Pairs(scores, design, label), Pairs(scores, design, label, strata)
        auc, ci = everywhere.auc, everywhere.interval(seed)
        text = f"On {count(len(design), 'recording')}, your model has AUC {_figure(auc, ci)}. "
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


def _match_rows(table: Source, names: list[str]) -> np.ndarray:
    """Each row's place in the table, or -1: by its path, or else by a name that is its alone."""
    keys = [name for name in table if name_key(name) in (*AUDIO_NAMES, "name", "id")]
    best = np.full(len(names), -1)
    for key in keys:
        listed = [posix_name(cell or "").casefold() for cell in table[key]]
        for form in (PurePosixPath, lambda name: PurePosixPath(name).stem):
            theirs, ours = list(map(form, listed)), [form(name.casefold()) for name in names]
            times = Counter(theirs) | Counter(ours)
            place = {name: at for at, name in enumerate(theirs) if times[name] == 1}
            found = np.array([place.get(name, -1) for name in ours])
            best = max(best, found, key=lambda places: int(np.sum(places >= 0)))
    if not np.any(best >= 0):
        raise InputError(
            "No row of the predictions names one recording. Give them a column file_name, with "
            f"one row for each of names such as {quote(names[0])}."
        )
    return best


def _score_columns(table: Source, classes: list[str]) -> dict[str | None, str]:
    by_class: dict[str | None, str] = {
        name: column
        for name in classes
        for column in table
        if name_key(column) in (start + name_key(name) for start in ("", *SCORE_NAMES))
    }
    if by_class:
        return by_class
    ranked = [name for key in SCORE_NAMES for name in table if name_key(name) == key]
    if len(classes) > 2 or not ranked:
        single = "a column 'score', or " * (len(classes) == 2)
        raise InputError(
            f"The predictions have the columns {quote_all(table, 8)}. "
            f"They need {single}a column of scores named after each class."
        )
    return {None: ranked[0]}


def _numbers(table: Source, name: str) -> np.ndarray:
    column: Column = table[name]
    numbers = [as_number(cell) if cell else None for cell in column]
    for cell, number in zip(column, numbers, strict=True):
        if cell and number is None and cell.lower() not in ("na", "nan"):
            raise InputError(
                f"The predictions' column {quote(name)} holds {quote(cell)}, which is no number. "
                "Give scores or probabilities, not class names."
            )
    return np.array(numbers, float)
