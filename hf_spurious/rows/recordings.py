"""The rows that were asked for, whether or not they have a label."""

from collections import ChainMap
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from ..audio.stored import RowAudio
from ..column_names import DETECTION_COLUMNS
from ..measure.given import GIVEN, Given
from ..phrasing import quote
from ..request import Request
from ..results import Note
from ..sources.side_tables import read_side_tables
from ..sources.source import Column, Source
from . import filters, sampling
from .columns import Columns, choose_audio, find_column, named
from .joining import join
from .merging import Joined
from .partitions import picked
from .paths import folder_columns, pattern_columns
from .span_choice import choose_spans
from .spans import Spans


@dataclass(frozen=True, kw_only=True)
class Recordings:
    """Each list has an entry for each row."""

    source: Source
    request: Request
    audio: str
    columns: Columns  # with those from the paths and the side tables
    rows: np.ndarray  # which of the source's
    names: list[str]
    paths: Column
    unlisted: list[str]  # audio files in the folder that its table does not name
    spans: Spans | None  # by the source's rows
    joined: Joined
    notes: list[Note]  # on how they were read
    given: Mapping[int, Given] = field(default_factory=dict)  # by the source's rows
    edits: Mapping[int, Callable[[RowAudio], RowAudio]] = field(default_factory=dict)  # likewise

    @property
    def measured(self) -> np.ndarray:
        return np.arange(len(self.rows))

    def read(self, rows: np.ndarray | None = None) -> Iterator[tuple[RowAudio, Mapping[str, Any]]]:
        """The audio of the measured rows, or of some, with what is known of its segments."""
        own = self.rows[self.measured if rows is None else rows]
        found = self.source.read(self.audio, own, DETECTION_COLUMNS)
        for row, (audio, known) in zip(own.tolist(), found, strict=True):
            columns = {**known, GIVEN: self.given[row]} if row in self.given else known
            part = self.spans.span(row, audio) if self.spans else audio
            yield self.edits[row](part) if row in self.edits else part, columns

    def take(self, rows: np.ndarray) -> Self:
        return replace(
            self,
            columns=rows_of(self.columns, rows),
            rows=self.rows[rows],
            names=picked(self.names, rows),
            paths=picked(self.paths, rows),
        )


def choose_recordings(source: Source, request: Request) -> Recordings:
    """All that `--split` and `--where` keep."""
    every = in_split(source, request)
    return every.take(
        np.flatnonzero(filters.passing(every.columns, request.where, len(every.rows)))
    )


def sampled(rows: Recordings) -> Recordings:
    """By `--max-rows`; or without it, as many as a check would download."""
    blocks, request = rows.source.blocks(rows.audio).take(rows.rows), rows.request
    if not sampling.is_too_large(blocks, request.max_rows):
        return rows
    return rows.take(
        sampling.draw([""] * len(rows.rows), None, blocks, request.max_rows, request.seed)
    )


def in_split(source: Source, request: Request) -> Recordings:
    audio = choose_audio(source, request.audio)
    names, paths = source.row_names(audio), source.paths(audio)
    columns, joined = _columns(source, request, names, audio)
    spans, span_notes = choose_spans(source, audio, columns, request.spans)
    filtered_by = [find_column(columns, each.column, "--where") for each in request.where]
    joined.refuse_faults(
        [*filtered_by, request.split and "split", *(spans.pair.names if spans else ())]
    )
    splits = columns.get("split", source.splits), source.splits
    rows = np.flatnonzero(filters.in_split(splits, request.split))
    return Recordings(
        source=source,
        request=request,
        audio=audio,
        columns=rows_of(columns, rows),
        rows=rows,
        names=[
            (names[row] or f"row {row}") + (spans.suffix(row) if spans else "")
            for row in rows.tolist()
        ],
        paths=picked(paths, rows),
        unlisted=source.unlisted(paths),
        spans=spans,
        joined=joined,
        notes=[*span_notes, *joined.notes],
    )


def _columns(source: Source, request: Request, names: Column, audio: str) -> tuple[Columns, Joined]:
    splits = next((source[name] for name in named(source, ["split"])), source.splits)
    in_pattern = pattern_columns(names, request.path_pattern) if request.path_pattern else {}
    own = ChainMap(in_pattern, dict(source))
    in_folders = {} if source.roles else folder_columns(names)
    columns = ChainMap(own, {"split": splits} if any(splits) else {}, in_folders)
    asked = [request.label, request.group, *(each.column for each in request.where)]
    joined = join(
        read_side_tables(source.side_tables),
        request.metadata_key,
        names,
        {name: column for name, column in own.items() if name != audio},
        columns.get("split", splits),
        asked,
    )
    joined.columns.pop(audio, None)  # a side table's `file_name` is only its key
    if source.roles:
        joined.keys += source.roles.keys
        joined.shared_keys += source.roles.shared_keys
        joined.faults |= {
            name: f"The side tables that this folder was written from disagreed on {quote(name)}. "
            "Mend them, and write it again."
            for name in source.roles.disputed
        }
    return columns.new_child(joined.columns), joined


def rows_of(columns: Columns, rows: np.ndarray) -> Columns:
    return {name: picked(column, rows) for name, column in columns.items()}
