"""Pretrained encoders. Each prepares its inputs as arrays, and turns them into a few frames."""

from collections.abc import Sequence
from importlib.metadata import version
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ..audio.signal import RATE
from ..errors import InputError
from ..hallucinating.whisper_shortcuts import stem
from ..hub.models import locate, state_of
from ..hub.transformers_models import transformers_loading, whole_network
from ..phrasing import quote

VERSION = 2  # raise it when the same inputs and weights would give other frames
FRAMES = 25  # kept of a window, each the mean of its neighbours
MOST_TOKENS, MOST_PIECES = 512, 16  # of a transcript, which is read piece by piece
PADDING = -1
SPEECH = "a Whisper, wav2vec 2.0, HuBERT or WavLM model"
TEXT = "a text encoder. If it has code of its own that you trust, add --trust-remote-code"


class Encoder:
    network: nn.Module  # from prepared inputs to (inputs, frames, width)
    takes_mel = False

    def __init__(self, model: str, network: nn.Module, device: str) -> None:
        self.network, self.device = network.eval().to(device), device
        facts = "baseline", VERSION, model, state_of(model), version("transformers"), device
        self.identity = " ".join(map(str, facts))

    def prepare(self, given: Any) -> np.ndarray:
        """One row's windows or pieces, along the first axis."""
        raise NotImplementedError


class SpeechEncoder(Encoder):
    def __init__(self, model: str, device: str) -> None:
        model = locate(model)
        with transformers_loading(model, SPEECH, "baseline") as transformers:
            config = transformers.AutoConfig.from_pretrained(model, trust_remote_code=False)
            self._extractor = transformers.AutoFeatureExtractor.from_pretrained(
                model, trust_remote_code=False
            )
            self.takes_mel = config.model_type == "whisper"
            takes_samples = self._extractor.model_input_names[0] == "input_values"
            if not (self.takes_mel or takes_samples) or self._extractor.sampling_rate != RATE:
                raise InputError(f"{quote(model)} does not take speech at 16 kHz. Give {SPEECH}.")
            loaded = whole_network(transformers, model, config, SPEECH)
            network = _Whisper(loaded.encoder) if self.takes_mel else _Waveform(loaded)
            super().__init__(model, network, device)

    def prepare(self, given: np.ndarray) -> np.ndarray:
        prepared = self._extractor(
            list(given), sampling_rate=RATE, padding="longest", return_tensors="np"
        )
        return prepared[self._extractor.model_input_names[0]].astype(np.float16)


class TextEncoder(Encoder):
    def __init__(self, model: str, device: str, trust_remote_code: bool) -> None:
        model, trust = locate(model), {"trust_remote_code": trust_remote_code}
        with transformers_loading(model, TEXT, "baseline") as transformers:
            config = transformers.AutoConfig.from_pretrained(model, **trust)
            self._tokenizer = transformers.AutoTokenizer.from_pretrained(model, **trust)
            loaded = whole_network(transformers, model, config, TEXT, **trust)
            if loaded.main_input_name != "input_ids":
                raise InputError(f"{quote(model)} does not take text. Give {TEXT}.")
            network = _Text(loaded.get_encoder() if config.is_encoder_decoder else loaded)
            super().__init__(model, network, device)
        positions = getattr(config, "max_position_embeddings", MOST_TOKENS)
        self._tokens = min(MOST_TOKENS, self._tokenizer.model_max_length, positions)

    def prepare(self, given: str) -> np.ndarray:
        """A blank transcript has no piece."""
        cut = {"truncation": True, "max_length": self._tokens, "return_overflowing_tokens": True}
        pieces = self._tokenizer([given], **cut)["input_ids"] if given.strip() else []
        prepared = np.full((min(len(pieces), MOST_PIECES), self._tokens), PADDING, np.int32)
        for own, at in zip(prepared, np.linspace(0, len(pieces) - 1, len(prepared)), strict=True):
            own[: len(pieces[round(at)])] = pieces[round(at)]
        return prepared


class _Whisper(nn.Module):
    """Its encoder on the window alone. Padding to 30 s would show the length, and cost the time."""

    def __init__(self, encoder: Any) -> None:
        super().__init__()
        self.encoder = encoder

    def forward(self, mel: Tensor) -> Tensor:
        encoder = self.encoder
        hidden = stem(encoder, mel.float())
        layers = [hidden]
        hidden = hidden + encoder.embed_positions.weight[: hidden.shape[1]]
        for layer in encoder.layers:
            layers.append(hidden := layer(hidden, None))
        return _mean_of_layers(layers)


class _Waveform(nn.Module):
    """The lower half of its layers. The upper ones turn to the words, which the text gives."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        if layers := getattr(getattr(model, "encoder", None), "layers", None):
            del layers[(len(layers) + 1) // 2 :]
        self.model = model

    def forward(self, samples: Tensor) -> Tensor:
        return _mean_of_layers(self.model(samples.float(), output_hidden_states=True).hidden_states)


class _Text(nn.Module):
    """One frame: the mean over the tokens."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model

    def forward(self, tokens: Tensor) -> Tensor:
        tokens = tokens[:, (tokens != PADDING).any(dim=0)].long()
        mask = tokens != PADDING
        hidden = self.model(input_ids=tokens.clamp(min=0), attention_mask=mask.long())[0]
        return (mask / mask.sum(dim=1, keepdim=True))[:, None] @ hidden


def _mean_of_layers(layers: Sequence[Tensor]) -> Tensor:
    """A recogniser's last layer holds the words, and little of the voice."""
    alike = [_few_frames(functional.layer_norm(each, each.shape[-1:])) for each in layers]
    return torch.stack(alike).mean(dim=0)


def _few_frames(hidden: Tensor) -> Tensor:
    parts = hidden.tensor_split(min(FRAMES, hidden.shape[1]), dim=1)
    return torch.stack([part.mean(dim=1) for part in parts], dim=1)
