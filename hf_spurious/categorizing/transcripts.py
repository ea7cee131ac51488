"""Whether a transcript holds words that someone said."""

import re
from collections.abc import Collection

from ..column_names import name_key
from .names import MEANINGS, SPEECH

_TAG = re.compile(r"\[[^\[\]]*\]|<[^<>]*>|\{[^{}]*\}")
_ASIDE = re.compile(r"\([^()]*\)|\*[^*]*\*|!sil\b", re.IGNORECASE)
# A transcriber heard someone speak, and could not or would not write the words.
_UNWRITTEN = re.compile(
    r"unk|unknown|oov|spn|spoken.*|speech|speaks|speaking|talking|inaudible|unintelligible|unclear"
    r"|indistinct|incomprehensible|foreign|mumbl.*|whisper.*|redacted|anonymi[sz]ed|name|pii|x{2,}"
)
LONGEST_TAG = 3  # words; a longer bracket may hold a doubtful transcript


def has_words(text: str | None, tags: Collection[str] = ()) -> bool:
    """`tags` are the policy's own.

    >>> [has_words(text) for text in ("[Music] ...", "(laughs)", "music", "(yes)", "<noise> no")]
    [False, False, True, True, True]
    """
    if not text or text.strip() in tags:
        return False
    rest = _TAG.sub(lambda tag: tag[0] * _stands_for_words(tag[0]), text)
    rest = _ASIDE.sub(
        lambda aside: aside[0] * (MEANINGS.get(name_key(aside[0]), SPEECH) == SPEECH), rest
    )
    return any(map(str.isalnum, rest))


def _stands_for_words(tag: str) -> bool:
    words = re.findall(r"[^\W_]+", tag.casefold())
    is_unwritten = any(map(_UNWRITTEN.fullmatch, words)) and not {"no", "non"} & {*words}
    return is_unwritten or len(tag.split()) > LONGEST_TAG
