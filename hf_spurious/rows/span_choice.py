"""Whether columns of times are spans, and in what unit. A few of the recordings settle it.

Many data sets of clips keep a start and an end that tell where each clip was cut from.
"""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from ..audio.cutting import OVERSHOOT_SECONDS, extent
from ..column_names import RECORDING, name_key
from ..errors import InputError, UnreadableAudioError
from ..phrasing import for_shell, listing, quote, quote_all
from ..results import Note
from ..sources.roles import SOURCE_RECORDING
from ..sources.source import Column, Source
from . import thousands
from .columns import Columns, find_column
from .labels import as_number
from .partitions import distinct
from .spans import Spans
from .times import FRAMES, UNITS, TimeColumn, TimePair, time_pairs

ROWS_PROBED = 40
SAME_SECONDS = 0.1  # codecs pad, and tables round
SHORTEST_SECONDS = 0.05  # a span of less is in another unit
MOST = 0.75
MOST_YEARS = 120

Fit = Literal["inside", "whole", "cut", "outside"]
Extents = dict[int, tuple[float, int]]  # by row: its file's seconds and rate


def choose_spans(
    source: Source, audio: str, columns: Columns, asked: str | None
) -> tuple[Spans | None, list[Note]]:
    """`columns` are those of all the source's rows."""
    paths, are_declared = source.paths(audio), all(s.declares_spans for s in source.shards)
    if asked is not None and asked.lower() == "none":
        return None, []
    if asked is not None:
        pair = _asked_pair(asked, columns)
    elif source.roles:
        return _whole_files(columns, paths), []
    elif are_declared:
        pair = TimePair(TimeColumn.named("start"), TimeColumn.named("end"))
    else:
        pairs = [pair for pair in time_pairs(columns) if any(columns[pair.start.name])]
        trials = [_Trial.of(Spans(pair, columns, paths), source, audio) for pair in pairs]
        found = [(trial, decided) for trial in trials if (decided := trial.decide())]
        if not found:
            return None, [_no_span_note(pair) for pair in pairs[:1]]
        for _, other in found[1:]:
            found[0][0].refuse_if_different(found[0][1], other)
        pair = found[0][1].pair
    times = distinct(columns[pair.start.name]) | distinct(columns[pair.end.name])
    if unclear := pair.may_be_thousands(times):
        raise InputError(
            f"In {quote_all(pair.names)}, {quote(min(unclear))} may be thousands or a fraction. "
            f"{thousands.CURE}"
        )
    notes = [_span_note(pair)] if any(columns[pair.start.name]) else []
    return Spans(pair, columns, paths, are_declared), notes


def _whole_files(columns: Columns, paths: Column) -> Spans | None:
    """Of a folder that we wrote. Files that were cut from one recording still share a fold."""
    if SOURCE_RECORDING not in columns:
        return None
    blank: Column = [None] * len(paths)
    pair = TimePair(TimeColumn.named("start"), TimeColumn.named("end"))
    own = {"start": blank, "end": blank, RECORDING: columns[SOURCE_RECORDING]}
    return Spans(pair, own, paths, are_declared=True)


def _asked_pair(asked: str, columns: Columns) -> TimePair:
    names = [name.strip() for name in asked.split(",")]
    unit = names.pop().lower() if len(names) % 2 and names[-1].lower() in UNITS else None
    pairs = time_pairs(columns)
    if len(names) == 2:
        start, end = (TimeColumn.named(find_column(columns, name, "--spans")) for name in names)
        pairs = [TimePair(start, end)]
    if len(names) not in (0, 2) or len(pairs) != 1 or not (unit or pairs[0].is_unit_clear):
        raise InputError(
            f"--spans {quote(asked)} does not say enough. Give it 'none', or START,END,UNIT: two "
            f"columns and one of {', '.join(UNITS)}. END may be a column named 'duration'."
        )
    pair = pairs[0]
    return pair.in_unit(unit, overrule=pair.is_unit_clear) if unit else pair


@dataclass(frozen=True)
class _Trial:
    spans: Spans
    extents: Extents
    shares_files: bool  # whether some file has rows with different times

    @classmethod
    def of(cls, spans: Spans, source: Source, audio: str) -> "_Trial":
        starts, ends = (spans.columns[name] for name in spans.pair.names)
        # A row that starts at 0 looks the same whether it was cut or not.
        late = [row for row, cell in enumerate(starts) if (cell or "").strip("0.,:")]
        step = 1 if source.remote else max(len(late) // ROWS_PROBED, 1)  # few downloads, if any
        rows = late[::step][:ROWS_PROBED]
        rows = sorted({*rows, *range(min(ROWS_PROBED - len(rows), len(starts)))})
        extents: Extents = {}
        for row, (stored, _) in zip(rows, source.read(audio, np.array(rows)), strict=True):
            with suppress(UnreadableAudioError):
                extents[row] = extent(stored)
        places = {place for place in zip(spans.paths, starts, ends, strict=True) if place[0]}
        return cls(spans, extents, len(places) > len(distinct(spans.paths)))

    def decide(self) -> Spans | None:
        """The spans, or None if the times describe something else."""
        pair = self.spans.pair
        enough = 0.5 if self.shares_files else MOST
        if not self.extents:
            return self.spans if self.shares_files else None  # their errors will be reported
        if pair.is_unit_clear and self._share_inside(self.spans) > enough:
            if self._may_be_years():
                raise InputError(self._question(["seconds"]))
            return self.spans
        in_frames = FRAMES in (pair.start.unit, pair.end.unit)
        readings = {
            unit: replace(self.spans, pair=pair.in_unit(unit, overrule=pair.is_unit_clear))
            for unit in (["samples"] if in_frames else UNITS)
        }
        if not self.shares_files and any(map(self._are_cut, (self.spans, *readings.values()))):
            return None
        fitting = [u for u, spans in readings.items() if self._share_inside(spans) >= 1 - MOST]
        confirmed = [unit for unit in fitting if self._matches_durations(readings[unit])]
        if len(confirmed) == 1 and self._share_inside(readings[confirmed[0]]) > enough:
            return readings[confirmed[0]]
        if not (fitting or self.shares_files or in_frames):
            return None
        raise InputError(self._question(fitting))

    def refuse_if_different(self, one: Spans, other: Spans) -> None:
        for row in self.extents:
            times = zip(self._seconds(one, row), self._seconds(other, row), strict=False)
            if any(abs(first - second) > SAME_SECONDS for first, second in times):
                raise InputError(
                    "Two pairs of columns could be each row's span. Choose with "
                    f"{_flag(one.pair)} or {_flag(other.pair)}, or pass --spans none."
                )

    def _may_be_years(self) -> bool:
        """A patient's age at `onset` and the `duration` of the illness fit any long recording."""
        pair = self.spans.pair
        if self.shares_files or tuple(map(name_key, pair.names)) != ("onset", "duration"):
            return False
        cells = (cell for name in pair.names for cell in distinct(self.spans.columns[name]))
        return all((as_number(cell) or 0) < MOST_YEARS for cell in cells)

    def _seconds(self, spans: Spans, row: int) -> tuple[float, ...]:
        """The row's start and end; or nothing, if no unit could make a span of them."""
        place, (seconds, rate) = spans.place(row), self.extents[row]
        rate = max(rate, 1)
        start = place.start.sample(rate) / rate
        end = place.end.sample(rate) / rate if place.end else seconds
        return () if place.fault or start < 0 or end < start else (start, end)

    def _fits(self, spans: Spans) -> Counter[Fit]:
        fits: Counter[Fit] = Counter()
        for row, (seconds, _) in self.extents.items():
            if times := self._seconds(spans, row):
                fits[fit(times[0], times[1], seconds)] += 1
        return fits

    def _share_inside(self, spans: Spans) -> float:
        fits = self._fits(spans)
        whole = fits.pop("whole", 0) * self.shares_files  # alone, it tells nothing
        return (fits["inside"] + whole) / max(fits.total() + whole, 1)

    def _are_cut(self, spans: Spans) -> bool:
        """Whether each file is as long as its row's times say."""
        fits = self._fits(spans)
        return 2 * fits["cut"] > fits["inside"] + fits["outside"] + fits["cut"] or (
            fits.total() == fits["whole"]
        )

    def _matches_durations(self, spans: Spans) -> bool:
        """SpeechBrain's `start` and `stop` are in samples, and its `duration` in seconds."""
        durations = spans.columns.get("duration")
        if durations is None or "duration" in spans.pair.names:
            return False
        for row in self.extents:
            stated, times = TimeColumn("").time(durations[row] or ""), self._seconds(spans, row)
            if times and not (stated and abs(times[1] - times[0] - stated.seconds) <= SAME_SECONDS):
                return False
        return True

    def _question(self, units: list[str]) -> str:
        pair, row = self.spans.pair, next(iter(self.extents))
        cells = (f"{quote(n)} {quote(self.spans.columns[n][row] or '')}" for n in pair.names)
        flags = " or ".join(_flag(pair, unit) for unit in units) or _flag(pair, "UNIT")
        return (
            f"It is not clear whether {listing(map(quote, pair.names))} are spans, or in what "
            f"unit: a row has {listing(cells)}, in a recording of {self.extents[row][0]:.1f} s. "
            f"If they are, pass {flags}. To use whole files, pass --spans none."
        )


def fit(start: float, end: float, seconds: float) -> Fit:
    if abs(end - start - seconds) <= SAME_SECONDS:
        return "cut" if start > SAME_SECONDS else "whole"
    is_inside = end <= seconds + OVERSHOOT_SECONDS and start < seconds
    return "inside" if is_inside and end - start >= SHORTEST_SECONDS else "outside"


def _flag(pair: TimePair, *unit: str) -> str:
    return f"--spans {for_shell(','.join((*pair.names, *unit)))}"


def _span_note(pair: TimePair) -> Note:
    start, end = pair.start, pair.end
    units = listing(dict.fromkeys(column.unit or "seconds" for column in (start, end)))
    text = (
        f"Each row is a span, from {quote(start.name)} {'for' if end.role == 'duration' else 'to'} "
        f"{quote(end.name)}, in {units}. The spans of one recording share a fold."
    )
    return Note(kind="spans", text=text)


def _no_span_note(pair: TimePair) -> Note:
    text = (
        f"Each row's whole file is used: {listing(map(quote, pair.names))} mark no part within "
        f"it, as when clips are already cut. If they are spans, pass {_flag(pair)}."
    )
    return Note(kind="no_spans", text=text)
