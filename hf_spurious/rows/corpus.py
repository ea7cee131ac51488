"""The rows to be measured, and an account of all the others."""

import shlex
from collections import ChainMap, Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from ..audio.stored import StoredAudio
from ..column_names import DETECTION_COLUMNS
from ..errors import InputError
from ..phrasing import count, quote, quote_all
from ..reasons import NO_GROUP, REPEATED, UNLABELLED
from ..request import Request
from ..results import Filter, Sampling
from ..sources.source import Column, Source
from . import filters, sampling
from .columns import Columns, choose_audio, named
from .labelling import Labelling, label_rows
from .partitions import distinct, picked
from .paths import folder_columns, pattern_columns, propose_pattern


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
    sample: Sampling | None = None

    @property
    def measured(self) -> np.ndarray:
        return np.flatnonzero(self.skipped == "")

    def read(
        self, rows: np.ndarray | None = None
    ) -> Iterator[tuple[StoredAudio, Mapping[str, Any]]]:
        """The audio of the measured rows, or of some, with any segments that they already have."""
        rows = self.measured if rows is None else rows
        return self.source.read(self.audio, self.rows[rows], DETECTION_COLUMNS)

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
        return (
            f"Reading {'a sample of ' * bool(self.sample)}{count(len(self.names), 'row')}: "
            f"audio {quote(self.audio)}, label "
            f"{quote(labelling.label)} ({quote_all(sorted(distinct(labelling.labels)))}), "
            f"{group or f'no speaker column, so grouped by {labelling.grouping}'}."
        )

    def proposed_pattern(self) -> str | None:
        return propose_pattern(list(self.names), self.labelling.labels)

    def how_to_name_speakers(self) -> str:
        if pattern := self.proposed_pattern():
            return f"The paths seem to name them: try --path-pattern {shlex.quote(pattern)}"
        return "Name them with --group or --path-pattern for a surer verdict."


def choose_rows(source: Source, request: Request) -> Corpus:
    audio = choose_audio(source, request.audio)
    names, paths = source.row_names(audio), source.paths(audio)
    every_column = _columns(source, request, names)
    splits = every_column.get("split", source.splits), source.splits
    rows = np.flatnonzero(filters.in_split(splits, request.split))
    columns = _rows_of(every_column, rows)

    is_kept = filters.passing(columns, request.where, len(rows))
    labelling = label_rows(_rows_of(columns, np.flatnonzero(is_kept)), source, request, audio)
    is_mapped_out = labelling.rule.drops(columns[labelling.label])
    labelling = labelling.take(np.flatnonzero(~is_mapped_out[is_kept]))
    is_kept &= ~is_mapped_out
    left_out = labelling.rule.names(picked(columns[labelling.label], np.flatnonzero(~is_kept)))

    rows = rows[is_kept]
    shown = [names[row] or f"row {row}" for row in rows]
    corpus = Corpus(
        source=source,
        request=request,
        audio=audio,
        labelling=labelling,
        columns=_rows_of(every_column, rows),
        rows=rows,
        names=shown,
        paths=picked(paths, rows),
        skipped=_skipped(labelling, picked(paths, rows), shown),
        unlisted=source.unlisted(paths),
        where=[filters.as_recorded(each, columns, labelling) for each in request.where],
        filtered=dict(sorted(Counter(name or "" for name in left_out).items())),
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


def _columns(source: Source, request: Request, names: Column) -> Columns:
    splits = next((source[name] for name in named(source, ["split"])), source.splits)
    return ChainMap(
        pattern_columns(names, request.path_pattern) if request.path_pattern else {},
        dict(source),
        {"split": splits} if any(splits) else {},
        folder_columns(names),
    )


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
    )
    return replace(corpus.take(rows), sample=sample)


def _skipped(labelling: Labelling, paths: Column, names: list[str]) -> np.ndarray:
    skipped = skip_reasons(labelling)
    first_label: dict[str, str | None] = {}
    for row in np.flatnonzero(skipped == ""):
        path, label = paths[row], labelling.labels[row]
        if path in first_label and first_label[path or ""] != label:
            raise InputError(
                f"The file {quote(names[row])} is labelled both {quote(first_label[path or ''])} "
                f"and {quote(label)}. Keep one row for it; if the rows are parts of one "
                "recording, cut each into its own file."
            )
        if path in first_label:
            skipped[row] = REPEATED
        elif path:
            first_label[path] = label
    return skipped
