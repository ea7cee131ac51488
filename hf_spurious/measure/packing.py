"""A measured row as bytes: a line of JSON, then its arrays. Unlike a pickle, it can run no code."""

import json
from typing import Any

import numpy as np

from ..audio.header import Header
from ..audio.segments import NO_SEGMENTS
from .detection import Detection
from .row import MeasuredRow

SEGMENTS, ARRAYS = ("speech", "non_speech"), ("profile", "frames", "frame_is_far", "snippets")
_BLANK = MeasuredRow(Detection(NO_SEGMENTS, NO_SEGMENTS, 0, "", ""))
_TEMPLATES = [NO_SEGMENTS, NO_SEGMENTS, *(getattr(_BLANK, name) for name in ARRAYS)]


def to_bytes(row: MeasuredRow) -> bytes:
    found = dict(vars(row.detection))
    arrays = [*map(found.pop, SEGMENTS), *(getattr(row, name) for name in ARRAYS)]
    facts = [found, row.header and vars(row.header), row.talk, [array.size for array in arrays]]
    line = json.dumps(facts, default=np.generic.item).encode()
    typed = zip(arrays, _TEMPLATES, strict=True)
    return b"".join([line, b"\n", *(np.asarray(a, like.dtype).tobytes() for a, like in typed)])


def from_bytes(data: bytes, recording: str) -> MeasuredRow:
    start = data.index(b"\n") + 1
    found, header, talk, sizes = json.loads(data[:start])
    arrays: list[Any] = []
    for like, size in zip(_TEMPLATES, sizes, strict=True):
        arrays.append(np.frombuffer(data, like.dtype, size, start).reshape(-1, *like.shape[1:]))
        start += arrays[-1].nbytes
    detection = Detection(**dict(zip(SEGMENTS, arrays, strict=False)), **found)
    named = dict(zip(ARRAYS, arrays[len(SEGMENTS) :], strict=True))
    return MeasuredRow(detection, header and Header(**header), talk, **named, recording=recording)
