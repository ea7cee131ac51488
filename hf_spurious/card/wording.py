"""The phrases that the templates are handed, ready made."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from ..phrasing import count, listing, quote, quote_all
from ..reasons import in_words
from ..report.model import Data, Report
from ..report.wording import (
    PROBE_WORDS,
    VERDICT_WORDS,
    figures,
    headline,
    how_detected,
    what_was_reviewed,
)
from ..results.statement import Description
from .command import has_placeholders
from .policy import policy_lines, policy_scope, trimming_in_short

# The section says this for all its entries.
SAID_ONCE = " What occurs only during speech is out of sight."
MOST_CLASSES = 6


def phrases(report: Report) -> dict[str, Any]:
    """Give it the public report. docs/card.md describes each key."""
    data = report.data
    return {
        "verdict": VERDICT_WORDS[report.verdict],
        "headline": headline(report),
        "scope": "; ".join(_scope(data)),
        "reasons": [reason.replace(SAID_ONCE, "") for reason in report.reasons],
        "checked": _checked(data),
        "classes": listing(
            [f"{quote(name)} ({rows:,})" for name, rows in Counter(data.classes).most_common()],
            MOST_CLASSES,
        ),
        "detected": how_detected(report),
        "reviewed": what_was_reviewed(report.review) if report.review else "",
        "unused": "; ".join(_unused(data)),
        "probes": {name: PROBE_WORDS.get(name, name) for name in report.probes},
        "figures": {name: figures(result) for name, result in report.probes.items()},
        **non_speech_phrases(report),
        "has_placeholders": has_placeholders(report),
    }


def non_speech_phrases(subject: Report | Description) -> dict[str, Any]:
    return {
        "speech": _duration(subject.non_speech.speech_hours),
        "trimming": trimming_in_short(subject.policy),
        "policy": policy_lines(subject.policy),
        "policy_scope": policy_scope(subject.policy),
    }


def part_read(configs: list[str], split: str | None) -> Iterator[str]:
    if configs:
        yield f"config{'s' * (len(configs) > 1)} {quote_all(configs)}"
    if split:
        yield f"split {quote(split)}"


def rows_read(rows: int, is_sample: bool, whole: int | None) -> str:
    out_of = f" out of {whole:,}" if is_sample and whole else ""
    return f"{'a sample of ' * is_sample}{count(rows, 'row')}{out_of}"


def _scope(data: Data) -> Iterator[str]:
    yield from part_read(data.configs, data.split)
    for each in data.where:
        values = each.values[0] if each.is_private else quote_all(each.values)
        yield f"{'only' if each.keeps else 'without'} {values} in {quote(each.column)}"
    if data.label_map:
        yield listing(
            f"{quote(old)} as {quote(new)}" if new else f"{quote(old)} dropped"
            for old, new in data.label_map.items()
        )
    if data.threshold is not None:
        yield f"label cut at {data.threshold:g}"


def _checked(data: Data) -> str:
    rows = rows_read(data.rows, bool(data.sample), data.sample.rows if data.sample else None)
    groups = count(data.groups, data.grouping)
    if data.grouping == "cluster":
        groups += " of rows that sound alike (no speakers are named)"
    missed = sorted(data.sample.classes.keys() - data.classes.keys()) if data.sample else []
    return f"{rows}, from {groups}{f', with none of {quote_all(missed)}' * bool(missed)}"


def _unused(data: Data) -> Iterator[str]:
    rows = {
        in_words(reason, data.chunk_seconds): sum(by_class.values())
        for reason, by_class in data.unused.items()
    }
    rows |= {"with no label": data.unlabelled, "filtered out": sum(data.filtered.values())}
    return (f"{count(number, 'row')} {state}" for state, number in rows.items() if number)


def _duration(hours: float) -> str:
    return f"{hours:,.2f} h" if hours >= 0.01 or not hours else f"{hours:.1g} h"
