"""False alarms and power of a default check, beside the published rule.

    python benchmarks/verdicts.py RECORDINGS --results verdicts.jsonl

The published rule is our CNN with a plain bootstrap interval above 0.5. Each result is appended to
the file, and a run that was stopped goes on from it. Delete the file after changing the code.
"""

import argparse
import json
import zlib
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from cases import STUDIES, Case
from joblib import Parallel, delayed

import hf_spurious as hs
from hf_spurious.stats.auc import WIDENING

COUNTS = {
    "Corpora": lambda _: True,
    "Flagged": lambda result: result["verdict"] == "flagged",
    "Inconclusive": lambda result: result["verdict"] == "inconclusive",
    "Published rule": lambda result: result["published"],
}
KIND_COUNT = {"Kind named": lambda result: result["is_named"]}


def run_case(recordings: Path, study: str, case: Case, repeat: int) -> dict[str, Any]:
    seed = zlib.crc32(f"{study} {case.name} {repeat}".encode())  # no two share their rooms
    with TemporaryDirectory() as scratch:
        table = case.write(recordings, Path(scratch), repeat, seed)
        report = hs.check(table, jobs=1, cache=False, progress=False, **case.check)
    cnn = report.probes["cnn"]
    kinds = [finding.kind for finding in report.findings if finding.probe == "conditions"]
    return {
        "key": [study, case.name, repeat],
        "verdict": report.verdict,
        "published": bool(cnn.ci) and cnn.auc + (cnn.ci[0] - cnn.auc) / WIDENING > 0.5,
        "is_named": kinds[:1] == [case.kind],
        "findings": [[finding.kind, finding.measurement] for finding in report.findings],
        "notes": [note.kind for note in report.notes],
    }


def print_study(study: str, results: list[dict[str, Any]]) -> None:
    counts = COUNTS | (KIND_COUNT if study == "confounds" else {})
    results = [result for result in results if result["key"][0] == study]
    rows = {case.name: [r for r in results if r["key"][1] == case.name] for case in STUDIES[study]}
    print(
        f"\n| {study[0].upper() + study[1:]} | {' | '.join(counts)} |\n|---{'|---' * len(counts)}|"
    )
    for name, own in (rows | {"All": results}).items():
        print(f"| {name} | {' | '.join(str(sum(map(test, own))) for test in counts.values())} |")


def main() -> None:
    parser = argparse.ArgumentParser(description="Verdicts on corpora whose answer is known.")
    parser.add_argument("recordings", type=Path)
    parser.add_argument("--results", type=Path, default=Path("verdicts.jsonl"))
    parser.add_argument("--study", choices=STUDIES, action="append", help="by default all")
    options = parser.parse_args()
    studies = options.study or list(STUDIES)

    options.results.touch()
    results = list(map(json.loads, options.results.read_text().splitlines()))
    done = {tuple(result["key"]) for result in results}
    wanted = [
        (study, case, repeat)
        for study in studies
        for case in STUDIES[study]
        for repeat in range(case.repeats)
        if (study, case.name, repeat) not in done
    ]
    wanted.sort(key=lambda job: job[2] / job[1].repeats)  # so that a part is a fair sample
    jobs = (delayed(run_case)(options.recordings, *job) for job in wanted)
    with options.results.open("a", buffering=1) as file:
        for result in Parallel(-1, return_as="generator_unordered", batch_size=1)(jobs):
            print(json.dumps(result), file=file)
            results.append(result)

    for study in studies:
        print_study(study, results)
    for name in ("speechocean", "wakewords", "commands"):
        print(f"\n{name}\n{hs.check(options.recordings / name, progress=False)}")


if __name__ == "__main__":
    main()
