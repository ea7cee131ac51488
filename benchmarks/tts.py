"""The figures of docs/tts.md.

    python benchmarks/tts.py speech RECORDINGS
    python benchmarks/tts.py labels

`speech` augments part of RECORDINGS/speechocean, whose transcripts whisper-tiny makes. `labels`
needs no audio: its two classes speak of different things, under names that say nothing.
"""

import argparse
import tempfile
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
import soundfile
import soxr
from rapidfuzz.distance import Levenshtein

import hf_spurious as hs
from hf_spurious.augmenting.transcripts import SCRIPT
from hf_spurious.augmenting.tts.cues import counted_cues
from hf_spurious.augmenting.tts.drawing import draw
from hf_spurious.augmenting.tts.options import ENGLISH_MODEL
from hf_spurious.augmenting.tts.piper import Piper
from hf_spurious.augmenting.tts.sieve import Sieve
from hf_spurious.augmenting.tts.spoken import plain_words
from hf_spurious.augmenting.tts.writer import Writer, usual_steps
from hf_spurious.hallucinating.recognisers import load_recogniser
from hf_spurious.runtime import Runtime

WHISPER = "openai/whisper-tiny"
THINGS = {
    "A": "kettle oven spoon plate bread butter soup sink towel cup onion pan",
    "B": "boat anchor sail harbour rope wave gull net deck island tide mast",
}
OPENINGS = "I saw|we found|she wanted|he moved|they talked about|my friend liked|nobody noticed"
LINKS = "near|behind|and then|but not|under|beside|long before"
ENDINGS = "today|last week|again|in the morning|for a while|I think|as usual|at last"


def word_error(texts: Sequence[str], heard: Iterable[str]) -> float:
    pairs = [(plain_words(a), plain_words(b)) for a, b in zip(texts, heard, strict=True)]
    return sum(Levenshtein.distance(*pair) for pair in pairs) / sum(len(a) for a, _ in pairs)


def speech(arguments: argparse.Namespace, scratch: Path) -> None:
    source, out = scratch / "source.csv", scratch / "out"
    folder = arguments.recordings.absolute() / "speechocean"
    rows = pd.read_csv(folder / "metadata.csv", dtype=str)
    speakers = rows.drop_duplicates("speaker_id").groupby("label").head(arguments.speakers // 2)
    rows = rows[rows.speaker_id.isin(speakers.speaker_id)].groupby("speaker_id").head(3)
    rows.to_csv(source, index=False)
    models = {"recogniser": WHISPER, "language": "en", "language_model": arguments.model}
    result = hs.augment(source, out, "tts", audio_root=folder, jobs=1, seeds=2, **models)
    print(result.facts["tts"], f"{len(result.left_out)} rows left out", sep="\n")

    rows = pd.concat(
        pd.read_parquet(table).assign(split=table.parent.name) for table in out.rglob("*.parquet")
    ).reset_index(drop=True)
    rows["file_name"] = rows.split + "/" + rows.file_name
    new = rows[rows.augment_method == "tts"]
    texts, piper, rng = list(new[SCRIPT]), Piper.load(None), np.random.default_rng(0)
    clips = {
        "new rows": (soundfile.read(out / name)[0] for name in new.file_name),
        "Piper alone": (soxr.resample(piper.say(text, rng), piper.rate, 16_000) for text in texts),
    }
    whisper = load_recogniser(WHISPER, "en", "cpu")
    for name, own in clips.items():
        print(f"Word error, {name}: {word_error(texts, whisper.transcribe(own)):.1%}", flush=True)
    nulls(rows, out, scratch / "null.csv", arguments.deals)


def nulls(rows: pd.DataFrame, folder: Path, table: Path, deals: int) -> None:
    """Labels are dealt to the speakers of each split, and new rows follow their donors."""
    verdicts = {"real rows": Counter[str](), "with the new rows": Counter[str]()}
    speakers = rows.drop_duplicates("speaker_id").set_index("speaker_id").sort_index()
    for seed in range(deals):
        dealt = speakers.groupby("split").label.transform(np.random.default_rng(seed).permutation)
        null = rows.assign(label=rows.speaker_id.map(dealt))
        for counts, own in zip(verdicts.values(), (null[null[SCRIPT].isna()], null), strict=True):
            own[["file_name", "label", "speaker_id"]].to_csv(table, index=False)
            counts[hs.check(table, audio_root=folder, jobs=1, seeds=2, progress=False).verdict] += 1
    print(*(f"Nulls, {name}: {dict(counts)}" for name, counts in verdicts.items()), sep="\n")


def sentence(label: str, rng: np.random.Generator) -> str:
    first, second = rng.choice(THINGS[label].split(), 2, replace=False)
    opening, link, ending = (rng.choice(each.split("|")) for each in (OPENINGS, LINKS, ENDINGS))
    return f"{opening} the {first} {link} the {second} {ending}."


def labels(arguments: argparse.Namespace, _: Path) -> None:
    rng, runtime = np.random.default_rng(0), Runtime()
    texts = {label: [sentence(label, rng) for _ in range(50)] for label in THINGS}
    writer = Writer(arguments.model, 0, runtime)
    writer.learn(texts, counted_cues(texts), usual_steps(100))
    sieve = Sieve([*texts["A"], *texts["B"]], lambda text: False)
    drawn = draw(writer.write, sieve, dict.fromkeys(THINGS, 50), runtime)
    print(f"Of {drawn.written} texts, dropped: {drawn.dropped}")
    for label, own in drawn.texts.items():
        named = [[k for k in THINGS if {*plain_words(t)} & {*THINGS[k].split()}] for t in own]
        print(f"{label}: {named.count([label])} of {len(own)} name its things, and no other's")


def main() -> None:
    parser = argparse.ArgumentParser(description="The figures of text-to-speech.")
    parser.add_argument("--model", default=ENGLISH_MODEL)
    parts = parser.add_subparsers(required=True)
    parts.add_parser("labels").set_defaults(run=labels)
    own = parts.add_parser("speech")
    own.add_argument("recordings", type=Path)
    own.add_argument("--speakers", type=int, default=32)
    own.add_argument("--deals", type=int, default=10)
    own.set_defaults(run=speech)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        arguments.run(arguments, Path(scratch))


if __name__ == "__main__":
    main()
