"""Arrays of many rows, laid end to end in a nameless file.

They need not fit in memory, and a killed run leaves nothing behind.
"""

import mmap
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from tempfile import TemporaryFile
from typing import Self

import numpy as np

RELEASE_BYTES = 32 * 2**20


@dataclass(frozen=True)
class RowArrays:
    values: np.ndarray
    first: np.ndarray  # where each row starts in `values`
    count: np.ndarray  # how many entries it has
    mapping: mmap.mmap | None = None  # behind `values`

    @classmethod
    def collect(cls, rows: Iterable[np.ndarray], empty: np.ndarray) -> "RowArrays":
        with RowWriter(empty) as writer:
            for row in rows:
                writer.append(row)
            return writer.finish()

    def take(self, rows: np.ndarray) -> Self:
        return replace(self, first=self.first[rows], count=self.count[rows])

    def __iter__(self) -> Iterator[np.ndarray]:
        touched = 0
        for first, count in zip(self.first.tolist(), self.count.tolist(), strict=True):
            row = self.values[first : first + count]
            yield row
            touched += row.nbytes + 16 * mmap.PAGESIZE  # the system maps pages around it too
            if touched > RELEASE_BYTES:
                self.release()
                touched = 0
        self.release()

    def gather(self, places: np.ndarray) -> np.ndarray:
        """A copy of `values[places]`."""
        copy = self.values.take(places, axis=0)
        self.release()
        return copy

    def release(self) -> None:
        """Pages that were read count as our memory until we give them back. Nothing is lost."""
        if self.mapping is not None and hasattr(mmap, "MADV_DONTNEED"):
            self.mapping.madvise(mmap.MADV_DONTNEED)


class RowWriter:
    def __init__(self, empty: np.ndarray) -> None:
        """`empty` has no entries, and gives their type and shape."""
        self._empty = empty
        self._file = TemporaryFile()  # noqa: SIM115
        self._counts: list[int] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()

    def append(self, row: np.ndarray) -> None:
        self._file.write(row.tobytes())
        self._counts.append(len(row))

    def finish(self) -> RowArrays:
        self._file.flush()
        count, empty = np.array(self._counts, int), self._empty
        if not count.any():
            return RowArrays(empty, count, count)
        mapping = mmap.mmap(self._file.fileno(), 0)
        values = np.frombuffer(mapping, empty.dtype).reshape(-1, *empty.shape[1:])
        return RowArrays(values, count.cumsum() - count, count, mapping)
