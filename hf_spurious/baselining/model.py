"""The two classifiers. All that is random comes from the fit's own generator."""

from copy import deepcopy

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from .banks import Bank

HEADS, HEAD_WIDTH, HIDDEN_UNITS = 4, 16, 64
DROPOUT = 0.3
LEAST_DEVIATION = 1e-3
SCALING_ROWS = 128
TUNED_AT_ONCE = 2  # entries; an encoder's activations are large


def _weights(rng: np.random.Generator, *shape: int) -> nn.Parameter:
    """The last axis is the input."""
    bound = shape[-1] ** -0.5
    return nn.Parameter(torch.from_numpy(rng.uniform(-bound, bound, shape).astype(np.float32)))


class SummaryToken(nn.Module):
    """Self-attention over a learned token and the frames, worked out at the token alone.

    Nothing reads the frames' own outputs. And since one query serves every input, the keys and
    values need not be projected frame by frame.
    """

    def __init__(self, width: int, rng: np.random.Generator) -> None:
        super().__init__()
        self.token = _weights(rng, width)
        self.query, self.key, self.value = (
            _weights(rng, HEADS, HEAD_WIDTH, width) for _ in range(3)
        )

    def forward(self, frames: Tensor) -> Tensor:
        sought = ((self.query @ self.token)[:, None] @ self.key)[:, 0] * HEAD_WIDTH**-0.5
        own = (sought @ self.token).expand(len(frames), -1)[..., None]
        attention = torch.cat([own, (frames @ sought.T).mT], dim=2).softmax(dim=2)
        heard = attention[..., :1] * self.token + attention[..., 1:] @ frames
        return torch.einsum("bhw,hdw->bhd", heard, self.value).flatten(1)


class Tower(nn.Module):
    """From a bank's entries to logits. `rows` are for training, and set the scale of the frames."""

    mean: Tensor
    scale: Tensor

    def __init__(
        self, bank: Bank, rows: np.ndarray, classes: int, rng: np.random.Generator
    ) -> None:
        super().__init__()
        self.encoder = deepcopy(bank.tuned.network) if bank.tuned else nn.Identity()
        sample = bank.draw(rng.permutation(rows)[:SCALING_ROWS], rng)
        with torch.no_grad():
            parts = sample.split(TUNED_AT_ONCE if bank.tuned else len(sample))
            frames = torch.cat([self.encoder(part) for part in parts]).float()
        deviation, mean = torch.std_mean(frames, dim=(0, 1), correction=0)
        self.register_buffer("mean", mean)
        self.register_buffer("scale", 1 / deviation.clamp(LEAST_DEVIATION))
        is_text, width = frames.shape[1] == 1, frames.shape[2]
        self.pooling = nn.Flatten() if is_text else SummaryToken(width, rng)
        self.hidden = _weights(rng, HIDDEN_UNITS, width if is_text else HEADS * HEAD_WIDTH)
        self.output = nn.Parameter(torch.zeros(classes, HIDDEN_UNITS))
        self.hidden_bias = nn.Parameter(torch.zeros(HIDDEN_UNITS))
        self.output_bias = nn.Parameter(torch.zeros(classes))

    def forward(self, entries: Tensor, rng: np.random.Generator | None = None) -> Tensor:
        """With dropout, if there is a generator for it."""
        summary = self.pooling((self.encoder(entries).float() - self.mean) * self.scale)
        hidden = functional.linear(summary, self.hidden, self.hidden_bias).relu()
        if rng:
            kept = rng.random(hidden.shape, np.float32) >= DROPOUT
            hidden = hidden * torch.from_numpy(kept).to(hidden) / (1 - DROPOUT)
        return functional.linear(hidden, self.output, self.output_bias)


class Classifier(nn.Module):
    """A tower for speech; and if it is fused, one for text, and a gate between their logits."""

    def __init__(self, towers: list[Tower], classes: int) -> None:
        super().__init__()
        self.towers = nn.ModuleList(towers)
        self.gate, self.gate_bias = (nn.Parameter(torch.zeros(n)) for n in (2 * classes, 1))

    def forward(self, logits: list[Tensor], has_text: Tensor) -> Tensor:
        """A row with no transcript is judged by its speech alone."""
        if len(logits) == 1:
            return logits[0]
        speech, text = logits
        share = (torch.cat(logits, dim=1) @ self.gate + self.gate_bias).sigmoid() * has_text
        return torch.lerp(speech, text, share[:, None])

    def parameters_by_origin(self) -> tuple[list[Tensor], list[Tensor]]:
        """Our own, and the pretrained ones."""
        named = [(".encoder." in name, each) for name, each in self.named_parameters()]
        return [p for old, p in named if not old], [p for old, p in named if old]
