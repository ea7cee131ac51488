"""Whether a text is in the voice's language. In another, the voice would speak nonsense."""

from functools import cache
from typing import Any

from ...extras import need

LEAST_ODDS = 0.02  # of the voice's language against the likeliest; a few words say little
JUDGED = 2000  # characters
SPELLINGS = {"cmn": "zh", "nb": "no"}  # eSpeak's codes


def other_language(text: str, language: str) -> str | None:
    """The code of the language that it is clearly in, if that is not `language`.

    >>> other_language("Der Junge steht auf dem Hocker und nimmt sich einen Keks.", "en")
    'de'
    """
    chances = dict(identifier().rank(text[:JUDGED]))
    likeliest, own = next(iter(chances)), chances.get(SPELLINGS.get(language, language))
    return likeliest if own is not None and own < LEAST_ODDS * chances[likeliest] else None


@cache
def identifier() -> Any:
    langid = need("py3langid.langid", "tts", "The method tts")
    return langid.LanguageIdentifier.from_model_file(langid.MODEL_FILE, norm_probs=True)
