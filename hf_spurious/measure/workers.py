"""The pass over all rows, spread over worker processes."""

import os
import signal
import threading
import time
import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing
from typing import Any

from joblib import Parallel, delayed, parallel_config

from ..audio.stored import StoredAudio, stored_size
from ..runtime import Runtime
from ..settings import DetectorSettings
from .detection import Detection
from .row import MeasuredRow, measure_row
from .table import Measurements

BATCH_ROWS, BATCH_BYTES = 32, 4 * 2**20

# A row's audio, and any detection columns that it already has.
Task = tuple[StoredAudio, Mapping[str, Any]]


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

        jobs = (delayed(_measure_batch)(batch, settings) for batch in _batches(tasks))
        with closing(parallel(jobs)) as results:  # closing it early stops the workers
            return Measurements.collect(map(counted, results))


def _batches(tasks: Iterable[Task]) -> Iterator[list[Task]]:
    """Many short clips or one long recording: like amounts of work, and bounded memory."""
    batch, size = [], 0
    for task in tasks:
        batch.append(task)
        size += stored_size(task[0])
        if len(batch) == BATCH_ROWS or size >= BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _measure_batch(tasks: list[Task], settings: DetectorSettings) -> list[MeasuredRow]:
    return [measure_row(audio, settings, Detection.from_columns(known)) for audio, known in tasks]


def _follow_parent(parent: int) -> None:
    """Leave Ctrl-C to the parent, and do not outlive it if it is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    if os.name == "posix":  # on Windows an orphan keeps its parent's id
        threading.Thread(target=watch, daemon=True).start()
