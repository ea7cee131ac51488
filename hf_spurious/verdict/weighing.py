"""One test over all probes and classes."""

from collections.abc import Mapping
from dataclasses import dataclass

from ..phrasing import quote
from ..probes.outcome import Outcome
from ..probes.sample import ENOUGH_GROUPS
from ..results import ClassResult, Finding, Note, ProbeResult

FALSE_ALARM_RATE = 0.05
LEAST_AUC, LEAST_PREVALENCE_GAP = 0.60, 0.10


@dataclass(frozen=True)
class Weighing:
    results: dict[str, ProbeResult]
    findings: list[Finding]  # strongest first
    traces: list[Note]


def weigh(outcomes: Mapping[str, Outcome]) -> Weighing:
    """The probes that had something to test share the 5% equally."""
    tests = sum(outcome.evidence is not None for outcome in outcomes.values())
    level = FALSE_ALARM_RATE / max(tests, 1)
    results, findings, traces = {}, [], []
    for name, outcome in outcomes.items():
        leaking = _leaking(outcome, level)
        result = results[name] = _result(outcome, leaking, level)
        if leaking and outcome.explain:
            findings.append((result.auc or 0, outcome.explain(leaking)))
        elif result.p_value is not None and result.p_value <= level:
            text = (
                f"The {name} probe finds a trace of {quote(result.strongest_class)} (AUC "
                f"{result.auc:.2f}): significant, but under the {LEAST_AUC:.2f} that would flag."
            )
            traces.append(Note(kind="trace", text=text))
    findings.sort(key=lambda entry: -entry[0])
    return Weighing(results, [finding for _, finding in findings], traces)


def has_enough_data(outcome: Outcome) -> bool:
    return int((outcome.tested.groups_by_class >= ENOUGH_GROUPS).sum()) >= 2


def _leaking(outcome: Outcome, level: float) -> list[int]:
    def matters(label: int, auc: float) -> bool:
        return auc >= LEAST_AUC or outcome.prevalence_gap(label) >= LEAST_PREVALENCE_GAP

    return outcome.evidence.leaking(level, matters) if outcome.evidence else []


def _result(outcome: Outcome, leaking: list[int], level: float) -> ProbeResult:
    evidence, design = outcome.evidence, outcome.tested
    if evidence is None:
        return ProbeResult(rows=len(design), remark=outcome.remark)
    strongest = (leaking or evidence.strongest_first)[0]
    detectable, groups = evidence.detectable_auc(level), design.groups_by_class
    classes = {
        name: ClassResult(
            groups=groups[label],
            auc=evidence.tests[label].auc,
            p_value=evidence.p_value(label),
            flagged=label in leaking,
            detectable_auc=detectable[label],
        )
        for label, name in enumerate(design.classes)
    }
    return ProbeResult(
        auc=evidence.tests[strongest].auc,
        ci=evidence.interval(strongest),
        p_value=evidence.p_value(strongest),
        flagged=bool(leaking),
        strongest_class=design.classes[strongest],
        rows=len(design),
        classes=classes,
    )
