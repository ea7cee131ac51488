"""What `baseline` loses and saves by hurrying its Whisper.

    python benchmarks/transcripts.py RECORDINGS

The clips are the first 4 s of LibriSpeech utterances. The reference is the text of a wav2vec 2.0
that was trained on them. A clip counts at most as many errors as it has words.
"""

import argparse
import time
from pathlib import Path

import numpy as np
import soundfile as sf
from rapidfuzz.distance import Levenshtein

from hf_spurious.audio.signal import RATE
from hf_spurious.augmenting.tts.spoken import plain_words
from hf_spurious.baselining.options import BaselineOptions
from hf_spurious.hallucinating.recognisers import load_recogniser

CLIPS, SECONDS = 96, 4


def main() -> None:
    parser = argparse.ArgumentParser(description="Word error of a hurried Whisper.")
    parser.add_argument("recordings", type=Path)
    parser.add_argument("--model", default=BaselineOptions().recogniser)
    options = parser.parse_args()
    files = sorted((options.recordings / "librispeech").glob("*.flac"))[-CLIPS:]
    clips = [sf.read(file, SECONDS * RATE)[0] for file in files]
    reference = load_recogniser("facebook/wav2vec2-base-960h", None, "cpu")
    said = list(map(plain_words, reference.transcribe(clips)))
    words, wrong = np.array(list(map(len, said))), []
    for is_hurried in (False, True):
        whisper = load_recogniser(options.model, None, "cpu", is_hurried)
        started = time.perf_counter()
        heard = list(map(plain_words, whisper.transcribe(clips)))
        seconds = time.perf_counter() - started
        wrong.append(np.minimum(list(map(Levenshtein.distance, said, heard)), words))
        print(f"hurried: {is_hurried}; {wrong[-1].sum() / words.sum():.1%} in {seconds:.0f} s")
    again = np.random.default_rng(0).integers(len(clips), size=(2000, len(clips)))
    rise = (wrong[1] - wrong[0])[again].sum(axis=1) / words[again].sum(axis=1)
    print("95% interval of the rise, in points:", np.quantile(100 * rise, [0.025, 0.975]).round(1))


if __name__ == "__main__":
    main()
