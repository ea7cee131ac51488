"""The result of `score_detectors`."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from ..results import Result
from ..saving import save_files


class Figures(BaseModel):
    """Shares, averaged over recordings. None if the reference has no speech, or no non-speech."""

    model_config = ConfigDict(frozen=True)

    speech_leakage: float | None
    missed_non_speech: float | None


class Line(Figures):
    flags: str  # to paste after `hf-spurious check SOURCE`
    settings: dict[str, Any]  # the same, as arguments


class Recommended(Line):
    rule: str
    held_out: Figures | None  # of the rule, on recordings that it did not choose by


class DetectorScores(Result, BaseModel):
    """docs/vad.md describes each field."""

    model_config = ConfigDict(frozen=True)

    format: int = 1
    recordings: int
    unreadable: int
    speech_seconds: float
    non_speech_seconds: float
    detectors: dict[str, Line]
    skipped: dict[str, str]
    recommended: Recommended
    sweep: list[Line] = Field(repr=False)
    timeline: Callable[[], bytes] = Field(exclude=True, repr=False)  # draws a PNG

    def save(self, folder: str | os.PathLike[str]) -> Path:
        """Writes `vad.json` and `timeline.png`."""
        return save_files(
            folder, {"vad.json": self.to_json() + "\n", "timeline.png": self.timeline()}
        )

    def __str__(self) -> str:
        from .wording import summary

        return summary(self)
