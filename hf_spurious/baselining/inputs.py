"""The source and its original, opened, with what the ledger says of them."""

import logging
from dataclasses import dataclass
from typing import Any, Self

from ..augmenting.turns import cut_once, is_cut
from ..errors import InputError
from ..interviews.options import InterviewOptions
from ..opening import Opened, open_corpus
from ..results.augmentation import COMMAND
from ..rows.corpus import Corpus
from ..sources.ledger import read_ledger
from .results import SPEC

logger = logging.getLogger("hf_spurious")

# A folder that `augment` wrote needs none of these, so with an original they are for that alone.
LAYOUT = {"audio", "path_pattern", "metadata", "metadata_key", "audio_root", "spans"}
ON_THE_HUB = {"config", "revision"}


@dataclass(frozen=True)
class Inputs:
    source: Opened[Corpus]
    original: Opened[Corpus] | None

    @classmethod
    def open(cls, source: Any, original: Any, turns: InterviewOptions, **options: Any) -> Self:
        skipped = set() if original is None else LAYOUT | ON_THE_HUB
        opened = open_corpus(source, **{k: v for k, v in options.items() if k not in skipped})
        logger.info(opened.recordings.describe())
        if original is None:
            return cls(cut_once(opened, turns)[0], None)
        before, _ = cut_once(open_corpus(original, **options | {"split": None}), turns)
        if is_cut(opened.recordings) and not is_cut(before.recordings):
            raise InputError(
                "SOURCE holds only the participant's turns, and --original the whole interviews. "
                "Pass the --turns that `augment` had."
            )
        return cls(opened, before)

    @property
    def asks_for_spec(self) -> bool:
        steps = read_ledger(self.source.recordings.source)
        return any(
            SPEC in step.settings.get("methods", ()) for step in steps if step.command == COMMAND
        )
