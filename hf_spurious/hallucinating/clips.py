"""A clip of the slice, and how clips are dealt over recordings."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice, zip_longest
from typing import Self, TypeVar

import numpy as np

from ..results.hallucination import Origin

Item = TypeVar("Item")
LOUDEST = np.iinfo(np.int16).max
MOST_FROM_ONE = 10  # more clips of one recording would add time, and little evidence


@dataclass(frozen=True)
class Clip:
    category: str
    origin: Origin
    recording: str  # the same for all clips of one file
    source: str  # the row's or the file's name
    pcm: np.ndarray  # 16 bits, so that the recogniser hears what is saved

    @classmethod
    def of(
        cls, category: str, origin: Origin, recording: str, source: str, samples: np.ndarray
    ) -> Self:
        scale = 2**15 / max(float(np.abs(samples).max()), 1)
        pcm = (samples * scale).round().clip(-LOUDEST, LOUDEST).astype(np.int16)
        return cls(category, origin, recording, source, pcm)

    @property
    def samples(self) -> np.ndarray:
        return self.pcm / np.float32(2**15)


def by_turns(groups: Iterable[Sequence[Item]], most: int) -> list[Item]:
    """Each group gives one before any gives a second.

    >>> by_turns(["abc", "d", "ef"], 5)
    ['a', 'd', 'e', 'b', 'f']
    """
    turns = islice(zip_longest(*groups), MOST_FROM_ONE)
    return [item for turn in turns for item in turn if item is not None][:most]


def windows(start: int, end: int, length: int) -> list[tuple[int, int]]:
    """Whole windows that do not overlap, or else the one short stretch."""
    whole = [(at, at + length) for at in range(start, end - length + 1, length)]
    return whole or [(start, end)]


def shuffled(items: Sequence[Item], rng: np.random.Generator) -> list[Item]:
    return [items[at] for at in rng.permutation(len(items))]


def clip_name(category: str, number: int) -> str:
    """It says nothing of the source, and is a file name on any system.

    >>> clip_name("car/horn", 7)
    'car_horn-007'
    """
    return re.sub(r"\W", "_", category)[:60] + f"-{number:03d}"
