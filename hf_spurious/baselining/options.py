"""The options of `baseline`. Light enough for `--help`."""

from typing import ClassVar, Literal

from pydantic import Field

from ..augmenting.text_options import TextOptions
from ..interviews.options import InterviewOptions, NameOrPath

MODELS = "recogniser", "acoustic_encoder", "speech_encoder", "text_encoder"


class ClassifierOptions(TextOptions):
    is_hurried: ClassVar[bool] = True  # only a text encoder reads these transcripts

    recogniser: NameOrPath = Field(
        default="openai/whisper-tiny",  # the larger ones take most of a run on a laptop
        description=TextOptions.model_fields["recogniser"].description,
        title="MODEL",
    )
    classifier: Literal["acoustic", "fused", "both"] = Field(
        default="both", description="acoustic, fused or both."
    )
    spec: bool = Field(default=False, description="Add a line that trains with SpecAugment.")
    acoustic_encoder: NameOrPath = Field(
        default="openai/whisper-base",
        description="The acoustic classifier's Whisper.",
        title="MODEL",
    )
    speech_encoder: NameOrPath = Field(
        default="facebook/wav2vec2-base-960h",
        description="The fused classifier's wav2vec 2.0, HuBERT, WavLM or Whisper.",
        title="MODEL",
    )
    text_encoder: NameOrPath = Field(
        default="sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
        description="The fused classifier's text encoder.",
        title="MODEL",
    )
    trust_remote_code: bool = Field(
        default=False, description="Run the code in the text encoder's repository, as mGTE needs."
    )
    fine_tune: bool = Field(
        default=False, description="Train the encoders too. Slow without a GPU."
    )
    folds: int = Field(default=5, ge=3, le=100, description="Folds, with no held-out split.")
    seeds: int = Field(
        default=5, ge=2, le=1000, description="Repeats, whose spread widens the intervals."
    )
    max_epochs: int = Field(default=30, ge=1, le=10_000, description="Epochs at most.")


class BaselineOptions(ClassifierOptions, InterviewOptions):
    """All of them."""
