"""The transcripts that the language model learns from."""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from ...errors import InputError
from ...phrasing import count, quote
from ..cast import Cast
from .languages import other_language
from .spoken import passages, plain_words, spoken

EMPTY, FOREIGN = "its transcript has no words", "its transcript is in another language"
MOST_FOREIGN = 0.25  # of a class's transcripts
LEAST_WORDS = 2  # in a transcript, on average
LEAST_DISTINCT = 0.25  # of the words are in a transcript that has not come before
INSTEAD = "so tts could only copy them. Use --method voice."


class Lessons(NamedTuple):
    said: dict[int, str]  # by row
    passages: dict[str, list[str]]  # by class, each once, in an order that the rows' cannot change
    left_out: dict[int, str]


def lessons_of(cast: Cast, transcripts: Mapping[int, str], language: str | None) -> Lessons:
    """`language` is the voice's, or None if the user vouches for it."""
    said = {row: spoken(text) for row, text in transcripts.items()}
    left_out = {row: EMPTY for row, text in said.items() if not text}
    by_class: dict[str, list[int]] = {}
    for row, text in said.items():
        by_class.setdefault(str(cast.labels[row]), []).extend([row] * bool(text))
    for label, rows in by_class.items():
        if not rows:
            raise InputError(
                f"No training row of {quote(label)} has a transcript with words, and new rows for "
                "the other classes alone would be a shortcut. Fill the transcripts in, pass "
                "--text none to have them made, or leave the class out with --where."
            )
        if language:
            foreign = _foreign({row: said[row] for row in rows}, label, language)
            left_out |= dict.fromkeys(foreign, FOREIGN)
    said = {row: text for row, text in said.items() if row not in left_out}
    _refuse_if_scripted(list(said.values()))
    learnt = {
        label: sorted({part for row in by_class[label] for part in passages(said.get(row, ""))})
        for label in sorted(by_class)
    }
    return Lessons(said, learnt, left_out)


def _foreign(texts: Mapping[int, str], label: str, language: str) -> list[int]:
    found = {row: other for row, text in texts.items() if (other := other_language(text, language))}
    distinct = sorted(set(texts.values()))
    # Texts that are too short to tell one by one may tell together.
    together = other_language(" ".join(distinct[:: len(distinct) // 100 + 1]), language)
    if len(found) > MOST_FOREIGN * len(texts) or (together and not found):
        other = together or Counter(sorted(found.values())).most_common(1)[0][0]
        raise InputError(
            f"Transcripts of {quote(label)} seem to be in the language {quote(other)}, and the "
            f"voice speaks {quote(language)}. Give a voice of their language with --tts-model, "
            f"such as de_DE-thorsten-medium. If they are in the voice's, add --language {language}."
        )
    return list(found)


def _refuse_if_scripted(texts: list[str]) -> None:
    words = [tuple(plain_words(text)) for text in texts]
    total, distinct = sum(map(len, words)), set(words)
    if total < LEAST_WORDS * len(words):
        raise InputError(f"The transcripts are mostly single words, {INSTEAD}")
    if sum(map(len, distinct)) < LEAST_DISTINCT * total:
        raise InputError(
            f"The {len(texts):,} transcripts repeat the same {count(len(distinct), 'text')}, "
            f"as read speech does, {INSTEAD}"
        )
