"""Each detector's time, against its library called directly on the same decoded audio.

    python benchmarks/detectors.py RECORDINGS [DETECTOR ...]

One thread, with the models loaded beforehand. A detector is written as for --detector.
"""

import argparse
import logging
import warnings
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from timing import seconds_for

from hf_spurious.audio.decode import decode
from hf_spurious.audio.signal import RATE, Signal
from hf_spurious.detector_names import DETECTORS
from hf_spurious.detectors import find_speech, pyannote, torchvad, whisper
from hf_spurious.detectors.kinds import Detector, automatic, prepared
from hf_spurious.detectors.levelling import levelled, levelling_gain
from hf_spurious.detectors.sessions import one_thread_session
from hf_spurious.errors import InputError
from hf_spurious.settings import Settings

Hear = Callable[[np.ndarray], object]


def silero_itself(_: Detector) -> Hear:
    from silero_vad import load_silero_vad

    return load_silero_vad(sequence=True).audio_forward


def pyannote_itself(detector: Detector) -> Hear:
    """Windows of 10 s, every 5 s."""
    if detector.model:
        from pyannote.audio import Inference, Model

        inference = Inference(Model.from_pretrained(detector.model), step=5, skip_aggregation=True)
        return lambda samples: inference(
            {"waveform": torch.tensor(samples)[None], "sample_rate": RATE}
        )
    from huggingface_hub import hf_hub_download

    file = hf_hub_download(pyannote.ONNX_REPO, pyannote.ONNX_FILE, revision=pyannote.ONNX_REVISION)
    session, window = one_thread_session(file), 10 * RATE

    def hear(samples: np.ndarray) -> None:
        for start in range(0, max(len(samples) - window // 2, 1), window // 2):
            own = samples[start : start + window]
            session.run(None, {"input_values": np.pad(own, (0, window - len(own)))[None, None]})

    return hear


def whisper_itself(detector: Detector) -> Hear:
    from transformers import pipeline

    recognise = pipeline("automatic-speech-recognition", detector.model or whisper.MODEL)
    return lambda samples: recognise(
        samples, return_timestamps="word", generate_kwargs={"num_beams": 1}
    )


def torchvad_itself(_: Detector) -> Hear:
    """One scan each way that never triggers. It would stop at the first word, and find no gaps."""
    from torchaudio.functional import vad

    return lambda samples: [
        vad(torch.tensor(samples), RATE, 100 * torchvad.TRIGGER_LEVEL) for _ in "<>"
    ]


def speechbrain_itself(detector: Detector) -> Hear:
    model = detector.load()

    @torch.inference_mode()
    def hear(samples: np.ndarray) -> None:
        for chunk in torch.tensor(samples).split(10 * RATE):
            model.get_speech_prob_chunk(torch.nn.functional.pad(chunk, (0, 10 * RATE - len(chunk))))

    return hear


def compare(name: str, files: list[Path]) -> str:
    settings = prepared(Settings(detector=name))
    (detector,) = automatic(settings)
    hear = globals()[f"{detector.name}_itself"](detector)
    ours = theirs = seconds = 0.0
    for number, file in enumerate([files[0], *files]):  # the first warms both up
        with decode(str(file))[1] as signal:
            samples = signal.read(0, signal.length)
            loud = levelled(samples, levelling_gain(signal))

        def detect(samples: np.ndarray = samples) -> None:
            with Signal([samples]) as fresh:
                find_speech(fresh, settings)

        ours += seconds_for(detect) * bool(number)
        theirs += seconds_for(lambda loud=loud: hear(loud)) * bool(number)
        seconds += len(samples) / RATE * bool(number)
    return f"{seconds / ours:,.0f}x real time, {ours / theirs:.2f} of the library's time"


def main() -> None:
    parser = argparse.ArgumentParser(description="Each detector against its library.")
    parser.add_argument("recordings", type=Path)
    parser.add_argument("detectors", nargs="*", default=list(DETECTORS))
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    logging.disable(logging.WARNING)
    warnings.simplefilter("ignore")
    for name in arguments.detectors:
        for folder in ("ami", "speechocean"):
            files = sorted((arguments.recordings / folder).rglob("*.[fo][lpg]*"))[:8]
            try:
                print(f"{name} on {folder}: {compare(name, files)}", flush=True)
            except InputError as error:
                print(f"{name}: {error}")
                break


if __name__ == "__main__":
    main()
