"""Each row's audio, under a name of chance, and a line that says that the row is done.

The line is written last, so a file that a kill cut short is never looked at again.
"""

import json
import os
import shutil
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, BinaryIO, Self
from uuid import uuid4

from ..audio.cutting import Cutter, is_part
from ..audio.decode import failures_explained, open_container, open_file
from ..audio.encode import Form, encode
from ..audio.header import Header, read_header
from ..audio.native import Native
from ..audio.stored import RowAudio, Span, Waveform, whole
from ..errors import UnreadableAudioError
from ..measure.batches import Task
from .rows import NewAudio, NewRow, Outcome, Row

ROW = "\0row"  # the key, among a task's columns, of its number, values and plan
SUFFIXES = {"mov": "m4a", "matroska": "mka", "nistsphere": "sph", "asf": "wma"}


@dataclass(frozen=True)
class Clip:
    """A row of the output."""

    staged: str
    size: int
    container: str
    is_copy: bool = False
    length: tuple[int, int] | None = None  # its samples, and their rate
    name: str | None = None  # None for the source's own row
    columns: Mapping[str, Any] = field(default_factory=dict)
    split: str | None = None
    facts: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Done:
    """A row of the source."""

    number: int
    clips: list[Clip] = field(default_factory=list)
    facts: Mapping[str, Any] = field(default_factory=dict)
    dropped: str = ""
    is_unreadable: bool = False
    length: tuple[int, int] | None = None  # before
    recording: str = ""  # that it is a span of
    place: str = ""  # in that recording, for its name
    failed: Sequence[tuple[str, str]] = ()  # new rows that could not be written, and why

    @classmethod
    def from_line(cls, line: bytes) -> Self:
        values = json.loads(line)
        return cls(**values | {"clips": [Clip(**clip) for clip in values["clips"]]})


@dataclass(frozen=True)
class Stage:
    folder: Path

    def finished(self) -> dict[int, Done]:
        found = {}
        for journal in sorted(self.folder.glob("*.jsonl")):
            for line in journal.read_bytes().splitlines():
                with suppress(ValueError):  # the last line may be cut short
                    done = Done.from_line(line)
                    if all(map(self._is_whole, done.clips)):
                        found[done.number] = done
        return found

    def sweep(self, done: Iterable[Done]) -> None:
        """What a full disk left half written would keep it full."""
        kept = {clip.staged for row in done for clip in row.clips}
        for path in self.folder.iterdir():
            if not path.suffix and path.name not in kept:
                path.unlink(missing_ok=True)

    def note(self, done: Done) -> None:
        with (self.folder / f"{os.getpid()}.jsonl").open("a", encoding="utf-8") as journal:
            journal.write("\n" + json.dumps(asdict(done), default=lambda value: value.tolist()))

    def write(self, audio: NewAudio) -> Clip:
        path = self.folder / uuid4().hex
        with path.open("xb") as file:
            length = encode(audio.blocks, audio.form, file)
        if not length:
            raise UnreadableAudioError("no samples are left of it")
        sizes = length, audio.form.rate
        return Clip(path.name, path.stat().st_size, audio.form.container, length=sizes)

    def keep(self, row: Row, is_like_rewritten: bool = False) -> Clip:
        """Byte for byte where the row is a whole file, and otherwise sample for sample."""
        stored = whole(row.audio)
        if not (is_part(row.audio) or isinstance(stored, Waveform)):
            with open_file(stored) as file:
                header = row.decoded.header if row.decoded else _header(file)
                as_rewritten = Form.of(header, header.rate, header.channels).header
                if header == as_rewritten or not is_like_rewritten:
                    return self._copy(file, header, row.decoded)
        return self.write(NewAudio(row.native.blocks(), row.native.form))

    def store(self, audio: NewAudio | RowAudio) -> Clip:
        if isinstance(audio, NewAudio):
            return self.write(audio)
        with closing(Cutter()) as cutter, closing(Row(0, audio, {}, {}, None, cutter)) as row:
            return self.keep(row)

    def add(self, new: NewRow) -> Clip:
        clip = replace(self.store(new.audio), name=new.name, split=new.split)
        return replace(clip, columns=dict(new.columns), facts=dict(new.facts))

    def _copy(self, source: BinaryIO, header: Header, native: Native | None) -> Clip:
        path = self.folder / uuid4().hex
        source.seek(0)
        with path.open("xb") as file:
            shutil.copyfileobj(source, file)
        container = SUFFIXES.get(header.container, header.container)
        return Clip(path.name, path.stat().st_size, container, True, _length(native))

    def _is_whole(self, clip: Clip) -> bool:
        path = self.folder / clip.staged
        return path.exists() and path.stat().st_size == clip.size


def stage_batch(
    tasks: Iterable[Task], work: Callable[[Row], Outcome], stage: Stage, changes_audio: bool
) -> list[int]:
    numbers = []
    with closing(Cutter()) as cutter:
        for audio, known in tasks:
            number, values, plan = known[ROW]
            with closing(Row(number, audio, known, values, plan, cutter)) as row:
                try:
                    done = _staged(row, work(row), stage, changes_audio)
                except UnreadableAudioError as error:
                    done = Done(number, dropped=str(error), is_unreadable=True)
            stage.note(done)
            numbers.append(number)
    return numbers


def _staged(row: Row, outcome: Outcome, stage: Stage, changes_audio: bool) -> Done:
    clips = []
    if not outcome.dropped:
        clip = stage.write(outcome.audio) if outcome.audio else stage.keep(row, changes_audio)
        clips.append(replace(clip, columns=dict(outcome.columns), split=outcome.split))
    failed = list(outcome.failed)
    for new in outcome.new:
        try:
            clips.append(stage.add(new))
        except UnreadableAudioError as error:
            failed.append((new.name, str(error)))
    done = Done(
        row.number, clips, dict(outcome.facts), outcome.dropped, False, _length(row.decoded)
    )
    done = replace(done, failed=failed)
    if not isinstance(span := row.audio, Span):
        return done
    place = ""
    if is_part(span) and done.length:
        length, rate = span.edit.before if span.edit else done.length
        done, start = replace(done, length=(length, rate)), 1000 * span.start.sample(rate) / rate
        place = f"_{start:.0f}-{start + 1000 * (length / rate):.0f}"
        place += "".join(f"_ch{channel}" for channel in span.channels)
    return replace(done, recording=span.recording, place=place)


def _header(file: BinaryIO) -> Header:
    with failures_explained(), open_container(file) as container:
        return read_header(container)


def _length(native: Native | None) -> tuple[int, int] | None:
    return (native.length, native.rate) if native else None
