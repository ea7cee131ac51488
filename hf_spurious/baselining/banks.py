"""Each row's windows or pieces of text, on disk: as frames, or as inputs for an encoder to tune."""

import io
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from typing import Any, Self

import numpy as np
import torch
import xxhash
from torch import Tensor

from ..audio.store import RowArrays
from ..augmenting.spec import SpecAugment
from ..cache import Cache
from ..probes.cnn.crossval import torch_threads
from .encoders import Encoder
from .pool import Pool

SPEC_DRAWS = 4  # of each window, where the encoder is frozen and so cannot hear new ones
ROWS_AT_ONCE = 16
VALUES_AT_ONCE = 2**18  # 16 s of samples, or 30 s of mel frames
MOST_BYTES_HELD = 256 * 2**20


@dataclass(frozen=True)
class Bank:
    """An entry is one window or piece: (draws, ...), of which the first draw is unchanged."""

    entries: RowArrays
    device: str
    tuned: Encoder | None  # if the entries are its inputs, not its frames
    can_spec: bool

    @classmethod
    def of(
        cls, pool: Pool, encoder: Encoder, rows: Iterable[Any], spec: bool, is_tuned: bool
    ) -> Self:
        """`rows` gives what the encoder takes of each row, in the order of the source."""
        spec &= encoder.takes_mel
        found: Iterator[np.ndarray] = (encoder.prepare(row)[:, None] for row in rows)
        if not is_tuned:
            if spec:
                found = map(partial(_with_draws, seed=pool.cast.settings.seed), found)
            found = _encoded(pool, encoder, found)
        before = []  # blank transcripts, which cannot tell the shape of an entry
        for first in found:
            before.append(first)
            if len(first):
                break
        entries = RowArrays.collect(chain(before, found), before[-1][:0])
        entries = entries.take(np.argsort(np.argsort(pool.rows)))
        return cls(entries, encoder.device, encoder if is_tuned else None, spec)

    def draw(self, rows: np.ndarray, rng: np.random.Generator, spec: bool = False) -> Tensor:
        """One entry of each row."""
        places = self.entries.first[rows] + rng.integers(self.entries.count[rows])
        if not (spec and self.can_spec):
            return self.take(places)
        if not self.tuned:
            return self.take(places, 1 + rng.integers(SPEC_DRAWS, size=len(places)))
        drawn = self.entries.gather(places)[:, 0]
        return torch.from_numpy(_changed(drawn, rng)).to(self.device)

    def take(self, places: np.ndarray, draws: np.ndarray | int = 0) -> Tensor:
        values = self.entries.values[places, draws]
        if self.entries.values.nbytes > MOST_BYTES_HELD:
            self.entries.release()
        return torch.from_numpy(values).to(self.device)


def _changed(windows: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    spec, copy = SpecAugment(), windows.copy()
    for window in copy:
        spec.change(window, rng)
    return copy


def _with_draws(plain: np.ndarray, seed: int) -> np.ndarray:
    rng = np.random.default_rng([seed, xxhash.xxh3_64_intdigest(plain.tobytes())])
    return np.stack([plain[:, 0], *(_changed(plain[:, 0], rng) for _ in range(SPEC_DRAWS))], 1)


def _encoded(pool: Pool, encoder: Encoder, rows: Iterator[np.ndarray]) -> Iterator[np.ndarray]:
    runtime = pool.cast.runtime
    encode = partial(_frames, encoder, Cache.here() if runtime.cache else None)

    def each_draw(row: np.ndarray) -> np.ndarray:
        draws = [encode(row[:, draw]) for draw in range(row.shape[1])] if len(row) else []
        return np.stack(draws, axis=1) if draws else row

    with runtime.progress_bar("Encoding", len(pool), "row") as bar, torch_threads(runtime) as cores:
        while some := list(islice(rows, ROWS_AT_ONCE)):
            yield from cores.map(each_draw, some)
            bar.update(len(some))


@torch.inference_mode()
def _frames(encoder: Encoder, cache: Cache | None, inputs: np.ndarray) -> np.ndarray:
    key = f"{encoder.identity} {inputs.shape} {xxhash.xxh3_128_hexdigest(inputs.tobytes())}"
    if cache and (kept := cache.get("rows", key)):
        return np.load(io.BytesIO(kept))
    parts = torch.from_numpy(inputs).split(max(VALUES_AT_ONCE // inputs[0].size, 1))
    found = torch.cat([encoder.network(part.to(encoder.device)) for part in parts])
    frames = found.cpu().numpy().astype(np.float16)
    if cache:
        np.save(buffer := io.BytesIO(), frames)
        cache.put("rows", key, buffer.getvalue())
    return frames
