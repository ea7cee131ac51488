"""What the models hear in one stretch of sound. Nothing here depends on the policy."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy.ndimage import uniform_filter1d

from ..audio.signal import LEVEL_FRAME, RATE, Signal, amplitude, decibels
from ..detector_names import DEFAULT
from ..detectors import pyannote
from ..detectors.heard import SURE_PROBABILITY
from ..detectors.kinds import Detector
from ..detectors.levelling import levelled, levelling_gain
from ..hub.models import locate
from ..request import Location
from .ontology import FAMILIES
from .tagger import TAGGER, load_tagger

FRAME_SECONDS = LEVEL_FRAME / RATE
INAUDIBLE_DB = -90  # the last bit of a 16-bit file
SMOOTHED_FRAMES = 3
PAUSED_DB, PLAIN_VOICE_FRAMES = 25, 12
SOUNDING_DB = 20  # windows further under the loudest are the quiet around a sound


class Models(NamedTuple):
    tagger: str
    overlap: str | None  # None: pyannote's open export
    device: str

    @classmethod
    def of(cls, tagger: Location | None, overlap: Location | None, device: str = "cpu") -> Self:
        return cls(locate(tagger or TAGGER), locate(overlap) if overlap else None, device)

    @property
    def segmenter(self) -> Detector:
        return Detector("pyannote", self.overlap)


@dataclass(frozen=True)
class Cues:
    seconds: float
    loudest_db: float  # of 0.1 s
    swing_db: float  # from the floor to there
    usual: dict[str, float]  # each family's mean score, where there is sound
    highest: dict[str, float]  # in any window
    voice_seconds: float = 0  # that Silero is sure of
    talk_seconds: float = 0  # in which pyannote hears one talker or more
    overlap_seconds: float = 0  # ... two
    agreed_seconds: float = 0  # in which both hear a voice


def hear(signal: Signal, models: Models, unless_plain_speech: bool = False) -> Cues | None:
    """The models get a levelled copy, so that a quiet recording is heard like any other.

    Plain speech has quiet pauses, which a song lacks. It may be spared the tagger, and gives None.
    """
    levels = decibels(uniform_filter1d(signal.levels.astype(float) ** 2, SMOOTHED_FRAMES))
    loudest = float(levels.max())
    swing = loudest - float(np.quantile(levels, 0.1))
    sizes = signal.length / RATE, loudest, swing
    if loudest < INAUDIBLE_DB:
        return Cues(*sizes, dict.fromkeys(FAMILIES, 0), dict.fromkeys(FAMILIES, 0))
    gain = levelling_gain(signal)
    voice = Detector(DEFAULT).probabilities(signal, gain) >= SURE_PROBABILITY
    if unless_plain_speech and swing >= PAUSED_DB and voice.sum() >= PLAIN_VOICE_FRAMES:
        return None
    talkers = pyannote.talkers(models.segmenter.load(), signal, gain) > 0.5
    # A lone bark or sneeze would be clipped by the gain that suits the quiet around it.
    usual, highest = _scores(signal, min(gain, 1 / signal.peak), models)
    frames = voice.sum(), *talkers.sum(axis=0), (voice & talkers[:, 0]).sum()
    return Cues(*sizes, usual, highest, *(float(each * FRAME_SECONDS) for each in frames))


def _scores(
    signal: Signal, gain: float, models: Models
) -> tuple[dict[str, float], dict[str, float]]:
    tagger, scores, levels = load_tagger(models.tagger, models.device), [], []
    last = max(signal.length - tagger.window, 0)
    for start in [*range(0, last, tagger.window // 2), last]:
        samples = levelled(signal.read(start, start + tagger.window), gain)
        scores.append(tagger.families(samples))
        levels.append(samples.std())
    found = np.array(scores)
    sounding = found[np.array(levels) >= max(levels) * amplitude(-SOUNDING_DB)]
    return _by_family(sounding.mean(axis=0)), _by_family(found.max(axis=0))


def _by_family(scores: np.ndarray) -> dict[str, float]:
    return dict(zip(FAMILIES, scores.tolist(), strict=True))
