"""What a room sounds like, in so few numbers that no word or voice survives in them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

# 8 Hz apart, and 3% apart from where that is more.
HERTZ = np.concatenate([np.arange(0, 264, 8), 264 * 1.03 ** np.arange(200)])
SPEECH_BAND = 200, 4000
MOST_TONES = 32
MOST_OVER_LOUDEST = 2  # in power. Two rooms never add up to more, and fifty may not

_SPEECH_WIDTHS = np.gradient(HERTZ.clip(*SPEECH_BAND))


@dataclass(frozen=True, eq=False)
class Clicks:
    sounds: Sequence[np.ndarray]  # at the rate that all rows get
    per_second: float
    gain: float = 1


@dataclass(frozen=True, eq=False)
class Room:
    """By default, digital silence."""

    density: np.ndarray = field(default_factory=lambda: np.zeros(len(HERTZ)))  # power a hertz
    tones: np.ndarray = field(default_factory=lambda: np.empty((0, 3)))  # hertz, power, phase
    drift: np.ndarray = field(default_factory=lambda: np.ones(1))  # the noise's gain, step by step
    step_seconds: float = 1
    clicks: Sequence[Clicks] = ()

    @property
    def masking_power(self) -> float:
        """Of what lies where speech does."""
        hertz, power, _ = self.tones.T
        is_inside = hertz == hertz.clip(*SPEECH_BAND)
        return float(self.density @ _SPEECH_WIDTHS + power[is_inside].sum())

    @property
    def peak(self) -> float:
        """What its samples will hardly pass."""
        noise = np.sqrt(np.trapezoid(self.density, HERTZ)) * self.drift.max()
        clicks = (np.abs(sound).max() * own.gain for own in self.clicks for sound in own.sounds)
        return float(5 * noise + np.sqrt(2 * self.tones[:, 1]).sum() + max(clicks, default=0))

    def times(self, gain: float) -> Self:
        if gain == 1:
            return self
        clicks = [replace(own, gain=own.gain * gain) for own in self.clicks]
        tones = self.tones * [1, gain**2, 1]
        return replace(self, density=self.density * gain**2, tones=tones, clicks=clicks)


def missing_from(own: Room | None, others: Sequence[Room]) -> Room:
    """What a recording in its `own` room lacks, to sound as all the rooms do together.

    Whichever of the rooms is `own`, the sum is the same.
    """
    present = (own or Room()).density
    densities = np.array([room.density for room in others])
    ceiling = MOST_OVER_LOUDEST * np.maximum(present, densities.max(axis=0))
    tones = np.concatenate([room.tones for room in others])
    return replace(
        max(others, key=lambda room: room.masking_power),
        density=np.minimum(densities.sum(axis=0), ceiling - present),
        tones=tones[np.argsort(-tones[:, 1], kind="stable")[:MOST_TONES]],
        clicks=[clicks for room in others for clicks in room.clicks],
    )
