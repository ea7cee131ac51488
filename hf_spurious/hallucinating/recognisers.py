"""The recogniser under test: a transformers model, or a function."""

import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import numpy as np
import soxr
import xxhash

from ..audio.signal import RATE
from ..errors import InputError, is_out_of_memory
from ..hub.models import locate, state_of
from ..hub.transformers_models import quiet_transformers, transformers_loading
from ..phrasing import encodable, quote
from ..results.hallucination import Model

Function = Callable[[np.ndarray], str]
GivenModel = str | os.PathLike[str] | Function
FUNCTION_NAME = re.compile(r"[\w.]{2,}:[\w.]+")  # one letter would be a drive
KIND = "a speech recogniser that transformers can load with no remote code"
WHISPER_BATCH = 8


@dataclass(frozen=True)
class Recogniser:
    model: Model
    name: str  # as the user knows it
    hear: Callable[[list[np.ndarray]], list[Any]]
    batch: int = 1

    def transcribe(self, clips: Iterable[np.ndarray]) -> Iterator[str]:
        waiting = iter(clips)
        while batch := [clip.astype(np.float32) for clip in islice(waiting, self.batch)]:
            try:
                texts = self.hear(batch)
            except Exception as error:
                if is_out_of_memory(error):
                    raise
                raise InputError(
                    f"The recogniser {quote(self.name)} raised {type(error).__name__}: "
                    f"{quote(error)}. It gets a float32 array of mono samples at 16 kHz. "
                    "--traceback shows where."
                ) from error
            yield from map(self._as_text, texts)

    def _as_text(self, text: Any) -> str:
        if not isinstance(text, str):
            raise InputError(
                f"The recogniser {quote(self.name)} returned {type(text).__name__}, not text. "
                'Return the transcript as one string, and "" for no words.'
            )
        return encodable(text)


def load_recogniser(
    model: GivenModel, language: str | None, device: str, is_hurried: bool = False
) -> Recogniser:
    """A hurried Whisper is about as right as it was, but may write other words."""
    if isinstance(model, str) and FUNCTION_NAME.fullmatch(model) and not Path(model).exists():
        return _from_function(_imported(model), model, language)
    if callable(model):
        named = model if hasattr(model, "__qualname__") else type(model)
        return _from_function(model, f"{named.__module__}:{named.__qualname__}", language)
    if not isinstance(model, str | os.PathLike):
        raise InputError(f"The model is a name, a folder or a function, not {quote(model)}.")
    return _from_transformers(locate(model), language, device, is_hurried)


def _imported(name: str) -> Function:
    """The working folder is searched too, as `python -m` would."""
    if (here := str(Path.cwd())) not in sys.path:
        sys.path.append(here)
    try:
        function = resolve_name(name)
    except Exception as error:
        raise InputError(
            f"Cannot import {quote(name)} ({type(error).__name__}: {quote(error)}). "
            "Write package.module:function, with no .py."
        ) from error
    if not callable(function):
        raise InputError(f"{quote(name)} is no function. Name one from samples to text.")
    return function


def _from_function(function: Function, name: str, language: str | None) -> Recogniser:
    if language:
        raise InputError("A function chooses its own language. Leave out --language.")
    model = Model(kind="function", name=None, id=_digest(name))
    return Recogniser(model, name, lambda batch: [function(samples) for samples in batch])


def _from_transformers(
    name: str, language: str | None, device: str, is_hurried: bool
) -> Recogniser:
    with transformers_loading(name, KIND, "A model by name") as transformers:
        stored = transformers.AutoConfig.from_pretrained(
            name, trust_remote_code=False
        ).architectures
        pipeline = transformers.pipeline(
            "automatic-speech-recognition",
            name,
            device=device,
            dtype="float32",
            trust_remote_code=False,
        )
        if stored and type(pipeline.model).__name__ not in stored:  # its head would be random
            raise ValueError(f"it is a {stored[0]}, which writes no text")
    from .whisper_shortcuts import encode_once, most_tokens, thin_padding  # they import torch

    options = _decoding(pipeline.model, language)
    is_whisper = pipeline.model.config.model_type == "whisper"
    if is_hurried := is_hurried and is_whisper:
        thin_padding(pipeline.model.get_encoder())
    if "task" in options and not language:
        encode_once(pipeline.model.get_encoder())

    def hear(clips: list[np.ndarray]) -> list[str]:
        most = {"max_new_tokens": most_tokens(max(map(len, clips)) / RATE)} if is_hurried else {}
        return _run(pipeline, options | most, clips)

    # Whisper pads every clip to 30 s. In other models, a batch's padding can change the text.
    batch = WHISPER_BATCH if is_whisper else 1
    if Path(name).is_absolute():
        model = Model(kind="local", name=None, id=_digest(name), language=language)
    else:
        revision = state if (state := state_of(name)) != name else None
        model = Model(kind="hub", name=name, id=name, revision=revision, language=language)
    return Recogniser(model, name, hear, batch)


def _decoding(network: Any, language: str | None) -> dict[str, Any]:
    """The model's own way of decoding. The pipeline would add five beams."""
    config = network.generation_config if network.can_generate() else None
    options = {"num_beams": config.num_beams or 1, "do_sample": False} if config else {}
    if network.config.model_type == "whisper" and getattr(config, "is_multilingual", False):
        options["task"] = "transcribe"
        return options | ({"language": _whisper_language(config, language)} if language else {})
    if language:
        raise InputError(
            "Only a multilingual Whisper takes --language. Leave it out, or pass a function that "
            "sets the model's language."
        )
    return options


def _whisper_language(config: Any, language: str) -> str:
    from transformers.models.whisper.tokenization_whisper import TO_LANGUAGE_CODE

    code = TO_LANGUAGE_CODE.get(language.lower(), language.lower())
    if f"<|{code}|>" not in config.lang_to_id:
        raise InputError(
            f"This Whisper has no language {quote(language)}. Give a code, such as en."
        )
    return code


def _run(pipeline: Any, options: dict[str, Any], batch: list[np.ndarray]) -> list[str]:
    rate = pipeline.feature_extractor.sampling_rate
    batch = batch if rate == RATE else [soxr.resample(samples, RATE, rate) for samples in batch]
    with quiet_transformers():
        results = pipeline(batch, batch_size=len(batch), generate_kwargs=options)
    return [result["text"] for result in results]


def _digest(name: str) -> str:
    return xxhash.xxh32_hexdigest(encodable(name).encode())
