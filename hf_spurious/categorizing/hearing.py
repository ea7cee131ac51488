"""The models' pass over the clips and gaps. What they heard is kept in the cache."""

import json
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import asdict, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from ..audio.cutting import Cutter
from ..audio.signal import BLOCK, Signal
from ..cache import Cache
from ..detectors.kinds import identity, installed_version
from ..errors import InputError, UnreadableAudioError
from ..hub.models import state_of
from ..measure.batches import Task
from ..measure.caching import code_digest
from ..measure.workers import each_row
from ..opening import Opened
from .cues import Cues, Models, hear
from .tagger import is_onnx, load_tagger

CODE = tuple(
    f"categorizing/{name}"
    for name in ("audioset.csv", "cues.py", "ontology.py", "tagger.py", "yamnet.py")
)
STRETCHES = "\0stretches"  # the key, among a task's columns
MOST_WORKERS = 4  # each holds its own copy of a transformer
ROWS_EACH = 8


class Stretch(NamedTuple):
    digest: str  # of its row's samples
    start: int
    end: int
    unless_plain_speech: bool = False


Heard = dict[Stretch, Cues | None]


def hear_all(opened: Opened, wanted: Mapping[int, Sequence[Stretch]], models: Models) -> Heard:
    """`wanted` goes by row. No model is loaded if all is in the cache."""
    runtime, heard = opened.runtime, Heard()
    cache = Cache.here() if runtime.cache else None
    if cache and wanted:
        method = _method(models)
        for stretch in (each for row in wanted.values() for each in row):
            if data := cache.get("rows", f"{method} {stretch}"):
                heard[stretch] = (values := json.loads(data)) and Cues(**values)
    rest = {row: [each for each in own if each not in heard] for row, own in wanted.items()}
    rows = sorted(row for row, own in rest.items() if own)
    if not rows:
        return heard
    load_tagger(models.tagger, models.device)  # so that a fault shows before the work
    models.segmenter.load()
    if not is_onnx(models.tagger):
        most = MOST_WORKERS if models.device == "cpu" else 1
        runtime = replace(runtime, jobs=min(runtime.workers, most))
    found = zip(rows, opened.recordings.read(np.array(rows)), strict=True)
    tasks = ((audio, {STRETCHES: rest[row]}) for row, (audio, _) in found)
    work = partial(_hear_batch, models=models, cache=cache, method=_method(models))
    for _, own in each_row(work, tasks, len(rows), runtime, "Tagging the sounds", ROWS_EACH):
        heard |= own
    return heard


def hear_stretch(signal: Signal, stretch: Stretch, models: Models) -> Cues | None:
    starts = range(stretch.start, stretch.end, BLOCK)
    with Signal(signal.read(at, min(at + BLOCK, stretch.end)) for at in starts) as part:
        return hear(part, models, stretch.unless_plain_speech)


def _hear_batch(
    tasks: Iterable[Task], models: Models, cache: Cache | None, method: str
) -> list[Heard]:
    rows: list[Heard] = []
    with closing(Cutter()) as cutter:
        for audio, known in tasks:
            rows.append({})
            try:
                _, signal = cutter.decode(audio)
            except UnreadableAudioError as error:
                raise InputError(f"A recording can no longer be read: {error}.") from error
            with signal:
                for stretch in known[STRETCHES]:
                    if stretch.digest != signal.digest:
                        raise InputError("A recording changed meanwhile. Run the command again.")
                    cues = rows[-1][stretch] = hear_stretch(signal, stretch, models)
                    if cache:
                        data = json.dumps(cues and asdict(cues)).encode()
                        cache.put("rows", f"{method} {stretch}", data)
    return rows


def _method(models: Models) -> str:
    weights = models.tagger, state_of(models.tagger), models.overlap, identity(models.segmenter)
    libraries = map(installed_version, ("onnxruntime", "silero-vad", "transformers"))
    return str([code_digest(), code_digest(CODE), *weights, *libraries])
