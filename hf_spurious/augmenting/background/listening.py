"""What one row says of its room, its level and its band."""

from dataclasses import dataclass, replace

import numpy as np
import scipy  # its parts load on first use, which spares the commands that need none
import soxr
from numpy.lib.stride_tricks import sliding_window_view

from ...audio.distance import far_from_voice
from ...audio.mfcc import frame_starts, mfcc_within
from ...audio.native import Native
from ...audio.segments import NO_SEGMENTS, Segments, common, frame_mask, gaps, lengths, runs
from ...audio.signal import LEVEL_FRAME, RATE, amplitude, to_samples
from ...audio.snippets import FLAT, spread
from ..cast import Heard
from .band import upper_edge
from .room import HERTZ, SPEECH_BAND, Clicks, Room
from .streams import mono
from .tones import phases_of, split_off_tones

WINDOW_SECONDS = 0.512, 0.256, 0.128  # the longest that the pauses allow
PIECE_SECONDS, MOST_SECONDS, ENOUGH_SECONDS = 4, 30, 0.4
CELL_SECONDS, CLICK_DB, CLICK_ABOVE_HERTZ = 0.004, 8, 300
LONGEST_CLICK_SECONDS, MOST_CLICKS = 0.05, 12  # a syllable is longer
MOST_OVER_MEDIAN = 8  # in power; more is a knock or a breath, which the room does not always have
LEAST_AVERAGED = 10  # hertz times seconds, or chance would leave ripples in the spectrum


@dataclass(frozen=True)
class Hearing:
    room: Room | None  # None if it has no pause to hear it in
    speech_power: float  # 0 if it has no speech
    offset: float
    peak: float
    edge: float  # in hertz: where its band ends


def listen(heard: Heard) -> Hearing:
    """Its plan is the rate that all rows get."""
    native, rate = heard.native, heard.plan
    levels = native.signal.levels
    voice = levels[frame_mask(heard.speech, len(levels), LEVEL_FRAME)].astype(float)
    extents = [(block.sum(dtype=float), np.abs(block).max()) for block in mono(native.blocks())]
    sums, peaks = np.transpose(extents)
    room, offset = _room(heard, rate) if len(voice) else (None, None)
    return Hearing(
        room,
        float(np.mean(voice**2)) if len(voice) else 0,
        float(sums.sum() / native.length if offset is None else offset),
        float(peaks.max()),
        upper_edge(native, heard.speech, heard.non_speech),
    )


def _room(heard: Heard, rate: int) -> tuple[Room | None, float | None]:
    """With the DC offset, where the pauses show it."""
    signal = heard.native.signal
    silent = runs(signal.levels < FLAT) * LEVEL_FRAME
    if 2 * lengths(common(heard.non_speech, silent)).sum() > lengths(heard.non_speech).sum():
        start, _ = silent[lengths(silent).argmax()]
        return Room(), signal.read(start, start + 1)[0]
    sounding = gaps(silent + np.array([-LEVEL_FRAME, LEVEL_FRAME]), signal.length)
    pauses = _sampled(common(heard.non_speech, sounding))
    frames = mfcc_within(signal, pauses), frame_starts(pauses)
    far, calm = (
        _long_enough(common(pauses, far_from_voice(speech, signal.length, *frames)))
        for speech in (heard.speech, NO_SEGMENTS)
    )
    if not len(calm):
        return None, None
    is_far = lengths(far).sum() >= to_samples(ENOUGH_SECONDS)
    spans = far if is_far else calm
    pieces = [_read(heard.native, span, rate) for span in spans]
    offset = np.concatenate(pieces).mean()
    steady, clicks = _without_clicks([piece - offset for piece in pieces], rate)
    room = _steady_room(steady, spans[:, 0] / RATE, rate)
    # Near the speech, a click may be the talker's.
    return replace(room, clicks=[clicks]) if is_far and clicks.sounds else room, offset


def _sampled(pauses: Segments) -> Segments:
    """Pieces from all through the recording."""
    piece = to_samples(PIECE_SECONDS)
    cut = [(at, min(at + piece, end)) for start, end in pauses for at in range(start, end, piece)]
    pieces = _long_enough(np.array(cut, int).reshape(-1, 2))
    share = min(to_samples(MOST_SECONDS) / max(lengths(pieces).sum(), 1), 1)
    return pieces[spread(len(pieces), round(len(pieces) * share))]


def _long_enough(segments: Segments) -> Segments:
    return segments[lengths(segments) > to_samples(WINDOW_SECONDS[-1] + 0.002)]


def _read(native: Native, span: np.ndarray, rate: int) -> np.ndarray:
    [samples] = mono([native.read(*(span * native.rate // RATE))])
    # An offset would ring at the ends.
    return soxr.resample(samples - samples.mean(), native.rate, rate) + samples.mean()


def _without_clicks(pieces: list[np.ndarray], rate: int) -> tuple[list[np.ndarray], Clicks]:
    cell = round(CELL_SECONDS * rate)
    powers = [
        sliding_window_view(np.diff(piece) ** 2, cell)[::cell].mean(axis=1) for piece in pieces
    ]
    least = np.median(np.concatenate(powers)) * amplitude(CLICK_DB) ** 2
    high_pass = scipy.signal.butter(2, CLICK_ABOVE_HERTZ, "highpass", fs=rate, output="sos")
    sounds = []
    for piece, power in zip(pieces, powers, strict=True):
        # With their decay. So the pulses of a buzz run together, and are no clicks.
        loud = runs(np.convolve(power > least, np.ones(6))[1 : len(power) + 1] > 0) * cell
        if not len(short := loud[lengths(loud) <= LONGEST_CLICK_SECONDS * rate]):
            continue
        sharp = scipy.signal.sosfiltfilt(high_pass, piece).astype(np.float32)
        for start, end in short:
            taper = scipy.signal.windows.tukey(end - start, cell / (end - start))
            sounds.append(sharp[start:end] * taper.astype(np.float32))
            piece[start:end] -= sounds[-1]
    kept = [sounds[at] for at in spread(len(sounds), min(len(sounds), MOST_CLICKS))]
    return pieces, Clicks(kept, len(sounds) * rate / sum(map(len, pieces)))


def _steady_room(pieces: list[np.ndarray], starts: np.ndarray, rate: int) -> Room:
    sizes = np.array([len(piece) for piece in pieces])
    windows = (int(seconds * rate) for seconds in WINDOW_SECONDS)
    size = next(size for size in windows if 2 * sizes[sizes >= size].sum() >= sizes.sum())
    frames = np.concatenate([_frames(piece, size) for piece in pieces if len(piece) >= size])
    hertz, spectra = scipy.signal.periodogram(frames.astype(float), rate, "hann", detrend=False)
    mean = np.minimum(spectra, MOST_OVER_MEDIAN * np.median(spectra, axis=0)).mean(axis=0)
    pitches, powers, noise = split_off_tones(hertz, mean, len(frames))
    phases = phases_of(pitches, pieces[sizes.argmax()][: 2 * size], starts[sizes.argmax()], rate)
    tones = np.column_stack([pitches, powers, phases])
    step = size / 2 / rate
    density = _smoothed(hertz, noise, LEAST_AVERAGED / (step * (len(frames) + 1)))
    return Room(density, tones, _drift(hertz, spectra), step)


def _frames(piece: np.ndarray, size: int) -> np.ndarray:
    """They overlap by about half."""
    starts = np.linspace(0, len(piece) - size, round(2 * len(piece) / size) - 1)
    return sliding_window_view(piece, size)[starts.astype(int)]


def _smoothed(hertz: np.ndarray, density: np.ndarray, least_width: float) -> np.ndarray:
    """At `HERTZ`. Sums run down from the top, where a faint hiss is not lost beside a rumble."""
    above = scipy.integrate.cumulative_trapezoid(density[::-1], dx=hertz[1], initial=0)[::-1]
    reach = np.maximum(np.gradient(HERTZ), least_width) / 2
    low, high = (HERTZ - reach).clip(0, hertz[-1]), (HERTZ + reach).clip(0, hertz[-1])
    power = np.interp(low, hertz, above) - np.interp(high, hertz, above)
    return (power.clip(0) / np.maximum(high - low, hertz[1] / 2)).astype(np.float32)


def _drift(hertz: np.ndarray, spectra: np.ndarray) -> np.ndarray:
    levels = np.log(spectra[:, hertz == hertz.clip(*SPEECH_BAND)] + FLAT**4).mean(axis=1)
    power = np.exp(levels - np.median(levels)).clip(1 / MOST_OVER_MEDIAN, MOST_OVER_MEDIAN)
    return np.sqrt(power / power.mean()).astype(np.float32)
