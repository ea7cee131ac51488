"""Make the phrases that `hf-spurious demo` and the tests build their corpora from.

    pip install piper-tts huggingface_hub av
    python examples/synthesise_demo_speech.py hf_spurious/demo/phrases

The voice is Piper's en_US-ljspeech-medium, trained on the public-domain LJ Speech data set. Piper
is GPL, and is needed by this script alone. Its output varies a little from run to run.
"""

import argparse
from pathlib import Path

import av
import numpy as np
from huggingface_hub import hf_hub_download
from piper import PiperVoice

VOICE = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"
PHRASES = [
    "The kettle was already warm.",
    "We walked down to the harbour.",
    "Nobody had seen the blue van.",
    "She keeps bees behind the barn.",
    "It rained for most of June.",
    "Please leave the window open.",
    "My brother mends old radios.",
    "The bridge was closed again.",
    "They sold apples by the road.",
    "I never learned to swim.",
    "A dog ran through the garden.",
    "The evening train was late.",
    "He painted the door green.",
    "There is bread on the table.",
    "Our neighbour plays the cello.",
    "Morning came very slowly.",
]


def trimmed(samples: np.ndarray) -> np.ndarray:
    loud = np.flatnonzero(np.abs(samples) > 0.01 * np.abs(samples).max())
    return samples[loud[0] : loud[-1] + 1]


def write_opus(path: Path, samples: np.ndarray, rate: int) -> None:
    frame = av.AudioFrame.from_ndarray(samples[None], format="flt", layout="mono")
    frame.sample_rate = rate
    with av.open(path, "w") as container:
        stream = container.add_stream("libopus", rate=24_000, layout="mono")
        stream.bit_rate = 32_000
        container.mux([*stream.encode(frame), *stream.encode(None)])


def main() -> None:
    parser = argparse.ArgumentParser(description="Synthesise the demo's phrases.")
    parser.add_argument("out", type=Path)
    out = parser.parse_args().out
    out.mkdir(parents=True, exist_ok=True)
    model, config = (hf_hub_download("rhasspy/piper-voices", VOICE + end) for end in ("", ".json"))
    voice = PiperVoice.load(model, config)
    for number, phrase in enumerate(PHRASES):
        samples = np.concatenate([part.audio_float_array for part in voice.synthesize(phrase)])
        write_opus(out / f"{number:02d}.opus", 0.7 * trimmed(samples), voice.config.sample_rate)


if __name__ == "__main__":
    main()
