"""Where the speech is, and what is safely not speech."""

from collections.abc import Callable

import numpy as np

from ..audio.segments import Segments, frame_mask, gaps, lengths, support
from ..audio.signal import LEVEL_FRAME, Signal, amplitude, to_samples
from ..settings import DetectorSettings
from . import loudness, silero
from .heard import Heard

Detector = Callable[[Signal, DetectorSettings], Heard]

# What any detector in the list finds is foreground.
DETECTORS: dict[str, tuple[Detector, ...]] = {
    "speech": (silero.detect,),
    "sound": (silero.detect, loudness.detect),
}
LEAST_CONTRAST_DB = 3


def find_speech(signal: Signal, settings: DetectorSettings) -> Heard:
    found = [detect(signal, settings) for detect in DETECTORS[settings.foreground]]
    segments = np.concatenate([heard.segments for heard in found])
    return Heard(support(segments, signal.length), any(heard.is_sure for heard in found))


def find_non_speech(speech: Segments, length: int, settings: DetectorSettings) -> Segments:
    """The gaps, less guards that keep out soft onsets and reverberant tails."""
    guards = np.array([-to_samples(settings.guard_before), to_samples(settings.guard_after)])
    between = gaps(speech + guards, length)
    return between[lengths(between) >= to_samples(settings.min_gap)]


def is_as_loud_as_speech(signal: Signal, speech: Segments, non_speech: Segments) -> bool:
    """Whether the "non-speech" is no background: music, or a voice that the detector missed."""
    voice, rest = (
        signal.levels[frame_mask(segments, len(signal.levels), LEVEL_FRAME)].astype(float)
        for segments in (speech, non_speech)
    )
    if not len(voice) or not len(rest):
        return False
    return bool(np.mean((rest * amplitude(LEAST_CONTRAST_DB)) ** 2) > np.mean(voice**2))
