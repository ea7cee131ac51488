"""From whatever the user has to one `Source`."""

import os
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..errors import InputError, PublicError
from ..phrasing import quote
from ..request import Request
from ..runtime import Runtime
from .files import AUDIO_SUFFIXES, unreadable
from .folders import DATA_SUFFIXES, read_file, read_folder
from .side_tables import side_table_paths
from .sniffing import UnreadTables
from .source import Source
from .stored_shards import is_saved

HUB_NAME = re.compile(r"(hf|https?)://.*|\w[\w.-]*/\w[\w.-]*(@.+)?", re.ASCII)


def open_source(source: Any, request: Request, runtime: Runtime) -> Source:
    opened = _open(source, request, runtime)
    opened.side_tables |= side_table_paths(request.metadata, opened.root)
    if request.audio_root is None:
        return opened
    if not (folder := _absolute(request.audio_root)).is_dir():
        raise InputError(f"There is no folder {quote(request.audio_root)}. Check --audio-root.")
    return opened.with_audio_root(folder)


def _open(source: Any, request: Request, runtime: Runtime) -> Source:
    if _is_on_hub(source):
        from ..hub.repo import parse_name
        from .hub import read_hub

        name, revision = parse_name(source)
        return read_hub(name, replace(request, revision=request.revision or revision), runtime)
    if request.revision:
        raise PublicError("--revision is for a data set on the Hub, and this one is local.")
    if not isinstance(source, str | os.PathLike):
        from .objects import read_object  # `datasets` is slow to import, and folders do without

        _refuse_configs(request)
        return Source(read_object(source, runtime))

    path = _absolute(source)
    if not path.exists():
        raise InputError(
            f"There is no file or folder {quote(source)}. Check the path. "
            "For a data set on the Hub, write hf://datasets/OWNER/NAME."
        )
    if is_saved(path) or (path / "dataset_dict.json").exists():
        from .objects import read_saved

        _refuse_configs(request)
        return Source(read_saved(path, runtime))
    try:
        if path.is_dir():
            return read_folder(path, request, runtime)
        _refuse_configs(request)
        return Source([read_file(path)], path.parent, unread=_table_beside(path))
    except PermissionError as error:
        raise unreadable(error.filename, error) from error


def _absolute(path: str | os.PathLike[str]) -> Path:
    return Path(os.path.normpath(Path(path).expanduser().absolute()))


def _table_beside(path: Path) -> UnreadTables | None:
    tables = [table for table in sorted(path.parent.glob("metadata.*")) if table != path]
    return UnreadTables(path, tables[:1], are_likely=False) if tables else None


def _is_on_hub(source: Any) -> bool:
    """A mistyped path may name a patient, so what looks like one is not sent to the Hub."""
    if not isinstance(source, str) or not HUB_NAME.fullmatch(source):
        return False
    is_file = source.lower().endswith((*DATA_SUFFIXES, *AUDIO_SUFFIXES))
    return "://" in source or not (is_file or Path(source.split("/")[0]).exists())


def _refuse_configs(request: Request) -> None:
    if request.configs:
        raise PublicError("Only a folder or a data set on the Hub has configs. Leave out --config.")
