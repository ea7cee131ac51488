"""A data set on the Hub, at one commit. None of its code is ever run."""

import logging
import os
import posixpath
import shlex
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path, PurePosixPath

from huggingface_hub import constants

from ..errors import PublicError
from ..hub.repo import Repo
from ..phrasing import listing
from ..request import Request
from ..results import HubOrigin
from ..runtime import Runtime
from ..spreading import spread
from .configs import Config, Files, choose_configs, declared_configs, folder_configs
from .files import has_audio_suffix, is_litter
from .folders import read_configs, read_file
from .hub_parquet import survey
from .remote import LARGEST_DOWNLOAD, Remote
from .shard import Shard, split_in_name
from .source import Source
from .webdataset import ARCHIVE_SUFFIXES

logger = logging.getLogger("hf_spurious")

CONVERSION = "refs/convert/parquet"
# What may list or label the recordings. It is downloaded before anything is chosen.
DESCRIPTIVE = (".csv", ".tsv", ".txt", ".json", ".jsonl", ".jsonl.gz", ".xlsx", ".xls", ".ods")
MOST_DESCRIPTIVE = 200  # files, nearest the top first, besides those named `metadata`
LEAST_ARCHIVES = 16  # in a sample, since an archive's labels cannot be read ahead


def read_hub(name: str, request: Request, runtime: Runtime) -> Source:
    repo = Repo.at(name, request.revision, request.token, runtime.cache)
    origin = HubOrigin(repo=repo.name, revision=request.revision, commit=repo.commit)
    paths = [path for path in repo.sizes if not any(map(is_litter, path.split("/")))]
    configs = declared_configs(repo.read("README.md")) if "README.md" in paths else []
    has_script = any(path.endswith(".py") and "/" not in path for path in paths)
    is_scripted = f"{repo.name.split('/')[-1]}.py" in paths and not (configs or _parquet(paths))
    is_readable = any(map(_holds_audio, paths))
    if (is_scripted or not is_readable) and (conversion := _conversion(repo, request)):
        repo, paths = conversion, _parquet(conversion.sizes)
        configs = _converted_configs(paths)
        origin = origin.model_copy(update={"conversion_commit": repo.commit})
    elif not is_readable:
        raise PublicError(_why_unreadable(repo, paths, has_script))

    source = shlex.quote(repo.name) + f" --revision {origin.commit}" * bool(request.revision)
    configs = configs or (folder_configs(paths) if request.configs else [])
    chosen = choose_configs(configs, request.configs, source)
    files = {c.name: _in_split(c.files(paths), request.split) for c in chosen or [Config("")]}
    if origin.conversion_commit and any("/partial-" in p for own in files.values() for p in own):
        origin = origin.model_copy(update={"partial": True})
        logger.info(f"The Hub's conversion of {repo.name} is partial, so classes may be missing.")
    return _read(repo, origin, files, paths, request, runtime)


def _read(
    repo: Repo,
    origin: HubOrigin,
    files: Mapping[str, Files],
    paths: Sequence[str],
    request: Request,
    runtime: Runtime,
) -> Source:
    chosen = sorted({path for own in files.values() for path in own})
    repo.download(_descriptive(paths, chosen), runtime)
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
    repo.download(stored, runtime)
    shards |= _read_archives(repo, archives, request, runtime)
    if archives and not shards.keys() >= {*archives}:
        rows, is_partly_listed = None, True

    local = {os.path.normpath(repo.folder / path): path for path in paths}

    def download(wanted: Iterable[str]) -> None:
        repo.download([local[path] for path in dict.fromkeys(wanted) if path in local], runtime)

    def read(path: Path) -> Shard:
        return shards.get(local[str(path)]) or read_file(path)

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
    for path in (paths[at] for at in spread(len(paths), request.seed)):
        is_enough = request.max_rows and rows >= request.max_rows
        is_full = size + repo.sizes[path] > LARGEST_DOWNLOAD and (is_enough or not request.max_rows)
        if is_full and not shards and repo.sizes[path] > 2 * LARGEST_DOWNLOAD:
            raise PublicError(
                f"{repo.name} is stored in archives of {repo.sizes[path] / 1e9:.0f} GB, which "
                "cannot be sampled. To download enough of them all the same, run: "
                f"hf-spurious check {repo.name} --max-rows 10000"
            )
        if (is_full and len(shards) > 1) or (is_enough and len(shards) >= LEAST_ARCHIVES):
            break
        repo.download([path], runtime)
        shards[path] = read_file(repo.folder / path)
        size, rows = size + repo.sizes[path], rows + len(shards[path].text)
    return shards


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


def _conversion(repo: Repo, request: Request) -> Repo | None:
    """The Hub's own copy as Parquet. It follows the main branch alone."""
    conversion = repo.branch(CONVERSION)
    if conversion is None or not _parquet(conversion.sizes):
        return None
    if request.revision and Repo.at(repo.name, None, request.token).commit != repo.commit:
        raise PublicError(
            f"{repo.name} can be read only through the Hub's Parquet conversion, which exists for "
            f"the newest commit alone. Run: hf-spurious check {repo.name}"
        )
    return conversion


def _converted_configs(paths: Sequence[str]) -> list[Config]:
    """A path is `config/split/0000.parquet`. The split may be `partial-train` or `train-part1`."""
    patterns: dict[str, dict[str | None, list[str]]] = {}
    for folder in sorted({posixpath.dirname(path) for path in paths}):
        name, _, split = folder.partition("/")
        split = split.removeprefix("partial-").split("-part")[0]
        patterns.setdefault(name, {}).setdefault(split or None, []).append(f"{folder}/*")
    return [Config(name, own, name == "default") for name, own in patterns.items()]


def _why_unreadable(repo: Repo, paths: Sequence[str], has_script: bool) -> str:
    copy = f"hf download {repo.name} --repo-type dataset --local-dir data"
    if has_script:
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
