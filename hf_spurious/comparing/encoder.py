"""A frozen wav2vec 2.0, or a model like it: each layer's mean over time."""

from importlib.metadata import version

import numpy as np
import torch
import xxhash

from ..audio.signal import RATE, to_samples
from ..cache import Cache
from ..errors import InputError
from ..hub.models import locate, state_of
from ..hub.transformers_models import transformers_loading, whole_network
from ..phrasing import quote
from ..runtime import Runtime

SECONDS_AT_ONCE = 10  # attention grows with the square of the length
VERSION = 1  # raise it when the same samples and weights would give another embedding
KIND = "a wav2vec 2.0 model, or a WavLM or HuBERT"


class Encoder:
    def __init__(self, model: str, runtime: Runtime) -> None:
        model = locate(model)
        with transformers_loading(model, KIND, "Comparing with wav2vec 2.0") as transformers:
            # First, since the extractor's loader hides why a download failed.
            config = transformers.AutoConfig.from_pretrained(model)
            self._extractor = transformers.AutoFeatureExtractor.from_pretrained(model)
            takes_samples = self._extractor.model_input_names[0] == "input_values"
            if not takes_samples or self._extractor.sampling_rate != RATE:
                raise InputError(f"{quote(model)} does not take samples at 16 kHz. Give {KIND}.")
            network = whole_network(transformers, model, config, KIND)
            self._network, self._device = network.eval().to(runtime.device), runtime.device
            self.layers, self.width = self._encode(np.zeros(RATE // 10, np.float32)).shape
        self._cache = Cache.here() if runtime.cache else None
        facts = VERSION, model, state_of(model), version("transformers"), runtime.device
        self._identity = " ".join(map(str, facts))

    def embed(self, samples: np.ndarray) -> np.ndarray:
        """(layers, width). Nothing is padded, so no other instance can change it."""
        key = f"{self._identity} {xxhash.xxh3_128_hexdigest(samples.tobytes())}"
        if self._cache and (kept := self._cache.get("rows", key)):
            return np.frombuffer(kept, np.float32).reshape(self.layers, self.width)
        parts = np.array_split(samples, -(-len(samples) // to_samples(SECONDS_AT_ONCE)))
        embedding = np.mean([self._encode(part) for part in parts], axis=0)
        if self._cache:
            self._cache.put("rows", key, embedding.tobytes())
        return embedding

    @torch.inference_mode()
    def _encode(self, samples: np.ndarray) -> np.ndarray:
        inputs = self._extractor(samples, sampling_rate=RATE, return_tensors="pt").input_values
        layers = self._network(inputs.to(self._device), output_hidden_states=True).hidden_states
        return torch.cat([layer.mean(dim=1) for layer in layers]).cpu().numpy()
