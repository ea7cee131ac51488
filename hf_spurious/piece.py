"""Rows that another machine reads for itself."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .audio.stored import StoredAudio, stored_audio


@dataclass(frozen=True)
class Piece:
    """It can be pickled, and holds no audio. It gives what `Source.read` would."""

    cells: Callable[[], Iterable[Mapping[str, Any]]]
    rows: int
    audio: str
    extra: Sequence[str]
    locate: Callable[[str], str]  # for a cell that holds a path and no bytes
    file: Path | None = None  # that it reads, unless that is on the Hub

    def __len__(self) -> int:
        return self.rows

    def __iter__(self) -> Iterator[tuple[StoredAudio, Mapping[str, Any]]]:
        for cell in self.cells():
            audio = stored_audio(cell.get(self.audio))
            found = self.locate(audio) if isinstance(audio, str) else audio
            yield found, {name: cell.get(name) for name in self.extra}
