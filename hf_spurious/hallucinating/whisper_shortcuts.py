"""Work that a Whisper of transformers can be spared. docs/baseline.md has what it costs."""

from functools import partial, wraps
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

# Of the encoder's frames, of 20 ms. At one in five, a sentence is often written over and over.
PADDING_KEPT_WHOLE, ONE_IN = 50, 3
LEAST_TOKENS, TOKENS_A_SECOND = 20, 20  # some scripts take a token for each byte
MOST_TOKENS = 440  # Whisper's 448, less its prompt


def encode_once(encoder: Any) -> None:
    """Whisper encodes a batch to guess its language, and would do so again to transcribe it."""
    forward, last = encoder.forward, list[Any]()

    @wraps(forward)
    def remembering(input_features: Any, *args: Any, **options: Any) -> Any:
        seen, encoded = last.pop() if last else (None, None)
        if seen is None or not seen.equal(input_features):
            encoded = forward(input_features, *args, **options)
            last.append((input_features, encoded))
        return encoded

    encoder.forward = remembering


def most_tokens(seconds: float) -> int:
    """More than anyone says in that time. One clip that loops would hold up its whole batch."""
    return min(LEAST_TOKENS + round(TOKENS_A_SECOND * seconds), MOST_TOKENS)


def thin_padding(encoder: Any) -> None:
    """Most of the 30 s that Whisper hears of a short clip is padding. Cut off, it makes it loop."""
    from transformers.modeling_outputs import BaseModelOutput

    @wraps(encoder.forward)
    def forward(input_features: Tensor, *_: Any, **__: Any) -> Any:
        return BaseModelOutput(torch.cat([*map(partial(_thinly_encoded, encoder), input_features)]))

    encoder.forward = forward


def stem(encoder: Any, mel: Tensor) -> Tensor:
    """(clips, frames, width): what the layers get, but for the positions."""
    return functional.gelu(encoder.conv2(functional.gelu(encoder.conv1(mel)))).mT


def _thinly_encoded(encoder: Any, mel: Tensor) -> Tensor:
    """One frame of padding stands for its neighbours, and draws the attention that all would."""
    hidden = stem(encoder, mel[None]) + encoder.embed_positions.weight
    is_sound = (mel != mel[:, -1:]).any(dim=0)
    whole = (len(is_sound) - int(is_sound.flip(0).int().argmax())) // 2 + PADDING_KEPT_WHOLE
    at = torch.arange(hidden.shape[1], device=mel.device)
    middle = (at - (at - whole) % ONE_IN + ONE_IN // 2).clamp(max=len(at) - 1)
    kept, back, counts = at.where(at < whole, middle).unique(
        return_inverse=True, return_counts=True
    )
    hidden, bias = hidden[:, kept], counts.log().to(hidden)[None, None, None]
    for layer in encoder.layers:
        hidden = layer(hidden, bias)
    return encoder.layer_norm(hidden)[:, back]
