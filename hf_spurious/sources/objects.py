"""The objects of the `datasets` library."""

import json
import pickle
import weakref
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

import datasets
import numpy as np
import pyarrow as pa
import xxhash

from ..audio.stored import stored_audio
from ..column_names import AUDIO_NAMES, DETECTION_COLUMNS, name_key
from ..errors import InputError
from ..runtime import Runtime
from .arrow import arrow_shard
from .limits import refuse_if_too_many
from .shard import Shard, records_shard
from .typed import Typed

MOST_BLOCKS = 256


def read_object(source: Any, runtime: Runtime, split: str | None = None) -> list[Shard]:
    if isinstance(source, datasets.DatasetDict | datasets.IterableDatasetDict):
        splits = (read_object(rows, runtime, str(name)) for name, rows in source.items())
        return [shard for shards in splits for shard in shards]
    if isinstance(source, datasets.Dataset):
        return [read_dataset(source, split)]
    if isinstance(source, datasets.IterableDataset):
        return [_read_stream(source, split, runtime)]
    raise InputError(
        f"Cannot check a {type(source).__name__}. "
        "Pass a path, a Dataset, a DatasetDict or an IterableDataset."
    )


def read_saved(folder: Path, runtime: Runtime, split: str | None = None) -> list[Shard]:
    """A folder from `save_to_disk`."""
    try:
        saved = datasets.load_from_disk(str(folder))
    except (OSError, ValueError) as error:
        raise InputError(f"The saved data set is incomplete ({error}). Save it again.") from error
    size = sum(file.stat().st_size for file in folder.rglob("*.arrow"))
    shards = read_object(saved, runtime, split)
    # Each block costs a worker the opening of the whole data set, so there are few.
    row_bytes = size // max(sum(len(shard.text) for shard in shards), 1)
    return [
        replace(shard, folder=folder, file=folder, blocks=_blocks(len(shard.text), row_bytes))
        for shard in shards
    ]


def _blocks(rows: int, row_bytes: int) -> tuple[tuple[int, int], ...]:
    parts = np.array_split(np.arange(rows), MOST_BLOCKS)
    return tuple((len(part), len(part) * row_bytes) for part in parts)


def read_dataset(dataset: datasets.Dataset, split: str | None = None) -> Shard:
    refuse_if_too_many(len(dataset))
    tables = dataset.with_format("arrow")  # as stored: nothing is decoded

    def plain(columns: Sequence[str]) -> Iterator[pa.Table]:
        names = [
            name if name in tables.column_names else name.rsplit(".", 1)[0] for name in columns
        ]
        return (tables.select_columns(names) if names else tables).iter(1024)

    def payload(columns: Sequence[str], rows: np.ndarray) -> Iterator[pa.Table]:
        return map(tables.select_columns(list(columns)).__getitem__, rows.tolist())

    shard = arrow_shard(dataset.features.arrow_schema, plain, payload, Path.cwd())
    return replace(shard, split=split, stamp=dataset._fingerprint)


def _read_stream(stream: datasets.IterableDataset, split: str | None, runtime: Runtime) -> Shard:
    """Read once, since a stream may not repeat itself. Its audio waits in a nameless file."""
    features = stream.features or {}
    labels = {
        name: dict(enumerate(feature.names))
        for name, feature in features.items()
        if isinstance(feature, datasets.ClassLabel)
    }
    spool = TemporaryFile()  # noqa: SIM115
    records: list[dict[str, Any]] = []
    starts: list[int] = []
    audio: dict[str, None] = {}
    payload: dict[str, None] = {}
    content = xxhash.xxh3_64()
    with runtime.progress_bar("Reading the stream", None, "row") as bar:
        for row in (stream.decode(False) if features else stream).with_format(None):
            record, bulky = {}, {}
            for name, value in row.items():
                value = value.item() if getattr(value, "ndim", None) == 0 else value  # NumPy's
                if _is_audio(name, value, features.get(name)):
                    audio[name], bulky[name] = None, stored_audio(value)
                    record[name] = value.get("path") if isinstance(value, Mapping) else None
                elif name in labels:
                    record[name] = labels[name].get(value) if isinstance(value, int) else value
                elif isinstance(value, str | int | float | None):
                    record[name] = value
                elif name in DETECTION_COLUMNS:
                    bulky[name] = value
                else:
                    record[name] = []  # marks the column as nested, and keeps none of its bulk
            payload |= dict.fromkeys(bulky)
            starts.append(spool.tell())
            others = {name: value for name, value in row.items() if name not in audio}
            spool.write(data := pickle.dumps(bulky) + _pickled(others))
            content.update(data)
            records.append(record)
            refuse_if_too_many(len(records))
            bar.update()

    def read(columns: Sequence[str], rows: np.ndarray) -> Iterator[dict[str, Any]]:
        for row in rows:
            spool.seek(starts[row])
            bulky = pickle.load(spool)
            yield {name: bulky.get(name) for name in columns}

    def other_columns() -> Iterator[dict[str, Any]]:
        for start in starts:
            spool.seek(start)
            pickle.load(spool)
            yield pickle.load(spool)

    def typed() -> Typed:
        kinds = datasets.Features({n: kind for n, kind in features.items() if n not in audio})
        return Typed.of(other_columns(), kinds.arrow_schema, kinds.to_dict())

    weakref.finalize(read, spool.close)
    return records_shard(
        records,
        Path.cwd(),
        split=split,
        embedded_audio=tuple(audio),
        payload=tuple(payload),
        categorical=tuple(labels),
        read=read,
        typed=typed,
        stamp=content.hexdigest(),
    )


def _pickled(row: dict[str, Any]) -> bytes:
    """A check has no use for the other columns, so one that cannot be stored must not stop it."""
    try:
        return pickle.dumps(row)
    except (pickle.PicklingError, TypeError, AttributeError):
        return pickle.dumps(json.loads(json.dumps(row, default=lambda _: None)))


def _is_audio(name: str, value: Any, feature: Any) -> bool:
    if isinstance(feature, datasets.Image | datasets.Video):
        return False
    if isinstance(value, Mapping):
        return "bytes" in value or "array" in value
    is_named_bytes = isinstance(value, bytes) and name_key(name) in AUDIO_NAMES
    return (
        isinstance(feature, datasets.Audio) or is_named_bytes or hasattr(value, "get_all_samples")
    )
