"""The pass over all rows, spread over worker processes."""

import os
import signal
import threading
import time
import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import replace
from typing import Any

import numpy as np
from joblib import Parallel, delayed, parallel_config

from ..audio.cutting import Cutter
from ..audio.stored import RowAudio, Span, stored_size
from ..runtime import Runtime
from ..settings import DetectorSettings
from .detection import Detection
from .row import MeasuredRow, measure_row
from .table import Measurements

BATCH_ROWS, BATCH_BYTES = 32, 4 * 2**20

# A row's audio, and any detection columns that it already has.
Task = tuple[RowAudio, Mapping[str, Any]]
NumberedSpan = tuple[Span, int, Mapping[str, Any]]


def measure(
    tasks: Iterable[Task], total: int, settings: DetectorSettings, runtime: Runtime
) -> Measurements:
    """The measurements of each row, in the order given."""
    with (
        parallel_config(
            "loky", inner_max_num_threads=1, initializer=_follow_parent, initargs=(os.getpid(),)
        ),
        runtime.progress_bar("Finding the non-speech", total, "row") as bar,
        warnings.catch_warnings(),
    ):
        warnings.filterwarnings("ignore", ".*adjusting the input task iterator")  # after Ctrl-C
        warnings.filterwarnings(
            "ignore", "A worker stopped while"
        )  # loky renews one that has grown
        parallel = Parallel(
            min(runtime.workers, total), return_as="generator", batch_size=1, max_nbytes=None
        )

        def counted(batch: list[MeasuredRow]) -> list[MeasuredRow]:
            bar.update(len(batch))
            return batch

        order: list[int] = []
        batches = _batches(_by_recording(tasks, order))
        jobs = (delayed(_measure_batch)(batch, settings) for batch in batches)
        with closing(parallel(jobs)) as results:  # closing it early stops the workers
            return Measurements.collect(map(counted, results)).take(np.argsort(order))


def _by_recording(tasks: Iterable[Task], order: list[int]) -> Iterator[list[Task]]:
    """A file's spans together, from first to last. `order` gets each task's number in turn."""

    def in_order(spans: list[NumberedSpan]) -> list[Task]:
        spans.sort(key=lambda task: (task[0].channels, task[0].start))
        order.extend(number for _, number, _ in spans)
        return [(span, known) for span, _, known in spans]

    in_files: dict[str, list[NumberedSpan]] = {}
    embedded: list[NumberedSpan] = []  # too large to wait: only neighbours go together
    for number, (audio, known) in enumerate(tasks):
        if not isinstance(audio, Span):
            order.append(number)
            yield [(audio, known)]
        elif isinstance(audio.audio, str):
            in_files.setdefault(audio.audio, []).append((audio, number, known))
        elif embedded and embedded[0][0].recording == audio.recording:
            embedded.append((replace(audio, audio=embedded[0][0].audio), number, known))
        else:
            yield from [in_order(embedded)] if embedded else []
            embedded = [(audio, number, known)]
    yield from map(in_order, filter(None, [embedded, *in_files.values()]))


def _batches(recordings: Iterable[list[Task]]) -> Iterator[list[Task]]:
    """Many short clips or one long recording: like amounts of work, and bounded memory."""
    batch, size = [], 0
    for tasks in recordings:
        batch += tasks
        audio = tasks[0][0]
        size += stored_size(audio.audio if isinstance(audio, Span) else audio)
        if len(batch) >= BATCH_ROWS or size >= BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _measure_batch(tasks: list[Task], settings: DetectorSettings) -> list[MeasuredRow]:
    with closing(Cutter()) as cutter:
        return [
            measure_row(audio, settings, Detection.from_columns(known), cutter)
            for audio, known in tasks
        ]


def _follow_parent(parent: int) -> None:
    """Leave Ctrl-C to the parent, and do not outlive it if it is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    if os.name == "posix":  # on Windows an orphan keeps its parent's id
        threading.Thread(target=watch, daemon=True).start()
