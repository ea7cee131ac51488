"""Where the speech is, and what is safely not speech."""

import numpy as np

from ..audio.segments import Segments, frame_mask, gaps, lengths
from ..audio.signal import LEVEL_FRAME, Signal, amplitude, to_samples
from ..settings import DetectorSettings
from . import loudness
from .heard import Heard
from .kinds import automatic
from .levelling import levelling_gain
from .second_pass import hear_again

LEAST_CONTRAST_DB = 3


def find_speech(signal: Signal, settings: DetectorSettings) -> Heard:
    """What any of the detectors hears."""
    return heard_in_full(_hear(signal, settings), signal, settings)


def heard_in_full(heard: Heard, signal: Signal, settings: DetectorSettings) -> Heard:
    """What the detectors heard, with any loud sounds and second pass that the settings add."""
    found = [heard]
    if settings.foreground == "sound":
        found.append(loudness.detect(signal))
    first = Heard.joined(found, signal.length)
    if not settings.second_pass or not first.is_sure:
        return first
    between = find_non_speech(first.segments, signal.length, settings)
    second = hear_again(signal, between, lambda rest: _hear(rest, settings))
    return Heard.joined([first, second], signal.length)


def _hear(signal: Signal, settings: DetectorSettings) -> Heard:
    gain = levelling_gain(signal)
    each = (detector.probabilities(signal, gain) for detector in automatic(settings))
    return Heard.joined((Heard.of(found, settings) for found in each), signal.length)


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
