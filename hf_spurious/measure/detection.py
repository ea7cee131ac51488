"""What the detector found in one row, and the Arrow columns that store it."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from ..audio.segments import NO_SEGMENTS, Segments
from ..audio.signal import RATE, Signal
from ..column_names import DETECTION_COLUMNS
from ..detectors import find_non_speech, find_speech, is_as_loud_as_speech
from ..reasons import LOUD_NON_SPEECH, NO_SPEECH, UNREADABLE
from ..settings import DetectorSettings

# Raise it when the same audio and settings would give other columns: caches are keyed by it.
METHOD_VERSION = 1


@dataclass(frozen=True)
class Detection:
    speech: Segments
    non_speech: Segments
    length: int  # samples
    settings: str
    digest: str  # of the samples, so that segments are never reused for other audio
    problem: str = ""  # why the row is no evidence
    error: str = ""

    @classmethod
    def of(cls, signal: Signal, settings: DetectorSettings, known: Self | None = None) -> Self:
        """Detect, unless `known` was made from this audio with these settings."""
        if known and (known.digest, known.settings) == (signal.digest, stamp(settings)):
            return known
        heard = find_speech(signal, settings)
        speech = heard.segments if heard.is_sure else NO_SEGMENTS
        non_speech = find_non_speech(heard.segments, signal.length, settings)
        is_loud = is_as_loud_as_speech(signal, speech, non_speech)
        problem = NO_SPEECH if not len(speech) else LOUD_NON_SPEECH if is_loud else ""
        return cls(speech, non_speech, signal.length, stamp(settings), signal.digest, problem)

    @classmethod
    def failed(cls, error: Exception, settings: DetectorSettings) -> Self:
        return cls(NO_SEGMENTS, NO_SEGMENTS, 0, stamp(settings), "", UNREADABLE, str(error))

    @property
    def detector_settings(self) -> DetectorSettings:
        values = json.loads(self.settings)
        return DetectorSettings(**{name: values[name] for name in values.keys() - {"version"}})

    def to_columns(self) -> dict[str, Any]:
        """Segments are arrays, which keep their type when empty. Lists of dicts would lose it."""
        return {
            "speech_segments": self.speech / RATE,
            "non_speech_segments": self.non_speech / RATE,
            "speech_detection": {
                "seconds": self.length / RATE,
                "problem": self.problem,
                "error": self.error,
                "settings": self.settings,
                "audio_digest": self.digest,
            },
        }

    @classmethod
    def from_columns(cls, row: Mapping[str, Any]) -> Self | None:
        if any(row.get(name) is None for name in DETECTION_COLUMNS):
            return None
        facts = row["speech_detection"]
        return cls(
            speech=_to_samples(row["speech_segments"]),
            non_speech=_to_samples(row["non_speech_segments"]),
            length=round(float(facts["seconds"]) * RATE),
            settings=str(facts["settings"]),
            digest=str(facts["audio_digest"]),
            problem=str(facts["problem"]),
            error=str(facts["error"]),
        )


def stamp(settings: DetectorSettings) -> str:
    values = settings.model_dump(include=set(DetectorSettings.model_fields))
    return json.dumps({"version": METHOD_VERSION, **values}, sort_keys=True)


def _to_samples(cell: Any) -> Segments:
    seconds = np.array([(float(start), float(end)) for start, end in cell])
    return np.rint(seconds * RATE).astype(np.int64).reshape(-1, 2)
