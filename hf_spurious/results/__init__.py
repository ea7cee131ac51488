"""The parts of a report that the earlier stages write."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict
from pydantic_core import to_json, to_jsonable_python

Verdict = Literal["flagged", "inconclusive", "no_evidence"]
Grouping = Literal["speaker", "session", "recording", "cluster"]


class Record(BaseModel):
    # A command uses few of the records, so each is built when it is first needed.
    model_config = ConfigDict(frozen=True, allow_inf_nan=False, defer_build=True)


class Result:
    """What a public function gives back. Its `str` is what the command prints."""

    def to_dict(self) -> dict[str, Any]:
        plain: dict[str, Any] = to_jsonable_python(self)
        return plain

    def to_json(self) -> str:
        """What `--json` prints."""
        return to_json(self.to_dict(), indent=2, ensure_ascii=True, inf_nan_mode="null").decode()

    def __repr__(self) -> str:
        """A notebook shows the summary, and not every field. A dataclass needs `repr=False`."""
        return str(self)


class Note(Record):
    """Something that a reader should know, and that does not change the verdict."""

    kind: str
    text: str


class HubOrigin(Record):
    """The state of a Hub repository that was read."""

    repo: str
    revision: str | None = None  # as asked for
    commit: str
    conversion_commit: str | None = None  # if its Parquet conversion was read in its place
    partial: bool = False  # whether that conversion is cut short


class Filter(Record):
    """One `--where`."""

    column: str
    values: list[str]
    keeps: bool = True  # False for `!=`
    is_private: bool = False  # the values may be speakers or files, so no card shows them


class SideTable(Record):
    """One `--metadata`, and how it fitted the recordings."""

    name: str
    key: str
    rows: int
    unmatched_rows: int  # of the table, naming no recording


class Sampling(Record):
    """What a sample was drawn from."""

    max_rows: int | None  # as asked for; None if the size of the download set it
    rows: int | None  # None if they could not be counted without a download
    classes: dict[str, int]  # of the rows whose labels were read
    unlabelled: int = 0  # of those too


class NonSpeech(Record):
    speech_hours: float
    share_of_speech: float | None
    clips_share_of_speech: float | None
    leading_s: float | None
    trailing_s: float | None


class Review(Record):
    """What a listener heard of the non-speech, and what was dropped for it."""

    recordings: int  # with any decision
    non_speech_seconds: float  # before any was dropped
    audited_seconds: float
    speech_seconds: float
    noisy_seconds: float
    dropped_recordings: dict[str, int]
    uneven_classes: list[str]  # in which more was dropped than chance explains
    unmatched: int  # decisions about no row of this run


class Acceptance(Record):
    """A finding that the publisher knows of, and releases all the same."""

    name: str
    reason: str


class Finding(Record):
    probe: str
    kind: str
    classes: list[str]
    text: str
    next_step: str
    auc: float
    measurement: str | None = None
    band_hz: tuple[float, float] | None = None
    explained_by: str | None = None
    retested: bool = True


class ClassResult(Record):
    groups: int
    auc: float
    p_value: float
    flagged: bool
    detectable_auc: float


class ProbeResult(Record):
    """The figures are those of the strongest class. They are None if there was nothing to fit."""

    auc: float | None = None
    ci: tuple[float, float] | None = None
    p_value: float | None = None
    level: float | None = None
    flagged: bool = False
    strongest_class: str | None = None
    measurement: str | None = None
    rows: int
    classes: dict[str, ClassResult] = {}
    remark: str = ""


class Predictions(Record):
    """The user's own model. `remaining_auc` is among recordings of like non-speech score."""

    text: str
    rows: int = 0
    auc: float | None = None
    ci: tuple[float, float] | None = None
    remaining_auc: float | None = None
    remaining_ci: tuple[float, float] | None = None
