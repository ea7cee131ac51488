"""Rows that are parts of long recordings."""

import os
from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property

import xxhash

from ..audio.stored import Span, StoredAudio, Waveform
from ..column_names import CHANNEL, RECORDING
from ..phrasing import quote
from ..sources.source import Column
from .columns import Columns
from .times import TimePair


@dataclass(frozen=True)
class Spans:
    pair: TimePair
    columns: Columns
    paths: Column
    are_declared: bool = False  # by a manifest, whose channels and recordings then hold too

    def span(self, row: int, audio: StoredAudio) -> Span:
        recording = self._declared(RECORDING, row) if self._has_several_files(row) else None
        return replace(self.place(row), audio=audio, recording=recording or identity(audio))

    def place(self, row: int) -> Span:
        """The row's times and channels, with no audio."""
        start, end = self.pair.start, self.pair.end
        first, last = (self.columns[name][row] for name in self.pair.names)
        channels = (self._declared(CHANNEL, row) or "").split()
        if not all(map(str.isdecimal, channels)):
            return _faulty(f"its channel, {quote(channels[0])}, is no number")
        is_duration = end.role == "duration"
        # Among other spans of its file, a blank is a hole. Alone, it stands for the whole file.
        is_alone = self._rows_of_file[self.paths[row]] < 2
        is_whole = is_alone and not (first or last)
        may_lack_start = is_duration and (is_alone or start.name == "offset")  # as in NeMo
        if not (is_whole or self.are_declared):
            if not (first or may_lack_start):
                return _faulty(f"its {quote(start.name)} is blank")
            if not (last or is_duration):
                return _faulty(f"its {quote(end.name)} is blank")
        begins, ends = start.time(first or "0"), end.time(last) if last else None
        if begins is None or (last and ends is None):
            name, cell = (start.name, first) if begins is None else (end.name, last)
            return _faulty(f"its {quote(name)}, {quote(cell)}, is no time")
        return Span(None, "", begins, ends and end.as_end(ends, begins), tuple(map(int, channels)))

    def cells(self, row: int) -> tuple[str | None, ...]:
        """What sets the row apart from the others of its file."""
        return *(self.columns[name][row] for name in self.pair.names), self._declared(CHANNEL, row)

    def suffix(self, row: int) -> str:
        """For the row's name, as in a media URL: `#t=1.5,4`. A file's only row needs none."""
        first, last, channels = self.cells(row)
        if self._rows_of_file[self.paths[row]] < 2:
            return ""
        sign = "+" if self.pair.end.role == "duration" else ","
        return f"#t={first or ''}{sign}{last or ''}" + f"&channel={channels}" * bool(channels)

    def _declared(self, name: str, row: int) -> str | None:
        return self.columns[name][row] if self.are_declared and name in self.columns else None

    def _has_several_files(self, row: int) -> bool:
        return self._files_of_recording[self._declared(RECORDING, row)] > 1

    @cached_property
    def _files_of_recording(self) -> Counter[str | None]:
        """Lhotse may keep each microphone of a recording in its own file."""
        rows = enumerate(self.paths if self.are_declared else ())
        pairs = {(self._declared(RECORDING, row), path) for row, path in rows}
        return Counter(recording for recording, _ in pairs if recording)

    @cached_property
    def _rows_of_file(self) -> Counter[str | None]:
        return Counter(filter(None, self.paths))


def _faulty(reason: str) -> Span:
    return Span(None, "", fault=reason)


def identity(audio: StoredAudio) -> str:
    if isinstance(audio, str):
        return audio if "://" in audio or "\0" in audio else os.path.realpath(audio)
    return xxhash.xxh3_64_hexdigest(
        audio.samples.tobytes() if isinstance(audio, Waveform) else audio or b""
    )
