"""Worker processes on this machine. None starts until a row is missing from the cache."""

import os
import signal
import threading
import time
import warnings
from concurrent.futures import Future
from contextlib import ExitStack
from functools import cached_property

from joblib.externals import loky

from ..cache import Cache
from ..runtime import Runtime
from ..settings import DetectorSettings
from .batches import Batch
from .caching import measure_batch, recall_batch
from .row import MeasuredRow

ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)


class Cores(ExitStack):
    def __init__(self, settings: DetectorSettings, runtime: Runtime, rows: int) -> None:
        super().__init__()
        self._settings, self._count = settings, max(min(runtime.workers, rows), 1)
        self._cache = Cache.here() if runtime.cache else None
        if self._cache:
            self._cache.prepare()

    def count(self) -> int:
        return self._count

    def submit(self, batch: Batch) -> Future[list[MeasuredRow]]:
        here = measure_batch if self._count == 1 else recall_batch
        rows = here(batch.tasks, self._settings, self._cache)
        if rows is None:
            return self._pool.submit(measure_batch, batch.tasks, self._settings, self._cache)
        finished = Future[list[MeasuredRow]]()
        finished.set_result(rows)
        return finished

    @cached_property
    def _pool(self) -> loky.ProcessPoolExecutor:
        """loky's processes neither fork nor import the user's script again."""
        self.enter_context(warnings.catch_warnings())
        warnings.filterwarnings("ignore", "A worker stopped while")  # it renews one that has grown
        pool = loky.ProcessPoolExecutor(
            self._count, initializer=_follow_parent, initargs=(os.getpid(),), env=ONE_THREAD
        )
        self.callback(pool.shutdown, kill_workers=True)
        return pool


def _follow_parent(parent: int) -> None:
    """Leave Ctrl-C to the parent, and do not outlive it if it is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    if os.name == "posix":  # on Windows an orphan keeps its parent's id
        threading.Thread(target=watch, daemon=True).start()
