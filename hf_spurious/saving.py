"""Files that are written whole or not at all."""

import csv
import io
import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any, BinaryIO
from uuid import uuid4

from .errors import InputError
from .phrasing import quote

DRAFTS = ".hf-spurious-*.draft"  # only a kill leaves one behind


def prepare_folder(folder: str | os.PathLike[str]) -> Path:
    """Make the folder and try it, so that a long run does not fail at its last step."""
    path = Path(folder).expanduser()
    with _blaming(path):
        path.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=path).close()
    return path


def save_files(folder: str | os.PathLike[str], contents: Mapping[str, str | bytes]) -> Path:
    """If one cannot be written, none is replaced: an old page never lies beside new figures."""
    path = prepare_folder(folder)
    with _blaming(path):
        _write_all({path / name: content for name, content in contents.items()})
    return path


def write_atomically(path: Path, content: str | bytes) -> None:
    """A link is followed, and a file that is there keeps its mode."""
    _write_all({path: content})


@contextmanager
def drafted(path: Path) -> Iterator[BinaryIO]:
    """A hidden file, which takes the place of `path` unless the block fails."""
    draft = path.with_name(DRAFTS.replace("*", uuid4().hex))
    try:
        with draft.open("xb") as file:
            yield file
        draft.replace(path)
    except BaseException:
        draft.unlink(missing_ok=True)
        raise


def _write_all(contents: Mapping[Path, str | bytes]) -> None:
    with ExitStack() as drafts:
        for path, content in contents.items():
            file = drafts.enter_context(drafted(Path(os.path.realpath(path))))
            if path.exists():
                shutil.copymode(path, file.name)
            file.write(content.encode() if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())


@contextmanager
def _blaming(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(
            f"Cannot write into {quote(folder)}: {error.strerror}. Choose another folder."
        ) from error


def csv_text(columns: Mapping[str, list[Any]]) -> str:
    text = io.StringIO()
    rows = [list(columns), *zip(*columns.values(), strict=True)]
    csv.writer(text).writerows(map(_no_formula, row) for row in rows)
    return "\ufeff" + text.getvalue()  # without the mark, Excel garbles UTF-8


def _no_formula(cell: Any) -> Any:
    is_formula = isinstance(cell, str) and cell.startswith(("=", "+", "-", "@", "\t", "\r"))
    return f"'{cell}" if is_formula else cell
