"""The measurements, spectra and scores behind the verdict."""

import numpy as np

from ..audio.snippets import HERTZ
from ..probes.conditions.background import LEAST_SNIPPETS, typical
from ..probes.outcome import Test
from ..stats.auc import weighted_median
from ..study import Study
from ..verdict import Decision
from ..verdict.weighing import Trial
from .model import ClassScores, MeasurementResult, Spectra

MOST_CLASSES = 6
MOST_DOTS = 150  # of one class
SPECTRUM_STARTS = np.unique(np.geomspace(4, len(HERTZ) - 1, 260).astype(int))[:-1]  # from 31 Hz


def shown_classes(study: Study, decision: Decision) -> list[str]:
    """Those in the findings, then the largest."""
    design = study.sample.design
    named = [name for finding in decision.findings for name in finding.classes[: MOST_CLASSES // 2]]
    largest = [
        design.classes[label] for label in np.argsort(-design.groups_by_class, kind="stable")
    ]
    return sorted(list(dict.fromkeys([*named, *largest]))[:MOST_CLASSES])


def measurement_results(decision: Decision, classes: list[str]) -> list[MeasurementResult]:
    results = [
        MeasurementResult(
            probe=trial.probe,
            name=trial.test.name,
            unit=trial.test.unit,
            auc=trial.auc,
            p_value=trial.p_value,
            medians=_medians(trial.test, classes),
            flagged=trial in decision.held,
        )
        for trial in sorted(decision.trials, key=lambda trial: (trial.p_value, -trial.auc))
        if trial.test.evidence.is_measured
    ]
    return results + [
        MeasurementResult(probe=probe, name=name, remark=reason)
        for probe, outcome in decision.outcomes.items()
        for name, reason in outcome.not_run.items()
    ]


def _medians(test: Test, classes: list[str]) -> dict[str, float]:
    design, values = test.evidence.design, test.evidence.scores
    rows = {
        name: design.labels == design.classes.index(name)
        for name in classes
        if name in design.classes
    }
    return {
        name: round(weighted_median(values[own], design.weights[own]), 3)
        for name, own in rows.items()
    }


def spectra(study: Study, classes: list[str]) -> Spectra | None:
    """Each point is the highest bin near it, so that a tone shows at any frequency."""
    design, snippets = study.sample.design, study.sample.measurements.snippets
    by_class = {}
    for name in classes:
        is_heard = (design.labels == design.classes.index(name)) & (
            snippets.count >= LEAST_SNIPPETS
        )
        rows = np.flatnonzero(is_heard)
        heard = typical(snippets, rows, 8).spectrum if len(rows) else np.empty((0, len(HERTZ)))
        sounding = heard[np.isfinite(heard[:, 0])]
        if len(sounding):
            levels = np.maximum.reduceat(sounding.mean(axis=0, dtype=float), SPECTRUM_STARTS)
            by_class[name] = levels.round(1).tolist()
    return (
        Spectra(hertz=HERTZ[SPECTRUM_STARTS].round(1).tolist(), db=by_class) if by_class else None
    )


def leading_trials(decision: Decision) -> list[Trial]:
    """The strongest finding, and the CNN."""
    cnn = [trial for trial in decision.trials if trial.probe == "cnn"]
    return [trial for trial in decision.standing[:1] if trial.probe != "cnn"] + cnn


def score_name(trial: Trial) -> str:
    evidence = trial.test.evidence
    name = evidence.design.classes[trial.label]
    return trial.test.name if evidence.is_measured else f"{trial.probe} score for {name}"


def _scores(trial: Trial) -> np.ndarray:
    scores = trial.test.evidence.scores
    return scores if scores.ndim == 1 else scores[:, trial.label]


def row_scores(trial: Trial, study: Study) -> np.ndarray:
    """For each row of the sample; NaN where it was not scored."""
    rows, size = trial.test.rows, len(study.rows)
    times = np.bincount(rows, minlength=size)
    return np.bincount(rows, _scores(trial), size) / np.where(times, times, np.nan)


def class_scores(trial: Trial, classes: list[str]) -> ClassScores:
    """Each group's mean, sorted, so that none can be told from another."""
    design = trial.test.evidence.design
    cells = design.cells
    means = np.bincount(cells.of_row, design.weights * _scores(trial)) / cells.weight
    by_class = {}
    for label, name in enumerate(design.classes):
        if name in classes:
            own = means[cells.label == label]
            points = np.linspace(0, 1, min(len(own), MOST_DOTS))
            by_class[name] = np.quantile(own, points).round(3).tolist()
    return ClassScores(name=score_name(trial), unit=trial.test.unit, by_class=by_class)
