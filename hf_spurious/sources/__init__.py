"""From whatever the user has to one `Source`."""

import os
import re
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..phrasing import quote
from ..runtime import Runtime
from .folders import is_saved, read_file, read_folder
from .source import Source


def open_source(source: Any, runtime: Runtime) -> Source:
    if not isinstance(source, str | os.PathLike):
        from .objects import read_object  # `datasets` is slow to import, and folders do without

        return Source(read_object(source, runtime))

    path = Path(os.path.normpath(Path(source).expanduser().absolute()))
    if not path.exists():
        raise InputError(f"There is no file or folder {quote(source)}. {_cure(str(source))}")
    if is_saved(path) or (path / "dataset_dict.json").exists():
        from .objects import read_saved

        return Source(read_saved(path, runtime))
    try:
        return (
            read_folder(path, runtime) if path.is_dir() else Source([read_file(path)], path.parent)
        )
    except PermissionError as error:
        raise InputError(f"Cannot read {quote(error.filename)}. Make it readable.") from error


def _cure(name: str) -> str:
    if not re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", name):
        return "Check the path."
    return (
        "Check the path. For a data set on the Hub, download it and check that folder: "
        f"hf download {name} --repo-type dataset --local-dir data"
    )
