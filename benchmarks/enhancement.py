"""The speed of enhancement on one core, and its peak memory.

    python benchmarks/enhancement.py RECORDINGS

Each figure is of a new process, start-up included, from reading the files to writing the result.
The speech is the recordings' LibriSpeech, end to end, with noise added.
"""

import argparse
import os
import sys
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import soundfile as sf
import soxr
from timing import run_process

from hf_spurious.enhancing.weights import VARIABLE, find_weights
from hf_spurious.measure.cores import ONE_THREAD

MAP = """
import sys, pathlib, datasets, hf_spurious as hs
paths = sorted(map(str, pathlib.Path(sys.argv[1]).glob("*.wav")))
ds = datasets.Dataset.from_dict({"audio": paths}).map(hs.Enhance(), batched=True)
assert not any(ds["enhancement_error"])
"""


def write_clips(recordings: Path, folder: Path, clips: int, seconds: int, rate: int) -> None:
    folder.mkdir()
    rng, waiting = np.random.default_rng(0), np.empty(0)
    readers = cycle(sorted(recordings.glob("librispeech/*.flac")))
    for number in range(clips):
        with sf.SoundFile(folder / f"{number:05d}.wav", "w", rate, 1) as file:
            for _ in range(seconds):
                while len(waiting) < rate:
                    waiting = np.append(waiting, soxr.resample(*sf.read(next(readers)), rate))
                file.write(waiting[:rate] / 2 + rng.normal(0, 0.003, rate))
                waiting = waiting[rate:]


def timed(arguments: list[str | Path]) -> tuple[float, float]:
    """Seconds, and the peak resident gigabytes."""
    return run_process([sys.executable, *arguments], os.environ | ONE_THREAD)[1:]


def main() -> None:
    parser = argparse.ArgumentParser(description="The speed and memory of enhancement.")
    parser.add_argument("recordings", type=Path)
    parser.add_argument("--minutes", type=int, default=60, help="of the long recordings")
    parser.add_argument("--clip-minutes", type=int, default=20, help="of the short clips in all")
    parser.add_argument("--model", type=Path, help="as for --enhance-model")
    options = parser.parse_args()
    os.environ[VARIABLE] = str(find_weights(options.model))
    long, short = 60 * options.minutes, 60 * options.clip_minutes
    cases = [(1, long, 16_000), (1, long, 48_000), (short // 4, 4, 16_000), (short, 1, 16_000)]

    print("| Audio | Command | Its memory | `.map` | Its memory |\n|---|---|---|---|---|")
    for clips, seconds, rate in cases:
        with TemporaryDirectory() as scratch:
            write_clips(options.recordings, folder := Path(scratch, "in"), clips, seconds, rate)
            command = ["-m", "hf_spurious", "enhance", folder, "--out", Path(scratch, "out")]
            runs = timed([*command, "--jobs", "1"]), timed(["-c", MAP, folder])
        cells = (f"{clips * seconds / took:.0f}x | {gigabytes:.2f} GB" for took, gigabytes in runs)
        print(
            f"| {clips:,} of {seconds:,} s, {rate // 1000} kHz | {' | '.join(cells)} |", flush=True
        )


if __name__ == "__main__":
    main()
