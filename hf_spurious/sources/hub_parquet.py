"""Parquet files that stay on the Hub: their labels first, and later only some row groups."""

import io
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache, partial

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from ..column_names import AUDIO_NAMES, LABEL_NAMES, OTHER_LABEL_NAMES, SPEAKER_NAMES, name_key
from ..hub.repo import Repo, in_threads
from ..request import Request
from ..runtime import Runtime
from ..spreading import spread_order
from .arrow import arrow_shard, plain_columns, typed
from .limits import MAX_ROWS
from .parquet import audio_batches, complaining, row_groups
from .shard import Shard, refuse_if_repeated

# The labels of each row group cost a request or two. Past these, an even share is read.
MOST_FILES, MOST_GROUPS = 1000, 4000
ROWS_SERVED = 100_000  # by those limits; they grow with a larger --max-rows
LIKELY_FOOTER, READ_AT_ONCE, SMALL_GAP = 2**16, 2**23, 2**10  # bytes
LONG_TEXT, COSTLY_SHARE = 256, 0.01  # bytes a row, and part of the file
NEEDED_NAMES = {*AUDIO_NAMES, *LABEL_NAMES, *OTHER_LABEL_NAMES, *SPEAKER_NAMES}


class HubFile(io.RawIOBase):
    """Each read is one request, unless `preload` has foreseen it."""

    def __init__(self, repo: Repo, path: str, size: int) -> None:
        self._fetch, self._size = partial(repo.read_range, path), size
        self._place, self._pieces = 0, dict[int, bytes]()

    def preload(self, ranges: Sequence[tuple[int, int]]) -> None:
        joined: list[list[int]] = []
        for start, stop in sorted(ranges):
            if joined and start - joined[-1][1] <= SMALL_GAP:
                joined[-1][1] = stop
            else:
                joined.append([start, stop])
        self._pieces = {start: self._fetch(start, stop) for start, stop in joined}

    def read(self, size: int = -1) -> bytes:
        start, stop = self._place, self._size if size < 0 else min(self._place + size, self._size)
        self._place = stop
        for first, piece in self._pieces.items():
            if first <= start and stop <= first + len(piece):
                return piece[start - first : stop - first]
        return self._fetch(start, stop) if start < stop else b""

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._place = offset + (0, self._place, self._size)[whence]
        return self._place

    def readable(self) -> bool:
        return True

    seekable = readable


def survey(
    repo: Repo, paths: Sequence[str], request: Request, runtime: Runtime, is_large: bool
) -> tuple[dict[str, Shard], int | None]:
    """The shards by path, and the rows of all the files, if all were opened."""
    scale = max(1, (request.max_rows or 0) / ROWS_SERVED) if is_large else MAX_ROWS
    opened = [
        paths[at]
        for at in sorted(spread_order(len(paths), request.seed)[: int(MOST_FILES * scale)])
    ]
    with runtime.progress_bar("Listing the rows", len(opened), "file") as bar:
        footers = {}
        for path, footer in zip(
            opened,
            in_threads(lambda path: _footer(repo, path, repo.sizes[path]), opened),
            strict=True,
        ):
            footers[path] = footer
            bar.update()

    groups = [(path, at) for path in opened for at in range(footers[path].num_row_groups)]
    order = spread_order(len(groups), request.seed)[: int(MOST_GROUPS * scale)]
    rows = np.cumsum([footers[groups[at][0]].row_group(groups[at][1]).num_rows for at in order])
    groups = [groups[at] for at in sorted(order[: max(np.sum(rows <= MAX_ROWS), 1)])]
    schemas = {path: _schema(footer, path, request) for path, footer in footers.items()}

    def read_labels(group: tuple[str, int]) -> pa.Table:
        path, number = group
        return _read_group(repo, path, footers[path], number, plain_columns(schemas[path]))

    tables: dict[str, dict[int, pa.Table]] = {}
    with runtime.progress_bar("Reading the labels", len(groups), "group") as bar:
        for (path, number), table in zip(groups, in_threads(read_labels, groups), strict=True):
            tables.setdefault(path, {})[number] = table
            bar.update()
    shards = {
        path: _shard(repo, path, footers[path], schemas[path], tables[path]) for path in tables
    }
    total = sum(footer.num_rows for footer in footers.values())
    return shards, total if len(opened) == len(paths) else None


@lru_cache(MOST_FILES)  # a footer is too large to send to a worker with each task
def _footer(repo: Repo, path: str, size: int) -> pq.FileMetaData:
    """Left to itself, pyarrow reads the last 64 kB, which may be much of a small file."""
    start = max(size - min(max(size // 100, 8), LIKELY_FOOTER), 0)
    tail = repo.read_range(path, start, size) if size else b""
    missing = int.from_bytes(tail[-8:-4], "little") + 8 - len(tail)
    if tail.endswith(b"PAR1") and 0 < missing <= start:
        tail = repo.read_range(path, start - missing, start) + tail
    with complaining(path):
        return pq.read_metadata(pa.BufferReader(tail))


def _schema(footer: pq.FileMetaData, path: str, request: Request) -> pa.Schema:
    """Without long texts, which are no labels and would cost much to read."""
    schema = footer.schema.to_arrow_schema().with_metadata(footer.metadata or {})
    refuse_if_repeated(schema.names, path)
    if not footer.num_row_groups:
        return schema
    first = footer.row_group(0)
    sizes = {name: stop - start for name, (start, stop) in _extents(first).items()}
    limit = max(LONG_TEXT * first.num_rows, COSTLY_SHARE * sum(sizes.values()))
    asked = (request.audio, request.label, request.group, *(w.column for w in request.where))
    needed = NEEDED_NAMES | {name_key(name) for name in asked if name}
    kept = [f for f in schema if sizes.get(f.name, 0) <= limit or name_key(f.name) in needed]
    return pa.schema(kept, schema.metadata)


def _extents(group: pq.RowGroupMetaData) -> dict[str, tuple[int, int]]:
    """Where the bytes of each column start and stop."""
    extents = {}
    for column in map(group.column, range(group.num_columns)):
        start = column.dictionary_page_offset or column.data_page_offset
        extents[column.path_in_schema] = start, start + column.total_compressed_size
    return extents


def _read_group(
    repo: Repo, path: str, footer: pq.FileMetaData, number: int, columns: Sequence[str]
) -> pa.Table:
    file, extents = HubFile(repo, path, repo.sizes[path]), _extents(footer.row_group(number))
    file.preload([extents[name] for name in columns if name in extents])
    with complaining(path), pq.ParquetFile(file, metadata=footer, pre_buffer=False) as parquet:
        return parquet.read_row_group(number, columns, use_threads=False)


def _shard(
    repo: Repo,
    path: str,
    footer: pq.FileMetaData,
    schema: pa.Schema,
    tables: Mapping[int, pa.Table],
) -> Shard:
    opened = partial(_open, repo, path, repo.sizes[path])
    payload = partial(audio_batches, opened, path, list(tables))
    shard = arrow_shard(schema, lambda _: tables.values(), payload, (repo.folder / path).parent)
    whole = footer.schema.to_arrow_schema().with_metadata(footer.metadata or {})
    return replace(shard, blocks=row_groups(footer, tables), typed=partial(typed, whole, payload))


def _open(repo: Repo, path: str, size: int) -> pq.ParquetFile:
    file, footer = HubFile(repo, path, size), _footer(repo, path, size)
    return pq.ParquetFile(file, metadata=footer, buffer_size=READ_AT_ONCE, pre_buffer=False)
