"""What the sorting needs to know of each row, beyond its sound."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..column_names import SESSION_NAMES, SPEAKER_NAMES
from ..errors import InputError
from ..measure.table import Measurements
from ..reasons import UNREADABLE
from ..rows.columns import find_column, named
from ..rows.label_column import choose_label
from ..rows.paths import speaker_folders
from ..rows.recordings import Recordings
from ..rows.split_names import is_held_out, is_test
from ..sources.source import Column
from ..writing.carrying import Carried


@dataclass(frozen=True)
class Corpus:
    rows: Recordings
    carried: Carried
    text: str | None  # the column of the transcripts
    speakers: list[str]  # the columns that may name them
    label: str | None
    measured: Measurements

    @cached_property
    def seconds(self) -> np.ndarray:
        return self.measured["seconds"]

    @cached_property
    def digests(self) -> np.ndarray:
        return self.measured["digest"]

    @cached_property
    def is_readable(self) -> np.ndarray:
        return self.measured["problem"] != UNREADABLE

    @cached_property
    def speech_seconds(self) -> np.ndarray:
        """Of a row that is speech. Where the detector found none, all of it counts."""
        found = np.nan_to_num(self.measured["speech_seconds"])
        return np.where(found > 0, found, self.seconds)

    @cached_property
    def is_training(self) -> np.ndarray:
        held_out = {part: is_held_out(part.split) for part in set(self.carried.parts)}
        return ~np.array([held_out[part] for part in self.carried.parts], bool)

    @cached_property
    def test_splits(self) -> dict[str | None, str | None]:
        """The first of each config."""
        parts = sorted({part for part in self.carried.parts if is_test(part.split)}, key=str)
        return dict(reversed(parts))

    @cached_property
    def origins(self) -> list[str]:
        """The columns that say who was recorded, and when."""
        sessions = named(self.rows.columns, SESSION_NAMES)
        return [name for name in (*self.speakers, *sessions) if name != self.rows.audio]

    def cells(self, column: str | None) -> Column:
        return self.rows.columns[column] if column else [None] * len(self.rows.rows)


def speaker_columns(rows: Recordings) -> list[str]:
    """Every candidate counts, since here a wrong guess only keeps a row out of the test split."""
    if (asked := rows.request.group) is not None:
        is_declined = asked.lower() == "none" and asked not in rows.columns
        return [] if is_declined else [find_column(rows.columns, asked, "--group")]
    found = named(rows.columns, SPEAKER_NAMES) + speaker_folders(rows.columns)
    return [name for name in found if any(rows.columns[name])]


def label_column(rows: Recordings, others: list[str | None]) -> str | None:
    """None is needed, so one that cannot be inferred is none."""
    if rows.request.label is not None:
        return find_column(rows.columns, rows.request.label, "--label")
    columns = {name: cells for name, cells in rows.columns.items() if name not in others}
    with suppress(InputError):
        return choose_label(columns, rows.source, None, None, rows.audio, rows.joined.keys)
    return None
