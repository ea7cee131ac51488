"""The pass over a study's rows once more: each is processed, and measured in the gaps it had."""

from collections.abc import Iterable, Iterator
from functools import partial
from importlib.metadata import version

import numpy as np

from ..audio.cutting import Cutter
from ..audio.decode import to_signal
from ..audio.header import Header
from ..audio.native import Native
from ..audio.signal import Signal
from ..audio.stored import RowAudio
from ..cache import Cache
from ..measure.batches import Task
from ..measure.caching import Memory, code_digest, measure_with
from ..measure.given import GIVEN, Given
from ..measure.row import MeasuredRow
from ..measure.table import Measurements
from ..measure.workers import each_row
from ..runtime import Runtime
from ..settings import DetectorSettings
from ..study import Study
from .engine import ROWS_AT_ONCE, Treatment

CODE = ("enhancing/*.py",)


def measure_processed(
    study: Study, treatment: Treatment, settings: DetectorSettings, runtime: Runtime, step: str
) -> Measurements:
    """Row for row with the study's sample."""
    places = np.argsort(study.rows)  # a source is read from first to last
    kept = Cache.here() if runtime.cache else None
    work = partial(_measure_batch, treatment=treatment, settings=settings, kept=kept)
    finished: list[int] = []

    def rows(done: Iterator[tuple[int, MeasuredRow]]) -> Iterator[list[MeasuredRow]]:
        for number, row in done:
            finished.append(places[number])
            yield [row]

    done = each_row(work, _tasks(study, places), len(places), runtime, step, ROWS_AT_ONCE)
    return Measurements.collect(rows(done)).take(np.argsort(finished))


def _tasks(study: Study, places: np.ndarray) -> Iterator[Task]:
    found = study.sample.measurements
    for place, (audio, _) in zip(places, study.corpus.read(study.rows[places]), strict=True):
        speech, non_speech = found.segments("speech", place), found.segments("non_speech", place)
        yield audio, {GIVEN: Given(speech=speech, non_speech=non_speech)}


def _measure_batch(
    tasks: Iterable[Task], treatment: Treatment, settings: DetectorSettings, kept: Cache | None
) -> list[MeasuredRow]:
    enhancer = treatment.weights and version("pyloudnorm")
    memory = Memory(kept, settings, f"{code_digest(CODE)} {treatment.rate} {enhancer}")
    return measure_with(tasks, memory, _TreatingCutter(treatment))


class _TreatingCutter(Cutter):
    """Gives what `check` would decode from the file that `enhance` writes."""

    def __init__(self, treatment: Treatment) -> None:
        self._treatment, self._cutter = treatment, Cutter()

    def decode(self, audio: RowAudio, _: object = None) -> tuple[Header, Signal]:
        with Native(audio, self._cutter) as native:
            blocks, form = self._treatment.applied(native)
            return form.header, to_signal((block.mean(axis=1), form.rate) for block in blocks)

    def close(self) -> None:
        self._cutter.close()
