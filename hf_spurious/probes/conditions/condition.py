"""A row in the table of conditions."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..measured import Contrast, Wording
from .background import Background

Sides = tuple[Background, Background]  # typical rows with more of a condition, and with less
Words = Callable[[Contrast, Sides], Wording]


@dataclass(frozen=True)
class Condition:
    name: str
    kind: str
    unit: str
    share: float  # of the probe's false-alarm rate: common faults get more, so fainter ones show
    measure: Callable[[Background], np.ndarray]
    words: Words
    next_step: str
    is_zero_if_absent: bool = False
    follows_level: bool = False  # it moves when a file is made louder
