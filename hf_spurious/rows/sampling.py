"""A seeded sample of the rows: even over the classes, and from as many speakers as it can be."""

from collections.abc import Sequence

import numpy as np

from ..sources.blocks import Blocks
from ..sources.remote import LARGEST_DOWNLOAD, MOST_DOWNLOADS
from ..spreading import spread_order
from ..stats.design import numbered

# A verdict needs 8 speakers of a class, and some will have no usable row.
SPEAKERS_EACH, SPEAKERS_IN_ALL = 9, 32


def is_too_large(blocks: Blocks, max_rows: int | None) -> bool:
    if max_rows is not None:
        return len(blocks.numbers) > max_rows
    sizes = blocks.needed
    return bool(sizes.sum() > LARGEST_DOWNLOAD or np.count_nonzero(sizes) > MOST_DOWNLOADS)


def draw(
    labels: Sequence, speakers: Sequence | None, blocks: Blocks, max_rows: int | None, seed: int
) -> np.ndarray:
    """The rows of the sample, in their own order. With no speakers, blocks stand in for them."""
    classes = numbered(labels)
    voices = numbered(blocks.numbers.tolist() if speakers is None else speakers)
    queue = _queue(classes, voices, seed)
    fetched = _fetch(queue, classes, voices, blocks, max_rows)
    rows = np.flatnonzero(fetched[blocks.numbers])
    return np.sort(rows[_queue(classes[rows], voices[rows], seed)[:max_rows]])


def _queue(classes: np.ndarray, voices: np.ndarray, seed: int) -> np.ndarray:
    """The classes take turns. In each, every speaker gives a row before any gives a second."""
    shuffled = np.random.default_rng(seed).permutation(len(classes))
    take = _places_within(classes * (voices.max() + 1) + voices, shuffled)
    voice_rank = np.argsort(spread_order(voices.max() + 1, seed))[voices]
    return np.lexsort((classes, _places_within(classes, np.lexsort((voice_rank, take)))))


def _fetch(
    queue: np.ndarray, classes: np.ndarray, voices: np.ndarray, blocks: Blocks, max_rows: int | None
) -> np.ndarray:
    """For each block, whether to fetch it: until there are rows enough, and speakers enough."""
    class_count = classes.max() + 1
    enough = max(SPEAKERS_EACH, SPEAKERS_IN_ALL // class_count)
    enough = min(enough, max((max_rows or len(queue)) // class_count, 1))
    by_block = np.argsort(blocks.numbers, kind="stable")
    starts = np.searchsorted(blocks.numbers[by_block], np.arange(len(blocks.sizes) + 1))

    fetched = np.zeros(len(blocks.sizes), bool)
    heard: list[set[int]] = [set() for _ in range(class_count)]
    rows = size = files = extra = 0
    for row in queue.tolist():
        block, own = blocks.numbers[row], heard[classes[row]]
        is_full = (
            rows >= max_rows if max_rows else size >= LARGEST_DOWNLOAD or files >= MOST_DOWNLOADS
        )
        if fetched[block] or (is_full and (len(own) >= enough or voices[row] in own)):
            continue
        extra += is_full * blocks.sizes[block]
        if extra > LARGEST_DOWNLOAD:
            break
        fetched[block] = True
        inside = by_block[starts[block] : starts[block + 1]]
        for label, voice in zip(classes[inside].tolist(), voices[inside].tolist(), strict=True):
            heard[label].add(voice)
        rows, size, files = rows + len(inside), size + blocks.sizes[block], files + 1
    return fetched


def _places_within(keys: np.ndarray, order: np.ndarray) -> np.ndarray:
    """For each row, how many with its key come before it in `order`."""
    order = order[np.argsort(keys[order], kind="stable")]
    places = np.empty(len(keys), int)
    places[order] = np.arange(len(keys)) - np.searchsorted(keys[order], keys[order])
    return places
