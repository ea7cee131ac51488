"""One new row, as a worker makes it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...writing import Form, NewAudio
from ..voice.engines import Converter, Voice
from .piper import Piper
from .pocket import Pocket
from .scene import Scene
from .spoken import pieces


@dataclass(frozen=True)
class Revoiced:
    """A fixed voice, and then its conversion. It speaks as `Pocket` does."""

    piper: Piper
    converter: Converter
    source: Voice
    target: Voice

    @property
    def rate(self) -> int:
        return self.piper.rate

    def say(
        self, phrases: Sequence[str], heard: np.ndarray, rate: int, rng: np.random.Generator
    ) -> Iterator[np.ndarray]:
        for phrase in phrases:
            said = NewAudio([self.piper.say(phrase, rng)[:, None]], Form(self.rate))
            converted = self.converter.convert(said, self.source, self.target)
            yield np.concatenate(list(converted.blocks))[:, 0]


@dataclass(frozen=True)
class Spoken:
    text: str
    talker: Revoiced | Pocket
    scene: Scene
    seed: int
    engine: str
    donor: str
    columns: Mapping[str, Any]
    source: None = None

    def made(self, own: NewAudio) -> NewAudio:
        rng, sound = np.random.default_rng(self.seed), self.scene.heard(own)
        phrases = pieces(self.text, len(self.scene.pauses) + 1)
        said = self.talker.say(phrases, sound.voice, own.form.rate, rng)
        return self.scene.staged(said, self.talker.rate, sound, rng)
