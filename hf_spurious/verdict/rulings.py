"""Each verdict in words: why, and what to do."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from ..phrasing import count, listing
from ..results import Finding, ProbeResult, Verdict
from .coverage import Coverage
from .guard import Alarm, Fate
from .weighing import Trial

SETTLING_AUC = 0.7
DOUBTS = {
    Fate.ONLY_LEVEL: (
        "But the files were brought to one loudness, which turns a soft voice into a loud room, "
        "and nothing differs once level is taken out.",
        "Check the recordings as they were before their loudness was normalised.",
    ),
    Fate.ONLY_NEAR_VOICE: (
        "But that fades further from the speech and without voice-like events, so it may be the "
        "talker's breaths, coughs or laughs, or their echo.",
        "Listen to the pauses (--listen). If they hold the talker, pass --foreground sound; if "
        "they hold the room, treat this as flagged.",
    ),
}


class Ruling(NamedTuple):
    verdict: Verdict
    reasons: list[str]
    next_steps: list[str]


def flagged(findings: list[Finding]) -> Ruling:
    steps = dict.fromkeys(finding.next_step for finding in findings)
    return Ruling("flagged", [finding.text for finding in findings], list(steps))


def doubt(alarm: Alarm) -> str:
    return f"{alarm.trial.finding().text} {DOUBTS[alarm.fate][0]}"


def may_be_the_talker(alarm: Alarm) -> Ruling:
    return Ruling("inconclusive", [doubt(alarm)], [DOUBTS[alarm.fate][1]])


def too_little_data(coverage: Coverage) -> Ruling:
    cures = dict.fromkeys(shortfall.cure for shortfall in coverage.shortfalls.values())
    reason = coverage.describe("Too little to go on", list(coverage.shortfalls))
    return Ruling("inconclusive", [reason], list(cures))


def holds_only_by_row(trial: Trial) -> Ruling:
    reason = (
        f"The label can be predicted row by row (AUC {trial.auc:.2f}), but not across clusters of "
        "rows that sound alike. That may be a confound, or only many takes from each speaker."
    )
    step = "Name the speakers with --group or --path-pattern. Do not split these rows at random."
    return Ruling("inconclusive", [reason], [step])


def no_evidence(results: Mapping[str, ProbeResult], coverage: Coverage, groups: int) -> Ruling:
    reaches = [
        max(
            r.detectable_auc
            for n, r in results[name].classes.items()
            if n not in coverage.shortfalls
        )
        for name in ("conditions", "cnn")
        if name in results and results[name].classes.keys() - coverage.shortfalls.keys()
    ]
    if not reaches:
        reason = f"Only {listing(results)} could run, so the non-speech itself went unheard."
        ruling = Ruling("no_evidence", [reason], ["Run the check with all its probes."])
    else:
        reach = min(reaches)
        escaped = (
            f"a confound with an AUC under {reach:.2f}" if reach < 1 else "even a strong confound"
        )
        reason = (
            f"No probe predicts the label well enough to flag. At this size, {escaped} could have "
            "escaped. What occurs only during speech is out of sight."
        )
        ruling = Ruling("no_evidence", [reason], [_more_speakers(reach, groups, coverage.unit)])
    if coverage.shortfalls:
        ruling.reasons.append(coverage.describe("This says nothing of", list(coverage.shortfalls)))
    return ruling


def _more_speakers(reach: float, groups: int, unit: str) -> str:
    if unit == "cluster":
        return "Name the speakers with --group or --path-pattern: that sharpens the check."
    step = f"Keep each {unit} within one split."
    if reach <= SETTLING_AUC:
        return step
    # The reach over 0.5 shrinks with the root of the number of speakers.
    more = groups * (((reach - 0.5) / (SETTLING_AUC - 0.5)) ** 2 - 1)
    enough = count(math.ceil(more / 10) * 10, f"more {unit}")
    return f"To rule out an AUC of {SETTLING_AUC:.2f}, add about {enough}. {step}"
