"""How much speech the detector leaves in the "non-speech" of far-field meetings.

    python benchmarks/leakage.py RECORDINGS

Both figures are averaged over the recordings in RECORDINGS/ami, against its speech.rttm.
"""

import argparse
from collections import defaultdict
from pathlib import Path

import numpy as np

import hf_spurious as hs


def main() -> None:
    parser = argparse.ArgumentParser(description="Speech leakage of the default detector.")
    parser.add_argument("recordings", type=Path)
    folder = parser.parse_args().recordings / "ami"
    turns = defaultdict(list)
    for line in (folder / "speech.rttm").read_text().splitlines():
        _, name, _, start, seconds, *_ = line.split()
        turns[name].append((float(start), float(start) + float(seconds)))

    leaked, missed = [], []
    for name, spans in turns.items():
        non_speech = hs.NonSpeechMask()({"audio": folder / f"{name}.flac"})["non_speech_mask"]
        speech = np.zeros_like(non_speech)
        for start, end in spans:
            speech[round(100 * start) : round(100 * end)] = True
        leaked.append(non_speech[speech].mean())
        missed += [1 - non_speech[~speech].mean()] if not speech.all() else []
    print(f"speech leaked: {np.mean(leaked):.1%}; non-speech missed: {np.mean(missed):.1%}")


if __name__ == "__main__":
    main()
