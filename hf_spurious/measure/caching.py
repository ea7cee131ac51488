"""A row's measurements, kept under all that they depend on: its bytes, the settings, our code."""

import hashlib
import json
import stat
from collections.abc import Iterable, Mapping
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import xxhash

from ..audio.cutting import Cutter
from ..audio.stored import RowAudio, Span, StoredAudio, Waveform, whole
from ..cache import Cache
from ..detectors.kinds import automatic, identity
from ..reasons import UNREADABLE
from ..settings import DetectorSettings
from .batches import Task
from .detection import Detection, stamp
from .given import GIVEN
from .packing import from_bytes, to_bytes
from .row import MeasuredRow, measure_row

CODE = ("audio/*.py", "detectors/*.py", "measure/*.py")
LIBRARIES = ("av", "numpy", "onnxruntime", "scipy", "silero-vad", "soxr")


def measure_batch(
    tasks: Iterable[Task], settings: DetectorSettings, kept: Cache | None
) -> list[MeasuredRow]:
    return measure_with(tasks, Memory(kept, settings), Cutter())


def measure_with(tasks: Iterable[Task], memory: "Memory", cutter: Cutter) -> list[MeasuredRow]:
    """Each row is kept as soon as it is measured, so a killed run loses only those in hand."""
    rows = []
    with closing(cutter):
        for audio, columns in tasks:
            if not (row := memory.recall(audio, columns)):
                row = measure_row(audio, memory.settings, columns, cutter)
                memory.keep(audio, columns, row)
            rows.append(row)
    return rows


def recall_batch(
    tasks: Iterable[Task], settings: DetectorSettings, kept: Cache | None
) -> list[MeasuredRow] | None:
    """If all of it was kept."""
    rows, memory = [], Memory(kept, settings)
    for audio, columns in tasks:
        if not (row := memory.recall(audio, columns)):
            return None
        rows.append(row)
    return rows


@cache
def code_digest(patterns: tuple[str, ...] = CODE) -> str:
    """Any edit to the code that measures makes new keys, with no version to remember."""
    files = sorted(file for each in patterns for file in Path(__file__).parents[1].glob(each))
    return xxhash.xxh3_64_hexdigest("".join(file.read_text("utf-8") for file in files).encode())


@cache
def _method() -> str:
    return " ".join([code_digest(), *map(version, LIBRARIES)])


class _Content(NamedTuple):
    audio: StoredAudio
    digest: str | None  # None: it cannot be known, so nothing is kept
    state: tuple[int, ...] = ()  # of its file, before that was read


@dataclass
class Memory:
    cache: Cache | None
    settings: DetectorSettings
    treatment: str = ""  # what is done to the audio before it is measured
    _last: _Content = field(default=_Content(None, None))  # a recording's spans come together

    def __post_init__(self) -> None:
        self._prefix = ""
        if self.cache:
            models = map(identity, automatic(self.settings))
            self._prefix = " ".join([_method(), stamp(self.settings), self.treatment, *models])

    def recall(self, audio: RowAudio, columns: Mapping[str, Any]) -> MeasuredRow | None:
        key = self._key(audio, columns)
        data = self.cache.get("rows", key) if self.cache and key else None
        return (
            from_bytes(data, audio.recording if isinstance(audio, Span) else "") if data else None
        )

    def keep(self, audio: RowAudio, columns: Mapping[str, Any], row: MeasuredRow) -> None:
        """Not a failure, which may pass; nor a row whose file changed while it was read."""
        key = self._key(audio, columns)
        is_sound = row.detection.problem != UNREADABLE and _state(whole(audio)) == self._last.state
        if self.cache and key and is_sound:
            self.cache.put("rows", key, to_bytes(row))

    def _key(self, audio: RowAudio, columns: Mapping[str, Any]) -> str | None:
        if not self.cache:
            return None
        stored, last = whole(audio), self._last.audio
        if not (stored is last or (isinstance(stored, str) and stored == last)):
            self._last = _content(stored)
        span = replace(audio, audio=None, recording="") if isinstance(audio, Span) else None
        known, given = Detection.from_columns(columns), columns.get(GIVEN)
        found = known and json.dumps(known.to_columns(), default=np.ndarray.tolist)
        facts = self._prefix, self._last.digest, span, found, given and given.to_json()
        return self._last.digest and " ".join(map(str, facts))


def _content(audio: StoredAudio) -> _Content:
    """By its bytes: a file's size and time can stay the same through a change."""
    if isinstance(audio, bytes):
        return _Content(audio, xxhash.xxh3_128_hexdigest(audio))
    if isinstance(audio, Waveform):
        samples = audio.samples
        digest = xxhash.xxh3_128_hexdigest(samples.tobytes())
        return _Content(audio, f"{digest} {samples.dtype} {samples.shape} {audio.rate}")
    if audio is None or not (state := _state(audio)):
        return _Content(audio, None)
    try:
        with Path(audio).open("rb") as file:
            return _Content(audio, hashlib.file_digest(file, xxhash.xxh3_128).hexdigest(), state)
    except OSError:
        return _Content(audio, None)


def _state(audio: StoredAudio) -> tuple[int, ...]:
    try:
        facts = Path(audio).stat() if isinstance(audio, str) else None
    except (OSError, ValueError):
        return ()
    if not facts or not stat.S_ISREG(facts.st_mode):
        return ()
    return facts.st_ino, facts.st_size, facts.st_mtime_ns, facts.st_ctime_ns
