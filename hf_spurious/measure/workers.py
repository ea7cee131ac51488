"""The pass over all rows, spread over this machine's cores or a cluster."""

from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import AbstractContextManager
from typing import Protocol

import numpy as np

from ..piece import Piece
from ..runtime import Runtime
from ..settings import DetectorSettings
from .batches import BATCH_ROWS, Batch, Task, in_batches
from .cores import Cores
from .row import MeasuredRow
from .table import Measurements

AHEAD = 3  # batches in hand for each worker: none waits, and results cannot pile up
PULSE_SECONDS = 1


class Workers(Protocol):
    def count(self) -> int:
        """Asked again and again, since a cluster grows and shrinks. It may raise."""

    def submit(self, batch: Batch) -> Future[list[MeasuredRow]]: ...


def measure(
    tasks: Iterable[Task | Piece], total: int, settings: DetectorSettings, runtime: Runtime
) -> Measurements:
    """The measurements of each row, in the order given."""
    order: list[int] = []
    with (
        _workers(settings, runtime, total) as workers,
        runtime.progress_bar("Finding the non-speech", total, "row") as bar,
    ):

        def noted(batch: Batch, rows: list[MeasuredRow]) -> list[MeasuredRow]:
            order.extend(batch.numbers)
            bar.update(len(rows))
            return rows

        most_rows = int(np.clip(total // (AHEAD * workers.count()), 1, BATCH_ROWS))
        finished = _as_finished(in_batches(tasks, most_rows), workers)
        measurements = Measurements.collect(noted(*each) for each in finished)
    return measurements.take(np.argsort(order))


def _workers(
    settings: DetectorSettings, runtime: Runtime, total: int
) -> AbstractContextManager[Workers]:
    if runtime.scheduler is None:
        return Cores(settings, runtime, total)
    from .cluster import connect  # Dask is an extra

    return connect(settings, runtime)


def _as_finished(
    batches: Iterator[Batch], workers: Workers
) -> Iterator[tuple[Batch, list[MeasuredRow]]]:
    pending: dict[Future[list[MeasuredRow]], Batch] = {}
    while True:
        batch = next(batches, None) if len(pending) < AHEAD * workers.count() else None
        if batch:
            pending[workers.submit(batch)] = batch
        elif not pending:
            return
        for future in wait(pending, 0 if batch else PULSE_SECONDS, FIRST_COMPLETED).done:
            yield pending.pop(future), future.result()
