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
        rng, scene, rate = np.random.default_rng(self.seed), self.scene, own.form.rate
        speech, pauses = scene.heard(own)
        said = self.talker.say(pieces(self.text, len(scene.pauses) + 1), speech, rate, rng)
        return scene.staged(said, self.talker.rate, scene.room(speech, pauses, rate), own.form, rng)
