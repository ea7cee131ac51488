"""What a folder holds: a table of its recordings, shards, or audio files alone."""

import os
import shlex
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import unquote

import pyarrow as pa

from ..column_names import AUDIO_NAMES, name_key
from ..errors import InputError, PublicError
from ..phrasing import quote, quote_all
from ..request import Request
from ..runtime import Runtime
from .configs import Files, choose_configs, declared_configs, folder_configs
from .files import has_audio_suffix, is_audio, walk
from .kaldi import WAV_SCP
from .manifests import read_manifest
from .parquet import read_parquet
from .remote import Remote
from .shard import SPLIT_NAME, Shard, records_shard, refuse_if_too_many, split_in_name
from .side_tables import side_table_paths
from .sniffing import first_line, has_path_heading, is_manifest, mentions_audio, unread_tables
from .source import Source
from .spreadsheets import SPREADSHEET_SUFFIXES, read_only_sheet
from .tables import JSON_SUFFIXES, TABLE_SUFFIXES, read_table
from .webdataset import ARCHIVE_SUFFIXES, read_webdataset

DATA_SUFFIXES = (
    ".parquet",
    *ARCHIVE_SUFFIXES,
    *TABLE_SUFFIXES,
    *JSON_SUFFIXES,
    *SPREADSHEET_SUFFIXES,
    WAV_SCP,
)
HIVE_NULL = "__HIVE_DEFAULT_PARTITION__"


def is_saved(folder: Path) -> bool:
    """Whether `Dataset.save_to_disk` wrote it."""
    return all((folder / name).exists() for name in ("dataset_info.json", "state.json"))


def read_file(path: Path) -> Shard:
    name = path.name.lower()
    if name.endswith(".parquet"):
        return read_parquet(path)
    if name.endswith(ARCHIVE_SUFFIXES):
        return read_webdataset(path)
    if name.endswith(JSON_SUFFIXES) or path.name == WAV_SCP:
        return read_manifest(path)
    if name.endswith(SPREADSHEET_SUFFIXES):
        return read_only_sheet(path)
    if name.endswith(TABLE_SUFFIXES):
        return read_table(path)
    if has_audio_suffix(name):
        raise InputError(f"{quote(path)} is one recording. Pass the folder that holds them all.")
    raise InputError(
        f"Cannot read {quote(path)}. Pass a folder, or a table, a manifest, or a Parquet or tar "
        "file. Unpack a zip file."
    )


def read_folder(folder: Path, request: Request, runtime: Runtime) -> Source:
    found = (path for path in walk(folder) if not _is_our_output(path))
    paths = [path.relative_to(folder).as_posix() for path in found]
    files: dict[str, Files] = {"": dict.fromkeys(paths)}
    if request.configs:
        card = (folder / "README.md").read_bytes() if "README.md" in paths else b""
        declared = declared_configs(card) or folder_configs(paths)
        files = {c.name: c.files(paths) for c in choose_configs(declared, request.configs, "DATA")}
    return read_configs(folder, files, paths, request, runtime)


def read_configs(
    folder: Path,
    configs: Mapping[str, Files],
    paths: Sequence[str],
    request: Request,
    runtime: Runtime,
    read: Callable[[Path], Shard] = read_file,
    remote: Remote | None = None,
) -> Source:
    """`configs` has the files of each, or all the folder's `paths` under the name ""."""
    shards, recordings, unread = [], [], None
    side_tables = side_table_paths(request.metadata, folder)
    for name, files in configs.items():
        audio = [path for path in map(folder.joinpath, files) if is_audio(path)]
        refuse_if_too_many(len(audio))
        listing = _Listing(folder, _without(side_tables, files, folder), bool(name), read)
        own, beside = _listed_shards(listing, len(audio), runtime)
        side_tables |= side_table_paths([str(path) for path in beside], None)
        if not own and not audio:
            raise _no_audio(folder, name, remote)
        if not own and request.audio_root:
            raise InputError(
                "--audio-root is for a table of paths, and the source has none. Pass the table, "
                "or the folder of the audio, as the source."
            )
        if not own and not side_tables:
            unread = unread or unread_tables([folder / path for path in paths], audio, folder)
        own = own or _loose_shards(listing, audio)
        is_pooled = len(configs) > 1
        shards += [_with_column(shard, "config", name) if is_pooled else shard for shard in own]
        recordings += audio
    recordings = list(dict.fromkeys(recordings))
    names = list(filter(None, configs))
    return Source(shards, folder, recordings, unread, names, remote, side_tables)


def _without(side_tables: Collection[Path], files: Files, folder: Path) -> Files:
    """A side table may name recordings too, and so may another split's, with the same header."""
    if not side_tables:
        return files
    headers = {first_line(path) for path in side_tables} - {""}

    def is_side_table(path: Path) -> bool:
        is_text = path.name.lower().endswith((*TABLE_SUFFIXES, *JSON_SUFFIXES))
        is_like = is_text and path.stem.lower() != "metadata" and first_line(path) in headers
        return is_like or path.parent.resolve() / path.name in side_tables

    tables = (path for path in files if path.lower().endswith(DATA_SUFFIXES))
    left_out = {path for path in tables if is_side_table(folder / path)}
    return {path: split for path, split in files.items() if path not in left_out}


@dataclass(frozen=True)
class _Listing:
    """The files of one config."""

    folder: Path
    files: Files
    is_config: bool  # if so, its files are known to belong together
    read_file: Callable[[Path], Shard]

    def ending(self, *suffixes: str) -> list[Path]:
        return [self.folder / path for path in self.files if path.lower().endswith(suffixes)]

    def declared_split(self, path: Path) -> str | None:
        return self.files.get(path.relative_to(self.folder).as_posix())

    def split(self, path: Path) -> str | None:
        return self.declared_split(path) or split_in_name(path.relative_to(self.folder))

    def read(self, paths: list[Path]) -> list[Shard]:
        return [replace(self.read_file(path), split=self.split(path)) for path in paths]


def _listed_shards(
    listing: _Listing, loose: int, runtime: Runtime
) -> tuple[list[Shard], list[Path]]:
    """The first kind of shard that gives any rows, and the tables that describe those rows."""
    tables = listing.ending(*TABLE_SUFFIXES)
    metadata = [p for p in (*tables, *listing.ending(".parquet")) if p.stem.lower() == "metadata"]
    if not listing.is_config:
        tables = [path for path in tables if path.parent == listing.folder]
    listed = list(filter(_lists_audio, listing.read(_one_for_each_folder(metadata))))
    are_packed = not loose and not any(shard.embedded_audio for shard in listed)
    if listed and are_packed and listing.ending(*ARCHIVE_SUFFIXES):
        rest = {p: s for p, s in listing.files.items() if listing.folder / p not in metadata}
        if packed := _stored_shards(replace(listing, files=rest), loose, runtime):
            return packed, metadata
    shards = (
        listed
        or _stored_shards(listing, loose, runtime)
        or listing.read(_only_table_of_paths(tables, listing, loose))
        or listing.read(_manifests(listing, loose))
    )
    return shards, []


def _loose_shards(listing: _Listing, audio: list[Path]) -> list[Shard]:
    by_split: dict[str | None, list[dict[str, str]]] = {}
    for path in audio:
        name = {"file_name": path.relative_to(listing.folder).as_posix()}
        by_split.setdefault(listing.declared_split(path), []).append(name)
    return [records_shard(names, listing.folder, split=split) for split, names in by_split.items()]


def _no_audio(folder: Path, config: str, remote: Remote | None) -> InputError:
    if config:
        return PublicError(
            f"The files of the config {quote(config)} hold no audio. Check its data_files in "
            "README.md, or choose another with --config."
        )
    if remote:
        return PublicError(f"No file of {remote.origin.repo} holds audio, or lists any.")
    return InputError(
        f"There is no audio in {quote(folder)}. Pass a folder of recordings, of Parquet or "
        "WebDataset shards, or one from save_to_disk."
    )


def _is_our_output(path: Path) -> bool:
    """An earlier `--out` may lie among the data, and its table names every recording."""
    return path.name in ("scores.csv", "report.json") and path.with_name("report.html").exists()


def _stored_shards(listing: _Listing, loose: int, runtime: Runtime) -> list[Shard]:
    """Parquet, saved data sets and archives. `loose` counts the audio files beside them."""
    parquet = listing.read(listing.ending(".parquet"))
    shards = [shard for shard in parquet if shard.embedded_audio or _has_paths(shard)]
    for saved in (path.parent for path in listing.ending("state.json")):
        if is_saved(saved):
            from .objects import read_saved  # `datasets` is slow to import

            shards += read_saved(saved, runtime, listing.split(saved))
    archives = listing.ending(*ARCHIVE_SUFFIXES)
    # A few archives among many recordings are what those were unpacked from.
    if len(archives) >= loose or any(shard.embedded_audio for shard in shards):
        shards += filter(_has_paths, listing.read(archives))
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
        example = shlex.quote(Path(names[-1]).parts[shared])
        raise InputError(
            f"The shards are in several folders that are no splits: {quote_all(names, 8)}. "
            f"Choose one, or repeat the flag to pool them: --config {example}"
        )


def _with_partition_columns(shard: Shard, folder: Path) -> Shard:
    """A Hive-style folder such as `label=ad/` is a column that its shards leave out."""
    for part in shard.folder.relative_to(folder).parts:
        name, equals, value = unquote(part).partition("=")
        if equals:
            shard = _with_column(shard, name, None if value == HIVE_NULL else value)
    return shard


def _with_column(shard: Shard, name: str, value: str | None) -> Shard:
    if name in shard.text.column_names:
        return shard
    cells = pa.repeat(pa.scalar(value, pa.string()), len(shard.text))
    return replace(shard, text=shard.text.append_column(name, cells))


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


def _only_table_of_paths(tables: list[Path], listing: _Listing, loose: int) -> list[Path]:
    """A table by any name that lists the recordings, or one such table for each split."""
    tables = [path for path in tables if path.suffix.lower() != ".txt"]
    found = [p for p in tables if mentions_audio(p) or (not loose and has_path_heading(p))]
    if not all(map(listing.split, found)):
        _refuse_if_several(found)
    return found


def _manifests(listing: _Listing, loose: int) -> list[Path]:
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
            f"hf-spurious check {shlex.quote(str(best))}"
        )
