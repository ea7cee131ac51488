"""What a command's function is given for a row, and what it gives back."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..audio.cutting import Cutter
from ..audio.encode import Form
from ..audio.native import Native
from ..audio.stored import RowAudio
from ..sources.ledger import Step


@dataclass
class Row:
    number: int  # among `opened.recordings`
    audio: RowAudio
    known: Mapping[str, Any]  # for `Detection.of`
    values: Mapping[str, Any]  # of the columns that were asked for, with their types
    plan: Any
    cutter: Cutter

    @cached_property
    def native(self) -> Native:
        """It stays open until the row is written."""
        return Native(self.audio, self.cutter)

    @property
    def decoded(self) -> Native | None:
        return vars(self).get("native")

    def close(self) -> None:
        if self.decoded:
            self.decoded.close()


class NewAudio(NamedTuple):
    blocks: Iterable[np.ndarray]
    form: Form


@dataclass(frozen=True)
class NewRow:
    audio: NewAudio | RowAudio  # stored audio is copied
    name: str  # added to the name of the row that it comes from, if any; with no extension
    columns: Mapping[str, Any] = field(default_factory=dict)
    split: str | None = None  # if not that of the row that it comes from
    facts: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Outcome:
    audio: NewAudio | None = None  # None leaves it as it is
    columns: Mapping[str, Any] = field(default_factory=dict)  # changed or new
    dropped: str = ""  # the reason. Its new rows are still written
    facts: Mapping[str, Any] = field(default_factory=dict)
    new: Iterable[NewRow] = ()
    split: str | None = None  # to move the row there
    failed: Sequence[tuple[str, str]] = ()  # the names of new rows that were not made, and why


@dataclass(frozen=True)
class WrittenRow:
    number: int  # among `opened.recordings`; for a new row, that of the row it comes from
    file: str | None  # from the top of the folder; None if the row is not in it
    facts: Mapping[str, Any]
    dropped: str = ""  # why it is not
    is_unreadable: bool = False
    seconds: float | None = None  # None if it was copied without being decoded
    failed: Sequence[tuple[str, str]] = ()  # new rows that did not come of it, and why


@dataclass(frozen=True)
class Written:
    folder: Path
    rows: Sequence[WrittenRow]  # one for each of `opened.recordings`, in order
    new_rows: Sequence[WrittenRow]
    step: Step  # as the ledger has it
    notes: Sequence[str]  # for the user: what was left out, renamed or may be stale
    resumed: int = 0  # rows that an earlier run had finished
