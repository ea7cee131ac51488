"""A repair for every readable row. It has no options, and needs no extra."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from ...audio.signal import amplitude
from ...phrasing import count, quote_all
from ...probes.sample import ENOUGH_GROUPS
from ..cast import Cast
from ..method import Planned, Repair
from .forms import common_band, common_form
from .lending import Lending
from .levels import CLEAR_DB, OVERSHOOT, gain_of, headroom_db, in_range
from .listening import Hearing, listen
from .repair import RoomRepair
from .room import missing_from


def plan(cast: Cast) -> Planned[Repair]:
    form = common_form(cast)
    readable = dict.fromkeys(np.flatnonzero(cast.is_readable).tolist(), form.rate)
    heard = dict(sorted(cast.each(listen, readable, "Listening to the rooms")))
    band = common_band(cast, {row: own.edge for row, own in heard.items()}, form.rate)
    lending = Lending(cast, {row: own.room for row, own in heard.items()})
    lent = {row: list[int]() for row in heard} | lending.donors()
    gains = {row: gain_of(heard[row], [heard[donor] for donor in lent[row]]) for row in heard}
    rooms = {row: own.room.times(gains[row]) for row, own in heard.items() if own.room}
    repairs = {
        row: RoomRepair(
            form,
            band,
            heard[row].offset,
            gains[row],
            rooms.get(row),
            [rooms[donor] for donor in donors],
            sorted({str(cast.speakers[donor]) for donor in donors}),
            lending.seed(row),
        )
        for row, donors in lent.items()
    }
    headers = cast.measurements.table["header"].to_pylist()
    gain_db = headroom_db(_peak(repairs[row], heard[row], headers[row]["rate"]) for row in heard)
    pairs = {(cast.families[r], cast.families[d]): (r, d) for r in lent for d in lent[r]}
    links = list(pairs.values())
    sizes = _set_sizes(cast.linked(links), [r for r in heard if lent[r] or r in lending.repaired])
    raised = sum(gains[row] > in_range(heard[row]) for row in heard)
    facts = {
        "rate": form.rate,
        "band_hz": band,
        "gain_db": gain_db,
        "sets": len(sizes),
        "largest_set": max(sizes, default=0),
        "rows_with_rooms": sum(map(bool, lent.values())),
        "rows_raised": raised,
    }
    mixed = sum(headers[row]["channels"] > 1 for row in heard)
    return Planned(
        {row: replace(own, headroom=amplitude(gain_db)) for row, own in repairs.items()},
        links,
        facts=facts,
        notes=[*_on_rooms(cast, lending, lent, len(sizes)), *_on_sound(raised, mixed)],
    )


def _peak(repair: RoomRepair, own: Hearing, rate: int) -> float:
    is_filtered = repair.band_hz or rate != repair.form.rate
    added = missing_from(repair.own_room, repair.rooms).peak if repair.rooms else 0
    return (own.peak + abs(own.offset)) * repair.gain * (OVERSHOOT if is_filtered else 1) + added


def _set_sizes(cast: Cast, rows: Sequence[int]) -> list[int]:
    """In speakers."""
    members = {(cast.families[row], cast.speakers[row] or row) for row in rows}
    return list(Counter(family for family, _ in members).values())


def _on_rooms(
    cast: Cast, lending: Lending, lent: Mapping[int, Sequence[int]], sets: int
) -> Iterator[str]:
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


def _on_sound(raised: int, mixed: int) -> Iterator[str]:
    if raised:
        yield (
            f"The speech of {count(raised, 'row')} would lie less than {CLEAR_DB} dB over the "
            "added rooms, so it is turned up. Its level no longer tells how loudly they spoke."
        )
    if mixed:
        yield f"The channels of {count(mixed, 'row')} are mixed down to one."
