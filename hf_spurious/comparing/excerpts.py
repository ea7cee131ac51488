"""Which audio of a recording a line hears. A long one is heard in parts spread over it."""

import numpy as np

from ..audio.segments import NO_SEGMENTS, Segments, common, lengths, support
from ..audio.signal import to_samples
from ..spreading import spread_order

LONGEST_PART = to_samples(10)
SHORTEST_STRETCH = to_samples(0.1)


def thinned(segments: Segments, most: int) -> Segments:
    """The segments, or parts of them that last `most` samples, or up to one part longer."""
    if lengths(segments).sum() <= most:
        return segments
    edges = (
        np.linspace(start, end, 1 - (start - end) // LONGEST_PART, dtype=np.int64)
        for start, end in segments
    )
    parts = np.concatenate([np.column_stack([each[:-1], each[1:]]) for each in edges])
    parts = parts[spread_order(len(parts), seed=0)]
    chosen = parts[: np.searchsorted(lengths(parts).cumsum(), most) + 1]
    return common(segments, support(chosen, segments[-1, 1]))


def stretches(segments: Segments, most: int) -> list[Segments]:
    """Each stretch between pauses, as an instance of its own."""
    return list(thinned(segments[lengths(segments) >= SHORTEST_STRETCH], most)[:, None])


def separate_chunks(segments: Segments, length: int, most: int) -> list[Segments]:
    """Whole chunks of the joined segments, with no overlap: `most` of them, or all there are."""
    ends = lengths(segments).cumsum()
    joined = np.column_stack([ends - lengths(segments), ends]) if len(ends) else NO_SEGMENTS
    chunks = []
    for number in np.sort(spread_order(lengths(segments).sum() // length, seed=0)[:most]):
        parts = joined.clip(number * length, (number + 1) * length) + segments - joined
        chunks.append(parts[lengths(parts) > 0])
    return chunks
