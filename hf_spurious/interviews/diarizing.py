"""Interviews from pyannote's diarization."""

import json
import warnings
from collections import defaultdict
from contextlib import redirect_stdout
from importlib.metadata import version
from typing import Any

import numpy as np

from ..audio.decode import decode
from ..audio.segments import support
from ..audio.signal import RATE, Signal, to_samples
from ..cache import Cache
from ..errors import InputError, UnreadableAudioError
from ..extras import need
from ..hub.models import loading, locate, state_of
from ..opening import Opened
from ..phrasing import quote
from ..regions.placing import Length
from .interview import Interview, Interviews, whole_recordings

KIND = "a speaker diarization pipeline of pyannote.audio that runs on this machine"
MOST_HOURS = 3  # it holds a recording whole, and compares each second of it with every other
VERSION = 1  # raise it when the same audio and weights would give other turns

Turns = dict[str, list[tuple[int, int]]]


def diarized_interviews(model: str, opened: Opened) -> Interviews:
    """A recording is heard whole and once, however many rows are spans of it."""
    corpus, _, runtime = opened
    model = locate(model)
    pipeline = _load(model, runtime.device)
    if cache := Cache.here() if runtime.cache else None:
        cache.prepare()
    method = f"turns {VERSION} {version('pyannote.audio')} {model} {state_of(model)}"
    first: dict[str | int, int] = {}
    stands_for = [first.setdefault(path or at, at) for at, path in enumerate(corpus.paths)]
    rows, found = list(first.values()), Interviews()
    known: dict[str, Interview] = {}  # spans whose audio is embedded each hold the recording
    with runtime.progress_bar("Telling the speakers apart", len(rows), "recording") as bar:
        for at, audio in zip(rows, whole_recordings(corpus, rows), strict=True):
            try:
                header, signal = decode(audio)
                with signal:
                    key = f"{method} {signal.digest} {header.rate}"
                    if key not in known:
                        _refuse_if_too_long(signal, corpus.names[at])
                        known[key] = _interview(pipeline, signal, header.rate, cache, key)
                found[at] = known[key]
            except UnreadableAudioError as error:
                found[at] = str(error)
            bar.update()
    return {at: found[row] for at, row in enumerate(stands_for)}


def _load(model: str, device: str) -> Any:
    audio = need("pyannote.audio", "pyannote", "--turns pyannote")
    import torch
    from pyannote.audio.pipelines import SpeakerDiarization

    with loading(model, KIND), redirect_stdout(None):  # its advice would land in the JSON
        pipeline = audio.Pipeline.from_pretrained(model)
        if not isinstance(pipeline, SpeakerDiarization):  # some send the audio to a service
            raise ValueError(f"it is a {type(pipeline).__name__}")
        return pipeline.to(torch.device(device))


def _refuse_if_too_long(signal: Signal, name: str) -> None:
    if signal.length > to_samples(3600 * MOST_HOURS + 60):
        raise InputError(
            f"{quote(name)} is over {MOST_HOURS} hours long, which is too much for pyannote. "
            "Split it, or give marks of who speaks."
        )


def _interview(
    pipeline: Any, signal: Signal, rate: int, cache: Cache | None, key: str
) -> Interview:
    stored = cache.get("rows", key) if cache else None
    turns: Turns = json.loads(stored) if stored else _diarized(pipeline, signal)
    if cache and not stored:
        cache.put("rows", key, json.dumps(turns).encode())
    segments = {name: support(np.array(own), signal.length) for name, own in turns.items()}
    return Interview(Length(signal.length / RATE, rate), segments)


def _diarized(pipeline: Any, signal: Signal) -> Turns:
    import torch

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # of its own arithmetic on windows with no speech
        waveform = torch.from_numpy(signal.read(0, signal.length))[None]
        output = pipeline({"waveform": waveform, "sample_rate": RATE})
    # Its other output, the exclusive one, hides the overlaps. A `legacy` pipeline has only this.
    found = getattr(output, "speaker_diarization", output)
    turns: Turns = defaultdict(list)
    for turn, _, name in found.itertracks(yield_label=True):
        turns[name].append((to_samples(turn.start), to_samples(turn.end)))
    return turns
