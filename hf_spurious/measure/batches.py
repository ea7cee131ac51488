"""Rows, dealt into like amounts of work."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from ..audio.stored import RowAudio, Span, stored_size, whole
from ..piece import Piece

BATCH_ROWS, BATCH_BYTES = 64, 8 * 2**20

# A row's audio, and any detection columns that it already has.
Task = tuple[RowAudio, Mapping[str, Any]]
NumberedSpan = tuple[Span, int, Mapping[str, Any]]


class Batch(NamedTuple):
    numbers: Sequence[int]  # of its rows, among all
    tasks: Sequence[Task] | Piece


def in_batches(tasks: Iterable[Task | Piece], most_rows: int = BATCH_ROWS) -> Iterator[Batch]:
    """Many short clips or one long recording, so that memory is bounded."""
    numbers: list[int] = []
    batch: list[Task] = []
    size = 0
    for own, recording in _by_recording(tasks):
        if isinstance(recording, Piece):
            yield Batch(own, recording)
            continue
        numbers += own
        batch += recording
        size += stored_size(whole(recording[0][0]))
        if len(batch) >= most_rows or size >= BATCH_BYTES:
            yield Batch(numbers, batch)
            numbers, batch, size = [], [], 0
    if batch:
        yield Batch(numbers, batch)


def _by_recording(tasks: Iterable[Task | Piece]) -> Iterator[Batch]:
    """A file's spans together, from first to last."""
    in_files: dict[str, list[NumberedSpan]] = {}
    embedded: list[NumberedSpan] = []  # too large to wait: only neighbours go together
    number = -1
    for task in tasks:
        number += 1
        if isinstance(task, Piece):
            yield Batch(range(number, number + len(task)), task)
            number += len(task) - 1
            continue
        audio, known = task
        if not isinstance(audio, Span):
            yield Batch([number], [task])
        elif isinstance(audio.audio, str):
            in_files.setdefault(audio.audio, []).append((audio, number, known))
        elif embedded and embedded[0][0].recording == audio.recording:
            embedded.append((replace(audio, audio=embedded[0][0].audio), number, known))
        else:
            yield from [_in_order(embedded)] if embedded else []
            embedded = [(audio, number, known)]
    yield from map(_in_order, filter(None, [embedded, *in_files.values()]))


def _in_order(spans: list[NumberedSpan]) -> Batch:
    spans.sort(key=lambda task: (task[0].channels, task[0].start))
    return Batch([number for _, number, _ in spans], [(span, known) for span, _, known in spans])
