"""`--split` and `--where`: the rows that the user wants."""

from collections.abc import Sequence

import numpy as np

from ..column_names import PRIVATE_NAMES, look_like_names, name_key
from ..errors import InputError, PublicError
from ..phrasing import quote, quote_all
from ..results import Filter
from ..sources.source import Column
from .columns import Columns, find_column
from .labelling import Labelling
from .labels import spelling_key
from .partitions import distinct, is_within

MOST_PUBLIC_VALUES = 12


def in_split(candidates: Sequence[Column], asked: str | None) -> np.ndarray:
    """By the first of the columns that has the split."""
    if asked is None:
        return np.ones(len(candidates[0]), bool)
    for splits in candidates:
        chosen = np.array([(split or "").casefold() == asked.casefold() for split in splits], bool)
        if chosen.any():
            return chosen
    names = quote_all(sorted(distinct(candidates[0])), 8)
    cure = f"Give --split one of: {names}." if names else "It has none: leave out --split."
    raise PublicError(f"The source has no split {quote(asked)}. {cure}")


def passing(columns: Columns, filters: Sequence[Filter], rows: int) -> np.ndarray:
    kept = np.ones(rows, bool)
    for each in filters:
        name = find_column(columns, each.column, "--where")
        keys = {value: spelling_key(value) for value in set(columns[name])}
        known = set(keys.values())
        if unknown := [value for value in each.values if spelling_key(value) not in known]:
            raise InputError(
                f"No row has {quote(unknown[0])} in {quote(name)}. Give --where some of: "
                f"{quote_all(sorted(distinct(columns[name])), 8)}."
            )
        named = set(map(spelling_key, each.values))
        kept &= np.array([keys[value] in named for value in columns[name]]) == each.keeps
    if not kept.any():
        raise PublicError("No row passes every --where. Put a column's values in one: COLUMN=A,B.")
    return kept


def as_recorded(each: Filter, columns: Columns, labelling: Labelling) -> Filter:
    """Its values count as private unless they clearly are not people or files."""
    name = find_column(columns, each.column, "--where")
    column, values = columns[name], distinct(columns[name])
    if name == labelling.label:
        is_private = labelling.classes_are_speakers
    else:
        is_private = (
            name == labelling.group
            or name_key(name) in PRIVATE_NAMES
            or len(values) > MOST_PUBLIC_VALUES
            or look_like_names(values)
            or (labelling.group is not None and is_within(column, columns[labelling.group]))
        )
    return each.model_copy(update={"column": name, "is_private": is_private})
