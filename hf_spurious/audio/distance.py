"""Which of the non-speech is far from the speech, and free of coughs, laughs and breaths."""

import numpy as np

from .mfcc import FRAMES_PER_SECOND, MEL_BANDS, POWER_FLOOR, WINDOW
from .segments import Segments, gaps, lengths, runs
from .signal import to_samples

FAR_BEFORE, FAR_AFTER = 0.25, 0.5  # seconds from the speech
# A keystroke is shorter than this, and a beep too narrow to lift the mean of the bands.
EVENT_SECONDS, EVENT_DB = 0.12, 4
EVENT_MARGIN_SECONDS = 0.15
FLOOR_QUANTILE = 0.25


def far_from_voice(
    speech: Segments, length: int, frames: np.ndarray, starts: np.ndarray
) -> Segments:
    """`frames` are the MFCCs of the non-speech, and `starts` their first samples."""
    around_speech = speech + np.array([-to_samples(FAR_BEFORE), to_samples(FAR_AFTER)])
    margin = to_samples(EVENT_MARGIN_SECONDS)
    around_events = _voice_like_events(frames, starts) + np.array([-margin, margin])
    return gaps(np.concatenate([around_speech, around_events]), length)


def _voice_like_events(frames: np.ndarray, starts: np.ndarray) -> Segments:
    level = frames[:, 0] / np.sqrt(MEL_BANDS)  # the mean of the bands, in dB
    sounding = level[level > 10 * np.log10(POWER_FLOOR) + 1]
    floor = np.quantile(sounding, FLOOR_QUANTILE) if len(sounding) else np.inf
    events = runs(level > floor + EVENT_DB)
    first, stop = events[lengths(events) >= EVENT_SECONDS * FRAMES_PER_SECOND].T
    return np.column_stack([starts[first], starts[stop - 1] + WINDOW])
