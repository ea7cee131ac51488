"""Files that are written whole or not at all."""

import csv
import io
import os
import shutil
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import Any

from .errors import InputError
from .phrasing import quote


def prepare_folder(folder: str | os.PathLike[str]) -> Path:
    """Make the folder and try it, so that a long run does not fail at its last step."""
    path = Path(folder).expanduser()
    try:
        path.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=path).close()
    except OSError as error:
        raise InputError(
            f"Cannot write into {quote(path)}: {error.strerror}. Choose another folder."
        ) from error
    return path


def write_atomically(path: Path, content: str | bytes) -> None:
    """A link is followed, and a file that is there keeps its mode."""
    path = Path(os.path.realpath(path))
    with TemporaryDirectory(prefix=".", dir=path.parent) as folder:
        draft = Path(folder, path.name)
        with draft.open("wb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)


def csv_text(columns: Mapping[str, list[Any]]) -> str:
    text = io.StringIO()
    rows = [list(columns), *zip(*columns.values(), strict=True)]
    csv.writer(text).writerows(map(_no_formula, row) for row in rows)
    return "\ufeff" + text.getvalue()  # without the mark, Excel garbles UTF-8


def _no_formula(cell: Any) -> Any:
    is_formula = isinstance(cell, str) and cell.startswith(("=", "+", "-", "@", "\t", "\r"))
    return f"'{cell}" if is_formula else cell
