"""A folder's Parquet files, saved data sets and archives."""

import os
from pathlib import Path
from urllib.parse import unquote

from ..errors import InputError
from ..phrasing import for_shell, quote_all
from ..runtime import Runtime
from .listing import Listing, has_paths, with_column
from .shard import SPLIT_NAME, Shard
from .webdataset import ARCHIVE_SUFFIXES

HIVE_NULL = "__HIVE_DEFAULT_PARTITION__"


def is_saved(folder: Path) -> bool:
    """Whether `Dataset.save_to_disk` wrote it."""
    return all((folder / name).exists() for name in ("dataset_info.json", "state.json"))


def stored_shards(listing: Listing, loose: int, runtime: Runtime) -> list[Shard]:
    """`loose` counts the audio files beside them."""
    parquet = listing.read(listing.ending(".parquet"))
    shards = [shard for shard in parquet if shard.embedded_audio or has_paths(shard)]
    for saved in (path.parent for path in listing.ending("state.json")):
        if is_saved(saved):
            from .objects import read_saved  # `datasets` is slow to import

            shards += read_saved(saved, runtime, listing.split(saved))
    archives = listing.ending(*ARCHIVE_SUFFIXES)
    # A few archives among many recordings are what those were unpacked from.
    if len(archives) >= loose or any(shard.embedded_audio for shard in shards):
        shards += filter(has_paths, listing.read(archives))
    if not listing.is_config:
        _refuse_if_several_configs(shards, listing.folder)
    return [_with_partition_columns(shard, listing.folder) for shard in shards]


def _refuse_if_several_configs(shards: list[Shard], folder: Path) -> None:
    """Folders that are no splits may hold other tasks, or the same rows again."""
    configs = {
        Path(*(part for part in parts if "=" not in part and not SPLIT_NAME.fullmatch(part)))
        for parts in (shard.folder.relative_to(folder).parts for shard in shards)
    }
    if len(configs) > 1:
        names = sorted(config.as_posix() for config in configs)
        shared = len(Path(os.path.commonpath(names)).parts)
        example = for_shell(Path(names[-1]).parts[shared])
        raise InputError(
            f"The shards are in several folders that are no splits: {quote_all(names, 8)}. "
            f"Choose one, or repeat the flag to pool them: --config {example}"
        )


def _with_partition_columns(shard: Shard, folder: Path) -> Shard:
    """A Hive-style folder such as `label=ad/` is a column that its shards leave out."""
    for part in shard.folder.relative_to(folder).parts:
        name, equals, value = unquote(part).partition("=")
        if equals:
            shard = with_column(shard, name, None if value == HIVE_NULL else value)
    return shard
