"""A bounded amount of each speaker's speech, without the pauses or the room."""

from collections.abc import Callable, Mapping
from typing import TypeVar

import numpy as np

from ...audio.segments import Segments, lengths
from ...audio.signal import RATE, to_samples
from ..cast import Cast, Heard
from .pitch import TooLittleSpeechError
from .room import room_spectrum, without_room

Result = TypeVar("Result")
EXCERPT = to_samples(30)  # of a speaker
STRETCH = to_samples(5)  # at most, in one place
ROOM = to_samples(5)  # of a row
SPEAKERS_AT_ONCE = 100  # 200 MB of speech


def each_speaker(
    cast: Cast,
    speakers: Mapping[str, list[int]],
    describe: Callable[[np.ndarray], Result],
    doing: str,
) -> dict[str, Result]:
    """`describe` gets samples at 16 kHz. Speakers of whom it has too little are absent."""
    found, names = {}, list(speakers)
    for first in range(0, len(names), SPEAKERS_AT_ONCE):
        some = {name: speakers[name] for name in names[first : first + SPEAKERS_AT_ONCE]}
        plans = {row: part for rows in some.values() for row, part in _shares(cast, rows).items()}
        heard = dict(cast.each(_speech, plans, doing))
        for name, rows in some.items():
            if parts := [heard[row] for row in rows if row in heard]:
                try:
                    found[name] = describe(np.concatenate(parts))
                except TooLittleSpeechError:
                    continue
    return found


def _shares(cast: Cast, rows: list[int]) -> dict[int, Segments]:
    shares, left = {}, EXCERPT
    for row in rows:
        if left > 0 and len(speech := cast.measurements.segments("speech", row)):
            shares[row] = _spread(speech, left)
            left -= lengths(shares[row]).sum()
    return shares


def _spread(segments: Segments, most: int) -> Segments:
    """About `most` samples from all over the recording, since another person may open it."""
    if lengths(segments).sum() <= most:
        return segments
    parts = np.array(
        [
            (at, min(at + STRETCH, end))
            for start, end in segments
            for at in range(start, end, STRETCH)
        ]
    )
    ends = lengths(parts).cumsum()
    wanted = int(np.ceil(most / lengths(parts).mean()))
    order = np.searchsorted(ends, (np.arange(wanted) + 0.5) / wanted * ends[-1])
    chosen = parts[np.unique(order)]
    return chosen[lengths(chosen).cumsum() - lengths(chosen) < most]


def _speech(heard: Heard) -> np.ndarray:
    read = heard.native.signal.read
    pauses = [read(*pause)[:, None] for pause in _spread(heard.non_speech, ROOM)]
    speech = np.concatenate([read(*part) for part in heard.plan])[:, None]
    return without_room(speech, room_spectrum(pauses, RATE), RATE)[:, 0].astype(np.float32)
