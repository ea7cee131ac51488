"""Columns that hold times: what their names mean, and what their cells do."""

import re
import string
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from typing import Self

from ..audio.stored import Time
from ..column_names import name_key
from . import thousands
from .labels import as_number, as_score

UNITS = {
    "seconds": Time(seconds=1),
    "ms": Time(seconds=0.001),
    "minutes": Time(seconds=60),
    "samples": Time(samples=1),
}
FRAMES = "frames"  # of audio, of features or of video: no unit that we can know
UNIT_NAMES = {
    "seconds": "s|secs?|seconds?",
    "ms": "ms|msecs?|millis|milliseconds?",
    "minutes": "mins?|minutes?",
    "samples": "samples?",
    FRAMES: "frames?",
}
ROLE_NAMES = {
    "start": "start|begin|onset|from|[tx]min",
    "end": "end|stop|to|[tx]max",
    "offset": "offset",  # a start; but the end, beside an onset
    "duration": "duration|dur|length",
}
ANY_UNIT = "|".join(UNIT_NAMES.values())
TIME_NAME = re.compile(
    r"(?P<of>audio|clip|seg|segment|utt|utterance|span|chunk|turn)?"
    rf"(time|t|(?P<before>{ANY_UNIT}))??(?P<role>{'|'.join(ROLE_NAMES.values())})"
    rf"(time|timestamp)?(in)?(?P<after>{ANY_UNIT})?"
)
CLOCK = re.compile(r"(?:0 days )?(?:(\d{1,9}):)?(\d{1,9}):([0-5]?\d(?:[.,]\d+)?)", re.ASCII)
COUNTED = ("ms", "samples")  # in these, `1,500` is 1500
LARGEST_TIME = 1e15  # in any unit; much more would overflow as samples


@dataclass(frozen=True)
class TimeColumn:
    name: str
    role: str | None = None
    unit: str | None = None  # as its name says
    of: str | None = None

    @classmethod
    def named(cls, name: str) -> Self:
        if not (match := TIME_NAME.fullmatch(name_key(name))):
            units = (_meaning(word, UNIT_NAMES) for word in re.split(r"[\W_]+", name.lower())[1:])
            return cls(name, unit=next(filter(None, units), None))
        unit = _meaning(match["after"] or match["before"] or "", UNIT_NAMES)
        return cls(name, _meaning(match["role"], ROLE_NAMES), unit, match["of"])

    def time(self, cell: str) -> Time | None:
        if clock := CLOCK.fullmatch(cell):
            hours, minutes, seconds = (float(part.replace(",", ".")) for part in clock.groups("0"))
            return Time(3600 * hours + 60 * minutes + seconds)
        name, number = self.unit or "seconds", as_number(cell)
        if number is None or "," in cell:
            digits = cell.rstrip(string.ascii_letters)
            if word := cell[len(digits) :].lower():
                name = _meaning(word, UNIT_NAMES) or ""
            digits = digits.strip()
            is_count = name in COUNTED and thousands.EITHER.fullmatch(digits)
            number = as_score(digits.replace(",", "") if is_count else digits)
        if number is None or not name or abs(number) > LARGEST_TIME:
            return None
        unit = UNITS.get(name, UNITS["seconds"])
        return Time(number * unit.seconds, number * unit.samples)

    def as_end(self, own: Time, start: Time) -> Time:
        if self.role != "duration":
            return own
        return Time(start.seconds + own.seconds, start.samples + own.samples)


@dataclass(frozen=True)
class TimePair:
    start: TimeColumn
    end: TimeColumn  # or a duration

    @property
    def names(self) -> tuple[str, str]:
        return self.start.name, self.end.name

    @property
    def is_unit_clear(self) -> bool:
        """A bare name is in seconds, unless its partner is not."""
        units = {self.start.unit, self.end.unit}
        return FRAMES not in units and (None not in units or units <= {None, "seconds"})

    def may_be_thousands(self, cells: Collection[str]) -> set[str]:
        """Of the cells of both columns, those that `time` might misread."""
        if self.start.unit in COUNTED:
            return thousands.may_be_thousands([cell for cell in cells if "," not in cell], ".")
        return thousands.may_be_thousands(cells, "," * thousands.has_hundreds(cells))

    def in_unit(self, unit: str, overrule: bool = False) -> Self:
        def changed(column: TimeColumn) -> TimeColumn:
            return replace(column, unit=unit) if overrule or column.unit not in UNITS else column

        return type(self)(changed(self.start), changed(self.end))


def time_pairs(names: Iterable[str]) -> list[TimePair]:
    """Each start, with the end or else the duration that is named most like it."""
    columns = [column for column in map(TimeColumn.named, names) if column.role]
    has_onset = any("onset" in name_key(column.name) for column in columns)
    offset_role = "end" if has_onset else "start"
    columns = [replace(c, role=offset_role) if c.role == "offset" else c for c in columns]
    ends = [column for column in columns if column.role != "start"]
    return [
        TimePair(start, max(ends, key=lambda e: (e.of == start.of, e.unit == start.unit, e.role)))
        for start in columns
        if start.role == "start" and ends
    ]


def _meaning(word: str, meanings: dict[str, str]) -> str | None:
    return next((name for name, words in meanings.items() if re.fullmatch(words, word)), None)
