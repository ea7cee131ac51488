"""A repair for every readable row. It has no options, and needs no extra."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...audio.header import Header
from ...audio.signal import amplitude
from ..cast import Cast
from ..method import Planned, Repair
from .forms import common_band, common_form
from .lending import Lending
from .levels import OVERSHOOT, gain_of, headroom_db, in_range
from .listening import Hearing, listen
from .notes import on_rooms, on_sound
from .repair import RoomRepair
from .room import missing_from


def plan(cast: Cast) -> Planned[Repair]:
    cells = cast.measurements.table["header"].to_pylist()
    headers = {row: Header(**cells[row]) for row in np.flatnonzero(cast.is_readable).tolist()}
    form = common_form(cast, headers)
    rates = dict.fromkeys(headers, form.rate)
    heard = dict(sorted(cast.each(listen, rates, "Listening to the rooms")))
    band = common_band(cast, {row: own.edge for row, own in heard.items()}, headers, form.rate)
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
    gain_db = headroom_db(_peak(repairs[row], heard[row], headers[row].rate) for row in heard)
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
    notes = [
        *on_sound(list(headers.values()), form.rate, band, raised),
        *on_rooms(lending, lent, len(sizes)),
    ]
    return Planned(
        {row: replace(own, headroom=amplitude(gain_db)) for row, own in repairs.items()},
        links,
        facts=facts,
        notes=notes,
    )


def _peak(repair: RoomRepair, own: Hearing, rate: int) -> float:
    is_filtered = repair.band_hz or rate != repair.form.rate
    added = missing_from(repair.own_room, repair.rooms).peak if repair.rooms else 0
    return (own.peak + abs(own.offset)) * repair.gain * (OVERSHOOT if is_filtered else 1) + added


def _set_sizes(cast: Cast, rows: Sequence[int]) -> list[int]:
    """In speakers."""
    members = {(cast.families[row], cast.speakers[row] or row) for row in rows}
    return list(Counter(family for family, _ in members).values())
