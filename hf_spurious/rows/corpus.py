"""The rows to be measured, and an account of all the others."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from rich.filesize import decimal

from ..audio.stored import RowAudio
from ..column_names import DETECTION_COLUMNS
from ..errors import InputError
from ..phrasing import count, for_shell, listing, quote, quote_all
from ..piece import Piece
from ..reasons import NO_GROUP, REPEATED, UNLABELLED
from ..request import Request
from ..results import Filter, Sampling, SideTable
from ..sources.source import Source
from . import filters, sampling
from .labelling import Labelling, label_rows
from .partitions import distinct, picked
from .paths import propose_pattern
from .recordings import Recordings, in_split, rows_of


@dataclass(frozen=True, kw_only=True)
class Corpus(Recordings):
    """The rows of a check, or a sample of them."""

    labelling: Labelling
    skipped: np.ndarray  # the reason, or ""
    where: list[Filter]
    filtered: dict[str, int]  # rows that the user left out, by class
    unmatched: int  # rows of the chosen split that no side table names
    sample: Sampling | None = None

    @property
    def measured(self) -> np.ndarray:
        return np.flatnonzero(self.skipped == "")

    @property
    def side_tables(self) -> list[SideTable]:
        return self.joined.tables

    def pieces(self) -> Iterator[Piece | tuple[RowAudio, Mapping[str, Any]]]:
        """The measured rows, for workers that read the shards themselves."""
        if self.spans or self.given or self.edits:  # a shard holds none of them
            return self.read()
        return self.source.pieces(self.audio, self.rows[self.measured], DETECTION_COLUMNS)

    def take(self, rows: np.ndarray) -> Self:
        taken = super().take(rows)
        return replace(taken, labelling=self.labelling.take(rows), skipped=self.skipped[rows])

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
            return f"The paths seem to name them: try --path-pattern {for_shell(pattern)}"
        return "Name them with --group or --path-pattern for a surer verdict."


def choose_rows(source: Source, request: Request, samples: bool = True) -> Corpus:
    """Without `samples`, only `max_rows` makes a sample, and not the size of the download."""
    every = in_split(source, request)
    columns, joined, spans = every.columns, every.joined, every.spans
    is_kept = filters.passing(columns, request.where, len(every.rows))
    passing = rows_of(columns, np.flatnonzero(is_kept))
    labelling = label_rows(passing, source, request, every.audio, joined.keys, joined.shared_keys)
    joined.refuse_faults([labelling.label, labelling.group])
    labelling = replace(labelling, notes=[*every.notes, *labelling.notes])
    is_mapped_out = labelling.rule.drops(columns[labelling.label])
    labelling = labelling.take(np.flatnonzero(~is_mapped_out[is_kept]))
    is_kept &= ~is_mapped_out
    left_out = labelling.rule.names(picked(columns[labelling.label], np.flatnonzero(~is_kept)))

    kept = every.take(np.flatnonzero(is_kept))
    files = zip(kept.paths, kept.rows, strict=True)
    places = [(path, *(spans.cells(row) if spans else ())) for path, row in files]
    corpus = Corpus(
        **vars(kept),
        labelling=labelling,
        skipped=_skipped(labelling, places, kept.names),
        where=[filters.as_recorded(each, columns, labelling) for each in request.where],
        filtered=dict(sorted(Counter(name or "" for name in left_out).items())),
        unmatched=int(joined.is_unmatched[every.rows].sum()),
    )
    return _sampled(corpus) if samples or request.max_rows is not None else corpus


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
