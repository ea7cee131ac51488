"""A `metadata.parquet` for each split. Parquet keeps types and text, where CSV would guess."""

import json
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from ..saving import drafted
from ..sources.roles import KEY, Roles
from ..sources.typed import to_array, to_text
from .columns import Kind, as_type, class_kind, common_type, encoded
from .layout import Entry, Layout

TABLE = "metadata.parquet"


def changed_kind(old: Kind | None, values: Sequence[Any]) -> Kind:
    """What holds both a column's cells and these. It is the old kind wherever that will do."""
    if old and (classes := old.classes) is not None:
        return class_kind([*classes, *filter(None, map(to_text, values))])
    new = to_array(values).type
    if old is None or old.type == pa.null():
        return Kind(new)
    if pa.types.is_floating(old.type) and pa.types.is_floating(new):
        return old
    if to_array(values, old.type).to_pylist() == list(values):
        return old
    type = common_type([old.type, new]) or pa.string()
    return old if type == old.type else Kind(type)


def hold_places(folder: Path, layout: Layout) -> None:
    """Empty tables fail the stock loader, which would take audio with none for a data set."""
    for own in layout.folders.values():
        (folder / own).mkdir(parents=True, exist_ok=True)
        (folder / own / TABLE).write_bytes(b"")


def write_tables(
    folder: Path,
    layout: Layout,
    kinds: Mapping[str, Kind],
    roles: Roles,
    batches: Iterable[Mapping[str, pa.Array]],
    headings: Mapping[str, str],
) -> None:
    """A batch has the source's cells of some rows, and under "" their numbers."""
    schema = pa.schema({headings[name]: kind.type for name, kind in kinds.items()})
    features = {headings[name]: kind.feature for name, kind in kinds.items() if kind.feature}
    declared = {b"huggingface": json.dumps({"info": {"features": features}})}
    of_row: dict[int, list[Entry]] = {}
    for entry in layout.entries:
        of_row.setdefault(entry.done.number, []).append(entry)
    with ExitStack() as stack:
        writers = {}
        for part, own in layout.folders.items():
            said = roles.model_copy(update=part._asdict()).model_dump_json()
            file = stack.enter_context(drafted(folder / own / TABLE))
            writer = pq.ParquetWriter(file, schema.with_metadata(declared | {KEY: said}))
            writers[part] = stack.enter_context(writer)
        for batch in batches:
            rows = [of_row[number] for number in batch[""].to_pylist()]
            places = np.repeat(np.arange(len(rows)), list(map(len, rows)))
            entries = [entry for row in rows for entry in row]
            columns = [_cells(n, kinds[n], batch.get(n), places, entries) for n in kinds]
            table = pa.Table.from_arrays(columns, schema=schema)
            for part in dict.fromkeys(entry.part for entry in entries):
                writers[part].write_table(table.filter([entry.part == part for entry in entries]))


def _cells(
    name: str, kind: Kind, old: pa.Array | None, places: np.ndarray, entries: Sequence[Entry]
) -> pa.Array:
    cells = (
        pa.nulls(len(places), kind.type) if old is None else as_type(old, kind.type).take(places)
    )
    changed = [at for at, entry in enumerate(entries) if name in entry.cells]
    if not changed:
        return cells
    values = [entries[at].cells[name] for at in changed]
    order = np.arange(len(cells))
    order[changed] = len(cells) + np.arange(len(changed))
    return pa.concat_arrays([cells, encoded(values, kind)]).take(order)
