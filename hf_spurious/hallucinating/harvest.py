"""What one row or sound file gives to the slice. This runs in the workers."""

from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import dataclass, field, replace

import numpy as np

from ..audio.cutting import Cutter, extent
from ..audio.distance import far_from_voice
from ..audio.mfcc import frame_starts, mfcc_within
from ..audio.segments import Segments, common, gaps, lengths
from ..audio.signal import BLOCK, LEVEL_FRAME, Signal, amplitude, to_samples
from ..audio.stored import RowAudio, Span, Time
from ..detector_names import DEFAULT
from ..detectors import find_speech
from ..detectors.heard import SURE_PROBABILITY
from ..detectors.kinds import Detector
from ..detectors.levelling import levelling_gain
from ..errors import UnreadableAudioError
from ..measure.batches import Task
from ..measure.detection import Detection
from ..reasons import NO_SPEECH
from ..settings import DetectorSettings
from .acoustics import INAUDIBLE, room_spectrum
from .clips import shuffled, windows

SECONDS_SEARCHED = 300  # of a long recording, for each piece that it should give
SHORTEST_GAP, SHORTEST_SOUND = 2.0, 0.25  # seconds, of a clip as it was recorded
VOICE_SECONDS = 3
LOUDEST_SILENCE_DB = -10  # against the speech. A louder gap holds rain or music, say
# A pause opens at a gap this long, with this much speech and at most this much audio on each side.
WORD_GAP, LEAST_SIDE, MOST_SIDE, MARGIN = 0.1, 0.3, 7.0, 0.25
# A sound holds a voice if the detector is sure of it for this share of any stretch this long.
VOICED_SHARE, STRETCH_SECONDS = 0.2, 5
HAS_VOICE = "with speech or song in it"


@dataclass(frozen=True)
class Wanted:
    settings: DetectorSettings
    seed: int
    clip_seconds: float
    pieces: int  # of each kind, at most
    may_hold_words: bool = False


@dataclass(frozen=True)
class Harvest:
    recording: str = ""
    problem: str = ""
    clips: list[np.ndarray] = field(default_factory=list)  # non-speech, as it was recorded
    room: np.ndarray | None = None  # the spectrum of its room tone
    is_room_clear: bool = False  # whether that was measured far from any voice
    voice: np.ndarray | None = None
    sides: list[tuple[np.ndarray, np.ndarray]] = field(default_factory=list)  # of gaps in speech


Harvester = Callable[[Signal, Wanted, np.random.Generator], Harvest]


def harvest_batch(harvester: Harvester, wanted: Wanted, tasks: Iterable[Task]) -> list[Harvest]:
    found = []
    with closing(Cutter()) as cutter:
        for audio, _ in tasks:
            try:
                _, signal = cutter.decode(_searched(audio, wanted))
            except UnreadableAudioError as error:
                found.append(Harvest(problem=f"unreadable: {error}"))
                continue
            with signal:
                rng = np.random.default_rng([wanted.seed, int(signal.digest, 16)])
                recording = audio.recording if isinstance(audio, Span) else signal.digest
                found.append(replace(harvester(signal, wanted, rng), recording=recording))
    return found


def from_speech(signal: Signal, wanted: Wanted, rng: np.random.Generator) -> Harvest:
    found = Detection.of(signal, wanted.settings, {})
    if found.problem == NO_SPEECH:  # the detector may have failed, so its gaps prove nothing
        return Harvest(problem="no speech found")
    frames, starts = mfcc_within(signal, found.non_speech), frame_starts(found.non_speech)
    far = common(far_from_voice(found.speech, signal.length, frames, starts), found.non_speech)
    far = far[(lengths(far) >= to_samples(wanted.settings.min_gap)) & (not found.problem)]
    start, end = found.speech[lengths(found.speech).argmax()]
    voice = signal.read(start, min(end, start + to_samples(VOICE_SECONDS)))
    loudest = voice.std() * amplitude(LOUDEST_SILENCE_DB)
    far = far[[signal.read(a, min(b, a + BLOCK)).std() <= loudest for a, b in far]]
    clear = room_spectrum(signal, far)
    places = shuffled(_word_gaps(found.speech), rng)[: wanted.pieces]
    return Harvest(
        clips=_quiet_clips(signal, far, wanted, rng),
        room=room_spectrum(signal, gaps(found.speech, signal.length)) if clear is None else clear,
        is_room_clear=clear is not None,
        voice=voice,
        sides=[_sides(signal, found.speech, place) for place in places],
    )


def from_sound(signal: Signal, wanted: Wanted, rng: np.random.Generator) -> Harvest:
    if signal.length < to_samples(SHORTEST_SOUND):
        return Harvest(problem=f"shorter than {SHORTEST_SOUND} s")
    if not wanted.may_hold_words and _holds_voice(signal):
        return Harvest(problem=HAS_VOICE)
    places = shuffled(windows(0, signal.length, to_samples(wanted.clip_seconds)), rng)
    sounding = [place for place in places if signal.read(*place).std() > INAUDIBLE]
    clips = [signal.read(*place) for place in sounding[: wanted.pieces]]
    return Harvest(clips=clips, problem="" if clips else "all digital silence")


def _searched(audio: RowAudio, wanted: Wanted) -> RowAudio:
    most = SECONDS_SEARCHED * wanted.pieces
    if isinstance(audio, Span) or (spare := extent(audio)[0] - most) <= 0:
        return audio
    start = np.random.default_rng(wanted.seed).uniform(0, spare)
    return Span(audio, "", Time(start), Time(start + most))


def _quiet_clips(
    signal: Signal, far: Segments, wanted: Wanted, rng: np.random.Generator
) -> list[np.ndarray]:
    """Each is levelled alone and heard again, which brings out a soft voice."""
    length = to_samples(wanted.clip_seconds)
    long = far[lengths(far) >= min(to_samples(SHORTEST_GAP), length)].tolist()
    places = [each for gap in long for each in windows(gap[0], gap[1], length)]
    clips: list[np.ndarray] = []
    for place in shuffled(places, rng):
        with Signal([samples := signal.read(*place)]) as alone:
            is_sounding = np.median(alone.levels) > INAUDIBLE
            if is_sounding and not len(find_speech(alone, wanted.settings).segments):
                clips.append(samples)
        if len(clips) == wanted.pieces:
            break
    return clips


def _word_gaps(speech: Segments) -> list[int]:
    """The segments after which a pause may open."""
    is_said = lengths(speech) >= to_samples(LEAST_SIDE)
    is_gap = speech[1:, 0] - speech[:-1, 1] >= to_samples(WORD_GAP)
    return np.flatnonzero(is_gap & is_said[:-1] & is_said[1:]).tolist()


def _sides(signal: Signal, speech: Segments, place: int) -> tuple[np.ndarray, np.ndarray]:
    """Each side ends in a gap, unless one stretch of speech is longer than a side may be."""
    margin, most = to_samples(MARGIN), to_samples(MOST_SIDE)
    starts, ends = (speech[:, 0] - margin).clip(0), (speech[:, 1] + margin).clip(max=signal.length)
    middle = (speech[place, 1] + speech[place + 1, 0]) // 2
    stop, resume = min(ends[place], middle), max(starts[place + 1], middle)
    earlier, later = starts[: place + 1], ends[place + 1 :]
    first = min(earlier[earlier >= stop - most], default=stop - most)
    last = max(later[later <= resume + most], default=resume + most)
    return signal.read(first, stop), signal.read(resume, last)


def _holds_voice(signal: Signal) -> bool:
    """One sung line rules out the whole file, since the detector misses the others."""
    is_sure = Detector(DEFAULT).probabilities(signal, levelling_gain(signal)) >= SURE_PROBABILITY
    frames = min(to_samples(STRETCH_SECONDS) // LEVEL_FRAME, len(is_sure))
    return bool(np.convolve(is_sure, np.ones(frames)).max() >= VOICED_SHARE * frames)
