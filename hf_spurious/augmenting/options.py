"""What `augment` can be asked. Light enough for `--help`."""

import re
from typing import Any, Literal, get_args

from pydantic import Field, field_validator

from ..interviews.options import InterviewOptions
from .tts.options import TtsOptions

Method = Literal["background", "voice", "tts", "spec"]
METHODS: tuple[Method, ...] = get_args(Method)


class AugmentOptions(TtsOptions, InterviewOptions):
    method: tuple[Method, ...] = Field(
        default=(),
        title="M",
        description="background, voice, tts or spec. Repeat it, or use commas, to combine them.",
        validate_default=True,
    )
    hold_out: float = Field(
        default=0.25,
        title="SHARE",
        ge=0,
        le=0.5,
        description="For tts with no labelled test split: the speakers that it must not read.",
    )

    @field_validator("method", mode="before")
    @classmethod
    def _in_one_order(cls, value: Any) -> Any:
        texts = value if isinstance(value, list | tuple | set) else [value]
        names = set(re.findall(r"[^\s,+]+", " ".join(map(str, texts)).lower()))
        if not names or names - {*METHODS}:
            raise ValueError(f"Give --method one or more of: {', '.join(METHODS)}")
        return [name for name in METHODS if name in names]
