"""The source and its original, opened, with what the ledger says of them."""

import logging
from dataclasses import dataclass
from typing import Any, Self

from ..errors import InputError
from ..interviews.keeping import with_participant
from ..interviews.options import InterviewOptions
from ..opening import Opened, open_corpus
from ..results.augmentation import COMMAND
from ..rows.corpus import Corpus
from ..sources.ledger import Step, read_ledger
from .results import BACKGROUND

logger = logging.getLogger("hf_spurious")

# A folder that `augment` wrote needs none of these, so with an original they are for that alone.
LAYOUT = {"audio", "path_pattern", "metadata", "metadata_key", "audio_root", "spans"}
ON_THE_HUB = {"config", "revision"}


@dataclass(frozen=True)
class Inputs:
    source: Opened[Corpus]
    original: Opened[Corpus] | None
    steps: list[Step]  # of `augment`
    stale_columns: set[str]  # that hold an interviewer's words too

    @classmethod
    def open(cls, source: Any, original: Any, turns: InterviewOptions, **options: Any) -> Self:
        skipped = set() if original is None else LAYOUT | ON_THE_HUB
        opened = open_corpus(source, **{k: v for k, v in options.items() if k not in skipped})
        logger.info(opened.recordings.describe())
        steps = [step for step in read_ledger(opened.recordings.source) if step.command == COMMAND]
        before = None if original is None else open_corpus(original, **options | {"split": None})
        was_cut = any(step.facts.get("participant") for step in made_by(BACKGROUND, steps))
        if before and was_cut and turns.turns is None:
            raise InputError(
                "SOURCE holds only the participant's turns, and --original the whole interviews. "
                "Pass the --turns that `augment` had."
            )
        cut, kept = with_participant(before or opened, turns)
        stale = set(kept.stale_columns if kept else ())
        for sentence in kept.sentences() if kept else ():
            logger.info(sentence)
        for step in steps:
            stale.update((step.facts.get("participant") or {}).get("stale_columns", ()))
        return cls(opened, cut, steps, stale) if before else cls(cut, None, steps, stale)


def made_by(method: str, steps: list[Step]) -> list[Step]:
    return [step for step in steps if method in step.settings.get("methods", ())]
