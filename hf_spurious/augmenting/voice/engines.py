"""A converter of voices, by any engine."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, Protocol, TypeAlias

import numpy as np
import soxr

from ...audio.segments import Segments
from ...audio.signal import RATE
from ...runtime import Runtime
from ...writing import NewAudio
from ..cast import Cast
from .excerpts import each_speaker
from .openvoice import OpenVoice
from .options import VoiceOptions
from .pieces import converted
from .world import World

Voice: TypeAlias = Any  # small, and only the engine that described it can read it


class Engine(Protocol):
    """Works on mono samples at its own rate. It pickles without its weights."""

    @property
    def name(self) -> str: ...

    @property
    def rate(self) -> int: ...

    def describe(self, samples: np.ndarray) -> Voice:
        """Raises `TooLittleSpeechError`."""

    def convert(self, samples: np.ndarray, source: Voice, target: Voice) -> np.ndarray:
        """As many samples, at any level."""


@dataclass(frozen=True)
class Converter:
    engine: Engine

    @property
    def name(self) -> str:
        return self.engine.name

    def describe(self, samples: np.ndarray, rate: int) -> Voice:
        """From some seconds of mono speech. Raises `TooLittleSpeechError`."""
        return self.engine.describe(soxr.resample(samples.reshape(-1), rate, self.engine.rate))

    def convert(
        self, audio: NewAudio, source: Voice, target: Voice, speech: Segments | None = None
    ) -> NewAudio:
        """In the same form and length, and as loud from moment to moment.

        `speech` counts samples at 16 kHz. What lies outside it stays exactly as it is, and the
        steady sound that is heard there goes on under the new voice.
        """
        rate, engine = audio.form.rate, self.engine
        spoken = None if speech is None else speech.astype(np.int64) * rate // RATE
        blocks = converted(
            audio, spoken, lambda samples: engine.convert(samples, source, target), engine.rate
        )
        return NewAudio(blocks, audio.form)


def load_converter(options: VoiceOptions, runtime: Runtime) -> Converter:
    """Fails now if a library or the weights are missing."""
    if options.voice_engine == "openvoice":
        return Converter(OpenVoice.load(options.voice_model, runtime.device))
    return Converter(World.load())


def voices_of(
    cast: Cast, converter: Converter, speakers: Mapping[str, list[int]]
) -> dict[str, Voice]:
    """From 30 s of the speech in each speaker's rows. A speaker with too little is absent."""
    return each_speaker(cast, speakers, partial(converter.describe, rate=RATE), "Describing voices")
