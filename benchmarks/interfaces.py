"""The pass over the rows through each way of running it, beside the same step inside `check`.

    python benchmarks/interfaces.py RECORDINGS SCRATCH

Each time is the lesser of two.
"""

import logging
import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import datasets
import distributed
from timed_corpora import from_the_command_line
from timing import paths_in, seconds_for, timed_check

import hf_spurious as hs
from hf_spurious.measure.row import detect_row
from hf_spurious.measure.table import Measurements
from hf_spurious.measure.workers import measure
from hf_spurious.runtime import Runtime

REPEATS = 2
# As docs/performance.md advises. Dask's own setting makes glibc give back every array's pages.
ALLOCATOR = {"MALLOC_TRIM_THRESHOLD_": "268435456", "MALLOC_MMAP_THRESHOLD_": "33554432"}


def least(work: Callable[[], object], before: Callable[[], object] = int) -> float:
    return min((before(), seconds_for(work))[1] for _ in range(REPEATS))


def passing(corpus: Path, **runtime: Any) -> Callable[[], Measurements]:
    paths, how = paths_in(corpus), Runtime(progress=False, **runtime)
    return lambda: measure(((path, {}) for path in paths), len(paths), hs.Settings(), how)


def figures(corpus: Path, client: distributed.Client, home: Path) -> dict[str, str]:
    paths, settings = paths_in(corpus), hs.Settings()
    dataset = datasets.Dataset.from_dict({"audio": paths})
    the_pass = partial(passing, corpus)

    def mapped(transform: object) -> float:
        return least(lambda: dataset.map(transform, batched=True))

    detecting = least(lambda: [detect_row(path, settings) for path in paths])
    one, two = (least(the_pass(jobs=jobs, cache=False)) for jobs in (1, 2))
    cold = least(the_pass(jobs=2), lambda: shutil.rmtree(home / "hf-spurious", ignore_errors=True))
    warm = least(the_pass(jobs=2))
    kept = sum(file.stat().st_size for file in home.glob("hf-spurious/rows/*/*"))
    hours = the_pass(jobs=2)()["seconds"].sum() / 3600
    dask = least(the_pass(scheduler=client, cache=False))
    return {
        "Hours of audio": f"{hours:.1f}",
        "The pass on one worker": f"{one:.1f} s",
        "Speed-up from a second": f"{one / two:.2f}",
        "Share of the pass that the cache saves": f"{1 - warm / cold:.0%}",
        "Cache for an hour of audio": f"{kept / hours / 1e6:.0f} MB",
        "Core-seconds for an hour of audio, on two Dask workers": f"{2 * dask / hours:.1f}",
        "`SpeechSegments` over that step": f"{mapped(hs.SpeechSegments()) / detecting:.2f}",
        "`NonSpeechMask` over that step": f"{mapped(hs.NonSpeechMask()) / detecting:.2f}",
        "`FeatureChunks` over the pass": f"{mapped(hs.FeatureChunks()) / one:.2f}",
    }


def ways_to_check(corpus: Path) -> str:
    """With no cache. The Action's time is that of its checking step, once it is installed."""
    command = min(timed_check(corpus, "--no-cache").seconds for _ in range(REPEATS))
    python = least(lambda: hs.check(corpus, cache=False, progress=False))
    with TemporaryDirectory() as runner:
        files = {name: f"{runner}/{name}" for name in ("GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY")}
        inputs = {"INPUT_SOURCE": str(corpus), "INPUT_ARGS": "--no-cache", "INPUT_FAIL_ON": "never"}
        environment = os.environ | files | inputs | {"RUNNER_TEMP": runner}
        step = [sys.executable, "-m", "hf_spurious.action"]
        action = least(lambda: subprocess.check_output(step, env=environment))
    ratios = f"Python {python / command:.2f}, Action {action / command:.2f}"
    return f"command {command:.1f} s; of that, {ratios}"


def main() -> None:
    corpora = from_the_command_line("Workers, the cache, Dask and the transforms.")
    cases = {
        "speechocean": corpora.recordings / "speechocean",
        "166 x 78 s": corpora.planted("noise", 166, 1, 78),
        "2,000 x 4 s": corpora.planted("none", 500, 4, 4),
    }
    datasets.disable_progress_bars()
    os.environ |= ALLOCATOR
    loopback = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": logging.ERROR}
    with (
        TemporaryDirectory() as home,
        distributed.Client(n_workers=2, threads_per_worker=1, **loopback) as client,
    ):
        os.environ["HF_HOME"] = home
        for name in ALLOCATOR:  # only Dask's workers are to have them
            del os.environ[name]
        columns = [figures(corpus, client, Path(home)) for corpus in cases.values()]
    print(f"| | {' | '.join(cases)} |\n|---|{'---|' * len(cases)}")
    for name in columns[0]:
        print(f"| {name} | {' | '.join(column[name] for column in columns)} |")
    for name, corpus in cases.items():
        print(f"{name}: {ways_to_check(corpus)}")
    large = corpora.planted("noise", 1660, 1, 78)
    one, two = (seconds_for(passing(large, jobs=jobs, cache=False)) for jobs in (1, 2))
    print(
        f"1,660 x 78 s, once: {one:.1f} s on one worker, and {one / two:.2f} times as fast on two"
    )


if __name__ == "__main__":
    main()
