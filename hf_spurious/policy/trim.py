"""The policy's [trim]."""

from typing import Any

from pydantic import Field, field_validator

from ..settings import ValidatedSettings


class TrimPolicy(ValidatedSettings):
    pad_ms: float = Field(
        default=200.0,
        title="MS",
        ge=0,
        le=10_000,
        description="Silence left before and after the speech.",
    )
    untrimmed_share: float = Field(
        default=0.05,
        title="SHARE",
        ge=0,
        le=1,
        description="Of each class, the clips that keep their edges.",
    )
    pad_with_silence: bool = Field(
        default=False, description="Fill an edge shorter than the pad with digital silence."
    )
    times: tuple[str, ...] = Field(
        default=(),
        title="COL[:UNIT]",
        description="Columns of time stamps to shift: COL, COL:ms or COL:samples.",
    )

    @field_validator("times", mode="before")
    @classmethod
    def _split_names(cls, value: Any) -> Any:
        texts = [value] if isinstance(value, str) else value
        if not isinstance(texts, list | tuple) or not all(isinstance(t, str) for t in texts):
            return value
        return [name.strip() for text in texts for name in text.split(",") if name.strip()]
