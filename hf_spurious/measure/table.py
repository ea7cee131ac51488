"""The measurements of all rows: Arrow columns, and the frames on disk beside them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any, Self

import numpy as np
import pyarrow as pa

from ..audio.chunks import RowFrames
from ..audio.profile import PROFILE_SIZE
from ..audio.segments import lengths
from ..audio.signal import RATE
from .row import MeasuredRow

HEADER_TYPE = pa.struct(
    {
        "container": pa.string(),
        "codec": pa.string(),
        "rate": pa.int32(),
        "channels": pa.int32(),
        "bit_depth": pa.int32(),
        "encoder": pa.string(),
    }
)
SCHEMA = pa.schema(
    {
        "problem": pa.string(),
        "error": pa.string(),
        "digest": pa.string(),
        "header": HEADER_TYPE,
        "seconds": pa.float64(),
        "speech_seconds": pa.float64(),
        "leading_seconds": pa.float64(),
        "trailing_seconds": pa.float64(),
        "profile": pa.list_(pa.float32(), PROFILE_SIZE),
    }
)
MeasuredBatch = tuple[pa.RecordBatch, list[np.ndarray]]  # the rows' columns, and their frames


def to_batch(rows: Sequence[MeasuredRow]) -> MeasuredBatch:
    columns = pa.RecordBatch.from_pylist([_columns(row) for row in rows], SCHEMA)
    return columns, [row.frames for row in rows]


def _columns(row: MeasuredRow) -> dict[str, Any]:
    found, speech = row.detection, row.detection.speech
    return {
        "problem": found.problem,
        "error": found.error,
        "digest": found.digest,
        "header": asdict(row.header) if row.header else None,
        "seconds": found.length / RATE,
        "speech_seconds": lengths(speech).sum() / RATE,
        "leading_seconds": speech[0, 0] / RATE if len(speech) else None,
        "trailing_seconds": (found.length - speech[-1, 1]) / RATE if len(speech) else None,
        "profile": row.profile,
    }


@dataclass(frozen=True)
class Measurements:
    table: pa.Table
    frames: RowFrames

    @classmethod
    def collect(cls, batches: Iterable[MeasuredBatch]) -> Self:
        kept = []

        def frames_of_each_row() -> Iterator[np.ndarray]:
            for columns, frames in batches:
                kept.append(columns)
                yield from frames

        frames = RowFrames.collect(frames_of_each_row())
        return cls(pa.Table.from_batches(kept, SCHEMA).combine_chunks(), frames)

    def __getitem__(self, column: str) -> np.ndarray:
        return self.table[column].to_numpy()

    def take(self, rows: np.ndarray) -> Self:
        return type(self)(self.table.take(rows), self.frames.take(rows))

    @property
    def profiles(self) -> np.ndarray:
        return self.table["profile"].combine_chunks().flatten().to_numpy().reshape(-1, PROFILE_SIZE)
