"""The same work on a Dask cluster. Workers read the audio, and send back only measurements."""

import logging
import time
from collections.abc import Iterator
from concurrent.futures import CancelledError, Future
from contextlib import ExitStack, contextmanager
from functools import lru_cache
from typing import TYPE_CHECKING
from uuid import uuid4

from ..audio.stored import stored_size, whole
from ..cache import Cache
from ..detectors.kinds import Detector, automatic, identity
from ..errors import InputError, PublicError
from ..extras import need
from ..phrasing import quote
from ..piece import Piece
from ..runtime import Runtime
from ..settings import DetectorSettings
from .batches import Batch
from .caching import code_digest, measure_batch
from .row import MeasuredRow

if TYPE_CHECKING:
    import distributed
else:
    distributed = need("distributed", "dask", "--scheduler")

logger = logging.getLogger("hf_spurious")

CONNECTING_SECONDS = 10
MOST_SECONDS_UNSTAFFED = 30 * 60  # a batch queue may take a while to start a job
COUNTED_EVERY_SECONDS = 1
RESUMES = "The rows that were measured are in the workers' caches."
SAME_VERSION = "Install the same hf-spurious there as here."
_LOST = distributed.comm.CommClosedError, CancelledError


class _Job:
    """No dataclass: Dask searches those, and lists and tuples, for tasks of its own."""

    def __init__(self, batch: Batch, settings: DetectorSettings, cache: bool, run: str) -> None:
        self.run = run
        self.tasks, self.settings, self.cache = batch.tasks, settings, cache
        self.files, self.code = _files(batch), code_digest()


class Cluster:
    def __init__(self, client: distributed.Client, settings: DetectorSettings, cache: bool) -> None:
        self._client, self._settings, self._cache = client, settings, cache
        self._run = uuid4().hex
        # Dask runs a task again if its worker dies.
        self.executor = client.get_executor(pure=False)
        self._threads, self._counted_at, self._staffed_at = -1, -float("inf"), time.monotonic()

    def count(self) -> int:
        now = time.monotonic()
        if now - self._counted_at > COUNTED_EVERY_SECONDS:
            before, self._threads = self._threads, sum(self._client.nthreads().values())
            self._counted_at = now
            if self._threads:
                self._staffed_at = now
            elif before:
                logger.info("The cluster has no workers. Waiting for one.")
            elif now - self._staffed_at > MOST_SECONDS_UNSTAFFED:
                raise PublicError(
                    f"The cluster has had no workers for {MOST_SECONDS_UNSTAFFED // 60} minutes. "
                    f"Start some with `dask worker`, and run this again. {RESUMES}"
                )
        return max(self._threads, 1)

    def submit(self, batch: Batch) -> Future[list[MeasuredRow]]:
        job = _Job(batch, self._settings, self._cache, self._run)
        return self.executor.submit(measure_non_speech, job)


@contextmanager
def connect(settings: DetectorSettings, runtime: Runtime) -> Iterator[Cluster]:
    with ExitStack() as stack:
        client = runtime.scheduler
        if not isinstance(client, distributed.Client):
            client = stack.enter_context(_client(client))
        cluster = Cluster(client, settings, runtime.cache)
        stack.callback(cluster.executor.shutdown, wait=False)
        try:
            yield cluster
        except distributed.KilledWorker as error:
            raise PublicError(
                "Several workers died on the same rows, most likely for lack of memory. "
                f"Give each 2 GB, and run this again. {RESUMES}"
            ) from error
        except (ImportError, RuntimeError) as error:
            if isinstance(error, RuntimeError) and "deserializ" not in str(error):
                raise
            raise PublicError(f"The cluster cannot load our code. {SAME_VERSION}") from error
        except Exception as error:
            if client.status == "running" and not isinstance(error, _LOST):
                raise
            raise PublicError(
                f"Lost the scheduler. Start it again, and run this again. {RESUMES}"
            ) from error


def _client(address: object) -> distributed.Client:
    try:
        if not address:  # Dask would start a cluster of its own
            raise ValueError
        return distributed.Client(address, timeout=CONNECTING_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise InputError(
            f"No Dask scheduler answers at {quote(address)}. Start one with `dask scheduler`, "
            "and pass the address that it prints, such as tcp://HOST:8786."
        ) from error


def _files(batch: Batch) -> dict[str, int]:
    """Those that the batch reads, with their sizes here."""
    if isinstance(batch.tasks, Piece):
        paths = [str(batch.tasks.file)] if batch.tasks.file else []
    else:
        stored = (whole(audio) for audio, _ in batch.tasks)
        paths = [audio for audio in stored if isinstance(audio, str)]
    return {path: size for path in dict.fromkeys(paths) if (size := stored_size(path))}


def measure_non_speech(job: _Job) -> list[MeasuredRow]:
    """On a worker. Its name is the one that Dask's dashboard shows."""
    if job.code != code_digest():
        raise PublicError(f"A worker has another version of hf-spurious. {SAME_VERSION}")
    # Otherwise its rows would count as unreadable, and the report would be of less than was asked.
    for path, size in job.files.items():
        if stored_size(path) != size:
            raise InputError(
                f"A worker does not see {quote(path)} as this machine does. "
                "Mount the data at the same path on every worker."
            )
    kept = _begin(job.run, job.cache, *automatic(job.settings))
    return measure_batch(job.tasks, job.settings, kept)


@lru_cache(8)
def _begin(run: str, cache: bool, *detectors: Detector) -> Cache | None:
    """Once for each run. A worker outlives it, and weights on disk may have changed since."""
    for detector in detectors:
        identity(detector)
    if kept := Cache.here() if cache else None:
        kept.prepare()
    return kept
