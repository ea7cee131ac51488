"""A room's sound, for as long as it is wanted, with no join and no repeat."""

from itertools import count

import numpy as np
import scipy  # its parts load on first use, which spares the commands that need none

from .room import HERTZ, Room
from .streams import Blocks

HOP_SECONDS = 0.25


def played(room: Room, rate: int, rng: np.random.Generator) -> Blocks:
    hop = scipy.fft.next_fast_len(round(HOP_SECONDS * rate), real=True)
    density = np.interp(scipy.fft.rfftfreq(2 * hop, 1 / rate), HERTZ, room.density)
    response = np.sqrt(density * rate / 2)
    window = scipy.signal.windows.cosine(2 * hop)  # the squares of its halves add up to 1
    drift = np.append(room.drift, room.drift[::-1])
    first_step = rng.uniform(0, len(drift))

    def frame() -> np.ndarray:
        return window * scipy.fft.irfft(scipy.fft.rfft(rng.normal(size=2 * hop)) * response)

    fading, clicks = frame()[hop:], np.zeros(2 * hop)
    for start in count(0, hop):
        seconds = (start + np.arange(hop)) / rate
        steps = first_step + seconds / room.step_seconds
        rising, next_fading = np.split(frame(), 2)
        block = (fading + rising) * np.interp(steps, range(len(drift)), drift, period=len(drift))
        for pitch, power, phase in room.tones:
            turns = pitch * seconds + phase
            angles = 2 * np.pi * (turns - np.floor(turns)).astype(np.float32)
            block += np.sqrt(2 * power) * np.cos(angles)
        for kind in room.clicks:
            for at in rng.integers(hop, size=rng.poisson(kind.per_second * hop / rate)):
                sound = kind.sounds[int(rng.integers(len(kind.sounds)))]
                clicks[at : at + len(sound)] += kind.gain * sound
        yield (block + clicks[:hop]).astype(np.float32)
        fading, clicks = next_fading, np.append(clicks[hop:], np.zeros(hop))
