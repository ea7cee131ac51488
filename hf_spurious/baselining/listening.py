"""What each classifier is given of a pool's rows."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..augmenting.transcripts import text_column, transcribed, transcripts_of
from ..augmenting.turns import is_cut
from ..errors import InputError
from ..phrasing import count, quote, quote_all
from ..results import Note
from .banks import Bank
from .encoders import SpeechEncoder, TextEncoder
from .options import BaselineOptions
from .pool import Pool
from .results import Classifier
from .windows import windows_of

LONGEST_WINDOW: dict[Classifier, float] = {"acoustic": 30, "fused": 5}


@dataclass(frozen=True)
class Listener:
    name: Classifier
    speech: SpeechEncoder
    text: TextEncoder | None

    @classmethod
    def load(cls, name: Classifier, options: BaselineOptions, device: str) -> Self:
        if name == "acoustic":
            return cls(name, SpeechEncoder(options.acoustic_encoder, device), None)
        text = TextEncoder(options.text_encoder, device, options.trust_remote_code)
        return cls(name, SpeechEncoder(options.speech_encoder, device), text)

    def banks(
        self, pool: Pool, seconds: float, texts: list[str], spec: bool, is_tuned: bool
    ) -> list[Bank]:
        banks = [Bank.of(pool, self.speech, windows_of(pool, seconds), spec, is_tuned)]
        if self.text:
            in_order = (texts[at] for at in np.argsort(pool.rows))
            banks.append(Bank.of(pool, self.text, in_order, False, is_tuned))
        return banks


def texts_of(pool: Pool, options: BaselineOptions, notes: list[Note]) -> list[str] | None:
    """None if a class mostly has none: having a transcript would then give the label away."""
    cast, column = pool.cast, text_column(pool.cast, options)
    if not (column or options.text) and is_cut(cast.corpus):
        text = "Whisper made the transcripts, from the participant's turns. --text overrides that."
        notes.append(Note(kind="stale_transcripts", text=text))
    found = (transcripts_of if column else transcribed)(cast, pool.rows, options)
    texts = [found[row] for row in pool.rows.tolist()]
    is_blank = np.array([not text.strip() for text in texts])
    labels = pool.labels[pool.is_real]
    blank_share = np.bincount(labels, is_blank[pool.is_real]) / np.bincount(labels)
    if lacking := [pool.classes[label] for label in np.flatnonzero(blank_share > 0.5)]:
        cure = f"Fill in {quote(column)}, or pass --text none to have Whisper make them all."
        problem = f"most rows of {quote_all(lacking)} have no transcript. " + (
            cure if column else "The recogniser heard no words in them."
        )
        if options.classifier == "fused":
            raise InputError(f"The fused classifier cannot run: {problem}")
        notes.append(Note(kind="no_transcripts", text=f"Fused was not run: {problem}"))
        return None
    if is_blank.any():
        text = f"{count(int(is_blank.sum()), 'row')} with no transcript: fused used speech alone."
        notes.append(Note(kind="blank_transcripts", text=text))
    return texts
