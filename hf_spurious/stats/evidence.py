"""What a probe's out-of-fold scores say about each class."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import ndtri

from .auc import AucTest, auc_interval, auc_test
from .design import Design

POWER = 0.8


@dataclass(frozen=True)
class Evidence:
    design: Design
    scores: np.ndarray  # (rows, classes)
    seed: int

    @cached_property
    def tests(self) -> list[AucTest]:
        """Each class against the rest. With two classes, that is one test."""
        if self.comparisons == 1:
            return [auc_test(self.scores[:, 1], self.design, 1)] * 2
        return [auc_test(column, self.design, label) for label, column in enumerate(self.scores.T)]

    @property
    def comparisons(self) -> int:
        classes = len(self.design.classes)
        return 1 if classes == 2 else classes

    def p_value(self, label: int) -> float:
        """Corrected for the number of classes (Bonferroni)."""
        return min(1.0, self.tests[label].p_value * self.comparisons)

    @property
    def strongest_first(self) -> list[int]:
        tests = self.tests
        return sorted(range(len(tests)), key=lambda at: (tests[at].p_value, -tests[at].auc))

    def interval(self, label: int) -> tuple[float, float]:
        label = 1 if self.comparisons == 1 else label
        return auc_interval(self.scores[:, label], self.design, label, self.seed)

    def leaking(self, level: float, matters: Callable[[int, float], bool]) -> list[int]:
        """The classes that are significant at `level` and whose AUC matters, strongest first.

        If one of three classes has a hum, the other two also differ from "the rest". So after the
        first, a class is named only if it differs from those that are not yet named.
        """
        named: list[int] = []
        rest = list(range(len(self.design.classes)))
        for label in self.strongest_first:
            if self.p_value(label) > level:
                break
            test = self.tests[label]
            if named:
                rows = np.isin(self.design.labels, rest)
                test = auc_test(self.scores[rows, label], self.design.take(rows), rest.index(label))
            if test.p_value * self.comparisons <= level and matters(label, test.auc):
                named.append(label)
                rest.remove(label)
            if len(rest) == 1:
                return named + rest
        return named

    def detectable_auc(self, level: float) -> list[float]:
        """For each class, the AUC that would be significant four times in five. 1 means none."""
        reach = ndtri(1 - level / self.comparisons) + ndtri(POWER)
        return [min(1.0, float(0.5 + reach * test.null_spread)) for test in self.tests]
