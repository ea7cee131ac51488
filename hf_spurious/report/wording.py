"""Sentences that the terminal and the page share."""

from typing import TYPE_CHECKING

from ..phrasing import count, quote
from ..results import ProbeResult

if TYPE_CHECKING:
    from .model import Data, Report

VERDICT_WORDS = {"flagged": "Flagged", "inconclusive": "Inconclusive", "no_evidence": "No evidence"}
HEADLINES = {
    "flagged": "{} can be predicted without hearing the speech.",
    "inconclusive": "This data cannot settle the question for {}.",
    "no_evidence": "Found no shortcut to {} outside the speech.",
}


def headline(report: "Report") -> str:
    is_folder = report.data.label == "folder"
    label = "the class folder" if is_folder else f"the column {quote(report.data.label)}"
    sentence = HEADLINES[report.verdict].format(label)
    return sentence[0].upper() + sentence[1:]


def p_value(value: float) -> str:
    return "<0.001" if value < 0.001 else f"{value:.3f}"


def figures(result: ProbeResult) -> str:
    if result.auc is None or result.ci is None or result.p_value is None:
        return result.remark
    low, high = result.ci
    p = p_value(result.p_value)
    best = [quote(result.strongest_class)] * (len(result.classes) > 2) + [result.measurement]
    parts = [f"AUC {result.auc:.2f} ({low:.2f}-{high:.2f})", f"p{'=' * p[0].isdigit()}{p}", *best]
    return ", ".join(filter(None, parts))


def what_was_read(data: "Data") -> str:
    column = f" in {quote(data.group)}" if data.group else ""
    split = f" of {quote(data.split)}" if data.split else ""
    chunks = f"; {data.chunk_seconds:g} s chunks" if data.chunk_seconds else ""
    return (
        f"{count(data.rows, 'row')}{split}; audio in {quote(data.audio)}; "
        f"{count(len(data.classes), 'class')} in {quote(data.label)}; "
        f"{count(data.groups, data.grouping)}{column}{chunks}."
    )
