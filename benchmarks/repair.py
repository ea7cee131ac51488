"""What `augment --method background` removes, what survives it, and what it costs the speech.

    python benchmarks/repair.py RECORDINGS --results repair.jsonl

Each result is appended to the file, and a run that was stopped goes on from it. Delete the file
after changing the code.

Planted speech has no transcript. The reference is what a larger Whisper hears in the same phrases
before they were put in a room.
"""

import argparse
import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
import planted
import soundfile as sf
from rapidfuzz.distance import Levenshtein

import hf_spurious as hs
from hf_spurious import lineage
from hf_spurious.augmenting.outcome import AugmentResult
from hf_spurious.hallucinating.recognisers import load_recogniser
from hf_spurious.hallucinating.words import words_of

SPEAKERS, SECONDS = 48, 30
REPEATS = {"hum": 5, "noise": 5, "none": 2}  # every other confound has one corpus
REAL = ("speechocean", "wakewords")
RECOGNISER, REFERENCE = "openai/whisper-tiny", "openai/whisper-base"
MARGIN = planted.RATE // 5
HEARD_SECONDS = 20  # of each recording, at most

Result = dict[str, Any]


def repaired(recordings: Path, name: str, seed: int, scratch: Path) -> AugmentResult:
    source = recordings / name
    if name not in REAL:
        source, scenario = scratch / "source", planted.SCENARIOS[name]
        planted.write_corpus(
            recordings, source, scenario, speakers=SPEAKERS, seconds=SECONDS, seed=seed
        )
    return hs.augment(source, scratch / "out", "background", jobs=1, progress=False)


def verdicts(recordings: Path, name: str, seed: int, scratch: Path) -> Result:
    result = repaired(recordings, name, seed, scratch)
    reports = {"before": result.before, "after": result.after}
    if name in ("hum", "noise"):
        [table] = result.folder.rglob("metadata.parquet")
        pd.read_parquet(table).drop(columns=lineage.FAMILY).to_parquet(table)
        reports["apart"] = hs.check(result.folder, probes="cnn", jobs=1, progress=False)
    return {
        when: {
            "verdict": report.verdict,
            "auc": report.probes["cnn"].auc,
            "kinds": sorted({finding.kind for finding in report.findings}),
        }
        for when, report in reports.items()
    } | {"facts": result.facts["background"]}


def clips(recordings: Path, seed: int, scratch: Path) -> Iterator[list[np.ndarray]]:
    """Each recording's phrases, once each: dry, as planted, and as repaired."""
    readers = np.random.default_rng(seed).permutation(sorted(recordings.glob("librispeech/*.flac")))
    spans = defaultdict[str, dict[int, int]](dict)
    for line in (scratch / "source" / "speech.rttm").read_text().splitlines():
        _, name, _, start, seconds, *_ = line.split()
        length, first = (round(float(cell) * planted.RATE) for cell in (seconds, start))
        spans[name].setdefault(length, first)
    for (name, starts), reader in zip(spans.items(), readers, strict=False):
        phrases = planted.phrases(reader)
        sizes = Counter(map(len, phrases))  # a phrase is known by its length
        said = [phrase for phrase in phrases if sizes[len(phrase)] == 1 and len(phrase) in starts]
        ends = np.cumsum([len(phrase) + 2 * MARGIN for phrase in said])
        if not (said := said[: np.searchsorted(ends, HEARD_SECONDS * planted.RATE)]):
            continue
        versions = [[np.pad(phrase * planted.gain(-26), MARGIN) for phrase in said]]
        for folder in ("source", "out"):
            audio = np.pad(sf.read(next((scratch / folder).rglob(f"{name}.wav")))[0], MARGIN)
            versions.append([audio[starts[len(p)] :][: len(p) + 2 * MARGIN] for p in said])
        yield [np.concatenate(version).astype(np.float32) for version in versions]


def word_errors(recordings: Path, name: str, seed: int, scratch: Path) -> Result:
    repaired(recordings, name, seed, scratch)
    versions = zip(*clips(recordings, seed, scratch), strict=True)
    said, *heard = (
        list(map(words_of, load_recogniser(model, "en", "cpu").transcribe(own)))
        for model, own in zip((REFERENCE, RECOGNISER, RECOGNISER), versions, strict=True)
    )
    before, after = (list(map(Levenshtein.distance, said, texts)) for texts in heard)
    return {"words": list(map(len, said)), "before": before, "after": after}


def print_verdicts(results: dict[str, list[Result]]) -> None:
    print("\n| Corpus | Corpora | Before | After | AUC before | After | Sets apart |")
    print("|---" * 7 + "|")
    for name, own in results.items():
        cells = [name, len(own)]
        for when in ("before", "after"):
            told = Counter(" ".join([r[when]["verdict"], *r[when]["kinds"]]) for r in own)
            cells.append("; ".join(f"{times} {text}" for text, times in told.items()))
        for when in ("before", "after", "apart"):
            aucs = [r[when]["auc"] for r in own if when in r]
            spread = f" ({min(aucs):.2f} to {max(aucs):.2f})" if len(aucs) > 1 else ""
            cells.append(f"{np.mean(aucs):.2f}{spread}" if aucs else "")
        print(f"| {' | '.join(map(str, cells))} |")


def print_words(results: dict[str, list[Result]]) -> None:
    print("\n| Corpus | Words | Word error before | After | Rise, with its 95% interval |")
    print("|---" * 5 + "|")
    for name, own in results.items():
        words, before, after = (np.concatenate([r[key] for r in own]) for key in list(own[0])[:3])
        drawn = np.random.default_rng(0).integers(len(words), size=(1000, len(words)))
        rises = 100 * (after - before)[drawn].sum(axis=1) / words[drawn].sum(axis=1)
        old, new = (100 * errors.sum() / words.sum() for errors in (before, after))
        low, high = np.quantile(rises, [0.025, 0.975])
        rise = f"{new - old:.1f} ({low:.1f} to {high:.1f})"
        print(f"| {name} | {words.sum():,} | {old:.1f}% | {new:.1f}% | {rise} |")


STUDIES = {
    "verdicts": (
        verdicts,
        print_verdicts,
        REPEATS | dict.fromkeys([*(c for c in planted.CONFOUNDS if c not in REPEATS), *REAL], 1),
    ),
    "words": (word_errors, print_words, {"noise": 1, "hum": 1}),
}


def main() -> None:
    parser = argparse.ArgumentParser(description="Verdicts and word errors round the repair.")
    parser.add_argument("recordings", type=Path)
    parser.add_argument("--results", type=Path, default=Path("repair.jsonl"))
    parser.add_argument("--study", choices=STUDIES, action="append", help="by default all")
    options = parser.parse_args()

    options.results.touch()
    done = dict(map(json.loads, options.results.read_text().splitlines()))
    for study in options.study or STUDIES:
        run, show, repeats = STUDIES[study]
        results = defaultdict[str, list[Result]](list)
        for name, seed in ((own, n) for own, times in repeats.items() for n in range(times)):
            if (key := f"{study} {name} {seed}") not in done:
                with TemporaryDirectory() as scratch:
                    done[key] = run(options.recordings, name, seed, Path(scratch))
                with options.results.open("a") as file:
                    print(json.dumps([key, done[key]]), file=file)
            results[name].append(done[key])
        show(results)


if __name__ == "__main__":
    main()
