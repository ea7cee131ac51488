"""What counts as a word, and which words stand at a pause."""

import unicodedata
from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import Any

import regex
from rapidfuzz.distance import LCSseq, Levenshtein
from rapidfuzz.process import extractOne

PAUSE = "<pause>"
# Scripts with no spaces are counted by the character.
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}]"
_LETTER = rf"[[\p{{L}}\p{{N}}]--{_UNSPACED}]"
_RUN = rf"{_LETTER}[{_LETTER}\p{{M}}]*+"
_WORD = regex.compile(
    rf"{_RUN}(?:['\u2019\u200c\u200d]{_RUN})*+|[\p{{L}}\p{{N}}]\p{{M}}*", regex.VERSION1
)
_TAG = regex.compile(r"[\p{Ps}<*]+([^\p{Ps}\p{Pe}<>*]{1,60})[\p{Pe}>*]+")
FEWEST_LOST = 3  # words; fewer may only be misheard

Words = Sequence[str]


def words_of(text: str, allowed_tags: Iterable[str] = ()) -> list[str]:
    """With no punctuation, symbols or allowed tags.

    >>> words_of("♪ (MUSIC) It's... [door] 你好", ["[music]"])
    ["It's", 'door', '你', '好']
    """
    text = unicodedata.normalize("NFC", text)
    return _WORD.findall(_without_tags(text, allowed_tags) if allowed_tags else text)


def _without_tags(text: str, tags: Iterable[str]) -> str:
    allowed = {_letters(_WORD.findall(tag)) for tag in tags}
    text = _TAG.sub(lambda tag: " " if _letters(_WORD.findall(tag[1])) in allowed else tag[0], text)
    for bare in (tag for tag in tags if not _TAG.fullmatch(tag) and _WORD.search(tag)):
        text = regex.sub(rf"(?i)(?<!\w){regex.escape(bare)}(?!\w)", " ", text)
    return text


def at_pause(before: Words, after: Words, written: Words) -> slice:
    """The written words that neither the speech before the pause nor that after it explains.

    >>> at_pause(["the", "cat"], ["sat", "down"], "a cat thank you sat down".split())
    slice(2, 4, None)
    """
    start = _explained(before, written)
    stop = len(written) - _explained(after, written, backwards=True)
    return slice(start, max(start, stop))


def loses_a_side(before: Words, after: Words, written: Words) -> bool:
    """Whether most of the speech on one side of the pause is missing from what was written.

    >>> loses_a_side(["the", "cat"], ["sat", "on", "it"], "the cat thanks for watching".split())
    True
    """
    said, heard = ([word.casefold() for word in each] for each in ([*before, *after], written))
    lost = [edit.src_pos for edit in LCSseq.editops(said, heard) if edit.tag == "delete"]
    early = sum(at < len(before) for at in lost)
    sides = (early, before), (len(lost) - early, after)
    return any(words >= FEWEST_LOST and 2 * words > len(side) for words, side in sides)


def halves(whole: Words, first: Words, second: Words) -> tuple[Words, Words] | None:
    """What is said on each side of a place, from the transcripts of the whole and of each side.

    The fuller reading of a side is taken, so that a word that one reading missed is not later
    held against the recogniser. None if the readings are too unlike to find the place.
    """
    joined = _letters([*first, *second])
    if not first or not second or Levenshtein.normalized_distance(_letters(whole), joined) > 0.5:
        return None
    place = min(
        range(len(whole) + 1),
        key=lambda at: (
            Levenshtein.distance(_letters(whole[:at]), _letters(first))
            + Levenshtein.distance(_letters(whole[at:]), _letters(second))
        ),
    )
    return max(whole[:place], first, key=len), max(whole[place:], second, key=len)


def _explained(said: Words, written: Words, backwards: bool = False) -> int:
    """How many words at one end of `written` stand for `said`. Doubt goes to the recogniser.

    By words, a substitution is explained. By letters, so is a word that was split in two.
    """
    target = _letters(said)
    most = min(len(written), 2 * len(target))  # more would be further off than none
    end = written[len(written) - most :] if backwards else written[:most]
    words, heard = ([word.casefold() for word in each] for each in (said, end))
    letters = [_letters([word]) for word in end]
    if backwards:
        words, heard, target = words[::-1], heard[::-1], target[::-1]
        letters = [word[::-1] for word in reversed(letters)]

    def best(sought: Sequence[str], starts: list[Any]) -> int:
        """Of two that fit alike, the longer."""
        nearest: Any = extractOne(sought, starts[::-1], scorer=Levenshtein.distance)
        return most - nearest[2]

    by_words = best(words, [heard[:n] for n in range(most + 1)])
    return max(by_words, best(target, list(accumulate(letters, initial=""))))


def _letters(words: Words) -> str:
    return unicodedata.normalize("NFKC", "".join(words)).casefold()
