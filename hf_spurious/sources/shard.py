"""What every kind of source is read into."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pyarrow as pa

from ..errors import InputError
from ..phrasing import quote

MAX_ROWS = 2_000_000
SPLIT_NAME = re.compile(
    r"(train(ing)?|test(ing)?|dev(el(opment)?)?|val(id(ation)?)?|eval(uation)?)(\d*|[-_.].*)",
    re.IGNORECASE,
)

# Gives the named payload columns of each row, in order.
PayloadReader = Callable[[Sequence[str]], Iterator[Mapping[str, Any]]]


@dataclass(frozen=True)
class Shard:
    """Rows that are stored together. Their audio is read later, and only once."""

    text: pa.Table  # every plain column, as text; for embedded audio, its file name
    folder: Path  # where relative paths start
    split: str | None = None
    embedded_audio: tuple[str, ...] = ()
    payload: tuple[str, ...] = ()  # columns that `read` can give: audio, and lists
    categorical: tuple[str, ...] = ()  # declared as classes, even if they look like numbers
    read: PayloadReader = field(default=lambda _: iter(()))
    nested: tuple[str, ...] = ()  # columns left out of `text`, as they hold lists or the like


def as_text(value: Any) -> str | None:
    """A plain value as Arrow would spell it, so that each format gives the same classes."""
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return None
    if isinstance(value, bool):
        return str(value).lower()
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def records_shard(records: Sequence[Mapping[str, Any]], folder: Path, **fields: Any) -> Shard:
    """The records need not all have the same keys."""
    text, nested = {}, []
    for name in dict.fromkeys(name for record in records for name in record):
        values = [record.get(name) for record in records]
        if any(isinstance(value, Mapping | list | bytes) for value in values):
            nested.append(name)
        else:
            text[name] = pa.array([_encodable(as_text(value)) for value in values], pa.string())
    return Shard(pa.table(text), folder, nested=tuple(nested), **fields)


def _encodable(text: str | None) -> str | None:
    """A file name that is not UTF-8 must cost one row, not the run."""
    return text and text.encode(errors="replace").decode()


def split_in_name(path: Path) -> str | None:
    """`train`, for `train-00000-of-00002.parquet` or `train/0000.tar`."""
    words = [*path.parent.parts, *re.split(r"[-_. ]", path.name)]
    return next((word for word in words if SPLIT_NAME.fullmatch(word)), None)


def refuse_if_repeated(names: Sequence[str], path: Path) -> None:
    if repeated := [name for name, times in Counter(filter(None, names)).items() if times > 1]:
        raise InputError(f"{quote(path)} has two columns named {quote(repeated[0])}. Rename one.")


def refuse_if_too_many(rows: int) -> None:
    if rows > MAX_ROWS:
        raise InputError(
            f"The source has more than the limit of {MAX_ROWS:,} rows. "
            "Check a sample of its speakers."
        )
