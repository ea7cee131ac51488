"""Where the turns come from, and whose are kept. Light enough for `--help`."""

import os
from typing import Any, Self

from pydantic import Field, field_validator, model_validator

from ..settings import ValidatedSettings

PYANNOTE, DEFAULT_PIPELINE = "pyannote", "pyannote/speaker-diarization-community-1"


class InterviewOptions(ValidatedSettings):
    turns: str | None = Field(
        default=None,
        description="Keep only the participant's turns. A file or folder of marks that name the "
        "speakers (RTTM, CHAT, TextGrid, a table), or pyannote, or pyannote=MODEL.",
        title="PATH|pyannote",
    )
    participant: tuple[str, ...] = Field(
        default=(),
        description="The participant's name in those marks, or a column of such names. May be "
        "repeated. By default it is inferred.",
        title="NAME",
    )

    @field_validator("turns", mode="before")
    @classmethod
    def _as_text(cls, turns: Any) -> Any:
        return os.fspath(turns) if isinstance(turns, os.PathLike) else turns

    @field_validator("participant", mode="before")
    @classmethod
    def _as_several(cls, names: Any) -> Any:
        return (names,) if isinstance(names, str) else names or ()

    @model_validator(mode="after")
    def _names_need_marks(self) -> Self:
        if self.participant and (self.turns is None or self.pipeline):
            raise ValueError(
                "--participant is a name in your own marks. Give their file or folder with --turns"
            )
        return self

    @property
    def pipeline(self) -> str | None:
        """pyannote's, unless the turns are the user's marks."""
        kind, _, model = (self.turns or "").partition("=")
        return (model or DEFAULT_PIPELINE) if kind.lower() == PYANNOTE else None
