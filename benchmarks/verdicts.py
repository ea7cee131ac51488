"""How often a default check flags planted corpora of 32 speakers, and what it says of real ones.

    python benchmarks/verdicts.py RECORDINGS --results verdicts.jsonl

Each result is appended to the file, and a run that was stopped goes on from it. Delete the file
after changing the code.
"""

import argparse
import json
import zlib
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import planted
from joblib import Parallel, delayed

import hf_spurious as hs

REAL = ("speechocean", "wakewords", "commands")
SHORT_TAKES = {"takes": 8, "seconds": 4}

# Name: scenario, the corpus's options, and the check's.
CASES: dict[str, tuple[str, dict[str, Any], dict[str, Any]]] = {
    **{name: (name, {}, {}) for name in planted.SCENARIOS},
    "none, speakers hidden": ("none", SHORT_TAKES, {"group": "none"}),
    "hum, speakers hidden": ("hum", SHORT_TAKES, {"group": "none"}),
}


def run_case(recordings: Path, case: str, repeat: int) -> dict[str, Any]:
    scenario, corpus_options, check_options = CASES[case]
    seed = zlib.crc32(f"{case} {repeat}".encode())  # no two corpora share their rooms
    with TemporaryDirectory() as scratch:
        corpus = Path(scratch, "corpus")
        planted.write_corpus(
            recordings, corpus, planted.SCENARIOS[scenario], seed=seed, **corpus_options
        )
        report = hs.check(corpus, jobs=1, progress=False, **check_options)
    auc = report.probes["cnn"].auc
    return {"case": case, "repeat": repeat, "verdict": report.verdict, "auc": auc}


def main() -> None:
    parser = argparse.ArgumentParser(description="Verdicts on corpora whose answer is known.")
    parser.add_argument("recordings", type=Path)
    parser.add_argument("--results", type=Path, default=Path("verdicts.jsonl"))
    parser.add_argument("--repeats", type=int, default=8)
    options = parser.parse_args()

    options.results.touch()
    results = list(map(json.loads, options.results.read_text().splitlines()))
    done = {(result["case"], result["repeat"]) for result in results}
    wanted = [(case, repeat) for case in CASES for repeat in range(options.repeats)]
    jobs = (delayed(run_case)(options.recordings, *key) for key in wanted if key not in done)
    with options.results.open("a", buffering=1) as file:
        for result in Parallel(-1, return_as="generator_unordered")(jobs):
            print(json.dumps(result), file=file)
            results.append(result)

    print("| Corpus | Flagged | Inconclusive | No evidence | Mean `cnn` AUC |")
    print("|---|---|---|---|---|")
    for case in CASES:
        own = [result for result in results if result["case"] == case]
        verdicts = Counter(result["verdict"] for result in own)
        counts = [verdicts[name] for name in ("flagged", "inconclusive", "no_evidence")]
        auc = sum(result["auc"] for result in own) / len(own)
        print(f"| {case} | {' | '.join(map(str, counts))} | {auc:.2f} |")
    for name in REAL:
        print(f"\n{name}\n{hs.check(options.recordings / name, progress=False)}")


if __name__ == "__main__":
    main()
