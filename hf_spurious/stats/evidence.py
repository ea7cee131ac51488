"""What scores say about each class."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import chdtrc, ndtr, ndtri

from .auc import WIDENING, AucTest, Pairs, Ranking
from .design import Design

POWER = 0.8
HINT = 0.05  # uncorrected; names the classes once they are known to differ as a whole


@dataclass(frozen=True)
class Evidence:
    """`scores` is (rows, classes) from cross-validation, or (rows,) from a measurement.

    A model's score counts only if it is high for its own class. A measurement counts either way.
    """

    design: Design
    scores: np.ndarray
    seed: int = 0

    @property
    def is_measured(self) -> bool:
        return self.scores.ndim == 1

    @property
    def widening(self) -> float:
        return 1 if self.is_measured else WIDENING

    @property
    def is_pair(self) -> bool:
        return len(self.design.classes) == 2

    @cached_property
    def tests(self) -> list[AucTest]:
        """Each class against the rest."""
        if self.is_measured:
            ranking = Ranking(self.scores, self.design)
            return [ranking.test(label) for label in range(len(self.design.classes))]
        if self.is_pair:
            return [Ranking(self.scores[:, 1], self.design).test(1, WIDENING)] * 2
        columns = enumerate(self.scores.T)
        return [Ranking(column, self.design).test(label, WIDENING) for label, column in columns]

    def score_for(self, label: int) -> np.ndarray:
        """Each row's score, turned so that the class is the high end."""
        if self.is_measured:
            return self.scores if self.tests[label].auc >= 0.5 else -self.scores
        return -self.scores[:, 1] if self.is_pair and label == 0 else self.scores[:, label]

    def auc(self, label: int) -> float:
        return self._strength(self.tests[label])

    def interval(self, label: int) -> tuple[float, float]:
        return Pairs(self.score_for(label), self.design, label).interval(self.seed, self.widening)

    @property
    def comparisons(self) -> int:
        """With many classes, half the level goes to the test of them all together."""
        return 1 if self.is_pair else 2 * len(self.design.classes)

    def p_value(self, label: int) -> float:
        """Corrected for the number of classes."""
        return min(1.0, self._tail(self.tests[label]) * self.comparisons)

    @cached_property
    def joint_p_value(self) -> float:
        """That no class differs. A set-up shared by ten small classes shows only in their sum."""
        least = min(map(self.p_value, range(len(self.tests))))
        if self.is_pair:
            return least
        z, classes = np.array([test.z for test in self.tests]), len(self.tests)
        together = (
            chdtrc(classes - 1, np.sum(z**2) * (classes - 1) / classes)
            if self.is_measured
            else ndtr(-z.sum() * np.sqrt(classes - 1) / classes)
        )
        return min(least, 2 * float(together))

    @cached_property
    def strongest_first(self) -> list[int]:
        """Of two classes that differ in a measurement, the one with more of it comes first."""
        tests = self.tests
        return sorted(
            range(len(tests)),
            key=lambda at: (float(f"{self._tail(tests[at]):.6g}"), -tests[at].auc),
        )

    def leaking(self, level: float, matters: Callable[[int, float], bool]) -> list[int]:
        """The classes that are significant at `level` and whose AUC matters, strongest first."""
        if self.joint_p_value > level:
            return []
        return self._standing_out(level, matters) or self._hinted(level, matters)

    def _standing_out(self, level: float, matters: Callable[[int, float], bool]) -> list[int]:
        """If one of three classes has a hum, the other two also differ from "the rest".

        So after the first, a class is named only if it differs from those not yet named.
        """
        named: list[int] = []
        rest = list(range(len(self.design.classes)))
        for label in self.strongest_first:
            if self.p_value(label) > level:
                break
            test = self.tests[label]
            if named:
                rows = np.isin(self.design.labels, rest)
                ranking = Ranking(self.score_for(label)[rows], self.design.take(rows))
                test = ranking.test(rest.index(label), self.widening)
            if self._tail(test) * self.comparisons <= level and matters(
                label, self._strength(test)
            ):
                named.append(label)
                rest.remove(label)
            if len(rest) == 1:
                return named + rest
        return named

    def _hinted(self, level: float, matters: Callable[[int, float], bool]) -> list[int]:
        """No class is significant alone, so the mean AUC must matter: the best one is luck too."""
        order = self.strongest_first
        if not matters(order[0], float(np.mean(list(map(self.auc, order))))):
            return []
        return [label for label in order if self._tail(self.tests[label]) <= HINT] or order[:1]

    def detectable_auc(self, label: int, level: float) -> float:
        """The AUC that would be significant four times in five. 1 means that none would."""
        spread = self.tests[label].null_spread
        needed = 0.5 - spread * ndtri(level / self.comparisons / (1 + self.is_measured))
        aucs = np.linspace(0.5, 1, 501)
        # The AUC varies less as it nears 1.
        is_found = aucs - ndtri(POWER) * spread * 2 * np.sqrt(aucs * (1 - aucs)) >= needed
        return float(aucs[is_found][0]) if spread > 1e-9 and is_found.any() else 1.0

    def _strength(self, test: AucTest) -> float:
        return max(test.auc, 1 - test.auc) if self.is_measured else test.auc

    def _tail(self, test: AucTest) -> float:
        return float(2 * ndtr(-abs(test.z)) if self.is_measured else ndtr(-test.z))
