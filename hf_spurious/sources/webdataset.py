"""WebDataset archives: a sample is an audio file, with side files of the same stem."""

import json
import tarfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from gzip import BadGzipFile
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np

from ..errors import InputError
from ..phrasing import quote
from .files import has_audio_suffix, is_litter
from .shard import Shard, records_shard
from .typed import Typed

ARCHIVE_SUFFIXES = (".tar", ".tar.gz", ".tgz")
LARGEST_SIDE_FILE = 2**20
FIELD_NAMES = {"cls": "class", "txt": "text"}


def read_webdataset(path: Path) -> Shard:
    """The stock loader needs torchcodec, and loses samples whose extension differs."""
    audio: list[tarfile.TarInfo] = []
    side_files: dict[PurePosixPath, bytes] = {}
    with _opened(path) as archive:
        for member in archive:
            name = PurePosixPath(member.name)
            if not member.isfile() or any(map(is_litter, name.parts)):
                continue
            if has_audio_suffix(member.name):
                audio.append(member)
            elif member.size <= LARGEST_SIDE_FILE:
                side_files[name] = _content(archive, member)
        _require_end_marker(archive)

    stems = {PurePosixPath(member.name).with_suffix("") for member in audio}
    samples: dict[PurePosixPath, dict[str, Any]] = {}
    for name, content in side_files.items():
        key = name.with_suffix("") if name.with_suffix("") in stems else _key(name)
        field = name.name.removeprefix(f"{key.name}.")
        samples.setdefault(key, {}).update(_fields(field, content, f"{path}/{name}"))

    records, heard = [], set()
    for name in (PurePosixPath(member.name) for member in audio):
        key = name.with_suffix("") if name.with_suffix("") in samples else _key(name)
        records.append(samples.get(key, {}) | {"audio": str(name)})
        heard.add(key)
    silent = [key for key, fields in samples.items() if key not in heard and fields]
    records += [samples[key] | {"audio": str(key)} for key in silent]

    def read(_: Sequence[str], rows: np.ndarray) -> Iterator[dict[str, Any]]:
        with _opened(path) as archive:
            for row in rows:
                yield {"audio": _content(archive, audio[row]) if row < len(audio) else None}

    return records_shard(
        records,
        path.parent,
        embedded_audio=("audio",),
        payload=("audio",),
        read=read,
        file=path,
        typed=lambda: Typed.of(records),
        blocks=((len(records), path.stat().st_size),),
    )


def _require_end_marker(archive: tarfile.TarFile) -> None:
    """`tarfile` takes a missing or damaged header for the end, which is truly a block of zeros."""
    archive.fileobj.seek(archive.offset)
    if archive.fileobj.read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):
        raise EOFError


def _key(name: PurePosixPath) -> PurePosixPath:
    return name.with_name(name.name.split(".")[0])


def _fields(field: str, content: bytes, where: str) -> dict[str, Any]:
    if field.lower().endswith("json"):
        try:
            values = json.loads(content)
        except (ValueError, RecursionError) as error:
            raise InputError(f"{quote(where)} is not JSON: {error}. Repair it.") from error
        return values if isinstance(values, dict) else {}
    if not field.lower().endswith(("cls", "txt", "label", "speaker")):
        return {}
    name = field.split(".")[0].lower()
    return {FIELD_NAMES.get(name, name): content.decode(errors="replace")}


def _content(archive: tarfile.TarFile, member: tarfile.TarInfo) -> bytes:
    file = archive.extractfile(member)
    return file.read() if file else b""


@contextmanager
def _opened(path: Path) -> Iterator[tarfile.TarFile]:
    try:
        with tarfile.open(path) as archive:
            yield archive
    except (tarfile.TarError, EOFError, BadGzipFile, zlib.error) as error:
        raise InputError(
            f"{quote(path)} is not a whole tar archive. Copy or download it again."
        ) from error
