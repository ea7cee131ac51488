"""A shard's columns as they are stored. A check needs only their text; a copy needs this."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, Self

import numpy as np
import pyarrow as pa

from ..phrasing import encodable
from ..request import as_text


class Typed(NamedTuple):
    schema: pa.Schema
    features: Mapping[str, Any]  # as `datasets` declares them
    read: Callable[[Sequence[str], np.ndarray], Iterator[pa.Table]]  # of rows that ascend

    @classmethod
    def of_table(cls, table: pa.Table, features: Mapping[str, Any] | None = None) -> Self:
        def read(columns: Sequence[str], rows: np.ndarray) -> Iterator[pa.Table]:
            yield table.select(columns).take(rows)

        return cls(table.schema, features or {}, read)

    @classmethod
    def of(
        cls,
        records: Iterable[Mapping[str, Any]],
        declared: pa.Schema | None = None,
        features: Mapping[str, Any] | None = None,
    ) -> Self:
        """The records need not all have the same keys."""
        rows, types = list(records), {field.name: field.type for field in declared or ()}
        names = dict.fromkeys(name for row in rows for name in row)
        columns = {n: to_array([row.get(n) for row in rows], types.get(n)) for n in names}
        kept = {n: f for n, f in (features or {}).items() if n in names}
        kept = {n: f for n, f in kept.items() if columns[n].type == types.get(n)}
        return cls.of_table(pa.table([*columns.values()], [*map(encodable, columns)]), kept)


def to_array(values: Sequence[Any], type: pa.DataType | None = None) -> pa.Array:
    """Values that share no type, or one that Parquet cannot hold, become text."""
    values = [value.tolist() if hasattr(value, "tolist") else value for value in values]
    try:
        array = pa.array(values, type)
        if "struct<>" not in str(array.type):
            return array
    except (pa.ArrowException, OverflowError, UnicodeError):
        pass
    return pa.array(map(to_text, values), pa.string())


def to_text(value: Any) -> str | None:
    is_nested = isinstance(value, dict | list | tuple)
    text = json.dumps(value, ensure_ascii=False, default=str) if is_nested else as_text(value)
    return text and encodable(text)
