"""The measurements of all rows: Arrow columns, and the frames on disk beside them."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from tempfile import TemporaryFile
from typing import Any, Self

import numpy as np
import pyarrow as pa

from ..audio.chunks import RowFrames
from ..audio.mfcc import COEFFICIENTS, NO_FRAMES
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
        "frame_count": pa.int64(),
        "profile": pa.list_(pa.float32(), PROFILE_SIZE),
    }
)
MeasuredBatch = tuple[pa.RecordBatch, np.ndarray]  # the rows' columns, and their frames joined


def to_batch(rows: Sequence[MeasuredRow]) -> MeasuredBatch:
    columns = pa.RecordBatch.from_pylist([_columns(row) for row in rows], SCHEMA)
    return columns, np.concatenate([row.frames for row in rows])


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
        "frame_count": len(row.frames),
        "profile": row.profile,
    }


@dataclass(frozen=True)
class Measurements:
    table: pa.Table
    frames: RowFrames

    @classmethod
    def collect(cls, batches: Iterable[MeasuredBatch]) -> Self:
        """Frames go to a nameless file: they need not fit in memory, and no kill leaves it."""
        kept = []
        with TemporaryFile() as file:
            for columns, frames in batches:
                kept.append(columns)
                file.write(frames.tobytes())
            file.flush()
            values = np.memmap(file, np.float32, "r+") if file.tell() else NO_FRAMES
        table = pa.Table.from_batches(kept, SCHEMA).combine_chunks()
        count = table["frame_count"].to_numpy()
        values = np.asarray(values).reshape(-1, COEFFICIENTS)
        return cls(table, RowFrames(values, count.cumsum() - count, count))

    def __getitem__(self, column: str) -> np.ndarray:
        return self.table[column].to_numpy()

    def take(self, rows: np.ndarray) -> Self:
        return type(self)(self.table.take(rows), self.frames.take(rows))

    @property
    def profiles(self) -> np.ndarray:
        return self.table["profile"].combine_chunks().flatten().to_numpy().reshape(-1, PROFILE_SIZE)
