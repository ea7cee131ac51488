"""What was done to a data set's non-speech, and a description that needs no label."""

import os
from typing import Any, Literal

from pydantic import Field

from . import HubOrigin, NonSpeech, Record, Result
from .augmentation import Augmentation
from .categories import CategoryFacts
from .hallucination import Figures
from .trim import TrimFacts


class Statement(Record):
    """All but `declared` was recorded by the commands that wrote the data set."""

    trim: TrimFacts | None = None
    categories: CategoryFacts | None = None
    hallucination: list[Figures] = Field(default=[])
    is_enhanced: bool = False
    augmentation: Augmentation | None = None
    rows_written: int | None = None  # if the data set no longer has that many
    is_of_more_rows: bool = False  # than were measured with it
    declared: dict[str, str] = Field(default={})


class Described(Record):
    """Its fields mean what they do in a report's `data`. None names a speaker, file or path."""

    hub: HubOrigin | None
    configs: list[str]
    split: str | None
    audio: str
    has_audio_root: bool
    spans: str | None
    rows: int
    unreadable: int
    sampled_from: int | None
    is_sample: bool
    max_rows: int | None


class Description(Result, Record):
    """The non-speech figures and the policy of a data set, with no verdict."""

    format: Literal[1] = 1
    data: Described
    non_speech: NonSpeech
    policy: Statement | None
    settings: dict[str, Any]
    versions: dict[str, str]

    def to_card(self, templates: str | os.PathLike[str] | None = None) -> str:
        """The section for a data set's card. `hf_spurious.card` puts it into one."""
        from ..card import render_section

        return render_section(self, templates)

    def __str__(self) -> str:
        return self.to_card()

    def _repr_markdown_(self) -> str:
        return self.to_card()
