"""The policy's [hallucination]."""

from pydantic import Field

from ..settings import ValidatedSettings


class HallucinationPolicy(ValidatedSettings):
    """The longest clip, and an utterance with the longest pause, fit Whisper's 30 s."""

    clips_each: int = Field(
        default=50, ge=1, le=500, description="Clips of each category, at most."
    )
    clip_seconds: float = Field(
        default=5.0, title="S", ge=1, le=30, description="A clip's length, at most."
    )
    utterances: int = Field(
        default=30, ge=0, le=500, description="Utterances that get a pause of each category."
    )
    pause_seconds: float = Field(
        default=5.0, title="S", ge=1, le=15, description="The length of that pause."
    )
