"""The probes on the original and on processed versions of it. Only the original can flag."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial

from ..errors import InputError
from ..probes import PROBES, run_probes
from ..probes.outcome import Outcome
from ..reasons import UNREADABLE
from ..results.enhancement import Hearing, SideBySide, Version, VersionName
from ..runtime import Runtime
from ..settings import Settings
from ..study import Study
from ..verdict import Decision
from ..verdict.figures import probe_results
from ..verdict.weighing import Trial, telling, weigh
from .engine import Treatment
from .measuring import measure_processed
from .weights import Model


def processor(
    settings: Settings, runtime: Runtime, enhance: bool, resample: int | None, model: Model = None
) -> Callable[[Study, Decision], SideBySide]:
    """Any weights are fetched now, so that a missing extra or model fails before the long pass."""
    if not _hearing_gaps(settings.probes or PROBES):
        raise InputError(
            "None of those probes hears the gaps, so processing changes nothing. Add conditions."
        )
    return partial(_side_by_side, Treatment.of(enhance, resample, model), settings, runtime)


def _side_by_side(
    treatment: Treatment, settings: Settings, runtime: Runtime, study: Study, decision: Decision
) -> SideBySide:
    probes = _hearing_gaps(decision.outcomes)
    findings = [trial for trial in decision.standing if trial.probe in probes]
    before = {name: decision.outcomes[name] for name in probes}
    hearings = _hearings(before, decision.trials, decision.standing)
    versions = [Version(name="original", probes=hearings, heard=_kinds(findings))]
    for name, own in _treatments(treatment):
        step = "Enhancing" if own.weights else "Resampling"
        measured = measure_processed(study, own, settings, runtime, step)
        sample = replace(study.sample, measurements=measured)
        outcomes = run_probes(settings, runtime, probes, sample)
        failed_rows = int((measured["problem"] == UNREADABLE).sum())
        versions.append(_version(name, outcomes, decision, findings, failed_rows))
    untested = _kinds(trial for trial in decision.standing if trial.probe not in probes)
    return SideBySide(rate=treatment.rate, versions=versions, untested=untested)


def _treatments(asked: Treatment) -> Iterator[tuple[VersionName, Treatment]]:
    if asked.rate:
        yield "resampled", replace(asked, weights=None)
    if asked.weights:
        yield "resampled_enhanced" if asked.rate else "enhanced", asked


def _hearing_gaps(probes: Iterable[str]) -> list[str]:
    return [name for name in probes if name in PROBES and PROBES[name].hears_gaps]


def _version(
    name: VersionName,
    outcomes: Mapping[str, Outcome],
    decision: Decision,
    findings: list[Trial],
    failed_rows: int,
) -> Version:
    # With the original's other probes, so that each test has the same share of false alarms.
    trials = [t for t in weigh({**decision.outcomes, **outcomes}) if t.probe in outcomes]
    alarms = [trial for trial in trials if trial.is_alarm]
    known = [trial for trial in decision.trials if trial.is_alarm]
    new = [trial for trial in alarms if not _is_among(trial, known)]
    if any(trial.probe == "conditions" for trial in known):  # the CNN may hear just that
        new = [trial for trial in new if trial.probe != "cnn"]
    heard = _kinds(trial for trial in findings if _is_among(trial, alarms))
    return Version(
        name=name,
        probes=_hearings(outcomes, trials, []),
        heard=heard,
        unheard=[kind for kind in _kinds(findings) if kind not in heard],
        new=_kinds(telling(new)),
        failed_rows=failed_rows,
    )


def _hearings(
    outcomes: Mapping[str, Outcome], trials: list[Trial], standing: list[Trial]
) -> dict[str, Hearing]:
    """Each probe's figures are those of its first finding, or else of its most telling alarm."""
    alarms = telling([trial for trial in trials if trial.is_alarm])
    return {
        name: Hearing(auc=of.auc, ci=of.ci, measurement=of.measurement, differs=of.flagged)
        for name, of in probe_results(outcomes, trials, [*standing, *alarms]).items()
    }


def _is_among(alarm: Trial, others: list[Trial]) -> bool:
    """A hum that is now the other class's is not the one that was there."""
    return any(
        other.test.kind == alarm.test.kind and _sides(other) & _sides(alarm) for other in others
    )


def _sides(alarm: Trial) -> set[tuple[str, bool]]:
    """The classes that stand out, and whether each is high. Of a pair, both are named."""
    evidence = alarm.test.evidence
    return {
        (evidence.design.classes[label], evidence.tests[label].auc >= 0.5)
        for label in alarm.leaking
    }


def _kinds(trials: Iterable[Trial]) -> list[str]:
    return list(dict.fromkeys(trial.test.kind for trial in trials))
