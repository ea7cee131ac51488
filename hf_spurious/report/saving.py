"""Files that are written whole or not at all."""

import os
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile

from ..errors import InputError
from ..phrasing import quote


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


def write_atomically(path: Path, text: str) -> None:
    with TemporaryDirectory(prefix=".", dir=path.parent) as folder:
        draft = Path(folder, path.name)
        with draft.open("w", encoding="utf-8", newline="") as file:
            file.write(text)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
