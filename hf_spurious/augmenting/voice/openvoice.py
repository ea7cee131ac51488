"""OpenVoice v2's tone colour converter (Qin and others, 2023), through coqui-tts."""

import json
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

import numpy as np
import soxr
import xxhash
from huggingface_hub import snapshot_download

from ...audio.signal import RATE
from ...extras import need
from ...hub.models import loading, locate
from .pitch import voiced_enough

DEFAULT_MODEL = "myshell-ai/OpenVoiceV2"
CHECKPOINT, CONFIG, INNER = "checkpoint.pth", "config.json", "converter"
KIND = f"OpenVoice v2's converter: a folder with {CHECKPOINT} and {CONFIG}"


@dataclass(frozen=True)
class OpenVoice:
    model: str
    device: str
    rate: int
    name = "openvoice"

    @classmethod
    def load(cls, model: str | None, device: str) -> Self:
        found = DEFAULT_MODEL if model is None else locate(model)
        return cls(found, device, _network(found, device).config.audio.input_sample_rate)

    def describe(self, samples: np.ndarray) -> np.ndarray:
        voiced_enough(soxr.resample(samples, self.rate, RATE))
        levelled = samples * (0.5 / np.abs(samples).max())
        return _network(self.model, self.device).extract_se(levelled)[0].cpu().numpy()

    def convert(self, samples: np.ndarray, source: np.ndarray, target: np.ndarray) -> np.ndarray:
        import torch

        network = _network(self.model, self.device)
        padded = np.pad(samples, (0, network.config.audio.fft_size))
        voices = {"g_src": source, "g_tgt": target}
        given = {name: torch.tensor(voice, device=self.device) for name, voice in voices.items()}
        # Its encoder draws noise, which must not depend on the rows that came before.
        with torch.random.fork_rng([] if self.device == "cpu" else None):
            torch.manual_seed(xxhash.xxh32_intdigest(padded.tobytes()))
            made = network.inference(network.extract_se(padded)[1], given)["model_outputs"]
        return made[0, 0, : len(samples)].cpu().numpy().astype(float)


@lru_cache(1)
def _network(model: str, device: str) -> Any:
    models = need("TTS.vc.models.openvoice", "openvoice", "OpenVoice")
    with loading(model, KIND):
        folder = _folder(model)
        stated = json.loads((folder / CONFIG).read_text(encoding="utf-8"))["model"]
        stated.setdefault("zero_g", False)  # as its makers read a file that does not say
        config = models.OpenVoiceConfig()
        config.model_args.update({k: v for k, v in stated.items() if k in config.model_args})
        network = models.OpenVoice(config)
        network.load_checkpoint(config, folder / CHECKPOINT, eval=True)
    return network.to(device)


def _folder(model: str) -> Path:
    if not (path := Path(model)).is_absolute():
        files = [f"{inner}{name}" for inner in ("", f"{INNER}/") for name in (CHECKPOINT, CONFIG)]
        path = Path(snapshot_download(model, allow_patterns=files))
    return next(filter(Path.is_dir, (path / INNER, path, path.parent)))
