"""What the figures do not say: what could not be tested, and how to mend that."""

from collections import Counter
from collections.abc import Iterator

from ..errors import InputError
from ..phrasing import count, quote_all
from ..policy import Policy
from ..results import Note
from ..results.hallucination import (
    DIGITAL_SILENCE,
    DISTANT_SPEECH,
    ENVIRONMENT,
    EXPECTED,
    MUSIC,
    SILENCE,
)
from .choosing import meaning
from .harvest import LEAST_SIDE, WORD_GAP
from .slicing import Slice
from .trial import Outcome

FEW_RECORDINGS = 10


def refuse_if_empty(cut: Slice) -> None:
    if set(cut.clips) == {DIGITAL_SILENCE}:
        reasons = quote_all(dict(Counter(each.reason for each in cut.left_out).most_common()), 2)
        raise InputError(
            f"No row gives a clip: {reasons or 'each may hold words'}. Give a data set with "
            "speech in it; if its audio lies elsewhere, pass --audio-root."
        )


def missing(cut: Slice) -> dict[str, str]:
    def from_outside(category: str) -> str:
        return (
            f"Pass --sounds DIR, with such audio in DIR/{category}; or sort the data set's own "
            "non-speech with `hf-spurious categorize`."
        )

    no_speech = "No row has speech to take it from. Give a source with speech in it."
    no_gap = (
        f"None of the {count(cut.speech_rows, 'row')} read has room tone far from the voice: the "
        "clips are tightly trimmed, or their gaps are loud or digital silence. Use untrimmed "
        f"recordings, or pass --sounds DIR with room tone in DIR/{SILENCE}."
    )
    reasons = {
        SILENCE: no_gap if cut.voices else no_speech,
        MUSIC: from_outside(MUSIC),
        ENVIRONMENT: from_outside(ENVIRONMENT),
        DISTANT_SPEECH: no_speech,
    }
    return {name: reasons[name] for name in EXPECTED if name not in map(meaning, cut.clips)}


def notes(cut: Slice, outcome: Outcome | None, policy: Policy) -> Iterator[Note]:
    if outcome:
        yield from _on_the_recogniser(cut, outcome, policy)
    if cut.untested:
        yield Note(
            kind="may_hold_words",
            text=f"Not tested: {quote_all(dict.fromkeys(cut.untested))}. They may hold real words. "
            'They are tested once the policy\'s [decisions] keeps them, as "empty" or "tag".',
        )


def _on_the_recogniser(cut: Slice, outcome: Outcome, policy: Policy) -> Iterator[Note]:
    figures = outcome.figures
    if figures.is_deaf:
        yield Note(
            kind="deaf",
            text=f"The recogniser wrote words for only {figures.speech_with_text} of "
            f"{count(figures.speech_clips, 'clip')} of real speech, so low figures are no merit. "
            "Check its language, and that it takes samples between -1 and 1 at 16 kHz.",
        )
    if not figures.speech_clips:
        yield Note(
            kind="no_speech",
            text="No row has speech, so no pause is tested, nor whether the recogniser writes "
            "anything at all. Give a source with speech in it.",
        )
    elif policy.hallucination.utterances and not cut.utterances:
        yield Note(
            kind="no_pauses",
            text=f"No pause is tested: no row has a gap of {WORD_GAP} s with {LEAST_SIDE} s of "
            "speech on each side. That takes sentences, not single words.",
        )
    if lost := sum(rate.with_lost_speech for rate in figures.pauses.values()):
        yield Note(
            kind="lost_speech",
            text=f"At {count(lost, 'pause')} the recogniser lost most of the speech on one side. "
            "Words that it wrote in that speech's place are not counted as inserted.",
        )
    if outcome.unplaced:
        yield Note(
            kind="unplaced",
            text=f"No pause was opened in {count(outcome.unplaced, 'utterance')} whose two sides "
            "the recogniser reads as nothing, or quite unlike the whole.",
        )
    if few := [
        name
        for name, rate in figures.clips.items()
        if rate.recordings < min(FEW_RECORDINGS, rate.clips)
    ]:
        yield Note(
            kind="few_recordings",
            text=f"The clips of {quote_all(few)} come from few recordings, so the intervals are "
            "wide. More files would narrow them; more clips would not.",
        )
