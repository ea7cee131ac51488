"""What the user should know of a repair: what it changed, and what it could not."""

from collections.abc import Iterator, Mapping, Sequence

from ...audio.header import Header
from ...phrasing import count, quote_all
from ...probes.sample import ENOUGH_GROUPS
from .lending import Lending
from .levels import CLEAR_DB


def on_rooms(lending: Lending, lent: Mapping[int, Sequence[int]], sets: int) -> Iterator[str]:
    cast = lending.cast
    if done := len(lending.repaired):
        yield f"An earlier run gave {count(done, 'row')} their rooms, so they get no more."
    if unlabelled := sum(cast.labels[row] is None for row in lent):
        yield f"No room is added to {count(unlabelled, 'row')} with no label."
    labelled = [r for r in lent if cast.labels[r] is not None and r not in lending.repaired]
    if bare := sum(not lent[row] for row in labelled):
        yield (
            f"No room is added to {count(bare, 'row')}: in their split, no two classes have "
            "pauses to hear a room in. Use the recordings as they were before trimming, with "
            "every class in every split."
        )
    classes = {split: set[str | None]() for split in cast.splits}
    for row in labelled:
        classes[cast.splits[row]].add(cast.labels[row])
    unshared = set[str | None]()
    for row in filter(lent.get, labelled):
        unshared |= classes[cast.splits[row]] - {cast.labels[r] for r in (row, *lent[row])}
    if unshared:
        yield (
            f"Not every row has a room from {quote_all(sorted(map(str, unshared)))}, for want of "
            "speakers with pauses or as the classes are too many. Their conditions may survive."
        )
    if 0 < sets < ENOUGH_GROUPS:
        yield (
            f"The speakers form only {count(sets, 'set')}, and each must stay in one fold. "
            f"A check needs {ENOUGH_GROUPS} to clear a class: add speakers to the smallest class."
        )


def on_sound(headers: Sequence[Header], rate: int, band: int | None, raised: int) -> Iterator[str]:
    if moved := sum(header.rate != rate for header in headers):
        yield f"All rows are stored at {rate:,} Hz, which changes {count(moved, 'row')}."
    if band:
        yield f"All rows are cut off at {band:,} Hz, since the classes differ above that."
    if mixed := sum(header.channels > 1 for header in headers):
        yield f"The channels of {count(mixed, 'row')} are mixed down to one."
    if raised:
        yield (
            f"The speech of {count(raised, 'row')} would lie less than {CLEAR_DB} dB over the "
            "added rooms, so it is turned up. Its level no longer tells how loudly they spoke."
        )
