"""Where transcripts come from. Light enough for `--help`."""

from typing import ClassVar

from pydantic import Field

from ..interviews.options import NameOrPath
from ..settings import ValidatedSettings


class TextOptions(ValidatedSettings):
    is_hurried: ClassVar[bool] = False  # see `load_recogniser`

    text: str | None = Field(
        default=None,
        description="The column of the transcripts, or 'none'. By default it is inferred.",
        title="COL",
    )
    recogniser: NameOrPath = Field(
        default="openai/whisper-small",
        description="The Whisper that makes transcripts where there are none.",
        title="MODEL",
    )
    language: str | None = Field(
        default=None, description="For Whisper, which otherwise guesses.", title="CODE"
    )
