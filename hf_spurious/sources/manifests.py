"""The manifests of speech toolkits, as shards."""

import os
from dataclasses import replace
from pathlib import Path

from .files import file_stamp
from .kaldi import WAV_SCP, kaldi_records
from .lhotse import kind_of, lhotse_records
from .shard import Shard
from .tables import json_records, read_table, table_shard
from .typed import Typed

NEMO_AUDIO = "audio_filepath"
FOLDERS_UP, FILES_TRIED = 3, 20


def read_manifest(path: Path) -> Shard:
    """A `wav.scp`, or any table in JSON."""
    if path.name == WAV_SCP:
        records = kaldi_records(path.parent)
    elif kind := kind_of(next(json_records(path), {})):
        records = list(lhotse_records(path, kind))
    else:
        shard = read_table(path)
        return _from_recipe(shard, NEMO_AUDIO)
    shard = table_shard([{"start": None, "end": None} | record for record in records], path)
    typed = None if path.name == WAV_SCP else lambda: Typed.of(records)
    shard = replace(shard, declares_spans=True, typed=typed, stamp=file_stamp(path))
    return _from_recipe(shard, "audio")


def _from_recipe(shard: Shard, column: str) -> Shard:
    """A toolkit's paths start where its recipe is run, which is mostly above the manifest."""
    names = list(filter(None, shard.cells(column)[:FILES_TRIED]))
    for folder in (shard.folder, *shard.folder.parents[:FOLDERS_UP], Path.cwd()):
        if any(os.path.lexists(folder / name) for name in names):
            return replace(shard, folder=folder)
    return shard
