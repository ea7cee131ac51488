"""Parquet files, read in place: no copy of the audio is made."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from ..errors import InputError
from ..phrasing import quote
from .arrow import arrow_shard
from .shard import Shard, refuse_if_repeated, refuse_if_too_many

BATCH_BYTES, BUFFER_BYTES = 16 * 2**20, 2**20


def read_parquet(path: Path, split: str | None = None) -> Shard:
    with _opened(path) as file:
        schema, metadata = file.schema_arrow, file.metadata
    refuse_if_repeated(schema.names, path)
    refuse_if_too_many(metadata.num_rows)
    row_bytes = path.stat().st_size // max(metadata.num_rows, 1)
    audio_rows = min(max(BATCH_BYTES // max(row_bytes, 1), 1), 256)
    plain, payload = partial(_batches, path, 65_536), partial(_batches, path, audio_rows)
    return arrow_shard(schema, plain, payload, path.parent, split)


def _batches(path: Path, rows: int, columns: Sequence[str]) -> Iterator[pa.RecordBatch]:
    with _opened(path) as file:
        yield from file.iter_batches(rows, columns=columns, use_threads=False)


@contextmanager
def _opened(path: Path) -> Iterator[pq.ParquetFile]:
    try:
        # Buffered, so that a row group of any size streams through bounded memory.
        with pq.ParquetFile(path, buffer_size=BUFFER_BYTES, pre_buffer=False) as file:
            yield file
    except (pa.ArrowInvalid, OSError) as error:
        raise InputError(
            f"{quote(path)} is not a whole Parquet file ({error}). Copy or download it again."
        ) from error
