"""The rows to be measured, and an account of all the others."""

import shlex
from collections import ChainMap, Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from rich.filesize import decimal

from ..audio.stored import RowAudio
from ..column_names import DETECTION_COLUMNS
from ..errors import InputError
from ..phrasing import count, listing, quote, quote_all
from ..piece import Piece
from ..reasons import NO_GROUP, REPEATED, UNLABELLED
from ..request import Request
from ..results import Filter, Sampling, SideTable
from ..sources.side_tables import read_side_tables
from ..sources.source import Column, Source
from . import filters, sampling
from .columns import Columns, choose_audio, find_column, named
from .joining import join
from .labelling import Labelling, label_rows
from .merging import Joined
from .partitions import distinct, picked
from .paths import folder_columns, pattern_columns, propose_pattern
from .span_choice import choose_spans
from .spans import Spans


@dataclass(frozen=True)
class Corpus:
    """The rows that were asked for, or a sample of them. Each list has an entry for each."""

    source: Source
    request: Request
    audio: str
    labelling: Labelling
    columns: Columns  # with those from the paths
    rows: np.ndarray  # which of the source's
    names: list[str]
    paths: Column
    skipped: np.ndarray  # the reason, or ""
    unlisted: list[str]  # audio files in the folder that its table does not name
    where: list[Filter]
    filtered: dict[str, int]  # rows that the user left out, by class
    spans: Spans | None  # by the source's rows
    side_tables: list[SideTable]
    unmatched: int  # rows of the chosen split that no side table names
    sample: Sampling | None = None

    @property
    def measured(self) -> np.ndarray:
        return np.flatnonzero(self.skipped == "")

    def read(self, rows: np.ndarray | None = None) -> Iterator[tuple[RowAudio, Mapping[str, Any]]]:
        """The audio of the measured rows, or of some, with any segments that they already have."""
        rows = self.measured if rows is None else rows
        spans, found = self.spans, self.source.read(self.audio, self.rows[rows], DETECTION_COLUMNS)
        if spans is None:
            return found
        numbered = zip(self.rows[rows].tolist(), found, strict=True)
        return ((spans.span(row, audio), known) for row, (audio, known) in numbered)

    def pieces(self) -> Iterator[Piece | tuple[RowAudio, Mapping[str, Any]]]:
        """The measured rows, for workers that read the shards themselves."""
        if self.spans:  # those of one recording must be found, to be cut together
            return self.read()
        return self.source.pieces(self.audio, self.rows[self.measured], DETECTION_COLUMNS)

    def take(self, rows: np.ndarray) -> Self:
        return replace(
            self,
            labelling=self.labelling.take(rows),
            columns=_rows_of(self.columns, rows),
            rows=self.rows[rows],
            names=picked(self.names, rows),
            paths=picked(self.paths, rows),
            skipped=self.skipped[rows],
        )

    def describe(self) -> str:
        labelling = self.labelling
        group = f"{labelling.grouping} {quote(labelling.group)}" if labelling.group else None
        keys = dict.fromkeys(table.key for table in self.side_tables if table.key)
        decisions = [f"Joined by {listing(keys)}."] * bool(keys)
        decisions += [note.text for note in labelling.notes if note.kind in ("spans", "no_spans")]
        if size := self.download_bytes:
            decisions.append(f"That takes a download of up to {decimal(size)}.")
        return (
            f"Reading {'a sample of ' * bool(self.sample)}{count(len(self.names), 'row')}: "
            f"audio {quote(self.audio)}, label "
            f"{quote(labelling.label)} ({quote_all(sorted(distinct(labelling.labels)))}), "
            f"{group or f'no speaker column, so grouped by {labelling.grouping}'}."
        ) + "".join(f" {text}" for text in decisions)

    @property
    def download_bytes(self) -> int:
        """Of the audio that is still on the Hub, and that the measured rows need."""
        return int(self.source.blocks(self.audio).take(self.rows[self.measured]).needed.sum())

    def proposed_pattern(self) -> str | None:
        return propose_pattern(list(self.names), self.labelling.labels)

    def how_to_name_speakers(self) -> str:
        if pattern := self.proposed_pattern():
            return f"The paths seem to name them: try --path-pattern {shlex.quote(pattern)}"
        return "Name them with --group or --path-pattern for a surer verdict."


def choose_rows(source: Source, request: Request) -> Corpus:
    audio = choose_audio(source, request.audio)
    names, paths = source.row_names(audio), source.paths(audio)
    every_column, joined = _columns(source, request, names, audio)
    spans, span_notes = choose_spans(source, audio, every_column, request.spans)
    filtered_by = [find_column(every_column, each.column, "--where") for each in request.where]
    joined.refuse_faults(
        [*filtered_by, request.split and "split", *(spans.pair.names if spans else ())]
    )
    splits = every_column.get("split", source.splits), source.splits
    rows = np.flatnonzero(filters.in_split(splits, request.split))
    columns = _rows_of(every_column, rows)

    is_kept = filters.passing(columns, request.where, len(rows))
    kept = _rows_of(columns, np.flatnonzero(is_kept))
    labelling = label_rows(kept, source, request, audio, joined.keys, joined.shared_keys)
    joined.refuse_faults([labelling.label, labelling.group])
    labelling = replace(labelling, notes=[*span_notes, *joined.notes, *labelling.notes])
    is_mapped_out = labelling.rule.drops(columns[labelling.label])
    labelling = labelling.take(np.flatnonzero(~is_mapped_out[is_kept]))
    is_kept &= ~is_mapped_out
    left_out = labelling.rule.names(picked(columns[labelling.label], np.flatnonzero(~is_kept)))

    unmatched, rows = int(joined.is_unmatched[rows].sum()), rows[is_kept]
    shown = [(names[row] or f"row {row}") + (spans.suffix(row) if spans else "") for row in rows]
    places = [(paths[row], *(spans.cells(row) if spans else ())) for row in rows]
    corpus = Corpus(
        source=source,
        request=request,
        audio=audio,
        labelling=labelling,
        columns=_rows_of(every_column, rows),
        rows=rows,
        names=shown,
        paths=picked(paths, rows),
        skipped=_skipped(labelling, places, shown),
        unlisted=source.unlisted(paths),
        where=[filters.as_recorded(each, columns, labelling) for each in request.where],
        filtered=dict(sorted(Counter(name or "" for name in left_out).items())),
        spans=spans,
        side_tables=joined.tables,
        unmatched=unmatched,
    )
    return _sampled(corpus)


def skip_reasons(labelling: Labelling) -> np.ndarray:
    """A row of unknown speaker could sit on both sides of a fold, so it is left out."""
    groups = labelling.groups or labelling.labels
    reasons = [
        UNLABELLED if label is None else NO_GROUP if group is None else ""
        for label, group in zip(labelling.labels, groups, strict=True)
    ]
    if all(reasons):
        raise InputError(
            f"No labelled row has a value in {quote(labelling.group)}. "
            "Fill it in, or pass --group none."
        )
    return np.array(reasons, object)


def _columns(source: Source, request: Request, names: Column, audio: str) -> tuple[Columns, Joined]:
    splits = next((source[name] for name in named(source, ["split"])), source.splits)
    in_pattern = pattern_columns(names, request.path_pattern) if request.path_pattern else {}
    own = ChainMap(in_pattern, dict(source))
    columns = ChainMap(own, {"split": splits} if any(splits) else {}, folder_columns(names))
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
    return columns.new_child(joined.columns), joined


def _rows_of(columns: Columns, rows: np.ndarray) -> Columns:
    return {name: picked(column, rows) for name, column in columns.items()}


def _sampled(corpus: Corpus) -> Corpus:
    request, labelling, remote = corpus.request, corpus.labelling, corpus.source.remote
    rows = corpus.measured
    blocks = corpus.source.blocks(corpus.audio).take(corpus.rows[rows])
    is_partly_listed = remote is not None and remote.is_partly_listed
    if sampling.is_too_large(blocks, request.max_rows):
        labels, groups = picked(labelling.labels, rows), labelling.groups
        speakers = groups and picked(groups, rows)
        rows = rows[sampling.draw(labels, speakers, blocks, request.max_rows, request.seed)]
    elif not is_partly_listed:
        return corpus
    sample = Sampling(
        max_rows=request.max_rows,
        rows=remote.rows if remote and is_partly_listed else len(corpus.rows),
        classes=labelling.class_sizes,
        unlabelled=labelling.labels.count(None),
    )
    return replace(corpus.take(rows), sample=sample)


def _skipped(
    labelling: Labelling, places: list[tuple[str | None, ...]], names: list[str]
) -> np.ndarray:
    """A place is a row's file, and then its span."""
    skipped = skip_reasons(labelling)
    first_label: dict[tuple[str | None, ...], str | None] = {}
    for row in np.flatnonzero(skipped == ""):
        place, label = places[row], labelling.labels[row]
        if place in first_label and first_label[place] != label:
            raise InputError(
                f"The file {quote(names[row])} is labelled both {quote(first_label[place])} "
                f"and {quote(label)}. Keep one row for it; if the rows are parts of one "
                "recording, name the columns of their times with --spans START,END."
            )
        if place in first_label:
            skipped[row] = REPEATED
        elif place[0]:
            first_label[place] = label
    return skipped
