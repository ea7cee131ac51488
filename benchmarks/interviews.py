"""How much of the interviewer `--turns` leaves, and how much of the participant it loses.

    python benchmarks/interviews.py RECORDINGS [--pipeline MODEL]

Made interviews put two LibriSpeech readers in a simulated room, with pauses and overlaps. Their
marks are exact, or have a normal error at each edge. RECORDINGS is described in docs/benchmarks.md.
"""

import argparse
import tempfile
from collections.abc import Iterator
from itertools import cycle
from pathlib import Path

import numpy as np
import planted
import soundfile as sf

from hf_spurious.audio.segments import common, gaps, lengths, support
from hf_spurious.audio.signal import RATE, to_samples
from hf_spurious.interviews.keeping import with_participant
from hf_spurious.interviews.options import InterviewOptions
from hf_spurious.interviews.splicing import Splice
from hf_spurious.opening import open_corpus

Turn = tuple[str, float, float]
Truth = dict[str, list[Turn]]  # by each file's stem
LONG = 10**9


def made(readers: list[Path], rng: np.random.Generator) -> tuple[np.ndarray, list[Turn]]:
    """Eight questions. One turn in five starts before the last has ended."""
    voices = {n: cycle(planted.phrases(r)) for n, r in zip(("INV", "PAR"), readers, strict=True)}
    dry, turns, end = np.zeros(600 * RATE), [], 1.0
    for name in ("INV", "PAR") * 8:
        start = end + (rng.uniform(-0.35, 0) if rng.random() < 0.2 else rng.uniform(0.1, 1))
        for _ in range(1 if name == "INV" else rng.integers(2, 6)):
            phrase = next(voices[name])
            dry[to_samples(start) :][: len(phrase)] += phrase
            end = start + len(phrase) / RATE
            turns.append((name, start, end))
            start = end + rng.uniform(0.2, 1.5)
    setup, dry = planted.draw_setup(readers[1], 60, rng), dry[: to_samples(end + 2)]
    voice = planted.reverberate(dry, setup.rt60_s, rng) * planted.gain(setup.speech_db)
    return voice + planted.room_tone(setup, len(voice), rng), turns


def rttm(truth: Truth, error: float, rng: np.random.Generator) -> Iterator[str]:
    for stem, turns in truth.items():
        for name, *edges in turns:
            start, end = np.sort(rng.normal(edges, error)).clip(0)
            yield f"SPEAKER {stem} 1 {start:.3f} {end - start:.3f} <NA> <NA> {name} <NA> <NA>\n"


def score(
    title: str, table: Path, turns: str, truth: Truth, participant: tuple[str, ...] = ()
) -> None:
    opened = open_corpus(table, jobs=1, progress=False, cache=False)
    opened, _ = with_participant(opened, InterviewOptions(turns=turns, participant=participant))
    corpus, sums, rows = opened.recordings, np.zeros((3, 2)), 0
    for at, name in enumerate(corpus.names):
        if isinstance(edit := corpus.edits[corpus.rows[at]], Splice):
            who, marks = corpus.columns["who"][at], truth[Path(name).stem]
            own, others = (
                support(np.rint(np.reshape(times, (-1, 2)) * RATE).astype(int), LONG)
                for times in (
                    [m[1:] for m in marks if (m[0] == who) == is_own] for is_own in (1, 0)
                )
            )
            parts, rows = (others, own, common(own, gaps(others, LONG))), rows + 1
            sums += [
                (lengths(common(p, np.array(edit.pieces))).sum(), lengths(p).sum()) for p in parts
            ]
    left, kept, kept_alone = sums[:, 0] / sums[:, 1]
    shares = " | ".join(f"{share:.1%}" for share in (left, 1 - kept, 1 - kept_alone))
    print(f"| {title} | {rows} of {len(corpus.names)} | {shares} |")


def write_table(path: Path, who: dict[Path, str]) -> Path:
    lines = (f"{file},{'ab'[n % 2]},{name}\n" for n, (file, name) in enumerate(who.items()))
    path.write_text("path,label,who\n" + "".join(lines), encoding="utf-8")
    return path


def main(recordings: Path, pipeline: str | None, folder: Path) -> None:
    rng, readers = np.random.default_rng(0), sorted((recordings / "librispeech").glob("*.flac"))
    truth, marks = Truth(), folder / "turns.rttm"
    for n in range(24):
        audio, truth[f"i{n}"] = made(readers[2 * n : 2 * n + 2], rng)
        sf.write(folder / f"i{n}.wav", audio, RATE)
    table = write_table(folder / "made.csv", {folder / f"{stem}.wav": "PAR" for stem in truth})
    print("| Marks | Rows kept | Others left | Participant lost | Lost outside overlaps |")
    for error in (0, 0.05, 0.15):
        marks.write_text("".join(rttm(truth, error, rng)))
        score(f"Made, error {error:g} s", table, str(marks), truth)
    if pipeline:
        score("Made, pyannote", table, f"pyannote={pipeline}", truth)

    truth, marks, who = Truth(), recordings / "ami/speech.rttm", {}
    for fields in map(str.split, marks.read_text("utf-8").splitlines()):
        start, seconds = map(float, fields[3:5])
        truth.setdefault(fields[1], []).append((fields[7], start, start + seconds))
    for stem, turns in truth.items():
        talk = {name: sum(b - a for n, a, b in turns if n == name) for name, _, _ in turns}
        who[marks.with_name(f"{stem}.flac")] = max(talk, key=talk.__getitem__)
    table = write_table(folder / "ami.csv", who)
    score("AMI", table, str(marks), truth, ("who",))
    if pipeline:
        score("AMI, pyannote", table, f"pyannote={pipeline}", truth)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recordings", type=Path)
    parser.add_argument("--pipeline", help="Score this diarization pipeline too.")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        main(arguments.recordings.absolute(), arguments.pipeline, Path(scratch))
