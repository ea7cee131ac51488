"""One test over all probes, measurements and classes: a weighted Bonferroni correction."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from ..probes import PROBES
from ..probes.outcome import Outcome, Test, class_means
from ..results import Finding

FALSE_ALARM_RATE = 0.05
# A finding of one kind often brings findings of later kinds with it, so it is named ahead of them.
SPECIFIC_FIRST = (
    *("format", "digital_silence", "bandwidth", "bit_depth", "hum", "tone", "transients"),
    *("dc_offset", "leading_silence", "trailing_silence"),
)
GENERAL_KINDS = ("noise_level", "spectral_shape", "gain_control", "texture", "non_speech")
AS_STRONG = 0.1  # AUC
BEYOND_DOUBT = 0.001  # p


@dataclass(frozen=True, eq=False)
class Trial:
    """A test, at its part of the false-alarm rate."""

    probe: str
    test: Test
    part: float  # of its probe's level
    level: float

    @cached_property
    def leaking(self) -> list[int]:
        return self.test.evidence.leaking(self.level, self.test.matters)

    @property
    def label(self) -> int:
        return (self.leaking or self.test.evidence.strongest_first)[0]

    @property
    def classes(self) -> list[str]:
        return [self.test.evidence.design.classes[label] for label in self.leaking]

    @property
    def auc(self) -> float:
        return self.test.evidence.auc(self.label)

    @property
    def p_value(self) -> float:
        """Corrected within its probe."""
        return min(1.0, self.test.evidence.joint_p_value / self.part)

    @property
    def is_alarm(self) -> bool:
        return self.test.can_flag and bool(self.leaking)

    @property
    def is_trace(self) -> bool:
        is_significant = self.test.evidence.joint_p_value <= self.level
        return is_significant and not self.leaking and self.test.is_beyond_error(self.label)

    def finding(self) -> Finding:
        return self.test.explain(self.leaking)


def weigh(outcomes: Mapping[str, Outcome]) -> list[Trial]:
    """Probes that had nothing to test give their share up to the others."""
    shares = {
        name: PROBES[name].share
        for name, outcome in outcomes.items()
        if any(test.can_flag for test in outcome.tests)
    }
    trials = []
    for name, outcome in outcomes.items():
        for test in outcome.tests:
            part = test.share / sum(t.share for t in outcome.tests if t.can_flag == test.can_flag)
            of_probe = shares[name] / sum(shares.values()) if test.can_flag else 1
            trials.append(Trial(name, test, part, FALSE_ALARM_RATE * of_probe * part))
    return trials


def telling(trials: list[Trial]) -> list[Trial]:
    """Strongest first, a specific kind ahead of a general one, and each kind once for a class."""
    left, told = sorted(trials, key=lambda trial: -trial.auc), []
    named: set[tuple[str, str]] = set()
    while left:
        rivals = [trial for trial in left if trial.auc >= left[0].auc - AS_STRONG]
        best = min(rivals, key=_precedence)
        left.remove(best)
        claims = {(best.test.kind, name) for name in best.classes}
        if not claims <= named:
            told.append(best)
            named |= claims
    return told


def _precedence(trial: Trial) -> tuple[float, ...]:
    """Of two that are beyond doubt, the commoner fault; of two such, the larger difference."""
    kinds, evidence = (*SPECIFIC_FIRST, *GENERAL_KINDS), trial.test.evidence
    kind = kinds.index(trial.test.kind) if trial.test.kind in kinds else len(SPECIFIC_FIRST)
    means = class_means(evidence.score_for(trial.label), evidence.design, trial.label)
    return kind, max(trial.p_value, BEYOND_DOUBT), -trial.part, float(means[1] - means[0])
