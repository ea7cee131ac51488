"""What a probe gives back. The verdict, which sees all the probes, decides what it means."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from ..results import Finding
from ..stats.design import Design
from ..stats.evidence import Evidence

LEAST_AUC, LEAST_PREVALENCE_GAP = 0.60, 0.10


@dataclass(frozen=True)
class Test:
    """One way to tell the classes apart: a model's scores, or a measurement."""

    name: str
    rows: np.ndarray  # of the sample, for each score; a row may have several
    evidence: Evidence
    explain: Callable[[list[int]], Finding]  # given the classes that differ, strongest first
    share: float = 1  # of its probe's part of the 5%, relative to the probe's other tests
    can_flag: bool = True
    kind: str = ""
    unit: str = ""
    traits: np.ndarray | None = None  # (rows, traits): conditions that a row has or lacks
    is_beyond_error: Callable[[int], bool] = lambda _: True

    def matters(self, label: int, auc: float) -> bool:
        shares = class_means(self.traits, self.evidence.design, label)
        gap = np.abs(np.subtract(*shares)).max(initial=0)
        return (auc >= LEAST_AUC or gap >= LEAST_PREVALENCE_GAP) and self.is_beyond_error(label)


@dataclass(frozen=True)
class Outcome:
    heard: Design  # the rows and classes that the probe could use
    tests: Sequence[Test] = ()
    remark: str = ""  # why there are no tests
    not_run: Mapping[str, str] = field(default_factory=dict)  # measurements, each with its reason
    unused: Mapping[str, Counter[str]] = field(default_factory=dict)
    chunk_seconds: float | None = None


def class_means(
    values: np.ndarray | None, design: Design, label: int
) -> tuple[np.ndarray, np.ndarray]:
    """The mean of each column in the class, and in the rest. Speakers weigh equally."""
    if values is None:
        return np.empty(0), np.empty(0)
    inside, outside = (
        np.average(values[side], axis=0, weights=design.weights[side])
        for side in (design.labels == label, design.labels != label)
    )
    return inside, outside
