"""What a check could not hear, and what would cure that."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

from ..phrasing import count, quote_all
from ..probes.outcome import Outcome
from ..probes.sample import ENOUGH_GROUPS
from ..reasons import (
    DIGITAL_SILENCE,
    DROPPED_IN_REVIEW,
    LOUD_NON_SPEECH,
    NO_GROUP,
    NO_SPEECH,
    REPEATED,
    SHORT_NON_SPEECH,
    SOUND_CURE,
    UNREADABLE,
    in_words,
)
from ..study import Study

FAMILY = "group"  # of an augmented corpus, whose tests count these and not its speakers
CURES = {
    DROPPED_IN_REVIEW: "In the review, mark single segments in place of whole recordings.",
    DIGITAL_SILENCE: "Check the recordings as they were before a noise gate hid the room.",
    UNREADABLE: "Repair or replace the files that cannot be read.",
    NO_GROUP: "Fill in the missing speakers.",
    NO_SPEECH: f"Music and noise cannot be checked. {SOUND_CURE}",
    LOUD_NON_SPEECH: f"Music and noise cannot be checked. {SOUND_CURE}",
    SHORT_NON_SPEECH: "Check the recordings as they were before trimming, with their pauses.",
}


@dataclass(frozen=True)
class Shortfall:
    """Why a class does not count toward a negative result."""

    text: str
    cure: str


@dataclass(frozen=True)
class Coverage:
    unused: dict[str, Counter[str]]
    chunk_seconds: float | None
    shortfalls: dict[str, Shortfall]
    untested: list[str]
    unit: str  # what a group is

    @classmethod
    def of(cls, study: Study, outcomes: Mapping[str, Outcome]) -> Self:
        unused, seconds = study.unused, None
        for outcome in outcomes.values():
            unused = dict(outcome.unused) | unused  # the first probe's account stands
            seconds = seconds or outcome.chunk_seconds
        unused = {reason: rows for reason, rows in unused.items() if rows}
        narrowest = min((outcome.heard for outcome in outcomes.values()), key=len)
        groups = dict(zip(narrowest.classes, narrowest.groups_by_class, strict=True))
        design = study.sample.design
        all_groups = dict(zip(design.classes, design.groups_by_class, strict=True))
        labelling = study.corpus.labelling
        unit = FAMILY if labelling.families and labelling.groups else labelling.grouping
        shortfalls = {
            name: _lost_rows(name, rows, unused, seconds)
            or _few_groups(groups.get(name, all_groups.get(name, 0)), unit)
            for name, rows in sorted(study.sample.class_rows.items())
            if groups.get(name, 0) < ENOUGH_GROUPS
        }
        untested = [name for name in shortfalls if name not in groups]
        return cls(unused, seconds, shortfalls, untested, unit)

    def describe(self, lead: str, names: list[str]) -> str:
        by_text: dict[str, list[str]] = {}
        for name in names:
            by_text.setdefault(self.shortfalls[name].text, []).append(name)
        parts = [f"{quote_all(alike, 3)} ({text})" for text, alike in list(by_text.items())[:3]]
        more = sum(map(len, list(by_text.values())[3:]))
        return f"{lead}: {'; '.join(parts)}{f'; and {more:,} more' if more else ''}."


def _lost_rows(
    name: str, rows: int, unused: Mapping[str, Counter[str]], seconds: float | None
) -> Shortfall | None:
    lost = Counter({why: by_class[name] for why, by_class in unused.items() if why != REPEATED})
    if lost.total() <= rows / 2:
        return None
    [(reason, most)] = lost.most_common(1)
    state = in_words(reason, seconds)
    return Shortfall(f"{most:,} of {count(rows, 'row')} {state}", CURES[reason])


def _few_groups(groups: int, unit: str) -> Shortfall:
    cure = (
        "Name the speakers with --group or --path-pattern, or add recordings."
        if unit == "cluster"
        else f"Each of two classes needs {ENOUGH_GROUPS} {unit}s or more: add at least "
        f"{ENOUGH_GROUPS - groups} to a class of {groups}, or merge rare classes."
    )
    linked = "Speakers who lent each other a voice or a room are one group. " * (unit == FAMILY)
    return Shortfall(f"only {count(groups, unit)}", linked + cure)
