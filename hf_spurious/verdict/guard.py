"""The method's own failures: an alarm may come from the talker, and not from the room."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache

import numpy as np

from ..measure.table import Measurements
from ..probes import PROBES
from ..probes.outcome import Outcome, class_means
from ..probes.sample import Sample
from ..stats.auc import Pairs
from ..stats.evidence import Evidence
from .weighing import Trial

RunProbes = Callable[[Sequence[str], Sample], Mapping[str, Outcome]]

KEPT_SHARES = (2 / 3, 1 / 2)  # of either of a finding's `_effects`, for it to have held
# In dB, from the 10th to the 90th percentile of the files. Talkers alone differ by far more.
LEVELLED_RANGE = {"overall_db": 2, "speech_db": 2, "peak_db": 0.5}


class Fate(Enum):
    HOLDS = auto()
    NOT_EXPOSED = auto()  # the talker cannot cause it, or another alarm has settled that
    UNCHECKED = auto()  # the gaps are too short to move further from the speech
    ONLY_LEVEL = auto()
    ONLY_DURATION = auto()
    ONLY_NEAR_VOICE = auto()


@dataclass(frozen=True)
class Alarm:
    trial: Trial
    fate: Fate

    @property
    def stands(self) -> bool:
        return self.fate in (Fate.HOLDS, Fate.NOT_EXPOSED, Fate.UNCHECKED)


def is_levelled(measurements: Measurements) -> bool:
    return any(
        np.ptp(np.nanquantile(measurements[name], [0.1, 0.9])) < most
        for name, most in LEVELLED_RANGE.items()
    )


def retest(trials: list[Trial], sample: Sample, run_probes: RunProbes) -> list[Alarm]:
    """Run each alarm's probe again without what the talker may have put into it."""
    alarms = sorted((trial for trial in trials if trial.is_alarm), key=lambda t: t.probe == "cnn")
    levelled = bool(alarms) and is_levelled(sample.measurements)
    near = sample.blind_to_level() if levelled else sample
    views: dict[str, Callable[[], Sample]] = {
        "near": lambda: near,
        "ends": cache(near.ends),
        "far": cache(near.far_from_voice),
    }

    @cache
    def rerun(probe: str, view: str) -> Outcome:
        return run_probes([probe], views[view]())[probe]

    def fate(trial: Trial) -> Fate:
        if levelled and _has_held(trial, rerun(trial.probe, "near")) is False:
            return Fate.ONLY_LEVEL
        is_diluted = trial.probe != "edges" and _duration_could_explain(trial, sample)
        if is_diluted and _has_held(trial, rerun(trial.probe, "ends")) is False:
            return Fate.ONLY_DURATION
        held = _has_held(trial, rerun(trial.probe, "far"))
        return Fate.UNCHECKED if held is None else Fate.HOLDS if held else Fate.ONLY_NEAR_VOICE

    results: list[Alarm] = []
    for trial in alarms:
        # Training again is slow, and adds nothing where a measurement has held for those classes.
        held = [a for a in results if a.fate == Fate.HOLDS and a.trial.probe == "conditions"]
        is_backed = trial.probe == "cnn" and any(
            set(trial.classes) <= set(a.trial.classes) for a in held
        )
        is_exposed = PROBES[trial.probe].hears_gaps and not is_backed
        results.append(Alarm(trial, fate(trial) if is_exposed else Fate.NOT_EXPOSED))
    return results


def _duration_could_explain(trial: Trial, sample: Sample) -> bool:
    """A click or padding at the ends of every file is a larger part of a shorter one."""
    frames = sample.measurements.frames.count[trial.test.rows]
    auc = Pairs(frames, trial.test.evidence.design, trial.label).auc
    return abs(auc - 0.5) >= (trial.auc - 0.5) / 2


def _has_held(trial: Trial, again: Outcome) -> bool | None:
    """By the size of the effect, since fewer rows would cost significance. None if unheard."""
    first, name = trial.test.evidence, trial.classes[0]
    second = next((test.evidence for test in again.tests if test.name == trial.test.name), None)
    classes = second.design.classes if second else again.heard.classes
    rows = np.isin(np.array(first.design.classes), classes)[first.design.labels]
    shared = first.design.take(rows)
    if name not in shared.classes or len(shared.classes) < 2:
        return None
    # The classes that made the difference may be the ones with too little left to hear.
    label = shared.classes.index(name)
    scores = first.scores[rows] if first.is_measured else first.score_for(trial.label)[rows]
    before = _effects(Evidence(shared, scores), label)
    if abs(before[0]) < (trial.auc - 0.5) / 2:
        return None
    if second is None:
        return False
    now = _effects(second, classes.index(name))
    return bool(np.any(now * before >= np.multiply(KEPT_SHARES, before**2), where=before != 0))


def _effects(evidence: Evidence, label: int) -> np.ndarray:
    """The AUC over 0.5, and a measurement's difference in means.

    Less time to listen lowers the AUC of rare events such as keystrokes, but not their rate.
    """
    means = class_means(evidence.scores, evidence.design, label) if evidence.is_measured else (0, 0)
    return np.array([evidence.tests[label].auc - 0.5, np.subtract(*means)])
