"""Gains that keep the speech over the added rooms, and every row under full scale."""

import math
from collections.abc import Iterable, Sequence

from ...audio.signal import amplitude
from .listening import Hearing
from .room import Room, missing_from

CLEAR_DB = 15  # of the speech over the rooms that it is given
OVERSHOOT = 1.4  # of a clipped wave, once it is filtered
MOST_HEADROOM_DB = 6  # or one freak row would cost all the others their resolution


def in_range(hearing: Hearing) -> float:
    """A file of floats may pass full scale."""
    return 1 / max(hearing.peak, 1)


def gain_of(own: Hearing, donors: Sequence[Hearing]) -> float:
    """A recording made at a low gain would drown in the room of one made at a high gain.

    So it is turned up, room and all, though never past the speech of its loudest donor.
    """
    gain = in_range(own)
    if not donors or not own.speech_power:
        return gain
    added = missing_from(None, [(d.room or Room()).times(in_range(d)) for d in donors])
    loudest = max(donor.speech_power * in_range(donor) ** 2 for donor in donors)
    wanted = min(added.masking_power * amplitude(CLEAR_DB) ** 2, loudest)
    return max(gain, min(math.sqrt(wanted / own.speech_power), 1 / own.peak))


def headroom_db(peaks: Iterable[float]) -> int:
    """The whole decibels by which all rows are turned down, so that none clips.

    >>> headroom_db([0.5, 1.0]), headroom_db([0.5, 1.2])
    (0, -2)
    """
    return -min(math.ceil(20 * math.log10(max([*peaks, 1]))), MOST_HEADROOM_DB)
