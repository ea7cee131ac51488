"""Parquet files, read in place: no copy of the audio is made."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from json import JSONDecodeError
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from ..errors import InputError
from ..phrasing import quote
from .arrow import arrow_shard
from .files import unreadable
from .limits import refuse_if_too_many
from .roles import Roles
from .shard import Shard, refuse_if_repeated

BATCH_BYTES, BUFFER_BYTES = 16 * 2**20, 2**20


def read_parquet(path: Path) -> Shard:
    # Buffered, so that a row group of any size streams through bounded memory.
    opened = partial(pq.ParquetFile, path, buffer_size=BUFFER_BYTES, pre_buffer=False)
    with complaining(path), opened() as file:
        refuse_if_repeated(file.schema_arrow.names, path)
        refuse_if_too_many(file.metadata.num_rows, path)
        shard = arrow_shard(
            file.schema_arrow,
            lambda columns: file.iter_batches(columns=columns, use_threads=False),
            partial(audio_batches, opened, path, range(file.num_row_groups)),
            path.parent,
        )
        shard.text.validate(full=True)  # text is not checked as it is read
        blocks = row_groups(file.metadata, range(file.num_row_groups))
        shard = replace(shard, file=path, blocks=blocks)
        roles = Roles.of(file.schema_arrow)
        return _as_written(shard, roles) if roles else shard


def _as_written(shard: Shard, roles: Roles) -> Shard:
    """With the names that the columns had in the source, before the table was written."""
    names = {heading: name for name, heading in roles.headings.items()}
    categorical = (*(names.get(name, name) for name in shard.categorical), *roles.categorical)
    return replace(
        shard,
        text=shard.text.rename_columns([names.get(n, n) for n in shard.text.column_names]),
        categorical=categorical,
        split=roles.split,
        config=roles.config,
        headings=roles.headings,
        roles=roles,
    )


def row_groups(footer: pq.FileMetaData, numbers: Iterable[int]) -> tuple[tuple[int, int], ...]:
    """The rows and the stored bytes of each."""
    return tuple(
        (
            group.num_rows,
            sum(group.column(at).total_compressed_size for at in range(group.num_columns)),
        )
        for group in map(footer.row_group, numbers)
    )


def audio_batches(
    opened: Callable[[], pq.ParquetFile],
    path: Path | str,
    groups: Sequence[int],
    columns: Sequence[str],
    rows: np.ndarray,
) -> Iterator[pa.RecordBatch]:
    """`rows` count through `groups`. A group with none of them is not touched."""
    with complaining(path), opened() as file:
        start = 0
        for number in groups:
            group = file.metadata.row_group(number)
            first, last = np.searchsorted(rows, [start, start + group.num_rows])
            wanted, start = rows[first:last] - start, start + group.num_rows
            size = BATCH_BYTES * group.num_rows // max(group.total_byte_size, 1)
            batches = file.iter_batches(min(max(size, 1), 256), [number], columns, False)
            while len(wanted):
                batch = next(batches)
                inside = wanted < len(batch)
                yield from (batch.slice(row, 1) for row in wanted[inside])
                wanted = wanted[~inside] - len(batch)


@contextmanager
def complaining(path: Path | str) -> Iterator[None]:
    try:
        yield
    except PermissionError as error:
        raise unreadable(path, error) from error
    except (pa.ArrowInvalid, OSError, UnicodeDecodeError, JSONDecodeError) as error:
        raise InputError(
            f"{quote(path)} is not a whole Parquet file ({error}). Copy or download it again."
        ) from error
