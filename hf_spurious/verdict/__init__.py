"""From the probes' outcomes to one verdict, its reasons and the next steps."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ..notes import columns, splits
from ..notes.reading import inferred_clusters, repeated_audio, shared_recordings, uneven_detection
from ..probes import PROBES
from ..probes.outcome import Outcome
from ..probes.sample import ENOUGH_GROUPS
from ..results import Finding, Note, ProbeResult, Review
from ..study import Study
from . import rulings
from .coverage import Coverage
from .figures import probe_results
from .findings import findings_of, is_covered, remarks, strongest_trace
from .guard import Alarm, RunProbes, retest
from .synthetic import count_synthetic
from .weighing import Trial, telling, weigh


@dataclass(frozen=True)
class Decision:
    ruling: rulings.Ruling
    outcomes: Mapping[str, Outcome]
    trials: list[Trial]
    held: list[Trial]  # the alarms that passed the guard
    standing: list[Trial]  # those of them that are findings, strongest first
    results: dict[str, ProbeResult]
    findings: list[Finding]
    coverage: Coverage
    notes: list[Note]
    review: Review | None


def decide(
    study: Study, probes: Sequence[str], run_probes: RunProbes, review: Review | None = None
) -> Decision:
    sample = study.sample
    outcomes = run_probes(probes, sample)
    trials = weigh(outcomes)
    alarms = retest(trials, sample, run_probes)
    held = [alarm.trial for alarm in alarms if alarm.stands]
    flagging = {name: outcome for name, outcome in outcomes.items() if PROBES[name].share}
    selected = None  # an alarm that a listener's choice of recordings may have made
    if held and study.with_dropped and not _alarm_with_dropped(study, flagging, run_probes):
        selected, held = telling(held)[0], []
    standing = telling(held)
    table = columns.Table.of(study) if "columns" in probes else None
    findings = findings_of(standing, alarms, table)

    results, coverage = probe_results(flagging, trials, standing), Coverage.of(study, flagging)
    counted, uneven = count_synthetic(study.corpus)
    results |= counted
    findings = [*uneven, *findings]  # it is certain, and may be what the others hear
    doubts = (a for a in alarms if not a.stands and not is_covered(a.trial, standing))
    doubted = max(doubts, key=lambda alarm: alarm.trial.auc, default=None)
    if findings:
        ruling = rulings.flagged(findings)
    elif selected:
        ruling = rulings.holds_only_without_dropped(selected)
    elif doubted:
        ruling = rulings.may_be_the_talker(doubted)
    elif not all(map(_has_enough_data, flagging.values())):
        ruling = rulings.too_little_data(coverage)
    elif review and review.uneven_classes:
        ruling = rulings.hidden_by_review(review)
    elif hidden := _alarm_with_dropped(study, flagging, run_probes):
        ruling = rulings.holds_only_with_dropped(hidden)
    elif coverage.unit == "cluster" and (by_row := _alarm_by_row(study, flagging, run_probes)):
        ruling = rulings.holds_only_by_row(by_row)
    else:
        ruling = rulings.no_evidence(results, coverage, sample.design)

    notes = [
        *study.corpus.labelling.notes,
        *(_left_aside(coverage, doubted) if findings else strongest_trace(trials)),
        *shared_recordings(study),
        *inferred_clusters(study),
        *repeated_audio(study),
        *uneven_detection(study),
        *(splits.notes(study) if "splits" in probes else []),
        *(table.notes() if table else []),
        *remarks(trials),
    ]
    return Decision(
        ruling, outcomes, trials, held, standing, results, findings, coverage, notes, review
    )


def _has_enough_data(outcome: Outcome) -> bool:
    return int((outcome.heard.groups_by_class >= ENOUGH_GROUPS).sum()) >= 2


def _alarm_by_row(
    study: Study, outcomes: Mapping[str, Outcome], run_probes: RunProbes
) -> Trial | None:
    trials = weigh(run_probes(list(outcomes), study.sample.by_row()))
    return max((t for t in trials if t.is_alarm), key=lambda trial: trial.auc, default=None)


def _alarm_with_dropped(
    study: Study, outcomes: Mapping[str, Outcome], run_probes: RunProbes
) -> Trial | None:
    """The strongest that stands, once the recordings that a listener dropped are put back."""
    if (sample := study.with_dropped) is None:
        return None
    alarms = retest(weigh(run_probes(list(outcomes), sample)), sample, run_probes)
    return next(iter(telling([alarm.trial for alarm in alarms if alarm.stands])), None)


def _left_aside(coverage: Coverage, doubted: Alarm | None) -> list[Note]:
    notes = []
    if coverage.untested:
        text = coverage.describe("The non-speech went untested in", coverage.untested)
        notes.append(Note(kind="untested", text=text))
    if doubted:
        notes.append(Note(kind="may_be_the_talker", text=rulings.doubt(doubted)))
    return notes
