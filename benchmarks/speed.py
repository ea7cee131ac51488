"""A cold `hf-spurious check` against the published recipe, on one planted corpus, in one run.

    python benchmarks/speed.py RECORDINGS

The recipe runs `--fits` of its 80 fits on one core. Its time is scaled up to 80, and divided by
the number of cores. Ours is the wall time of the whole command, start-up included.
"""

import argparse
import json
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import Any

import pandas
import plain_recipe
import planted
import psutil


def timed_check(corpus: Path, *flags: str) -> tuple[dict[str, Any], float, float]:
    """The report, the seconds, and the peak memory in GB of all its processes together."""
    command = [sys.executable, "-m", "hf_spurious", "check", str(corpus), "--json", *flags]
    peak, started = 0, time.perf_counter()
    with TemporaryFile() as output:
        process = psutil.Popen(command, stdout=output, stderr=subprocess.DEVNULL)
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
            time.sleep(0.1)
        seconds = time.perf_counter() - started
        output.seek(0)
        return json.load(output), seconds, peak / 1e9


def with_random_labels(corpus: Path) -> Path:
    """With no alarm the guard trains nothing again, so the probes' own costs can be compared."""
    table = pandas.read_csv(corpus / "metadata.csv")
    table["label"] = table["label"].sample(frac=1, random_state=0).to_numpy()
    table.to_csv(corpus / "random.csv", index=False)
    return corpus / "random.csv"


def main() -> None:
    parser = argparse.ArgumentParser(description="Our speed and AUC beside the published recipe.")
    parser.add_argument("recordings", type=Path)
    parser.add_argument("--fits", type=int, default=24)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()

    with TemporaryDirectory() as scratch:
        corpus, noise = Path(scratch, "corpus"), planted.CONFOUNDS["noise"]
        planted.write_corpus(
            options.recordings, corpus, noise, speakers=166, seconds=78, seed=options.seed
        )
        report, seconds, gigabytes = timed_check(corpus)
        null = with_random_labels(corpus)
        all_probes, cnn_alone = (timed_check(null, *flags)[1] for flags in ([], ["--probes=cnn"]))
        recipe = plain_recipe.run(corpus, options.fits)

    print(f"published recipe: {recipe['wall_s']:.0f} s, AUC {recipe['auc']:.3f}")
    print(f"hf-spurious: {seconds:.1f} s, AUC {report['probes']['cnn']['auc']:.3f}")
    print(f"{recipe['wall_s'] / seconds:.1f} times as fast, in {gigabytes:.2f} GB")
    print(f"on random labels: {all_probes:.1f} s with all probes, {cnn_alone:.1f} s with cnn alone")


if __name__ == "__main__":
    main()
