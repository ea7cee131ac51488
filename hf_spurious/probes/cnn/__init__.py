"""The published method: can a small CNN tell the classes apart from chunks of non-speech?"""

from collections.abc import Mapping
from functools import partial

import numpy as np

from ...audio.chunks import Chunking
from ...audio.store import RowArrays
from ...phrasing import quote, quote_all
from ...reasons import SHORT_NON_SPEECH
from ...results import Finding
from ...runtime import Runtime
from ...settings import SHORTEST_CHUNK_SECONDS, Settings
from ...stats.design import Design
from ...stats.evidence import Evidence
from ..outcome import Outcome, Test
from ..sample import ENOUGH_GROUPS, Sample, rows_by_class, testable_rows
from .crossval import cross_validate

CHUNK_SECONDS = (5, 4, 3, 2, 1.5, 1, 0.75, 0.5, 0.35)
MOST_ROWS = 0.8


def probe(sample: Sample, settings: Settings, runtime: Runtime) -> Outcome:
    design, frames = sample.design, sample.measurements.frames
    chunking = (
        Chunking.of(settings.chunk_seconds)
        if settings.chunk_seconds
        else longest_chunking(frames, design, sample.class_rows)
    )
    fills = chunking.count(frames.count) > 0
    unused = {SHORT_NON_SPEECH: rows_by_class(design, ~fills)}
    rows = testable_rows(design, fills, sample.class_rows)
    tested = design.take(rows)
    if len(tested.classes) < 2:
        remark = "not run: no two classes have enough non-speech from enough speakers"
        return Outcome(tested, remark=remark, unused=unused, chunk_seconds=chunking.seconds)
    is_blind = sample.is_blind_to_level
    scores = cross_validate(frames.take(rows), chunking, tested, settings, runtime, is_blind)
    evidence = Evidence(tested, scores, settings.seed)
    test = Test("cnn", rows, evidence, partial(_explain, evidence), kind="non_speech")
    return Outcome(tested, [test], unused=unused, chunk_seconds=chunking.seconds)


def longest_chunking(frames: RowArrays, design: Design, class_rows: Mapping[str, int]) -> Chunking:
    """The longest chunk that keeps most rows of each class that can be tested at all."""

    def kept(chunking: Chunking) -> Design:
        return design.take(testable_rows(design, chunking.count(frames.count) > 0, class_rows))

    shortest = Chunking.of(SHORTEST_CHUNK_SECONDS)
    most = kept(shortest)
    for chunking in map(Chunking.of, CHUNK_SECONDS if len(most.classes) > 1 else ()):
        some = kept(chunking)
        if (
            some.classes == most.classes
            and all(np.bincount(some.labels) >= MOST_ROWS * np.bincount(most.labels))
            and all(some.groups_by_class >= most.groups_by_class.clip(max=ENOUGH_GROUPS))
        ):
            return chunking
    return shortest


def _explain(evidence: Evidence, leaking: list[int]) -> Finding:
    names = [evidence.design.classes[label] for label in leaking]
    auc = evidence.auc(leaking[0])
    if evidence.is_pair:
        told = f"{quote(names[0])} from {quote(names[1])} (AUC {auc:.2f}"
    elif len(names) == len(evidence.design.classes):
        told = f"the classes apart (AUC up to {auc:.2f}"
    else:
        told = f"{quote_all(names)} from the other classes (AUC {'up to ' * (len(names) > 1)}"
        told += f"{auc:.2f}"
    return Finding(
        probe="cnn",
        kind="non_speech",
        classes=names,
        text=f"From the non-speech alone, a model tells {told}; chance is 0.50).",
        auc=auc,
        next_step="Find out how each class was recorded. Keep or collect recordings in which "
        "every class shares each set-up; until then, distrust scores on this data.",
    )
