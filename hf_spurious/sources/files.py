"""Finding audio files on disk."""

import gzip
import io
import os
import unicodedata
import zlib
from collections.abc import Iterator
from pathlib import Path

from ..errors import InputError
from ..phrasing import quote

AUDIO_SUFFIXES = tuple(
    f".{suffix}"
    for kind in (
        "wav wave w64 rf64 aif aiff aifc au caf sph flac wv",
        "mp3 mp2 ogg oga opus spx m4a aac wma amr mka",
        "mp4 webm mkv mov avi 3gp",
    )
    for suffix in kind.split()
)
GZIP_ERRORS = (gzip.BadGzipFile, EOFError, zlib.error)
AUDIO_SIGNATURES = (b"fLaC", b"OggS", b"ID3", b"NIST_1A")


def has_audio_suffix(name: str) -> bool:
    return name.strip().lower().endswith(AUDIO_SUFFIXES)


def without_extension(name: str) -> str:
    return name.rpartition(".")[0] if has_audio_suffix(name) else name


def extension(name: str) -> str:
    return name.removeprefix(without_extension(name)).lower()


def is_audio(path: Path) -> bool:
    """By its name, or else by its first bytes."""
    if has_audio_suffix(path.name):
        return True
    if not path.is_file() or not os.access(path, os.R_OK):
        return False
    with path.open("rb") as file:
        start = file.read(12)
    return start.startswith(AUDIO_SIGNATURES) or start[8:] in (b"WAVE", b"AIFF", b"M4A ")


def is_litter(name: str) -> bool:
    """Hidden files, and what macOS and Office leave behind."""
    return name.startswith(("~$", "__MACOSX")) or (name.startswith(".") and name not in (".", ".."))


def walk(folder: Path, above: frozenset[Path] = frozenset()) -> Iterator[Path]:
    """Every file below the folder, in a fixed order. Links are followed, unless they loop."""
    real = folder.resolve()
    if real in above:
        return
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    except OSError as error:
        raise InputError(
            f"Cannot list the folder {quote(folder)}: {error.strerror}. Make it readable."
        ) from error
    for entry in entries:
        if is_litter(entry.name):
            continue
        if entry.is_dir():
            yield from walk(Path(entry.path), above | {real})
        else:
            yield Path(entry.path)


def open_bytes(path: Path) -> io.BufferedIOBase:
    return gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb")


def unreadable(path: str | Path, error: OSError) -> InputError:
    cure = "Make it readable, and close any program that has it open."
    return InputError(f"Cannot read {quote(path)}: {error.strerror or error}. {cure}")


def file_stamp(path: str | Path) -> str:
    """Its size and time, which change when it does. Empty if it is not there."""
    try:
        found = Path(path).stat()
    except (OSError, ValueError):
        return ""
    return f"{found.st_size} {found.st_mtime_ns}"


def posix_name(text: str) -> str:
    return text.strip().replace("\\", "/")


def folded(name: str) -> str:
    """The same for each spelling that Windows or macOS takes for one file."""
    return unicodedata.normalize("NFC", name).casefold()
