"""ELAN's tab-delimited text, which may give each time in several ways, and have no header."""

import re

from ..sources.headings import Line
from .labels import classified
from .marks import Marked, Reading

HEADING = re.compile(r"(Begin Time|End Time|Duration) - (hh:mm:ss\.ms|ss\.msec|msec)")
UNITS = {"hh:mm:ss.ms": "", "ss.msec": " - s", "msec": " - ms"}
CLOCK, SECONDS = re.compile(r"\d+:\d\d:\d\d\.\d+"), re.compile(r"\d+\.\d+")


def with_plain_headings(text: str) -> str:
    """The first way that the header gives a time keeps its meaning, and the others lose theirs.

    >>> with_plain_headings("End Time - ss.msec,End Time - msec,PAR")
    'End Time - s,again 19,PAR'
    """
    first = HEADING.search(text)

    def plain(match: re.Match[str]) -> str:
        is_first_way = first and match[2] == first[2]
        return match[1] + UNITS[match[2]] if is_first_way else f"again {match.start()}"

    return HEADING.sub(plain, text)


def read_elan(lines: list[Line], reading: Reading) -> list[Marked]:
    """A line is a tier, perhaps its talker, a start, an end, a duration and the annotation."""
    lines = [(at, cells) for at, cells in lines if "".join(cells).strip() and cells[0][:1] != "#"]
    if not lines or not (columns := _start_and_end(lines[0][1])):
        return []
    marks = []
    for number, cells in lines:
        times = [cells[at] if at < len(cells) else "" for at in columns]
        found = reading.mark(number, times, cells[-1] if len(cells) > columns[1] + 1 else "")
        talker = next(filter(None, reversed(cells[: columns[0]])), "")
        marks += [mark._replace(talker=talker) for mark in found]
    return [Marked(reading.where, classified(marks))]


def _start_and_end(cells: list[str]) -> list[int]:
    """Bare numbers may be anything, so they must come with the duration that fits them."""
    clocks, numbers = (
        [at for at, cell in enumerate(cells) if form.fullmatch(cell)] for form in (CLOCK, SECONDS)
    )
    if len(clocks) >= 2 and clocks[0] > 0:
        return clocks[:2]
    if len(numbers) < 3 or numbers[0] == 0:
        return []
    start, end, duration = (float(cells[at]) for at in numbers[:3])
    return numbers[:2] if abs(end - start - duration) < 0.002 else []
