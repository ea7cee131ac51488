"""Which of a folder's tables and manifests list its recordings."""

import os
from pathlib import Path

from ..column_names import AUDIO_NAMES, name_key
from ..errors import InputError
from ..phrasing import for_shell, quote_all
from .kaldi import WAV_SCP
from .listing import Listing, has_paths
from .shard import Shard
from .sniffing import has_path_heading, is_manifest, mentions_audio
from .tables import JSON_SUFFIXES


def lists_audio(shard: Shard) -> bool:
    is_named = any(name_key(name) in AUDIO_NAMES for name in shard.text.column_names)
    return is_named or bool(shard.embedded_audio) or has_paths(shard)


def one_for_each_folder(metadata: list[Path]) -> list[Path]:
    for folder in {path.parent for path in metadata}:
        _refuse_if_several([path for path in metadata if path.parent == folder])
    return metadata


def only_table_of_paths(tables: list[Path], listing: Listing, loose: int) -> list[Path]:
    """A table by any name that lists the recordings, or one such table for each split."""
    tables = [path for path in tables if path.suffix.lower() != ".txt"]
    found = [p for p in tables if mentions_audio(p) or (not loose and has_path_heading(p))]
    if not all(map(listing.split, found)):
        _refuse_if_several(found)
    return found


def own_manifests(listing: Listing, loose: int) -> list[Path]:
    """The folder's own manifest, or one for each split. Kaldi gives each split a folder."""
    top = listing.folder
    found = [p for p in listing.ending(*JSON_SUFFIXES) if p.parent == top and is_manifest(p)]
    kaldi = [path for path in listing.ending(WAV_SCP) if path.name == WAV_SCP and path.is_file()]
    found = (
        [p for p in kaldi if p.parent == top] or found or [p for p in kaldi if p.parents[1] == top]
    )
    if len(found) > 1 and not all(map(listing.split, found)):
        if loose:  # the recordings can do without
            return []
        _refuse_if_several(found)
    return found


def _refuse_if_several(tables: list[Path]) -> None:
    if len(tables) > 1:
        # Common Voice's `validated.tsv` holds its train, dev and test, and more.
        best = max(tables, key=lambda path: (path.stem == "validated", path.stat().st_size))
        above = os.path.commonpath(tables)
        raise InputError(
            f"Several tables list recordings: {quote_all(t.relative_to(above) for t in tables)}. "
            "Pass the right one in place of the folder, such as: "
            f"hf-spurious check {for_shell(best)}"
        )
