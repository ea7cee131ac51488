"""Audio as a row holds it, before decoding."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import numpy as np


@dataclass(frozen=True)
class Waveform:
    """Audio that someone else has decoded."""

    samples: np.ndarray
    rate: int


# A file's bytes, its path or URL, a waveform, or nothing.
StoredAudio = bytes | str | Waveform | None


class Time(NamedTuple):
    """A place in a recording. Samples are at the file's own rate, which only the file knows."""

    seconds: float = 0
    samples: float = 0

    def sample(self, rate: int) -> int:
        return round(self.seconds * rate + self.samples)


class Edit(Protocol):
    """Changes a span's blocks as they are decoded. Its `repr` is part of the cache's key."""

    @property
    def before(self) -> tuple[int, int]:
        """The span's samples without it, and their rate."""

    def applied(
        self, blocks: Iterable[tuple[np.ndarray, int]]
    ) -> Iterator[tuple[np.ndarray, int]]: ...


@dataclass(frozen=True)
class Span:
    """Part of a recording."""

    audio: StoredAudio
    recording: str  # the same for all of its spans
    start: Time = Time()  # noqa: RUF009
    end: Time | None = None  # None: the recording's
    channels: tuple[int, ...] = ()  # from 0; all of them, if empty
    fault: str = ""  # why its times cannot be read
    edit: Edit | None = None


RowAudio = StoredAudio | Span


def whole(audio: RowAudio) -> StoredAudio:
    return audio.audio if isinstance(audio, Span) else audio


def stored_audio(cell: Any) -> StoredAudio:
    """The audio in a cell of a data set, in any of the forms that `datasets` uses."""
    # A decoder from `datasets` keeps the file that it came from, and we need the file's header.
    cell = getattr(cell, "_hf_encoded", None) or cell
    if hasattr(cell, "get_all_samples"):
        decoded = cell.get_all_samples()
        return Waveform(decoded.data.numpy(), decoded.sample_rate)
    if isinstance(cell, Mapping):
        if cell.get("array") is not None:
            return Waveform(np.asarray(cell["array"]), int(cell.get("sampling_rate") or 0))
        cell = cell.get("path") if cell.get("bytes") is None else cell["bytes"]
    if isinstance(cell, os.PathLike):
        return str(cell)
    return cell if isinstance(cell, bytes | str | Waveform) else None


def stored_size(audio: StoredAudio) -> int:
    """Bytes, or 0 where only reading would tell."""
    if isinstance(audio, str):
        try:
            return Path(audio).stat().st_size
        except (OSError, ValueError):
            return 0
    return audio.samples.nbytes if isinstance(audio, Waveform) else len(audio or b"")
