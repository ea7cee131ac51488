"""Everything that can change a result, in one validated model."""

import os
import reprlib
import tomllib
from difflib import get_close_matches
from pathlib import Path
from typing import Any, Literal, Self, get_args

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)

from .detector_names import DEFAULT, DETECTORS
from .errors import InputError
from .phrasing import quote

SHORTEST_CHUNK_SECONDS = 0.25


class ValidatedSettings(BaseModel):
    """Frozen values whose errors read as one line."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    def __init__(self, /, **values: Any) -> None:
        try:
            super().__init__(**values)
        except ValidationError as error:
            raise InputError(" ".join(map(self._explain, error.errors()))) from None

    @field_validator("*", mode="before")
    @classmethod
    def _true_is_no_number(cls, value: Any, info: ValidationInfo) -> Any:
        kind = cls.model_fields[info.field_name or ""].annotation
        if isinstance(value, bool) and {int, float} & {kind, *get_args(kind)}:
            raise ValueError("Give a number")
        return value

    @classmethod
    def _explain(cls, problem: Any) -> str:
        message = problem["msg"].removeprefix("Value error, ")
        if not problem["loc"]:
            return f"{message}."
        name = str(problem["loc"][0])
        if problem["type"] != "extra_forbidden":
            return f"The setting {name} cannot be {reprlib.repr(problem['input'])}. {message}."
        choices = get_close_matches(name, cls.model_fields) or cls.model_fields
        return f"There is no setting {quote(name)}. Use one of: {', '.join(choices)}."


class DetectorSettings(ValidatedSettings):
    """How speech is told from non-speech."""

    detector: str | None = Field(
        default=None,
        description=f"One of {', '.join(DETECTORS)}. By default {DEFAULT}. "
        "NAME=MODEL picks the weights, and A+B joins two.",
    )
    second_pass: bool = Field(
        default=False, description="Detect again in the non-speech, levelled anew."
    )
    speech_threshold: float = Field(
        default=0.2, title="P", gt=0, lt=1, description="Speech starts at this probability."
    )
    silence_threshold: float = Field(
        default=0.05, title="P", gt=0, lt=1, description="Speech ends under this probability."
    )
    guard_before: float = Field(
        default=0.1, title="S", ge=0, le=10, description="Seconds left out before speech."
    )
    guard_after: float = Field(
        default=0.25, title="S", ge=0, le=10, description="Seconds left out after speech."
    )
    min_gap: float = Field(
        default=0.15,
        title="S",
        ge=0,
        le=60,
        description="Seconds that a gap must last, less its guards.",
    )
    foreground: Literal["speech", "sound"] = Field(
        default="speech",
        title="KIND",
        description="'sound' leaves out every loud event too: for coughs, breaths, held vowels.",
    )

    @model_validator(mode="after")
    def _thresholds_are_in_order(self) -> Self:
        if self.silence_threshold > self.speech_threshold:
            raise ValueError(
                f"silence_threshold ({self.silence_threshold}) is above speech_threshold "
                f"({self.speech_threshold}). Lower silence_threshold too"
            )
        return self


class TrainerSettings(ValidatedSettings):
    """The chunk CNN and its cross-validation."""

    channels: int = Field(default=80, ge=1, le=1024, description="Channels of the convolution.")
    projection_size: int = Field(
        default=128, ge=1, le=2048, description="Width of the hidden layer."
    )
    patience: int = Field(default=5, ge=1, description="Epochs with no gain before training stops.")
    max_epochs: int = Field(default=80, ge=1, le=10_000, description="Epochs at most.")
    folds: int = Field(default=8, ge=3, le=100, description="Folds of the cross-validation.")
    seeds: int = Field(default=10, ge=1, le=1000, description="Repeats of the cross-validation.")
    seed: int = Field(default=0, ge=0, lt=2**32, description="One seed gives one result.")


class ChunkSettings(ValidatedSettings):
    chunk_seconds: float | None = Field(
        default=None,
        title="S",
        ge=SHORTEST_CHUNK_SECONDS,
        le=60,
        description="Length of a chunk. By default it adapts to the data.",
    )


class Settings(TrainerSettings, ChunkSettings, DetectorSettings):
    """The settings of a check. docs/settings.md describes each.

    >>> Settings(folds=5).folds
    5
    """

    probes: tuple[str, ...] | None = Field(
        default=None,
        title="A,B",
        min_length=1,
        description="The probes to run, with commas. By default all.",
    )

    @field_validator("probes", mode="before")
    @classmethod
    def _split_names(cls, value: Any) -> Any:
        return value.replace(",", " ").lower().split() if isinstance(value, str) else value

    @classmethod
    def load(cls, base: "Settings | str | os.PathLike[str] | None" = None, **changes: Any) -> Self:
        """Settings from a TOML file or from other settings, with `changes` on top."""
        if isinstance(base, Settings):
            return cls(**base.model_dump() | changes)
        values = {} if base is None else read_toml(Path(base), "settings file", "folds = 5")
        return cls(**values | changes)


def read_toml(path: Path, what: str, example: str) -> dict[str, Any]:
    try:
        return _with_plain_keys(tomllib.loads(path.expanduser().read_text(encoding="utf-8-sig")))
    except (OSError, ValueError, RecursionError) as error:
        raise InputError(
            f"Cannot read the {what} {quote(path)}: {error}. "
            f"It must be TOML in UTF-8, with lines such as: {example}"
        ) from error


def _with_plain_keys(table: dict[str, Any]) -> dict[str, Any]:
    plain = {
        name.lower().replace("-", "_"): _with_plain_keys(value)
        if isinstance(value, dict)
        else value
        for name, value in table.items()
    }
    if len(plain) < len(table):
        raise ValueError("it gives one key in two spellings")
    return plain
