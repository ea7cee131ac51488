"""SpecAugment: masks and a shift, drawn anew whenever a row is read for training."""

import threading
from collections.abc import Mapping
from typing import Any

import numpy as np
import torch

from ..errors import InputError
from ..extras import need
from ..phrasing import quote, quote_all

OF_BANDS = 128  # `bands` counts among this many
MOST_BANDS = 257  # a longer axis is taken for time
_GLOBAL_DRAWS = threading.Lock()


class SpecAugment:
    """Masks one run of mel bands and one of frames, and rolls the frames round.

    Call it on log-mel features of shape (..., bands, frames), or give it to
    `Dataset.with_transform` for the training split alone. Padding is left as it is.

    Args:
        column: The column of the features, in a batch.
        bands: At most this many of 128 bands are masked; of 80 bands, 80/128 as many.
        frames: At most this many frames are masked, and never over half of a clip.
        shift: The longest shift, either way, as a share of the clip.
        frames_first: Whether the features are (..., frames, bands).
        seed: Fixes the series of draws. Without one, they follow `torch.manual_seed`.
    """

    def __init__(
        self,
        column: str = "input_features",
        *,
        bands: int = 60,
        frames: int = 60,
        shift: float = 0.5,
        frames_first: bool = False,
        seed: int | None = None,
    ) -> None:
        if not (0 <= bands <= OF_BANDS and frames >= 0 and 0 <= shift <= 1):
            raise InputError(
                f"SpecAugment cannot take bands={bands}, frames={frames}, shift={shift}. Give 0 to "
                f"{OF_BANDS} bands, 0 or more frames, and a shift from 0 to 1."
            )
        need("transformers", "transformers", "SpecAugment")
        self.column, self.bands, self.frames, self.shift = column, bands, frames, shift
        self.frames_first, self.seed, self._calls = frames_first, seed, 0

    def __call__(self, given: Any, lengths: Any = None) -> Any:
        """A changed copy of an array, a tensor, or a batch of a `Dataset`.

        `lengths` counts each clip's frames before its padding. By default the batch's
        `attention_mask` says, or else the frames of one value at the end are padding.
        """
        if not isinstance(given, Mapping):
            return self._features(given, lengths)
        if self.column not in given:
            if len(given) == 1:  # `dataset["label"]` passes that column alone
                return given
            raise InputError(
                f"The rows have no column {quote(self.column)}, only {quote_all(given)}. "
                "Name the log-mel features with SpecAugment(column=...)."
            )
        features, masks = given[self.column], given.get("attention_mask")
        if not (isinstance(features, list) and np.ndim(features[:1]) == 3):
            return {**given, self.column: self._features(features, lengths, masks)}
        nothing = [None] * len(features)  # the rows may differ in length
        lengths, masks = (nothing if each is None else each for each in (lengths, masks))
        return {**given, self.column: list(map(self._features, features, lengths, masks))}

    def _features(self, given: Any, lengths: Any, mask: Any = None) -> Any:
        if isinstance(given, torch.Tensor):
            changed = self._features(given.detach().float().cpu().numpy(), lengths, mask)
            return torch.from_numpy(changed).to(given)
        copy = np.array(given, getattr(given, "dtype", np.float32))
        clips = copy.swapaxes(-1, -2) if self.frames_first and copy.ndim > 1 else copy
        if clips.ndim < 2 or clips.shape[-2] > MOST_BANDS:
            raise InputError(
                f"SpecAugment takes log-mel features as (bands, frames), not shape {copy.shape}. "
                "Run the feature extractor first; if the frames come first, pass frames_first=True."
            )
        if lengths is None and mask is not None and np.shape(mask)[-1] == clips.shape[-1]:
            lengths = torch.as_tensor(mask).sum(-1)
        if lengths is not None:
            lengths = np.broadcast_to(torch.as_tensor(lengths).cpu().numpy(), clips.shape[:-2])
        rng = self._next_rng()
        for at in np.ndindex(clips.shape[:-2]):
            length = _unpadded(clips[at]) if lengths is None else int(lengths[at])
            self.change(clips[at][:, :length], rng)
        return copy

    def change(self, clip: np.ndarray, rng: np.random.Generator) -> None:
        """In place, one (bands, frames) clip with no padding."""
        if not clip.size:
            return
        bands, frames = clip.shape
        # Zero, the usual filling, is loud in features that are not centred.
        mean, reach = clip.mean(dtype=float), int(self.shift * frames)
        clip[:] = np.roll(clip, rng.integers(-reach, reach + 1), axis=1)
        clip[_mask(bands, self.bands * bands // OF_BANDS, rng)] = mean
        clip[:, _mask(frames, min(self.frames, frames // 2), rng)] = mean

    def _next_rng(self) -> np.random.Generator:
        """A loader copies us into each worker for each epoch, and gives each a seed of its own."""
        if self.seed is None:
            return np.random.default_rng(int(torch.randint(2**62, ())))
        worker = torch.utils.data.get_worker_info()
        self._calls += 1
        return np.random.default_rng([self.seed, self._calls, worker.seed if worker else 0])


def _unpadded(clip: np.ndarray) -> int:
    """Whisper fills 30 s with frames whose bands all hold one value."""
    return int(np.flatnonzero((clip != clip[-1:, -1:]).any(axis=0)).max(initial=-1)) + 1


def _mask(size: int, widest: int, rng: np.random.Generator) -> np.ndarray:
    """As Whisper's own training draws it. That uses NumPy's global state, so we lend it ours."""
    from transformers.models.whisper.modeling_whisper import _compute_mask_indices

    if not (width := int(rng.integers(widest + 1))):
        return np.zeros(size, bool)
    with _GLOBAL_DRAWS:
        before = np.random.get_state()  # noqa: NPY002
        np.random.seed(rng.integers(2**32))  # noqa: NPY002
        try:
            return _compute_mask_indices((1, size), 0, width, min_masks=1)[0]
        finally:
            np.random.set_state(before)  # noqa: NPY002
