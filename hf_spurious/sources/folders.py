"""What a folder holds: a table of its recordings, shards, or audio files alone."""

from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

import pyarrow as pa

from ..column_names import AUDIO_NAMES, name_key
from ..errors import InputError
from ..phrasing import quote, quote_all
from ..runtime import Runtime
from .files import has_audio_suffix, is_audio, walk
from .parquet import read_parquet
from .shard import SPLIT_NAME, Shard, records_shard, refuse_if_too_many, split_in_name
from .sniffing import likely_label_table, mentions_audio
from .source import Source
from .tables import TABLE_SUFFIXES, read_table
from .webdataset import ARCHIVE_SUFFIXES, read_webdataset

HIVE_NULL = "__HIVE_DEFAULT_PARTITION__"


def is_saved(folder: Path) -> bool:
    """Whether `Dataset.save_to_disk` wrote it."""
    return all((folder / name).exists() for name in ("dataset_info.json", "state.json"))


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


def read_folder(folder: Path, runtime: Runtime) -> Source:
    files = [path for path in walk(folder) if not _is_our_output(path)]
    audio = [path for path in files if is_audio(path)]
    refuse_if_too_many(len(audio))

    # The first of these that gives any rows is the data set.
    metadata = [
        p for p in _ending(files, *TABLE_SUFFIXES, ".parquet") if p.stem.lower() == "metadata"
    ]
    tables = [path for path in _ending(files, *TABLE_SUFFIXES) if path.parent == folder]
    shards = (
        list(filter(_lists_audio, _read(_one_for_each_folder(metadata), folder)))
        or _stored_shards(files, folder, len(audio), runtime)
        or _read(_only_table_of_paths(tables), folder)
    )
    if shards:
        return Source(shards, folder, audio)
    if not audio:
        raise InputError(
            f"There is no audio in {quote(folder)}. Pass a folder of recordings, of Parquet or "
            "WebDataset shards, or one from save_to_disk."
        )
    names = [{"file_name": path.relative_to(folder).as_posix()} for path in audio]
    unread = likely_label_table(files, audio, folder)
    return Source([records_shard(names, folder)], folder, audio, unread)


def _is_our_output(path: Path) -> bool:
    """An earlier `--out` may lie among the data, and its table names every recording."""
    return path.name in ("scores.csv", "report.json") and path.with_name("report.html").exists()


def _ending(files: list[Path], *suffixes: str) -> list[Path]:
    return [path for path in files if path.name.lower().endswith(suffixes)]


def _read(paths: list[Path], folder: Path) -> list[Shard]:
    return [read_file(path, split_in_name(path.relative_to(folder))) for path in paths]


def _stored_shards(files: list[Path], folder: Path, loose: int, runtime: Runtime) -> list[Shard]:
    """Parquet, saved data sets and archives. `loose` counts the audio files beside them."""
    parquet = _read(_ending(files, ".parquet"), folder)
    shards = [shard for shard in parquet if shard.embedded_audio or _has_paths(shard)]
    for saved in (path.parent for path in _ending(files, "state.json")):
        if is_saved(saved):
            from .objects import read_saved  # `datasets` is slow to import

            shards += read_saved(saved, runtime, split_in_name(saved.relative_to(folder)))
    archives = _ending(files, *ARCHIVE_SUFFIXES)
    # A few archives among many recordings are what those were unpacked from.
    if len(archives) >= loose or any(shard.embedded_audio for shard in shards):
        shards += filter(_has_paths, _read(archives, folder))
    _refuse_if_several_configs(shards, folder)
    return [_with_partition_columns(shard, folder) for shard in shards]


def _refuse_if_several_configs(shards: list[Shard], folder: Path) -> None:
    """Folders that are no splits may hold other tasks, or the same rows again."""
    configs = {
        Path(*(part for part in parts if "=" not in part and not SPLIT_NAME.fullmatch(part)))
        for parts in (shard.folder.relative_to(folder).parts for shard in shards)
    }
    if len(configs) > 1:
        raise InputError(
            f"{quote(folder)} has shards in several folders that are no splits: "
            f"{quote_all(sorted(config.as_posix() for config in configs), 8)}. "
            "Pass one of them, or move the shards that belong together into one folder."
        )


def _with_partition_columns(shard: Shard, folder: Path) -> Shard:
    """A Hive-style folder such as `label=ad/` is a column that its shards leave out."""
    text = shard.text
    for part in shard.folder.relative_to(folder).parts:
        name, equals, value = unquote(part).partition("=")
        if equals and name not in text.column_names:
            cell = pa.scalar(None if value == HIVE_NULL else value, pa.string())
            text = text.append_column(name, pa.repeat(cell, len(text)))
    return replace(shard, text=text)


def _lists_audio(shard: Shard) -> bool:
    is_named = any(name_key(name) in AUDIO_NAMES for name in shard.text.column_names)
    return is_named or bool(shard.embedded_audio) or _has_paths(shard)


def _has_paths(shard: Shard) -> bool:
    first_rows = shard.text.slice(0, 100).to_pylist()
    return any(has_audio_suffix(value or "") for row in first_rows for value in row.values())


def _one_for_each_folder(metadata: list[Path]) -> list[Path]:
    for folder in {path.parent for path in metadata}:
        _refuse_if_several([path for path in metadata if path.parent == folder])
    return metadata


def _only_table_of_paths(tables: list[Path]) -> list[Path]:
    """A table by any name that lists the recordings, or one such table for each split."""
    listing = [path for path in tables if path.suffix.lower() != ".txt" and mentions_audio(path)]
    if not all(split_in_name(Path(path.name)) for path in listing):
        _refuse_if_several(listing)
    return listing


def _refuse_if_several(tables: list[Path]) -> None:
    if len(tables) > 1:
        raise InputError(
            f"Both {quote(tables[0])} and {quote(tables[1].name)} list recordings. "
            "Pass the right one as the source, in place of the folder."
        )
