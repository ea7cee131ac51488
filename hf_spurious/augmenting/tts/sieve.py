"""Which written texts may be spoken. The transcripts are private, so no copy of one may."""

import unicodedata
from collections.abc import Callable, Iterable, Sequence

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from .spoken import plain_words

DROPS = ("copy", "repeat", "empty", "degenerate", "foreign")
NEAR = 0.8  # of the letters are the same, in a near copy
LONG_RUN = 8  # words
SHORT_RUN, PATCHED = 5, 0.75  # a copy may also have this share of its words in such runs
FEWEST_WORDS = 2
LOOP = 0.6  # a text that goes in circles has a smaller share of distinct word pairs


class Sieve:
    def __init__(self, transcripts: Iterable[str], is_foreign: Callable[[str], bool]) -> None:
        words = [plain_words(text) for text in set(transcripts)]
        self._real = list(map(" ".join, words))
        self._runs = {
            length: np.unique(np.concatenate([_runs(own, length) for own in words]))
            for length in (SHORT_RUN, LONG_RUN)
        }
        self._scripts = _scripts("".join(self._real))
        self._is_foreign = is_foreign
        self._passed: list[str] = []

    def why_dropped(self, text: str) -> str | None:
        """One of `DROPS`. A text that passes is remembered."""
        words = plain_words(text)
        plain = " ".join(words)
        if not words:
            return "empty"
        if _is_near(plain, self._real) or self._shares_runs(words):
            return "copy"
        if len(words) < FEWEST_WORDS or _is_loop(words) or _scripts(plain) - self._scripts:
            return "degenerate"
        if self._is_foreign(text):
            return "foreign"
        if _is_near(plain, self._passed):
            return "repeat"
        self._passed.append(plain)
        return None

    def _shares_runs(self, words: Sequence[str]) -> bool:
        is_covered = np.zeros(len(words), bool)
        for start in self._shared(words, SHORT_RUN):
            is_covered[start : start + SHORT_RUN] = True
        return bool(len(self._shared(words, LONG_RUN)) or is_covered.mean() >= PATCHED)

    def _shared(self, words: Sequence[str], length: int) -> np.ndarray:
        """Where the runs that a transcript has too begin."""
        known, own = self._runs[length], _runs(words, length)
        return np.flatnonzero(known.searchsorted(own, "right") > known.searchsorted(own))


def _runs(words: Sequence[str], length: int) -> np.ndarray:
    starts = range(len(words) - length + 1)
    return np.array([hash(tuple(words[at : at + length])) for at in starts], np.int64)


def _is_near(text: str, others: Sequence[str]) -> bool:
    scorer = Levenshtein.normalized_similarity
    return process.extractOne(text, others, scorer=scorer, score_cutoff=NEAR) is not None


def _is_loop(words: Sequence[str]) -> bool:
    pairs = _runs(words, 2)
    return len(set(pairs)) < LOOP * len(pairs)


def _scripts(text: str) -> set[str]:
    """Such as LATIN and CYRILLIC."""
    return {unicodedata.name(letter, "?").split()[0] for letter in set(text) if letter.isalpha()}
