"""The whole method, in the order that it runs."""

import logging
import os
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from .comparing import choose_lines, comparer
from .detectors.kinds import prepared
from .measure.workers import measure
from .opening import settings_of
from .policy import Policy
from .probes import choose_probes, importing, run_probes
from .regions import with_regions
from .report.build import build_report
from .report.model import Report
from .request import LabelKind, LabelMap, Location, Request, Where
from .results.enhancement import SideBySide
from .reviewing.account import account
from .reviewing.decisions import with_decisions
from .rows.corpus import choose_rows
from .rows.model_scores import ModelScores
from .runtime import Runtime
from .settings import Settings
from .sources import open_source
from .stating.statement import statement_of
from .study import Study
from .verdict import Decision, decide

logger = logging.getLogger("hf_spurious")


def check(
    source: Any,
    *,
    audio: str | None = None,
    label: str | None = None,
    group: str | None = None,
    split: str | None = None,
    path_pattern: str | None = None,
    label_kind: LabelKind | None = None,
    config: str | Iterable[str] | None = None,
    revision: str | None = None,
    token: str | None = None,
    where: Where | None = None,
    label_map: LabelMap | None = None,
    threshold: float | None = None,
    max_rows: int | None = None,
    metadata: Location | Iterable[Location] | None = None,
    metadata_key: str | None = None,
    audio_root: Location | None = None,
    spans: str | None = None,
    regions: Location | None = None,
    regions_from: Any = None,
    review: Location | None = None,
    predictions: str | os.PathLike[str] | None = None,
    compare: str | Iterable[str] | None = None,
    enhance: bool = False,
    resample: int | None = None,
    enhance_model: Location | None = None,
    policy: Policy | Location | None = None,
    listen: bool = False,
    settings: Settings | str | os.PathLike[str] | None = None,
    jobs: int | None = None,
    device: str = "cpu",
    scheduler: Any = None,
    cache: bool = True,
    progress: bool = True,
    **changes: Any,
) -> Report:
    """Test whether the non-speech of the recordings predicts their label.

    Args:
        source: `org/name` on the Hub, a folder, a table of paths, a Parquet or tar file, or a
            `Dataset`, `DatasetDict` or `IterableDataset`.
        audio, label, group: The columns of the audio, the label and the speaker. Each is inferred
            if it is not given. `group="none"` ignores a speaker column.
        split: Check this split alone. By default the splits are pooled.
        path_pattern: A regular expression. Its named groups, found in each path, become columns.
        label_kind: Whether numbers in the label are "classes" or a "continuous" scale.
        config: One config, or several to pool. Their names then make the column `config`.
        revision: A branch, tag or commit on the Hub.
        token: For the Hub. By default `HF_TOKEN`, or the one from `hf auth login`.
        where: The rows to check: `{"mic": ["head", "lapel"]}`, or texts such as `"label!=xxx"`.
        label_map: New names for values of the label, which may merge them. None drops the rows.
        threshold: Cuts a numeric label in two: under it, and from it up.
        max_rows: Check a seeded sample of at most this many rows, and download only what it needs.
        metadata: One side table or several, whose columns are joined to the recordings.
        metadata_key: Their column that names the recordings, or a template such as
            `"{Participant_ID}_AUDIO"`. By default it is inferred.
        audio_root: The folder where the paths in a table start.
        spans: `"START,END,UNIT"` if the rows are parts of recordings, or `"none"`. By default it
            is inferred.
        regions: Speech marked by hand: a file or folder of RTTM, TextGrid, CHAT, Audacity labels
            or CSV, or a column. It is joined with the detector, unless `detector="manual"`.
        regions_from: Another version of the same audio, to find the speech on.
        review: The file of decisions that `review` wrote.
        predictions: A table of your own model's scores, to see how much of its AUC remains among
            recordings of like non-speech.
        compare: Other models to show beside the CNN: "features", "regions", "modelling" or "all",
            or single lines such as "spectrogram". They never change the verdict.
        enhance, resample: Also show the probes on enhanced audio, or at this rate. Only the
            original can flag.
        enhance_model: The makers' `DeepFilterNet3_onnx.tar.gz`. By default it is downloaded.
        policy: A `Policy`, or its TOML file. What it declares goes on the card.
        listen: Whether the page gets excerpts of each class's non-speech.
        settings: `Settings`, or the path of a TOML file.
        jobs: Cores to use; by default all. It does not change the result.
        device: Where torch runs.
        scheduler: A Dask scheduler's address, or a `distributed.Client`, to measure the rows on.
        cache: Whether each row's measurements are kept under `HF_HOME`, and used again.
        progress: Whether long steps show a bar.
        **changes: Single settings, such as `folds=5`. They override `settings`.

    Raises:
        InputError: The data or the settings cannot be used. The message says what to do.
    """
    settings = settings_of(settings, changes)
    runtime = Runtime(jobs, device, progress, cache, scheduler)
    probes, lines = choose_probes(settings), choose_lines(compare)
    request = Request.of(
        audio=audio,
        label=label,
        group=group,
        split=split,
        path_pattern=path_pattern,
        label_kind=label_kind,
        config=config,
        revision=revision,
        token=token,
        where=where,
        label_map=label_map,
        threshold=threshold,
        max_rows=max_rows,
        metadata=metadata,
        metadata_key=metadata_key,
        audio_root=audio_root,
        spans=spans,
        regions=regions,
        regions_from=regions_from,
        review=review,
        seed=settings.seed,
    )
    settings = prepared(settings, has_regions=regions is not None)

    corpus = choose_rows(open_source(source, request, runtime), request)
    logger.info(corpus.describe())
    statement = statement_of(corpus, policy)
    compared = comparer(lines, settings, runtime)
    processed = _processor(settings, runtime, enhance, resample, enhance_model)
    corpus = with_regions(corpus, settings, runtime)
    corpus, audit = with_decisions(corpus, review) if review is not None else (corpus, None)
    model = ModelScores.read(predictions, corpus) if predictions else None
    tasks = corpus.read() if scheduler is None else corpus.pieces()
    with importing(probes if runtime.workers > 1 else ()):
        measurements = measure(tasks, len(corpus.measured), settings, runtime)
    study = Study.of(corpus, measurements, settings.seed, audit.is_dropped if audit else None)
    reviewed = account(audit, study) if audit else None
    decision = decide(study, probes, partial(run_probes, settings, runtime), reviewed)
    shown = {"comparisons": compared(study, decision), "side_by_side": processed(study, decision)}
    return build_report(
        source, study, decision, settings, runtime, model, listen, policy=statement, **shown
    )


def _processor(
    settings: Settings, runtime: Runtime, enhance: bool, rate: int | None, model: Location | None
) -> Callable[[Study, Decision], SideBySide | None]:
    if not enhance and rate is None and model is None:
        return lambda study, decision: None
    from .enhancing.side_by_side import processor  # its filters are slow to import

    return processor(settings, runtime, enhance, rate, model)
