"""Piper's fixed voices. The library is GPL, and is imported only when it is to speak."""

import json
import re
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

import numpy as np
import onnx
from huggingface_hub import hf_hub_download

from ...detectors.sessions import one_thread_session
from ...errors import InputError
from ...extras import need
from ...hub.models import loading
from ...phrasing import quote

VOICES, ENGLISH = "rhasspy/piper-voices", "en_US-ljspeech-medium"
NAME = re.compile(r"(([a-z]+)_[A-Z]+)-(\w+)-(x_low|low|medium|high)")
KIND = "a Piper voice, such as en_US-john-medium, or its .onnx file with the .onnx.json beside it"
NOISE = 2**20  # draws, which are enough for a minute and then come round again
# What `RandomNormalLike` does, with draws that we give it.
GIVEN_NOISE = """
<domain: "seeded", opset_import: ["" : 13]>
Noise (like, draws) => (noise) {
    zero = Constant <value_int = 0> ()
    one = Constant <value_int = 1> ()
    wanted = Size(like)
    given = Size(draws)
    counted = Range(zero, wanted, one)
    places = Mod(counted, given)
    flat = Gather(draws, places)
    shape = Shape(like)
    noise = Reshape(flat, shape)
}
"""


@dataclass(frozen=True)
class Piper:
    name: str  # fit to publish
    file: str
    language: str
    rate: int

    @classmethod
    def load(cls, voice: str | None) -> Self:
        need("piper", "tts", "The method tts")
        voice = voice or ENGLISH
        file, name = Path(voice).expanduser().absolute(), "a local voice"
        if parts := not file.is_file() and NAME.fullmatch(voice):
            locale, language, speaker, quality = parts.groups()
            stored = f"{language}/{locale}/{speaker}/{quality}/{voice}.onnx"
            with loading(VOICES, KIND):
                hf_hub_download(VOICES, f"{stored}.json")
                file, name = Path(hf_hub_download(VOICES, stored)), voice
        elif not file.is_file():
            raise InputError(f"There is no voice {quote(voice)}. Give {KIND}.")
        with loading(voice, KIND):
            config = _voice(str(file)).config
        language = re.split(r"[-_]", config.espeak_voice)[0]
        return cls(name, str(file), language, config.sample_rate)

    def say(self, text: str, rng: np.random.Generator) -> np.ndarray:
        from piper import SynthesisConfig

        voice = _voice(self.file)
        voice.session.rng = rng
        sentences = voice.synthesize(text, SynthesisConfig(normalize_audio=False))
        return np.concatenate([sentence.audio_float_array for sentence in sentences])


@lru_cache(1)
def _voice(file: str) -> Any:
    from piper import PiperConfig, PiperVoice

    config = PiperConfig.from_dict(json.loads(Path(f"{file}.json").read_bytes()))
    session: Any = _SeededSession(file)
    return PiperVoice(session, config)


class _SeededSession:
    """The graph's own noise would depend on what the worker had said before."""

    rng: np.random.Generator

    def __init__(self, file: str) -> None:
        model, noise = onnx.load(file), onnx.parser.parse_function(GIVEN_NOISE)
        self._inputs: list[str] = []
        for node in model.graph.node:
            if node.op_type == "RandomNormalLike":
                self._inputs.append(name := f"draws {len(self._inputs)}")
                node.domain, node.op_type = noise.domain, noise.name
                node.ClearField("attribute")
                node.input.append(name)
                model.graph.input.append(
                    onnx.helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, [NOISE])
                )
        noise.opset_import[0].version = next(o.version for o in model.opset_import if not o.domain)
        model.functions.append(noise)
        model.opset_import.append(onnx.helper.make_opsetid(noise.domain, 1))
        self._session = one_thread_session(model.SerializeToString())

    def run(self, outputs: list[str] | None, inputs: dict[str, np.ndarray]) -> list[np.ndarray]:
        draws = {name: self.rng.standard_normal(NOISE, np.float32) for name in self._inputs}
        return self._session.run(outputs, inputs | draws)
