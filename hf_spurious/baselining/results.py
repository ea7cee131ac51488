"""The result of `baseline`. It names no speaker and no file."""

from typing import Any, Literal

from ..results import Note, Record, Result

Classifier = Literal["acoustic", "fused"]
NONE, BACKGROUND, SPEC, ALL = "none", "background", "spec", "all"


class Figure(Record):
    value: float
    ci: tuple[float, float]  # 95%


class Gain(Record):
    """Its intervals are paired, and hold for all the gains of a result at once."""

    over: str
    micro_f1: Figure
    auc: Figure


class Line(Record):
    classifier: Classifier
    name: str
    methods: list[str]
    rows: int  # that some fit may train on
    micro_f1: Figure
    auc: Figure
    f1: dict[str, Figure | None]  # None for a class with no held-out row
    non_speech_auc: Figure | None  # None with too little non-speech
    gain: Gain | None


class HeldOut(Record):
    kind: Literal["split", "folds"]
    folds: int  # 1 for a split
    rows: int
    speakers: int
    families: int


class Baseline(Result, Record):
    format: int = 1
    version: str
    settings: dict[str, Any]
    held_out: HeldOut
    window_seconds: dict[Classifier, float]
    lines: list[Line]
    helped: bool | None  # whether any gain is beyond noise; None with nothing to compare
    answer: str
    notes: list[Note]

    def line(self, classifier: Classifier, name: str) -> Line:
        return {(each.classifier, each.name): each for each in self.lines}[classifier, name]

    def __str__(self) -> str:
        from .terminal import summary

        return summary(self)
