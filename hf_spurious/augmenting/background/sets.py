"""Small closed sets of families, each with a room from every class of its splits."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ...probes.sample import ENOUGH_GROUPS, LEAST_GROUPS
from ...stats.design import joined

Part = tuple[str, str]  # a split, and a class in it
Splits = frozenset[str]
RARE_SHARE = 0.5  # of the rows that a class would have, were all of one size


@dataclass(frozen=True)
class Family:
    splits: Splits  # where it has labelled rows
    gives: frozenset[Part]  # where it has a room to lend


def closed_sets(families: Sequence[Family], shares: Mapping[Part, float]) -> np.ndarray:
    """The number of each family's set.

    They come from the quietest to the loudest. The quietest of one class join the quietest of the
    next, which adds the least noise, and still gives every class the same mixtures.
    """
    lenders = Counter(part for family in families for part in family.gives)
    order = {part: (number, part) for part, number in lenders.items()}
    rarest = [min(map(order.__getitem__, family.gives), default=None) for family in families]
    standings = _standings(rarest)
    wanted = needed(families, shares)
    needs = {
        splits: sorted((part for part in wanted if part[0] in splits), key=order.__getitem__)
        for splits in {family.splits for family in families}
    }

    def turn(at: int) -> tuple:
        family = families[at]
        lacks = not family.gives.issuperset(needs[family.splits])
        return lacks, -len(family.splits), rarest[at], at

    free = _Free(families, standings)
    founders, pairs = [], []
    for founder in sorted(free.members, key=turn):
        if founder in free.members and (own := free.gather(founder, needs)):
            founders.append(founder)
            pairs += [(founder, member) for member in own]
    founders.sort(key=lambda at: (standings[at], at))
    rest = sorted(set(range(len(families))) - {member for _, member in pairs})
    pairs += _dealt(rest, founders, families, rarest)
    ends = np.array(pairs, int).reshape(-1)
    alone = np.arange(len(families))
    links = np.append(alone, len(families) + np.arange(len(ends)) // 2)
    return joined(np.append(alone, ends), links)[: len(families)]


def needed(families: Iterable[Family], shares: Mapping[Part, float]) -> set[Part]:
    """The classes that every set must hold. `shares` are those of each split's rows.

    A split has no more sets than any of them has families. So a rare class is not among them, as
    long as two others are: it would leave those too few folds.
    """
    lenders = Counter(part for family in families for part in family.gives)
    by_split = defaultdict[str, list[Part]](list)
    for part in lenders:
        by_split[part[0]].append(part)
    found = set[Part]()
    for parts in by_split.values():
        least = RARE_SHARE / len(parts)
        foldable = [part for part in parts if lenders[part] >= LEAST_GROUPS]
        common = [p for p in foldable if lenders[p] >= ENOUGH_GROUPS or shares[p] >= least]
        found.update(next((tier for tier in (common, foldable) if len(tier) > 1), parts))
    return found


def _standings(kinds: Sequence[object]) -> list[float]:
    """From 0 to 1, among those of the same kind."""
    totals, seen = Counter(kinds), Counter[object]()
    standings = []
    for kind in kinds:
        standings.append((seen[kind] + 0.5) / totals[kind])
        seen[kind] += 1
    return standings


class _Free:
    """The families that have a room to lend, and no set yet."""

    def __init__(self, families: Sequence[Family], standings: Sequence[float]) -> None:
        self.families, self.standings = families, standings
        self.members = {at for at, family in enumerate(families) if family.gives}
        self.pools = defaultdict[Part, dict[Splits, list[tuple[float, int]]]](dict)
        for at in sorted(self.members, key=lambda at: (standings[at], at)):
            for part in families[at].gives:
                self.pools[part].setdefault(families[at].splits, []).append((standings[at], at))

    def gather(self, founder: int, needs: Mapping[Splits, Sequence[Part]]) -> list[int]:
        """Take a set that lacks nothing; or take none, if there are too few."""
        members, given = [founder], set(self.families[founder].gives)
        for part in needs[self.families[founder].splits]:
            if part not in given:
                if (member := self._nearest(founder, part)) is None:
                    return []
                members.append(member)
                given |= self.families[member].gives
        for at in members:
            self.members.remove(at)
            for part in self.families[at].gives:
                pool = self.pools[part][self.families[at].splits]
                del pool[bisect_left(pool, (self.standings[at], at))]
        return members

    def _nearest(self, founder: int, part: Part) -> int | None:
        """It brings in no other split, so sets cannot chain."""
        standing, near = self.standings[founder], []
        for splits, pool in self.pools[part].items():
            if splits <= self.families[founder].splits:
                place = bisect_left(pool, (standing, 0))
                beside = pool[max(place - 1, 0) : place + 1]
                near += [(-len(splits), abs(own - standing), at) for own, at in beside]
        return min(near)[2] if near else None


def _dealt(
    rest: Sequence[int], founders: Sequence[int], families: Sequence[Family], kinds: Sequence
) -> Iterator[tuple[int, int]]:
    """Those left over, spread evenly over the sets."""
    alike = defaultdict[tuple, list[int]](list)
    for at in rest:
        alike[families[at].splits, kinds[at]].append(at)
    for (splits, _), own in alike.items():
        if hosts := [at for at in founders if splits <= families[at].splits]:
            places = (np.arange(len(own)) + 0.5) * len(hosts) // len(own)
            yield from ((hosts[int(place)], at) for place, at in zip(places, own, strict=True))
            continue
        for split in splits:
            host = next(at for at in (*founders, *rest) if split in families[at].splits)
            yield from ((host, at) for at in own)
