"""Who speaks in each row, which rows must share a fold, and which may be copied."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, NamedTuple, Self, TypeVar

import numpy as np

from .. import lineage
from ..audio.cutting import Cutter
from ..audio.native import Native
from ..audio.segments import Segments
from ..errors import PublicError, UnreadableAudioError
from ..measure.batches import Task
from ..measure.table import Measurements
from ..measure.workers import each_row, measure
from ..reasons import UNREADABLE
from ..rows.corpus import Corpus
from ..rows.partitions import picked
from ..rows.split_names import is_held_out
from ..rows.unreadable import refuse_if_unreadable
from ..runtime import Runtime
from ..settings import Settings
from ..sources.source import Column
from ..stats.design import joined, numbered
from ..study import clusters

Result = TypeVar("Result")
TOLD = "\0told"  # the key, among a task's columns, of what `Cast.each` tells a worker


class Heard(NamedTuple):
    """One row, in a worker. Its segments count samples at 16 kHz, as `native.signal` does."""

    native: Native
    speech: Segments
    non_speech: Segments
    plan: Any


@dataclass(frozen=True)
class Cast:
    """Each list and array has an entry for every row of the corpus, unlabelled ones too."""

    corpus: Corpus
    measurements: Measurements
    speakers: Column  # inferred clusters, if none are named; None where it is not known
    splits: Column
    is_held_out: np.ndarray
    families: np.ndarray  # rows that share a speaker, a recording, or a lent voice or room
    settings: Settings
    runtime: Runtime

    @classmethod
    def of(cls, corpus: Corpus, settings: Settings, runtime: Runtime) -> Self:
        rows = np.arange(len(corpus.rows))
        measurements = measure(corpus.read(rows), len(rows), settings, runtime)
        refuse_if_unreadable(corpus, rows, measurements)
        stored = picked(corpus.source.splits, corpus.rows)
        # A Hub data set may keep all its rows in `train`, and name their splits in a column.
        named = zip(corpus.columns.get("split", stored), stored, strict=True)
        splits = [own if is_held_out(own) else cell or own for cell, own in named]
        held_out = {split: is_held_out(split) for split in set(splits)}
        speakers = corpus.labelling.groups or _inferred(corpus, measurements, splits, settings.seed)
        families = joined(_or_alone(speakers), _or_alone(corpus.labelling.families or speakers))
        for name in ("digest", "recording"):
            links = measurements[name].copy()
            links[measurements["problem"] != ""] = None  # two silent files are no one recording
            families = joined(families, _or_alone(links))
        is_held = np.array([held_out[split] for split in splits], bool)
        return cls(corpus, measurements, speakers, splits, is_held, families, settings, runtime)

    def __len__(self) -> int:
        return len(self.speakers)

    @property
    def labels(self) -> Column:
        return self.corpus.labelling.labels

    @cached_property
    def methods(self) -> Column:
        """What an earlier `augment` did to each row."""
        return self.corpus.columns.get(lineage.METHOD, [None] * len(self))

    @cached_property
    def is_synthetic(self) -> np.ndarray:
        return np.array([method in lineage.SYNTHETIC_METHODS for method in self.methods], bool)

    @cached_property
    def is_readable(self) -> np.ndarray:
        return self.measurements["problem"] != UNREADABLE

    @cached_property
    def why_not_lent(self) -> np.ndarray:
        """For each training row of real speech, why no row may be made from it; or else ""."""
        is_tested = np.isin(self.families, self.families[self.is_held_out])
        has_speech = np.nan_to_num(self.measurements["speech_seconds"]) > 0
        reasons = {
            "it has no label": np.array([label is None for label in self.labels]),
            "it has no speaker": np.array([speaker is None for speaker in self.speakers]),
            "its speaker or recording is in a held-out split too": is_tested,
            "no speech was found in it": ~has_speech,
            "it repeats another row": self.corpus.skipped != "",
        }
        why = np.select(list(reasons.values()), list(reasons), "")
        return np.where(self._is_real_training, why, "")

    @cached_property
    def lenders(self) -> np.ndarray:
        """The rows that synthetic ones may be made from."""
        return np.flatnonzero(self._is_real_training & (self.why_not_lent == ""))

    @property
    def _is_real_training(self) -> np.ndarray:
        return ~self.is_held_out & ~self.is_synthetic & self.is_readable

    def refuse_if_none_lends(self) -> None:
        if len(self.lenders):
            return
        if not (reasons := Counter(filter(None, self.why_not_lent.tolist()))):
            raise PublicError(
                "Synthetic rows are made only from real rows of a training split, and there are "
                "none. Pass the training split too."
            )
        raise PublicError(
            f"No row can be made from any training row. For most, {reasons.most_common(1)[0][0]}. "
            "Each needs speech, a label, and a speaker who is in no test or validation split."
        )

    def lineage_of(self, row: int) -> dict[str, str | None]:
        """As an earlier `augment` wrote it."""
        columns = self.corpus.columns
        return {name: columns[name][row] if name in columns else None for name in lineage.COLUMNS}

    def by_speaker(self, rows: Iterable[int]) -> dict[str, list[int]]:
        """In an order that the names and places of the rows cannot change."""
        found, digests = defaultdict[str, list[int]](list), self.measurements["digest"]
        for row in sorted(map(int, rows), key=digests.__getitem__):
            if speaker := self.speakers[row]:
                found[speaker].append(row)
        return dict(found)

    def linked(self, links: Sequence[tuple[int, int]]) -> Self:
        """With the families of each pair of rows made one."""
        ends = self.families[np.array(links, int).reshape(-1)]
        pairs = len(self) + np.arange(len(ends)) // 2
        merged = joined(np.append(self.families, ends), np.append(np.arange(len(self)), pairs))
        return replace(self, families=merged[: len(self)])

    def each(
        self, work: Callable[[Heard], Result], plans: Mapping[int, Any], doing: str
    ) -> Iterator[tuple[int, Result]]:
        """`work` on the rows that have a plan, over the cores. Unreadable rows give nothing."""
        rows = np.array(sorted(plans), int)

        def tasks() -> Iterator[Task]:
            for row, (audio, known) in zip(rows.tolist(), self.corpus.read(rows), strict=True):
                segments = (self.measurements.segments(k, row) for k in ("speech", "non_speech"))
                yield audio, {**known, TOLD: (*segments, plans[row])}

        if len(rows):
            batch = partial(_heard_batch, work=work)
            for number, found in each_row(batch, tasks(), len(rows), self.runtime, doing):
                yield from ((int(rows[number]), result) for result in found)


def _heard_batch(tasks: Iterable[Task], work: Callable[[Heard], Result]) -> list[list[Result]]:
    results: list[list[Result]] = []
    with closing(Cutter()) as cutter:
        for audio, known in tasks:
            try:
                with Native(audio, cutter) as native:
                    results.append([work(Heard(native, *known[TOLD]))])
            except UnreadableAudioError:
                results.append([])
    return results


def _or_alone(names: Sequence[Any] | np.ndarray) -> np.ndarray:
    return numbered([(row,) if name is None else name for row, name in enumerate(names)])


def _inferred(corpus: Corpus, measurements: Measurements, splits: Column, seed: int) -> Column:
    """Within each split, since nothing can show whether they share speakers."""
    if (families := corpus.labelling.families) and all(families):
        return families
    speakers: Column = [None] * len(splits)
    digests, recordings = measurements["digest"], measurements["recording"]
    rows = np.flatnonzero(measurements["problem"] != UNREADABLE)
    rows, places = rows[np.argsort(digests[rows], kind="stable")], numbered(splits)
    for place in np.unique(places[rows]):
        own = rows[places[rows] == place]
        found = clusters(measurements.profiles[own], numbered(recordings[own]), seed)
        for row, cluster in zip(own, found, strict=True):
            speakers[row] = f"{splits[row] or ''} cluster {cluster + 1}".strip()
    return speakers
