"""Worker processes on this machine. None starts until there is work that cannot be recalled."""

import os
import signal
import threading
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, wait
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property
from multiprocessing import Pipe, resource_tracker
from multiprocessing.connection import Connection
from typing import Any, Generic, TypeVar
from weakref import WeakSet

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
        self._sent = WeakSet[Future[list[Result]]]()

    def count(self) -> int:
        return self._count

    def submit(self, batch: Batch) -> Future[list[Result]]:
        rows = (self._work if self._count == 1 else self._recall)(batch.tasks)
        if rows is None:
            pool = self._pool
            with _ctrl_c_held():
                self._sent.add(future := pool.submit(self._work, batch.tasks))
            return future
        finished = Future[list[Result]]()
        finished.set_result(rows)
        return finished

    @cached_property
    def _pool(self) -> Executor:
        """loky's processes neither fork nor import the user's script again."""
        from joblib.externals import loky  # slow to import, and one job does without

        self.enter_context(warnings.catch_warnings())
        warnings.filterwarnings("ignore", "A worker stopped while")  # it renews one that has grown
        theirs, ours = map(self.enter_context, Pipe(duplex=False))
        pool = loky.ProcessPoolExecutor(
            self._count, initializer=_follow_parent, initargs=(theirs,), env=ONE_THREAD
        )
        self.callback(self._stop, pool, ours)
        return pool

    def _stop(self, pool: Any, lifeline: Connection) -> None:
        """Told to kill its workers while batches are queued, loky dies with a traceback."""
        if unfinished := [future for future in self._sent if not future.done()]:
            lifeline.close()
            wait(unfinished)
        pool.shutdown(kill_workers=True)


@contextmanager
def _ctrl_c_held() -> Iterator[None]:
    """Workers that start meanwhile inherit this. Or else Ctrl-C breaks into their imports."""
    with ExitStack() as stack:
        if os.name == "posix":
            resource_tracker.ensure_running()  # as it starts, it lets the signal through again
            before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
            stack.callback(signal.pthread_sigmask, signal.SIG_SETMASK, before)
        yield


def _follow_parent(parent: Connection) -> None:
    """Leave Ctrl-C to the parent, and do not outlive it if it is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        with suppress(EOFError, OSError):
            parent.recv_bytes()  # nothing is sent: the parent closes the pipe, or ends
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
