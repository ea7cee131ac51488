"""Work that need not be done again, as one file for each key.

A file appears whole or not at all, and carries a checksum, so any number of runs and machines can
share the folder with no lock. A cache that fails is only a slower run.
"""

import logging
import os
import shutil
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile
from typing import Self

import xxhash
from huggingface_hub import constants

from .errors import InputError, PublicError
from .phrasing import quote
from .saving import drafted

logger = logging.getLogger("hf_spurious")

PARTS = {"rows": "Measurements of recordings", "downloads": "Parts of Hub files"}
LIMIT, USUAL_LIMIT = "HF_SPURIOUS_CACHE_GB", "20"
LEFT_FREE = 500 * 10**6  # bytes of the disk, for the run's own temporary files
DAY = 24 * 3600
CHECKSUM_BYTES = 8


def _most_bytes() -> float:
    try:
        return float(os.environ.get(LIMIT) or USUAL_LIMIT) * 1e9
    except ValueError:
        raise PublicError(f"{LIMIT} must be a number of gigabytes, such as 100.") from None


@dataclass(frozen=True)
class Cache:
    folder: Path

    @classmethod
    def here(cls) -> Self:
        home = os.environ.get("HF_HOME") or constants.HF_HOME
        return cls(Path(os.path.expandvars(home), "hf-spurious").expanduser().absolute())

    def get(self, part: str, key: str) -> bytes | None:
        path = self._path(part, key)
        try:
            stored = path.read_bytes()
        except OSError:
            return None
        with suppress(OSError):
            os.utime(path)  # the least recently used goes first
        data = stored[CHECKSUM_BYTES:]
        return data if stored[:CHECKSUM_BYTES] == xxhash.xxh3_64_digest(data) else None

    def put(self, part: str, key: str, data: bytes) -> None:
        path = self._path(part, key)
        with suppress(OSError):
            if not path.parent.is_dir():
                self._create()
                path.parent.mkdir(parents=True, exist_ok=True)
            if shutil.disk_usage(path.parent).free > LEFT_FREE + len(data):
                with drafted(path) as file:  # the checksum spares us an fsync for each row
                    file.writelines([xxhash.xxh3_64_digest(data), data])

    def prepare(self) -> None:
        """Before a run: say if nothing can be kept, and once a day cut the cache to its limit."""
        stamp, most_bytes = self.folder / "pruned", _most_bytes()
        try:
            self._create()
            TemporaryFile(dir=self.folder).close()
            if not stamp.exists() or time.time() - stamp.stat().st_mtime > DAY:
                stamp.touch()
                self.prune(most_bytes)
            problem = "the disk is nearly full" * (shutil.disk_usage(self.folder).free < LEFT_FREE)
        except OSError as error:
            problem = error.strerror or ""
        if problem:
            logger.warning(
                f"Cannot write to the cache in {quote(self.folder)} ({problem}), so this run's "
                "work is not kept. Set HF_HOME to move it."
            )

    def sizes(self) -> dict[str, int]:
        return {part: sum(size for _, size, _ in self._entries(part)) for part in PARTS}

    def prune(self, most_bytes: float) -> None:
        entries = [entry for part in PARTS for entry in self._entries(part)]
        for _, size, path in sorted(entries, reverse=True):
            most_bytes -= size
            if most_bytes < 0:
                path.unlink(missing_ok=True)

    def clear(self) -> None:
        try:
            self.prune(-1)
        except OSError as error:
            raise InputError(
                f"Cannot clear the cache in {quote(self.folder)}: {error.strerror}. "
                "Make it writable, or set HF_HOME to use another."
            ) from error

    def _create(self) -> None:
        self.folder.mkdir(0o700, parents=True, exist_ok=True)  # it derives from clinical audio

    def _path(self, part: str, key: str) -> Path:
        name = xxhash.xxh3_128_hexdigest(key.encode(errors="surrogatepass"))
        return self.folder / part / name[:2] / name[2:]

    def _entries(self, part: str) -> Iterator[tuple[float, int, Path]]:
        """When each was last used, its size and its path."""
        for path in (self.folder / part).glob("*/*"):
            with suppress(FileNotFoundError):  # another run has removed it
                facts = path.stat()
                yield facts.st_mtime, facts.st_size, path
