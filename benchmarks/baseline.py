"""`hf-spurious baseline` with its defaults on speechocean: from an empty cache, and then again.

    python benchmarks/baseline.py RECORDINGS

The models are downloaded first, which is not timed. The memory is that of the largest process.
"""

import argparse
import os
import resource
import subprocess
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from huggingface_hub import constants, snapshot_download
from timing import seconds_for

from hf_spurious.baselining.options import MODELS, BaselineOptions


def main() -> None:
    parser = argparse.ArgumentParser(description="The time and the memory of baseline.")
    parser.add_argument("recordings", type=Path)
    corpus = parser.parse_args().recordings / "speechocean"
    command = [sys.executable, "-m", "hf_spurious", "baseline", str(corpus)]
    for name in MODELS:
        snapshot_download(getattr(BaselineOptions(), name), allow_patterns=["model.safetensors"])
    with TemporaryDirectory() as home:
        environment = os.environ | {"HF_HOME": home, "HF_HUB_CACHE": constants.HF_HUB_CACHE}
        for state in ("cold", "from the cache"):
            seconds = seconds_for(partial(subprocess.run, command, env=environment, check=True))
            peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
            gigabytes = peak * (1 if sys.platform == "darwin" else 1024) / 1e9
            print(f"{state}: {seconds:.0f} s; the peak so far is {gigabytes:.2f} GB", flush=True)


if __name__ == "__main__":
    main()
