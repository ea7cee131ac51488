"""From a transcript to the words that a voice can say."""

import unicodedata
from bisect import bisect
from itertools import pairwise

import regex

from ...categorizing.transcripts import has_words
from ...hallucinating.words import words_of

PASSAGE_WORDS = 150  # about a minute
_OTHER_TIER = regex.compile(r"^(?:[@%]|\*(?!PAR\d?:)\w+:).*(?:\n\t.*)*", regex.MULTILINE)
_NOTES_TIER = regex.compile(r"^(?:@|%\w+:).*(?:\n\t.*)*", regex.MULTILINE)
_ASIDE = regex.compile(r"(?<!\w)(?:\(\p{L}[^()]*\)|\*[^*]*\*)(?!\w)")
# In order. Most are codes of CHAT, the format of TalkBank.
_REWRITES = [
    (regex.compile(pattern), replacement)
    for pattern, replacement in (
        (r"\x15[^\x15]*\x15|\b\d+_\d+\b", " "),  # times
        (r"<([^<>]*)>(?=\s*\[[/?!<>:*=%])", r"\1"),  # the words that a code is about
        (r"\[[^\[\]]*\]|<[^<>]*>|\{[^{}]*\}", " "),
        (r"\((?:\.+|\d*:?\d+\.\d*)\)", ","),  # a pause
        (r"(?<!\S)&[=+*~]\S+|(?<!\S)0\p{L}+|(?i:\b(?:xxx|yyy|www)\b|!sil\b)", " "),
        (r"(?<!\S)&-?(?=\p{L})|(?<=\w)@[a-z]+(?::\w+)?|[()]|(?<=\p{L})[:^]+(?=\p{L})", ""),
        (r"(?<!\S)\+\S*([.?!])(?!\S)", r"\1"),  # an utterance that breaks off
        (r"[^\p{L}\p{M}\p{N}\p{Term}\p{Sc}\p{Pd}'\u2019\u200c\u200d%&¿¡]+", " "),
        (r" ?(\p{Term})(?: ?[,.])*", r"\1"),
        (r"^[\p{Term}\p{Pd} ]+", ""),
    )
]
_BREAK = regex.compile(r"(?P<stop>\p{STerm} |[。\uff01\uff1f])|(?P<comma>\p{Term} |[、\uff0c])| ")
_BREAK_COSTS = {"stop": 0.0, "comma": 0.2, None: 0.5}  # in lengths of a piece


def spoken(transcript: str) -> str:
    """On one line, with no tags or codes. "" if no words are left.

    >>> spoken("*PAR: &-um <the boy> [/] the boy (.) is fallin(g) &=laughs [noise] +...")
    'um the boy the boy, is falling.'
    """
    text = unicodedata.normalize("NFC", transcript)
    text = (_OTHER_TIER if regex.search(r"\*PAR\d?:", text) else _NOTES_TIER).sub(" ", text)
    text = regex.sub(r"(?m)^\*\w+:", " ", text)
    text = _ASIDE.sub(lambda aside: aside[0] if has_words(aside[0]) else " ", text)
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    text = text.lower() if text.isupper() else text  # or a voice would spell out IT and US
    return text.strip() if words_of(text) else ""


def plain_words(text: str) -> list[str]:
    """With no case, accents or punctuation.

    >>> plain_words("It's a CAFÉ, well-known.")
    ['its', 'a', 'cafe', 'well', 'known']
    """
    bare = regex.sub(r"[\u0300-\u036f'\u2019]", "", unicodedata.normalize("NFKD", text.casefold()))
    return words_of(bare)


def passages(text: str) -> list[str]:
    return pieces(text, -(-len(words_of(text)) // PASSAGE_WORDS))


def pieces(text: str, most: int) -> list[str]:
    """Of about one length, cut at punctuation where there is some near.

    >>> pieces("We went out. It was cold and very dark, so we came back", 3)
    ['We went out.', 'It was cold and very dark,', 'so we came back']
    """
    costs = {found.end(): _BREAK_COSTS[found.lastgroup] for found in _BREAK.finditer(text)}
    breaks, size, cuts = list(costs), len(text) / max(most, 1), {0, len(text)}
    for aim in (size * number for number in range(1, most)):
        near = breaks[bisect(breaks, aim - size / 2) : bisect(breaks, aim + size / 2)]
        cuts.add(min(((costs[at] + abs(at - aim) / size, at) for at in near), default=(0, 0))[1])
    return list(filter(words_of, (text[a:b].strip() for a, b in pairwise(sorted(cuts)))))
