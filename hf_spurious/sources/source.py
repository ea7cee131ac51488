"""All the shards of a data set, as one table of text and a way to its audio."""

import os
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Any, Self

import numpy as np

from ..audio.stored import StoredAudio, stored_audio
from ..errors import InputError
from ..piece import Piece
from .blocks import Blocks
from .files import folded, has_audio_suffix, posix_name
from .limits import refuse_if_too_many
from .locators import Locator, RepositoryLocator, RootedLocator
from .pieces import downloading_pieces, in_parts
from .remote import Remote
from .roles import shared_roles
from .shard import Column, Shard
from .sniffing import UnreadTables
from .text_table import TextTable

__all__ = ["Column", "Source"]


class Source(TextTable):
    def __init__(
        self,
        shards: Sequence[Shard],
        root: Path | None = None,
        files: Sequence[Path] = (),
        unread: UnreadTables | None = None,
        configs: Sequence[str] = (),
        remote: Remote | None = None,
        side_tables: Mapping[Path, str] | None = None,
    ) -> None:
        super().__init__(shards)
        if not self.row_count:
            raise InputError("The source has no rows. Check that it is the right one.")
        refuse_if_too_many(self.row_count)
        self.root = root
        self.files = files  # the audio found on disk, whether or not a table lists it
        self.unread = unread
        self.side_tables = dict(side_tables or {})  # with their names as given
        self.home: Path | None = None  # the data set's own folder, if it was read as a whole
        self.roles = shared_roles([shard.roles for shard in self.shards])
        self.configs, self.remote = list(configs), remote
        self.hub = remote.origin if remote else None
        self._locate = (
            RepositoryLocator(remote.folder, remote.sizes) if remote else Locator(root, files)
        )
        self._file_names: dict[tuple[int, str], Column] = {}
        self._found: dict[tuple[int, str], Column] = {}
        self._blocks: dict[str, Blocks] = {}

    def with_audio_root(self, folder: Path) -> Self:
        shards = [replace(shard, folder=folder) for shard in self.shards]
        rooted = type(self)(shards, folder, (), None, self.configs, self.remote, self.side_tables)
        rooted._locate, rooted.home = RootedLocator(folder), self.home
        return rooted

    def holds_files(self, column: str) -> bool:
        """Whether it names recordings that are there, as `noisy_file_name` does for `datasets`."""
        heading = self.roles.headings.get(column, column) if self.roles else column
        if self.embedded_audio or not heading.endswith("_file_name"):
            return False
        named = ((s.folder, name) for s in self.shards for name in s.cells(column) if name)
        found = (self._locate(folder, posix_name(name)) for folder, name in named)
        return any(has_audio_suffix(path) and self._locate.exists(path) for path in found)

    def own_file(self, name: str) -> bytes | None:
        """A file at the top of the data set, such as its README."""
        if self.home is None:
            return None
        path = self.home / name
        if self.remote:
            self.remote.download([os.path.normpath(path)])
        return path.read_bytes() if path.is_file() else None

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
            is_file = self.root is not None and not shard.embeds(column)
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
            return folded(real_folder(folder)), folded(name)

        others = (name for name in self if self.holds_files(name))
        paths = [*paths, *(path for name in others for path in self.paths(name))]
        listed = {identity(path) for path in paths if path and "\0" not in path}
        missed = (file for file in self.files if identity(str(file)) not in listed)
        return [file.relative_to(self.root or "").as_posix() for file in missed]

    def blocks(self, column: str) -> Blocks:
        if self.remote is None:
            return Blocks(np.arange(self.row_count), np.zeros(self.row_count, int))
        if column not in self._blocks:
            self._blocks[column] = Blocks.of(self._downloads(column, self.remote))
        return self._blocks[column]

    def _downloads(self, column: str, remote: Remote) -> Iterator[tuple[Hashable, int, int]]:
        for place, shard in enumerate(self.shards):
            if shard.blocks and not shard.file and shard.embeds(column):
                yield from (((place, at), *block) for at, block in enumerate(shard.blocks))
            else:
                for at, path in enumerate(self._paths(shard, column)):
                    yield path or (place, at), 1, remote.sizes.get(path or "", 0)

    def read(
        self, column: str, rows: np.ndarray, extra: Sequence[str] = ()
    ) -> Iterator[tuple[StoredAudio, Mapping[str, Any]]]:
        """The audio of these rows, which ascend, with any `extra` payload columns they have."""
        for shard, own_rows in self.by_shard(rows):
            yield from self._read(shard, column, own_rows, extra)

    def pieces(
        self, column: str, rows: np.ndarray, extra: Sequence[str] = ()
    ) -> Iterator[Piece | tuple[StoredAudio, Mapping[str, Any]]]:
        """As `read`, but what a worker on another machine can read is left for it to."""
        remote, locate = self.remote, self._locate.for_workers()
        has_recordings = remote is not None and any(map(has_audio_suffix, remote.sizes))
        for shard, own_rows in self.by_shard(rows):
            own, paths = shard.audio_column(column), self._paths(shard, column)
            is_reachable = shard.blocks and not (remote and (shard.file or has_recordings))
            if locate and is_reachable and shard.embeds(column):
                wanted = [name for name in (own, *extra) if name in shard.payload]
                for part in in_parts(own_rows, shard.blocks):
                    cells, find = partial(shard.read, wanted, part), partial(locate, shard.folder)
                    yield Piece(cells, len(part), own, extra, find, shard.file)
            elif locate and remote and not shard.payload:
                yield from downloading_pieces(remote, [paths[row] for row in own_rows])
            else:
                yield from self._read(shard, column, own_rows, extra)

    def by_shard(self, rows: np.ndarray) -> Iterator[tuple[Shard, np.ndarray]]:
        starts = np.cumsum([0, *(len(shard.text) for shard in self.shards)])
        parts = np.split(rows, np.searchsorted(rows, starts[1:-1]))
        for shard, start, part in zip(self.shards, starts, parts, strict=False):
            if len(part):
                yield shard, part - start

    def _read(
        self, shard: Shard, column: str, rows: np.ndarray, extra: Sequence[str]
    ) -> Iterator[tuple[StoredAudio, Mapping[str, Any]]]:
        own, paths = shard.audio_column(column), self._paths(shard, column)
        if self.remote:
            self.remote.download(filter(None, (paths[row] for row in rows)))
        wanted = [name for name in (own, *extra) if name in shard.payload]
        cells = shard.read(wanted, rows) if wanted else [{}] * len(rows)
        for row, cell in zip(rows, cells, strict=True):
            audio = paths[row] or self._stored(shard, cell.get(own))
            yield audio, {name: cell.get(name) for name in extra}

    def _stored(self, shard: Shard, cell: Any) -> StoredAudio:
        audio = self._locate.of_cell(shard.folder, stored_audio(cell))
        if self.remote and isinstance(audio, str):
            self.remote.download([audio])
        return audio

    def _paths(self, shard: Shard, column: str) -> Column:
        if shard.embeds(column):
            return [None] * len(shard.text)
        key = id(shard), column
        if key not in self._found:
            names = self._names_in(shard, column)
            found = {name: self._locate(shard.folder, name) for name in set(names) if name}
            self._found[key] = [name and found[name] for name in names]
        return self._found[key]

    def _names_in(self, shard: Shard, column: str) -> Column:
        key = id(shard), column
        if key not in self._file_names:
            cells = shard.cells(shard.audio_column(column))
            names = [posix_name(cell or "") or None for cell in cells]
            if self.root is not None and not shard.embeds(column):
                local = dict.fromkeys(name for name in names if name and "://" not in name)
                moved = self._locate.moved(local, shard.folder)
                names = [name and moved.get(name, name) for name in names]
            self._file_names[key] = names
        return self._file_names[key]
