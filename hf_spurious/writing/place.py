"""The output folder: whether it may be used, and whose it is."""

import errno
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from ..errors import InputError
from ..phrasing import quote, quote_all
from ..saving import DRAFTS, prepare_folder, write_atomically
from ..sources.roles import UNFINISHED

OWN = ".hf-spurious"  # hidden, so neither reader looks inside
JOB, STAGED = f"{OWN}/job", f"{OWN}/staged"
SYSTEM_FILES = {".DS_Store", "Thumbs.db", "desktop.ini"}
STAND_IN = f"{OWN}/audiofolder.wav"  # the README lists it for a split with no known audio
DROPPED, RENAMED, TRIM_PAGE = "dropped.csv", "renamed.csv", "trim.html"
GITIGNORE = ".gitignore"
NOT_PUBLISHED = f"""\
# Git and the Hub leave these out of a repository. They hold names and audio that were removed.
/{DROPPED}
/{RENAMED}
/{TRIM_PAGE}
/{OWN}/*
!/{STAND_IN}
{DRAFTS}
"""
PATIENCE_SECONDS = 60  # for a run that only adds to a finished folder


def refuse_if_inside(out: Path, folders: Iterable[Path]) -> None:
    """The next reading of the source would find every recording twice."""
    around = [path for path in (out.resolve(), *out.resolve().parents) if path.exists()]
    for folder in filter(Path.is_dir, folders):
        if any(map(folder.samefile, around)):
            raise InputError(
                f"{quote(out)} is the source's own folder, or lies inside it. The source is never "
                "changed: give --out a new folder beside it."
            )


def refuse_if_occupied(out: Path) -> None:
    stamp = out / JOB
    if out.is_dir() and not stamp.exists():
        others = sorted({path.name for path in out.iterdir()} - {OWN, *SYSTEM_FILES})
        if others and not stamp.exists():  # another run may have begun meanwhile
            raise InputError(
                f"{quote(out)} already holds {quote_all(others, 3)}. Nothing is overwritten: give "
                "--out a new or empty folder."
            )


@contextmanager
def claimed(out: Path, job: str) -> Iterator[None]:
    """For this run alone. `job` tells the work that was begun there from any other."""
    refuse_if_occupied(out)
    stamp = out / JOB
    with locked(out):
        try:
            if not stamp.exists():
                write_atomically(stamp, job)
            if stamp.read_bytes() != job.encode():
                state = "unfinished" if (out / UNFINISHED).exists() else "finished"
                raise InputError(
                    f"{quote(out)} holds the {state} output of another job: the command, its "
                    "settings, the source or our version differs. Delete it, or give --out a new "
                    "folder."
                )
            if not (out / GITIGNORE).exists():
                write_atomically(out / GITIGNORE, NOT_PUBLISHED)
            for draft in list(out.rglob(DRAFTS)):
                draft.unlink()
            yield
        except OSError as error:
            if not error.errno or isinstance(error, ConnectionError | TimeoutError):
                raise
            where = ", there or in TMPDIR" * (error.errno in (errno.ENOSPC, errno.EDQUOT))
            raise InputError(
                f"Cannot finish {quote(out)}: {os.strerror(error.errno)}{where}. Mend that and run "
                "the same command again: it goes on where it stopped."
            ) from error


def release(out: Path) -> None:
    """Leave a folder with no rows free for another job."""
    shutil.rmtree(out / STAGED)
    for name in (UNFINISHED, GITIGNORE, JOB):
        (out / name).unlink()


@contextmanager
def locked(out: Path, seconds: float = 0) -> Iterator[None]:
    """The system frees the lock of a run that is killed."""
    prepare_folder(out)
    try:
        lock = FileLock(prepare_folder(out / OWN) / "lock").acquire(timeout=seconds)
    except Timeout as error:
        raise InputError(
            f"Another run is writing into {quote(out)}. Wait for it, or stop it."
        ) from error
    with lock:
        yield
