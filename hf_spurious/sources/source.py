"""All the shards of a data set, as one table of text and a way to its audio."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property
from itertools import repeat
from pathlib import Path
from typing import Any

from ..audio.stored import StoredAudio, stored_audio
from ..column_names import AUDIO_NAMES, name_key
from ..errors import InputError
from .files import Locator, find_moved, is_audio, posix_name, walk
from .shard import Shard, refuse_if_too_many

Column = list[str | None]


class Source(Mapping[str, Column]):
    """Maps a column's name to its text. Blank cells are None."""

    def __init__(
        self,
        shards: Sequence[Shard],
        root: Path | None = None,
        files: Sequence[Path] = (),
        unread_table: Path | None = None,
    ) -> None:
        self.shards = [shard for shard in shards if len(shard.text)]
        self.root = root
        self.files = files  # the audio found on disk, whether or not a table lists it
        self.unread_table = unread_table  # one in the folder that may hold the labels
        self.row_count = sum(len(shard.text) for shard in self.shards)
        if not self.row_count:
            raise InputError("The source has no rows. Check that it is the right one.")
        refuse_if_too_many(self.row_count)
        self.embedded_audio = _union(shard.embedded_audio for shard in self.shards)
        self.payload = _union(shard.payload for shard in self.shards)
        self.categorical = _union(shard.categorical for shard in self.shards)
        self.nested = _union(shard.nested for shard in self.shards)
        names = _union(shard.text.column_names for shard in self.shards)
        self._names = [name for name in names if name not in self.nested]
        self._file_names: dict[tuple[int, str], Column] = {}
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
            is_file = self.root is not None and not _is_embedded(shard, column)
            for name in self._names_in(shard, column):
                if name and is_file and "://" not in name:
                    path = os.path.normpath(shard.folder / name)
                    name = posix_name(path.removeprefix(f"{self.root}{os.sep}"))
                names.append(name)
        return names

    def unlisted(self, paths: Column) -> list[str]:
        """The audio files in the folder that are not among `paths`."""
        real_folder = cache(os.path.realpath)

        def identity(path: str) -> tuple[str, str]:
            folder, name = os.path.split(path)
            return real_folder(folder).casefold(), name.casefold()

        listed = {identity(path) for path in paths if path and "\0" not in path}
        missed = (file for file in self.files if identity(str(file)) not in listed)
        return [file.relative_to(self.root or "").as_posix() for file in missed]

    def read(
        self, column: str, extra: Sequence[str] = ()
    ) -> Iterator[tuple[StoredAudio, Mapping[str, Any]]]:
        """Each row's audio, with those of the `extra` payload columns that it has."""
        for shard in self.shards:
            own = _audio_column(shard, column)
            wanted = [name for name in (own, *extra) if name in shard.payload]
            rows = shard.read(wanted) if wanted else repeat({}, len(shard.text))
            for path, row in zip(self._paths(shard, column), rows, strict=True):
                audio = stored_audio(row.get(own))
                audio = self._locate(shard.folder, audio) if isinstance(audio, str) else audio
                yield path or audio, {name: row.get(name) for name in extra}

    def _paths(self, shard: Shard, column: str) -> Column:
        if _is_embedded(shard, column):
            return [None] * len(shard.text)
        return [name and self._locate(shard.folder, name) for name in self._names_in(shard, column)]

    def _names_in(self, shard: Shard, column: str) -> Column:
        """The shard's file names. If none of them exists, they are looked for in its folder."""
        key = id(shard), column
        if key not in self._file_names:
            cells = _cells(shard, _audio_column(shard, column))
            names = [posix_name(cell or "") or None for cell in cells]
            local = [name for name in names if name and "://" not in name]
            on_disk = self.root is not None and local and not _is_embedded(shard, column)
            if on_disk and not any(os.path.lexists(self._locate(shard.folder, n)) for n in local):
                files = self.files or filter(is_audio, walk(shard.folder))
                moved = find_moved(local, shard.folder, files)
                names = [name and moved.get(name, name) for name in names]
            self._file_names[key] = names
        return self._file_names[key]


def _own_name(shard: Shard, name: str) -> str | None:
    """How the shard spells a column's name."""
    names = shard.text.column_names
    alike = (own for own in names if name_key(own) == name_key(name))
    return name if name in names else next(alike, None)


def _audio_column(shard: Shard, column: str) -> str:
    """One shard may say `path` where another says `file_name`."""
    synonyms = (*shard.embedded_audio, *AUDIO_NAMES) if name_key(column) in AUDIO_NAMES else ()
    return next(filter(None, (_own_name(shard, name) for name in (column, *synonyms))), column)


def _is_embedded(shard: Shard, column: str) -> bool:
    return _audio_column(shard, column) in shard.embedded_audio


def _cells(shard: Shard, name: str) -> Column:
    own = _own_name(shard, name)
    return [None] * len(shard.text) if own is None else shard.text[own].to_pylist()


def _union(groups: Iterable[Sequence[str]]) -> list[str]:
    """The names in any group. One that an earlier group has keeps that group's spelling."""
    names: list[str] = []
    for group in groups:
        known = set(map(name_key, names))
        names += [name for name in group if name_key(name) not in known]
    return names
