"""What a person marked in one recording, whatever the format, and what is wrong with it."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from enum import Enum
from typing import NamedTuple

from ..audio.stored import Time
from ..errors import InputError
from ..phrasing import count, quote
from ..rows.times import TimeColumn

START, END = Time(), Time(math.inf)  # of any recording
MOST_FAULTS = 5
CURE = "Correct what is wrong, and run it again."
SECONDS = TimeColumn("time")


class Kind(Enum):
    SPEECH = "speech"
    SILENCE = "silence"
    UNSURE = "unsure"  # not safely non-speech, nor known to be speech
    COVERED = "covered"  # what was listened to, where a file says so; the rest is unsure


class Mark(NamedTuple):
    start: Time
    end: Time
    line: int = 0
    label: str = ""
    kind: Kind = Kind.SPEECH
    talker: str = ""  # or the tier, where the file names one


@dataclass(frozen=True)
class Marked:
    """What one file, or one cell, says of one recording."""

    where: str  # the file or the cell, for messages
    marks: Sequence[Mark]
    name: str | None = None  # of the recording; None if it is named as the file is
    line: int = 0  # that names it
    alias: str | None = None  # another name that it may go by


@dataclass
class Faults:
    """Gathered, so that one run shows several. Each has its cure, which is said once."""

    found: list[tuple[str, str]] = field(default_factory=list)

    def add(self, where: str, line: int, fault: str, cure: str = CURE) -> None:
        self.found.append((f"{where}{f', line {line}' * bool(line)}: {fault}.", cure))

    def refuse(self) -> None:
        if not self.found:
            return
        shown = self.found[:MOST_FAULTS]
        lines = [text for text, _ in shown]
        cures = " ".join(dict.fromkeys(cure for _, cure in shown))
        if len(self.found) == 1:
            raise InputError(f"{lines[0]} {cures}")
        if more := len(self.found) - len(shown):
            lines.append(f"And {more:,} more.")
        title = f"The regions have {count(len(self.found), 'fault')}. {cures}"
        raise InputError("\n  ".join([title, *lines]))


@dataclass(frozen=True)
class Reading:
    """One file or cell, as its reader sees it."""

    where: str
    faults: Faults
    is_of_one: bool = False  # whether the file is named as a recording is

    def fault(self, line: int, text: str, cure: str = CURE) -> None:
        self.faults.add(self.where, line, text, cure)

    def mark(
        self,
        line: int,
        cells: Sequence[str],
        label: str = "",
        columns: Iterable[TimeColumn] = (SECONDS, SECONDS),
    ) -> list[Mark]:
        """From the text of a start, and of an end or a duration. Nothing, if they are at fault."""
        first, last = columns
        start, end = first.time(cells[0]), last.time(cells[1])
        if start is None or end is None:
            cell = cells[start is not None]
            self.fault(line, f"{quote(cell)} is no time" if cell else "a time is missing")
            return []
        return [Mark(start, last.as_end(end, start), line, label)]
