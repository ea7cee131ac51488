"""The alarms that stand, as findings; and what fell short, as notes."""

from ..notes.columns import Table
from ..phrasing import quote
from ..results import Finding, Note
from .guard import Alarm, Fate
from .weighing import GENERAL_KINDS, Trial


def findings_of(standing: list[Trial], alarms: list[Alarm], table: Table | None) -> list[Finding]:
    fates = {alarm.trial: alarm.fate for alarm in alarms}
    findings: list[Finding] = []
    for place, trial in enumerate(standing):
        finding = trial.finding()
        sentences, next_step = [finding.text], finding.next_step
        if finding.kind in GENERAL_KINDS and is_covered(trial, standing[:place]):
            next_step = findings[0].next_step
            if finding.measurement:
                sentences.append("This may follow from the above.")
        if finding.kind == "leading_silence" and len(standing) == 1:
            sentences.append("That may be the talkers' slowness to start.")
        if fates[trial] == Fate.UNCHECKED and place == 0:
            sentences.append("The gaps are too short to test again further from the speech.")
        column = table.explaining(trial.test, trial.label) if table else None
        if column:
            sentences.append(f"The column {quote(column)} accounts for it.")
        changes = {
            "text": " ".join(sentences),
            "next_step": next_step,
            "explained_by": column,
            "retested": fates[trial] == Fate.HOLDS,
        }
        findings.append(finding.model_copy(update=changes))
    return findings


def is_covered(trial: Trial, others: list[Trial]) -> bool:
    """Whether one of the others names all its classes."""
    return any(set(trial.classes) <= set(other.classes) for other in others)


def remarks(trials: list[Trial]) -> list[Note]:
    """The differences that can never flag."""
    found = [trial.finding() for trial in trials if trial.leaking and not trial.test.can_flag]
    return [Note(kind=finding.kind, text=finding.text) for finding in found]


def strongest_trace(trials: list[Trial]) -> list[Note]:
    traces = [trial for trial in trials if trial.test.can_flag and trial.is_trace]
    if not traces:
        return []
    trace = max(traces, key=lambda trial: trial.auc)
    name = trace.test.evidence.design.classes[trace.label]
    text = (
        f"There is a trace of {quote(name)} in {quote(trace.test.name)} (AUC {trace.auc:.2f}). "
        "The effect is significant, but on the whole too small to flag."
    )
    return [Note(kind="trace", text=text)]
