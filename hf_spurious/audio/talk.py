"""Measurements of the talking. They may be true signs of a condition, so they never flag."""

import numpy as np

from .segments import Segments, frame_mask, lengths
from .signal import LEVEL_FRAME, RATE, Signal, decibels

TALK_MEASUREMENTS = (
    "speech_seconds",
    "leading_seconds",
    "trailing_seconds",
    "before_voice_seconds",
    "after_voice_seconds",
    "pause_seconds",
    "speech_db",
    "overall_db",
    "peak_db",
    "decay_db",
)
VOICE_DB = 10  # under the mean of the speech; a breath that the detector took in is softer
DECAY_FRAMES = 3  # about 0.1 s
DECAY_CLEARANCE_DB = 20  # a fall must start this far over the background


def measure_talk(signal: Signal, speech: Segments) -> dict[str, float]:
    """Nothing, if there is no speech. What cannot be measured is NaN."""
    power = signal.levels.astype(float) ** 2
    is_speech = frame_mask(speech, len(power), LEVEL_FRAME)
    spoken = power[is_speech]
    if not len(spoken):
        return {}
    pauses = speech[1:, 0] - speech[:-1, 1]
    voiced = np.flatnonzero(is_speech & (decibels(power) >= decibels(spoken.mean()) - VOICE_DB))
    return {
        "speech_seconds": lengths(speech).sum() / RATE,
        "leading_seconds": speech[0, 0] / RATE,
        "trailing_seconds": (signal.length - speech[-1, 1]) / RATE,
        "before_voice_seconds": voiced[0] * LEVEL_FRAME / RATE,
        "after_voice_seconds": (len(power) - 1 - voiced[-1]) * LEVEL_FRAME / RATE,
        "pause_seconds": float(np.median(pauses)) / RATE if len(pauses) else np.nan,
        "speech_db": float(decibels(spoken.mean())),
        "overall_db": float(decibels(power.mean())),
        "peak_db": float(decibels(signal.peak**2)),
        "decay_db": _decay(decibels(power)),
    }


def _decay(levels: np.ndarray) -> float:
    """How far the level falls in 0.1 s when it falls fast. A reverberant room slows that."""
    before, after = levels[:-DECAY_FRAMES], levels[DECAY_FRAMES:]
    is_clear = before > np.quantile(levels, 0.1) + DECAY_CLEARANCE_DB
    return float(np.quantile((before - after)[is_clear], 0.9)) if is_clear.sum() >= 10 else np.nan
