"""What a folder holds: a table of its recordings, shards, or audio files alone."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from ..errors import InputError, PublicError
from ..phrasing import quote
from ..request import Request
from ..runtime import Runtime
from .configs import Files, choose_configs, declared_configs, folder_configs
from .files import has_audio_suffix, is_audio, walk
from .folder_tables import lists_audio, one_for_each_folder, only_table_of_paths, own_manifests
from .kaldi import WAV_SCP
from .limits import refuse_if_too_many
from .listing import Listing, with_column
from .manifests import read_manifest
from .parquet import read_parquet
from .remote import Remote
from .roles import refuse_if_unfinished
from .shard import Shard, records_shard
from .side_tables import side_table_paths
from .sniffing import first_line, unread_tables
from .source import Source
from .spreadsheets import SPREADSHEET_SUFFIXES, read_only_sheet
from .stored_shards import stored_shards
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
    refuse_if_unfinished(paths)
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
        listing = Listing(folder, _without(side_tables, files, folder), bool(name), read)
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
        own = [replace(shard, config=name) for shard in own] if name else own
        is_pooled = len(configs) > 1
        shards += [with_column(shard, "config", name) if is_pooled else shard for shard in own]
        recordings += audio
    recordings = list(dict.fromkeys(recordings))
    names = list(filter(None, configs))
    source = Source(shards, folder, recordings, unread, names, remote, side_tables)
    source.home = folder
    return source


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


def _listed_shards(
    listing: Listing, loose: int, runtime: Runtime
) -> tuple[list[Shard], list[Path]]:
    """The first kind of shard that gives any rows, and the tables that describe those rows."""
    tables = listing.ending(*TABLE_SUFFIXES)
    metadata = [p for p in (*tables, *listing.ending(".parquet")) if p.stem.lower() == "metadata"]
    if not listing.is_config:
        tables = [path for path in tables if path.parent == listing.folder]
    listed = list(filter(lists_audio, listing.read(one_for_each_folder(metadata))))
    are_packed = not loose and not any(shard.embedded_audio for shard in listed)
    if listed and are_packed and listing.ending(*ARCHIVE_SUFFIXES):
        rest = {p: s for p, s in listing.files.items() if listing.folder / p not in metadata}
        if packed := stored_shards(replace(listing, files=rest), loose, runtime):
            return packed, metadata
    shards = (
        listed
        or stored_shards(listing, loose, runtime)
        or listing.read(only_table_of_paths(tables, listing, loose))
        or listing.read(own_manifests(listing, loose))
    )
    return shards, []


def _loose_shards(listing: Listing, audio: list[Path]) -> list[Shard]:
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
