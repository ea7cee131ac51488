"""The CNN on a GPU beside the CPU: do they agree, and which is faster?

python benchmarks/device.py RECORDINGS --device cuda
"""

import argparse
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import datasets
import planted
from calibration import with_chunks

import hf_spurious as hs


def main() -> None:
    parser = argparse.ArgumentParser(description="ChunkTrainer on a device and on the CPU.")
    parser.add_argument("recordings", type=Path)
    parser.add_argument("--device", default="cuda")
    options = parser.parse_args()
    datasets.disable_progress_bars()

    print("| Corpus | Device | Seconds | AUC | p |\n|---|---|---|---|---|")
    for scenario in ("noise", "none"):
        with TemporaryDirectory() as scratch:
            folder, make = Path(scratch, "corpus"), planted.SCENARIOS[scenario]
            planted.write_corpus(options.recordings, folder, make, speakers=166, seconds=78, seed=1)
            dataset = with_chunks(folder, "speaker", 5)
        for device, jobs in (("cpu", 2), ("cpu", None), (options.device, None)):
            hs.ChunkTrainer(seeds=1, device=device).cross_validate(dataset)  # warms it up
            started = time.perf_counter()
            result = hs.ChunkTrainer(device=device, jobs=jobs).cross_validate(dataset)
            figures = (
                f"{time.perf_counter() - started:.1f} | {result.auc:.3f} | {result.p_value:.2g}"
            )
            print(f"| {scenario} | {device}{f', {jobs} jobs' if jobs else ''} | {figures} |")


if __name__ == "__main__":
    main()
