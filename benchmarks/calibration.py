"""Is the CNN's p-value honest? Deal labels to speakers at random, refit, and count the alarms.

    python benchmarks/calibration.py RECORDINGS

Each deal is a true null, and the whole cross-validation is run again on it. The table gives how
often p <= 0.05, how often it would be without the widening, and how often the interval misses 0.5.
"""

import argparse
import csv
from pathlib import Path
from tempfile import TemporaryDirectory

import datasets
import numpy as np
import planted
from scipy.special import ndtr, ndtri

import hf_spurious as hs


def with_chunks(folder: Path, speaker: str, seconds: float) -> datasets.Dataset:
    with (folder / "metadata.csv").open() as table:
        rows = [
            {
                "audio": str(folder / row["file_name"]),
                "label": row["label"],
                "speaker": row[speaker],
            }
            for row in csv.DictReader(table)
        ]
    return datasets.Dataset.from_list(rows).map(hs.FeatureChunks(seconds), batched=True)


def refit_on_random_labels(
    dataset: datasets.Dataset, shares: tuple[int, ...], seed: int
) -> hs.CrossValidation:
    """`shares` are the classes' relative sizes."""
    speakers = np.random.default_rng(seed).permutation(sorted(set(dataset["speaker"])))
    turns = np.repeat(np.arange(len(shares)), shares)
    label = {name: f"class {turns[at % len(turns)]}" for at, name in enumerate(speakers)}
    dealt = dataset.add_column("dealt", [label[name] for name in dataset["speaker"]])
    return hs.ChunkTrainer(seed=seed, progress=False).cross_validate(dealt, "dealt", "speaker")


def report(name: str, corpora: list[datasets.Dataset], shares: tuple[int, ...], deals: int) -> None:
    results = [
        refit_on_random_labels(corpora[seed % len(corpora)], shares, seed) for seed in range(deals)
    ]
    p_values = np.array([result.p_value for result in results])
    unwidened = ndtr(ndtri(p_values) * np.sqrt(2))
    misses = sum(not result.ci[0] <= 0.5 <= result.ci[1] for result in results)
    counts = deals, sum(p_values <= 0.05), sum(unwidened <= 0.05), misses
    print(f"| {name} | {' | '.join(map(str, counts))} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description="False alarms of the CNN on random labels.")
    parser.add_argument("recordings", type=Path)
    parser.add_argument("--deals", type=int, default=60)
    options = parser.parse_args()
    datasets.disable_progress_bars()

    rooms = []
    with TemporaryDirectory() as scratch:
        for seed in range(4):
            folder = Path(scratch, str(seed))
            planted.write_corpus(options.recordings, folder, planted.NULLS["none"], seed=500 + seed)
            rooms.append(with_chunks(folder, "speaker", 2))
    real = [with_chunks(options.recordings / "speechocean", "speaker_id", 0.25)]

    print("| Corpus | Deals | p <= 0.05 | Without widening | Interval misses 0.5 |")
    print("|---|---|---|---|---|")
    report("Planted, 16 + 16 speakers", rooms, (1, 1), options.deals)
    report("Planted, 24 + 8 speakers", rooms, (3, 1), options.deals)
    report("speechocean, 40 + 40 speakers", real, (1, 1), options.deals)


if __name__ == "__main__":
    main()
