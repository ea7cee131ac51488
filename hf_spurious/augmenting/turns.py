"""Whether a corpus holds only the participant's turns: cut now, or by an earlier `augment`."""

import logging
from typing import Any

from ..errors import InputError
from ..interviews.keeping import with_participant
from ..interviews.options import InterviewOptions
from ..interviews.results import Kept
from ..opening import Opened
from ..rows.corpus import Corpus
from ..sources.ledger import read_ledger

logger = logging.getLogger("hf_spurious")

PARTICIPANT = "participant"  # among a step's facts: its `Kept`


def cut_once(
    opened: Opened[Corpus], options: InterviewOptions
) -> tuple[Opened[Corpus], Kept | None]:
    """Marks tell the times of the whole interview, so in a cut one they would keep other parts."""
    if options.turns is not None and is_cut(opened.recordings):
        raise InputError(
            "`augment` has already kept only the participant's turns in this data set. "
            "Leave out --turns."
        )
    cut, kept = with_participant(opened, options)
    for sentence in kept.sentences() if kept else ():
        logger.info(sentence)
    return cut, kept


def is_cut(corpus: Corpus) -> bool:
    return bool(corpus.edits or _earlier_cuts(corpus))


def may_quote_interviewer(corpus: Corpus, transcripts: str) -> bool:
    """Whether that column was written for the whole interviews, and the audio is now less."""
    earlier = (transcripts in kept["stale_columns"] for kept in _earlier_cuts(corpus))
    return bool(corpus.edits) or any(earlier)


def _earlier_cuts(corpus: Corpus) -> list[dict[str, Any]]:
    return [kept for step in read_ledger(corpus.source) if (kept := step.facts.get(PARTICIPANT))]
