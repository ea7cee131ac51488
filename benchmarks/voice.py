"""What WORLD's conversion does to real speech, and to the pauses of planted corpora.

    python benchmarks/voice.py RECORDINGS speech [--speakers 12] [--model openai/whisper-base]
    python benchmarks/voice.py RECORDINGS pauses [--speakers 32] [--corpora 2]

RECORDINGS is described in docs/benchmarks.md. `speech` needs praat-parselmouth, which measures
pitch and formants with none of the converter's code.
"""

import argparse
import csv
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
import planted
import soundfile as sf
from rapidfuzz.distance import Levenshtein
from scipy import signal

import hf_spurious as hs
from hf_spurious.augmenting.cast import Cast, Heard
from hf_spurious.augmenting.voice.options import VoiceOptions
from hf_spurious.augmenting.voice.planning import plan
from hf_spurious.augmenting.voice.world import pyworld
from hf_spurious.hallucinating.recognisers import load_recogniser
from hf_spurious.hallucinating.words import words_of
from hf_spurious.opening import open_corpus
from hf_spurious.writing import NewAudio

RATE = 16_000
QUIETLY = {"jobs": 1, "progress": False, "cache": False}
THIRD_OCTAVES = 400 * 2 ** (np.arange(13) / 3)  # Hz, from above the pitch

Line = tuple[Path, str, str]  # the file, its label and its speaker


class Take(NamedTuple):
    label: str
    speaker: str
    partner: str
    original: np.ndarray
    converted: np.ndarray


def librispeech(recordings: Path, speakers: int) -> list[Line]:
    files = sorted(recordings.glob("librispeech/*.flac"))
    chosen = np.random.default_rng(0).permutation(files)[:speakers]
    return [(file, "ab"[at % 2], file.stem) for at, file in enumerate(chosen)]


def speechocean(recordings: Path, speakers: int) -> list[Line]:
    with (recordings / "speechocean/metadata.csv").open() as table:
        rows = list(csv.reader(table))[1:]
    chosen = np.random.default_rng(0).permutation(sorted({row[2] for row in rows}))[:speakers]
    return [(recordings / "speechocean" / f, label, who) for f, label, who in rows if who in chosen]


def write_table(folder: Path, lines: list[Line]) -> Path:
    with (folder / "rows.csv").open("w", newline="") as table:
        csv.writer(table).writerows([("file_name", "label", "speaker"), *lines])
    return folder / "rows.csv"


def both(heard: Heard) -> tuple[np.ndarray, np.ndarray]:
    native = heard.native
    made = heard.plan[0].made(NewAudio(native.blocks(), native.form))
    return native.read(0, native.length)[:, 0].astype(float), np.vstack(list(made.blocks))[:, 0]


def convert(source: Path) -> tuple[list[Take], float]:
    """With the CPU seconds of planning and converting."""
    cast = Cast.of(*open_corpus(source, **QUIETLY))
    start = time.process_time()
    plans = plan(cast, VoiceOptions()).plans
    takes = [
        Take(cast.labels[row], plans[row][0].source, plans[row][0].donor, *pair)
        for row, pair in cast.each(both, plans, "Converting")
    ]
    return takes, time.process_time() - start


def resynthesised(samples: np.ndarray) -> np.ndarray:
    return pyworld().synthesize(*pyworld().wav2world(samples, RATE), RATE)


def word_error(said: list[str], heard: list[str]) -> str:
    pairs = [(words_of(a.lower()), words_of(b.lower())) for a, b in zip(said, heard, strict=True)]
    # A transcript that loops counts as all wrong, and no worse.
    errors = sum(min(Levenshtein.distance(a, b), len(a)) for a, b in pairs)
    words = sum(len(a) for a, _ in pairs)
    return f"{errors / words:.1%} of {words} words"


def traits(samples: np.ndarray) -> dict[str, np.ndarray]:
    import parselmouth

    sound = parselmouth.Sound(samples, RATE)
    track = sound.to_pitch_cc(pitch_floor=70)
    hertz = track.selected_array["frequency"]
    times, formants = track.xs()[hertz > 0], sound.to_formant_burg()
    resonances = [[formants.get_value_at_time(n, at) for n in (1, 2, 3)] for at in times]
    bins, frames, power = signal.spectrogram(samples, RATE, "hann", 512, 256)
    voiced = power[:, np.interp(frames, track.xs(), hertz) > 0]
    bands = np.add.reduceat(voiced, np.searchsorted(bins, THIRD_OCTAVES))[:-1]
    levels = 10 * np.log10(bands + 1e-15).mean(axis=1)
    return {
        "pitch, semitones": 12 * np.log2(np.median(hertz[hertz > 0])),
        "formants 1 to 3, %": 100 * np.nanmean(np.log(resonances), axis=0),
        "spectrum, dB": levels - levels.mean(),
    }


def movement(takes: list[Take]) -> Iterator[str]:
    speakers = {take.speaker: take.partner for take in takes}
    before, after = (
        {
            name: traits(np.concatenate([getattr(t, kind) for t in takes if t.speaker == name]))
            for name in speakers
        }
        for kind in ("original", "converted")
    )
    for trait in next(iter(before.values())):
        was, now = (
            np.array([np.abs(own[a][trait] - before[b][trait]).mean() for a, b in speakers.items()])
            for own in (before, after)
        )
        yield (
            f"from the partner's {trait}: {was.mean():.1f} before, {now.mean():.1f} after; "
            f"nearer for {(now < was).sum()} of {len(speakers)}"
        )


def speech(recordings: Path, speakers: int, model: str) -> None:
    recogniser = load_recogniser(model, "en", "cpu")
    for corpus in (librispeech, speechocean):
        with TemporaryDirectory() as folder:
            takes, cost = convert(write_table(Path(folder), corpus(recordings, speakers)))
        seconds, start = sum(len(take.original) for take in takes) / RATE, time.process_time()
        plain = [resynthesised(take.original) for take in takes]
        print(f"{corpus.__name__}: {len(takes)} clips, {seconds:.0f} s")
        print(f"  CPU seconds: {cost:.1f}; pyworld alone, {time.process_time() - start:.1f}")
        print(*(f"  {line}" for line in movement(takes)), sep="\n", flush=True)
        said = list(recogniser.transcribe(take.original for take in takes))
        for name, clips in (("converted", [t.converted for t in takes]), ("resynthesised", plain)):
            heard = list(recogniser.transcribe(clips))
            print(f"  word error, {name}: {word_error(said, heard)}", flush=True)


def pauses(recordings: Path, speakers: int, corpora: int) -> None:
    """In `low-voice` the class is in the voices alone, so it must not reach the pauses."""
    for scenario in ("none", "low-voice"):
        for seed in range(corpora):
            with TemporaryDirectory() as name:
                folder, change = Path(name) / "corpus", planted.SCENARIOS[scenario]
                planted.write_corpus(
                    recordings, folder, change, speakers=speakers, seconds=20, seed=seed
                )
                takes, _ = convert(folder)
                labels = {take.speaker: take.label for take in takes}
                for take in takes:
                    sf.write(Path(name, f"{take.speaker}.wav"), take.converted, RATE)
                print(scenario, seed, "as recorded:", verdict(folder))
                for whose in ("speaker", "partner"):
                    lines = [
                        (Path(name, f"{t.speaker}.wav"), labels[getattr(t, whose)], t.speaker)
                        for t in takes
                    ]
                    found = verdict(write_table(Path(name), lines))
                    print(scenario, seed, f"converted, by the {whose}'s class:", found, flush=True)


def verdict(source: Path) -> str:
    report = hs.check(source, seeds=2, **QUIETLY)
    return f"{report.verdict}, cnn AUC {report.probes['cnn'].auc:.2f}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("recordings", type=Path)
    parser.add_argument("part", choices=("speech", "pauses"))
    parser.add_argument("--speakers", type=int)
    parser.add_argument("--corpora", type=int, default=2)
    parser.add_argument("--model", default="openai/whisper-base")
    given = parser.parse_args()
    if given.part == "speech":
        speech(given.recordings.absolute(), given.speakers or 12, given.model)
    else:
        pauses(given.recordings.absolute(), given.speakers or 32, given.corpora)
