"""All the shards of a data set, as one table of text and a way to its audio."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import repeat
from pathlib import Path
from typing import Any

from ..audio.stored import StoredAudio, stored_audio
from ..errors import InputError
from .files import Locator, posix_name
from .shard import Shard, refuse_if_too_many

Column = list[str | None]


class Source(Mapping[str, Column]):
    """Maps a column's name to its text. Blank cells are None."""

    def __init__(
        self, shards: Sequence[Shard], root: Path | None = None, files: Sequence[Path] = ()
    ) -> None:
        self.shards = [shard for shard in shards if len(shard.text)]
        self.root = root
        self.files = files  # the audio found on disk, whether or not a table lists it
        self.row_count = sum(len(shard.text) for shard in self.shards)
        if not self.row_count:
            raise InputError("The source has no rows. Check that it is the right one.")
        refuse_if_too_many(self.row_count)
        self.embedded_audio = _union(shard.embedded_audio for shard in self.shards)
        self.payload = _union(shard.payload for shard in self.shards)
        self.categorical = _union(shard.categorical for shard in self.shards)
        self._names = _union(shard.text.column_names for shard in self.shards)
        self._columns: dict[str, Column] = {}
        self._locate = Locator()

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)

    def __getitem__(self, name: str) -> Column:
        if name not in self._names:
            raise KeyError(name)
        if name not in self._columns:
            cells = (cell for shard in self.shards for cell in _cells(shard, name))
            self._columns[name] = [(cell or "").strip() or None for cell in cells]
        return self._columns[name]

    @cached_property
    def splits(self) -> Column:
        return [shard.split for shard in self.shards for _ in range(len(shard.text))]

    def paths(self, column: str) -> Column:
        """The file of each row. None where the audio is embedded, or the cell is blank."""
        return [path for shard in self.shards for path in self._paths(shard, column)]

    def row_names(self, column: str) -> Column:
        """What to call each row's audio: its path from the source's top folder."""
        names: Column = []
        for shard in self.shards:
            is_file = self.root is not None and column not in shard.embedded_audio
            for name in (cell and posix_name(cell) for cell in _cells(shard, column)):
                if name and is_file and "://" not in name:
                    name = os.path.normpath(shard.folder / name).removeprefix(
                        f"{self.root}{os.sep}"
                    )
                names.append(posix_name(name) if name else None)
        return names

    def unlisted(self, paths: Column) -> list[str]:
        """The audio files in the folder that are not among `paths`."""
        listed = {os.path.normcase(path).casefold() for path in paths if path}
        missed = (file for file in self.files if os.path.normcase(file).casefold() not in listed)
        return [file.relative_to(self.root or "").as_posix() for file in missed]

    def read(
        self, column: str, extra: Sequence[str] = ()
    ) -> Iterator[tuple[StoredAudio, Mapping[str, Any]]]:
        """Each row's audio, with those of the `extra` payload columns that it has."""
        for shard in self.shards:
            wanted = [name for name in (column, *extra) if name in shard.payload]
            rows = shard.read(wanted) if wanted else repeat({}, len(shard.text))
            for path, row in zip(self._paths(shard, column), rows, strict=True):
                audio = stored_audio(row.get(column))
                audio = self._locate(shard.folder, audio) if isinstance(audio, str) else audio
                yield path or audio, {name: row.get(name) for name in extra}

    def _paths(self, shard: Shard, column: str) -> Column:
        if column in shard.embedded_audio:
            return [None] * len(shard.text)
        names = (cell and posix_name(cell) for cell in _cells(shard, column))
        return [self._locate(shard.folder, name) if name else None for name in names]


def _cells(shard: Shard, name: str) -> Column:
    names = shard.text.column_names
    return shard.text[name].to_pylist() if name in names else [None] * len(shard.text)


def _union(groups: Iterable[Iterable[str]]) -> list[str]:
    return list(dict.fromkeys(name for names in groups for name in names))
