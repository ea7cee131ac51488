"""The plain columns of several shards, as one table."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from ..column_names import name_key
from .shard import Column, Shard


class TextTable(Mapping[str, Column]):
    """Maps a column's name to its text. Blank cells are None."""

    def __init__(self, shards: Sequence[Shard]) -> None:
        self.shards = [shard for shard in shards if len(shard.text)]
        self.row_count = sum(len(shard.text) for shard in self.shards)
        self.embedded_audio = _union(shard.embedded_audio for shard in self.shards)
        self.payload = _union(shard.payload for shard in self.shards)
        self.categorical = _union(shard.categorical for shard in self.shards)
        self.nested = _union(shard.nested for shard in self.shards)
        names, nested = _union(shard.text.column_names for shard in self.shards), set(self.nested)
        self._columns: dict[str, Column | None] = {n: None for n in names if n not in nested}

    def __iter__(self) -> Iterator[str]:
        return iter(self._columns)

    def __len__(self) -> int:
        return len(self._columns)

    def __getitem__(self, name: str) -> Column:
        if (column := self._columns[name]) is None:
            cells = (cell for shard in self.shards for cell in shard.cells(name))
            column = self._columns[name] = [(cell or "").strip() or None for cell in cells]
        return column


def _union(groups: Iterable[Sequence[str]]) -> list[str]:
    """The names in any group. One that an earlier group has keeps that group's spelling."""
    names: list[str] = []
    known: set[str] = set()
    for group in groups:
        names += [name for name in group if name_key(name) not in known]
        known.update(map(name_key, group))
    return names
