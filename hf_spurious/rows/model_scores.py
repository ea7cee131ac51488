"""A user's table of their own model's scores, matched to the rows."""

import os
from collections import Counter
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Self

import numpy as np

from ..column_names import AUDIO_NAMES, name_key
from ..errors import InputError
from ..phrasing import quote, quote_all
from ..sources.files import folded, posix_name
from ..sources.folders import read_file
from ..sources.source import Column
from ..sources.text_table import TextTable
from .corpus import Corpus
from .labels import HOLES, as_number
from .partitions import distinct

SCORE_NAMES = ("score", "probability", "prob", "proba", "p", "logit", "prediction", "pred")


@dataclass(frozen=True)
class ScoreColumn:
    name: str
    stands_for: str | None  # None: either of two classes
    values: np.ndarray  # for each row of the corpus; NaN where it has none


@dataclass(frozen=True)
class ModelScores:
    columns: list[ScoreColumn]

    @classmethod
    def read(cls, path: str | os.PathLike[str], corpus: Corpus) -> Self:
        path = Path(path).expanduser()
        if not path.is_file():
            raise InputError(f"There is no file {quote(path)}. Check the path after --predictions.")
        table = TextTable([read_file(path)])
        chosen = _score_columns(table, sorted(distinct(corpus.labelling.labels)))
        scores = np.column_stack([_numbers(table[name], name) for name in chosen])
        places = _match_rows(table, scores, corpus.names)
        _refuse_confidences(table, chosen, scores)
        matched = np.where(places[:, None] >= 0, scores[places], np.nan)
        return cls([ScoreColumn(n, chosen[n], matched[:, at]) for at, n in enumerate(chosen)])


def _score_columns(table: TextTable, classes: list[str]) -> dict[str, str | None]:
    """Each column of scores, with the class that it stands for."""

    def is_for(column: str, name: str) -> bool:
        """Signs count here: `HIV+` is not `HIV-`."""
        start = column.casefold().removesuffix(name.casefold())
        return start != column.casefold() and name_key(start) in ("", *SCORE_NAMES)

    by_class = {column: name for name in classes for column in table if is_for(column, name)}
    plain = [column for key in SCORE_NAMES for column in table if name_key(column) == key]
    candidates: dict[str, str | None] = by_class | dict.fromkeys(plain if len(classes) == 2 else ())
    # A column of few values is the truth or a hard decision, if another holds real scores.
    graded = [column for column in candidates if len(distinct(table[column])) > len(classes)]
    usable = graded or list(candidates)
    if not usable:
        single = "a column 'score', or " * (len(classes) == 2)
        raise InputError(
            f"The predictions have the columns {quote_all(table, 8)}. "
            f"They need {single}a column of scores named after each class."
        )
    return {
        column: candidates[column] for column in [c for c in usable if c in by_class] or usable[:1]
    }


def _numbers(column: Column, name: str) -> np.ndarray:
    numbers = [as_number(cell) if cell else None for cell in column]
    for row, (cell, number) in enumerate(zip(column, numbers, strict=True), 1):
        if cell and number is None and cell.lower() not in HOLES:
            raise InputError(
                f"Row {row} of the predictions has {quote(cell)} for {quote(name)}, which is no "
                "number. Give a score or a probability, or leave it blank."
            )
    return np.array(numbers, float)


def _match_rows(table: TextTable, scores: np.ndarray, names: list[str]) -> np.ndarray:
    """Each row's place in the table, or -1: by its path, or else by a name that is its alone."""
    best = np.full(len(names), -1)
    for key in (name for name in table if name_key(name) in (*AUDIO_NAMES, "name", "id")):
        listed = _places(table[key], scores)
        for form in (PurePosixPath, lambda name: PurePosixPath(name).stem):
            theirs, ours = list(map(form, listed)), [form(folded(name)) for name in names]
            times = Counter(theirs) | Counter(ours)
            place = dict(zip(theirs, listed.values(), strict=True))
            found = np.array([place.get(name, -1) if times[name] == 1 else -1 for name in ours])
            best = max(best, found, key=lambda places: int(np.sum(places >= 0)))
    if not np.any(best >= 0):
        raise InputError(
            "No row of the predictions names one recording. Give them a column file_name, with "
            f"one row for each of names such as {quote(names[0])}."
        )
    return best


def _places(column: Column, scores: np.ndarray) -> dict[str, int]:
    places: dict[str, int] = {}
    for row, cell in enumerate(column):
        first = places.setdefault(folded(posix_name(cell)), row) if cell else row
        if not np.array_equal(scores[first], scores[row], equal_nan=True):
            raise InputError(f"The predictions give {quote(cell)} two scores. Keep their mean.")
    return places


def _refuse_confidences(
    table: TextTable, chosen: dict[str, str | None], scores: np.ndarray
) -> None:
    """A pipeline writes its top label and that label's probability, which is never under 0.5."""
    has_top_label = any(name_key(name).endswith(("label", "prediction")) for name in table)
    known = scores[np.isfinite(scores)]
    if None in chosen.values() and has_top_label and np.all((known >= 0.5) & (known <= 1)):
        raise InputError(
            f"The predictions' {quote(*chosen)} looks like the confidence in each row's top label. "
            "Give the probability of one class, in a column named after that class."
        )
