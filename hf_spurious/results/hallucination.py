"""The result of the test. `Figures` may be published; the rest stays with the user."""

from typing import Literal

from . import Note, Record, Result

COMMAND = "hallucination"  # a ledger's step with a "model" setting has `Figures` for its facts
SILENCE, DIGITAL_SILENCE, DISTANT_SPEECH = "silence", "digital_silence", "distant_speech"
MUSIC, ENVIRONMENT = "music", "environment"
EXPECTED = (SILENCE, DIGITAL_SILENCE, MUSIC, ENVIRONMENT, DISTANT_SPEECH)

Interval = tuple[float, float]  # 95%
Origin = Literal["gap", "rebuilt", "zeros", "mixed", "row", "sounds"]


class ClipRate(Record):
    """Of clips with no speech, those that yield any text."""

    clips: int
    recordings: int
    with_text: int
    share: float
    ci: Interval


class PauseRate(Record):
    """Of long pauses in real utterances, the words that were inserted there."""

    pauses: int
    recordings: int
    with_words: int
    share: float
    share_ci: Interval
    words: int
    words_per_pause: float
    ci: Interval
    with_lost_speech: int = 0  # pauses; words in the place of that speech are not counted


class Model(Record):
    kind: Literal["hub", "local", "function"]
    name: str | None  # on the Hub; a path or a function's name may be private
    id: str  # tells one model's figures from another's
    revision: str | None = None
    language: str | None = None


class Figures(Record):
    """Holds no transcript, path or speaker."""

    format: int = 1
    model: Model
    seed: int
    clip_seconds: float
    pause_seconds: float
    allowed_tags: list[str]
    clips: dict[str, ClipRate]
    pauses: dict[str, PauseRate]
    speech_clips: int  # real speech, to see that the recogniser writes at all
    speech_with_text: int

    @property
    def is_deaf(self) -> bool:
        """If so, low figures are no merit."""
        return 2 * self.speech_with_text < self.speech_clips


class Example(Record):
    category: str
    text: str  # what was hallucinated
    times: int  # in this category
    source: str | None = None  # the row or the sound file
    clip: str | None = None  # its name in the slice; None for a pause
    before: str = ""  # the words around a pause
    after: str = ""


class LeftOut(Record):
    name: str
    reason: str


class Hallucination(Result, Record):
    format: int = 1
    slice: dict[str, dict[Origin, int]]  # the clips of each category, by how they were made
    missing: dict[str, str]  # why a category has no clips, and how to get some
    figures: Figures | None  # None with no model
    examples: list[Example]
    left_out: list[LeftOut]
    notes: list[Note]

    def __str__(self) -> str:
        from .hallucination_words import summary

        return summary(self)
