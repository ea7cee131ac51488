"""The report on one screen: the verdict, then why, then what to do."""

import textwrap
from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING

from rich.text import Text

from ..phrasing import count, inert, listing, quote
from ..reasons import in_words
from ..results.enhancement import SideBySide
from .repairs import repair_steps
from .side_by_side import sentences, terminal_lines
from .wording import (
    COMPARISON_KEY,
    VERDICT_WORDS,
    comparison_table,
    figures,
    headline,
    how_detected,
    how_processed,
    what_was_read,
    what_was_reviewed,
)

if TYPE_CHECKING:
    from .model import Comparisons, Data, Report

SCREEN_LINES = 23
MARGIN = 8
MOST_REASONS = 3
# To fit the screen, these sections are cut to this many paragraphs.
GIVEN_UP_IN_TURN = [("Next", 1), ("Why", 2), ("Notes", 1), ("Why", 1), ("Notes", 0), ("Unused", 1)]
STYLES = {"flagged": "bold red", "inconclusive": "bold yellow", "no_evidence": "bold cyan"}


def summary(report: "Report", width: int = 80) -> Text:
    word = VERDICT_WORDS[report.verdict].upper(), STYLES[report.verdict]
    lines = [Text.assemble(word, "  ", inert(headline(report))), Text()]
    probes = [f"{name}: {figures(result)}" for name, result in report.probes.items()]
    sections = {
        "Why": report.reasons[:MOST_REASONS],
        "Next": report.next_steps,
        "Repair": repair_steps(report),
        "Model": [report.predictions.text] if report.predictions else [],
        "Probes": probes,
        "Data": [f"{what_was_read(report.data)} {how_detected(report)}", how_processed(report)],
        "Review": [what_was_reviewed(report.review)] if report.review else [],
        "Unused": list(_what_was_not(report.data)),
        "Notes": [note.text for note in report.notes],
    }
    omitted = len(report.reasons[MOST_REASONS:])
    for name, kept in GIVEN_UP_IN_TURN:
        while len(sections[name]) > kept:
            if len(lines) + len(_lay_out(sections, width)) + bool(omitted) <= SCREEN_LINES:
                break
            sections[name] = sections[name][:-1]
            omitted += 1
    body = _lay_out(sections, width)
    if omitted:
        body.append(Text(f"{'':{MARGIN}}{omitted} more in the full report (--out, --json).", "dim"))
    if report.side_by_side:
        body += [Text(), *_side_by_side(report.side_by_side, width)]
    if report.comparisons:
        body += [Text(), *_comparisons(report.comparisons, width)]
    return Text("\n").join([*lines, *body])


def _side_by_side(compared: SideBySide, width: int) -> list[Text]:
    headings, *rows = terminal_lines(compared)
    return [
        Text(f"{'Audio':{MARGIN}}{headings}", "bold"),
        *(Text(" " * MARGIN + row) for row in rows),
        *_lay_out({"Shows": sentences(compared)}, width),
    ]


def _comparisons(comparisons: "Comparisons", width: int) -> list[Text]:
    """They were asked for, so they come in full, after the screen."""
    table = comparison_table(comparisons.lines)
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    headings, *rows = (inert("  ".join(map(str.ljust, row, widths)).rstrip()) for row in table)
    return [
        Text(f"{'Compare':{MARGIN}}{headings}", "bold"),
        *(Text(" " * MARGIN + row) for row in rows),
        *_lay_out({"": [COMPARISON_KEY], "Shows": comparisons.conclusions}, width),
    ]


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


def _what_was_not(data: "Data") -> Iterator[str]:
    parts = [
        f"{count(sum(rows.values()), 'row')} {in_words(reason, data.chunk_seconds)} "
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
