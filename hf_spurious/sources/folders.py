"""What a folder holds: a table of its recordings, shards, or audio files alone."""

import re
from dataclasses import replace
from pathlib import Path

from ..errors import InputError
from ..phrasing import quote
from .files import has_audio_suffix, is_audio, walk
from .parquet import read_parquet
from .shard import Shard, refuse_if_too_many, split_in_name, text_table
from .source import Source
from .tables import TABLE_SUFFIXES, read_table
from .webdataset import ARCHIVE_SUFFIXES, read_webdataset


def read_file(path: Path, split: str | None = None) -> Shard:
    name = path.name.lower()
    if name.endswith(".parquet"):
        return read_parquet(path, split)
    if name.endswith(ARCHIVE_SUFFIXES):
        return read_webdataset(path, split)
    if name.endswith(TABLE_SUFFIXES):
        return replace(read_table(path), split=split)
    if has_audio_suffix(name):
        raise InputError(f"{quote(path)} is one recording. Pass the folder that holds them all.")
    raise InputError(
        f"Cannot read {quote(path)}. Pass a folder, or a CSV, TSV, JSON Lines, Parquet or tar "
        "file. Save a spreadsheet as CSV, and unpack a zip file."
    )


def read_folder(folder: Path) -> Source:
    files = list(walk(folder))
    audio = [path for path in files if is_audio(path)]
    refuse_if_too_many(len(audio))

    def ending(*suffixes: str) -> list[Path]:
        return [path for path in files if path.name.lower().endswith(suffixes)]

    def read(paths: list[Path]) -> list[Shard]:
        return [read_file(path, split_in_name(path.relative_to(folder))) for path in paths]

    # The first of these that gives any rows is the data set.
    metadata = [p for p in ending(*TABLE_SUFFIXES, ".parquet") if p.stem.lower() == "metadata"]
    archives = ending(*ARCHIVE_SUFFIXES)
    shards = (
        read(_one_for_each_folder(metadata))
        or [
            shard for shard in read(ending(".parquet")) if shard.embedded_audio or _has_paths(shard)
        ]
        or read(archives if len(archives) >= len(audio) else [])
        or read(_only_table_of_paths([p for p in ending(*TABLE_SUFFIXES) if p.parent == folder]))
    )
    if not shards and not audio:
        raise InputError(
            f"There is no audio in {quote(folder)}. Pass a folder of recordings, of Parquet or "
            "WebDataset shards, or one from save_to_disk."
        )
    names = ({"file_name": path.relative_to(folder).as_posix()} for path in audio)
    return Source(shards or [Shard(text_table(list(names)), folder)], folder, tuple(audio))


def _has_paths(shard: Shard) -> bool:
    first_rows = shard.text.slice(0, 100).to_pylist()
    return any(has_audio_suffix(value or "") for row in first_rows for value in row.values())


def _one_for_each_folder(metadata: list[Path]) -> list[Path]:
    for folder in {path.parent for path in metadata}:
        _refuse_if_several([path for path in metadata if path.parent == folder])
    return metadata


def _only_table_of_paths(tables: list[Path]) -> list[Path]:
    """A table by any name that lists the recordings, or one such table for each split."""
    listing = [path for path in tables if path.suffix.lower() != ".txt" and _mentions_audio(path)]
    if not all(split_in_name(Path(path.name)) for path in listing):
        _refuse_if_several(listing)
    return listing


def _mentions_audio(path: Path) -> bool:
    with path.open("rb") as file:
        start = file.read(100_000).replace(b"\0", b"").decode("latin-1")  # any encoding will do
    return any(map(has_audio_suffix, re.split(r'[\s,;|"]', start)))


def _refuse_if_several(tables: list[Path]) -> None:
    if len(tables) > 1:
        raise InputError(
            f"Both {quote(tables[0])} and {quote(tables[1].name)} list recordings. "
            "Pass the right one as the source, in place of the folder."
        )
