"""`report.json` as a typed model. docs/report.md describes each key."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

from pydantic import ConfigDict, Field, ValidationError

from ..errors import InputError
from ..phrasing import quote
from ..results import (
    Acceptance,
    Filter,
    Finding,
    Grouping,
    HubOrigin,
    NonSpeech,
    Note,
    Predictions,
    ProbeResult,
    Record,
    Result,
    Review,
    Sampling,
    SideTable,
    Verdict,
)
from ..results.enhancement import SideBySide
from ..results.statement import Statement
from ..saving import csv_text, save_files

if TYPE_CHECKING:
    import pandas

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
    hub: HubOrigin | None = None
    configs: list[str] = Field(default=[])
    metadata: list[SideTable] = Field(default=[])
    metadata_key: str | None = None
    unmatched: int = 0
    audio_root: str | None = None
    spans: str | None = None
    regions: str | None = None
    regions_from: str | None = None
    review: str | None = None
    where: list[Filter] = Field(default=[])
    label_map: dict[str, str | None] = Field(default={})
    threshold: float | None = None
    filtered: dict[str, int] = Field(default={})
    sample: Sampling | None = None
    classes_are_speakers: bool = False


class MeasurementResult(Record):
    probe: str
    name: str
    unit: str = ""
    auc: float | None = None
    p_value: float | None = None
    medians: dict[str, float] = Field(default={})
    flagged: bool = False
    remark: str = ""  # why it was not tested


class ClassScores(Record):
    name: str
    unit: str
    by_class: dict[str, list[float]]


class Spectra(Record):
    hertz: list[float]
    db: dict[str, list[float]]


class Comparison(Record):
    """The figures are those of the strongest class. They are None if there was nothing to fit."""

    features: str
    regions: str
    modelling: str
    encoder: str | None = None
    sees_talker: bool  # or the duration
    rows: int
    groups: int
    auc: float | None = None
    ci: tuple[float, float] | None = None
    p_value: float | None = None
    strongest_class: str | None = None
    class_aucs: dict[str, float] = Field(default={})
    remark: str = ""


class Comparisons(Record):
    lines: list[Comparison]  # the first is the `cnn` probe
    conclusions: list[str]


class Excerpt(Record):
    label: str
    wav: bytes


class Report(Result, Record):
    """The verdict of a check, with all that is needed to understand it and to repeat it."""

    model_config = ConfigDict(serialize_by_alias=True)

    schema_version: Literal[1] = Field(default=1, alias="schema")
    verdict: Verdict
    reasons: list[str]
    next_steps: list[str]
    data: Data
    probes: dict[str, ProbeResult]
    findings: list[Finding]
    accepted: list[Acceptance] = Field(default=[])
    notes: list[Note]
    non_speech: NonSpeech
    predictions: Predictions | None
    comparisons: Comparisons | None = None
    review: Review | None = None
    policy: Statement | None = None
    side_by_side: SideBySide | None = None
    shown_classes: list[str]
    measurements: list[MeasurementResult]
    scores_by_class: list[ClassScores]
    spectra: Spectra | None
    settings: dict[str, Any]
    device: str
    versions: dict[str, str]
    # People share report.json, so it holds no speakers and no audio.
    recordings: dict[str, list[Any]] = Field(default={}, exclude=True)
    excerpts: list[Excerpt] = Field(default=[], exclude=True)

    @property
    def scores(self) -> "pandas.DataFrame":
        """A row for each recording: its name, label, group, scores, and why it went unused."""
        import pandas

        if not self.recordings:
            raise InputError("report.json holds no recordings. Read the scores.csv beside it.")
        return pandas.DataFrame(self.recordings)

    @property
    def exit_code(self) -> int:
        return EXIT_CODES[self.verdict]

    def to_html(self) -> str:
        from .page import page  # matplotlib is slow to import

        return page(self)

    def to_card(self, templates: str | os.PathLike[str] | None = None) -> str:
        """The section for a data set's card. `hf_spurious.card` puts it into one."""
        from ..card import render_section

        return render_section(self, templates)

    def save(self, folder: str | os.PathLike[str]) -> Path:
        """Write `report.json`, `scores.csv`, `report.html` and `card.md`, and give the folder."""
        files = {"report.json": self.to_json() + "\n", "report.html": self.to_html()}
        if self.recordings:
            files["scores.csv"] = csv_text(self.recordings)
        return save_files(folder, files | {"card.md": self.to_card()})

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        try:
            return cls.model_validate_json(Path(path).expanduser().read_bytes())
        except OSError as error:
            raise InputError(
                f"Cannot read {quote(path)}: {error.strerror}. "
                "Pass the report.json that `check --out DIR` wrote."
            ) from error
        except ValidationError as error:
            raise InputError(
                f"{quote(path)} is not a report that this version can read. "
                "Pass the report.json of a check, or upgrade hf-spurious."
            ) from error

    def __str__(self) -> str:
        from .terminal import summary

        return summary(self).plain

    def _repr_html_(self) -> str:
        from .page import notebook_view

        return notebook_view(self)
