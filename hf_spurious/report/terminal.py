"""The report on one screen: the verdict, then why, then what to do."""

import re
import textwrap
from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING

from rich.text import Text

from ..phrasing import count, listing, quote
from ..reasons import IN_WORDS
from ..results import ProbeResult

if TYPE_CHECKING:
    from .model import Data, Report

SCREEN_LINES = 23
MARGIN = 8
HEADLINES = {
    "flagged": ("FLAGGED", "bold red", "{} can be predicted without hearing the speech."),
    "inconclusive": ("INCONCLUSIVE", "bold yellow", "This data cannot settle the question for {}."),
    "no_evidence": ("NO EVIDENCE", "bold green", "Found no shortcut to {} outside the speech."),
}


def summary(report: "Report", width: int = 80) -> Text:
    word, style, sentence = HEADLINES[report.verdict]
    lines = [Text.assemble((word, style), "  ", sentence.format(quote(report.data.label))), Text()]
    probes = [f"{name}: {_figures(result)}" for name, result in report.probes.items()]
    sections = {
        "Why": report.reasons,
        "Next": report.next_steps,
        "Probes": probes,
        "Data": [_what_was_read(report.data)],
        "Unused": list(_what_was_not(report.data)),
        "Notes": [note.text for note in report.notes],
    }
    # Every section keeps its first paragraph for as long as any has a second to give up.
    omitted = 0
    while len(body := _lay_out(sections, width)) > SCREEN_LINES - len(lines) - bool(omitted):
        spare = [name for name in ("Notes", "Next", "Unused", "Why") if len(sections[name]) > 1]
        name = next(iter(spare), "Notes")
        if not sections[name]:
            break
        sections[name] = sections[name][:-1]
        omitted += 1
    if omitted:
        body.append(
            Text(f"{'':{MARGIN}}{omitted} more in the report: pass --out or --json.", "dim")
        )
    return Text("\n").join([*lines, *body])


def _lay_out(sections: dict[str, list[str]], width: int) -> list[Text]:
    lines = []
    for heading, paragraphs in sections.items():
        wrapped = [line for text in paragraphs for line in _wrap(text, width - MARGIN)]
        for number, line in enumerate(wrapped):
            lines.append(Text.assemble((f"{'' if number else heading:{MARGIN}}", "bold"), line))
    return lines


def _wrap(text: str, width: int) -> list[str]:
    return textwrap.wrap(
        inert(text), max(width, 30), break_long_words=False, break_on_hyphens=False
    )


def inert(text: str) -> str:
    """A CI runner takes `::error` or `##[error]` in a log for a command."""
    return re.sub(r"(?<=:)(?=:\w)|(?<=#)(?=#\[)", " ", text)


def _figures(result: ProbeResult) -> str:
    if result.auc is None or result.ci is None or result.p_value is None:
        return result.remark
    p_value = "p < 0.001" if result.p_value < 0.001 else f"p = {result.p_value:.3f}"
    best = f" for {quote(result.strongest_class)}" if len(result.classes) > 2 else ""
    best += f" from {result.measurement}" if result.measurement else ""
    low, high = result.ci
    return f"AUC {result.auc:.2f} ({low:.2f} to {high:.2f}){best}, {p_value}"


def _what_was_read(data: "Data") -> str:
    column = f" in {quote(data.group)}" if data.group else ""
    split = f" of {quote(data.split)}" if data.split else ""
    chunks = f"; {data.chunk_seconds:g} s chunks" if data.chunk_seconds else ""
    return (
        f"{count(data.rows, 'row')}{split}; audio in {quote(data.audio)}; "
        f"{count(len(data.classes), 'class')} in {quote(data.label)}; "
        f"{count(data.groups, data.grouping)}{column}{chunks}."
    )


def _what_was_not(data: "Data") -> Iterator[str]:
    parts = [
        f"{count(sum(rows.values()), 'row')} {IN_WORDS[reason].format(seconds=data.chunk_seconds)} "
        f"({listing([f'{quote(name)} {n:,}' for name, n in Counter(rows).most_common()], 3)})"
        for reason, rows in data.unused.items()
    ]
    parts += [f"{count(data.unlabelled, 'row')} with no label"] if data.unlabelled else []
    if data.unlisted_files:
        parts.append(f"{count(len(data.unlisted_files), 'audio file')} that no row names")
    if parts:
        yield f"{'; '.join(parts)}."
    if data.unreadable_rows:
        named = [f"{quote(row.name)} ({row.reason})" for row in data.unreadable_rows]
        yield f"Cannot read {listing(named, 3)}."
