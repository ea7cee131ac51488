"""How a column divides the rows."""

from typing import TypeVar

import numpy as np

from ..sources.source import Column

Cell = TypeVar("Cell")


def picked(column: list[Cell], rows: np.ndarray) -> list[Cell]:
    """`rows` ascend."""
    return column if len(rows) == len(column) else [column[row] for row in rows.tolist()]


def distinct(column: Column) -> set[str]:
    return {value for value in column if value is not None}


def is_within(inner: Column, outer: Column) -> bool:
    """Whether each value of `inner` occurs under one value of `outer`, as speakers in classes."""
    pairs = {pair for pair in zip(inner, outer, strict=True) if pair[0] is not None}
    return len(pairs) == len(distinct(inner))


def is_same_partition(one: Column, other: Column) -> bool:
    """Whether the columns say the same in other words, as `lang_id` and `language` do."""
    return len(set(zip(one, other, strict=True))) == len(set(one)) == len(set(other))
