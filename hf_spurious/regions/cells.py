"""Regions in a column: pairs, structs, parallel lists, or any of them as text."""

import ast
import json
import re
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from typing import Any

from ..column_names import name_key
from ..errors import InputError
from ..phrasing import quote
from ..rows.times import ROLE_NAMES, TimeColumn, time_pairs
from .labels import classified
from .marks import SECONDS, Mark, Marked, Reading
from .tables import LABEL_NAMES

CURE = 'Write [[0.5, 2.1], ...] or [{"start": 0.5, "end": 2.1}, ...], in seconds.'
# Python's parser raises the last two for brackets that are nested too deep.
NOT_A_LIST = ValueError, TypeError, AttributeError, SyntaxError, RecursionError, MemoryError
OF_SILENCE = re.compile(r"non?speech|silence|pause")


def region_columns(asked: str, names: Collection[str]) -> list[str]:
    """One column; or two of parallel lists, asked for as `A,B`, by the first, or by their prefix.

    >>> region_columns("timestamps", ["audio", "timestamps_start", "timestamps_end"])
    ['timestamps_start', 'timestamps_end']
    """
    if re.search(r"[/\\]", asked) and asked not in names:
        return []
    by_key = {name_key(name): name for name in names if "." in name or "." not in asked}
    first, _, second = map(name_key, asked.partition(","))
    prefix = re.sub(rf"({ROLE_NAMES['start']})s?$", "", first)
    starts, ends = (
        [key for key in by_key if re.fullmatch(rf"{prefix}({ROLE_NAMES[role]})s?", key)]
        for role in ("start", "end")
    )
    if second:
        keys = [first, second]
    elif starts and ends and (first in starts or first not in by_key):
        keys = [starts[0], ends[0]]
    else:
        keys = [first]
    if not all(key in by_key for key in keys):
        return []
    if OF_SILENCE.search(first):
        raise InputError(
            f"The column {quote(asked)} seems to hold the non-speech. Give that of the speech."
        )
    return [by_key[key] for key in keys]


def read_cells(cells: Mapping[str, Any], reading: Reading) -> list[Marked]:
    """`cells` are one row's, by column. Nothing if they are blank; `[]` means no speech."""
    try:
        values = [_plain(cell) for cell in cells.values()]
        if all(value is None for value in values):
            return []
        if len(values) == 1:
            marks = _of_cell(values[0], reading)
        else:
            columns = TimeColumn.named(next(iter(cells))), TimeColumn.named(list(cells)[1])
            times = zip(*map(_listed, values), strict=True)
            marks = [m for pair in times for m in reading.mark(0, _texts(pair), "", columns)]
    except NOT_A_LIST:
        reading.fault(0, f"{quote(list(cells.values()))} is no list of starts and ends", CURE)
        return []
    return [Marked(reading.where, classified(marks))]


def _plain(cell: Any) -> Any:
    if isinstance(cell, str):
        with suppress(ValueError):
            return json.loads(cell.strip() or "null")
        return ast.literal_eval(cell.strip())  # as pandas writes a list
    return _plain_item(cell)


def _listed(value: Any) -> Sequence[Any]:
    return value if isinstance(value, list | tuple) else [value]


def _texts(values: Sequence[Any]) -> list[str]:
    return ["" if value is None else str(_plain_item(value)) for value in values]


def _plain_item(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else value


def _of_cell(cell: Any, reading: Reading) -> list[Mark]:
    if isinstance(cell, Mapping):  # `datasets` stores a Sequence of structs as a struct of lists
        lists = (_listed(_plain_item(value)) for value in cell.values())
        cell = [dict(zip(cell, values, strict=True)) for values in zip(*lists, strict=True)]
    return [mark for item in cell for mark in _of_item(_plain_item(item), reading)]


def _of_item(item: Any, reading: Reading) -> list[Mark]:
    if not isinstance(item, Mapping):
        start, end, *rest = _texts(item if isinstance(item, list | tuple) else [item])
        if len(rest) > 1 or (rest and not isinstance(item[2], str)):
            raise ValueError
        return reading.mark(0, (start, end), "".join(rest), (SECONDS, SECONDS))
    (pair,) = (pair for pair in time_pairs(item) if pair.is_unit_clear)
    label = next((str(item[name] or "") for name in item if name_key(name) in LABEL_NAMES), "")
    times = _texts([item[name] for name in pair.names])
    return reading.mark(0, times, label, (pair.start, pair.end))
