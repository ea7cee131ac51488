"""The source's columns with their types, wherever each came from."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from ..column_names import AUDIO_NAMES, name_key
from ..rows.partitions import picked
from ..rows.recordings import Recordings
from ..rows.times import TimeColumn
from ..sources.shard import Shard
from ..sources.source import Column
from ..sources.typed import Typed, to_array, to_text

BATCH_ROWS, BATCH_BYTES = 1000, 16 * 2**20
INTEGER = re.compile(r"0|-?[1-9][0-9]{0,14}")  # longer ones are ids, which a float would round
DECIMAL = re.compile(r"-?(0|[1-9][0-9]*)\.[0-9]+(e-[0-9]+)?")


@dataclass(frozen=True)
class Kind:
    type: pa.DataType
    feature: Any = None  # as `datasets` declares it

    @property
    def classes(self) -> list[str] | None:
        is_class = isinstance(self.feature, dict) and self.feature.get("_type") == "ClassLabel"
        return self.feature["names"] if is_class else None


def class_kind(names: Sequence[str]) -> Kind:
    return Kind(pa.int64(), {"names": list(dict.fromkeys(names)), "_type": "ClassLabel"})


class SourceColumns:
    """All but the audio. Columns from paths, side tables and text tables have only their text."""

    def __init__(self, recordings: Recordings, audio: Collection[str]) -> None:
        self._recordings, source = recordings, recordings.source
        self._typed = {id(s): s.typed() if s.typed else None for s in source.shards}
        self._own: dict[int, dict[str, str]] = {}  # each shard's spelling
        self.headings: dict[str, str] = {}
        stored: dict[str, list[Kind]] = {}
        spelling = {name_key(name): name for name in (*source.nested, *source)}
        exact = {*source, *source.nested}
        for shard in source.shards:
            own = self._own[id(shard)] = {}
            taken = {shard.audio_column(name) for name in audio}
            for read_as, heading, kind in _stored(shard, self._typed[id(shard)]):
                name = read_as if read_as in exact else spelling.get(name_key(read_as), read_as)
                if read_as not in taken and name not in audio:
                    self.headings.setdefault(name, heading)
                    if kind:
                        own[name] = heading
                        stored.setdefault(name, []).append(kind)
        self.kinds: dict[str, Kind] = {}
        self._text: dict[str, pa.Array] = {}
        for name in dict.fromkeys([*self.headings, *recordings.columns]):
            is_synonym = name not in self.headings and name_key(name) in AUDIO_NAMES
            if name not in audio and not (is_synonym and name in source):
                self._add(name, stored.get(name, []))

    def add_classes(self, name: str, cells: Column, classes: Sequence[str]) -> None:
        kind = self.kinds[name] = class_kind(classes)
        self._text[name] = encoded(cells, kind)

    def batches(self, names: Sequence[str], numbers: np.ndarray) -> Iterator[dict[str, pa.Array]]:
        """Of the rows with these numbers, which ascend."""
        rows, at = self._recordings.rows[numbers], 0
        for shard, own_rows in self._recordings.source.by_shard(rows):
            own = {n: h for n, h in self._own[id(shard)].items() if n in names}
            own = {name: heading for name, heading in own.items() if name not in self._text}
            for size, table in _tables(self._typed[id(shard)], list(own.values()), own_rows):
                batch = {}
                for name in names:
                    type = self.kinds[name].type
                    if name in self._text:
                        batch[name] = self._text[name].take(numbers[at : at + size])
                    else:
                        cells = table[own[name]].combine_chunks() if name in own else pa.nulls(size)
                        batch[name] = as_type(cells, type)
                yield batch | {"": pa.array(numbers[at : at + size])}
                at += size

    def values(self, names: Sequence[str], numbers: np.ndarray) -> Iterator[dict[str, Any]]:
        """For each row, with a class by its name."""
        for batch in self.batches(names, numbers):
            cells = {name: decoded(batch[name], self.kinds[name]) for name in names}
            yield from ({n: cells[n][at] for n in names} for at in range(len(batch[""])))

    def _add(self, name: str, stored: list[Kind]) -> None:
        recordings, source = self._recordings, self._recordings.source
        text, kind = recordings.columns.get(name), _common(stored)
        is_own = name in source and text == picked(source[name], recordings.rows)
        is_in_text = any(
            name not in self._own[id(shard)] and name in shard.text.column_names
            for shard in source.shards
        )
        if text is None or (is_own and kind and not is_in_text):
            self.kinds[name] = kind or Kind(pa.string())
            return
        named = [shard.classes[name] for shard in source.shards if name in shard.classes]
        classes = [each for own in named for each in own.values()]
        classes += [each for own in stored for each in own.classes or ()]
        if is_own and classes and set(text) <= {*classes, None}:
            self.add_classes(name, text, classes)
            return
        cells = _from_text(name, text, is_own or name in recordings.joined.columns)
        self._text[name], self.kinds[name] = cells, Kind(cells.type)


def _stored(shard: Shard, typed: Typed | None) -> Iterator[tuple[str, str, Kind | None]]:
    """Each column's name, its spelling in the file, and its kind there."""
    names = {heading: name for name, heading in shard.headings.items()}
    fields = list(typed.schema) if typed else []
    for field in fields:
        name = names.get(field.name, field.name)
        kind = Kind(field.type, typed and typed.features.get(field.name))
        yield name, field.name, None if name in shard.classes else kind
    seen = {names.get(field.name, field.name) for field in fields}
    for name in shard.text.column_names:
        if name not in seen:
            yield name, shard.headings.get(name, name), None


def _common(kinds: Sequence[Kind]) -> Kind | None:
    kinds = [kind for kind in kinds if kind.type != pa.null()] or kinds[:1]
    if not kinds or any(kind.classes != kinds[0].classes for kind in kinds):
        return None
    if all(kind.type == kinds[0].type for kind in kinds):
        return kinds[0]
    type = common_type([kind.type for kind in kinds])
    return None if type is None else Kind(type, kinds[0].classes and kinds[0].feature)


def common_type(types: Sequence[pa.DataType]) -> pa.DataType | None:
    schemas = [pa.schema({"": type}) for type in types]
    try:
        return pa.unify_schemas(schemas, promote_options="permissive").field(0).type
    except pa.ArrowException:
        return None


def as_type(cells: pa.Array, type: pa.DataType) -> pa.Array:
    if cells.type == type:
        return cells
    if type == pa.string():
        return pa.array(map(to_text, cells.to_pylist()), type)
    return to_array(cells.to_pylist(), type)


def encoded(values: Sequence[Any], kind: Kind) -> pa.Array:
    """A class is given by its name."""
    if kind.classes is not None:
        numbers: dict[str | None, int] = {name: at for at, name in enumerate(kind.classes)}
        values = [numbers.get(to_text(value)) for value in values]
    return as_type(to_array(values, kind.type), kind.type)


def decoded(cells: pa.Array, kind: Kind) -> list[Any]:
    if kind.classes is None:
        return cells.to_pylist()
    return list(map(dict(enumerate(kind.classes)).get, cells.to_pylist()))


def _from_text(name: str, cells: Column, may_be_numbers: bool) -> pa.Array:
    """Numbers only where no text is lost: `007` and `1.10` stay as they are, unless times."""
    values = {cell for cell in cells if cell is not None}
    fractions = {value for value in values if not INTEGER.fullmatch(value)}
    if not (may_be_numbers and values and all(map(DECIMAL.fullmatch, fractions))):
        return pa.array(cells, pa.string())
    is_exact = all(repr(float(value)) == value for value in fractions)
    is_exact &= len(set(map(float, values))) == len(values)
    if not (is_exact or TimeColumn.named(name).role):
        return pa.array(cells, pa.string())
    return pa.array(cells, pa.string()).cast(pa.float64() if fractions else pa.int64())


def _tables(
    typed: Typed | None, columns: list[str], rows: np.ndarray
) -> Iterator[tuple[int, Mapping[str, Any]]]:
    """Of bounded size, and with their lengths."""
    if not (typed and columns):
        yield from ((len(rows[at : at + BATCH_ROWS]), {}) for at in range(0, len(rows), BATCH_ROWS))
        return
    held, length, size = [], 0, 0
    for table in typed.read(columns, rows):
        held.append(table)
        length, size = length + len(table), size + table.nbytes
        if length >= BATCH_ROWS or size >= BATCH_BYTES:
            yield length, pa.concat_tables(held)
            held, length, size = [], 0, 0
    if held:
        yield length, pa.concat_tables(held)
