"""The `cnn` probe for a data set that already has its `feature_chunks`."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import datasets
import numpy as np

from .audio.chunks import Chunking
from .audio.mfcc import COEFFICIENTS, NO_FRAMES
from .audio.profile import PROFILE_SIZE
from .audio.store import RowArrays
from .errors import InputError
from .phrasing import count
from .probes.cnn.crossval import cross_validate
from .probes.sample import LEAST_GROUPS, testable_rows
from .request import LabelKind, Request
from .rows.corpus import skip_reasons
from .rows.labelling import label_rows
from .runtime import Runtime
from .settings import TrainerSettings
from .sources.objects import read_dataset
from .sources.source import Source
from .stats.evidence import Evidence
from .study import Selection

NEEDED_COLUMNS = ("feature_chunks", "feature_info", "speech_detection")


@dataclass(frozen=True)
class CrossValidation:
    """`auc`, `ci` and `p_value` are those of `strongest_class` against the rest."""

    auc: float
    ci: tuple[float, float]
    p_value: float  # corrected for the number of classes
    strongest_class: str
    classes: list[str]
    class_aucs: dict[str, float]
    untested: list[str]
    grouping: str
    notes: list[str]
    scores: np.ndarray = field(repr=False)  # (rows, classes); NaN for a row that was not used


class ChunkTrainer:
    """The chunk CNN under repeated, grouped, stratified cross-validation.

    It takes the trainer's settings: `channels`, `projection_size`, `patience`, `max_epochs`,
    `folds`, `seeds` and `seed`.

    >>> ds = ds.map(FeatureChunks(seconds=1), batched=True)  # doctest: +SKIP
    >>> ChunkTrainer(seeds=5).cross_validate(ds, label="diagnosis").auc  # doctest: +SKIP
    """

    def __init__(
        self,
        *,
        jobs: int | None = None,
        device: str = "cpu",
        progress: bool = True,
        **settings: Any,
    ) -> None:
        self.settings = TrainerSettings(**settings)
        self.runtime = Runtime(jobs, device, progress)

    def cross_validate(
        self,
        dataset: datasets.Dataset,
        label: str | None = None,
        group: str | None = None,
        *,
        label_kind: LabelKind | None = None,
    ) -> CrossValidation:
        """Score each recording by models that never saw its group. Columns are as in `check`."""
        _check_columns(dataset)
        source = Source([read_dataset(dataset)])
        request = Request(label=label, group=group, label_kind=label_kind)
        labelling = label_rows(source, source, request, next(iter(source.embedded_audio), None))
        facts = dataset.select_columns(list(NEEDED_COLUMNS[1:])).with_format("arrow")[:].flatten()
        _check_freshness(facts)
        chunking = _one_chunking(facts)

        reasons = skip_reasons(labelling)
        reasons = np.where(reasons == "", facts["speech_detection.problem"].to_numpy(), reasons)
        digests = facts["speech_detection.audio_digest"].to_numpy()
        profiles = _numbers(facts["feature_info.profile"]).reshape(-1, PROFILE_SIZE)
        chosen = Selection.of(labelling, reasons, digests, profiles, self.settings.seed)
        rows, design, totals = chosen.rows, chosen.design, chosen.class_rows
        frames = RowArrays.collect(_frames(dataset, chunking), NO_FRAMES).take(rows)

        kept = testable_rows(design, frames.count > 0, totals)
        tested = design.take(kept)
        if len(tested.classes) < 2:
            raise InputError(
                f"{np.sum(frames.count > 0):,} of {count(len(dataset), 'row')} have speech and a "
                f"whole chunk of {chunking.seconds:g} s. Two classes each need one in half their "
                f"rows, from {LEAST_GROUPS} speakers or more. Try shorter chunks."
            )
        scores = cross_validate(frames.take(kept), chunking, tested, self.settings, self.runtime)

        evidence = Evidence(tested, scores, self.settings.seed)
        strongest = evidence.strongest_first[0]
        row_scores = np.full((len(dataset), len(tested.classes)), np.nan, np.float32)
        row_scores[rows[kept]] = scores
        return CrossValidation(
            auc=evidence.tests[strongest].auc,
            ci=evidence.interval(strongest),
            p_value=evidence.joint_p_value,
            strongest_class=tested.classes[strongest],
            classes=list(tested.classes),
            class_aucs={
                name: t.auc for name, t in zip(tested.classes, evidence.tests, strict=True)
            },
            untested=sorted(totals.keys() - set(tested.classes)),
            grouping=labelling.grouping,
            notes=[note.text for note in labelling.notes],
            scores=row_scores,
        )


def _check_columns(dataset: Any) -> None:
    if not isinstance(dataset, datasets.Dataset):
        raise InputError(
            f"ChunkTrainer needs a Dataset, not a {type(dataset).__name__}. "
            "Choose or concatenate the splits, or use hf_spurious.check."
        )
    if missing := [name for name in NEEDED_COLUMNS if name not in dataset.column_names]:
        raise InputError(
            f"The data set has no column {missing[0]!r}. "
            "Add it with: dataset.map(hf_spurious.FeatureChunks(seconds=1), batched=True)"
        )


def _check_freshness(facts: Any) -> None:
    for name in ("settings", "audio_digest"):
        if facts[f"feature_info.{name}"] != facts[f"speech_detection.{name}"]:
            raise InputError(
                "The segments changed after the chunks were cut. Map FeatureChunks again."
            )


def _one_chunking(facts: Any) -> Chunking:
    lengths, steps = (facts[f"feature_info.{name}"].unique() for name in ("length", "step"))
    if len(lengths) > 1 or len(steps) > 1:
        raise InputError(
            "The rows' chunks differ in length. Map FeatureChunks over them all again."
        )
    return Chunking(lengths[0].as_py(), steps[0].as_py())


def _frames(dataset: datasets.Dataset, chunking: Chunking) -> Iterator[np.ndarray]:
    for row in dataset.select_columns("feature_chunks").with_format("arrow").iter(1):
        yield chunking.join(_numbers(row[0]).reshape(-1, chunking.length, COEFFICIENTS))


def _numbers(lists: Any) -> np.ndarray:
    return lists.combine_chunks().flatten(recursive=True).to_numpy().astype(np.float32, copy=False)
