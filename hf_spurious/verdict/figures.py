"""Each probe's trials as the figures of the report."""

from collections.abc import Mapping

from ..probes.outcome import Outcome
from ..results import ClassResult, ProbeResult
from .weighing import Trial


def probe_results(
    outcomes: Mapping[str, Outcome], trials: list[Trial], standing: list[Trial]
) -> dict[str, ProbeResult]:
    """`standing` are the alarms that passed the guard, strongest first."""
    return {
        name: _result(
            outcome,
            [trial for trial in trials if trial.probe == name and trial.test.can_flag],
            [trial for trial in standing if trial.probe == name],
        )
        for name, outcome in outcomes.items()
    }


def _result(outcome: Outcome, trials: list[Trial], standing: list[Trial]) -> ProbeResult:
    if not trials:
        return ProbeResult(
            rows=len(outcome.heard),
            remark=outcome.remark or "differences follow from the length of the speech",
        )
    best = standing[0] if standing else min(trials, key=lambda trial: (trial.p_value, -trial.auc))
    evidence = best.test.evidence
    flagged = {name for trial in standing for name in trial.classes}
    keenest = max(trials, key=lambda trial: trial.part)  # its reach is the probe's best
    reach = {
        name: keenest.test.evidence.detectable_auc(label, keenest.level)
        for label, name in enumerate(keenest.test.evidence.design.classes)
    }
    groups = evidence.design.groups_by_class
    classes = {
        name: ClassResult(
            groups=groups[label],
            auc=evidence.auc(label),
            p_value=min(1, evidence.p_value(label) / best.part),
            flagged=name in flagged,
            detectable_auc=reach.get(name, 1),
        )
        for label, name in enumerate(evidence.design.classes)
    }
    return ProbeResult(
        auc=best.auc,
        ci=evidence.interval(best.label),
        p_value=best.p_value,
        level=best.level / best.part,
        flagged=bool(standing),
        strongest_class=evidence.design.classes[best.label],
        measurement=best.test.name if evidence.is_measured else None,
        rows=len(set(best.test.rows)),
        classes=classes,
    )
