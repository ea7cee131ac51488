"""Arrays of many rows, laid end to end in a nameless file.

They need not fit in memory, and a killed run leaves nothing behind.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from tempfile import TemporaryFile
from typing import Self

import numpy as np


@dataclass(frozen=True)
class RowArrays:
    values: np.ndarray
    first: np.ndarray  # where each row starts in `values`
    count: np.ndarray  # how many entries it has

    @classmethod
    def collect(cls, rows: Iterable[np.ndarray], empty: np.ndarray) -> "RowArrays":
        with RowWriter(empty) as writer:
            for row in rows:
                writer.append(row)
            return writer.finish()

    def take(self, rows: np.ndarray) -> Self:
        return replace(self, first=self.first[rows], count=self.count[rows])

    def __iter__(self) -> Iterator[np.ndarray]:
        for first, count in zip(self.first, self.count, strict=True):
            yield self.values[first : first + count]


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
        shape = (int(count.sum()), *empty.shape[1:])
        values = np.memmap(self._file, empty.dtype, "r+", shape=shape) if shape[0] else empty
        return RowArrays(np.asarray(values), count.cumsum() - count, count)
