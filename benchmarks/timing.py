"""Clocks and floors that the benchmarks share."""

import csv
import io
import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from threading import Thread
from typing import Any, NamedTuple

import floors
import psutil
import pyarrow.parquet as pq
from joblib import Parallel, cpu_count, delayed

from hf_spurious.detectors import silero


class Run(NamedTuple):
    report: dict[str, Any]
    seconds: float
    gigabytes: float  # the peak resident memory of its largest process


def seconds_for(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def run_process(
    command: list[Any],
    environment: Mapping[str, str] | None = None,
    ready: str = "",
    statuses: tuple[int, ...] = (0,),
) -> tuple[str, float, float]:
    """What it printed, its seconds, and the peak resident gigabytes of its largest process.

    One that would not end is stopped when it prints `ready`.
    """
    peaks, said, started = [0], "", time.perf_counter()

    def watch() -> None:
        while process.returncode is None:
            with suppress(psutil.Error):
                parent = psutil.Process(process.pid)
                peaks.extend(each.memory_info().rss for each in [parent, *parent.children()])
            time.sleep(0.05)

    with TemporaryFile("w+") as errors:
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT if ready else errors}
        with subprocess.Popen(command, env=environment, text=True, **streams) as process:
            Thread(target=watch, daemon=True).start()
            for line in process.stdout:
                said += line
                if ready and ready in line:
                    process.terminate()
        seconds = time.perf_counter() - started
        errors.seek(0)
        is_done = ready in said if ready else process.returncode in statuses
        if "Traceback" in (told := said + errors.read()) or not is_done:
            raise SystemExit(f"{command} failed:\n{told}")
    return said, seconds, max(peaks) / 1e9


def timed_check(corpus: Path, *flags: str, home: Path | None = None) -> Run:
    """The whole command, start-up included. Unless `home` is given, its cache starts empty."""
    command = [sys.executable, "-m", "hf_spurious", "check", corpus, "--json", *flags]
    with TemporaryDirectory() as empty:
        environment = os.environ | {"HF_HOME": str(home or empty)}
        said, *cost = run_process(command, environment, statuses=(0, 1, 3))  # the verdicts
    return Run(json.loads(said), *cost)


def paths_in(corpus: Path) -> list[str]:
    with (corpus / "metadata.csv").open() as table:
        return [str(corpus / row["file_name"]) for row in csv.DictReader(table)]


def floor(corpus: Path, is_batched: bool = False) -> float:
    """Seconds to only decode and run Silero, by the libraries alone, with every core started.

    `is_batched` gives Silero our faster arrangement of its convolutions.
    """
    cores = cpu_count()
    if shards := sorted(corpus.glob("*.parquet")):
        shares = [(_hear_shard, shard) for shard in shards]
    else:
        paths = paths_in(corpus)
        shares = [(_hear_files, paths[at :: 8 * cores]) for at in range(8 * cores)]
    Parallel(cores)(delayed(_warm_up)(is_batched) for _ in range(cores))
    jobs = (delayed(hear)(share, is_batched) for hear, share in shares)
    return seconds_for(lambda: Parallel(cores, batch_size=1)(jobs))


def _warm_up(is_batched: bool) -> None:
    _session(is_batched)
    time.sleep(1)  # so that each worker gets one of these


def _hear_files(paths: list[str], is_batched: bool) -> None:
    for path in paths:
        _hear(path, is_batched)


def _hear_shard(shard: Path, is_batched: bool) -> None:
    for batch in pq.ParquetFile(shard).iter_batches(64, columns=["audio"], use_threads=False):
        for cell in batch["audio"].to_pylist():
            _hear(io.BytesIO(cell["bytes"]), is_batched)


def _hear(file: str | io.BytesIO, is_batched: bool) -> None:
    floors.probabilities(floors.read(file), _session(is_batched))


@cache
def _session(is_batched: bool) -> Any:
    return silero.load(None) if is_batched else floors.silero()
