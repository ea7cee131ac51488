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
from ..stats.evidence import Evidence
from .weighing import Trial

RunProbes = Callable[[Sequence[str], Sample], Mapping[str, Outcome]]

KEPT_SHARES = (2 / 3, 1 / 2)  # of either of a finding's `_effects`, for it to have held
# In dB, from the 10th to the 90th percentile of the files. Talkers alone differ by far more.
LEVELLED_RANGE = {"overall_db": 2, "speech_db": 2, "peak_db": 0.5}


class Fate(Enum):
    HOLDS = auto()
    UNCHECKED = auto()  # the gaps are too short to move further from the speech
    ONLY_LEVEL = auto()
    ONLY_NEAR_VOICE = auto()


@dataclass(frozen=True)
class Alarm:
    trial: Trial
    fate: Fate

    @property
    def stands(self) -> bool:
        return self.fate in (Fate.HOLDS, Fate.UNCHECKED)


def is_levelled(measurements: Measurements) -> bool:
    return any(
        np.ptp(np.nanquantile(measurements[name], [0.1, 0.9])) < most
        for name, most in LEVELLED_RANGE.items()
    )


def retest(trials: list[Trial], sample: Sample, run_probes: RunProbes) -> list[Alarm]:
    """Run again without the level, if files are levelled; then further from any voice."""
    alarms = sorted((trial for trial in trials if trial.is_alarm), key=lambda t: t.probe == "cnn")
    levelled = bool(alarms) and is_levelled(sample.measurements)
    near = sample.blind_to_level() if levelled else sample
    far = cache(near.far_from_voice)

    @cache
    def rerun(probe: str, is_far: bool) -> Outcome:
        return run_probes([probe], far() if is_far else near)[probe]

    def fate(trial: Trial) -> Fate:
        if levelled and _has_held(trial, rerun(trial.probe, False)) is False:
            return Fate.ONLY_LEVEL
        held = _has_held(trial, rerun(trial.probe, True))
        return Fate.UNCHECKED if held is None else Fate.HOLDS if held else Fate.ONLY_NEAR_VOICE

    results: list[Alarm] = []
    for trial in alarms:
        # Training again is slow, and adds nothing where a measurement has held for those classes.
        held = [a for a in results if a.fate == Fate.HOLDS and a.trial.probe == "conditions"]
        is_backed = trial.probe == "cnn" and any(
            set(trial.classes) <= set(a.trial.classes) for a in held
        )
        is_exposed = PROBES[trial.probe].hears_gaps and not is_backed
        results.append(Alarm(trial, fate(trial) if is_exposed else Fate.HOLDS))
    return results


def _has_held(trial: Trial, again: Outcome) -> bool | None:
    """By the size of the effect, since fewer rows would cost significance. None if unheard."""
    first, name = trial.test.evidence, trial.classes[0]
    groups = dict(zip(again.heard.classes, again.heard.groups_by_class, strict=True))
    if name not in groups or len(groups) < 2:
        return None
    for test in again.tests:
        classes = test.evidence.design.classes
        if test.name == trial.test.name and name in classes:
            now = _effects(test.evidence, classes.index(name))
            before = _effects(first, trial.label)
            return bool(
                np.any(now * before >= np.multiply(KEPT_SHARES, before**2), where=before != 0)
            )
    return False


def _effects(evidence: Evidence, label: int) -> np.ndarray:
    """The AUC over 0.5, and a measurement's difference in means.

    Less time to listen lowers the AUC of rare events such as keystrokes, but not their rate.
    """
    means = class_means(evidence.scores, evidence.design, label) if evidence.is_measured else (0, 0)
    return np.array([evidence.tests[label].auc - 0.5, np.subtract(*means)])
