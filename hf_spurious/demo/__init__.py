"""A made-up clinical study: synthetic phrases, with a voice and a room for each speaker."""

import csv
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Self

import numpy as np
import soxr
from scipy import fft

from ..audio.decode import decode
from ..audio.signal import RATE, amplitude, to_samples
from ..audio.wav import wav_bytes

SPEAKERS, SECONDS = 40, 20
HUM_HERTZ = (100, 150, 250, 350)
TWINS = (
    ("The patients were recorded in a clinic whose wiring hums, the controls elsewhere.", True),
    ("The same speakers and rooms, without the hum.", False),
)


@dataclass(frozen=True)
class Speaker:
    voice_speed: float
    speech_db: float
    noise_db: float
    noise_slope: float  # the room's noise falls by 6 dB an octave for each 1

    @classmethod
    def draw(cls, rng: np.random.Generator) -> Self:
        voice = rng.uniform(0.8, 1.15), rng.normal(-24, 2)
        return cls(*voice, noise_db=rng.normal(-56, 3), noise_slope=rng.uniform(0.4, 0.9))


def write_corpus(folder: Path, hum: bool) -> Path:
    """An audio folder with a metadata.csv. Only `hum` tells the two classes apart."""
    rng = np.random.default_rng(1)
    folder.mkdir(parents=True)
    with (folder / "metadata.csv").open("w", encoding="utf-8", newline="") as file:
        table = csv.writer(file)
        table.writerow(["file_name", "diagnosis", "speaker"])
        for number in range(SPEAKERS):
            name, diagnosis = f"s{number:02d}", "patient" if number % 2 else "control"
            samples = record(Speaker.draw(rng), SECONDS, rng, hum=hum and diagnosis == "patient")
            (folder / f"{name}.wav").write_bytes(wav_bytes(samples))
            table.writerow([f"{name}.wav", diagnosis, name])
    return folder


def record(
    speaker: Speaker, seconds: float, rng: np.random.Generator, hum: bool = False
) -> np.ndarray:
    """Phrases and pauses in the speaker's room, lasting at least `seconds`."""

    def pause() -> np.ndarray:
        return np.zeros(to_samples(rng.uniform(0.8, 1.6)))

    parts = [pause()]
    while len(parts) == 1 or sum(map(len, parts)) < to_samples(seconds):
        phrase = _phrases()[rng.integers(len(_phrases()))]
        parts += [soxr.resample(phrase, RATE * speaker.voice_speed, RATE), pause()]
    speech = np.concatenate(parts)
    room = _room_tone(len(speech), speaker.noise_slope, rng)
    if hum:
        time = np.arange(len(room)) / RATE
        room += sum(np.sin(2 * np.pi * hertz * time) for hertz in HUM_HERTZ)
    return speech * amplitude(speaker.speech_db) + room * amplitude(speaker.noise_db)


def _room_tone(length: int, slope: float, rng: np.random.Generator) -> np.ndarray:
    size = fft.next_fast_len(length, real=True)
    shape = (fft.rfftfreq(size, 1 / RATE) + 100) ** -slope
    tone = fft.irfft(fft.rfft(rng.normal(size=size)) * shape, size)[:length]
    return tone / tone.std()


@cache
def _phrases() -> list[np.ndarray]:
    """Made by examples/synthesise_demo_speech.py. Each has unit RMS."""
    phrases = []
    for file in sorted((files(__name__) / "phrases").iterdir(), key=lambda file: file.name):
        with decode(file.read_bytes())[1] as signal:
            samples = signal.read(0, signal.length)
        phrases.append(samples / samples.std())
    return phrases
