"""Which column is the transcript."""

from collections.abc import Iterable

from ..column_names import ID_ENDINGS, name_words
from .columns import Columns, find_column, named, only, refuse_if_nested

TEXT_NAMES = ("text", "transcript", "transcription", "sentence")
TEXT_WORDS = {*TEXT_NAMES, "transcripts", "txt", "wrd", "words", "orthography"}
ABOUT_TEXT = {*ID_ENDINGS, "n", "count", "len", "length", "domain", "type", "path", "file", "has"}
OLD = "replaced_"  # before the name of a transcript that we changed


def choose_text(columns: Columns, asked: str | None, nested: Iterable[str] = ()) -> str | None:
    """None if there are no transcripts."""
    if asked is not None:
        is_declined = asked.lower() == "none" and asked not in columns
        return None if is_declined else find_column(columns, asked, "--text")
    candidates = named(columns, TEXT_NAMES) or [name for name in columns if is_like_text(name)]
    if not candidates:
        refuse_if_nested(named(nested, TEXT_NAMES), "transcript", "--text")
    return only(candidates, "the transcript", "--text") if candidates else None


def is_like_text(name: str) -> bool:
    """Such as `normalized_text`, but not `sentence_id`, or our own copy of an old transcript."""
    words = set(name_words(name))
    return bool(words & TEXT_WORDS) and not (words & ABOUT_TEXT or name.startswith(OLD))
