"""The figures of docs/trim.md.

    python benchmarks/trimming.py RECORDINGS SCRATCH [edges rooms whisper memory]

RECORDINGS is described in docs/benchmarks.md.
"""

import argparse
import io
import shutil
import sys
from pathlib import Path
from typing import Any

import numpy as np
import planted
import pyarrow.parquet as pq
import soundfile as sf
import timing
from rapidfuzz.distance import Levenshtein

import hf_spurious as hs

QUIET: dict[str, Any] = {"jobs": 1, "progress": False, "cache": False}
ROOMS = ("none", "noise", "hum", "typing", "soft-voice", "reverb")
CLIPS_EACH = 40


def plant(recordings: Path, scratch: Path, scenario: str, seed: int, **size: Any) -> Path:
    size = {"takes": 4, "seconds": 8} | size
    out = scratch / "-".join(map(str, (scenario, seed, *size.values())))
    if not out.exists():
        planted.write_corpus(recordings, out, planted.SCENARIOS[scenario], seed=seed, **size)
    return out


def emptied(scratch: Path) -> Path:
    shutil.rmtree(scratch / "out", ignore_errors=True)
    return scratch / "out"


def trimmed(corpus: Path, scratch: Path, **options: Any) -> list[dict[str, Any]]:
    hs.trim(corpus, out := emptied(scratch), page=False, **QUIET, **options)
    return pq.read_table(out / "metadata.parquet").to_pylist()


def true_speech(corpus: Path, scratch: Path, row: dict[str, Any]) -> tuple[np.ndarray, float]:
    """The row's turns in its trimmed clip, and that clip's length."""
    lines = map(str.split, (corpus / "speech.rttm").read_text().splitlines())
    turns = np.array([line[3:5] for line in lines if line[1] == Path(row["file_name"]).stem], float)
    seconds = sf.info(scratch / "out" / row["file_name"]).duration
    return turns.cumsum(axis=1) - row["cut_start_seconds"], seconds


def edges(recordings: Path, scratch: Path) -> None:
    """The rules for the edge were worked out on lower seeds."""
    cases = [("edges", seed) for seed in range(30, 40)] + [(name, 30) for name in planted.NULLS]
    print("| Corpus | Seed | Flagged before | Flagged after | True speech kept |")
    for scenario, seed in cases:
        corpus = plant(recordings, scratch, scenario, seed)
        kept = spoken = 0.0
        for row in trimmed(corpus, scratch):
            turns, seconds = true_speech(corpus, scratch, row)
            kept += np.diff(turns.clip(0, seconds)).sum()
            spoken += np.diff(turns).sum()
        reports = [hs.check(each, probes="edges", **QUIET) for each in (corpus, scratch / "out")]
        flags = [sorted({each.probe for each in r.findings}) or r.verdict for r in reports]
        print(
            f"| {scenario} | {seed} | {flags[0]} | {flags[1]} | {kept / spoken:.3%} |", flush=True
        )


def rooms(recordings: Path, scratch: Path) -> None:
    """Each clip is recorded twice, alike but for the room."""
    print("| Room | Median pad before, after | Mean change from `none` |")
    pads = {}
    for name in ROOMS:
        corpus = scratch / f"room-{name}"
        corpus.mkdir(exist_ok=True)
        cast = planted.cast(
            recordings, planted.NULLS["none"], 100, 4, 1, 1, np.random.default_rng(7)
        )
        outer = []
        for number, (_, setup) in enumerate(cast):
            changed = planted.SCENARIOS[name](setup, 1)
            audio, spans = planted.record(changed, np.random.default_rng(number))
            sf.write(corpus / f"{number:03d}.wav", audio, planted.RATE)
            outer.append((spans[0][0], len(audio) / planted.RATE - spans[-1][1]))
        rows = sorted(trimmed(corpus, scratch, untrimmed_share=0), key=lambda row: row["file_name"])
        cuts = [(row["cut_start_seconds"], row["cut_end_seconds"]) for row in rows]
        pads[name] = 1000 * (np.array(outer) - cuts)
        median, change = np.median(pads[name], axis=0), (pads[name] - pads["none"]).mean(axis=0)
        print(f"| {name} | {median.round()} ms | {change.round()} ms |", flush=True)


def whisper(recordings: Path, scratch: Path) -> None:
    """Whisper's text changes with any shift, so a control drops the first 10 ms of each clip.

    Where there is no reference, the text of the untouched clip stands in for one.
    """
    import torch
    from transformers import WhisperForConditionalGeneration, WhisperProcessor

    torch.set_num_threads(1)
    processor = WhisperProcessor.from_pretrained("openai/whisper-tiny")
    model = WhisperForConditionalGeneration.from_pretrained("openai/whisper-tiny")

    def words(samples: np.ndarray, language: str) -> list[str]:
        heard = processor(samples, sampling_rate=16_000, return_tensors="pt").input_features
        most = 10 + 6 * len(samples) // 16_000
        tokens = model.generate(heard, language=language, task="transcribe", max_new_tokens=most)
        text = processor.batch_decode(tokens, skip_special_tokens=True)[0]
        return processor.tokenizer.basic_normalize(text).split()

    arabic = {"left": "يسار", "right": "يمين", "yes": "نعم", "no": "لا"}
    references = {
        "wakewords": str,
        "commands": arabic.get,
        "speechocean": None,
        "librispeech": None,
    }
    print(
        "| Corpus | Clips | Reference | Character errors: source, trimmed, control | Difference |"
    )
    for name, reference in references.items():
        paths = sorted((recordings / name).rglob("*.flac"))
        errors, language = [], "ar" if name == "commands" else "en"
        for path in np.random.default_rng(0).permutation(paths):
            row = hs.Trim(untrimmed_share=0)({"audio": str(path)})
            source, rate = sf.read(path)
            if rate != 16_000 or not row["cut_start_seconds"] + row["cut_end_seconds"]:
                continue
            forms = source, sf.read(io.BytesIO(row["audio"]["bytes"]))[0], source[160:]
            texts = [" ".join(words(form, language)) for form in forms]
            truth = reference(path.parent.name) if reference else texts[0]
            wrong = [min(Levenshtein.distance(truth, text), len(truth)) for text in texts]
            errors.append([len(truth), *wrong])
            if len(errors) == CLIPS_EACH:
                break
        table = np.array(errors)
        rates = table[:, 1:].sum(axis=0) / table[:, 0].sum()
        again = table[np.random.default_rng(0).integers(len(table), size=(2000, len(table)))].sum(1)
        worse = (again[:, 2] - again[:, 1 if reference else 3]) / again[:, 0]
        kind, interval = "word" if reference else "source", np.quantile(worse, [0.025, 0.975])
        shown = f"{(100 * rates).round(1)} | {(100 * interval).round(1)}"
        print(f"| {name} | {len(table)} | {kind} | {shown} |", flush=True)


def command(corpus: Path, scratch: Path) -> float:
    """Its peak memory in MB."""
    words = ["-m", "hf_spurious", "trim", corpus, "--out", emptied(scratch), "--jobs", "1"]
    return 1000 * timing.run_process([sys.executable, *words])[2]


def memory(recordings: Path, scratch: Path) -> None:
    for takes in (4, 40):
        corpus = plant(recordings, scratch, "edges", 0, takes=takes)
        print(f"{32 * takes} clips: {command(corpus, scratch):.0f} MB", flush=True)
    (long := scratch / "long").mkdir(exist_ok=True)
    clip = sf.read(timing.paths_in(corpus)[0])[0]
    with sf.SoundFile(long / "long.wav", "w", planted.RATE, 1) as file:
        while file.tell() < 3 * 3600 * planted.RATE:
            file.write(clip)
    print(f"three hours: {command(long, scratch):.0f} MB")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (edges, rooms, whisper, memory)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recordings", type=Path)
    parser.add_argument("scratch", type=Path)
    parser.add_argument("parts", nargs="*", default=list(parts))
    options = parser.parse_args()
    options.scratch.mkdir(parents=True, exist_ok=True)
    for part in options.parts:
        parts[part](options.recordings, options.scratch)
