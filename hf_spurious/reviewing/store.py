"""The file of decisions while it is in use. Other programs may change it at any time."""

from collections.abc import Collection
from pathlib import Path

from filelock import FileLock

from ..saving import write_atomically
from .file import Decision, Times, decisions_text, read_decisions
from .items import Recording
from .matching import identity

LOCK_SECONDS = 10


class Store:
    def __init__(self, path: Path, marks: Collection[str]) -> None:
        self.path, self._marks = path, marks
        real = path.resolve()
        self._lock = FileLock(real.with_name(f".{real.name}.lock"), LOCK_SECONDS)
        self._content: bytes | None = None
        self._decisions: list[Decision] = []

    def read(self) -> list[Decision]:
        """The same list, while the file is the same. If it is gone or blank, what it last held.

        A save that fails, or is under way, leaves it blank. To clear the marks leaves the header.
        """
        content = self.path.read_bytes() if self.path.exists() else b""
        if content and content != self._content:
            self._decisions, self._content = read_decisions(self.path, self._marks), content
        return self._decisions

    def create(self) -> None:
        with self._lock:
            if not self.path.exists() or not self.path.stat().st_size:
                self._write([])

    def set(self, recording: Recording, times: Times | None, mark: str | None) -> str | None:
        """On disk before it returns. None clears the mark. Gives the one that was there."""
        own = identities(recording)
        with self._lock:
            kept: list[Decision] = []
            replaced: list[Decision] = []
            for each in self.read():
                is_same = each.times == times and identity(each.name, each.checksum) in own
                (replaced if is_same else kept).append(each)
            if mark:
                _, name, checksum, length = recording
                others = replaced[0].others if replaced else {}
                kept.append(Decision(name, times, mark, length, checksum, others))
            self._write(kept)
        return replaced[0].mark if replaced else None

    def _write(self, decisions: list[Decision]) -> None:
        content = decisions_text(decisions).encode(errors="replace")
        write_atomically(self.path, content)
        self._decisions, self._content = decisions, content


def identities(recording: Recording) -> tuple[tuple[str, str], ...]:
    """Those that a line about it may have."""
    return identity(recording.name, recording.checksum), identity(recording.name, "")
