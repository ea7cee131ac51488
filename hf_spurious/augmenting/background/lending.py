"""Which rows lend their rooms to which."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ... import lineage
from ..cast import Cast
from .room import Room
from .sets import Family, Part, closed_sets, needed

MOST_DONORS = 49
LEAST_SHARE = 1 / 3  # of the rows that a family would have in a class, were it like its split


@dataclass(frozen=True)
class Lending:
    cast: Cast
    rooms: Mapping[int, Room | None]  # of every readable row

    def seed(self, row: int) -> tuple[int, int]:
        return self.cast.settings.seed, int(self._digests[row], 16)

    def donors(self) -> dict[int, list[int]]:
        """For each labelled row that still needs rooms: a row of each other class in its set."""
        families = sorted(self._unrepaired, key=self._loudness)
        sets = closed_sets([self._family(rows) for rows in families], self._shares)
        members = defaultdict[tuple[int, str], list[int]](list)
        for number, rows in zip(sets.tolist(), families, strict=True):
            for row in rows:
                members[number, self._part(row)[0]].append(row)
        return {row: donors for rows in members.values() for row, donors in self._swapped(rows)}

    @cached_property
    def repaired(self) -> set[int]:
        """The rows of an earlier run's sets that hold every class. They have all their rooms."""
        had = self.cast.corpus.columns.get(lineage.ROOM_DONORS)
        if had is None:
            return set()
        common = needed(map(self._family, self._families), self._shares)
        repaired = set[int]()
        for rows in self._families:
            own = {self._part(row) for row in rows if had[row]}
            lacking = {split for split, _ in common - own}
            classes = Counter(split for split, _ in own if split not in lacking)
            # Synthetic speech has the rooms of the row that it was made from.
            done = (row for row in rows if had[row] or self.cast.is_synthetic[row])
            repaired.update(row for row in done if classes[self._part(row)[0]] > 1)
        return repaired

    @cached_property
    def lenders(self) -> set[int]:
        """Where the detector failed, the "room" may be speech; a synthetic row has no real one."""
        cast = self.cast
        is_sure = (cast.measurements["problem"] == "") & ~cast.is_synthetic
        return {r for r, room in self.rooms.items() if room and is_sure[r] and cast.speakers[r]}

    @property
    def _unrepaired(self) -> list[list[int]]:
        rests = ([row for row in rows if row not in self.repaired] for rows in self._families)
        return list(filter(None, rests))

    @cached_property
    def _families(self) -> list[list[int]]:
        families = defaultdict[int, list[int]](list)
        for row in self.rooms:
            if self.cast.labels[row] is not None:
                families[self.cast.families[row]].append(row)
        return list(families.values())

    @cached_property
    def _digests(self) -> np.ndarray:
        return self.cast.measurements["digest"]

    @cached_property
    def _powers(self) -> dict[int, float]:
        return {row: room.masking_power for row, room in self.rooms.items() if room}

    @cached_property
    def _shares(self) -> dict[Part, float]:
        parts = Counter(self._part(row) for rows in self._families for row in rows)
        splits = Counter(split for split, _ in parts.elements())
        return {part: rows / splits[part[0]] for part, rows in parts.items()}

    def _part(self, row: int) -> Part:
        return self.cast.splits[row] or "", str(self.cast.labels[row])

    def _family(self, rows: Sequence[int]) -> Family:
        """One whose takes are nearly all of one class has that class's room, and needs another."""
        parts = Counter(self._part(row) for row in rows)
        splits = Counter(split for split, _ in parts.elements())
        gives = frozenset(
            part
            for part in {self._part(row) for row in rows if row in self.lenders}
            if parts[part] >= LEAST_SHARE * self._shares[part] * splits[part[0]]
        )
        return Family(frozenset(splits), gives)

    def _loudness(self, rows: Iterable[int]) -> tuple[float, str]:
        """An order that the names and places of the rows cannot change."""
        powers = [self._powers[row] for row in rows if row in self.lenders]
        return float(np.median(powers or [0])), min(self._digests[row] for row in rows)

    def _swapped(self, rows: Sequence[int]) -> Iterator[tuple[int, list[int]]]:
        """Rows of like standing in their classes swap rooms. Copies of a row get the same ones."""
        keys = {row: (self._powers.get(row, 0), self._digests[row]) for row in rows}
        by_class = defaultdict[str, list[int]](list)
        for row in sorted(rows, key=lambda row: (keys[row], self.cast.speakers[row] or "")):
            by_class[self._part(row)[1]].append(row)
        offers = {label: [r for r in own if r in self.lenders] for label, own in by_class.items()}
        labels = sorted(label for label in offers if offers[label])
        for label, own in by_class.items():
            # From one class alone, rooms would only make the others noisier.
            others = _next_to(label, labels) if len(labels) > 1 else []
            places = {keys[row]: place for place, row in enumerate(offers[label])}
            for row in own:
                standing = np.random.default_rng(self.seed(row)).random()
                if keys[row] in places:
                    standing = (places[keys[row]] + standing) / len(offers[label])
                yield row, [offers[other][int(standing * len(offers[other]))] for other in others]


def _next_to(label: str, labels: Sequence[str]) -> list[str]:
    """The other classes, or as many as a row may have rooms of.

    >>> _next_to("b", ["a", "b", "c"])
    ['c', 'a']
    """
    after, before = [own for own in labels if own > label], [own for own in labels if own < label]
    return [*after, *before][:MOST_DONORS]
