"""What a probe gives back. The verdict, which sees all the probes, decides what it means."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from ..results import Finding
from ..stats.design import Design
from ..stats.evidence import Evidence


@dataclass(frozen=True)
class Outcome:
    tested: Design
    evidence: Evidence | None = None
    # Puts into words why these classes, strongest first, can be told apart.
    explain: Callable[[list[int]], Finding] | None = None
    # The largest difference between a class and the rest in the share that has some condition.
    prevalence_gap: Callable[[int], float] = lambda _: 0.0
    remark: str = ""  # why there is no evidence to weigh
    unused: Mapping[str, Counter[str]] = field(default_factory=dict)
    chunk_seconds: float | None = None
