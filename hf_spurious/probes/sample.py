"""What a probe is given, and which of it can be tested."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ..measure.table import Measurements
from ..stats.design import Design, numbered

LEAST_GROUPS = 3  # of a class: one each to train, to validate and to test
ENOUGH_GROUPS = 8  # of a class, for a negative result to mean anything


@dataclass(frozen=True)
class Sample:
    """The rows in which speech was found."""

    design: Design
    measurements: Measurements
    class_rows: Mapping[str, int]  # with the rows that never got this far
    is_blind_to_level: bool = False

    def blind_to_level(self) -> Self:
        return replace(self, is_blind_to_level=True)

    def ends(self) -> Self:
        return replace(self, measurements=self.measurements.ends())

    def far_from_voice(self) -> Self:
        return replace(self, measurements=self.measurements.far_from_voice())

    def by_row(self) -> Self:
        """As if no two recordings shared a speaker."""
        groups = numbered(self.measurements["recording"])
        return replace(self, design=replace(self.design, groups=groups))


def testable_rows(design: Design, usable: np.ndarray, class_rows: Mapping[str, int]) -> np.ndarray:
    """The usable rows of each class that has half its rows usable, and groups enough to fold.

    In a class of noise clips, the few where the detector fired are no sample of the class.
    """
    rows = np.flatnonzero(usable)
    heard = design.take(rows)
    half = np.array([class_rows[name] for name in heard.classes]) / 2
    is_testable = (np.bincount(heard.labels) >= half) & (heard.groups_by_class >= LEAST_GROUPS)
    return rows[is_testable[heard.labels]]


def rows_by_class(design: Design, rows: np.ndarray) -> Counter[str]:
    return Counter(design.classes[label] for label in design.labels[rows])
