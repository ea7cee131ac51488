"""The facts of one check, as the card's machine-readable block holds them."""

from typing import Any

from ..report.model import Data, Report
from ..results.statement import Description
from .command import repeat_command

Entry = dict[str, Any]  # plain JSON, so that the keys of a later version pass through
DIGITS = 3


def facts_of(report: Report) -> Entry:
    """Give it the public report. docs/card.md describes each key."""
    data = report.data
    return {
        "key": _key(data),
        "verdict": report.verdict,
        "probes": {
            name: {
                "auc": result.auc and round(result.auc, DIGITS),
                "ci": result.ci and [round(end, DIGITS) for end in result.ci],
                "p_value": result.p_value and float(f"{result.p_value:.{DIGITS}g}"),
                "flagged": result.flagged,
            }
            for name, result in report.probes.items()
        },
        "findings": [
            {"kind": each.kind, "classes": each.classes, "auc": round(each.auc, DIGITS)}
            for each in report.findings
        ],
        "accepted": [each.model_dump() for each in report.accepted],
        "data": {
            "hub": data.hub and data.hub.model_dump(exclude={"revision"}),
            "rows": data.rows,
            "classes": len(data.classes),
            "grouping": data.grouping,
            "groups": data.groups,
            "sample": data.sample and data.sample.model_dump(include={"rows", "max_rows"}),
        },
        "review": report.review and report.review.model_dump(),
        **non_speech_facts(report),
        "command": repeat_command(report),
        "version": report.versions.get("hf-spurious"),
    }


def non_speech_facts(subject: Report | Description) -> Entry:
    policy = subject.policy and subject.policy.model_dump(mode="json")
    trimming = policy["trim"] if policy else None
    return {
        "non_speech": subject.non_speech.model_dump() | {"trimming": trimming},
        "policy": policy,
    }


def key_of(configs: list[str], split: str | None) -> dict[str, Any]:
    """Of an entry that has no label."""
    asked: dict[str, Any] = {"label": None, "where": [], "label_map": {}, "threshold": None}
    return {"configs": sorted(configs), "split": split, **asked}


def _key(data: Data) -> dict[str, Any]:
    """What was asked of the data. The order in which it was asked makes no other question."""
    filters = sorted({(f.column, f.keeps, tuple(sorted(set(f.values)))) for f in data.where})
    return key_of(data.configs, data.split) | {
        "label": data.label,
        "where": [
            {"column": column, "keeps": keeps, "values": list(values)}
            for column, keeps, values in filters
        ],
        "label_map": dict(sorted(data.label_map.items())),
        "threshold": data.threshold,
    }


def with_entry(entries: list[Entry], entry: Entry) -> list[Entry]:
    """In the place of the one with its key, or else last."""
    if all(old["key"] != entry["key"] for old in entries):
        return [*entries, entry]
    return [entry if old["key"] == entry["key"] else old for old in entries]
