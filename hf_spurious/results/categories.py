"""What a run did, as the ledger keeps it. It is published, so it names no speaker, file or path."""

from pydantic import BaseModel

from ..policy.categories import Decision

COMMAND = "categorize"


class Amount(BaseModel, frozen=True):
    clips: int = 0
    seconds: float = 0


class Category(BaseModel, frozen=True):
    """What was found is kept, held out or dropped."""

    decision: Decision
    transcript: str | None  # "" or the tag; None if it is dropped, or there are no transcripts
    found: Amount = Amount()  # whole clips and gaps
    gaps: Amount = Amount()  # of those found
    kept: Amount = Amount()  # in training
    held_out: Amount = Amount()  # in test or validation, and not in training
    dropped: Amount = Amount()  # in no split. A dropped gap is still part of its recording


class CategoryFacts(BaseModel, frozen=True):
    """The facts of the ledger's step. Hours and shares are of the training rows as written."""

    format: int = 1
    categories: dict[str, Category]
    tagger: str | None = None  # its name on the Hub, or "a local model"; None if none was used
    by_tagger: int = 0  # clips and gaps whose category is the tagger's
    by_column: int = 0  # ... that the publisher declared in a column
    by_listener: int = 0  # ... that a listener gave, "speech" included
    has_transcripts: bool
    has_test_split: bool
    speech_hours: float
    share_of_speech: float | None  # pause and edge hours over speech hours; None with no speech
    clips_share_of_speech: float | None  # kept non-speech clips over speech hours
    target_share: float | None = None
    is_target_reached: bool | None = None  # None with no target
