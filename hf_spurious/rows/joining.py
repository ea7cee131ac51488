"""Side tables as more columns of the recordings, with an account of what did not match."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path

import numpy as np

from ..errors import InputError
from ..phrasing import encodable, listing, quote, quote_all
from ..results import Note, SideTable
from ..sources.shard import split_in_name
from ..sources.side_tables import Table
from ..sources.source import Column
from .columns import Columns
from .keys import Key, choose_keys
from .merging import Joined, merge
from .times import time_pairs


def join(
    tables: Sequence[Table],
    asked_key: str | None,
    names: Column,
    own: Columns,
    splits: Column,
    asked_columns: Collection[str | None] = (),
) -> Joined:
    """`own` are the columns that the recordings have. A column is spelled as it was asked for."""
    joined = Joined(np.full(len(names), bool(tables)))
    if not tables:
        if asked_key:
            raise InputError("--metadata-key needs a side table. Add --metadata FILE.")
        return joined
    keys = choose_keys(tables, names, own, asked_key)
    if any(table.split for table in tables):
        kinds = _kinds_of_splits(splits, names)
        keys = [k and _within_split(k, t, kinds) for t, k in zip(tables, keys, strict=True)]
    joined.tables = list(_accounts(list(zip(tables, keys, strict=True)), joined))
    for key in filter(None, keys):
        joined.is_unmatched &= [value is None for value in key.of_recordings]
    _refuse_unjoined(tables, keys, names, joined.is_unmatched)

    fitted = [(table, key) for table, key in zip(tables, keys, strict=True) if key]
    merge(joined, fitted, names, own, splits, asked_columns)
    return joined


def _accounts(fits: list[tuple[Table, Key | None]], joined: Joined) -> Iterator[SideTable]:
    """One for each file. A workbook's sheets of remarks are no rows of it."""
    for file, group in groupby(fits, lambda fit: fit[0].file):
        sheets = list(group)
        used = [(table, key) for table, key in sheets if key]
        if left_out := [table.name for table, key in sheets if not key]:
            text = f"No row of {quote_all(left_out)} names a recording."
            joined.notes.append(Note(kind="unjoined_tables", text=text))
        rows = sum(len(table) for table, _ in used or sheets)
        matched = sum(value in key.matched for _, key in used for value in key.of_rows)
        how = listing(dict.fromkeys(str(key) for _, key in used))
        yield SideTable(name=encodable(file), key=how, rows=rows, unmatched_rows=rows - matched)


def _within_split(key: Key, table: Table, kinds: Column) -> Key:
    """Ids may start again in each split, so a split's table names only that split's recordings."""
    if not (own := _kind_of_split(table.split)):
        return key
    if own not in kinds:
        own = {"dev": "val", "val": "dev"}.get(own, own)
    inside = [v if kind == own else None for v, kind in zip(key.of_recordings, kinds, strict=True)]
    outside = {v for v, kind in zip(key.of_recordings, kinds, strict=True) if v and kind != own}
    # Not all need be on both sides: a missing file must not get its namesake from another split.
    start_again = 2 * len(outside.intersection(inside)) >= len(outside)
    return replace(key, of_recordings=inside) if start_again else key


def _kinds_of_splits(splits: Column, names: Column) -> Column:
    """Each recording's, by its split or else by folders such as `audio_train` and `audio_test`."""
    places = splits if any(splits) else [name and name.rpartition("/")[0] for name in names]
    kinds = {place: _kind_of_split(place) for place in set(places)}
    is_chance = not any(splits) and len(set(kinds.values()) - {None}) < 2  # `memory_test`
    return [None if is_chance else kinds[place] for place in places]


def _kind_of_split(name: str | None) -> str | None:
    """Alike for `val` and `validation`, or `train` and `train-clean`."""
    word = split_in_name(Path((name or "").replace("/", " ")))
    return word and word.casefold()[:3]


def _refuse_unjoined(
    tables: Sequence[Table], keys: list[Key | None], names: Column, is_unmatched: np.ndarray
) -> None:
    """A sheet of remarks may name no recording, and so may a split whose audio is not here."""
    fitting = [table for table, key in zip(tables, keys, strict=True) if key]
    for table, key in zip(tables, keys, strict=True):
        is_like = any(other.columns.keys() == table.columns.keys() for other in fitting)
        is_remarks = not is_like and any(other.file == table.file for other in fitting)
        if key or is_remarks or ((is_like or table.split) and not is_unmatched.any()):
            continue
        row = ", ".join(
            f"{quote(n)} {quote(c[0] or '')}" for n, c in list(table.columns.items())[:4]
        )
        example = next(filter(None, (names[at] for at in np.flatnonzero(is_unmatched))), names[0])
        cure = (
            "If its rows are spans of the recordings, pass it as the source, with --audio-root."
            if time_pairs(table.columns)
            else 'Give the column, or a template such as "{id}_AUDIO", with --metadata-key.'
        )
        raise InputError(
            f"No column of {quote(table.name)} names the recordings, one a row. Its first row has "
            f"{row}; the recordings have "
            f"{f'names such as {quote(example)}' if example else 'no file names'}. {cure}"
        )
