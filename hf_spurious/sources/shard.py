"""What every kind of source is read into."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from ..column_names import AUDIO_NAMES, name_key
from ..errors import InputError
from ..phrasing import encodable, quote
from ..request import as_text
from .roles import Roles
from .typed import Typed

SPLIT_NAME = re.compile(
    r"(train(ing)?|test(ing)?|dev(el(opment)?)?|val(id(ation)?)?|eval(uation)?)(\d*|[-_.].*)",
    re.IGNORECASE,
)

Column = list[str | None]
# Gives the named payload columns of the given rows, which ascend.
PayloadReader = Callable[[Sequence[str], np.ndarray], Iterator[Mapping[str, Any]]]


@dataclass(frozen=True)
class Shard:
    """Rows that are stored together. Their audio is read later, and only once."""

    text: pa.Table  # every plain column, as text; for embedded audio, its file name
    folder: Path  # where relative paths start
    split: str | None = None
    embedded_audio: tuple[str, ...] = ()
    payload: tuple[str, ...] = ()  # columns that `read` can give: audio, and lists
    categorical: tuple[str, ...] = ()  # declared as classes, even if they look like numbers
    read: PayloadReader = field(default=lambda *_: iter(()))
    nested: tuple[str, ...] = ()  # columns left out of `text`, as they hold lists or the like
    declares_spans: bool = False  # a manifest's `start`, `end` and channels need no inference
    # If `read` can be sent to another machine: the rows and bytes of each part that is read whole.
    blocks: tuple[tuple[int, int], ...] = ()
    file: Path | None = None  # that has those blocks, unless they are still on the Hub
    config: str | None = None
    roles: Roles | None = None  # if we wrote it
    # Only for writing the rows again:
    typed: Callable[[], Typed] | None = None  # None if `text` is all that there is
    headings: Mapping[str, str] = field(default_factory=dict)  # the file's spelling of a column
    classes: Mapping[str, Mapping[str, str]] = field(default_factory=dict)  # as a card names them
    stamp: str = ""  # changes with what lies neither in `text` nor in `file`

    def cells(self, name: str) -> Column:
        own = self._own_name(name)
        return [None] * len(self.text) if own is None else self.text[own].to_pylist()

    def audio_column(self, name: str) -> str:
        """One shard may say `path` where another says `file_name`."""
        synonyms = (*self.embedded_audio, *AUDIO_NAMES) if name_key(name) in AUDIO_NAMES else ()
        return next(filter(None, map(self._own_name, (name, *synonyms))), name)

    def embeds(self, name: str) -> bool:
        return self.audio_column(name) in self.embedded_audio

    def _own_name(self, name: str) -> str | None:
        is_exact = self.text.schema.get_field_index(name) >= 0
        return name if is_exact else self._spellings.get(name_key(name))

    @cached_property
    def _spellings(self) -> dict[str, str]:
        return {name_key(name): name for name in reversed(self.text.column_names)}


def records_shard(records: Sequence[Mapping[str, Any]], folder: Path, **fields: Any) -> Shard:
    """The records need not all have the same keys."""
    text, nested = {}, []
    for name in dict.fromkeys(name for record in records for name in record):
        values = [record.get(name) for record in records]
        if any(isinstance(value, Mapping | list | bytes) for value in values):
            nested.append(name)
        else:
            cells = [cell and encodable(cell) for cell in map(as_text, values)]
            text[encodable(name)] = pa.array(cells, pa.string())
    if nested and "read" not in fields:  # a column of lists may hold the regions of speech
        lists = {name: [record.get(name) for record in records] for name in nested}
        fields |= {
            "payload": tuple(nested),
            "read": lambda names, rows: ({n: lists[n][row] for n in names} for row in rows),
        }
    return Shard(pa.table(text), folder, nested=tuple(nested), **fields)


def with_class_names(shard: Shard, classes: Mapping[str, Mapping[str, str]]) -> Shard:
    """In each of these columns that holds only the numbers of classes, or -1."""
    for column in classes.keys() & set(shard.text.column_names) - set(shard.categorical):
        cells, names = shard.text[column].to_pylist(), classes[column]
        if set(cells) <= {*names, "-1", "", None}:
            named = pa.array(map(names.get, cells), pa.string())
            text = shard.text.set_column(shard.text.column_names.index(column), column, named)
            shard = replace(shard, text=text, categorical=(*shard.categorical, column))
            shard = replace(shard, classes={**shard.classes, column: names})
    return shard


def split_in_name(path: Path) -> str | None:
    """`train`, for `train-00000-of-00002.parquet` or `train/0000.tar`."""
    words = [*path.parent.parts, *re.split(r"[-_. ]", path.name)]
    return next((word for word in words if SPLIT_NAME.fullmatch(word)), None)


def refuse_if_repeated(names: Sequence[str], path: Path | str) -> None:
    if repeated := [name for name, times in Counter(filter(None, names)).items() if times > 1]:
        raise InputError(f"{quote(path)} has two columns named {quote(repeated[0])}. Rename one.")
