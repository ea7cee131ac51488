"""The work on one recording: each detector runs once, and every setting is read from that."""

from collections.abc import Iterable, Sequence
from contextlib import closing
from functools import cache
from typing import NamedTuple

import numpy as np

from ..audio.cutting import Cutter
from ..audio.segments import Segments, gaps, lengths, support
from ..audio.signal import RATE, Signal
from ..detectors import find_non_speech, heard_in_full
from ..detectors.heard import Heard
from ..detectors.kinds import Detector, automatic
from ..detectors.levelling import levelling_gain
from ..errors import UnreadableAudioError
from ..measure.batches import Task
from ..metrics.leakage import shares
from ..regions.placing import Regions
from ..settings import DetectorSettings
from .excerpts import Excerpt

REFERENCE = "\0reference"  # its key among a row's columns


class Scored(NamedTuple):
    shares: np.ndarray  # (settings, 2): speech leaked, and non-speech missed
    seconds: tuple[float, float]  # of speech and of non-speech in the reference
    excerpt: Excerpt


def score_batch(tasks: Iterable[Task], tried: Sequence[DetectorSettings]) -> list[Scored | str]:
    """A row that cannot be read gives the reason."""
    results: list[Scored | str] = []
    with closing(Cutter()) as cutter:
        for audio, columns in tasks:
            try:
                _, signal = cutter.decode(audio)
            except UnreadableAudioError as error:
                results.append(str(error))
                continue
            with signal:
                results.append(_score(signal, columns[REFERENCE], tried))
    return results


def _score(signal: Signal, reference: Regions, tried: Sequence[DetectorSettings]) -> Scored:
    speech = support(reference.speech, signal.length)
    non_speech = gaps(reference.turns, signal.length)
    called = non_speech_by_each(signal, tried)
    each = np.array([shares(own, speech, non_speech) for own in called])
    seconds = float(lengths(speech).sum() / RATE), float(lengths(non_speech).sum() / RATE)
    return Scored(each, seconds, Excerpt.of(signal, speech, non_speech, called))


def non_speech_by_each(signal: Signal, tried: Sequence[DetectorSettings]) -> list[Segments]:
    """What `find_speech` and `find_non_speech` give for each of the settings."""
    gain = levelling_gain(signal)

    @cache
    def probabilities(detector: Detector) -> np.ndarray:
        return detector.probabilities(signal, gain)

    @cache
    def hear(detector: Detector, start: float, end: float) -> Heard:
        thresholds = DetectorSettings(speech_threshold=start, silence_threshold=end)
        return Heard.of(probabilities(detector), thresholds)

    def non_speech(settings: DetectorSettings) -> Segments:
        thresholds = settings.speech_threshold, settings.silence_threshold
        parts = [hear(detector, *thresholds) for detector in automatic(settings)]
        heard = heard_in_full(Heard.joined(parts, signal.length), signal, settings)
        return find_non_speech(heard.segments, signal.length, settings)

    return list(map(non_speech, tried))
