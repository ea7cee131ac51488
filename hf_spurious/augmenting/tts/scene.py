"""What a new row takes from the row that it hangs on: its level, edges, pauses and room.

A voice's own silence is digital, and its pauses follow its text. Those of the real row can say no
more of the class than that row does.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import soxr
from scipy import fft

from ...audio.segments import Segments, gaps, lengths
from ...audio.signal import RATE, amplitude, to_samples
from ...measure.table import Measurements
from ...writing import Form, NewAudio
from ..voice.excerpts import ROOM, _spread
from ..voice.room import WINDOW_SECONDS, room_spectrum

VOICE = to_samples(10)  # of the row's speech, for an engine that clones
LONGEST_GAP = 10  # seconds
SHORTEST_PAUSE = 0.2  # seconds; a voice makes shorter ones by itself
ATTACK, RELEASE = 0.03, 0.1  # seconds round a voice that a detector takes for speech
QUIET = amplitude(-40)  # of a phrase's peak
UNHEARD_ROOM = amplitude(-30)  # of the speech, at most, in a row with no non-speech
LOUDEST = 0.98


@dataclass(frozen=True)
class Scene:
    level: float  # the RMS of the speech
    edges: tuple[float, float]  # seconds
    pauses: tuple[float, ...]
    speech: Segments  # some of it, at 16 kHz
    non_speech: Segments

    @classmethod
    def of(cls, measurements: Measurements, row: int, share: float) -> Self:
        """`share` is the length of the new text over that of the row's."""
        speech = measurements.segments("speech", row)
        length, level = (measurements.table[name][row].as_py() for name in ("seconds", "speech_db"))
        between = lengths(gaps(speech, speech[-1, 1])[int(speech[0, 0] > 0) :]) / RATE
        pauses = between[between >= SHORTEST_PAUSE].clip(max=LONGEST_GAP)
        leading, trailing = speech[0, 0] / RATE, length - speech[-1, 1] / RATE
        return cls(
            amplitude(level),
            (min(leading, LONGEST_GAP), min(trailing, LONGEST_GAP)),
            tuple(np.resize(pauses, int(np.ceil(len(pauses) * min(share, 2)))).tolist()),
            _spread(speech, VOICE),
            _spread(measurements.segments("non_speech", row), ROOM),
        )

    def heard(self, own: NewAudio) -> tuple[np.ndarray, list[np.ndarray]]:
        """Some of the row's speech, and some of its pauses, in mono at its own rate."""
        wanted = np.concatenate([self.speech, self.non_speech]) * own.form.rate // RATE
        parts, at = [[np.empty(0)] for _ in wanted], 0
        for block in own.blocks:
            mono = block.reshape(len(block), own.form.channels).mean(axis=1)
            for part, (start, end) in zip(parts, (wanted - at).clip(0), strict=True):
                part.append(mono[start:end].copy())
            at += len(block)
        whole = list(map(np.concatenate, parts))
        return np.concatenate(whole[: len(self.speech)]), whole[len(self.speech) :]

    def room(self, speech: np.ndarray, pauses: list[np.ndarray], rate: int) -> np.ndarray:
        """The RMS in each band. Only that is kept of the pauses, since they may hide words."""
        if (power := room_spectrum((p - p.mean() for p in pauses if len(p)), rate)) is not None:
            return _as_rms(power)
        size = round(2 * WINDOW_SECONDS * rate)
        frames = np.resize(speech, (max(len(speech) // size, 1), size))
        quietest = frames[frames.std(axis=1).argmin()]
        power = room_spectrum([quietest - quietest.mean()], rate)
        assert power is not None
        room = _as_rms(power)
        return room / max(1, float(np.linalg.norm(room)) / (UNHEARD_ROOM * self.level))

    def staged(
        self,
        phrases: Iterable[np.ndarray],
        rate: int,
        room: np.ndarray,
        form: Form,
        rng: np.random.Generator,
    ) -> NewAudio:
        said = [_trimmed(soxr.resample(phrase, rate, form.rate)) for phrase in phrases]
        pauses = [pause + ATTACK + RELEASE for pause in self.pauses[: len(said) - 1]]
        silences = [self.edges[0] + ATTACK, *pauses, self.edges[1] + RELEASE]
        voice = _joined(said, [round(seconds * form.rate) for seconds in silences])
        tone = _noise(room, len(voice), rng)
        # The row's level is that of its voice and its room together.
        power = max(self.level**2 - np.mean(tone**2), self.level**2 / 2)
        gain = np.sqrt(power / np.mean(np.concatenate(said) ** 2))
        headroom = max(LOUDEST - np.abs(tone).max(), LOUDEST / 2)
        mono = voice * min(gain, headroom / np.abs(voice).max()) + tone
        return NewAudio([np.repeat(mono[:, None], form.channels, axis=1)], form)


def _trimmed(phrase: np.ndarray) -> np.ndarray:
    if not (len(phrase) and np.isfinite(phrase).all() and phrase.any()):
        raise ValueError("the engine gave no sound")
    loud = np.flatnonzero(np.abs(phrase) >= QUIET * np.abs(phrase).max())
    return phrase[loud[0] : loud[-1] + 1]


def _joined(phrases: Sequence[np.ndarray], silences: Sequence[int]) -> np.ndarray:
    pairs = zip(phrases, map(np.zeros, silences[1:]), strict=True)
    return np.concatenate([np.zeros(silences[0]), *(part for pair in pairs for part in pair)])


def _as_rms(power: np.ndarray) -> np.ndarray:
    """From the median power of Hann frames, which in noise is ln 2 of the mean."""
    size = 2 * (len(power) - 1)
    return np.sqrt(power / np.log(2) / (3 / 8 * size) / len(power))


def _noise(room: np.ndarray, length: int, rng: np.random.Generator) -> np.ndarray:
    size = fft.next_fast_len(length, real=True)
    white = fft.rfft(rng.standard_normal(size))
    gains = np.interp(np.linspace(0, 1, len(white)), np.linspace(0, 1, len(room)), room**2)
    return fft.irfft(white * np.sqrt(gains * len(room)), size)[:length]
