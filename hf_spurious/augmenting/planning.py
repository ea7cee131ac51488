"""From the methods' plans to what becomes of each row."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from types import ModuleType
from typing import Any, Self

from ..lineage import LEARNT_BY, SYNTHETIC_METHODS
from ..runtime import Runtime
from .cast import Cast
from .holding_out import with_test_split
from .method import Planned
from .options import AugmentOptions
from .row import RowPlan

# Each is a package here with a `planning` module. Rooms go last, to sets made of whole pairs.
IN_TURN = ("voice", "tts", "background")
TESTED = "it is synthetic, and its speaker is now held out"


def prepare(options: AugmentOptions, runtime: Runtime) -> None:
    for name in SYNTHETIC_METHODS:
        if name in options.method:
            _planner(name).prepare(options, runtime)


@dataclass(frozen=True)
class Plans:
    source: Cast
    cast: Cast  # with the new families, and the test split if one was made
    methods: Mapping[str, Planned[Any]]

    @classmethod
    def of(cls, source: Cast, options: AugmentOptions) -> Self:
        cast = with_test_split(source, options.hold_out) if "tts" in options.method else source
        methods: dict[str, Planned[Any]] = {}
        for name in (name for name in IN_TURN if name in options.method):
            if name in SYNTHETIC_METHODS:
                cast.refuse_if_none_lends()
            methods[name] = _planner(name).plan(cast, *[options] * (name in SYNTHETIC_METHODS))
            cast = cast.linked(methods[name].links)
        return cls(source, cast, methods)

    @property
    def held_out_speakers(self) -> int:
        """In a test split that we made."""
        rows = (self.cast.is_held_out & ~self.source.is_held_out).nonzero()[0]
        return len(self.cast.by_speaker(rows))

    def rows(self) -> list[RowPlan]:
        names = self._family_names()
        return [self._row(row, names[family]) for row, family in enumerate(self.cast.families)]

    def _row(self, row: int, family: str) -> RowPlan:
        cast, repairs = self.cast, self.methods.get("background")
        adding = {name: own for name, own in self.methods.items() if name in SYNTHETIC_METHODS}
        reasons = {
            name: own.left_out.get(row, cast.why_not_lent[row]) for name, own in adding.items()
        }
        is_moved = cast.splits[row] != self.source.splits[row]
        return RowPlan(
            family=family,
            split=cast.splits[row] if is_moved else None,
            earlier=cast.lineage_of(row) | ({LEARNT_BY: "tts"} if row in self._learnt else {}),
            fault="" if cast.is_readable[row] else cast.measurements.table["error"][row].as_py(),
            dropped=TESTED * bool(is_moved and cast.is_held_out[row] and cast.is_synthetic[row]),
            repair=repairs.plans.get(row) if repairs else None,
            makers={name: own.plans.get(row, ()) for name, own in adding.items()},
            left_out={name: str(why) for name, why in reasons.items() if why},
        )

    @cached_property
    def _learnt(self) -> set[int]:
        return set(self.cast.lenders.tolist() if "tts" in self.methods else ())

    def _family_names(self) -> dict[int, str]:
        """After a member, so that two augmented corpora can be joined and keep their groups."""
        members: dict[int, list[str]] = {}
        for family, speaker in zip(self.cast.families, self.cast.speakers, strict=True):
            members.setdefault(family, []).extend([speaker] if speaker else [])
        return {own: min(names, default=f"unknown {own}") for own, names in members.items()}


def _planner(method: str) -> ModuleType:
    return import_module(f".{method}.planning", __package__)
