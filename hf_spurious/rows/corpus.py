"""The rows to be measured, and an account of all the others."""

from collections import ChainMap
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np

from ..audio.stored import StoredAudio
from ..column_names import DETECTION_COLUMNS
from ..errors import InputError
from ..phrasing import count, quote, quote_all
from ..reasons import NO_GROUP, REPEATED, UNLABELLED
from ..sources.source import Column, Source
from .columns import Columns, choose_audio, named
from .labelling import Labelling, Request, label_rows
from .partitions import distinct
from .paths import folder_columns, pattern_columns, propose_pattern


@dataclass(frozen=True)
class Corpus:
    """The rows of the chosen split. Each list has an entry for each of them."""

    source: Source
    request: Request
    audio: str
    labelling: Labelling
    columns: Columns  # with those from the paths
    in_split: np.ndarray  # over all the source's rows
    names: list[str]
    skipped: np.ndarray  # the reason, or ""
    unlisted: list[str]  # audio files in the folder that its table does not name

    @property
    def measured(self) -> np.ndarray:
        return np.flatnonzero(self.skipped == "")

    def read(self) -> Iterator[tuple[StoredAudio, Mapping[str, Any]]]:
        """The audio of the measured rows, with any segments that they already have."""
        rows = compress(self.source.read(self.audio, DETECTION_COLUMNS), self.in_split)
        return compress(rows, self.skipped == "")

    def describe(self) -> str:
        labelling = self.labelling
        group = f"{labelling.grouping} {quote(labelling.group)}" if labelling.group else None
        return (
            f"Reading {count(len(self.names), 'row')}: audio {quote(self.audio)}, label "
            f"{quote(labelling.label)} ({quote_all(sorted(distinct(labelling.labels)))}), "
            f"{group or f'no speaker column, so grouped by {labelling.grouping}'}."
        )

    def proposed_pattern(self) -> str | None:
        return propose_pattern(list(self.names), self.labelling.labels)


def choose_rows(source: Source, request: Request) -> Corpus:
    audio = choose_audio(source, request.audio)
    names, paths = source.row_names(audio), source.paths(audio)
    splits = next((source[name] for name in named(source, ["split"])), source.splits)
    columns: Columns = ChainMap(
        pattern_columns(names, request.path_pattern) if request.path_pattern else {},
        dict(source),
        {"split": splits} if any(splits) else {},
        folder_columns(names),
    )
    in_split = _in_split(columns, request.split, source.row_count)
    columns = {name: list(compress(column, in_split)) for name, column in columns.items()}
    labelling = label_rows(columns, source, request, audio)
    shown = [name or f"row {number}" for number, name in enumerate(names)]
    shown = list(compress(shown, in_split))
    skipped = _skipped(labelling, list(compress(paths, in_split)), shown)
    return Corpus(
        source, request, audio, labelling, columns, in_split, shown, skipped, source.unlisted(paths)
    )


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


def _in_split(columns: Columns, asked: str | None, rows: int) -> np.ndarray:
    if asked is None:
        return np.ones(rows, bool)
    splits = columns.get("split", [])
    chosen = np.array([(split or "").casefold() == asked.casefold() for split in splits], bool)
    if not chosen.any():
        names = quote_all(sorted(distinct(splits)), 8)
        cure = f"Give --split one of: {names}." if names else "It has none: leave out --split."
        raise InputError(f"The source has no split {quote(asked)}. {cure}")
    return chosen
