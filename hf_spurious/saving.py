"""Files that are written whole or not at all."""

import csv
import errno
import io
import os
import shutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryFile, gettempdir
from typing import Any, BinaryIO
from uuid import uuid4
from zlib import crc32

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
    with _blaming(path), _in_turn():
        _write_all({path / name: content for name, content in contents.items()})
    return path


def write_atomically(path: Path, content: str | bytes) -> None:
    """A link is followed, and a file that is there keeps its mode."""
    _write_all({path: content})


def update_file(path: Path, changed: Callable[[bytes], bytes]) -> bool:
    """Gives whether it changed. Of two runs at once, the second starts from the first's work."""
    with _in_turn():
        old = path.read_bytes() if path.exists() else b""
        if (new := changed(old)) == old:
            return False
        if path.exists() and not os.access(path, os.W_OK):  # replacing it would ignore that
            raise PermissionError(errno.EACCES, "it is read-only")
        write_atomically(path, new)
    return True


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
def _in_turn() -> Iterator[None]:
    """Among this user's runs on this machine. A lock beside the files would be published too."""
    from filelock import FileLock  # slow to import, and `--help` does without

    user = crc32(os.fsencode(os.path.expanduser("~")))  # noqa: PTH111  (`Path.home` may raise)
    with ExitStack() as held:
        with suppress(OSError):  # a lock that cannot be had must not cost the result
            held.enter_context(FileLock(Path(gettempdir(), f"hf-spurious-{user}.lock"), 60))
        yield


@contextmanager
def _blaming(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(
            f"Cannot write into {quote(folder)}: {error.strerror}. Mend that, or choose another."
        ) from error


def csv_text(columns: Mapping[str, list[Any]]) -> str:
    text = io.StringIO()
    rows = [list(columns), *zip(*columns.values(), strict=True)]
    csv.writer(text).writerows(map(_no_formula, row) for row in rows)
    return "\ufeff" + text.getvalue()  # without the mark, Excel garbles UTF-8


def _no_formula(cell: Any) -> Any:
    is_formula = isinstance(cell, str) and cell.startswith(("=", "+", "-", "@", "\t", "\r"))
    return f"'{cell}" if is_formula else cell
