"""What it takes to download some of a source's rows."""

from collections.abc import Hashable, Iterable
from typing import NamedTuple, Self

import numpy as np


class Blocks(NamedTuple):
    """Rows that can only be downloaded together. A row that is here already is its own block."""

    numbers: np.ndarray  # for each row
    sizes: np.ndarray  # for each block, the bytes to download

    @classmethod
    def of(cls, parts: Iterable[tuple[Hashable, int, int]]) -> Self:
        """From each run of rows: what names its block, its length, and the block's size."""
        numbers: dict[Hashable, int] = {}
        of_rows, sizes = [], {}
        for key, rows, size in parts:
            of_rows += [numbers.setdefault(key, len(numbers))] * rows
            sizes[key] = size
        return cls(np.array(of_rows), np.array(list(sizes.values())))

    @property
    def needed(self) -> np.ndarray:
        """The size of each block that holds any of the rows."""
        return self.sizes[np.unique(self.numbers)]

    def take(self, rows: np.ndarray) -> Self:
        return self._replace(numbers=self.numbers[rows])
