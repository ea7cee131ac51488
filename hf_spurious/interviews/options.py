"""Where the turns come from, and whose are kept. Light enough for `--help`."""

import os
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from ..settings import ValidatedSettings

PYANNOTE, DEFAULT_PIPELINE = "pyannote", "pyannote/speaker-diarization-community-1"
NameOrPath = Annotated[
    str, BeforeValidator(lambda own: os.fspath(own) if isinstance(own, os.PathLike) else own)
]


class InterviewOptions(ValidatedSettings):
    turns: NameOrPath | None = Field(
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
