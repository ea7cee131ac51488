"""Cells for a stream, which `datasets` converts to Arrow by other rules than a `Dataset`."""

import inspect
from typing import Any

import datasets
import numpy as np
import pyarrow as pa


def is_mapping_a_stream() -> bool:
    """Only the call stack tells: a stream and a formatted `Dataset` both pass a plain dict."""
    stream, stored = datasets.IterableDataset.__module__, datasets.Dataset.__module__
    frame = inspect.currentframe()
    while frame and frame.f_globals.get("__name__") not in (stream, stored):
        frame = frame.f_back
    return frame is not None and frame.f_globals["__name__"] == stream


def stream_cell(cell: Any) -> Any:
    """A stream infers types from each row's values, and only from arrays of one dimension."""
    if not isinstance(cell, np.ndarray) or cell.ndim == 1:
        return cell
    if len(cell):
        return list(cell) if cell.ndim == 2 else [stream_cell(part) for part in cell]
    # Only an Arrow scalar keeps its type when empty. A full one could not become a tensor.
    kind = pa.from_numpy_dtype(cell.dtype)
    for _ in cell.shape:
        kind = pa.list_(kind)
    return pa.scalar([], kind)
