"""Worker processes on this machine. None starts until there is work that cannot be recalled."""

import os
import signal
import threading
import warnings
from collections.abc import Callable, Iterable
from concurrent.futures import Executor, Future
from contextlib import ExitStack, suppress
from functools import cached_property
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from typing import Generic, TypeVar

from .batches import Batch, Task

ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)


Result = TypeVar("Result")


class Cores(ExitStack, Generic[Result]):
    """`work` gives a result for each task, and can be pickled. `recall` may spare it."""

    def __init__(
        self,
        work: Callable[[Iterable[Task]], list[Result]],
        count: int,
        recall: Callable[[Iterable[Task]], list[Result] | None] = lambda _: None,
    ) -> None:
        super().__init__()
        self._work, self._count, self._recall = work, max(count, 1), recall

    def count(self) -> int:
        return self._count

    def submit(self, batch: Batch) -> Future[list[Result]]:
        rows = (self._work if self._count == 1 else self._recall)(batch.tasks)
        if rows is None:
            return self._pool.submit(self._work, batch.tasks)
        finished = Future[list[Result]]()
        finished.set_result(rows)
        return finished

    @cached_property
    def _pool(self) -> Executor:
        """loky's processes neither fork nor import the user's script again."""
        from joblib.externals import loky  # slow to import, and one job does without

        self.enter_context(warnings.catch_warnings())
        warnings.filterwarnings("ignore", "A worker stopped while")  # it renews one that has grown
        theirs, _ours = map(self.enter_context, Pipe(duplex=False))
        pool = loky.ProcessPoolExecutor(
            self._count, initializer=_follow_parent, initargs=(theirs,), env=ONE_THREAD
        )
        self.callback(pool.shutdown, kill_workers=True)
        return pool


def _follow_parent(parent: Connection) -> None:
    """Leave Ctrl-C to the parent, and do not outlive it if it is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        with suppress(EOFError, OSError):
            parent.recv_bytes()  # nothing is sent: the pipe closes when the parent ends
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
