"""The settings of `tts`. Light enough for `--help`."""

from collections.abc import Mapping
from typing import Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from ...interviews.options import NameOrPath
from ..text_options import TextOptions
from ..voice.options import VoiceOptions

ENGLISH_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
LONGEST_CUE = 400  # characters


class TtsOptions(TextOptions, VoiceOptions):
    language_model: NameOrPath = Field(
        default=ENGLISH_MODEL,
        description="The causal language model that learns the transcripts.",
        title="MODEL",
    )
    tts_engine: Literal["piper", "pocket-tts"] = Field(
        default="piper",
        description="piper, a fixed voice that is then converted; or pocket-tts, which clones.",
    )
    tts_model: NameOrPath | None = Field(
        default=None,
        description="A Piper voice or its .onnx file; or a language of pocket-tts or its .yaml "
        "file. By default it is English.",
        title="MODEL",
    )
    cue: tuple[str, ...] = Field(
        default=(),
        description="What marks a class's speech, for the prompts in training. May be repeated.",
        title="LABEL=TEXT",
    )
    tts_ratio: float = Field(
        default=1, gt=0, le=20, description="New rows for each real training row."
    )
    tts_steps: int | None = Field(
        default=None,
        ge=1,
        description="Steps of fine-tuning. By default three to five passes, and at most 400.",
    )

    @field_validator("cue", mode="before")
    @classmethod
    def _as_pairs(cls, cues: Any) -> Any:
        if isinstance(cues, Mapping):
            return [f"{label}={text}" for label, text in cues.items()]
        return [cues] if isinstance(cues, str) else cues

    @field_validator("cue")
    @classmethod
    def _are_pairs(cls, cues: tuple[str, ...]) -> tuple[str, ...]:
        if not all(cue.partition("=")[2].strip() and len(cue) <= LONGEST_CUE for cue in cues):
            raise ValueError(f"Write each as LABEL=TEXT, in at most {LONGEST_CUE} characters")
        return cues

    @model_validator(mode="after")
    def _clones_with_consent(self) -> Self:
        if self.tts_engine == "pocket-tts":
            self.require_consent("pocket-tts")
        return self
