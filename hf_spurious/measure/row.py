"""The work on one row."""

from dataclasses import dataclass, field

import numpy as np

from ..audio.decode import decode
from ..audio.header import Header
from ..audio.mfcc import NO_FRAMES, mfcc_within
from ..audio.profile import PROFILE_SIZE, sound_profile
from ..audio.stored import StoredAudio
from ..errors import UnreadableAudioError
from ..settings import DetectorSettings
from .detection import Detection


@dataclass(frozen=True)
class MeasuredRow:
    detection: Detection
    header: Header | None = None
    frames: np.ndarray = field(default_factory=lambda: NO_FRAMES)
    profile: np.ndarray = field(default_factory=lambda: np.zeros(PROFILE_SIZE, np.float32))


def detect_row(
    audio: StoredAudio, settings: DetectorSettings, known: Detection | None = None
) -> Detection:
    try:
        _, signal = decode(audio)
    except UnreadableAudioError as error:
        return Detection.failed(error, settings)
    with signal:
        return Detection.of(signal, settings, known)


def measure_row(
    audio: StoredAudio, settings: DetectorSettings, known: Detection | None = None
) -> MeasuredRow:
    try:
        header, signal = decode(audio)
    except UnreadableAudioError as error:
        return MeasuredRow(Detection.failed(error, settings))
    with signal:
        found = Detection.of(signal, settings, known)
        frames = mfcc_within(signal, found.non_speech)
        return MeasuredRow(found, header, frames, sound_profile(signal))
