"""What tells one job from another: a digest of the step and of the source as it now is."""

import json
import os
from typing import Any

import xxhash

from ..opening import Opened
from ..sources.files import file_stamp


def digest(*things: Any) -> str:
    found = xxhash.xxh3_128()
    for thing in things:
        found.update(json.dumps(thing, default=_plain).encode())
    return found.hexdigest()


def source_digest(opened: Opened) -> str:
    """Local files are known by their size and time, as reading them all would not be quick."""
    recordings, source = opened.recordings, opened.recordings.source
    files = [*recordings.paths, *(shard.file for shard in source.shards)]
    is_local = source.hub is None or recordings.request.audio_root is not None
    return digest(
        opened.settings,
        recordings.audio,
        recordings.rows,
        recordings.names,
        dict(recordings.columns),
        recordings.spans and recordings.spans.pair,
        {row: given.to_json() for row, given in recordings.given.items()},
        recordings.edits,
        [(shard.config, shard.split, shard.stamp) for shard in source.shards],
        source.hub and (source.hub.repo, source.hub.commit),
        [file and file_stamp(file) for file in files] if is_local else None,
    )


def _plain(value: Any) -> Any:
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, set | frozenset):
        return sorted(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    return vars(value) if hasattr(value, "__dict__") else repr(value)
