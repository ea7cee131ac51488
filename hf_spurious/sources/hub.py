"""A data set on the Hub, at one commit. None of its code is ever run."""

import logging
import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path, PurePosixPath

from huggingface_hub import constants
from rich.filesize import decimal

from ..errors import PublicError
from ..hub.repo import Repo
from ..phrasing import for_shell, listing
from ..request import Request
from ..results import HubOrigin
from ..runtime import Runtime
from ..spreading import spread_order
from .configs import (
    Config,
    Files,
    choose_configs,
    declared_classes,
    declared_configs,
    folder_configs,
)
from .files import has_audio_suffix, is_litter
from .folders import read_configs, read_file
from .hub_conversion import conversion_of, converted_configs, is_scripted
from .hub_parquet import survey
from .remote import LARGEST_DOWNLOAD, Remote
from .roles import refuse_if_unfinished
from .shard import Shard, split_in_name, with_class_names
from .source import Source
from .webdataset import ARCHIVE_SUFFIXES

logger = logging.getLogger("hf_spurious")

# What may list or label the recordings. It is downloaded before anything is chosen.
DESCRIPTIVE = (".csv", ".tsv", ".txt", ".json", ".jsonl", ".jsonl.gz", ".xlsx", ".xls", ".ods")
MOST_DESCRIPTIVE = 200  # files, nearest the top first, besides those named `metadata`
LEAST_ARCHIVES = 16  # in a sample, since an archive's labels cannot be read ahead


def read_hub(name: str, request: Request, runtime: Runtime) -> Source:
    repo = Repo.at(name, request.revision, request.token, runtime.cache)
    origin = HubOrigin(repo=repo.name, revision=request.revision, commit=repo.commit)
    paths = [path for path in repo.sizes if not any(map(is_litter, path.split("/")))]
    refuse_if_unfinished(paths)
    card = repo.read("README.md") if "README.md" in paths else b""
    configs, is_readable = declared_configs(card), any(map(_holds_audio, paths))
    needs_script = is_scripted(repo, paths) and not (configs or _parquet(paths))
    if (needs_script or not is_readable) and (conversion := conversion_of(repo, request)):
        repo, paths = conversion, _parquet(conversion.sizes)
        configs = converted_configs(paths)
        origin = origin.model_copy(update={"conversion_commit": repo.commit})
    elif not is_readable:
        raise PublicError(_why_unreadable(repo, paths))

    source = for_shell(repo.name) + f" --revision {origin.commit}" * bool(request.revision)
    configs = configs or (folder_configs(paths) if request.configs else [])
    chosen = choose_configs(configs, request.configs, source)
    files = {c.name: _in_split(c.files(paths), request.split) for c in chosen or [Config("")]}
    if origin.conversion_commit and any("/partial-" in p for own in files.values() for p in own):
        origin = origin.model_copy(update={"partial": True})
        logger.info(f"The Hub's conversion of {repo.name} is partial, so classes may be missing.")
    return _read(repo, origin, card, files, paths, request, runtime)


def _read(
    repo: Repo,
    origin: HubOrigin,
    card: bytes,
    files: Mapping[str, Files],
    paths: Sequence[str],
    request: Request,
    runtime: Runtime,
) -> Source:
    chosen = sorted({path for own in files.values() for path in own})
    side_tables = repo.sizes.keys() & request.metadata
    repo.download(sorted({*_descriptive(paths, chosen), *side_tables}), runtime)
    parquet = [path for path in _parquet(chosen) if PurePosixPath(path).stem.lower() != "metadata"]
    archives = [path for path in chosen if path.lower().endswith(ARCHIVE_SUFFIXES)]
    if len(archives) < sum(map(has_audio_suffix, chosen)):  # those were unpacked from these
        archives = []

    stored = [path for path in chosen if path.endswith(".arrow") or path in _parquet([path])]
    is_large = sum(repo.sizes[path] for path in parquet) > LARGEST_DOWNLOAD
    shards: dict[str, Shard] = {}
    rows, is_partly_listed = None, False
    if parquet and (is_large or request.max_rows or request.is_dry_run or runtime.scheduler):
        shards, rows = survey(repo, parquet, request, runtime, is_large)
        is_partly_listed = rows != sum(len(shard.text) for shard in shards.values())
        stored = sorted({*stored} - {*parquet})
    size = sum(repo.sizes[path] for path in stored)
    if size > LARGEST_DOWNLOAD and not request.max_rows:
        raise _too_large(repo, size)
    repo.download(stored, runtime)
    shards |= _read_archives(repo, archives, request, runtime)
    if archives and not shards.keys() >= {*archives}:
        rows, is_partly_listed = None, True

    local = {os.path.normpath(repo.folder / path): path for path in paths}

    def download(wanted: Iterable[str]) -> None:
        repo.download([local[path] for path in dict.fromkeys(wanted) if path in local], runtime)

    classes = {config: declared_classes(card, config or "default") for config in files}

    def read(path: Path) -> Shard:
        name = local[str(path)]
        config = next(config for config, own in files.items() if name in own)
        return with_class_names(shards.get(name) or read_file(path), classes[config])

    sizes = {path: repo.sizes[name] for path, name in local.items()}
    remote = Remote(origin, repo.folder, sizes, download, repo.download_one, is_partly_listed, rows)
    unread = {*parquet, *(p for p in chosen if p.lower().endswith(ARCHIVE_SUFFIXES))}
    unread -= {*shards, *stored}
    files = {name: {p: own[p] for p in own if p not in unread} for name, own in files.items()}
    return read_configs(repo.folder, files, paths, request, runtime, read, remote)


def _read_archives(
    repo: Repo, paths: Sequence[str], request: Request, runtime: Runtime
) -> dict[str, Shard]:
    """All of them, or enough for a sample, taken evenly from the whole list."""
    shards: dict[str, Shard] = {}
    size = rows = 0
    for path in (paths[at] for at in spread_order(len(paths), request.seed)):
        is_enough = request.max_rows and rows >= request.max_rows
        is_full = size + repo.sizes[path] > LARGEST_DOWNLOAD and (is_enough or not request.max_rows)
        if is_full and not shards and repo.sizes[path] > 2 * LARGEST_DOWNLOAD:
            raise _too_large(repo, repo.sizes[path])
        if (is_full and len(shards) > 1) or (is_enough and len(shards) >= LEAST_ARCHIVES):
            break
        repo.download([path], runtime)
        shards[path] = read_file(repo.folder / path)
        size, rows = size + repo.sizes[path], rows + len(shards[path].text)
    return shards


def _too_large(repo: Repo, size: int) -> PublicError:
    return PublicError(
        f"{repo.name} is stored in a form that cannot be sampled, so a check must download at "
        f"least {decimal(size)}. To do that, run: hf-spurious check {repo.name} --max-rows 10000"
    )


def _descriptive(paths: Sequence[str], chosen: Sequence[str]) -> list[str]:
    """A file with a recording's stem describes only that one."""
    recordings = {PurePosixPath(path).stem for path in paths if has_audio_suffix(path)}
    tables = {
        path: PurePosixPath(path).stem
        for path in (chosen if _parquet(chosen) else {*paths})
        if path.lower().endswith((*DESCRIPTIVE, "metadata.parquet"))
    }
    others = (path for path, stem in tables.items() if stem not in recordings)
    own = {*chosen}
    nearest = sorted(others, key=lambda path: (path not in own, path.count("/"), path))
    metadata = [path for path in chosen if tables.get(path, "").lower() == "metadata"]
    return sorted({*metadata, *nearest[:MOST_DESCRIPTIVE]})


def _in_split(files: Files, asked: str | None) -> Files:
    """Without the shards of other splits, so that they are never downloaded."""
    splits = {
        path: (split or split_in_name(Path(path)) or "").casefold()
        for path, split in files.items()
        if path.lower().endswith((".parquet", *ARCHIVE_SUFFIXES))
    }
    if asked is None or asked.casefold() not in splits.values():
        return files
    return {p: split for p, split in files.items() if splits.get(p, "") in ("", asked.casefold())}


def _why_unreadable(repo: Repo, paths: Sequence[str]) -> str:
    copy = f"hf download {repo.name} --repo-type dataset --local-dir data"
    if any(path.endswith(".py") and "/" not in path for path in paths):
        return (
            f"{repo.name} holds only a loading script, which we never run, and the Hub has no "
            "Parquet conversion of it. Get the recordings as its page says, and check their "
            f"folder. To read the script: {copy}"
        )
    kinds = sorted({PurePosixPath(path).suffix.lower() for path in paths} - {"", ".md"})
    if not kinds:
        return (
            f"{repo.name} is empty: see {constants.ENDPOINT}/datasets/{repo.name}. If it is "
            f"yours, add the data with: hf upload {repo.name} FOLDER --repo-type dataset"
        )
    return (
        f"{repo.name} has no audio, Parquet or tar files, only {listing(kinds)}. If those hold "
        f"or list the audio, download and unpack them, and check that folder: {copy}"
    )


def _parquet(paths: Iterable[str]) -> list[str]:
    return [path for path in paths if path.lower().endswith(".parquet")]


def _holds_audio(path: str) -> bool:
    return has_audio_suffix(path) or path.lower().endswith(
        (".parquet", ".arrow", *ARCHIVE_SUFFIXES)
    )
