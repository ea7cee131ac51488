"""Dealing a shard's rows into pieces."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from ..piece import Piece
from .remote import Remote

LEAST_BYTES, MOST_BYTES = 8 * 2**20, 256 * 2**20


def downloading_pieces(remote: Remote, paths: Sequence[str | None]) -> Iterator[Piece]:
    """For loose recordings on the Hub. `paths` are where they would lie on this machine."""
    blocks = [(1, remote.sizes.get(path or "", 0)) for path in paths]
    for part in in_parts(np.arange(len(paths)), blocks):
        own = [paths[row] for row in part]
        names = {
            path: Path(path).relative_to(remote.folder).as_posix()
            for path in own
            if path and path in remote.sizes
        }
        cells = [{"audio": path} for path in own].copy
        yield Piece(cells, len(own), "audio", (), partial(_download, remote.download_there, names))


def _download(download: Callable[[str], str], names: Mapping[str, str], path: str) -> str:
    return download(names[path]) if path in names else path


def in_parts(rows: np.ndarray, blocks: Sequence[tuple[int, int]]) -> list[np.ndarray]:
    """Small blocks are joined. Only a huge one is cut, as each part must read past those before.

    >>> [part.tolist() for part in in_parts(np.arange(6), [(1, 5), (2, 2**23), (3, 2**23)])]
    [[0, 1, 2], [3, 4, 5]]
    """
    counts, sizes = np.array(blocks).T
    block = np.searchsorted(counts.cumsum(), rows, side="right")
    inside = (rows - (counts.cumsum() - counts)[block]) * sizes[block] // counts[block]
    start = (sizes.cumsum() - sizes)[block] + inside // MOST_BYTES * MOST_BYTES
    return np.split(rows, np.flatnonzero(np.diff(start // LEAST_BYTES)) + 1)
