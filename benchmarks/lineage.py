"""The test of the lineage: with labels dealt to speakers at random, no method may beat chance.

    python benchmarks/lineage.py RECORDINGS SCRATCH [--deals N] [--methods voice,spec ...]

Each augmented copy is scored as it was written. Then it is scored as a careless user would: with
no lineage and no split, and each synthetic row under its donor's name, or under one of its own.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas

import hf_spurious as hs
from hf_spurious import lineage
from hf_spurious.baselining.answer import plain
from hf_spurious.baselining.results import Baseline

# `tts` holds a split out, and the others are cross-validated.
METHODS = ("voice,spec", "background,voice", "tts")
HEARING = {"recogniser": "openai/whisper-tiny", "language": "en"}


def dealt(corpus: Path, speakers: int, takes: int, seed: int, table: Path) -> Path:
    rows = pandas.read_csv(corpus / "metadata.csv", dtype=str).groupby("speaker_id").head(takes)
    chosen = np.random.default_rng(0).permutation(rows["speaker_id"].unique())[:speakers]
    labels = np.random.default_rng(seed).permutation(np.resize(["heads", "tails"], len(chosen)))
    rows["label"] = rows["speaker_id"].map(dict(zip(chosen, labels, strict=True)))
    rows["file_name"] = [str(corpus / name) for name in rows["file_name"]]
    rows.dropna().to_csv(table, index=False)
    return table


def careless(folder: Path, naming: str) -> Path:
    parts = {path.parent: pandas.read_parquet(path) for path in folder.rglob("metadata.parquet")}
    for place, part in parts.items():
        part["file_name"] = [str(place / name) for name in part["file_name"]]
    rows = pandas.concat(parts.values(), ignore_index=True)
    is_synthetic = rows[lineage.METHOD].isin(lineage.SYNTHETIC_METHODS)
    names = rows[lineage.DONOR] if naming == "donor" else "new " + rows.index.astype(str)
    rows["speaker_id"] = rows["speaker_id"].mask(is_synthetic, pandas.Series(names))
    table = folder.with_name(f"{folder.name}-{naming}.csv")
    # Without this column, the splits would be read from the paths.
    rows[["file_name", "label", "speaker_id"]].assign(split="train").to_csv(table, index=False)
    return table


def show(title: str, result: Baseline) -> None:
    for line in result.lines:
        above = "  ABOVE CHANCE" * (line.auc.ci[0] > 0.5)
        print(f"{title}: {line.classifier} {line.name}, AUC {plain(line.auc)}{above}", flush=True)
    if result.helped:
        print(f"{title}: CLAIMS A GAIN", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description="Whether any method lifts random labels.")
    parser.add_argument("recordings", type=Path)
    parser.add_argument("scratch", type=Path, help="where the copies are written, and kept")
    parser.add_argument("--methods", nargs="+", default=METHODS)
    for flag, default in {"--deals": 3, "--speakers": 48, "--takes": 3, "--jobs": -1}.items():
        parser.add_argument(flag, type=int, default=default)
    parser.add_argument("--classifier", default="both")
    parser.add_argument("--acoustic-encoder", default="openai/whisper-base")
    asked = parser.parse_args()
    scratch = asked.scratch.resolve() / f"lineage-{asked.speakers}x{asked.takes}"
    scratch.mkdir(parents=True, exist_ok=True)
    shared = HEARING | {"jobs": asked.jobs, "progress": False}
    scoring = shared | {"classifier": asked.classifier, "acoustic_encoder": asked.acoustic_encoder}
    corpus = asked.recordings.resolve() / "speechocean"
    for deal in range(asked.deals):
        source = dealt(corpus, asked.speakers, asked.takes, deal, scratch / f"{deal}.csv")
        for methods in asked.methods:
            out, title = scratch / f"{deal}-{methods.replace(',', '-')}", f"deal {deal}, {methods}"
            if not out.with_suffix(".done").exists():
                hs.augment(source, out, methods, probes="format", **shared)
                out.with_suffix(".done").touch()
            original = source if "background" in methods else None
            show(title, hs.baseline(out, original=original, **scoring))
            for naming in ("donor", "own"):
                ignored = hs.baseline(careless(out, naming), **scoring)
                show(f"{title}, lineage ignored ({naming} name)", ignored)


if __name__ == "__main__":
    main()
