"""What is said in each row: from the corpus's own column, or else as Whisper hears it."""

from collections.abc import Iterator
from contextlib import closing
from itertools import groupby, pairwise

import numpy as np

from ..audio.cutting import Cutter
from ..audio.segments import Segments
from ..audio.signal import to_samples
from ..cache import Cache
from ..hallucinating.recognisers import load_recogniser
from ..hub.models import state_of
from ..rows.text_column import choose_text
from .cast import Cast
from .text_options import TextOptions
from .turns import may_quote_interviewer

WINDOW = to_samples(29)  # Whisper hears 30 s at once
MARGIN = to_samples(0.25)
VERSION = 1  # raise it when the same audio and weights would give another text
# The words of `tts` rows, where real rows have none. Under a name like "text", other commands
# would take it for the transcripts, and every real row for one with no words.
SCRIPT = "augment_script"


def text_column(cast: Cast, options: TextOptions) -> str | None:
    """None if there are no transcripts, or unless asked for, only those of whole interviews."""
    corpus = cast.corpus
    name = choose_text(corpus.columns, options.text, corpus.source.nested)
    if not name or (options.text is None and may_quote_interviewer(corpus, name)):
        return None
    return name if any(corpus.columns[name]) else None


def transcripts_of(cast: Cast, rows: np.ndarray, options: TextOptions) -> dict[int, str]:
    """For each of the rows; "" where there is none. A blank cell among filled ones stays blank."""
    scripts = cast.corpus.columns.get(SCRIPT) or [None] * len(cast)
    if name := text_column(cast, options):
        texts = cast.corpus.columns[name]
        return {row: texts[row] or scripts[row] or "" for row in rows.tolist()}
    known = {row: script for row in rows.tolist() if (script := scripts[row])}
    unknown = np.array([row for row in rows.tolist() if row not in known], int)
    return (transcribed(cast, unknown, options) if len(unknown) else {}) | known


def transcribed(cast: Cast, rows: np.ndarray, options: TextOptions) -> dict[int, str]:
    """By the recogniser, which hears only what lies round speech: silence makes it invent words."""
    recogniser = load_recogniser(
        options.recogniser, options.language, cast.runtime.device, options.is_hurried
    )
    cache = Cache.here() if cast.runtime.cache and recogniser.model.kind != "function" else None
    identity = f"text {VERSION} {recogniser.name} {cache and state_of(recogniser.name)}"
    identity += " hurried" * options.is_hurried
    digests = cast.measurements["digest"]
    windows = {row: _windows(cast.measurements.segments("speech", row)) for row in rows.tolist()}
    keys = {r: f"{identity} {options.language} {digests[r]} {w}" for r, w in windows.items()}
    kept = {row: cache.get("rows", key) if cache else None for row, key in keys.items()}
    texts = {row: (text or b"").decode() for row, text in kept.items()}
    rest = [row for row in sorted(windows) if kept[row] is None and windows[row]]

    def pieces() -> Iterator[np.ndarray]:
        with closing(Cutter()) as cutter:
            for row, (audio, _) in zip(rest, cast.corpus.read(np.array(rest, int)), strict=True):
                with cutter.decode(audio)[1] as signal:
                    yield from (signal.read(*window) for window in windows[row])

    owners = (row for row in rest for _ in windows[row])
    heard = zip(owners, recogniser.transcribe(pieces()), strict=True)
    with cast.runtime.progress_bar("Transcribing", len(rest), "row") as bar:
        for row, parts in groupby(heard, lambda pair: pair[0]):
            texts[row] = " ".join(filter(None, (text.strip() for _, text in parts)))
            if cache:
                cache.put("rows", keys[row], texts[row].encode())
            bar.update()
    return texts


def _windows(speech: Segments) -> list[tuple[int, int]]:
    """They end in pauses, where the speech has any.

    >>> (np.array(_windows(16000 * np.array([[1, 5], [6, 9], [12, 50]]))) / 16000).tolist()
    [[0.75, 9.25], [11.75, 31.0], [31.0, 50.25]]
    """
    windows: list[tuple[int, int]] = []
    for start, end in speech.tolist():
        if windows and end + MARGIN - windows[-1][0] <= WINDOW:
            windows[-1] = windows[-1][0], end + MARGIN
            continue
        start, end = max(start - MARGIN, windows[-1][1] if windows else 0), end + MARGIN
        edges = np.linspace(start, end, -(-(end - start) // WINDOW) + 1).astype(int).tolist()
        windows += pairwise(edges)
    return windows
