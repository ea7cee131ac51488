"""Kyutai's Pocket TTS, which clones a voice from some seconds of it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

import numpy as np
import soxr

from ...errors import InputError, PublicError
from ...extras import need
from ...hub.models import loading
from ...phrasing import quote

GATED = "kyutai/pocket-tts"
LANGUAGES = {
    "english": "en",
    "dutch": "nl",
    "french": "fr",
    "german": "de",
    "italian": "it",
    "portuguese": "pt",
    "spanish": "es",
}
KIND = f"a language of pocket-tts ({', '.join(LANGUAGES)}), or a model's .yaml file"


@dataclass(frozen=True)
class Pocket:
    name: str  # fit to publish
    model: str  # a language, or the path of a file
    language: str
    rate: int

    @classmethod
    def load(cls, model: str | None, language: str | None) -> Self:
        """A file does not say its language: that is `language`, or else English."""
        model = name = model or "english"
        if (file := Path(model).expanduser()).is_file():
            model, name = str(file.absolute()), "a local model"
            language = LANGUAGES.get(language or "english", language)
        else:
            language = LANGUAGES.get(model.partition("_")[0])
        if language is None:
            raise InputError(f"There is no model {quote(model)}. Give {KIND}.")
        return cls(name, model, language, _network(model).sample_rate)

    def say(
        self, phrases: Sequence[str], heard: np.ndarray, rate: int, rng: np.random.Generator
    ) -> Iterator[np.ndarray]:
        """In the voice that is `heard`."""
        import torch

        network = _network(self.model)
        prompt = torch.tensor(soxr.resample(heard, rate, self.rate), dtype=torch.float32)
        voice = network.get_state_for_audio_prompt(prompt[None] * (0.5 / prompt.abs().max()))
        for phrase in phrases:
            with torch.random.fork_rng(devices=[]):
                torch.manual_seed(int(rng.integers(2**31)))
                said = network.generate_audio(voice, phrase)
            yield said.numpy()


@lru_cache(1)
def _network(model: str) -> Any:
    import torch

    threads = torch.get_num_threads()
    pocket = need("pocket_tts", "cloning", "Cloning with pocket-tts")
    torch.set_num_threads(threads)  # the import sets one for the whole process
    is_file = Path(model).is_absolute()
    with loading(model if is_file else GATED, KIND):
        network = pocket.TTSModel.load_model(**{"config" if is_file else "language": model})
        if not (network.config.weights_path or network.config.flow_lm.weights_path):
            raise ValueError("it names no weights")
    if not network.has_voice_cloning:  # it has fallen back on weights that cannot clone
        raise PublicError(
            f"The weights of {GATED} that clone are gated. Accept their terms on its page on the "
            "Hub, then set HF_TOKEN, or log in with: hf auth login"
        )
    network.max_decoder_frames_per_call = 1  # or the rounding would follow its threads' timing
    return network
