"""A real utterance, with a long pause opened at a gap between its words."""

from dataclasses import dataclass

import numpy as np

from ..audio.signal import amplitude
from ..results.hallucination import DIGITAL_SILENCE, SILENCE
from .acoustics import faded, room_tone
from .clips import Clip

LOUDEST_DB = -10  # a pause's sound, against the speech


@dataclass(frozen=True)
class Utterance:
    source: str
    recording: str
    room: np.ndarray | None  # the spectrum of its room tone
    before: np.ndarray
    after: np.ndarray

    @property
    def plain(self) -> np.ndarray:
        return np.concatenate([self.before, self.after])

    def with_pause(self, clip: Clip, length: int, rng: np.random.Generator) -> np.ndarray:
        """The pause is its own room tone, with the clip on top. A short clip is not looped."""
        room = None if clip.category == DIGITAL_SILENCE else self.room
        pause = room_tone(room, length, rng)
        if clip.category != SILENCE or room is None:
            sound, loudest = clip.samples[:length], self.plain.std() * amplitude(LOUDEST_DB)
            start = (length - len(sound)) // 2
            gain = loudest / max(float(sound.std()), loudest)
            pause[start : start + len(sound)] += faded(sound) * gain
        return np.concatenate([faded(self.before), faded(pause), faded(self.after)])
