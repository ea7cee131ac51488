"""What a new row takes from the row that it hangs on: its level, edges, pauses and room.

A voice's own silence is digital, and its pauses follow its text. Those of the real row can say no
more of the class than that row does.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import soxr

from ...audio.native import Native
from ...audio.segments import Segments, common, lengths
from ...audio.signal import RATE, amplitude, to_samples
from ...audio.stored import Waveform
from ...measure.table import Measurements
from ...writing import Form, NewAudio
from ..background.listening import listen
from ..background.playing import played
from ..background.room import HERTZ, Room
from ..background.streams import beside, mono
from ..cast import Heard

REACH = to_samples(45)  # of a long row, we hear so much on each side of its middle stretch
# In seconds:
VOICE = 10  # for an engine that clones
LONGEST_GAP = 10
SHORTEST_PAUSE = 0.2  # a voice makes shorter ones by itself
ATTACK, RELEASE = 0.03, 0.1  # what a detector adds to a voice

QUIET = amplitude(-40)  # of a phrase's peak
UNHEARD_ROOM = amplitude(-50)  # of the speech, in a row with no pause to hear the room in
LOUDEST = 0.98


class Sound(NamedTuple):
    """Of a row as it will be written, which is after any repair."""

    form: Form
    room: Room
    speech_power: float
    voice: np.ndarray  # some of its speech


@dataclass(frozen=True)
class Scene:
    edges: tuple[float, float]  # seconds
    pauses: tuple[float, ...]
    window: tuple[int, int]  # that is heard, at 16 kHz
    speech: Segments  # from the start of the window
    non_speech: Segments

    @classmethod
    def of(cls, measurements: Measurements, row: int, share: float) -> Self:
        """`share` is the length of the new text over that of the row's."""
        speech, non_speech = (measurements.segments(k, row) for k in ("speech", "non_speech"))
        between = (speech[1:, 0] - speech[:-1, 1]) / RATE
        pauses = between[between >= SHORTEST_PAUSE].clip(max=LONGEST_GAP)
        trailing = measurements.table["seconds"][row].as_py() - speech[-1, 1] / RATE
        start = max(int(speech[len(speech) // 2, 0]) - REACH, 0)
        window = np.array([[start, start + 2 * REACH]])
        return cls(
            (min(speech[0, 0] / RATE, LONGEST_GAP), min(trailing, LONGEST_GAP)),
            tuple(np.resize(pauses, int(np.ceil(len(pauses) * min(share, 2)))).tolist()),
            (start, start + 2 * REACH),
            common(speech, window) - start,
            common(non_speech, window) - start,
        )

    def heard(self, own: NewAudio) -> Sound:
        """Only a description of the room is kept, since a pause may hide words."""
        rate = own.form.rate
        samples = _between(own, *(at * rate // RATE for at in self.window))
        with Native(Waveform(samples, rate)) as native:
            inside = np.array([[0, native.signal.length]])
            speech, non_speech = common(self.speech, inside), common(self.non_speech, inside)
            found = listen(Heard(native, speech, non_speech, rate))
        hiss = np.full(len(HERTZ), UNHEARD_ROOM**2 * found.speech_power / (rate / 2))
        longest_first = speech[np.argsort(-lengths(speech), kind="stable")] * rate // RATE
        voice = np.concatenate([samples[start:end] for start, end in longest_first])
        return Sound(own.form, found.room or Room(hiss), found.speech_power, voice[: VOICE * rate])

    def staged(
        self, phrases: Iterable[np.ndarray], rate: int, sound: Sound, rng: np.random.Generator
    ) -> NewAudio:
        form = sound.form
        said = [_trimmed(soxr.resample(phrase, rate, form.rate)) for phrase in phrases]
        pauses = [pause + ATTACK + RELEASE for pause in self.pauses[: len(said) - 1]]
        silences = [self.edges[0] + ATTACK, *pauses, self.edges[1] + RELEASE]
        voice = _joined(said, [round(seconds * form.rate) for seconds in silences])
        [(_, tone)] = beside(iter([voice]), played(sound.room, form.rate, rng))
        # The row's level is that of its voice and its room together.
        power = max(sound.speech_power - np.mean(tone**2), sound.speech_power / 2)
        gain = np.sqrt(power / np.mean(np.concatenate(said) ** 2))
        headroom = max(LOUDEST - np.abs(tone).max(), LOUDEST / 2)
        mixed = voice * min(gain, headroom / np.abs(voice).max()) + tone
        return NewAudio([np.repeat(mixed[:, None], form.channels, axis=1)], form)


def _between(audio: NewAudio, start: int, stop: int) -> np.ndarray:
    parts, at = [], 0
    for block in mono(audio.blocks):
        parts.append(block[max(start - at, 0) : stop - at].copy())
        if (at := at + len(block)) >= stop:
            break
    return np.concatenate(parts)


def _trimmed(phrase: np.ndarray) -> np.ndarray:
    if not (np.isfinite(phrase).all() and phrase.any()):
        raise ValueError("the engine gave no sound")
    loud = np.flatnonzero(np.abs(phrase) >= QUIET * np.abs(phrase).max())
    return phrase[loud[0] : loud[-1] + 1]


def _joined(phrases: Sequence[np.ndarray], silences: Sequence[int]) -> np.ndarray:
    pairs = zip(phrases, map(np.zeros, silences[1:]), strict=True)
    return np.concatenate([np.zeros(silences[0]), *(part for pair in pairs for part in pair)])
