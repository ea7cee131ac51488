"""`report.json` as a typed model. docs/report.md describes each key."""

import os
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import ConfigDict, Field, ValidationError

from ..errors import InputError
from ..phrasing import quote
from ..results import Finding, Grouping, Note, ProbeResult, Record, Verdict
from .saving import prepare_folder, write_atomically

EXIT_CODES: dict[Verdict, int] = {"no_evidence": 0, "flagged": 1, "inconclusive": 3}


class UnreadableRow(Record):
    name: str
    label: str
    reason: str


class Data(Record):
    source: str
    revision: str
    split: str | None
    path_pattern: str | None
    label_kind: str | None
    rows: int
    audio: str
    label: str
    group: str | None
    grouping: Grouping
    groups: int
    classes: dict[str, int]
    unlabelled: int
    unreadable: int
    unused: dict[str, dict[str, int]]
    untested: dict[str, str]
    chunk_seconds: float | None
    unreadable_rows: list[UnreadableRow]
    unlisted_files: list[str]


class NonSpeech(Record):
    speech_hours: float
    share_of_speech: float | None
    clips_share_of_speech: float | None
    leading_s: float | None
    trailing_s: float | None


class Report(Record):
    """The verdict of a check, with all that is needed to understand it and to repeat it."""

    model_config = ConfigDict(serialize_by_alias=True)

    schema_version: Literal[1] = Field(default=1, alias="schema")
    verdict: Verdict
    reasons: list[str]
    next_steps: list[str]
    data: Data
    probes: dict[str, ProbeResult]
    findings: list[Finding]
    notes: list[Note]
    non_speech: NonSpeech
    settings: dict[str, Any]
    device: str
    versions: dict[str, str]

    @property
    def exit_code(self) -> int:
        return EXIT_CODES[self.verdict]

    def to_dict(self) -> dict[str, Any]:
        return self.model_dump(mode="json")

    def to_json(self) -> str:
        return self.model_dump_json(indent=2, ensure_ascii=True)

    def save(self, folder: str | os.PathLike[str]) -> Path:
        """Write `report.json` into the folder, and give its path."""
        path = prepare_folder(folder) / "report.json"
        write_atomically(path, self.to_json() + "\n")
        return path

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        try:
            return cls.model_validate_json(Path(path).read_bytes())
        except (OSError, ValidationError) as error:
            raise InputError(
                f"{quote(path)} is not a report that this version can read. "
                "Pass the report.json of a check, or upgrade hf-spurious."
            ) from error

    def __str__(self) -> str:
        from .terminal import summary

        return summary(self).plain

    __repr__ = __str__
