"""From the probes' outcomes to one verdict, its reasons and the next steps."""

import shlex
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from ..phrasing import listing, quote_all
from ..probes.outcome import Outcome
from ..probes.sample import Sample
from ..results import Note, Verdict
from ..study import Study
from .coverage import Coverage, uneven_detection
from .weighing import Weighing, has_enough_data, weigh

Outcomes = Mapping[str, Outcome]
Ruling = tuple[Verdict, list[str], list[str]]  # with the reasons and the next steps


@dataclass(frozen=True)
class Decision:
    verdict: Verdict
    reasons: list[str]
    next_steps: list[str]
    weighing: Weighing
    coverage: Coverage
    notes: list[Note]


def decide(study: Study, run_probes: Callable[[Sample], Outcomes]) -> Decision:
    outcomes = run_probes(study.sample)
    weighing, coverage = weigh(outcomes), Coverage.of(study, outcomes)
    has_clusters = study.corpus.labelling.grouping == "cluster"

    if weighing.findings:
        texts = [finding.text for finding in weighing.findings]
        ruling: Ruling = ("flagged", texts, [finding.next_step for finding in weighing.findings])
    elif not all(map(has_enough_data, outcomes.values())):
        ruling = _too_little_data(coverage)
    elif has_clusters and (by_row := weigh(run_probes(study.sample.by_row()))).findings:
        ruling = _holds_only_by_row(by_row)
    else:
        ruling = _no_evidence(weighing, coverage)

    notes = [*study.corpus.labelling.notes]
    if ruling[0] == "flagged" and coverage.untested:
        notes.append(
            Note(kind="untested", text=_shortfalls("Not tested", coverage.untested, coverage))
        )
    notes += [_clusters_note(study)] if has_clusters else []
    notes += [*uneven_detection(study), *weighing.traces]
    return Decision(*ruling, weighing, coverage, notes)


def _too_little_data(coverage: Coverage) -> Ruling:
    cures = dict.fromkeys(shortfall.cure for shortfall in coverage.shortfalls.values())
    reason = _shortfalls("Too little to go on", list(coverage.shortfalls), coverage)
    return "inconclusive", [reason], list(cures)


def _holds_only_by_row(by_row: Weighing) -> Ruling:
    auc = by_row.results[by_row.findings[0].probe].auc
    reason = (
        f"The label can be predicted row by row (AUC {auc:.2f}), but not across clusters of rows "
        "that sound alike. That may be a confound, or only many takes from each speaker."
    )
    step = "Name the speakers with --group or --path-pattern. Do not split these rows at random."
    return "inconclusive", [reason], [step]


def _no_evidence(weighing: Weighing, coverage: Coverage) -> Ruling:
    cnn = weighing.results.get("cnn")
    if cnn:
        reach = max(
            r.detectable_auc for n, r in cnn.classes.items() if n not in coverage.shortfalls
        )
        escaped = (
            f"a confound with an AUC under {reach:.2f}" if reach < 1 else "even a strong confound"
        )
        reasons = [
            f"No probe predicts the label well enough to flag. At this size, {escaped} could have "
            "escaped, as could anything that occurs only during speech."
        ]
        step = "Keep each speaker within one split. More speakers would sharpen this check."
    else:
        reasons = [f"Only {listing(weighing.results)} ran, so the non-speech itself went unheard."]
        step = "Run the check again without --probes."
    if coverage.shortfalls:
        reasons.append(_shortfalls("This says nothing of", list(coverage.shortfalls), coverage))
    return "no_evidence", reasons, [step]


def _shortfalls(lead: str, names: list[str], coverage: Coverage) -> str:
    by_text: dict[str, list[str]] = {}
    for name in names:
        by_text.setdefault(coverage.shortfalls[name].text, []).append(name)
    parts = [f"{quote_all(alike, 3)} ({text})" for text, alike in list(by_text.items())[:3]]
    more = sum(map(len, list(by_text.values())[3:]))
    return f"{lead}: {'; '.join(parts)}{f'; and {more:,} more' if more else ''}."


def _clusters_note(study: Study) -> Note:
    pattern = study.corpus.proposed_pattern()
    cure = (
        f"The paths seem to name them: try --path-pattern {shlex.quote(pattern)}"
        if pattern
        else "Name them with --group or --path-pattern for a surer verdict."
    )
    text = (
        f"No speakers are named, so {study.sample.design.group_count} clusters of rows that sound "
        f"alike stand in. {cure}"
    )
    return Note(kind="inferred_clusters", text=text)
