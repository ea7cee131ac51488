"""Time and memory through each interface, on small and large inputs, beside the floor.

    python benchmarks/interfaces.py RECORDINGS

The floor only decodes the same audio and runs Silero on it, on the same cores, with the workers
already started. The command's time includes its start-up.
"""

import argparse
import csv
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import datasets
import numpy as np
import planted
import soundfile
from joblib import Parallel, cpu_count, delayed
from speed import timed_check

import hf_spurious as hs
from hf_spurious.audio.decode import decode
from hf_spurious.detectors.silero import speech_probabilities


def seconds_for(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def decode_and_detect(paths: list[str]) -> None:
    for path in paths:
        with decode(path)[1] as signal:
            speech_probabilities(signal, gain=1)


def write_corpora(recordings: Path, scratch: Path) -> dict[str, Path]:
    clips, long = scratch / "clips", scratch / "long"
    none = planted.NULLS["none"]
    planted.write_corpus(recordings, clips, none, speakers=250, takes=16, seconds=3, seed=7)
    planted.write_corpus(recordings, long, none, speakers=16, seed=8)
    samples, rate = soundfile.read(long / "s0000_000.wav", dtype="int16")
    soundfile.write(long / "s0000_000.wav", np.resize(samples, 3 * 3600 * rate), rate)
    return {
        "speechocean: 400 clips": recordings.resolve() / "speechocean",
        "4,000 planted clips": clips,
        "16 recordings, one of 3 hours": long,
    }


def measure(name: str, folder: Path) -> None:
    with (folder / "metadata.csv").open() as table:
        paths = [str(folder / row["file_name"]) for row in csv.DictReader(table)]
    cores, dataset = cpu_count(), datasets.Dataset.from_dict({"audio": paths})
    Parallel(cores)(delayed(decode_and_detect)(paths[-1:]) for _ in range(2 * cores))
    shares = (delayed(decode_and_detect)(paths[core::cores]) for core in range(cores))
    floor = seconds_for(lambda: Parallel(cores)(shares))
    _, command, gigabytes = timed_check(folder)
    python = seconds_for(lambda: hs.check(folder, progress=False))
    mapped = seconds_for(lambda: dataset.map(hs.FeatureChunks(), batched=True, num_proc=cores))
    ratios = " | ".join(f"{seconds / floor:.1f}" for seconds in (command, python, mapped))
    print(f"| {name} | {floor:.1f} s | {ratios} | {gigabytes:.1f} GB |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description="Each interface beside the floor.")
    parser.add_argument("recordings", type=Path)
    recordings = parser.parse_args().recordings
    datasets.disable_progress_bars()
    print("| Corpus | Floor | Command | Python | `FeatureChunks` | Memory of the command |")
    print("|---|---|---|---|---|---|")
    with TemporaryDirectory() as scratch:
        for name, folder in write_corpora(recordings, Path(scratch)).items():
            measure(name, folder)


if __name__ == "__main__":
    main()
