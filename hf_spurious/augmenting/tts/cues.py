"""What the prompts say of each class in training."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from statistics import median

from ...errors import InputError
from ...phrasing import quote, quote_all
from ...rows.labels import spelling_key
from .spoken import plain_words

MOST_WORDS = 5
FEWEST_TEXTS = 3  # that must hold a word
LEAST_RATIO = 2  # of its share of the class's texts to its share of the others'


def given_cues(pairs: Sequence[str], classes: Collection[str]) -> dict[str, str]:
    """A class's own name may hold "=", as ">= 24" does."""
    names = {spelling_key(name): name for name in classes}
    cues: dict[str, str] = {}
    for pair in pairs:
        splits = ((pair[:at], pair[at + 1 :]) for at, mark in enumerate(pair) if mark == "=")
        found = [(names.get(spelling_key(label.strip())), text) for label, text in splits]
        label, text = next(((name, text) for name, text in found if name), (None, ""))
        if label is None:
            raise InputError(
                f"The cue {quote(pair)} names no class that has training rows. "
                f"Begin it with one of {quote_all(sorted(classes), 8)}."
            )
        cues[label] = "; ".join(filter(None, [cues.get(label), " ".join(text.split())]))
    return cues


def counted_cues(texts: Mapping[str, Sequence[str]]) -> dict[str, str]:
    """The usual length of a class's texts, and the words that it uses more than the others.

    >>> counted_cues({"a": ["um yes", "um no", "Um, I do"], "b": ["no I do not"]})
    {'a': 'about 2 words; often says um', 'b': 'about 4 words'}
    """
    words = {label: list(map(plain_words, own)) for label, own in texts.items()}
    uses = {label: Counter(w for text in own for w in set(text)) for label, own in words.items()}
    all_uses = Counter(word for own in uses.values() for word in own.elements())
    total, cues = sum(map(len, texts.values())), {}
    for label, own in words.items():
        others = max(total - len(own), 1)
        gaps = {
            word: used / len(own) - LEAST_RATIO * (all_uses[word] - used) / others
            for word, used in sorted(uses[label].items())
            if used >= FEWEST_TEXTS
        }
        marks = sorted((word for word in gaps if gaps[word] > 0), key=lambda word: -gaps[word])
        cues[label] = f"about {median(map(len, own)):.0f} words"
        cues[label] += f"; often says {', '.join(marks[:MOST_WORDS])}" * bool(marks)
    return cues
